"""Raw gaze, made ready: a clock that runs forwards, and directions that know no seam or pole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....capture.arrays import Array

DEG_PER_RADIAN = 180 / np.pi
BRIEF_LOSS_S = 0.075  # a fixation may go on through a loss this long
LONGEST_PAUSE_S = 2.0  # longer ones are cut to this, so that work follows the number of samples
SLOWEST_INTERVAL_S = 1.0
BURST_STEP_S = 0.002
LONGEST_WAIT_S = 0.15  # a longer one before a burst is a loss


@dataclass(frozen=True, eq=False)
class Gaze:
    time_s: Array  # of every sample, from 0
    is_tracked: Array
    vectors_deg: Array  # 3 × tracked samples, so long that a short chord is an angle in degrees
    interval_s: float  # the usual one between tracked samples

    @classmethod
    def of(cls, time_s: ArrayLike, points_deg: ArrayLike) -> "Gaze":
        stamps_s, points = np.asarray(time_s, np.float64), np.asarray(points_deg, np.float64)
        if points.shape != (len(stamps_s), 2) and (points.size or stamps_s.size):
            raise ValueError(f"{len(stamps_s)} times do not fit points of {points.shape}")
        lon_deg, lat_deg = points.reshape(-1, 2).T
        is_tracked = (np.abs(lon_deg) < 1e9) & (np.abs(lat_deg) < 1e9)  # NaN is not
        lon, lat = (np.radians(each[is_tracked]).astype(np.float32) for each in (lon_deg, lat_deg))
        across = np.cos(lat)
        vectors = np.stack([across * np.sin(lon), np.sin(lat), across * np.cos(lon)])
        clock_s = _clock_s(stamps_s)
        return cls(clock_s, is_tracked, vectors * DEG_PER_RADIAN, _usual_s(clock_s[is_tracked]))

    @property
    def tracked_s(self) -> Array:
        return np.asarray(self.time_s[self.is_tracked])

    @property
    def longest_bridge_s(self) -> float:
        """Tracked samples that are further apart than this are never in one fixation."""
        return max(BRIEF_LOSS_S + self.interval_s, 1.75 * self.interval_s)


def length(vectors: Array) -> Array:
    """Of vectors along the last axis but one."""
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...ij,...ij->...j", a, b))


def _clock_s(stamps_s: Array) -> Array:
    known = np.flatnonzero(np.isfinite(stamps_s))
    if not len(known):
        return np.zeros(len(stamps_s))
    if len(known) < len(stamps_s):
        stamps_s = np.interp(np.arange(len(stamps_s)), known, stamps_s[known])
    steps_s = np.diff(stamps_s, prepend=stamps_s[0]).clip(0, LONGEST_PAUSE_S)
    steps_s = steps_s.round(6)  # so that no clock's rounding changes an event
    return _without_bursts(np.cumsum(steps_s), steps_s)


def _without_bursts(time_s: Array, steps_s: Array) -> Array:
    """Samples that were held back, and stamped together, are spread over the wait before them."""
    lag = min(len(time_s) // 4 + 1, 32)
    if len(time_s) <= lag or steps_s[1:].min() > BURST_STEP_S:
        return time_s
    usual_s = np.median(time_s[lag:] - time_s[:-lag]) / lag
    lasts = np.flatnonzero(np.append(steps_s[1:] >= min(usual_s / 4, BURST_STEP_S), True))
    sizes, waits_s = np.diff(lasts, prepend=-1), np.diff(time_s[lasts], prepend=0)
    apart_s = np.minimum(waits_s / sizes, usual_s) * (waits_s <= LONGEST_WAIT_S)
    last = lasts.repeat(sizes)
    return np.asarray(time_s[last] - (last - np.arange(len(last))) * apart_s.repeat(sizes))


def _usual_s(time_s: Array) -> float:
    """The mean interval, without pauses."""
    intervals_s = np.diff(time_s)
    intervals_s = intervals_s[intervals_s > 0]
    if not len(intervals_s):
        return 0.0
    middle = (len(intervals_s) - 1) // 2
    is_usual = intervals_s <= 2.5 * np.partition(intervals_s, middle)[middle]
    return min(round(float(intervals_s[is_usual].mean()), 6), SLOWEST_INTERVAL_S)
