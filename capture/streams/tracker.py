"""Any eye tracker that streams its gaze, under a full-screen window."""

from collections.abc import Sequence
from math import isnan

import numpy as np

from ..devices.base import FIVE_DOTS, Aim, Look, Place, View
from ..devices.monitor import MonitorDevice
from ..devices.open_gaze import PATIENCE_S
from ..errors import SalScopeError
from .inlet import GOING_ON, GazeInlet
from .settings import GazeStream

DOT_S = 1.5
FINDING_S = 0.7  # of each dot, for the eyes to get there


class StreamedTracker(MonitorDevice):
    """It is calibrated in its own software. Five dots only check how accurate it is."""

    hint = "C checks the tracker again; Esc stops."

    def __init__(self, settings: GazeStream) -> None:
        self._inlet = GazeInlet(settings)
        self.model = f"LSL stream {self._inlet.name}"
        self.is_simulated = self._inlet.is_simulated
        self._is_needed, self._heard_s = False, 0.0

    def open(self) -> None:
        self._cleanup.callback(self._inlet.close)
        self._inlet.open()
        super().open()

    def begin_calibration(self) -> None:
        self._check = DotCheck()
        self.dot = self._check.dot

    def measure(self) -> tuple[Sequence[Look], Sequence[Aim] | None]:
        assert self.screen_px
        looks = self._inlet.looks(self.screen_px)
        if looks or not self._is_needed:  # some trackers send nothing while they see no eyes
            self._heard_s = self._time_s
        elif self._time_s - self._heard_s > PATIENCE_S:
            raise SalScopeError(f"The stream {self._inlet.name} has gone silent. {GOING_ON}")
        if not self.is_calibrating:
            return looks, None
        self._check.observe(self._time_s, looks)
        self.dot = self._check.dot
        return looks, None if self.dot else self._check.aims

    def show(self, view: View) -> None:
        self._is_needed = view.screen in ("dot", "facing", "picture")
        super().show(view)


class DotCheck:
    """Each dot is timed from the frame that follows its first, so a slow frame shortens none."""

    def __init__(self) -> None:
        self.aims: list[Aim] = []
        self._places: list[Place] = []
        self._shown_s: float | None = None

    @property
    def dot(self) -> Place | None:
        return next(iter(FIVE_DOTS[len(self.aims) :]), None)

    def observe(self, time_s: float, looks: Sequence[Look]) -> None:
        if self._shown_s is None:
            self._shown_s = time_s
        found_s = self._shown_s + FINDING_S
        self._places += [at for t, at, _ in looks if t >= found_s and not isnan(sum(at))]
        if self.dot and time_s >= self._shown_s + DOT_S:
            seen = [tuple(np.median(self._places, axis=0).tolist())] if self._places else []
            self.aims.append(Aim(self.dot, seen))
            self._places, self._shown_s = [], None
