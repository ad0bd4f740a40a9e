"""Checked stimuli in the form in which they are shown. Copies are kept in the study's cache."""

import hashlib
import platform
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import sqrt
from pathlib import Path

from PIL import Image

from ..errors import SalScopeError, explained, listed
from ..folders import staged
from ..playback.decoding import within
from ..playback.soundtrack import Soundtrack
from ..playback.speed import LEAST_SPEED, decoding_speed, write_lighter_copy
from ..reporting import stop_requested, track
from ..stimuli.clip import Clip
from ..stimuli.layout import Eye
from ..stimuli.medium import Medium
from ..study.integrity import require_unchanged
from ..study.protocol import Protocol
from ..study.records import Stimulus
from ..study.store import Study

THREADS = 2
AIMED_SPEED = 2.0  # of a lighter copy, in times real time
LEAST_SIDE_PX = 640
CHECKING_RATE_HZ = 8000


class DisplayCopies:
    """Wide stills get a smaller copy. A video that decodes too slowly gets one when asked."""

    def __init__(self, study: Study, protocol: Protocol | None = None) -> None:
        self._folder = study.folder / "cache" / "display"
        self._protocol = protocol or study.protocol

    def path(self, stimulus: Stimulus, eye: Eye = "left") -> Path:
        """The file to show. A still that is small enough loses nothing to compression."""
        if stimulus.is_moving:
            return copy if (copy := self._lighter_path(stimulus)).exists() else stimulus.path
        if stimulus.width_px <= (width_px := self._protocol.display_width_px):
            return stimulus.path
        return self._folder / f"{stimulus.sha256}-{width_px}-{eye}.jpg"

    def unprepared(self, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
        """Stills without their copy, and videos that were never timed on this computer."""
        return [
            each
            for each in stimuli
            if not (self._speed_path(each) if each.is_moving else self.path(each)).exists()
        ]

    def prepare(self, stimuli: Sequence[Stimulus]) -> None:
        """Check that each file is the one that the study took in, and make the stills' copies."""
        pool = ThreadPoolExecutor(THREADS)
        try:
            for job in track([pool.submit(self._prepare, s) for s in stimuli], "Preparing stimuli"):
                job.result()
                if stop_requested():
                    break
        finally:
            pool.shutdown(cancel_futures=True)

    def time_videos(
        self, stimuli: Sequence[Stimulus], *, lighter: bool = False
    ) -> dict[str, float]:
        """Returns the speeds of those that are too slow, even with `lighter` copies if so asked."""
        speeds, videos = {}, [each for each in stimuli if each.is_moving]
        for stimulus in track(videos, "Timing videos") if videos else ():
            if stop_requested():
                break
            speed = self._time(stimulus)
            while lighter and speed < LEAST_SPEED and self._lighten(stimulus, speed):
                speed = self._time(stimulus)
            speeds[stimulus.name] = speed
        return {name: speed for name, speed in speeds.items() if speed < LEAST_SPEED}

    def too_slow(self, stimuli: Sequence[Stimulus]) -> dict[str, float]:
        """As they were last timed on this computer."""
        speeds = {}
        for stimulus in (each for each in stimuli if each.is_moving):
            with suppress(OSError, ValueError):
                speeds[stimulus.name] = float(self._speed_path(stimulus).read_text())
        return {name: speed for name, speed in speeds.items() if speed < LEAST_SPEED}

    def _prepare(self, stimulus: Stimulus) -> None:
        with explained(f"Cannot prepare {stimulus.path}", OSError):
            require_unchanged(medium := stimulus.medium, stimulus.sha256, thorough=True)
            if isinstance(medium, Clip):
                self._check_video(stimulus, medium)
                return
            for eye in eyes_of(medium):
                if (copy := self.path(stimulus, eye)) != stimulus.path and not _is_whole(copy):
                    image = Image.fromarray(medium.pixels(self._protocol.display_width_px, eye))
                    self._write(copy, lambda to: image.save(to, quality=95, subsampling=0))  # noqa: B023

    def _check_video(self, stimulus: Stimulus, clip: Clip) -> None:
        """Its frames were all decoded when it joined the study. Its sound is decoded here, once."""
        clip.check()
        if not _is_whole(copy := self._lighter_path(stimulus)) and copy.exists():
            copy.unlink()
        mark = self._folder / f"{stimulus.sha256}.sound"
        if self._protocol.sound and not mark.exists():
            try:
                for _ in sound.blocks(CHECKING_RATE_HZ) if (sound := Soundtrack.of(clip)) else ():
                    pass
            except SalScopeError as error:
                raise SalScopeError(
                    f"The sound of {stimulus.path} is damaged, or in an unknown format. "
                    "Replace the video, or turn sound off in the protocol."
                ) from error
            self._note(mark, "")

    def _time(self, stimulus: Stimulus) -> float:
        speed = decoding_speed(Clip(self.path(stimulus)))
        self._note(self._speed_path(stimulus), str(speed))
        return speed

    def _lighten(self, stimulus: Stimulus, speed: float) -> bool:
        """Returns whether there is a smaller size to try. Decoding time follows the pixels."""
        size_px = Clip(self.path(stimulus)).size_px
        side_px = max(int(max(size_px) * sqrt(speed / AIMED_SPEED)), LEAST_SIDE_PX)
        if side_px >= max(size_px):
            return False
        clip = Clip(stimulus.path)
        self._write(
            self._lighter_path(stimulus),
            lambda to: write_lighter_copy(clip, within(clip.size_px, side_px), to),
        )
        return True

    def _lighter_path(self, stimulus: Stimulus) -> Path:
        return self._folder / f"{stimulus.sha256}-lighter.mp4"

    def _speed_path(self, stimulus: Stimulus) -> Path:
        key = repr((platform.node(), stimulus.sha256, self.path(stimulus) == stimulus.path))
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.speed"

    def _write(self, copy: Path, write: Callable[[Path], None]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with staged(self._folder, replace=True) as scratch:
            write(made := scratch / copy.name)
            made.with_suffix(".sum").write_bytes(_checksum(made))

    def _note(self, path: Path, text: str) -> None:
        with suppress(OSError):  # the study may be read-only
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def eyes_of(medium: Medium) -> list[Eye]:
    return ["left", "right"] if medium.is_stereo else ["left"]


def prepare_stimuli(study: Study, *, lighter: bool = False) -> dict[str, float]:
    """Do ahead of time what `record` would otherwise do while a participant waits.

    Returns the videos that this computer decodes too slowly, with their speeds in times real time.
    With `lighter`, each of them first gets a smaller copy, which is shown from then on.
    """
    copies, stimuli = DisplayCopies(study), study.stimuli()
    copies.prepare(stimuli)
    return copies.time_videos(stimuli, lighter=lighter)


def slow_advice(speeds: dict[str, float]) -> str:
    videos = listed(f"{name} ({speed:.1f}× real time)" for name, speed in speeds.items())
    return (
        f"This computer decodes too slowly to play in time, which takes {LEAST_SPEED}×: {videos}. "
        "Make lighter copies on the Record page, or with `salscope prepare --lighter`."
    )


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _is_whole(copy: Path) -> bool:
    stored = copy.with_suffix(".sum")
    return copy.exists() and stored.exists() and stored.read_bytes() == _checksum(copy)
