"""Flat stimuli on a full-screen window, for an eye tracker or for the mouse in its place."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from queue import SimpleQueue

import numpy as np
from OpenGL import GL
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor

from ..render.camera import Camera
from ..render.card import HALF_SIZE, Place
from ..render.signs import flat_sign
from ..render.textures import Texture
from .base import FIVE_DOTS, Aim, Command, Fault, Frame, Look, View, fitted_px
from .desktop import FullScreenDevice

READING_S = 2.0  # for the instruction before a calibration
SETTLING_S = 1.5  # after one, until this window is in front again


class MonitorDevice(FullScreenDevice):
    """A picture is centred on black, as large as fits."""

    screen_px: tuple[int, int]

    def open(self) -> None:
        super().open()
        size = self._window.screen().size() * self._window.devicePixelRatio()
        self.screen_px = size.width(), size.height()
        self.dot: Place | None = None  # of the calibration
        self.is_calibrating = self.has_calibrated = self._is_playing = False
        self._asked_s: float | None = None  # when the calibration was asked for
        self._settled_s = 0.0
        self._sign: tuple[object, Texture] | None = None  # what it says, and its picture

    @abstractmethod
    def begin_calibration(self) -> None: ...

    def end_calibration(self) -> None:
        """Also when it is cut short."""

    @abstractmethod
    def measure(self) -> tuple[Sequence[Look], Sequence[Aim] | None]:
        """The gaze since the last frame, and the result of a calibration that has just ended."""

    def poll(self) -> Frame:
        is_hidden = self.wait_for_frame()
        looks, aims = self.measure()
        self.has_calibrated |= aims is not None
        if self.is_calibrating:
            self._settled_s = self._time_s + SETTLING_S
        is_covered = is_hidden and (self._time_s > self._settled_s or self._is_playing)
        faults = frozenset({Fault.COVERED} if is_covered else ())
        return Frame(self._time_s, faults=faults, looks=looks, dot=self.dot, aims=aims)

    def show(self, view: View) -> None:
        self._follow_calibration(view.screen == "calibration")
        self._is_playing = view.screen == "picture"
        self.present(lambda size_px: self._draw_flat(view, size_px))

    def _follow_calibration(self, is_wanted: bool) -> None:
        if not is_wanted:
            if self.is_calibrating:
                self.end_calibration()
            self.is_calibrating, self._asked_s, self.dot = False, None, None
        elif self._asked_s is None:
            self._asked_s = self._time_s
        elif not self.is_calibrating and self._time_s > self._asked_s + READING_S:
            self.is_calibrating, self.has_calibrated = True, False
            self.begin_calibration()

    def _draw_flat(self, view: View, size_px: tuple[int, int]) -> None:
        GL.glClearColor(0, 0, 0, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        if self.draws_picture(view):
            assert self._slide.medium
            width, height = fitted_px(self._slide.medium.size_px, size_px)
            GL.glViewport((size_px[0] - width) // 2, (size_px[1] - height) // 2, width, height)
            self._renderer.draw(None, self.picture())
        GL.glViewport(0, 0, *size_px)
        if view.card:
            right, top = HALF_SIZE[0], HALF_SIZE[0] * size_px[1] / size_px[0]
            camera = Camera(np.eye(3), (-right, -top, right, top))
            self.draw_card(view, camera, (right, top), size_px)
        elif view.screen != "picture":
            self._renderer.draw(None, self._sign_for(view.screen))

    def _sign_for(self, screen: str) -> Texture:
        if not self._sign or self._sign[0] != (screen, self.dot):
            if self._sign:
                self._sign[1].delete()
            pixels = flat_sign(screen, self.screen_px, self.dot, self.hint)
            self._sign = (screen, self.dot), Texture(pixels, wraps=False)
        return self._sign[1]


class MouseDevice(MonitorDevice):
    """The pointer stands for the gaze, and a click on each dot calibrates."""

    model = "Screen and mouse"
    hint = "Click each calibration dot, then point at what you look at. Esc stops."

    def open(self) -> None:
        super().open()
        self._window.setCursor(Qt.CursorShape.CrossCursor)
        self._aims: list[Aim] = []

    def begin_calibration(self) -> None:
        self._aims, self.dot = [], FIVE_DOTS[0]

    def take_commands(self, orders: SimpleQueue[str]) -> Iterator[Command]:
        for command in super().take_commands(orders):
            if command.name == "press" and self.dot:
                self._aims.append(Aim(self.dot, [self._pointer()]))
                self.dot = next(iter(FIVE_DOTS[len(self._aims) :]), None)
            else:
                yield command

    def measure(self) -> tuple[Sequence[Look], Sequence[Aim] | None]:
        is_over = self.is_calibrating and not self.dot
        return [Look(self._time_s, self._pointer())], self._aims if is_over else None

    def _pointer(self) -> Place:
        window = self._window
        at = window.mapFromGlobal(QCursor.pos())
        return (at.x() + 0.5) / window.width(), (at.y() + 0.5) / window.height()
