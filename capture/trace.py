"""Where one viewer looked over one trial. People and predicted viewers yield the same type."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .arrays import Array
from .geometry.sphere import to_points_deg, to_vectors

Signal = Literal["head", "eye", "fixation"]  # the last: as an eye tracker found them


@dataclass(frozen=True, eq=False)
class Trace:
    """Samples in time order, on the stimulus's own axes.

    `points` is n × 2: longitude and latitude in degrees on a panorama, x and y in pixels on a flat
    clip. A sample taken while tracking was lost is NaN.
    """

    participant: str
    time_s: Array
    points: Array
    signal: Signal = "head"
    lasting_s: Array | None = None  # of each fixation, whose `time_s` is its onset

    def __post_init__(self) -> None:
        object.__setattr__(self, "time_s", np.ascontiguousarray(self.time_s, np.float64))
        object.__setattr__(self, "points", np.ascontiguousarray(self.points, np.float32))
        if self.points.shape != (len(self.time_s), 2):
            raise ValueError(f"{len(self.time_s)} times do not fit points of {self.points.shape}")
        if not (np.diff(self.time_s) >= 0).all():
            raise ValueError("A trace's times must be in order")

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0]) if len(self.time_s) else 0.0

    @property
    def tracked(self) -> Array:
        """Which samples have a position."""
        return np.asarray(np.isnan(self.points).view(np.uint16)[:, 0] == 0)  # both flags at once

    def directions_deg(self, time_s: Array) -> Array:
        """On a panorama, the points at any times. Gaps in tracking are bridged."""
        tracked = np.flatnonzero(self.tracked)
        places = np.interp(time_s, self.time_s[tracked], np.arange(len(tracked)))
        before, after = (
            to_vectors(self.points[tracked[near(places).astype(int)]])
            for near in (np.floor, np.ceil)
        )
        return to_points_deg(before + (after - before) * (places % 1)[:, None])
