"""An import's first traces on their stimulus, which give away a wrong axis."""

from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure

from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from ...model.attention.marks import strokes
from ..reports.canvas import figure_style, rendered
from .import_picture import names_and_colours
from .import_summary import ImportSummary

LONGEST_SIDE_IN = 7


def draw_import(summary: ImportSummary, path: str | PathLike[str]) -> None:
    """As PNG. Each trace starts at its dot, and a video shows its middle frame."""
    if summary.picture is None:
        raise SalScopeError("The source has no traces to draw.")
    surface, traces = summary.stimuli[summary.example_stimulus].surface, summary.examples
    height_px, width_px = summary.picture.shape[:2]
    inches = LONGEST_SIDE_IN / max(width_px, height_px)
    with figure_style():
        figure = Figure(figsize=(width_px * inches, height_px * inches))
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), frame_on=False)
        axes.imshow(summary.picture, extent=(0, 1, 1, 0), aspect="auto")
        dots = {}
        for trace, (name, colour) in zip(traces, names_and_colours(traces), strict=True):
            for stroke in strokes(trace.points, surface):
                axes.plot(*stroke.T, color=colour, linewidth=1)
            start = surface.to_places(trace.points[trace.tracked][:1])
            (dots[name],) = axes.plot(*start.T, "o", color=colour, markeredgecolor="black")
        axes.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[])
        title = summary.example_stimulus
        axes.legend(dots.values(), dots, title=title, loc="lower left", ncols=3, frameon=True)
        with staged_file(Path(path)) as scratch:
            scratch.write_bytes(rendered(figure, "png", 180))
