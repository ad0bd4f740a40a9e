"""Making a level equirectangular picture of one that is tilted, or that two fisheyes took."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from ..arrays import Array, Pixels
from ..geometry.rotations import facing
from ..surfaces.surface import Size
from .layout import Layout

MOST_WIDTH_PX = 32760  # OpenCV's limit
STRIP_ROWS = 128  # bounds the memory that a large picture takes
LENS_RIM = 0.99  # of the radius; further out, the black around it would bleed in

Strip = tuple[Array, Array]  # for each pixel of some rows, its column and row in the source


@cache
def to_camera(layout: Layout) -> Array:
    """The matrix that takes a direction in the level world to the file's picture."""
    cos, sin = np.cos(np.radians(layout.roll_deg)), np.sin(np.radians(layout.roll_deg))
    rolled = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return np.asarray((facing([0, layout.pitch_deg]) @ rolled).T, np.float32)


def strips_of(layout: Layout, size_px: Size) -> Iterator[Strip]:
    """From the top. `picture.frag` does the same for the headset."""
    width, height = size_px
    lon = (np.arange(width, dtype=np.float32) + 0.5 - width / 2) * (2 * np.pi / width)
    lats = (height / 2 - 0.5 - np.arange(height, dtype=np.float32)) * (np.pi / height)
    for top in range(0, height, STRIP_ROWS):
        lat = lats[top : top + STRIP_ROWS, None]
        x, y, z = (
            np.cos(lat) * (right * np.sin(lon) - back * np.cos(lon)) + up * np.sin(lat)
            for right, up, back in to_camera(layout)
        )
        across, down = (
            _in_lenses(x, y, z, layout.lens_deg) if layout.lens_deg else _in_sphere(x, y, z)
        )
        yield across * width - 0.5, np.clip(down * height - 0.5, 1, height - 2)


def warped(pixels: Pixels, strips: Iterable[Strip]) -> Pixels:
    import cv2

    whole = np.empty_like(pixels)
    for number, (columns, rows) in enumerate(strips):
        strip = cv2.remap(pixels, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
        whole[number * STRIP_ROWS :][:STRIP_ROWS] = strip
    return whole


def _in_sphere(x: Array, y: Array, z: Array) -> tuple[Array, Array]:
    return 0.5 + np.arctan2(x, -z) / (2 * np.pi), 0.5 - np.arctan2(y, np.hypot(x, z)) / np.pi


def _in_lenses(x: Array, y: Array, z: Array, lens_deg: float) -> tuple[Array, Array]:
    """Equidistant lenses, with the front one on the left."""
    off_axis = np.maximum(np.hypot(x, y), 1e-9)
    radius = np.degrees(np.arctan2(off_axis, np.abs(z))) / (lens_deg / 2)
    scale = np.minimum(radius, LENS_RIM) / off_axis
    return np.where(z < 0, 0.25 + scale * x / 4, 0.75 - scale * x / 4), 0.5 - scale * y / 2
