"""A participant at a flat screen. The gaze takes the head's place, and a blink spoils no trial."""

from dataclasses import dataclass, field, replace
from math import inf, isnan
from typing import Any

import numpy as np

from ..arrays import Array
from ..devices.base import Fault, Frame, Slide, fitted_px
from ..devices.poses import quaternion_facing
from ..geometry.screen import Screen
from ..render.card import Place
from .apparatus import LONGEST_BLINK_S, LONGEST_DELAY_S, Apparatus, Point
from .calibration import to_degrees
from .steps import Viewing
from .writer import Put, Samples

FRESH_S = 0.2  # older gaze says nothing about now
SHAPE_TOLERANCE = 0.01


@dataclass
class _Gaze:
    """Of one trial."""

    viewing: Viewing
    onset_s: float
    end_s: float = inf
    latest_s: float = 0.0  # since the onset
    fixations: dict[str, tuple[float, Array, float]] = field(default_factory=dict)


class ScreenApparatus(Apparatus):
    """A tracker's samples come late, so it goes on storing until they reach the trial's end."""

    dwell_s = 0.5

    def __init__(
        self,
        screen: Screen,
        put: Put,
        screen_px: tuple[int, int],
        most_lost_s: float,
        *,
        calibrates: bool = True,
    ) -> None:
        """Pixels are square, so they give the screen's height if the stated one disagrees."""
        height_cm = screen.width_cm * screen_px[1] / screen_px[0]
        if abs(height_cm / screen.height_cm - 1) > SHAPE_TOLERANCE:
            screen = replace(screen, height_cm=round(height_cm, 2))
        super().__init__(screen, put)
        self.card_screen, self.calibrates = screen, calibrates
        self._screen_px, self._most_lost_s = screen_px, most_lost_s
        self._display = Screen(*screen_px, 1)  # what is drawn is fitted in pixels
        self._place: Place | None = None
        self._seen_s = self._needed_s = -inf
        self._gaze: _Gaze | None = None

    def observe(self, frame: Frame, *, is_needed: bool) -> Frame:
        for look in frame.looks:
            if not isnan(sum(look.place)):
                self._place, self._seen_s = look.place, frame.time_s
        if not is_needed:
            self._needed_s = frame.time_s
        if frame.time_s - max(self._seen_s, self._needed_s) > LONGEST_BLINK_S + self._most_lost_s:
            frame = frame._replace(faults=frame.faults | {Fault.EYES_LOST})
        if self._place:
            ((lon_deg, lat_deg),) = to_degrees([self._place], self.screen).tolist()
            frame = frame._replace(quaternion=quaternion_facing(lon_deg, lat_deg))
        self.frame = frame
        if self.is_storing:
            self.store()
        return frame

    @property
    def is_tracking(self) -> bool:
        return self.frame.time_s - self._seen_s < FRESH_S

    def pointer(self, card_lon_deg: float = 0.0) -> Place | None:
        return self._place if self.is_tracking else None

    gaze = pointer

    def point(self) -> Point | None:
        if (place := self.pointer()) and self._gaze and not self.is_storing:
            return tuple(self._in_picture(place, self._gaze).tolist())
        return None

    def begin(self, viewing: Viewing, slide: Slide) -> dict[str, Any]:
        self.flush()
        self._gaze = _Gaze(viewing, self.frame.lit_s)
        size_px = viewing.stimulus.width_px, viewing.stimulus.height_px
        return {"screen_px": self._screen_px, "shown_size_px": fitted_px(size_px, self._screen_px)}

    def store(self) -> None:
        gaze, samples = self._gaze, []
        assert gaze
        for time_s, place, fixation in self.frame.looks:
            if time_s >= gaze.onset_s:
                gaze.latest_s = max(gaze.latest_s, time_s - gaze.onset_s)
                samples.append((gaze.latest_s, self._in_picture(place, gaze)))
            if fixation:
                centre = self._in_picture(fixation.place, gaze)
                onset_s = fixation.onset_s - gaze.onset_s
                gaze.fixations[fixation.name] = onset_s, centre, fixation.lasting_s
            if time_s >= gaze.end_s:
                break
        if samples:
            self._put(Samples(gaze.viewing, "eye", samples))
        self._flush_once_caught_up(gaze)

    def end(self) -> dict[str, Any]:
        assert self._gaze
        self._gaze.end_s, self.is_storing = self.frame.lit_s, True
        self._flush_once_caught_up(self._gaze)
        return {}

    def flush(self) -> None:
        gaze, self._gaze, self.is_storing = self._gaze, None, False
        if gaze and gaze.fixations:
            fixations = sorted(gaze.fixations.values(), key=lambda each: each[0])
            self._put(Samples(gaze.viewing, "fixation", fixations))

    def status(self, turn_deg: float) -> dict[str, Any]:
        place, point_px = self.pointer(), self.point()
        return {
            "eye_deg": None,
            "head_point": None,
            "eye_point": point_px,
            "gaze": place,
            "gaze_px": point_px,
        }

    def _flush_once_caught_up(self, gaze: _Gaze) -> None:
        is_overdue = self.frame.time_s > gaze.end_s + LONGEST_DELAY_S
        if is_overdue or gaze.latest_s >= gaze.end_s - gaze.onset_s:
            self.flush()

    def _in_picture(self, place: Place, gaze: _Gaze) -> Array:
        stimulus = gaze.viewing.stimulus
        return self._display.to_clip_px(np.array(place), (stimulus.width_px, stimulus.height_px))
