"""How fast people move. Lists of fixations have nothing to say of it."""

from typing import Self

import numpy as np

from ...capture.arrays import Array
from ...capture.trace import Trace
from .detection import fixation_spans, in_saccades
from .scenes import Scene
from .speeds import speeds_deg_per_s

SPEED_BINS = 24  # each half the threshold wide
STEP_S = 0.1
STEP_EDGES_DEG = np.arange(0, 21.0)


class Movement:
    """Times, summed over trials."""

    def __init__(self, threshold_deg_per_s: float) -> None:
        self.speed_edges = np.arange(SPEED_BINS + 1) * threshold_deg_per_s / 2
        self.speeds_s = np.zeros((2, SPEED_BINS))  # outside saccades, and in them
        self.steps_s: dict[str, Array] = {}  # of each viewer, by STEP_EDGES_DEG
        self.moved: dict[str, Array] = {}  # of each viewer: degrees, seconds
        self.fixations = 0

    @classmethod
    def on(cls, scene: Scene, threshold_deg_per_s: float) -> Self:
        movement = cls(threshold_deg_per_s)
        for trace in scene.traces():
            movement.fixations += len(fixation_spans(trace, scene.detector))
            if trace.lasting_s is None:
                movement._add_trace(trace, scene)
        return movement

    def add(self, other: "Movement") -> None:
        self.speeds_s += other.speeds_s
        self.fixations += other.fixations
        for name, steps_s in other.steps_s.items():
            self._add_viewer(name, steps_s, other.moved[name])

    def _add_trace(self, trace: Trace, scene: Scene) -> None:
        speeds, time_s = speeds_deg_per_s(trace, scene.detector.window_s), trace.time_s
        start_s, end_s = scene.window_s
        is_known = ~np.isnan(speeds) & (time_s[1:] > start_s) & (time_s[:-1] < end_s)
        speeds, time_s = speeds[is_known], (time_s[1:] - time_s[:-1])[is_known]
        is_moving = in_saccades(trace, scene.detector)[is_known]
        bins = _bins(speeds, self.speed_edges) + SPEED_BINS * is_moving
        self.speeds_s += np.bincount(bins, time_s, 2 * SPEED_BINS).reshape(2, -1)
        speeds, time_s = speeds[is_moving], time_s[is_moving]
        steps = _bins(speeds * STEP_S, STEP_EDGES_DEG)
        steps_s = np.bincount(steps, time_s, len(STEP_EDGES_DEG) - 1)
        self._add_viewer(trace.participant, steps_s, np.array([speeds @ time_s, time_s.sum()]))

    def _add_viewer(self, name: str, steps_s: Array, moved: Array) -> None:
        self.steps_s[name] = self.steps_s.get(name, 0.0) + steps_s
        self.moved[name] = self.moved.get(name, 0.0) + moved


def _bins(values: Array, edges: Array) -> Array:
    """The edges are evenly spaced from 0. The last bin also takes what lies beyond it."""
    return np.asarray(np.minimum(values / edges[1], len(edges) - 2).astype(int))
