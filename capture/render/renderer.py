"""Draws a picture flat or around the viewer, for the window and the headset alike."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders

from ... import resources
from ..geometry.sphere import to_vectors
from ..stimuli.layout import Eye
from ..stimuli.warping import to_camera
from .camera import Camera
from .colours import heat_colours
from .placement import WHOLE_SPHERE, Placement
from .textures import PlaneTextures, Texture

SAMPLERS = ("picture", "blue_chroma", "red_chroma", "heat", "colour_scale")  # by texture unit


@dataclass(frozen=True)
class Dot:
    centre_deg: tuple[float, float] = (0.0, 0.0)
    radius_deg: float = 1.5
    rgb: tuple[float, float, float] = (1.0, 0.0, 0.0)


class Renderer:
    """Make and use it with an OpenGL 3.3 context current."""

    def __init__(self) -> None:
        folder = resources.FOLDER / "shaders"
        self._empty_vertices = GL.glGenVertexArrays(1)
        self._program = shaders.compileProgram(
            shaders.compileShader((folder / "screen.vert").read_text(), GL.GL_VERTEX_SHADER),
            shaders.compileShader((folder / "picture.frag").read_text(), GL.GL_FRAGMENT_SHADER),
            validate=False,
        )
        program = self._program
        self._at = cache(lambda name: GL.glGetUniformLocation(program, name))
        self._colour_scales = [Texture(heat_colours(signed)[None]) for signed in (False, True)]
        GL.glUseProgram(program)
        for unit, name in enumerate(SAMPLERS):
            GL.glUniform1i(self._at(name), unit)
        GL.glUseProgram(0)

    def draw(
        self,
        camera: Camera | None,
        picture: Texture | PlaneTextures | None,
        *,
        placement: Placement = WHOLE_SPHERE,
        eye: Eye = "left",
        heat: Texture | None = None,
        heat_opacity: float = 0.7,
        heat_is_signed: bool = False,
        dot: Dot | None = None,
    ) -> None:
        """Fill the current viewport: flat without a camera, and gray where there is no picture.

        `heat` holds values from 0 to 1, or from −1 to 1 if it is signed.
        """
        at = self._at
        GL.glUseProgram(self._program)
        GL.glUniform1i(at("is_flat"), camera is None)
        if camera:
            GL.glUniformMatrix3fv(at("rotation"), 1, True, camera.rotation.astype(np.float32))
            GL.glUniform4f(at("tangents"), *camera.tangents)
        GL.glUniform1i(at("heat_is_signed"), heat_is_signed)
        GL.glUniform1f(at("heat_opacity"), heat_opacity if heat else 0)
        GL.glUniform1f(at("dot_radius_rad"), np.radians(dot.radius_deg) if dot else 0)
        if dot:
            GL.glUniform3f(at("dot_direction"), *to_vectors(dot.centre_deg))
            GL.glUniform3f(at("dot_colour"), *dot.rgb)
        if heat:
            _bind("heat", heat)
            _bind("colour_scale", self._colour_scales[heat_is_signed])
        self._place(placement, eye)
        self._use(picture)
        GL.glActiveTexture(GL.GL_TEXTURE0)  # as others expect
        GL.glBindVertexArray(self._empty_vertices)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
        GL.glBindVertexArray(0)
        GL.glUseProgram(0)

    def _place(self, placement: Placement, eye: Eye) -> None:
        at, layout = self._at, placement.layout
        GL.glUniform2f(at("half_size"), *placement.half_size or (0, 0))
        GL.glUniform4f(at("box"), layout.left, layout.top, layout.width, layout.height)
        GL.glUniform4f(at("tile"), *layout.tile_of(eye), *layout.tiles)
        GL.glUniformMatrix3fv(at("to_camera"), 1, True, to_camera(layout))
        GL.glUniform1f(at("lens_deg"), layout.lens_deg)

    def _use(self, picture: Texture | PlaneTextures | None) -> None:
        planes = [picture] if isinstance(picture, Texture) else []
        if isinstance(picture, PlaneTextures):
            planes = picture.textures
            if picture.to_rgb is not None:
                GL.glUniformMatrix4x3fv(self._at("to_rgb"), 1, True, picture.to_rgb)
        GL.glUniform1i(self._at("planes"), len(planes))
        for name, texture in zip(SAMPLERS, planes, strict=False):
            _bind(name, texture)


def _bind(sampler: str, texture: Texture) -> None:
    GL.glActiveTexture(GL.GL_TEXTURE0 + SAMPLERS.index(sampler))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture.id)
