"""Map figures as PNG. What many share is laid out and drawn once, and each is drawn onto that."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from math import floor, log10
from typing import Any

import cv2
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.ticker import AutoLocator, ScalarFormatter

from ...capture.stimuli.png import png_bytes
from ...capture.surfaces.surface import Surface
from .canvas import resize
from .stimulus_figures import IMAGE_WIDTH_PX, MapContent, draw_marks, framed

MOST_HEADING_LINES = 8


def map_png(content: MapContent, size_cm: Sequence[float], dpi: float) -> bytes:
    """What `content.figure()` shows, for content without a camera. Call it in `figure_style`."""
    heading, peak, is_signed = content.heading(), content.peak, content.overlay.is_signed
    widest_tick = peak and (-1.75 if is_signed else 1.75) * 10 ** floor(log10(peak))
    frame = (content.overlay.scene.surface, widest_tick, tuple(content.key().items()))
    for lines in count(heading.count("\n") + 1):
        sheet = _Sheet(*frame, lines, tuple(size_cm), dpi)
        if sheet.takes(heading) or lines >= MOST_HEADING_LINES:
            break
    return sheet.png(content)


@lru_cache(maxsize=4)
class _Sheet:
    """A figure's axes and colours, with room for a heading and for the scale's numbers."""

    def __init__(
        self,
        surface: Surface,
        widest_tick: float,
        key: tuple[tuple[str, str], ...],
        lines: int,
        size_cm: tuple[float, ...],
        dpi: float,
    ) -> None:
        blank = np.zeros((*surface.size_at(IMAGE_WIDTH_PX // 4)[::-1], 3), np.uint8)
        heading = "\n".join(["(Åg)"] * lines)
        figure = framed(blank, surface, heading, abs(widest_tick), widest_tick < 0, dict(key))
        if size_cm:
            resize(figure, size_cm)
        figure.set_dpi(dpi)
        self._surface, self._canvas = surface, FigureCanvasAgg(figure)
        self._axes, *self._scales = figure.axes
        for scale in self._scales:
            scale.set_yticks([widest_tick], [f"{widest_tick:g}".replace("-", "−")])
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        self._heading = self._axes.set_title("", wrap=True)
        for scale in self._scales:
            scale.yaxis.set(major_locator=AutoLocator(), major_formatter=ScalarFormatter())
            scale.yaxis.set_animated(True)  # which leaves it out
        canvas: Any = self._canvas
        canvas.draw()
        self._pixels = np.asarray(canvas.buffer_rgba())
        self._background = self._pixels.copy()

    def takes(self, heading: str) -> bool:
        """Whether there is room for it, once it is wrapped."""
        self._heading.set_text(heading)
        return bool(self._heading.get_window_extent().y1 <= len(self._pixels))

    def png(self, content: MapContent) -> bytes:
        axes, pixels = self._axes, self._pixels
        pixels[:] = self._background
        left, bottom, right, top = np.rint(axes.bbox.extents).astype(int).tolist()
        box = pixels[max(len(pixels) - top, 0) : len(pixels) - bottom, max(left, 0) : right]
        picture = cv2.resize(content.pixels(max(box.shape[1], 8)), box.shape[1::-1])
        box[:] = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
        for scale in self._scales:
            scale.set_ylim(-content.peak if content.overlay.is_signed else 0, content.peak)
            scale.draw_artist(scale.yaxis)
        for mark in [*axes.collections, *axes.texts]:  # of the last one
            mark.remove()
        draw_marks(axes, content.marks(), self._surface)
        for each in sorted([*axes.collections, *axes.texts, self._heading], key=lambda a: a.zorder):
            axes.draw_artist(each)
        return png_bytes(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB), self._canvas.figure.dpi)
