"""Figures of one stimulus."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from ...capture.arrays import Array, Pixels
from ...capture.render.colours import heat_colours, with_heat
from ...capture.study.regions import Region
from ...model.attention.marks import Label, Line, Mark, Sheet, region_marks, strokes
from ...model.attention.overlays import AnyOverlay
from .canvas import titled

IMAGE_WIDTH_PX = 1600
PT_PER_PX = 0.5


def map_figure(
    overlay: AnyOverlay,
    regions: Sequence[Region] = (),
    layers: Sequence[str] = ("heat",),
    opacity: float = 0.7,
) -> Figure:
    """`layers` are `heat` and those of `marks.LAYERS`."""
    scene, sheet, pixels = overlay.scene, overlay.sheet, overlay.pixels(IMAGE_WIDTH_PX)
    figure = Figure(figsize=(7.2, 0.8 + 5.8 * _height_share(pixels)))
    axes = figure.subplots()
    if "heat" in layers:
        density = overlay.map()
        peak = float(np.abs(density).max()) or 1
        pixels = with_heat(pixels, density / peak, opacity, overlay.is_signed)
        _add_scale(figure, [axes], peak, overlay.is_signed)
    _show(axes, pixels, titled(f"{scene.name}: {overlay.describe()}", scene.simulated), sheet)
    axes.set_xlabel("x (px)" if sheet else "Longitude (°)")
    axes.set_ylabel("y (px)" if sheet else "Latitude (°)")
    outlines = [mark for region in regions for mark in region_marks(region)]
    _draw(axes, overlay.marks(layers) + outlines, sheet)
    return figure


def comparison_figure(
    overlay: AnyOverlay,
    title: str,
    truth: Array,
    predictions: Mapping[str, Array],
    opacity: float = 0.7,
) -> Figure:
    """The truth beside each prediction, by title, on one colour scale."""
    maps = {titled(title, overlay.scene.simulated): truth, **predictions}
    rows, pixels = (len(maps) + 1) // 2, overlay.pixels(IMAGE_WIDTH_PX // 2)
    figure = Figure(figsize=(9, 0.15 + (0.5 + 3.6 * _height_share(pixels)) * rows))
    panels = [figure.add_subplot(rows, 2, number + 1) for number in range(len(maps))]
    peak = max(float(each.max()) for each in maps.values()) or 1
    for axes, (name, density) in zip(panels, maps.items(), strict=True):
        _show(axes, with_heat(pixels, density / peak, opacity), name, overlay.sheet)
    _add_scale(figure, panels, peak, is_signed=False)
    return figure


def label_sphere(axes: Axes) -> None:
    axes.set(
        xlim=(-180, 180), ylim=(-90, 90), xticks=range(-180, 181, 60), yticks=range(-90, 91, 45)
    )
    axes.spines[:].set_visible(False)


def _height_share(pixels: Pixels) -> float:
    return float(min(pixels.shape[0] / pixels.shape[1], 1))


def _show(axes: Axes, pixels: Pixels, title: str, sheet: Sheet | None) -> None:
    axes.set_title(title)
    if sheet:
        axes.imshow(pixels, extent=(0, sheet.size_px[0], sheet.size_px[1], 0))
        axes.spines[:].set_visible(False)
        axes.autoscale(False)
    else:
        axes.imshow(pixels, extent=(-180, 180, -90, 90))
        label_sphere(axes)


def _add_scale(figure: Figure, panels: list[Axes], peak: float, is_signed: bool) -> None:
    colours = ListedColormap(heat_colours(is_signed) / 255)
    scale = ScalarMappable(Normalize(-peak if is_signed else 0, peak), colours)
    name = "Difference in attention" if is_signed else "Attention"
    figure.colorbar(scale, ax=panels, label=f"{name} (× average)", shrink=0.8, pad=0.015, aspect=28)


def _draw(axes: Axes, marks: Sequence[Mark], sheet: Sheet | None) -> None:
    for mark in marks:
        if isinstance(mark, Label):
            halo = [withStroke(linewidth=2, foreground="black")]
            lon_deg, lat_deg = np.clip(mark.point + np.array([0, 3]), [-165, -90], [165, 82])
            axes.text(
                lon_deg, lat_deg, mark.text, color=mark.colour, ha="center", path_effects=halo
            )
        elif isinstance(mark, Line):
            pieces = [
                each * sheet.size_px if sheet else (each - 0.5) * (360, -180)
                for each in strokes(mark.points, sheet)
            ]
            width_pt = mark.width_px * PT_PER_PX
            lines = LineCollection(
                pieces, colors=mark.colour, linewidths=width_pt, alpha=mark.opacity
            )
            axes.add_collection(lines, autolim=False)
        else:
            areas = (2 * mark.radii_px * PT_PER_PX) ** 2
            x, y = mark.points.T
            axes.scatter(x, y, areas, mark.colour, alpha=mark.opacity, linewidths=0)
