"""What every format's writer is given: the chosen part of a study, and shared steps."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.reporting import track
from ...capture.stimuli.copies import anonymous_copy
from ...capture.stimuli.panorama import Panorama
from ...capture.study.catalogue import DECODING_THREADS
from ...capture.study.records import Trial
from ...capture.study.results import counted_trials
from ...capture.study.store import Study
from ...capture.surfaces.sphere import SPHERE
from ...capture.surfaces.surface import Surface
from ...capture.trace import Signal, Trace
from ...model.attention.detection import Detector
from ...model.attention.scenes import Scene, read_traces, scenes_of
from .axes import pose_columns
from .manifest import Manifest, TrialEntry


@dataclass(frozen=True)
class Export:
    study: Study
    trials: list[Trial]
    manifest: Manifest  # of the same trials; writers note their labels and images in it
    with_images: bool

    @cached_property
    def entries(self) -> dict[int, TrialEntry]:
        return {entry.id: entry for entry in self.manifest.trials}

    @cached_property
    def simulated(self) -> set[str]:
        return {each.name for each in self.manifest.participants if each.simulated}

    @cached_property
    def signals(self) -> list[Signal]:
        return ["head", "eye"] if self.has_samples("eye") else ["head"]

    @cached_property
    def counted(self) -> dict[str, list[Trial]]:
        """The trials that make maps, by stimulus."""
        by_stimulus = defaultdict(list)
        for trial in counted_trials(self.study):
            if trial.id in self.entries:
                by_stimulus[trial.stimulus].append(trial)
        return {e.name: by_stimulus[e.name] for e in self.manifest.stimuli if e.name in by_stimulus}

    def has_samples(self, channel: str) -> bool:
        study = self.study
        return study.has_samples(channel) and any(
            len(study.samples(trial.id, channel)) for trial in self.trials
        )

    def label(self, trial: Trial, participant: str, stimulus: str) -> None:
        """Note what the format's files call a trial's participant and stimulus."""
        entry = self.entries[trial.id]
        entry.participant_label, entry.stimulus_label = participant, stimulus

    def detector(self, signal: Signal, surface: Surface = SPHERE) -> Detector:
        return Detector.of(self.manifest.analysis, signal == "eye", surface)

    def poses(self, trial: Trial, count: int) -> Array:
        """`pose_columns` for each of a trial's head samples; NaN if it has no poses."""
        poses = self.study.samples(trial.id, "pose")
        if len(poses) != count:
            return np.full((count, 7), np.nan, np.float32)
        return pose_columns(poses, trial.details.get("turn_deg", 0.0))

    def traces(self, stimulus: str, signal: Signal = "head") -> list[Trace]:
        """One for each of its `counted` trials."""
        return [self.study.trace(trial, signal) for trial in self.counted[stimulus]]

    def scenes(self, signal: Signal = "head") -> dict[str, Scene]:
        """Of its `counted` trials that hold this signal, by name."""
        return {
            scene.name: replace(
                scene,
                traces=partial(read_traces, self.study, self.counted[scene.name].copy, signal),
            )
            for scene in scenes_of(self.study, signal)
            if scene.signal == signal and scene.name in self.counted
        }

    def write_images(self, root: Path, folder: str, stems: Mapping[str, str] | None = None) -> None:
        """Copies without metadata into `root / folder`, under other names if `stems` has some."""
        if not self.with_images:
            return
        (root / folder).mkdir()
        paths = {each.name: each.path for each in self.study.stimuli()}

        def write(name: str) -> str:
            stem = (stems or {}).get(name, name)
            return anonymous_copy(Panorama(paths[name]), root / folder, stem).name

        pool = ThreadPoolExecutor(DECODING_THREADS)
        try:
            jobs = [(entry, pool.submit(write, entry.name)) for entry in self.manifest.stimuli]
            for entry, job in track(jobs, "Writing images"):
                entry.file = f"{folder}/{job.result()}"
        finally:
            pool.shutdown(cancel_futures=True)


def session_of(trial: Trial) -> int:
    return int(trial.details.get("day", 1))


def save_gray(path: Path, density: Array, size_px: tuple[int, int] | None = None) -> None:
    """As PNG, white at the peak."""
    picture = Image.fromarray(np.rint(density * (255 / (density.max() or 1))).astype(np.uint8))
    picture.resize(size_px or picture.size).save(path, compress_type=zlib.Z_RLE)  # twice as fast


def distinct_labels(names: Iterable[str], simplify: Callable[[str], str]) -> dict[str, str]:
    """A simplified label for each name, numbered where a file system would confuse two."""
    labels, taken = {}, set()
    for name in names:
        label = wish = simplify(name)[:100] or "x"
        number = 1
        while label.casefold() in taken:
            label = f"{wish}x{(number := number + 1)}"
        labels[name] = label
        taken.add(label.casefold())
    return labels


def file_label(name: str) -> str:
    return re.sub(r"\W", "_", name)
