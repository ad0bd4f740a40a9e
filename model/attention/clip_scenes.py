"""A flat clip with where people looked on it: what a `Scene` is to a panorama."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from ...capture.errors import SalScopeError, listed
from ...capture.geometry.screen import Screen, is_inside
from ...capture.stimuli.clip import Clip
from ...capture.study.records import Trial
from ...capture.study.results import watched
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from .fixations import Detector, Fixations, fixation_spans
from .scenes import Scene, Watched, no_trials, require_scenes


@dataclass(frozen=True, eq=False)
class ClipScene(Watched[Clip]):
    """Each trial's trace holds the tracker's fixations, or else the gaze samples."""

    screen: Screen

    @property
    def clip(self) -> Clip:
        return self.medium

    def viewers(self) -> dict[str, Fixations]:
        """Each participant's fixations on the picture: centre in pixels, onset and duration."""
        found = defaultdict(list)
        for trace in self.traces():
            if trace.lasting_s is None:
                trace = self._detected(trace)
            assert trace.lasting_s is not None
            kept = is_inside(trace.points, self.clip.size_px)
            fixations = Fixations(trace.points[kept], trace.time_s[kept], trace.lasting_s[kept])
            found[trace.participant].append(fixations)
        return {name: Fixations.joined(parts) for name, parts in found.items()}

    def fixations(self) -> Fixations:
        """Everyone's, as far as they overlap the clip in time."""
        pooled = Fixations.joined(list(self.viewers().values()))
        kept = (pooled.time_s + pooled.duration_s > 0) & (pooled.time_s < self.clip.duration_s)
        return Fixations(pooled.points[kept], pooled.time_s[kept], pooled.duration_s[kept])

    def _detected(self, gaze: Trace) -> Trace:
        in_degrees = replace(gaze, points=self.screen.to_degrees(gaze.points, self.clip.size_px))
        first, last = fixation_spans(in_degrees, self.detector).T
        centres = [gaze.points[a : b + 1].mean(axis=0) for a, b in zip(first, last, strict=True)]
        onset_s, end_s = gaze.time_s[first], gaze.time_s[last]
        points = np.reshape(centres, (-1, 2))
        return Trace(gaze.participant, onset_s, points, "fixation", end_s - onset_s)


AnyScene = Scene | ClipScene
S = TypeVar("S", bound=AnyScene)


def clip_scenes_of(study: Study) -> list[ClipScene]:
    """The clips with trials that count. Keep the study open while you use them."""
    study.require_kind("clip")
    threshold = study.analysis.screen_threshold_deg_per_s
    detector = replace(Detector.of(study.analysis, "eye"), threshold_deg_per_s=threshold)
    screen = study.protocol.screen
    return [
        ClipScene(
            Clip(stimulus.path),
            stimulus.fingerprint,
            partial(fixations_or_gaze, study, trials),
            detector,
            screen,
            category=stimulus.category,
            split=stimulus.split,
            simulated=simulated,
        )
        for stimulus, trials, simulated in watched(study)
    ]


def require_clip_scenes(study: Study) -> list[ClipScene]:
    if scenes := clip_scenes_of(study):
        return scenes
    raise no_trials(study)


def require_any_scenes(study: Study, signal: Signal = "head") -> Sequence[AnyScene]:
    """For work that serves both kinds of study. Clips have one signal, the eyes."""
    return require_clip_scenes(study) if study.kind == "clip" else require_scenes(study, signal)


def scenes_named(study: Study, names: Sequence[str], signal: Signal = "head") -> list[AnyScene]:
    """These scenes, or all if no name is given."""
    scenes = {scene.name: scene for scene in require_any_scenes(study, signal)}
    if unknown := [name for name in names if name not in scenes]:
        raise SalScopeError(
            f"No trials count for a stimulus {listed(unknown)}. There are {listed(scenes)}."
        )
    return [scenes[name] for name in names or scenes]


def fixations_or_gaze(study: Study, trials: Callable[[], list[Trial]]) -> list[Trace]:
    given = [(trial, study.trace(trial, "fixation")) for trial in trials()]
    return [trace if len(trace.time_s) else study.trace(trial, "eye") for trial, trace in given]
