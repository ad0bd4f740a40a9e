"""A participant who turns inside the stimulus: in a headset, or with the mouse."""

from math import cos, radians, tan
from typing import Any

from ..devices.base import Slide
from ..devices.poses import Quaternion, direction_deg
from ..geometry.screen import Screen
from .apparatus import LONGEST_BLINK_S, NOWHERE, Apparatus
from .steps import Viewing
from .writer import Put, Samples

EDGE_OF_PLANE_DEG = 85.0  # further to the side, a direction hardly meets a virtual screen's plane


class HeadsetApparatus(Apparatus):
    """A flat stimulus hangs at the dot, on a virtual screen that keeps its distance."""

    def __init__(self, screen: Screen, put: Put, *, eyes: bool = False) -> None:
        super().__init__(screen, put)
        self._signals = ("head", "eye") if eyes else ("head",)
        self._points: dict[str, tuple[float, float]] = {}

    def begin(self, viewing: Viewing, slide: Slide) -> dict[str, Any]:
        self._viewing, self._turn_deg = viewing, self.turn_deg(viewing)
        self._onset_s = self._gaze_seen_s = self.frame.time_s
        self._surrounds = slide.surface.surrounds
        width, height = slide.player.picture.size_px
        across, down = slide.layout.tiles if slide.layout else (1, 1)
        return {
            "start_lon_deg": viewing.start_lon_deg,
            "turn_deg": self._turn_deg,
            "shown_size_px": (width // across, height // down),
        }

    def store(self) -> None:
        frame, time_s = self.frame, self.frame.time_s - self._onset_s
        pose = frame.quaternion, frame.position_m, frame.valid, frame.tracking_result
        self._put(Samples(self._viewing, "pose", [(time_s, *pose)]))
        for signal, facing in zip(self._signals, (frame.quaternion, frame.gaze), strict=False):
            self._points[signal] = self._point(facing) if facing and frame.tracked else NOWHERE
            self._put(Samples(self._viewing, signal, [(time_s, self._points[signal])]))
        if frame.gaze or "eye" not in self._signals:
            self._gaze_seen_s, self.warning = frame.time_s, ""
        elif frame.time_s - self._gaze_seen_s > LONGEST_BLINK_S:
            self.warning = "The eye tracker sees no eyes. Adjust the headset, and calibrate again."

    def end(self) -> None:
        self._points = {}

    def status(self, turn_deg: float) -> dict[str, Any]:
        gaze = self.frame.gaze
        known = {signal: point for signal, point in self._points.items() if point is not NOWHERE}
        return {
            "eye_deg": gaze and direction_deg(gaze, turn_deg),
            "head_point": known.get("head"),
            "eye_point": known.get("eye"),
        }

    def _point(self, facing: Quaternion) -> tuple[float, float]:
        """In the surface's own unit."""
        lon_deg, lat_deg = direction_deg(facing, self._turn_deg)
        if self._surrounds:
            return lon_deg, lat_deg
        if max(abs(lon_deg), abs(lat_deg)) > EDGE_OF_PLANE_DEG:
            return NOWHERE
        width, height = self._viewing.stimulus.width_px, self._viewing.stimulus.height_px
        distance_px = self.screen.distance_cm / self.screen.cm_per_px((width, height))
        lon, lat = radians(lon_deg), radians(lat_deg)
        return width / 2 + distance_px * tan(lon), height / 2 - distance_px * tan(lat) / cos(lon)
