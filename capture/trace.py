"""Where one viewer looked over one trial. People and predicted viewers yield the same type."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .arrays import Array
from .geometry.sphere import to_points_deg, to_vectors
from .surfaces.sphere import SPHERE
from .surfaces.surface import Surface

Signal = Literal["head", "eye", "head_fixation", "fixation"]
# The last two are lists of fixations that came with a recording, of the head and of the eyes.
GIVEN_FIXATIONS: dict[Signal, Signal] = {"head": "head_fixation", "eye": "fixation"}


@dataclass(frozen=True, eq=False)
class Trace:
    """Samples in time order. `points` is n × 2, and NaN while tracking was lost."""

    participant: str
    time_s: Array
    points: Array
    signal: Signal = "head"
    lasting_s: Array | None = None  # of each fixation, whose `time_s` is its onset
    surface: Surface = SPHERE  # whose axes the points are on
    trial_id: int | None = None  # if it was read from a study

    def __post_init__(self) -> None:
        object.__setattr__(self, "time_s", np.ascontiguousarray(self.time_s, np.float64))
        object.__setattr__(self, "points", np.ascontiguousarray(self.points, np.float32))
        if self.points.shape != (len(self.time_s), 2):
            raise ValueError(f"{len(self.time_s)} times do not fit points of {self.points.shape}")
        if not (self.time_s[1:] >= self.time_s[:-1]).all():
            raise ValueError("A trace's times must be in order")

    @property
    def duration_s(self) -> float:
        return self.end_s - float(self.time_s[0]) if len(self.time_s) else 0.0

    @property
    def end_s(self) -> float:
        if self.lasting_s is None:
            return float(self.time_s[-1]) if len(self.time_s) else 0.0
        return float((self.time_s + self.lasting_s).max(initial=0))

    @property
    def is_gaze(self) -> bool:
        return self.signal in ("eye", "fixation")

    @property
    def tracked(self) -> Array:
        """Which samples have a position."""
        return np.asarray(np.isnan(self.points).view(np.uint16)[:, 0] == 0)  # both flags at once

    def in_degrees(self) -> "Trace":
        """As the directions in which the viewer looked."""
        if self.surface == SPHERE:
            return self
        return replace(self, points=self.surface.to_degrees(self.points), surface=SPHERE)

    def directions_deg(self, time_s: Array) -> Array:
        """Where the viewer looked at any times. Gaps in tracking are bridged."""
        tracked, points_deg = np.flatnonzero(self.tracked), self.in_degrees().points
        places = np.interp(time_s, self.time_s[tracked], np.arange(len(tracked)))
        before, after = (
            to_vectors(points_deg[tracked[near(places).astype(int)]])
            for near in (np.floor, np.ceil)
        )
        return to_points_deg(before + (after - before) * (places % 1)[:, None])
