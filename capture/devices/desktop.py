"""A full-screen window in which the mouse turns the head."""

import time
from collections.abc import Callable
from math import radians, tan

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QCursor, QKeyEvent, QSurface, QWindow

from ..render.context import gui_application
from .base import Command, Fault, Frame, View
from .drawing import DrawingDevice
from .poses import quaternion_facing, to_matrix

FOV_DEG = 100.0  # across the screen
DEG_PER_SCREEN_WIDTH = 240.0  # of mouse travel

KEYS = {
    Qt.Key.Key_Escape: Command("stop"),
    Qt.Key.Key_Space: Command("press"),
    Qt.Key.Key_C: Command("calibrate"),
    Qt.Key.Key_Return: Command("press"),
    **{Qt.Key(ord(digit)): Command("rate", digit) for digit in "0123456789"},
}


class _Window(QWindow):
    def __init__(self, commands: list[Command]) -> None:
        super().__init__()
        self._commands = commands
        self.setTitle("SalScope")
        self.setSurfaceType(QSurface.SurfaceType.OpenGLSurface)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setGeometry(self.screen().geometry())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._commands.append(Command("stop"))
            event.ignore()  # the context still needs the window
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self._commands.append(Command("press"))
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_held = event.isAutoRepeat()  # which would answer one question after another
            self._commands += [c for key, c in KEYS.items() if key == event.key() and not is_held]
        return super().event(event)


class FullScreenDevice(DrawingDevice):
    def open(self) -> None:
        self._application = gui_application()
        self._window = window = _Window(self._keys)
        self._context = self.open_context(window)
        self.come_forward()
        self.period_s = 1 / window.screen().refreshRate()
        self._time_s, self._was_active = 0.0, False
        deadline_s = time.perf_counter() + 2
        while not window.isExposed() and time.perf_counter() < deadline_s:
            self._application.processEvents()

    def come_forward(self) -> None:
        self._window.showFullScreen()
        self._window.requestActivate()

    def wait_for_frame(self) -> bool:
        """Returns whether another window is in front."""
        # Where swapping buffers does not wait for the screen, this keeps the pace.
        time.sleep(max(0.0, self._time_s + 0.95 * self.period_s - time.perf_counter()))
        self._application.processEvents()
        self._time_s, window = time.perf_counter(), self._window
        self._was_active |= window.isActive()
        return not window.isExposed() or (self._was_active and not window.isActive())

    def present(self, draw: Callable[[tuple[int, int]], None]) -> None:
        """`draw` is given the window's size in pixels."""
        window = self._window
        if window.isExposed() and self._context.makeCurrent(window):
            size = window.size() * window.devicePixelRatio()
            draw((size.width(), size.height()))
            self._context.swapBuffers(window)


class DesktopDevice(FullScreenDevice):
    model = "Screen and mouse"
    hint = "The mouse turns your view. Click to go on; Esc stops."
    _cursor: QPoint

    def open(self) -> None:
        super().open()
        self._lon_deg = self._lat_deg = 0.0
        self._centre_cursor()

    def poll(self) -> Frame:
        hidden = self.wait_for_frame()
        window, cursor = self._window, QCursor.pos()
        moved, self._cursor = cursor - self._cursor, cursor
        if not hidden:  # otherwise the mouse belongs to another program
            deg_per_px = DEG_PER_SCREEN_WIDTH / window.width()
            self._lon_deg += moved.x() * deg_per_px
            self._lat_deg = min(90.0, max(-90.0, self._lat_deg - moved.y() * deg_per_px))
            if (cursor - window.geometry().center()).manhattanLength() > window.height() / 8:
                self._centre_cursor()
        return Frame(
            self._time_s,
            quaternion_facing(self._lon_deg, self._lat_deg),
            faults=frozenset({Fault.DASHBOARD} if hidden else ()),
        )

    def show(self, view: View) -> None:
        right = tan(radians(FOV_DEG / 2))
        top = right * self._window.height() / self._window.width()
        rotation = to_matrix(quaternion_facing(self._lon_deg, self._lat_deg))
        self.present(lambda size: self.draw(view, rotation, (-right, -top, right, top), size))

    def _centre_cursor(self) -> None:
        QCursor.setPos(self._window.geometry().center())
        self._cursor = QCursor.pos()
