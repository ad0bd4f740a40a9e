"""Gaps in a trace, the time that its samples stand for, and how fast it moves."""

from functools import lru_cache

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import distance_deg
from ...capture.trace import Trace

HEAD_WINDOW_S = 0.1
GAP_RANGE_S = (0.15, 2.0)  # a pause of 2.5 usual intervals is a gap, within these bounds
WINDOW_TOLERANCE = 0.25
TIE_S = 1e-6  # times this close are equal, so that no clock's rounding changes a map
BLOCK_SAMPLES = 1 << 14  # so that a long trace's arrays stay in the processor's cache


def gaps(trace: Trace) -> Array:
    """The intervals between samples in which tracking was lost, or samples are missing."""
    intervals_s = trace.time_s[1:] - trace.time_s[:-1]
    return _gaps(trace, intervals_s, _usual_s(intervals_s))


def _usual_s(intervals_s: Array) -> float:
    some = np.sort(intervals_s[:: len(intervals_s) // 200 | 1])
    some = some[some > 0]
    return float(some[len(some) // 2]) if len(some) else np.inf


def _gaps(trace: Trace, intervals_s: Array, usual_s: float) -> Array:
    is_long = intervals_s > min(max(2.5 * usual_s, GAP_RANGE_S[0]), GAP_RANGE_S[1]) + TIE_S
    tracked = trace.tracked
    return np.asarray(is_long | ~(tracked[:-1] & tracked[1:]))


def sample_spans_s(trace: Trace, counts: Array) -> tuple[Array, Array]:
    """When each sample's time starts, and its length: half of each interval that `counts`."""
    halves_s = np.zeros(len(trace.time_s) + 1)
    halves_s[1:-1] = (trace.time_s[1:] - trace.time_s[:-1]) * counts / 2
    return trace.time_s - halves_s[:-1], halves_s[:-1] + halves_s[1:]


@lru_cache(maxsize=1)  # fixations and saccades ask in turn
def speeds_deg_per_s(trace: Trace, window_s: float = HEAD_WINDOW_S) -> Array:
    """Great-circle speed in each interval between samples; NaN across a gap in tracking.

    It is measured over a window around the interval, so it does not depend on the sampling rate.
    """
    time_s, points = trace.time_s, trace.in_degrees().points
    intervals_s = time_s[1:] - time_s[:-1]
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
    speeds.flags.writeable = False
    return speeds


def runs_of(intervals: Array) -> Array:
    """The first and last sample of each unbroken run of true intervals: n × 2."""
    padded = np.concatenate([[False], intervals, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)
