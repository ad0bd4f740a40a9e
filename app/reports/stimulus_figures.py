"""Figures of one stimulus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from ...capture.arrays import Array, Pixels
from ...capture.render.camera import Camera
from ...capture.render.colours import heat_colours, with_heat
from ...capture.study.regions import Region
from ...capture.surfaces.surface import Surface
from ...model.attention.marks import (
    PATH_LAYERS,
    Label,
    Line,
    Mark,
    Projection,
    key_to,
    places_of,
    region_marks,
    strokes,
)
from ...model.attention.overlays import Overlay
from .canvas import GRAY, titled
from .views import seen_through

IMAGE_WIDTH_PX = 1600
PT_PER_PX = 0.5


@dataclass(frozen=True, eq=False)
class MapContent:
    """`layers` are `heat` and those of `marks.LAYERS`. A camera shows a sphere from inside."""

    overlay: Overlay
    regions: Sequence[Region] = ()
    layers: Sequence[str] = ("heat",)
    opacity: float = 0.7
    camera: Camera | None = None
    depth: bool = False
    title: str | None = None

    @cached_property
    def density(self) -> Array:
        overlay = self.overlay
        return overlay.map() if overlay.at_s is None else overlay.replay_map(overlay.at_s)

    @property
    def peak(self) -> float:
        """0 without a heat map."""
        return (float(np.abs(self.density).max()) or 1) if "heat" in self.layers else 0.0

    def pixels(self, width_px: int) -> Pixels:
        pixels = self.overlay.pixels(2 * width_px if self.camera else width_px, depth=self.depth)
        if peak := self.peak:
            pixels = with_heat(pixels, self.density / peak, self.opacity, self.overlay.is_signed)
        return seen_through(self.camera, pixels, width_px) if self.camera else pixels

    def heading(self) -> str:
        overlay, scene = self.overlay, self.overlay.scene
        own = f"{scene.name}: {overlay.describe()}" if self.title is None else self.title
        heading = titled(own, scene.simulated)
        if self.title is None and "clusters" in self.layers and overlay.difference:
            heading += f"\n{overlay.difference.describe()}"
        return heading.strip()

    def marks(self) -> list[Mark]:
        overlay = self.overlay
        outlines = (region_marks(r, overlay.scene.surface, overlay.middle_s) for r in self.regions)
        return [*overlay.marks(self.layers), *chain.from_iterable(outlines)]

    def key(self) -> dict[str, str]:
        """The colour of each viewer's path, if paths are shown."""
        return key_to(self.overlay.viewers) if PATH_LAYERS.intersection(self.layers) else {}

    def figure(self) -> Figure:
        projection = self.camera or self.overlay.scene.surface
        scale = (self.peak, self.overlay.is_signed)
        figure = framed(self.pixels(IMAGE_WIDTH_PX), projection, self.heading(), *scale, self.key())
        draw_marks(figure.axes[0], self.marks(), projection)
        return figure


def framed(
    pixels: Pixels,
    projection: Projection,
    heading: str,
    peak: float,
    is_signed: bool,
    key: Mapping[str, str],
) -> Figure:
    """A picture on the first axes, and its colour scale on the second if it has a peak."""
    figure = Figure(figsize=(7.2, 0.8 + 5.8 * _height_share(pixels)))
    axes = figure.subplots()
    if peak:
        _add_scale(figure, [axes], peak, is_signed)
    _show(axes, pixels, heading, projection)
    if isinstance(projection, Surface):
        axes.set(xlabel=projection.axis_titles[0], ylabel=projection.axis_titles[1])
    elif isinstance(projection, Camera):
        lon_deg, lat_deg = projection.to_points_deg((0.5, 0.5)).round() + 0
        axes.set_xlabel(f"From inside, facing {lon_deg:.0f}°, {lat_deg:.0f}°")
    if key:
        swatches = [Patch(facecolor=each, edgecolor=GRAY, linewidth=0.5) for each in key.values()]
        figure.legend(swatches, key, loc="outside lower left", ncols=4, handlelength=1)
        figure.set_figheight(figure.get_figheight() + 0.2 * ceil(len(key) / 4))
    return figure


