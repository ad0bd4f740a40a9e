"""What every format's writer is given: the chosen part of a study, and shared steps."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.errors import listed
from ...capture.folders import portable_name
from ...capture.reporting import report, track
from ...capture.stimuli.copies import anonymous_copy
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.stimuli.photo import Photo
from ...capture.stimuli.png import png_bytes
from ...capture.study.catalogue import DECODING_THREADS
from ...capture.study.channels import CHANNELS
from ...capture.study.credits import Credits
from ...capture.study.factors import answers_by_trial, trial_factors
from ...capture.study.records import Stimulus, Trial
from ...capture.study.results import counted_trials
from ...capture.study.sessions import Response
from ...capture.study.store import Study
from ...capture.surfaces.surface import Surface
from ...capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ...model.attention.detection import Detector
from ...model.attention.scenes import Scene, read_traces, scene_without_trials
from .axes import pose_columns
from .manifest import Manifest, TrialEntry
from .video_copies import anonymous_video

LONGEST_LABEL = 100


@dataclass(frozen=True)
class Export:
    study: Study
    trials: list[Trial]
    manifest: Manifest  # of the same trials; writers note their labels and files in it
    with_stimuli: bool
    private_fields: Collection[str]  # which are left out
    credits: Credits

    @cached_property
    def factors(self) -> dict[int, dict[str, str]]:
        """By trial ID: those of its design, and the fields of its participant and stimulus."""
        return trial_factors(self.study, with_answers=False, private_fields=self.private_fields)

    @cached_property
    def answers(self) -> dict[int, dict[str, Response]]:
        """By trial ID and question."""
        return defaultdict(dict, answers_by_trial(self.study))

    @cached_property
    def entries(self) -> dict[int, TrialEntry]:
        return {entry.id: entry for entry in self.manifest.trials}

    @cached_property
    def simulated(self) -> set[str]:
        return {each.name for each in self.manifest.participants if each.simulated}

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        names = {entry.name for entry in self.manifest.stimuli}
        return {each.name: each for each in self.study.stimuli() if each.name in names}

    @cached_property
    def surfaces(self) -> dict[str, Surface]:
        return {name: self.study.surface(name) for name in self.stimuli}

    @cached_property
    def stems(self) -> dict[str, str]:
        """For each stimulus, its name if files may have that on every system, or else one alike."""
        return distinct_labels(self.stimuli, portable_name)

    @cached_property
    def holding(self) -> dict[str, set[int]]:
        """For each channel, the IDs of the trials that have it."""
        return {each: self.study.trials_with([each]) & self.entries.keys() for each in CHANNELS}

    @cached_property
    def counted(self) -> dict[str, list[Trial]]:
        """The trials that make maps, by stimulus."""
        by_stimulus = defaultdict(list)
        for trial in counted_trials(self.study):
            if trial.id in self.entries:
                by_stimulus[trial.stimulus].append(trial)
        return {name: by_stimulus[name] for name in self.stimuli if name in by_stimulus}

    def label(self, trial: Trial, participant: str, stimulus: str) -> None:
        """Note what the format's files call a trial's participant and stimulus."""
        entry = self.entries[trial.id]
        entry.participant_label, entry.stimulus_label = participant, stimulus

    def trace(self, trial: Trial, signal: Signal) -> Trace | None:
        return self.study.trace(trial, signal) if trial.id in self.holding[signal] else None

    def traces(self, trials: Sequence[Trial], signal: Signal) -> list[Trace]:
        """Of each of these trials, and empty where it has no such samples."""
        found = self.study.traces(trials, signal)
        return [
            trace
            or Trace(trial.participant, np.empty(0), np.empty((0, 2)), signal, trial_id=trial.id)
            for trial, trace in zip(trials, found, strict=True)
        ]

    def detector(self, trace: Trace) -> Detector:
        return Detector.of(self.manifest.analysis, trace.is_gaze, trace.surface)

    def poses(self, trial: Trial, count: int) -> Array:
        """`pose_columns` for each of a trial's head samples; NaN if it has no poses."""
        if trial.id not in self.holding["pose"] or (
            len(poses := self.study.samples(trial.id, "pose")) != count
        ):
            return np.full((count, 7), np.nan, np.float32)
        return pose_columns(poses, trial.details.get("turn_deg", 0.0))

    def scenes(self, signal: Signal = "head") -> dict[str, Scene]:
        """Of its `counted` trials that hold this signal, by name."""
        ids, scenes = self.holding[signal] | self.holding[GIVEN_FIXATIONS[signal]], {}
        analysis = self.study.analysis
        for name, trials in self.counted.items():
            if own := [trial for trial in trials if trial.id in ids]:
                scenes[name] = replace(
                    scene_without_trials(self.study, self.stimuli[name], signal, analysis),
                    traces=partial(read_traces, self.study, own.copy, signal),
                    simulated=any(trial.participant in self.simulated for trial in own),
                )
        return scenes

    def write_stimuli(
        self, root: Path, folder: str, stems: Mapping[str, str] | None = None
    ) -> None:
        """Copies without metadata into `root / folder`, named by a format's own `stems` if any."""
        if not self.with_stimuli:
            return
        (root / folder).mkdir()
        stems, left_out = stems or self.stems, []
        pool = ThreadPoolExecutor(DECODING_THREADS)
        try:
            jobs = [
                (e, pool.submit(_copy, self.stimuli[e.name].medium, root / folder, stems[e.name]))
                for e in self.manifest.stimuli
            ]
            for entry, job in track(jobs, "Writing stimuli"):
                if path := job.result():
                    entry.file = f"{folder}/{path.name}"
                else:
                    left_out.append(entry.name)
        finally:
            pool.shutdown(cancel_futures=True)
        if left_out:
            text = f"Left out, as they cannot be copied without their metadata: {listed(left_out)}."
            report("message", text=f"{text} An import will need them under --stimuli.")


def _copy(medium: Medium, folder: Path, stem: str) -> Path | None:
    if isinstance(medium, Panorama | Photo):
        return anonymous_copy(medium, folder, stem)
    return anonymous_video(medium, folder, stem)


def save_gray(path: Path, density: Array, size_px: tuple[int, int] | None = None) -> None:
    """As PNG, white at the peak."""
    picture = Image.fromarray(np.rint(density * (255 / (density.max() or 1))).astype(np.uint8))
    path.write_bytes(png_bytes(np.asarray(picture.resize(size_px or picture.size))))


def distinct_labels(names: Iterable[str], simplify: Callable[[str], str]) -> dict[str, str]:
    """A simplified label for each name, numbered where a file system would confuse two."""
    wishes = {name: simplify(name)[:LONGEST_LABEL] or "x" for name in names}
    labels, taken = dict(wishes), set()
    for name in sorted(wishes, key=lambda name: wishes[name] != name):  # simple ones keep theirs
        number = 1
        while labels[name].casefold() in taken:
            labels[name] = f"{wishes[name]}x{(number := number + 1)}"
        taken.add(labels[name].casefold())
    return labels


def file_label(name: str) -> str:
    """Of letters, digits and underscores."""
    return portable_name(re.sub(r"\W", "_", name))
