"""What the participant sees, beside where they have looked."""

from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from .....capture.arrays import Array, Pixels
from .....capture.devices.base import CENTRE, View
from .....capture.devices.drawing import DOTS, mark_of, turned
from .....capture.devices.poses import to_matrix
from .....capture.geometry.screen import Screen
from .....capture.geometry.sphere import HEADSET_FOV_DEG
from .....capture.render.camera import Camera
from .....capture.render.card import HALF_SIZE, Card
from .....capture.render.card_painting import paint_card
from .....capture.render.placement import WHOLE_SPHERE, Placement
from .....capture.render.signs import flat_sign, sign
from .....capture.stimuli.medium import Medium
from .....capture.study.analysis import Analysis
from .....capture.surfaces.plane import Plane
from .....capture.surfaces.surface import Surface
from .....model.attention.conventions import usual_sigma
from .....model.attention.marks import COLOURS, Line, Mark, Spots
from ...widgets.basics import row
from ...widgets.legend import Legend
from ...widgets.medium_player import MediumPlayer
from ...widgets.stimulus_view import Heat, StimulusView, Viewpoint

CARD_FOV_DEG = 66.0  # a little wider than a card, so that the operator can read it
GAP_PX = 12
HEAT_EVERY_S = 0.25
HEAT_WIDTH_PX = 128
RECENT_S = 1.5  # of looks at a video, which the trail and the heat map show
SIGN = Plane((640, 360))
NOWHERE = (np.nan, np.nan)
HEAD_COLOUR, EYE_COLOUR = COLOURS[0], COLOURS[2]


def caption_of_next(name: str | None) -> str:
    return f"Next: {name}" if name else "Done"


@lru_cache(maxsize=2)
def _painted(card: Card) -> Pixels:
    return paint_card(card, SIGN.size_px)


class LiveView(StimulusView):
    """Shows a flat screen as it is, or else follows the head, roll and all."""

    def __init__(self) -> None:
        super().__init__(Viewpoint(inside=True))
        self.rotation: Array = np.eye(3)
        self.is_at_screen, self.fov_deg = False, HEADSET_FOV_DEG
        self.virtual_screen: Screen | None = None
        self.setEnabled(False)  # the mouse has no say

    def camera(self) -> Camera | None:
        if self.is_at_screen:
            return None
        upright = Camera.looking_at((0, 0), self.fov_deg, self.width() / self.height())
        return Camera(self.rotation, upright.tangents)

    def show_picture(self, pixels: Pixels, surface: Surface) -> None:
        self.dot, self.placement, self.fov_deg = None, WHOLE_SPHERE, HEADSET_FOV_DEG
        if isinstance(surface, Plane) and not self.is_at_screen:
            self.placement = Placement.on(replace(surface, screen=self.virtual_screen))
        self.show_pixels(pixels, surface)
        self.show_marks(())

    def show_sign(self, status: dict[str, Any]) -> None:
        screen, dot = status["screen"], status["dot"]
        self.dot, self.placement = None, WHOLE_SPHERE
        card, mark = Card.from_json(status.get("card")), status.get("mark")
        self.fov_deg = CARD_FOV_DEG if card else HEADSET_FOV_DEG
        if self.is_at_screen:
            pixels = _painted(card) if card else flat_sign(screen, SIGN.size_px, dot and tuple(dot))
            self.show_pixels(pixels, SIGN)
            places = [status.get("gaze") or NOWHERE, mark or NOWHERE]
            self.show_marks(
                [Spots(np.multiply(places, SIGN.size_px), np.array([4, 7]), EYE_COLOUR)]
            )
        elif card:
            self.dot = mark_of(View(screen, mark=mark, is_on_option=status["is_on_option"]))
            self.placement = Placement(half_size=HALF_SIZE)
            self.show_pixels(_painted(card), SIGN)
            self.show_marks(())
        else:
            self.dot = DOTS.get(screen)
            self.show_pixels(sign(screen))
            self.show_marks(())


