"""A participant who turns inside the stimulus: in a headset, or with the mouse."""

from math import cos, inf, radians, tan
from typing import Any

from ..devices.base import Frame, Slide
from ..devices.poses import Quaternion, direction_deg
from ..geometry.screen import Screen
from ..render.card import HALF_SIZE, Place
from .apparatus import LONGEST_BLINK_S, LONGEST_DELAY_S, NOWHERE, Apparatus, Point
from .steps import Viewing
from .wearing import Wearing
from .writer import Put, Samples

CHECK_WIDTH = 0.6  # of a card's, which keeps the dots within 14° of its centre
EDGE_OF_PLANE_DEG = 85.0  # further to the side, a direction hardly meets a virtual screen's plane
SAME_SAMPLE_S = 1e-5  # gaze stamps that differ by less differ by rounding


class HeadsetApparatus(Apparatus):
    """A flat stimulus hangs at the dot, on a virtual screen that keeps its distance.

    Light comes after its frame, and gaze later still, so it stores on until both reach the end.
    """

    can_turn = True
    card_screen = Screen(2 * HALF_SIZE[0], 2 * HALF_SIZE[1], 1)

    def __init__(self, screen: Screen, put: Put, *, eyes: bool = False) -> None:
        super().__init__(screen, put)
        self.tracks_eyes = eyes
        self._signals = ("head", "eye") if eyes else ("head",)
        self._points: dict[str, tuple[float, float]] = {}
        self._wearing = Wearing()
        self._gaze_lag_s = 0.0

    def observe(self, frame: Frame, *, is_needed: bool) -> Frame:
        self.frame, self.was_taken_off = frame, self._wearing.notices_removal(frame)
        if frame.gaze:
            self._gaze_lag_s = 0.0 if frame.gaze_s is None else frame.time_s - frame.gaze_s
        if self.is_storing:
            self.store()
            self._flush_once_caught_up()
        return frame

    def facing_deg(self) -> float:
        return direction_deg(self.frame.quaternion)[0] if self.is_tracking else self.front_deg

    def check_place(self, dot: Place) -> Place:
        return 0.5 + (dot[0] - 0.5) * CHECK_WIDTH, dot[1]

    def pointer(self, card_lon_deg: float) -> Place | None:
        return self._on_card(self.frame.quaternion, card_lon_deg)

    def gaze(self, card_lon_deg: float) -> Place | None:
        return self.frame.gaze and self._on_card(self.frame.gaze, card_lon_deg)

    def point(self) -> Point | None:
        point = self._points.get(self._signals[-1], NOWHERE)
        return None if point is NOWHERE else point

    def begin(self, viewing: Viewing, slide: Slide) -> dict[str, Any]:
        self.flush()
        self._viewing, self._turn_deg = viewing, self.turn_deg(viewing)
        self._onset_s, self._duration_s = self.frame.lit_s, inf
        self._head_s = self._gaze_s = -inf  # this and the next are since the onset
        self._gaze_seen_s, self.warning = 0.0, ""
        self._unworn_before_s = self._wearing.unworn_s
        self._surrounds = slide.surface.surrounds
        width, height = slide.player.picture.size_px
        across, down = slide.layout.tiles if slide.layout else (1, 1)
        return {
            "start_lon_deg": viewing.start_lon_deg,
            "turn_deg": self._turn_deg,
            "shown_size_px": (width // across, height // down),
        }

    def store(self) -> None:
        """The frames that start before the picture lights up are left out."""
        frame, time_s = self.frame, self.frame.time_s - self._onset_s
        if time_s < 0:
            return
        if self._head_s < self._duration_s:
            self._head_s = time_s
            pose = frame.quaternion, frame.position_m, frame.valid, frame.tracking_result
            self._put(Samples(self._viewing, "pose", [(time_s, *pose)]))
            self._store_point("head", time_s, frame.quaternion)
        if self.tracks_eyes:
            self._store_gaze(time_s)

    def end(self) -> dict[str, Any]:
        self._duration_s, self.is_storing = self.frame.lit_s - self._onset_s, True
        self._flush_once_caught_up()
        unworn_s = self._wearing.unworn_s - self._unworn_before_s
        return {"unworn_s": round(unworn_s, 4)} if unworn_s else {}

    def flush(self) -> None:
        self._points, self.is_storing = {}, False

    def status(self, turn_deg: float) -> dict[str, Any]:
        gaze = self.frame.gaze
        known = {signal: point for signal, point in self._points.items() if point is not NOWHERE}
        return {
            "eye_deg": gaze and direction_deg(gaze, turn_deg),
            "head_point": known.get("head"),
            "eye_point": known.get("eye"),
        }

    def _store_point(self, signal: str, time_s: float, facing: Quaternion | None) -> None:
        self._points[signal] = self._point(facing) if facing and self.frame.tracked else NOWHERE
        self._put(Samples(self._viewing, signal, [(time_s, self._points[signal])]))

    def _store_gaze(self, now_s: float) -> None:
        """At its own time, and once. Its loss is taken to be as late as the last gaze was."""
        gaze, time_s = self.frame.gaze, now_s - self._gaze_lag_s
        if (
            time_s >= 0
            and time_s > self._gaze_s + SAME_SAMPLE_S
            and self._gaze_s < self._duration_s
        ):
            self._gaze_s = time_s
            self._store_point("eye", time_s, gaze)
        if gaze:
            self._gaze_seen_s, self.warning = now_s, ""
        elif now_s - self._gaze_seen_s > LONGEST_BLINK_S:
            self.warning = "The eye tracker sees no eyes. Adjust the headset, and calibrate again."

    def _flush_once_caught_up(self) -> None:
        stored_s = min(self._head_s, self._gaze_s) if self.tracks_eyes else self._head_s
        is_overdue = self.frame.time_s > self._onset_s + self._duration_s + LONGEST_DELAY_S
        if stored_s >= self._duration_s or is_overdue:
            self.flush()

    def _point(self, facing: Quaternion) -> tuple[float, float]:
        """In the surface's own unit."""
        lon_deg, lat_deg = direction_deg(facing, self._turn_deg)
        if self._surrounds:
            return lon_deg, lat_deg
        if not (tangents := _on_plane(lon_deg, lat_deg)):
            return NOWHERE
        width, height = self._viewing.stimulus.width_px, self._viewing.stimulus.height_px
        distance_px = self.screen.distance_cm / self.screen.cm_per_px((width, height))
        return width / 2 + distance_px * tangents[0], height / 2 - distance_px * tangents[1]

    def _on_card(self, facing: Quaternion, card_lon_deg: float) -> Place | None:
        if not (
            self.is_tracking and (tangents := _on_plane(*direction_deg(facing, -card_lon_deg)))
        ):
            return None
        return 0.5 + tangents[0] / HALF_SIZE[0] / 2, 0.5 - tangents[1] / HALF_SIZE[1] / 2


def _on_plane(lon_deg: float, lat_deg: float) -> tuple[float, float] | None:
    """Right and up, where a direction meets the plane that lies ahead at a distance of 1."""
    if max(abs(lon_deg), abs(lat_deg)) > EDGE_OF_PLANE_DEG:
        return None
    lon, lat = radians(lon_deg), radians(lat_deg)
    return tan(lon), tan(lat) / cos(lon)
