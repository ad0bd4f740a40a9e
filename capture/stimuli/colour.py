"""Bringing HDR and wide-gamut pixels to sRGB, by the colour tags of video, HEIC and AVIF."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from ..arrays import Array, Pixels

# As ITU-T H.273 numbers them.
BT_709, SRGB, PQ, HLG = 1, 13, 16, 18
BT_2020 = 9
WIDE_PRIMARIES = (BT_2020, 11, 12)  # and P3, of cinemas and of displays

# In signal levels: where highlights begin, the white of paper, and 1,000 cd/m².
HIGHLIGHTS = {PQ: (0.52, 0.58, 0.75), HLG: (0.66, 0.75, 1.0)}
CUBE_STEPS = 65


@dataclass(frozen=True)
class Colours:
    """Ones that cannot be shown as they are."""

    primaries: int
    transfer: int

    @classmethod
    def tagged(cls, primaries: int, transfer: int) -> "Colours | None":
        """None for ordinary ones."""
        if transfer in HIGHLIGHTS:
            return cls(primaries if primaries in (BT_709, *WIDE_PRIMARIES) else BT_2020, transfer)
        if primaries in WIDE_PRIMARIES:
            return cls(primaries, SRGB if transfer == SRGB else BT_709)
        return None

    def to_srgb(self, pixels: Array) -> Pixels:
        return np.array(Image.fromarray(pixels).filter(_table(self)))


@cache
def _table(colours: Colours) -> ImageFilter.Color3DLUT:
    """FFmpeg takes seconds to set a conversion up for a size, so it converts one cube for all."""
    from av import VideoFrame
    from av.filter import Graph

    levels = np.linspace(0, 1, CUBE_STEPS)
    if colours.transfer in HIGHLIGHTS:  # FFmpeg would clip all that is brighter than paper
        knee, white, peak = HIGHLIGHTS[colours.transfer]
        levels = np.interp(levels, (0, knee, white, peak), (0, knee, (knee + white) / 2, white))
    blue, green, red = np.meshgrid(levels, levels, levels, indexing="ij")
    cube = np.rint(np.stack([red, green, blue], axis=-1) * 65535).astype(np.uint16)
    frame = VideoFrame.from_ndarray(cube.reshape(CUBE_STEPS, -1, 3), "rgb48le")
    conversion = (
        f"in_primaries={colours.primaries}:in_transfer={colours.transfer}:out_primaries={BT_709}:"
        f"out_transfer={SRGB if colours.transfer == SRGB else BT_709}:intent=relative_colorimetric"
    )
    graph = Graph()
    graph.link_nodes(
        graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=Fraction(1)),
        graph.add("scale", conversion),
        graph.add("format", "rgb48le"),
        graph.add("buffersink"),
    ).configure()
    graph.vpush(frame)
    table = graph.vpull().to_ndarray().ravel() / np.float32(65535)
    return ImageFilter.Color3DLUT(CUBE_STEPS, table)
