"""Telling fixations from saccades by speed (I-VT)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import (
    distance_deg,
    pixel_centres_deg,
    pixel_numbers,
    to_points_deg,
    to_vectors,
)
from ...capture.study.analysis import Analysis
from ...capture.trace import Signal, Trace

GAP_RANGE_S = (0.15, 2.0)  # a pause of 2.5 usual intervals is a gap, within these bounds
WINDOW_TOLERANCE = 0.25
TIE_S = 1e-6  # times this close are equal, so that no clock's rounding changes a map
BLOCK_SAMPLES = 1 << 14  # so that a long trace's arrays stay in the processor's cache


@dataclass(frozen=True)
class Detector:
    threshold_deg_per_s: float = 18.0
    window_s: float = 0.1  # speed is taken over this time
    min_duration_s: float = 0.0

    @classmethod
    def of(cls, analysis: Analysis, signal: Signal) -> "Detector":
        if signal == "eye":
            return cls(analysis.eye_threshold_deg_per_s, window_s=0.02, min_duration_s=0.06)
        return cls(analysis.threshold_deg_per_s)


HEAD = Detector()


@dataclass(frozen=True, eq=False)
class Fixations:
    """Fixated points (n × 2), each with the moment and the length of time that it stands for."""

    points: Array
    time_s: Array
    duration_s: Array

    def __len__(self) -> int:
        return len(self.points)

    def between(self, start_s: float, end_s: float) -> "Fixations":
        kept = (self.time_s >= start_s) & (self.time_s <= end_s)
        return Fixations(self.points[kept], self.time_s[kept], self.duration_s[kept])

    def seconds_by_pixel(self, width_px: int) -> Array:
        """The time spent in each pixel of a panorama."""
        pixels = pixel_numbers(self.points, width_px)
        return np.bincount(pixels, self.duration_s, width_px**2 // 2).reshape(-1, width_px)

    @classmethod
    def of_pixels(cls, seconds: Array) -> "Fixations":
        """One for each pixel of a panorama in which time was spent."""
        rows, columns = np.nonzero(seconds > 0)
        lon_deg, lat_deg = pixel_centres_deg(seconds.shape[1])
        points = np.stack([lon_deg[columns], lat_deg[rows]], axis=-1)
        return cls(points, np.zeros(len(points)), seconds[rows, columns])

    @classmethod
    def joined(cls, parts: Sequence["Fixations"]) -> "Fixations":
        return cls(
            np.concatenate([np.empty((0, 2), np.float32), *(part.points for part in parts)]),
            np.concatenate([np.empty(0), *(part.time_s for part in parts)]),
            np.concatenate([np.empty(0), *(part.duration_s for part in parts)]),
        )


def gaps(trace: Trace) -> Array:
    """The intervals between samples in which tracking was lost, or samples are missing."""
    intervals_s = np.diff(trace.time_s)
    return _gaps(trace, intervals_s, _usual_s(intervals_s))


def _usual_s(intervals_s: Array) -> float:
    some = np.sort(intervals_s[:: len(intervals_s) // 200 | 1])
    some = some[some > 0]
    return float(some[len(some) // 2]) if len(some) else np.inf


def _gaps(trace: Trace, intervals_s: Array, usual_s: float) -> Array:
    is_long = intervals_s > min(max(2.5 * usual_s, GAP_RANGE_S[0]), GAP_RANGE_S[1]) + TIE_S
    tracked = trace.tracked
    return np.asarray(is_long | ~(tracked[:-1] & tracked[1:]))


def sample_weights_s(trace: Trace, counts: Array) -> Array:
    """The time that each sample stands for: half of each interval beside it that `counts`."""
    halves_s = np.diff(trace.time_s) * counts / 2
    weights_s = np.zeros(len(trace.time_s))
    weights_s[:-1] += halves_s
    weights_s[1:] += halves_s
    return weights_s


def speeds_deg_per_s(trace: Trace, window_s: float = HEAD.window_s) -> Array:
    """Great-circle speed in each interval between samples; NaN across a gap in tracking.

    It is measured over a window around the interval, so it does not depend on the sampling rate.
    """
    time_s, points = trace.time_s, trace.points
    intervals_s = np.diff(time_s)
    usual_s = _usual_s(intervals_s)
    is_gap = _gaps(trace, intervals_s, usual_s)
    speeds = np.full(len(intervals_s), np.nan, np.float32)

    # At a steady rate a window is a fixed number of samples, which needs no search.
    lag = max(1, round((window_s + TIE_S) / usual_s))
    for start in range(0, len(time_s) - lag, BLOCK_SAMPLES):
        times, some = (each[start : start + BLOCK_SAMPLES + lag] for each in (time_s, points))
        elapsed_s = (times[lag:] - times[:-lag]).astype(np.float32)
        elapsed_s[np.abs(elapsed_s - window_s) > WINDOW_TOLERANCE * window_s + TIE_S] = np.nan
        steady = distance_deg(some[:-lag], some[lag:]) / elapsed_s
        speeds[start + lag // 2 :][: len(steady)] = steady
    speeds[is_gap] = np.nan

    # The others reach to the samples nearest to their window's ends, but not across a gap.
    others = np.flatnonzero(np.isnan(speeds) ^ is_gap)
    ends_s = time_s[others] + (intervals_s[others] + [[-window_s], [window_s]]) / 2
    if len(others):
        later = time_s.searchsorted(ends_s).clip(1, len(time_s) - 1)
        first, last = later - (ends_s - time_s[later - 1] < time_s[later] - ends_s - TIE_S)
        fences = np.concatenate([[-1], np.flatnonzero(is_gap), [len(is_gap)]])
        ahead = fences.searchsorted(others)
        first = np.maximum(np.minimum(first, others), fences[ahead - 1] + 1)
        last = np.minimum(np.maximum(last, others + 1), fences[ahead])
        elapsed_s = np.where(time_s[last] > time_s[first], time_s[last] - time_s[first], np.nan)
        speeds[others] = distance_deg(points[first], points[last]) / elapsed_s
    return speeds


def runs_of(intervals: Array) -> Array:
    """The first and last sample of each unbroken run of true intervals: n × 2."""
    padded = np.concatenate([[False], intervals, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def fixation_spans(trace: Trace, detector: Detector = HEAD) -> Array:
    """The first and last sample of each fixation: n × 2."""
    is_slow = speeds_deg_per_s(trace, detector.window_s) < detector.threshold_deg_per_s
    spans = runs_of(is_slow)
    lengths_s = trace.time_s[spans[:, 1]] - trace.time_s[spans[:, 0]]
    return np.asarray(spans[(lengths_s > 0) & (lengths_s >= detector.min_duration_s - TIE_S)])


def fixated_samples(trace: Trace, detector: Detector = HEAD) -> Fixations:
    """Every sample inside a fixation, weighted by time. Maps and scores are made of these."""
    edges = np.zeros(len(trace.time_s), np.int8)
    spans = fixation_spans(trace, detector)
    edges[spans[:, 0]], edges[spans[:, 1]] = 1, -1
    weights_s = sample_weights_s(trace, np.cumsum(edges)[:-1])
    kept = np.flatnonzero(weights_s)
    return Fixations(trace.points.take(kept, axis=0), trace.time_s[kept], weights_s[kept])


def pooled_fixations(traces: Sequence[Trace], detector: Detector = HEAD) -> Fixations:
    return Fixations.joined([fixated_samples(trace, detector) for trace in traces])


def fixation_events(trace: Trace, detector: Detector = HEAD) -> Fixations:
    """One point for each fixation: its centre, onset and duration."""
    first, last = fixation_spans(trace, detector).T
    sums = np.cumsum(np.nan_to_num(to_vectors(trace.points)), axis=0, dtype=np.float64)
    sums = np.concatenate([np.zeros((1, 3)), sums])
    onset_s = trace.time_s[first]
    centres_deg = to_points_deg(sums[last + 1] - sums[first])
    return Fixations(centres_deg, onset_s, trace.time_s[last] - onset_s)