class Stage(QWidget):
    """Drawn from the recorder's status reports. What is stored does not depend on it."""

    def __init__(self) -> None:
        super().__init__()
        self.live, self.flat, self.legend = LiveView(), StimulusView(), Legend()
        self.legend.opacity_changed.connect(self.flat.set_heat_opacity)
        self.setLayout(row((self.live, 1), (self.flat, 2), spacing=GAP_PX))
        self.signal, self.analysis = "head", Analysis()
        self._medium: Medium | None = None
        self._looks: list[tuple[float, ...]] = []  # of the running trial: time, head and eye
        self._heat_time_s = -inf
        self._player = MediumPlayer(self)
        self._player.arrived.connect(self._show_frame)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(max(80, (self.width() - GAP_PX) // 3))
        self.flat.setMaximumWidth(max(160, 2 * self.height()))

    def preview(self, medium: Medium | None, name: str | None) -> None:
        """Between recordings: the dot, and the stimulus that comes next."""
        self._cue(medium)
        self.live.rotation = np.eye(3)
        self.live.show_sign({"screen": "dot", "dot": CENTRE})
        self.live.show_captions("Participant's view")
        self.flat.show_captions(caption_of_next(name))

    def follow(self, status: dict[str, Any], medium: Medium | None) -> None:
        time_s, is_viewing = status["position_s"], status["screen"] == "picture"
        if medium != self._medium or (self._looks and (time_s or 0) < self._looks[-1][0]):
            self._cue(medium)
        name = status["stimulus"]
        self.flat.show_captions(name if is_viewing else caption_of_next(name))
        if status["quaternion"]:
            self.live.rotation = turned(status["turn_deg"], to_matrix(status["quaternion"]))
        if not is_viewing:
            self.live.show_sign(status)
        elif medium and time_s is not None:
            points = (*(status["head_point"] or NOWHERE), *(status["eye_point"] or NOWHERE))
            self._looks.append((time_s, *points))
            if medium.is_moving:
                self._looks = [each for each in self._looks if time_s - each[0] < RECENT_S]
                if not status["alarm"]:  # or else the recorder may need the processor
                    self._player.seek(time_s)
            self._show_frame()
            self._show_looks(np.array(self._looks), medium.is_moving)

    def _cue(self, medium: Medium | None) -> None:
        """Its first frame, which nobody has looked at yet."""
        if medium != self._medium:
            for view in (self.live, self.flat):
                view.show_pixels(None, view.surface)
        self._medium, self._looks, self._heat_time_s = medium, [], -inf
        self.flat.show_heat()
        self.flat.show_marks(())
        self._player.open(medium)
        self._player.seek(0)

    def _show_frame(self) -> None:
        if moment := self._player.moment:
            self.flat.show_pixels(moment.frame.pixels, moment.surface)
            if self._looks:
                self.live.show_picture(moment.frame.pixels, moment.surface)

    def _show_looks(self, looks: Array, is_moving: bool) -> None:
        if not self._player.moment:
            return
        surface, time_s, head, eye = self.flat.surface, looks[-1, 0], looks[:, 1:3], looks[:, 3:]
        is_gaze = self.live.is_at_screen or (self.signal == "eye" and not np.isnan(eye).all())
        marks: list[Mark] = [
            Line(eye if self.live.is_at_screen else head, HEAD_COLOUR, 2),
            Spots(head[-1:], np.array([5]), HEAD_COLOUR),
            Spots(eye[-1:], np.array([4]), EYE_COLOUR),
        ]
        if surface.surrounds and (camera := self.live.camera()):
            marks.append(Line(camera.outline_deg(), "#ffffff"))
        self.flat.show_marks(marks)
        points = eye if is_gaze else head
        points = points[surface.contains(points)]
        if len(points) and time_s >= self._heat_time_s + HEAT_EVERY_S:
            self._heat_time_s = time_s
            sigma = usual_sigma(self.analysis, surface, is_moving, is_gaze)
            heat = Heat.of(surface.density(points, np.ones(len(points)), sigma, HEAT_WIDTH_PX))
            self.flat.show_heat(heat)
            self.legend.show_scale(heat.peak)
