"""Checked copies of the stimuli at the size at which they are shown, kept in the study's cache."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..devices.base import Slide
from ..errors import explained
from ..folders import staged
from ..reporting import stop_requested, track
from ..stimuli.clip import Clip
from ..stimuli.finding import medium_at
from ..stimuli.layout import Eye
from ..stimuli.panorama import Panorama
from ..stimuli.picture import reading, save
from ..stimuli.playback import still
from ..study.integrity import require_unchanged
from ..study.records import Stimulus
from ..study.store import Study

THREADS = 2


class DisplayCopies:
    def __init__(self, study: Study) -> None:
        self._folder = study.folder / "cache" / "display"
        self._width_px = study.protocol.display_width_px

    def path(self, stimulus: Stimulus, eye: Eye = "left") -> Path:
        """An image that is small enough is its own copy, and loses nothing to compression."""
        if stimulus.kind == "clip" or stimulus.width_px <= self._width_px:
            return stimulus.path
        return self._folder / f"{stimulus.sha256}-{self._width_px}-{eye}.jpg"

    def missing(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        return [stimulus for stimulus in stimuli if not self.path(stimulus).exists()]

    def prepare(self, stimuli: Sequence[Stimulus]) -> None:
        """Check that each file is the one that the study took in, and make the missing copies."""
        pool = ThreadPoolExecutor(THREADS)
        try:
            for job in track([pool.submit(self._prepare, s) for s in stimuli], "Preparing stimuli"):
                job.result()
                if stop_requested():
                    break
        finally:
            pool.shutdown(cancel_futures=True)

    def slide(self, stimulus: Stimulus, start_lon_deg: float, most_width_px: int) -> Slide:
        if stimulus.kind == "clip":
            clip = Clip(stimulus.path)
            return Slide(stimulus.name, [still(clip, most_width_px, 0)], 0.0, clip)
        width_px = min(stimulus.width_px, self._width_px, most_width_px)
        eyes = [Panorama(self.path(stimulus, eye)).pixels(width_px, eye) for eye in _eyes(stimulus)]
        return Slide(stimulus.name, eyes, start_lon_deg)

    def _prepare(self, stimulus: Stimulus) -> None:
        with explained(f"Cannot prepare {stimulus.path}", OSError):
            medium = medium_at(stimulus.path, stimulus.kind, stimulus.layout)
            require_unchanged(medium, stimulus.sha256, thorough=True)
            for eye in [] if stimulus.kind == "clip" else _eyes(stimulus):
                if (copy := self.path(stimulus, eye)) != stimulus.path and not _is_whole(copy):
                    self._folder.mkdir(parents=True, exist_ok=True)
                    with staged(self._folder, replace=True) as scratch, reading(stimulus.path):
                        sphere = Panorama(stimulus.path).sphere(medium.size_at(self._width_px), eye)
                        save(sphere, made := scratch / copy.name)
                        made.with_suffix(".sum").write_bytes(_checksum(made))


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _is_whole(copy: Path) -> bool:
    stored = copy.with_suffix(".sum")
    return copy.exists() and stored.exists() and stored.read_bytes() == _checksum(copy)


def _eyes(stimulus: Stimulus) -> list[Eye]:
    return ["left", "right"] if Panorama(stimulus.path).is_stereo else ["left"]


def prepare_stimuli(study: Study) -> None:
    """Do ahead of time what `record` would otherwise do while a participant waits."""
    DisplayCopies(study).prepare(study.stimuli())
