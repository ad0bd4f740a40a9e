"""The eight ways in which a video's pictures may be stored: turned, mirrored, or both."""

import struct
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..surfaces.surface import Size


@dataclass(frozen=True)
class Orientation:
    """What makes them upright, in this order."""

    transposes: bool = False
    flips_across: bool = False
    flips_down: bool = False

    @classmethod
    def of(cls, display_matrix: bytes) -> "Orientation":
        """FFmpeg's, which takes (x, y) to (ax + cy, bx + dy)."""
        a, b, _, c, d = struct.unpack_from("=5i", display_matrix)
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size_of(self, size_px: Size) -> Size:
        """The upright size for a stored one, and the other way round."""
        return size_px[::-1] if self.transposes else size_px

    def upright(self, pixels: Array) -> Array:
        """No copy is made of what is upright already."""
        if self == UPRIGHT:
            return pixels
        pixels = pixels.swapaxes(0, 1) if self.transposes else pixels
        return np.ascontiguousarray(
            pixels[:: -1 if self.flips_down else 1, :: -1 if self.flips_across else 1]
        )


UPRIGHT = Orientation()
