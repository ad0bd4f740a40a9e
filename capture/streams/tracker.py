"""Any eye tracker that streams its gaze, under a full-screen window."""

from collections.abc import Sequence

from ..devices.base import Aim, Look, View
from ..devices.monitor import MonitorDevice
from ..devices.open_gaze import PATIENCE_S
from ..errors import SalScopeError
from .inlet import GOING_ON, GazeInlet
from .settings import GazeStream


class StreamedTracker(MonitorDevice):
    """It is calibrated in its own software. Five dots only check how accurate it is."""

    hint = "C checks the tracker again; Esc stops."
    calibrates = False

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
        """It is never asked for."""

    def measure(self) -> tuple[Sequence[Look], Sequence[Aim] | None]:
        assert self.screen_px
        looks = self._inlet.looks(self.screen_px)
        if looks or not self._is_needed:  # some trackers send nothing while they see no eyes
            self._heard_s = self._time_s
        elif self._time_s - self._heard_s > PATIENCE_S:
            raise SalScopeError(f"The stream {self._inlet.name} has gone silent. {GOING_ON}")
        return looks, None

    def show(self, view: View) -> None:
        self._is_needed = view.screen in ("dot", "facing", "picture")
        super().show(view)
