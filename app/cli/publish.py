"""Figures, movies and the report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.study.store import Study
from ...model.attention.marks import LAYERS
from ..reports.figure_files import KINDS, write_figures
from ..reports.figure_sizes import USUAL_DPI
from .options import PATH, F, models_option, signal_option, study_argument
from .selection import selection_from, selection_options

opacity_option = click.option(
    "--opacity", type=click.FloatRange(0, 1), default=0.7, help="Of the heat map."
)
depth_option = click.option(
    "--depth", is_flag=True, help="Show a clip's depth in place of its colour."
)


def layers_option(usual: str) -> Callable[[F], F]:
    choices = click.Choice(["heat", "regions", *LAYERS, "none"])
    text = f"What to draw. Repeat it for more.  [default: {usual}]"
    return click.option("--layer", "layers", multiple=True, type=choices, help=text)


def _numbers(
    what: str,
) -> Callable[[click.Context, click.Parameter, str | None], tuple[float, ...]]:
    def parse(_: click.Context, __: click.Parameter, text: str | None) -> tuple[float, ...]:
        try:
            return tuple(map(float, text.split(","))) if text else ()
        except ValueError:
            raise click.BadParameter(f"{text!r} is no {what}.") from None

    return parse


@click.command()
@study_argument
@click.option("--out", required=True, type=PATH, metavar="DIR|FILE", help="A file, for one figure.")
@click.option(
    "--kind", "kinds", multiple=True, type=click.Choice(KINDS), help="Repeat it for more."
)
@click.option("--stimulus", "stimuli", multiple=True, metavar="NAME", help="[default: all]")
@click.option("--format", type=click.Choice(["png", "svg", "pdf"], False), default="png")
@click.option(
    "--size-cm",
    callback=_numbers("size, such as 8.9 or 18,10"),
    metavar="WIDTH[,HEIGHT]",
    help="Text keeps its size in points.",
)
@click.option("--dpi", default=float(USUAL_DPI), help="Dots per inch.")
@click.option("--title", help="Your own. {stimulus} in it becomes the stimulus's name.")
@models_option
@click.option(
    "--view",
    callback=_numbers("view, such as 90,0 or 90,0,100,1.5"),
    metavar="LON,LAT[,DEG[,ASPECT]]",
    help="Show maps of the sphere from inside: where to face, and how widely.",
)
@click.option("--at-s", type=float, help="Show this moment of a replay.")
@depth_option
@click.option("--difference", is_flag=True, help="In a comparison, subtract the truth.")
@click.option("--shared-scale", is_flag=True, help="Put a comparison's maps on one colour scale.")
@layers_option("heat, regions")
@opacity_option
@selection_options
@signal_option
def figures(folder: Path, out: Path, **flags: Any) -> None:
    """Draw figures. Without --kind: every map and chart, and each model's comparisons."""
    with Study(folder) as study:
        selection = selection_from(study, flags)
        count = write_figures(study, out, selection=selection, **flags)
    report("message", text=f"Wrote {count} figures to {out}." if count > 1 else f"Wrote {out}.")


@click.command()
@study_argument
@click.option("--stimulus", required=True, metavar="NAME")
@click.option("--out", required=True, type=PATH, metavar="FILE.mp4")
@click.option("--ride", metavar="ID", help="Show what this participant had in view.")
@depth_option
@click.option("--speed", default=1.0, help="Times real time.")
@layers_option("trails, regions; on a video heat, gaze, regions")
@opacity_option
@selection_options
@signal_option
def replay(folder: Path, stimulus: str, out: Path, **flags: Any) -> None:
    """Write the viewers' paths over an image, or a video with its overlay, as an MP4 movie."""
    from ..reports.movie import write_replay

    with Study(folder) as study:
        selection = selection_from(study, flags)
        write_replay(study, stimulus, out, selection=selection, **flags)
    report("message", text=f"Wrote {out}.")


@click.command()
@study_argument
@click.option("--out", required=True, type=PATH, metavar="FILE.html")
@models_option
@signal_option
@click.option(
    "--by",
    multiple=True,
    metavar="FIELD",
    help="Test the maps by this.  [default: each condition that has two values]",
)
@click.option(
    "--include-private", is_flag=True, help="Add private fields, and who was excluded and why."
)
def report_(folder: Path, out: Path, models: tuple[str, ...], **flags: Any) -> None:
    """Write methods, groups, answers, findings, maps and scores as one self-contained page.

    Without --model, it scores the runs in STUDY/runs.
    """
    from ..reports.report import write_report

    with Study(folder) as study:
        write_report(study, out, models or None, **flags)
    report("message", text=f"Wrote {out}.")
