"""Pictures as a decoder leaves them, with the matrix by which a shader turns them into RGB."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..stimuli.orientation import UPRIGHT, Orientation

if TYPE_CHECKING:
    from av import VideoFrame

PLANAR = re.compile(r"yuvj?4\d\dp(\d+le)?")
INTERLEAVED_BITS = {"nv12": 8, "p010le": 16, "p016le": 16}  # what a GPU's decoder gives
FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG
# The shares of red and blue in luma, by FFmpeg's AVColorSpace. Any other is taken for BT.601.
RED_AND_BLUE = {1: (0.2126, 0.0722), 4: (0.3, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593)}
BT_601 = (0.299, 0.114)


@dataclass(frozen=True, eq=False)
class Planes:
    """RGB, or luma and then chroma in one array or two. Each is height × width × channels."""

    arrays: Sequence[Array]
    to_rgb: Array | None = None  # 3 × 4, for Y, Cb and Cr as a texture reads them, and 1
    number: int = 0  # in its video

    @property
    def size_px(self) -> tuple[int, int]:
        return self.arrays[0].shape[1], self.arrays[0].shape[0]

    @property
    def size_bytes(self) -> int:
        return sum(each.nbytes for each in self.arrays)


def planes_of(frame: "VideoFrame", number: int, orientation: Orientation = UPRIGHT) -> Planes:
    """Upright. The usual formats are neither converted nor copied."""
    name, to_rgb = frame.format.name, None
    if name in INTERLEAVED_BITS or PLANAR.fullmatch(name):
        bits = INTERLEAVED_BITS.get(name) or frame.format.components[0].bits
        item = np.dtype(np.uint8 if bits == 8 else np.uint16)
        channels = (1, 2) if name in INTERLEAVED_BITS else (1, 1, 1)
        arrays: list[Array] = [
            np.ndarray(
                (plane.height, plane.width, count),
                item,
                memoryview(plane),
                strides=(plane.line_size, count * item.itemsize, item.itemsize),
            )
            for plane, count in zip(frame.planes, channels, strict=True)
        ]
        is_full = frame.color_range == FULL_RANGE or name.startswith("yuvj")
        to_rgb = rgb_matrix(frame.colorspace, is_full, bits)
    else:
        arrays = [frame.to_ndarray(format="rgb24")]
    return Planes([orientation.upright(each) for each in arrays], to_rgb, number)


@cache
def rgb_matrix(colour_space: int, is_full_range: bool, bits: int) -> Array:
    red, blue = RED_AND_BLUE.get(colour_space, BT_601)
    green, step = 1 - red - blue, 2 ** (bits - 8)
    from_ycc = np.array(
        [
            [1, 0, 2 * (1 - red)],
            [1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green],
            [1, 2 * (1 - blue), 0],
        ]
    )
    spans = np.full(3, 2**bits - 1) if is_full_range else np.array([219, 224, 224]) * step
    zeros = np.array([0 if is_full_range else 16, 128, 128]) * step
    texture_white = 255 if bits == 8 else 65535
    scales = from_ycc * (texture_white / spans)
    return np.column_stack([scales, -from_ycc @ (zeros / spans)]).astype(np.float32)