def comparison_figure(
    overlay: Overlay,
    title: str,
    truth: Array,
    predictions: Mapping[str, Array],
    opacity: float = 0.7,
    shared_scale: bool = False,
    camera: Camera | None = None,
    difference: bool = False,
) -> Figure:
    """The truth beside each prediction, by title, or each prediction minus the truth.

    Each has its own colour scale, or all have one.
    """
    is_simulated = overlay.scene.simulated
    maps = {titled(title, is_simulated): truth, **predictions}
    if difference:
        maps = {
            titled(f"{name}, minus {title}", is_simulated): density - truth
            for name, density in predictions.items()
        }
    pixels = overlay.pixels(2 * IMAGE_WIDTH_PX if camera else IMAGE_WIDTH_PX // 2)
    peaks = [float(np.abs(each).max()) or 1 for each in maps.values()]
    if shared_scale:
        peaks = [max(peaks)] * len(peaks)
    pictures = [
        with_heat(pixels, density / peak, opacity, difference)
        for density, peak in zip(maps.values(), peaks, strict=True)
    ]
    if camera:
        pictures = [seen_through(camera, each, IMAGE_WIDTH_PX // 2) for each in pictures]
    rows, columns = (len(maps) + 1) // 2, min(len(maps), 2)
    figure = Figure(figsize=(4.5 * columns, 0.15 + (0.5 + 3.6 * _height_share(pictures[0])) * rows))
    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(len(maps))]
    for axes, name, picture, peak in zip(panels, maps, pictures, peaks, strict=True):
        _show(axes, picture, name, camera or overlay.scene.surface)
        if not shared_scale:
            _add_scale(figure, [axes], peak, difference)
    if shared_scale:
        _add_scale(figure, panels, peaks[0], difference)
    return figure


def label_sphere(axes: Axes) -> None:
    axes.set(xticks=range(-180, 181, 90), yticks=range(-90, 91, 45))
    axes.spines[:].set_visible(False)


def _height_share(pixels: Pixels) -> float:
    return float(min(pixels.shape[0] / pixels.shape[1], 1))


def _show(axes: Axes, pixels: Pixels, title: str, projection: Projection) -> None:
    axes.set_title(title, wrap=True)
    if isinstance(projection, Surface):
        (left, top), (right, bottom) = projection.to_points(np.array([(0, 0), (1, 1)]))
        axes.imshow(pixels, extent=(left, right, bottom, top))
        if projection.surrounds:
            label_sphere(axes)
    else:
        axes.imshow(pixels)
        axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.autoscale(False)


def _add_scale(figure: Figure, panels: list[Axes], peak: float, is_signed: bool) -> None:
    colours = ListedColormap(heat_colours(is_signed) / 255)
    scale = ScalarMappable(Normalize(-peak if is_signed else 0, peak), colours)
    name = "Difference in attention" if is_signed else "Attention"
    figure.colorbar(scale, ax=panels, label=f"{name} (× average)", shrink=0.8, pad=0.015, aspect=28)


def draw_marks(axes: Axes, marks: Sequence[Mark], projection: Projection) -> None:
    def on_axes(places: Array) -> Array:
        return np.asarray(places * (1, -1) + (0, 1))

    style = {"transform": axes.transAxes}
    for mark in marks:
        if isinstance(mark, Line):
            pieces = [on_axes(each) for each in strokes(mark.points, projection)]
            lines = LineCollection(pieces, colors=mark.colour, alpha=mark.opacity)
            lines.set(linewidth=mark.width_px * PT_PER_PX, **style)
            axes.add_collection(lines, autolim=False)
        elif isinstance(mark, Label):
            place = on_axes(places_of(mark.point, projection))
            if (np.abs(place - 0.5) < 0.6).all():
                x, y = np.clip(place + np.array([0, 0.017]), (0.04, 0), (0.96, 0.955))
                halo = [withStroke(linewidth=2, foreground="black")]
                axes.text(x, y, mark.text, color=mark.colour, ha="center", path_effects=halo).set(
                    **style
                )
        else:
            areas = (2 * mark.radii_px * PT_PER_PX) ** 2
            x, y = on_axes(places_of(mark.points, projection)).T
            axes.scatter(
                x, y, areas, mark.colour, alpha=mark.opacity, linewidths=0, transform=axes.transAxes
            )
            size_px = np.array(axes.bbox.size) / axes.figure.dpi * 72 / PT_PER_PX
            for number, *place_px in mark.legible_numbers(np.stack([x, y], axis=-1) * size_px):
                across, up = np.divide(place_px, size_px)
                if 0 <= across <= 1 and 0 <= up <= 1:
                    text = axes.text(across, up, number, ha="center", va="center_baseline")
                    text.set(color="black", fontsize=5.5, in_layout=False, **style)
