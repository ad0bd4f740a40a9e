"""Images on the GPU. Every call needs the owning context to be current."""

from collections.abc import Iterator
from ctypes import c_void_p

import numpy as np
from OpenGL import GL

from ..arrays import Array
from ..playback.planes import Planes

# By channels and bytes in each: how it is stored, laid out and typed.
FORMATS = {
    (3, 1): (GL.GL_RGB8, GL.GL_RGB, GL.GL_UNSIGNED_BYTE),
    (1, 1): (GL.GL_R8, GL.GL_RED, GL.GL_UNSIGNED_BYTE),
    (2, 1): (GL.GL_RG8, GL.GL_RG, GL.GL_UNSIGNED_BYTE),
    (1, 2): (GL.GL_R16, GL.GL_RED, GL.GL_UNSIGNED_SHORT),
    (2, 2): (GL.GL_RG16, GL.GL_RG, GL.GL_UNSIGNED_SHORT),
    (1, 4): (GL.GL_R32F, GL.GL_RED, GL.GL_FLOAT),
}
TARGET = GL.GL_TEXTURE_2D
SLICE_BYTES = 4_000_000  # a few milliseconds of a frame, even at 1 GB/s


class Texture:
    """Channels of 8 or 16 bits, or one float per pixel. A panorama's wraps around in longitude."""

    def __init__(
        self, pixels: Array, *, mipmaps: bool = False, wraps: bool = True, empty: bool = False
    ) -> None:
        """If `empty`, it takes only the size and type of the pixels."""
        self.height_px, self.width_px = height, width = pixels.shape[:2]
        self.id, self._has_mipmaps = int(GL.glGenTextures(1)), mipmaps
        pixels = pixels if pixels.ndim == 3 else pixels.astype(np.float32)[..., None]
        stored, self._layout, self._item = FORMATS[pixels.shape[2], pixels.itemsize]
        GL.glBindTexture(TARGET, self.id)
        GL.glTexImage2D(TARGET, 0, stored, width, height, 0, self._layout, self._item, None)
        shrinking = GL.GL_LINEAR_MIPMAP_LINEAR if mipmaps else GL.GL_LINEAR
        GL.glTexParameteri(TARGET, GL.GL_TEXTURE_MIN_FILTER, shrinking)
        GL.glTexParameteri(TARGET, GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR)
        GL.glTexParameteri(
            TARGET, GL.GL_TEXTURE_WRAP_S, GL.GL_REPEAT if wraps else GL.GL_CLAMP_TO_EDGE
        )
        GL.glTexParameteri(TARGET, GL.GL_TEXTURE_WRAP_T, GL.GL_CLAMP_TO_EDGE)
        if not empty:
            self.write(pixels)

    def write(self, pixels: Array, top: int = 0) -> None:
        """Rows of the same width and type. A decoder's padded rows are read in place."""
        item, step = pixels.itemsize, pixels.itemsize * pixels.shape[2]
        row = pixels.strides[0]
        if pixels.strides[1:] != (step, item) or row % step or row < step * self.width_px:
            pixels, row = np.ascontiguousarray(pixels), step * self.width_px
        data = c_void_p(pixels.__array_interface__["data"][0])
        GL.glBindTexture(TARGET, self.id)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, row // step)
        GL.glTexSubImage2D(
            TARGET, 0, 0, top, self.width_px, len(pixels), self._layout, self._item, data
        )
        GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, 0)  # the defaults, which Qt's text relies on
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 4)
        if self._has_mipmaps and top + len(pixels) == self.height_px:
            GL.glGenerateMipmap(TARGET)

    def delete(self) -> None:
        GL.glDeleteTextures([self.id])


class PlaneTextures:
    """One for each plane of a picture. They stay while a video's frames pass through them."""

    def __init__(
        self, picture: Planes, *, mipmaps: bool = False, wraps: bool = True, empty: bool = False
    ) -> None:
        self.textures = [
            Texture(each, mipmaps=mipmaps, wraps=wraps, empty=empty) for each in picture.arrays
        ]
        self.to_rgb, self._number = picture.to_rgb, picture.number

    def fill_in_slices(self, picture: Planes) -> Iterator[bool]:
        """Yields True whenever the next slice would be too much for this frame."""
        spent_bytes = 0
        for texture, pixels in zip(self.textures, picture.arrays, strict=True):
            rows = max(1, SLICE_BYTES // pixels[0].nbytes)
            for top in range(0, len(pixels), rows):
                part = pixels[top : top + rows]
                if spent_bytes + part.nbytes > SLICE_BYTES:
                    spent_bytes = 0
                    yield True
                texture.write(part, top)
                spent_bytes += part.nbytes

    def show(self, picture: Planes) -> None:
        """A frame of the same video."""
        if picture.number != self._number:
            self.to_rgb, self._number = picture.to_rgb, picture.number
            for texture, pixels in zip(self.textures, picture.arrays, strict=True):
                texture.write(pixels)

    def delete(self) -> None:
        for texture in self.textures:
            texture.delete()


def largest_texture_px() -> int:
    return int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE))
