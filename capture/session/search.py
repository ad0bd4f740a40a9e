"""A trial that a press, or a dwell on its target, can end."""

import numpy as np

from ..experiment.parts import FOUND, PRESSED
from ..surfaces.surface import Surface
from .apparatus import Point
from .prompts import DEAF_S
from .steps import Viewing

GLANCE_S = 0.3  # a blink or a tremor off the target that is this short does not end a dwell
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
NEARBY = np.vstack([[0, 0], _RING / 2, _RING])  # places within a margin of 1


class Search:
    def __init__(self, viewing: Viewing, surface: Surface) -> None:
        self._show, self._target, self._surface = viewing.show, viewing.target, surface
        self._nearby = NEARBY * surface.length_of(self._show.margin_deg)
        self._entered_s: float | None = None
        self._on_target_s = self._time_s = -np.inf
        self.ended_by = ""
        self.time_s: float | None = None  # of the press, or of when the dwell began

    def follow(self, time_s: float, position_s: float, point: Point | None) -> None:
        """Take where they look, at a time of the trial and of the stimulus."""
        self._time_s = time_s
        if self.ended_by or not self._target:
            return
        if point is not None and self._is_on_target(point, position_s):
            if self._entered_s is None or time_s - self._on_target_s > GLANCE_S:
                self._entered_s = time_s
            self._on_target_s = time_s
            if self._show.dwell_s and time_s - self._entered_s >= self._show.dwell_s:
                self.ended_by, self.time_s = "dwell", self._entered_s

    def press(self) -> None:
        if self._show.ends_on_press and not self.ended_by and self._time_s >= DEAF_S:
            self.ended_by, self.time_s = "press", self._time_s

    def outcome(self) -> tuple[str, str]:
        """The question, and its answer."""
        if not self._target:
            return PRESSED, str(int(bool(self.ended_by)))
        is_hit = self.time_s is not None and self.time_s - self._on_target_s <= GLANCE_S
        return FOUND, str(int(is_hit))

    def _is_on_target(self, point: Point, position_s: float) -> bool:
        assert self._target
        nearby = self._nearby
        if self._surface.surrounds:  # a degree of longitude shrinks towards the poles
            nearby = nearby / (max(np.cos(np.radians(point[1])), 0.05), 1)
        return bool(self._target.area_at(position_s, self._surface).contains(point + nearby).any())
