"""Clips on a full-screen window, for an eye tracker or for the mouse in its place."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from OpenGL import GL
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor

from ..arrays import Pixels
from ..render.signs import flat_sign
from ..render.textures import Texture
from .base import CENTRE, FIVE_DOTS, Aim, Command, Fault, Frame, Look, Place, Scene, Slide
from .desktop import FullScreenDevice

FRAMES_AHEAD = 12
READING_S = 2.0  # for the instruction before a calibration
SETTLING_S = 1.5  # after one, until this window is in front again


class MonitorDevice(FullScreenDevice):
    """Each frame shows from its time stamp on. Depth is never read."""

    def open(self) -> None:
        super().open()
        size = self._window.screen().size() * self._window.devicePixelRatio()
        self.screen_px = size.width(), size.height()
        self.most_width_px = size.width()
        self.dot: Place | None = None  # of the calibration
        self.is_calibrating = self.has_calibrated = self._is_playing = False
        self._asked_s: float | None = None  # when the calibration was asked for
        self._settled_s = 0.0
        self._cleanup.callback(self._let_go_of_clip)  # once the decoder has ended
        self._decoder = self._cleanup.enter_context(ThreadPoolExecutor(1, "clip"))
        self._shown: tuple[Pixels, Texture] | None = None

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

    def load(self, slide: Slide) -> None:
        assert slide.clip
        self._clip, self._picture, self._index = slide.clip, slide.pictures[0], -1
        self._frames = slide.clip.frames(size_px=(self._picture.shape[1], self._picture.shape[0]))
        self._coming = deque(
            self._decoder.submit(next, self._frames, None) for _ in range(FRAMES_AHEAD)
        )
        self._coming[-1].result()

    def show(self, scene: Scene) -> None:
        self._follow_calibration(scene.screen == "calibration")
        self._is_playing = scene.screen == "picture"
        if self._is_playing:
            pixels = self._picture_at(scene.time_s)
        else:
            dot = self.dot if scene.screen == "calibration" else CENTRE
            pixels = flat_sign(scene.screen, self.screen_px, dot, self.hint)
        self.present(lambda size_px: self._draw_flat(pixels, size_px))

    def _let_go_of_clip(self) -> None:
        """Its file stays open for as long as its frames are held."""
        self._frames = iter(())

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

    def _picture_at(self, time_s: float) -> Pixels:
        """It waits for a frame that is late, which then counts as dropped."""
        while self._index < self._clip.frames_at(time_s):
            self._index += 1
            if frame := self._coming.popleft().result():
                self._picture = frame.pixels
            self._coming.append(self._decoder.submit(next, self._frames, None))
        return self._picture

    def _draw_flat(self, pixels: Pixels, size_px: tuple[int, int]) -> None:
        if not self._shown or self._shown[0] is not pixels:
            if self._shown:
                self._shown[1].delete()
            self._shown = pixels, Texture(pixels, wraps=False)
        own_px = self._clip.size_px if self._is_playing else size_px
        scale = min(size_px[0] / own_px[0], size_px[1] / own_px[1])
        width, height = round(scale * own_px[0]), round(scale * own_px[1])
        GL.glClearColor(0, 0, 0, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        GL.glViewport((size_px[0] - width) // 2, (size_px[1] - height) // 2, width, height)
        self._renderer.draw(None, self._shown[1])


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
