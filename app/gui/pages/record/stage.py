"""What the participant sees, beside where they have looked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from .....capture.arrays import Array
from .....capture.devices.base import CENTRE
from .....capture.devices.drawing import DOTS, turned
from .....capture.devices.poses import direction_deg, to_matrix
from .....capture.geometry.sphere import HEADSET_FOV_DEG
from .....capture.render.camera import Camera
from .....capture.render.signs import flat_sign, sign
from .....capture.stimuli.medium import Medium
from .....capture.surfaces.plane import Plane
from .....capture.surfaces.sphere import SPHERE
from .....model.attention.conventions import VIDEO_SIGMA_SHARE
from .....model.attention.marks import COLOURS, Line, Mark, Spots
from ...widgets.basics import row
from ...widgets.legend import Legend
from ...widgets.medium_player import MediumPlayer
from ...widgets.stimulus_view import Heat, StimulusView, Viewpoint

GAP_PX = 12
HEAT_EVERY_S = 0.25
HEAT_WIDTH_PX = 128
RECENT_S = 1.5  # of gaze on a clip, which the trail and the heat map show
SIGN = Plane((640, 360))
NOWHERE = (np.nan, np.nan)
HEAD_COLOUR, EYE_COLOUR = COLOURS[0], COLOURS[2]


class LiveView(StimulusView):
    """Follows the head, roll and all."""

    def __init__(self) -> None:
        super().__init__(Viewpoint(inside=True))
        self.rotation: Array = np.eye(3)
        self.setEnabled(False)  # the mouse has no say

    def camera(self) -> Camera | None:
        return self.head_camera() if self.surface.surrounds else None

    def head_camera(self) -> Camera:
        upright = Camera.looking_at((0, 0), HEADSET_FOV_DEG, self.width() / self.height())
        return Camera(self.rotation, upright.tangents)


class Stage(QWidget):
    """Drawn from the recorder's status reports. What is stored does not depend on it."""

    def __init__(self) -> None:
        super().__init__()
        self.live, self.flat, self.legend = LiveView(), StimulusView(), Legend()
        self.legend.opacity_changed.connect(self.flat.set_heat_opacity)
        self.setLayout(row((self.live, 1), (self.flat, 2), spacing=GAP_PX))
        self.signal, self.sigma_deg = "head", 10.0
        self._looks: list[tuple[float, ...]] = []  # time, head and eye
        self._heat_time_s = 0.0
        self.has_clips, self._player = False, MediumPlayer(self)
        self._player.arrived.connect(self._show_frame)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(max(80, (self.width() - GAP_PX) // 3))
        self.flat.setMaximumWidth(max(160, 2 * self.height()))

    def preview(self, medium: Medium | None, caption: str) -> None:
        """Between recordings: the dot, and the picture that comes next."""
        self._looks.clear()
        self._player.open(None)
        self.live.rotation = np.eye(3)
        self.live.show_marks(())
        self._show_sign("dot")
        self.live.show_captions("Participant's view")
        self.flat.show_medium(medium)
        self.flat.show_captions(caption)
        self.flat.show_marks(())
        self.flat.show_heat()

    def follow(self, status: dict[str, Any], medium: Medium | None) -> None:
        screen, time_s, quaternion = status["screen"], status["time_s"], status["quaternion"]
        is_viewing = screen == "picture"
        self.flat.show_captions(f"{'' if is_viewing else 'Next: '}{status['stimulus']}")
        if self.has_clips:
            self._follow_gaze(status, medium)
            return
        self.flat.show_medium(medium)
        self.live.dot = DOTS.get(screen)
        self.live.show_pixels(self.flat.pixels if is_viewing else sign(screen))
        if quaternion:
            self.live.rotation = turned(status["turn_deg"], to_matrix(quaternion))
        if self._looks and (time_s is None or time_s < self._looks[-1][0]):
            self._looks.clear()
            self._heat_time_s = 0.0
            self.flat.show_heat()
            self.flat.show_marks(())
        if is_viewing and time_s is not None:
            head_deg = direction_deg(quaternion, status["turn_deg"]) if quaternion else NOWHERE
            self._looks.append((time_s, *head_deg, *(status["eye_deg"] or NOWHERE)))
            self._draw_looks(np.array(self._looks))

    def _show_sign(self, screen: str, dot: Sequence[float] | None = CENTRE) -> None:
        self.live.dot = None if self.has_clips else DOTS.get(screen)
        if self.has_clips:
            self.live.show_pixels(flat_sign(screen, SIGN.size_px, dot and tuple(dot)), SIGN)
        else:
            self.live.show_pixels(sign(screen))

    def _follow_gaze(self, status: dict[str, Any], medium: Medium | None) -> None:
        reel, time_s = self._player.reel, status["time_s"]
        if status["screen"] == "picture" and medium and time_s is not None:
            if not reel or reel.clip != medium:
                self._player.open(medium)
            self._looks = [each for each in self._looks if 0 <= time_s - each[0] < RECENT_S]
            self._looks.append((time_s, *(status["gaze_px"] or NOWHERE)))
            self._player.seek(time_s)
            return
        self._player.open(None)
        self._looks.clear()
        self._show_sign(status["screen"], status["dot"])
        gaze_px = np.multiply([status["gaze"] or NOWHERE], SIGN.size_px)
        self.live.show_marks([Spots(gaze_px, np.array([4]), EYE_COLOUR)])
        self.flat.show_medium(medium, 0)
        self.flat.show_heat()
        self.flat.show_marks(())

    def _show_frame(self) -> None:
        if not ((reel := self._player.reel) and (moment := self._player.moment)):
            return
        for view in (self.live, self.flat):
            view.show_pixels(moment.frame.pixels, moment.surface)
        gaze_px = np.array(self._looks)[:, 1:]
        self.live.show_marks(())
        self.flat.show_marks(
            [Line(gaze_px, HEAD_COLOUR, 2), Spots(gaze_px[-1:], np.array([5]), EYE_COLOUR)]
        )
        seen_px = gaze_px[~np.isnan(gaze_px).any(axis=1)]
        sigma_px = VIDEO_SIGMA_SHARE * float(np.hypot(*reel.clip.size_px))
        density = moment.surface.density(seen_px, np.ones(len(seen_px)), sigma_px, HEAT_WIDTH_PX)
        self.flat.show_heat(Heat(density / (density.max() or 1)))
        self.legend.show_scale(float(density.max()))

    def _draw_looks(self, looks: Array) -> None:
        times_s, head_deg, eye_deg = looks[:, 0], looks[:, 1:3], looks[:, 3:5]
        marks: list[Mark] = [
            Line(head_deg, HEAD_COLOUR, 2),
            Line(self.live.head_camera().outline_deg(), "#ffffff"),
            Spots(head_deg[-1:], np.array([5]), HEAD_COLOUR),
            Spots(eye_deg[-1:], np.array([4]), EYE_COLOUR),
        ]
        self.flat.show_marks(marks)
        points_deg = eye_deg if self.signal == "eye" else head_deg
        is_seen = ~np.isnan(points_deg[:, 0])
        if times_s[-1] >= self._heat_time_s + HEAT_EVERY_S and is_seen.any():
            self._heat_time_s = times_s[-1]
            density = SPHERE.density(
                points_deg[is_seen], np.ones(is_seen.sum()), self.sigma_deg, HEAT_WIDTH_PX
            )
            self.flat.show_heat(Heat(density / density.max()))
            self.legend.show_scale(float(density.max()))
