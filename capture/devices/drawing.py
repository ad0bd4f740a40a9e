"""What all devices with a screen share: each view goes through the one renderer."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from OpenGL import GL
from PySide6.QtGui import QOpenGLContext, QWindow

from ..arrays import Array
from ..errors import explained
from ..geometry.rotations import facing
from ..render.camera import Camera
from ..render.card import HALF_SIZE, Card, direction_of
from ..render.card_painting import SIZE_PX, paint_card
from ..render.context import LEAST_VERSION, current_context
from ..render.graphics_cards import graphics_card
from ..render.placement import Placement
from ..render.renderer import Dot, Renderer
from ..render.signs import WORDS, sign
from ..render.textures import PlaneTextures, Texture, largest_texture_px
from ..stimuli.layout import Eye
from .base import Device, Slide, View
from .poses import Matrix

Tangents = tuple[float, float, float, float]  # left, bottom, right, top
EYES: tuple[Eye, Eye] = ("left", "right")

# The dot grows as well as turning green, for those who cannot tell the colours apart.
DOTS = {"dot": Dot(), "facing": Dot(radius_deg=2.2, rgb=(0.1, 0.8, 0.3))}


class DrawingDevice(Device):
    hint = ""  # written on every screen but the picture

    def open_context(
        self, window: QWindow | None = None, version: tuple[int, int] = LEAST_VERSION
    ) -> QOpenGLContext:
        context = self._cleanup.enter_context(current_context(window, version))
        self.graphics_card = graphics_card()
        self.most_side_px = largest_texture_px()
        self._renderer = Renderer()
        self._framebuffer = GL.glGenFramebuffers(1)
        self._signs = {screen: Texture(sign(screen, self.hint)) for screen in ("dot", *WORDS)}
        self._signs["facing"] = self._signs["dot"]
        self._signs["miscalibrated"] = self._signs["pause"]
        self._textures: PlaneTextures | None = None
        self._card: tuple[Card, Texture] | None = None
        self._is_undrawn = False
        return context

    def load(self, slide: Slide) -> None:
        self._slide, self._placement = slide, Placement.on(slide.surface, slide.layout)
        self._is_undrawn, self._upload = False, self._upload_slices(slide)

    def load_more(self) -> bool:
        return next(self._upload, False)

    def _upload_slices(self, slide: Slide) -> Iterator[bool]:
        """One call for a large panorama would stop the frames, and SteamVR would show its grid."""
        if self._textures:
            self._textures.delete()
        # Making mipmaps for every frame pays only where a video shrinks, on a virtual screen.
        is_moving, picture = bool(slide.medium and slide.medium.is_moving), slide.player.picture
        mipmaps = not is_moving or not (slide.surface.surrounds or self.screen_px)
        with explained(f"The graphics card cannot hold {slide.name}", GL.GLError):
            self._textures = PlaneTextures(
                picture, mipmaps=mipmaps, wraps=self._placement.wraps, empty=True
            )
            yield from self._textures.fill_in_slices(picture)
            GL.glFinish()  # or the driver would put the upload off until the trial's first frame
        self._is_undrawn = True

    def draws_picture(self, view: View) -> bool:
        """A new one is first drawn under a sign: a driver may rebuild the shader for its format."""
        is_first, self._is_undrawn = self._is_undrawn, False
        return is_first or view.screen == "picture"

    def picture(self) -> PlaneTextures:
        """With the frame that is due."""
        assert self._textures
        self._textures.show(self._slide.player.picture)
        return self._textures

    def draw(
        self,
        view: View,
        rotation: Matrix | Array,
        tangents: Tangents,
        size_px: tuple[int, int],
        texture_id: int | None = None,
        eye: int = 0,
    ) -> None:
        """Draw the left (0) or right (1) eye's view into a texture, or else into the window."""
        if texture_id:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
            GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, texture_id, 0)
        GL.glViewport(0, 0, *size_px)
        camera = Camera(turned(view.turn_deg, rotation), tangents)
        if self.draws_picture(view):
            self._renderer.draw(camera, self.picture(), placement=self._placement, eye=EYES[eye])
        if view.card:
            self.draw_card(view, camera, HALF_SIZE, SIZE_PX)
        elif view.screen != "picture":
            self._renderer.draw(camera, self._signs[view.screen], dot=DOTS.get(view.screen))

    def draw_card(
        self, view: View, camera: Camera, half_size: tuple[float, float], size_px: tuple[int, int]
    ) -> None:
        assert view.card
        if not self._card or self._card[0] != view.card:
            if self._card:
                self._card[1].delete()
            pixels = paint_card(view.card, size_px)
            self._card = view.card, Texture(pixels, mipmaps=not self.screen_px, wraps=False)
        placement, dot = Placement(half_size=half_size), mark_of(view, half_size)
        self._renderer.draw(camera, self._card[1], placement=placement, dot=dot)


def mark_of(view: View, half_size: tuple[float, float] = HALF_SIZE) -> Dot | None:
    if not view.mark:
        return None
    centre_deg = direction_of(view.mark, half_size)
    return Dot(centre_deg, 1.0, DOTS["facing"].rgb) if view.is_on_option else Dot(centre_deg, 0.5)


def turned(turn_deg: float, rotation: Matrix | Array) -> Array:
    """An orientation in the room, as one on the screen."""
    return np.asarray(_turn(turn_deg) @ rotation)


@lru_cache(maxsize=4)
def _turn(turn_deg: float) -> Array:
    return facing((turn_deg, 0.0))


def drain_gl_errors() -> None:
    """Runtimes leave errors behind, which PyOpenGL would blame on our next call."""
    for _ in range(16):
        if GL.glGetError() == GL.GL_NO_ERROR:
            break
