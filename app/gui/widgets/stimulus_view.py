"""A stimulus with its heat map and marks: the whole picture, or a sphere from inside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from OpenGL import GL
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from ....capture.arrays import Array, Pixels
from ....capture.geometry.sphere import wrap_lon_deg
from ....capture.render.camera import Camera
from ....capture.render.context import surface_format
from ....capture.render.placement import WHOLE_SPHERE
from ....capture.render.renderer import Dot, Renderer
from ....capture.render.textures import Texture
from ....capture.stimuli.medium import Medium
from ....capture.stimuli.playback import still
from ....capture.surfaces.sphere import SPHERE
from ....capture.surfaces.surface import Surface
from ....model.attention.marks import Mark, Viewer, places_of
from ...jobs.background import Newest
from ..theme import colours
from .mark_painter import paint_key, paint_marks, paint_tag

WIDEST_PX = 4096
FOV_RANGE_DEG = (30.0, 130.0)


class Viewpoint(QObject):
    """Views that share one have linked cameras."""

    changed = Signal()

    def __init__(self, inside: bool = False) -> None:
        super().__init__()
        self.inside, self.centre_deg, self.fov_deg = inside, (0.0, 0.0), 100.0

    def set_inside(self, inside: bool) -> None:
        self.inside = inside
        self.changed.emit()

    def look_at(self, lon_deg: float, lat_deg: float) -> None:
        self.centre_deg = (float(wrap_lon_deg(lon_deg)), float(np.clip(lat_deg, -90, 90)))
        self.changed.emit()

    def ride_with(self, viewer: Viewer, time_s: float) -> str:
        """Face where they did, if that is known. Returns a caption."""
        if (facing_deg := viewer.point_at(time_s)) is not None:
            self.look_at(*facing_deg)
        return f"Riding with {viewer.trace.participant}"

    def zoom(self, factor: float) -> None:
        self.fov_deg = float(np.clip(self.fov_deg / factor, *FOV_RANGE_DEG))
        self.changed.emit()


@dataclass(frozen=True, eq=False)
class Heat:
    levels: Array  # 0 to 1, or −1 to 1 if signed
    signed: bool = False
    peak: float = 1.0  # the density that 1 stands for

    @classmethod
    def of(cls, density: Array, signed: bool = False, peak: float | None = None) -> Self:
        """Up to its own peak, unless one is given."""
        peak = peak or float(np.abs(density).max())
        return cls(density / (peak or 1), signed, peak)


class StimulusView(QOpenGLWidget):
    """Set what it shows with the `show_…` methods. From inside, drag to look and scroll to zoom."""

    def __init__(self, viewpoint: Viewpoint | None = None) -> None:
        super().__init__()
        smooth = surface_format()
        smooth.setSamples(4)  # for the marks' lines
        self.setFormat(smooth)
        self.setMinimumSize(160, 80)
        self.setMouseTracking(True)
        self.viewpoint = viewpoint or Viewpoint()
        self.viewpoint.changed.connect(self.update)
        self.pixels: Pixels | None = None
        self.surface: Surface = SPHERE
        self.heats: Sequence[Heat] = ()
        self.marks: Sequence[Mark] = ()
        self.heat_opacity = 0.7
        self.swipe = 0.5  # where the second heat map takes over from the first
        self.captions: Sequence[str] = ()  # top left, then top right
        self.key: Sequence[tuple[str, str | None]] = ()  # to the marks: names and their colours
        self.dot: Dot | None = None
        self.placement = WHOLE_SPHERE
        self._file: tuple[Medium | None, float | None] | None = None
        self._loader = Newest(self)
        self._textures: dict[int, tuple[Array, Texture]] = {}
        self._dragged_from: QPointF | None = None
        self._is_swiping = False

    def show_medium(self, medium: Medium | None, time_s: float | None = None) -> None:
        """Decoded in the background; gray until then. Of a video it shows one frame."""
        if (medium, time_s) != self._file:
            self.show_pixels(None, self.surface if medium else SPHERE)
            self._file = medium, time_s
            if medium:
                self._loader.submit(
                    lambda: (still(medium, WIDEST_PX, time_s), medium.surface),
                    lambda both: self._show_loaded(*both),
                )

    def show_pixels(self, pixels: Pixels | None, surface: Surface = SPHERE) -> None:
        self._loader.drop()
        self._file = None
        self._show_loaded(pixels, surface)

    def show_heat(self, *heats: Heat) -> None:
        """None, one, or two with a swipe between them."""
        self.heats = heats
        self.update()

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.update()

    def show_captions(self, *captions: str) -> None:
        self.captions = captions
        self.update()

    def show_key(self, *entries: tuple[str, str | None]) -> None:
        self.key = entries
        self.update()

    def set_heat_opacity(self, opacity: float) -> None:
        self.heat_opacity = opacity
        self.update()

    def _show_loaded(self, pixels: Pixels | None, surface: Surface) -> None:
        self.pixels, self.surface = pixels, surface
        self.update()

    # Between the widget's pixels and the surface

    def camera(self) -> Camera | None:
        if not (self.surface.surrounds and self.viewpoint.inside):
            return None
        aspect = self.width() / max(self.height(), 1)
        return Camera.looking_at(self.viewpoint.centre_deg, self.viewpoint.fov_deg, aspect)

    def figure_flags(self) -> list[str]:
        """Those that give a figure this view."""
        if not self.camera():
            return []
        numbers = (*self.viewpoint.centre_deg, self.viewpoint.fov_deg, self.width() / self.height())
        return [f"--view={','.join(map(str, numbers))}"]

    def frame(self) -> QRectF:
        """The part of the widget that the picture fills."""
        if self.camera():
            return QRectF(self.rect())
        height = min(int(self.width() / self.aspect), self.height())
        width = max(1, round(height * self.aspect))
        return QRectF(self.width() // 2 - width // 2, (self.height() - height) // 2, width, height)

    @property
    def aspect(self) -> float:
        """Of the flat picture."""
        width_px, height_px = self.surface.size_at(WIDEST_PX)
        return width_px / height_px

    def point_at(self, position: QPointF) -> tuple[float, float]:
        """The point under a position. Beside a whole sphere, longitude runs on past ±180°."""
        frame = self.frame()
        x, y = (
            (position.x() - frame.x()) / frame.width(),
            (position.y() - frame.y()) / frame.height(),
        )
        if camera := self.camera():
            point = camera.to_points_deg((x, y))
        else:
            across = x if self.surface.surrounds else np.clip(x, 0, 1)
            point = self.surface.to_points(np.array([across, np.clip(y, 0, 1)]))
        return float(point[0]), float(point[1])

    def position_of(self, point: tuple[float, float]) -> QPointF:
        frame, (x, y) = self.frame(), places_of(np.array(point), self.camera() or self.surface)
        return QPointF(frame.x() + x * frame.width(), frame.y() + y * frame.height())

    # Drawing

    def initializeGL(self) -> None:
        self._renderer = Renderer()
        self._textures = {}  # they went with the last context

    def paintGL(self) -> None:
        frame, camera = self.frame(), self.camera()
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(colours().window))
        painter.beginNativePainting()
        self._draw_panorama(frame, camera)
        painter.endNativePainting()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(frame)
        paint_marks(painter, self.marks, frame, camera or self.surface)
        if len(self.heats) == 2:
            x = frame.x() + self.swipe * frame.width()
            painter.fillRect(QRectF(x - 1, frame.y(), 2, frame.height()), QColor("white"))
            paint_tag(painter, "◂ ▸", QPointF(x, frame.center().y()), frame)
        for text, corner in zip(self.captions, (frame.topLeft(), frame.topRight()), strict=False):
            paint_tag(painter, text, corner, frame)
        if self.key:
            paint_key(painter, self.key, frame)
        painter.end()

    def _draw_panorama(self, frame: QRectF, camera: Camera | None) -> None:
        self._upload()
        panorama = None if self.pixels is None else self._textures[id(self.pixels)][1]
        box = (frame.x(), self.height() - frame.bottom(), frame.width(), frame.height())
        left, bottom, width, height = (round(each * self.devicePixelRatioF()) for each in box)
        GL.glViewport(left, bottom, width, height)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        heats: Sequence[Heat | None] = self.heats or (None,)
        for heat, share in zip(heats, (0, self.swipe), strict=False):
            GL.glScissor(left + round(share * width), bottom, width, height)
            self._renderer.draw(
                camera,
                panorama,
                heat=self._textures[id(heat.levels)][1] if heat else None,
                heat_opacity=self.heat_opacity,
                heat_is_signed=bool(heat and heat.signed),
                dot=self.dot,
                placement=self.placement,
            )
        GL.glDisable(GL.GL_SCISSOR_TEST)

    def _upload(self) -> None:
        images = [self.pixels, *(heat.levels for heat in self.heats)]
        wanted = {id(image): image for image in images if image is not None}
        for key in self._textures.keys() - wanted.keys():
            self._textures.pop(key)[1].delete()
        for key in wanted.keys() - self._textures.keys():
            image, wraps = wanted[key], self.surface.surrounds
            self._textures[key] = image, Texture(image, mipmaps=image.ndim == 3, wraps=wraps)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, self._dragged_from = self.frame(), event.position()
        is_on_bar = abs(frame.x() + self.swipe * frame.width() - event.position().x()) < 20
        self._is_swiping = len(self.heats) == 2 and (is_on_bar or not self.camera())
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is None or event.buttons() == Qt.MouseButton.NoButton:
            return
        frame = self.frame()
        if self._is_swiping:
            self.swipe = float(np.clip((event.position().x() - frame.x()) / frame.width(), 0, 1))
            self.update()
        elif self.camera():
            deg_per_px = self.viewpoint.fov_deg / max(self.width(), self.height())
            moved = (event.position() - self._dragged_from) * deg_per_px
            lon_deg, lat_deg = self.viewpoint.centre_deg
            self.viewpoint.look_at(lon_deg - moved.x(), lat_deg + moved.y())
        self._dragged_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.camera():
            self.viewpoint.zoom(1.001 ** event.angleDelta().y())
