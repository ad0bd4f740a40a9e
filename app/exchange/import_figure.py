"""An import's first traces on their stimulus, which give away a wrong axis."""

from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure

from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from ...model.attention.marks import COLOURS, strokes
from ..reports.canvas import figure_style, rendered
from .import_summary import TITLES, ImportSummary

WIDTH_PX = 1200


def draw_import(summary: ImportSummary, path: str | PathLike[str]) -> None:
    """As PNG. Each trace starts at its dot, and a video shows its first frame."""
    if not summary.examples:
        raise SalScopeError("The source has no traces to draw.")
    medium = summary.stimuli[summary.example_stimulus]
    pixels = medium.pixels(WIDTH_PX)
    height_px, width_px = pixels.shape[:2]
    with figure_style():
        figure = Figure(figsize=(9, 0.5 + 7 * min(height_px / width_px, 1)))
        axes = figure.subplots()
        axes.imshow(pixels, extent=(0, 1, 1, 0), aspect=height_px / width_px)
        for number, trace in enumerate(summary.examples):
            colour = COLOURS[number % len(COLOURS)]
            for stroke in strokes(trace.points, medium.surface):
                axes.plot(*stroke.T, color=colour, linewidth=1)
            start = medium.surface.to_places(trace.points[trace.tracked][:1])
            label = f"{trace.participant}: {TITLES[trace.signal].lower()}"
            axes.plot(*start.T, "o", color=colour, markeredgecolor="black", label=label)
        axes.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[], title=summary.example_stimulus)
        figure.legend(loc="outside right upper")
        with staged_file(Path(path)) as scratch:
            scratch.write_bytes(rendered(figure, "png", 150))
