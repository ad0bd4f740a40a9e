"""From a trace to its fixations: as they came with it, by speed (I-VT), or by `eye_events`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ...capture.arrays import Array
from ...capture.study.analysis import Analysis
from ...capture.surfaces.surface import Surface
from ...capture.trace import Trace
from .eye_events import EyeEvent, classify
from .fixations import Fixations
from .speeds import HEAD_WINDOW_S, TIE_S, gaps, runs_of, sample_spans_s, speeds_deg_per_s


@dataclass(frozen=True)
class Detector:
    threshold_deg_per_s: float = 18.0
    window_s: float = HEAD_WINDOW_S  # speed is taken over this time
    min_duration_s: float = 0.0
    is_adaptive: bool = False  # if so, the others only scale charts of speed

    @classmethod
    def of(cls, analysis: Analysis, is_gaze: bool, surface: Surface) -> "Detector":
        if not is_gaze:
            return cls(analysis.threshold_deg_per_s)
        in_world, on_screen = analysis.eye_threshold_deg_per_s, analysis.screen_threshold_deg_per_s
        threshold = in_world if surface.surrounds else on_screen
        return cls(threshold, 0.02, 0.06, analysis.eye_method == "adaptive")

    def with_threshold(self, threshold_deg_per_s: float | None) -> "Detector":
        if threshold_deg_per_s is None:
            return self
        return replace(self, threshold_deg_per_s=threshold_deg_per_s, is_adaptive=False)


HEAD = Detector()

_classified: WeakKeyDictionary[Trace, Array] = WeakKeyDictionary()
_spans: WeakKeyDictionary[Trace, dict[Detector, Array]] = WeakKeyDictionary()


def eye_events(trace: Trace) -> Array:
    """An `EyeEvent` for each sample. It is found once for each trace."""
    if (labels := _classified.get(trace)) is None:
        labels = _classified[trace] = classify(trace.time_s, trace.in_degrees().points)
    return labels


def fixation_spans(trace: Trace, detector: Detector = HEAD) -> Array:
    """The first and last sample of each fixation: n × 2. They are found once for each trace."""
    found = _spans.setdefault(trace, {})
    if detector not in found:
        found[detector] = _fixation_spans(trace, detector)
    return found[detector]


def _fixation_spans(trace: Trace, detector: Detector) -> Array:
    if trace.lasting_s is not None:
        return np.repeat(np.arange(len(trace.time_s))[:, None], 2, axis=1)
    if detector.is_adaptive:
        return runs_of(eye_events(trace) == EyeEvent.FIXATION) - (0, 1)
    is_slow = speeds_deg_per_s(trace, detector.window_s) < detector.threshold_deg_per_s
    spans = runs_of(is_slow)
    lengths_s = trace.time_s[spans[:, 1]] - trace.time_s[spans[:, 0]]
    return np.asarray(spans[(lengths_s > 0) & (lengths_s >= detector.min_duration_s - TIE_S)])


def in_saccades(trace: Trace, detector: Detector) -> Array:
    """Whether each interval between samples is a part of one."""
    if trace.lasting_s is not None:
        return np.ones(max(len(trace.time_s) - 1, 0), bool)
    if detector.is_adaptive:
        is_saccade = eye_events(trace) == EyeEvent.SACCADE
        return np.asarray((is_saccade[:-1] | is_saccade[1:]) & ~gaps(trace))
    return speeds_deg_per_s(trace, detector.window_s) >= detector.threshold_deg_per_s


def fixation_events(trace: Trace, detector: Detector | None = None) -> Fixations:
    """One point for each fixation: its centre, onset and duration. Pursuit is none."""
    if trace.lasting_s is not None:
        given = Fixations(trace.points, trace.time_s, trace.lasting_s, trace.surface)
        return given if trace.tracked.all() else given[trace.tracked]
    detector = detector or Detector.of(Analysis(), trace.is_gaze, trace.surface)
    spans = fixation_spans(trace, detector)
    onset_s, end_s = trace.time_s[spans.T]
    if detector.is_adaptive:  # it labels samples, and not the intervals between them
        starts_s, lasting_s = sample_spans_s(trace, ~gaps(trace))
        onset_s, end_s = starts_s[spans[:, 0]], (starts_s + lasting_s)[spans[:, 1]]
    centres = trace.surface.centres(trace.points, spans)
    return Fixations(centres, onset_s, end_s - onset_s, trace.surface)


def fixated_samples(trace: Trace, detector: Detector = HEAD) -> Fixations:
    """Every sample inside a fixation by I-VT, with the time that it stands for."""
    edges = np.zeros(len(trace.time_s), np.int8)
    spans = fixation_spans(trace, detector)
    edges[spans[:, 0]], edges[spans[:, 1]] = 1, -1
    return _samples(trace, np.cumsum(edges)[:-1])


def tracked_samples(trace: Trace) -> Fixations:
    """All that is known of where the viewer looked, moving or not."""
    return _samples(trace, ~gaps(trace)) if trace.lasting_s is None else fixation_events(trace)


def looks(trace: Trace, detector: Detector) -> Fixations:
    """What counts as looking at the picture: fixations, and the samples of smooth pursuit.

    On the sphere I-VT's fixations drift with the head, so their samples count where they lie.
    """
    if trace.lasting_s is None and not detector.is_adaptive and trace.surface.surrounds:
        return fixated_samples(trace, detector)
    found = fixation_events(trace, detector)
    if trace.lasting_s is None and detector.is_adaptive:
        pursuit = _samples(trace, ~gaps(trace), eye_events(trace) == EyeEvent.PURSUIT)
        found = Fixations.joined([found, pursuit])
    return found[trace.surface.contains(found.points) & (found.duration_s > 0)]


def pooled_looks(traces: Sequence[Trace], detector: Detector = HEAD) -> Fixations:
    """Of equally long traces of different viewers. Else `Scene.fixations` weighs them."""
    return Fixations.joined([looks(trace, detector) for trace in traces])


def _samples(trace: Trace, counts: Array, is_wanted: Array | bool = True) -> Fixations:
    starts_s, lasting_s = sample_spans_s(trace, counts)
    kept = np.flatnonzero((lasting_s > 0) & is_wanted)
    return Fixations(
        trace.points.take(kept, axis=0), starts_s[kept], lasting_s[kept], trace.surface
    )
