"""From other tools' rows to traces, refusing those that cannot be what they are said to be."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import distance_deg, wrap_lon_deg
from ...capture.trace import Signal, Trace
from ...model.attention.speeds import GAP_RANGE_S
from ...model.sheets.reading import Block

MOST_LON_DEG = 36_000  # unwrapped longitudes are welcome, up to a hundred turns
LONGEST_TRIAL_S = 3600
SHORTEST_INTERVAL_S = 1e-4  # no tracker is faster than 10 kHz
FASTEST_USUAL_HZ = 2500  # a faster trial of under a second has times a thousand times too small
LEAP_DEG = 5
MOST_DEG_PER_S = 1000  # no head or eye keeps up this speed
SAMPLES_TO_JUDGE = (10, 200)  # the fewest, and the most that are looked at


def points_of(block: Block, lon: str, lat: str) -> Array:
    """Columns that hold longitude and latitude in degrees on our axes."""
    lon_deg, lat_deg = block.numbers(lon), block.numbers(lat)
    points = np.array([lon_deg, lat_deg], np.float32)
    block.refuse((lat_deg > 90) | (lat_deg < -90), lat, "is no latitude, which runs from −90 to 90")
    if len(beyond := np.flatnonzero((lon_deg > 180) | (lon_deg < -180))):
        block.refuse(np.abs(lon_deg) > MOST_LON_DEG, lon, "is no longitude in degrees")
        points[0, beyond] = wrap_lon_deg(lon_deg[beyond])
    return points.T


def time_order(time_s: Array, points: Array) -> Array | slice:
    """Ties go by position, so that the order of a file's rows never matters."""
    if (time_s[1:] > time_s[:-1]).all():
        return slice(None)
    return np.lexsort((points[:, 1], points[:, 0], time_s))


def trace_of(participant: str, time_s: Array, points: Array, signal: Signal = "head") -> Trace:
    """From samples in any order."""
    order = time_order(time_s, points)
    return Trace(participant, time_s[order], points[order], signal)


def check_trace(trace: Trace, origin: str, *, is_one_trial: bool = True) -> None:
    """Refuse times in another unit, and several viewings that run into one."""
    first = max(0, (len(trace.time_s) - SAMPLES_TO_JUDGE[1]) // 2)
    middle = slice(first, first + SAMPLES_TO_JUDGE[1])
    time_s, points = trace.time_s[middle], trace.surface.to_degrees(trace.points[middle])
    intervals_s = time_s[1:] - time_s[:-1]
    is_long = is_one_trial and trace.duration_s > LONGEST_TRIAL_S
    if len(intervals_s) < SAMPLES_TO_JUDGE[0] and not is_long:
        return
    rising_s = np.sort(intervals_s[intervals_s > 0])
    usual_s = rising_s[len(rising_s) // 2] if len(rising_s) else 0.0
    is_brief = trace.duration_s < 1 and usual_s < 1 / FASTEST_USUAL_HZ
    if is_long or is_brief or not SHORTEST_INTERVAL_S <= usual_s <= GAP_RANGE_S[1]:
        raise SalScopeError(
            f"{origin}: this trial would last {trace.duration_s:g} s, with samples {usual_s:g} s "
            "apart. Are its times in another unit, such as milliseconds, or written with "
            "thousands separators?"
        )
    if _zigzags(points, intervals_s):
        raise SalScopeError(
            f"{origin}: {trace.participant} is in two places at once. If they saw this stimulus "
            "more than once, tell the showings apart with a column named trial."
        )


def _zigzags(points: Array, intervals_s: Array) -> bool:
    """Whether many samples leap away, faster than anyone can, and the next leaps back."""
    if np.count_nonzero(np.abs(points[1:] - points[:-1]) > LEAP_DEG) < len(points) / 5:
        return False
    is_leap = distance_deg(points[:-2], points[1:-1]) > LEAP_DEG + MOST_DEG_PER_S * intervals_s[:-1]
    return bool(np.mean(is_leap & (distance_deg(points[:-2], points[2:]) < LEAP_DEG)) > 0.2)


@dataclass
class Extent:
    """How far a source's directions reach, which gives away a unit other than degrees."""

    samples: int = 0
    low: Array = field(default_factory=lambda: np.full(2, np.inf))
    high: Array = field(default_factory=lambda: np.full(2, -np.inf))

    def add(self, points: Array) -> None:
        if self.high.max() > 2 * np.pi + 0.1:  # settled
            return
        self.samples += len(points)
        self.low = np.fmin(self.low, [np.fmin.reduce(axis) for axis in points.T])
        self.high = np.fmax(self.high, [np.fmax.reduce(axis) for axis in points.T])

    def doubt(self) -> str | None:
        """What the values look like, if not like degrees."""
        span, reach = self.high - self.low, np.maximum(self.high, -self.low)
        if self.samples < 50 or not span[1] > 0.02:
            return None
        if self.low.min() >= 0 and self.high.max() <= 1 and span[0] > 0.3:
            return "shares of the image, from 0 to 1"
        return "radians" if reach[0] < 6.3 and reach[1] < 1.58 and span[0] > 1.5 else None

    def require_degrees(self, path: Path) -> None:
        if doubt := self.doubt():
            raise SalScopeError(
                f"{path}: longitude and latitude look like {doubt}, not like degrees. "
                "State their unit in a mapping."
            )
