"""Writing true and predicted maps."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.stimuli.finding import Projection
from ...capture.stimuli.layout import Fit
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...capture.wording import counted
from ...model.predictors.protocol import Viewing
from ..exchange.map_folders import write_maps, write_predictions
from .options import out_option, paths_argument, signal_option, study_argument
from .selection import selection_from, selection_options
from .study import fit_option, projection_option

width_option = click.option(
    "--width",
    type=int,
    help="Of each map, in pixels.  [default: 1024 for a panorama, a photo's own, 128 for a video]",
)


@click.command()
@study_argument
@out_option
@selection_options
@width_option
@signal_option
def maps(folder: Path, out: Path, width: int | None, signal: Signal | None, **flags: Any) -> None:
    """Write each stimulus's true map as DIR/<stimulus>.npy, or a video's maps as .npz."""
    with Study(folder) as study:
        selection = selection_from(study, flags)
        count = write_maps(study, out, selection=selection, width_px=width, signal=signal)
    report("message", text=f"Wrote {counted(count, 'map')} to {out}.")


def _parse_start(_: click.Context, __: click.Parameter, text: str) -> tuple[float, float] | None:
    if text.lower() == "random":
        return None
    try:
        lon_deg, lat_deg = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither LON,LAT nor random.") from None
    return lon_deg, lat_deg


@click.command()
@click.argument("model")
@paths_argument("inputs", "INPUT...")
@out_option
@click.option(
    "--sigma-deg", type=float, help="Width of the Gaussians.  [default: 10.3 on the sphere]"
)
@click.option(
    "--sigma-px", type=float, help="Their width on flat pictures, in the picture's pixels."
)
@projection_option
@fit_option
@width_option
@click.option(
    "--start",
    default="0,0",
    callback=_parse_start,
    metavar="LON,LAT|random",
    help="Where viewers face at first, in degrees.",
)
@click.option("--viewers", type=int, help="How many to simulate.  [default: the model's]")
@click.option("--seconds", type=float, help="How long they look.  [default: as trained]")
@click.option("--seed", default=Viewing.seed, help="Applied afresh to each input.")
def predict(
    model: str,
    inputs: tuple[Path, ...],
    out: Path,
    width: int | None,
    start: tuple[float, float] | None,
    seconds: float | None,
    projection: Projection | None,
    fit: Fit | None,
    **conditions: Any,
) -> None:
    """Write MODEL's map for each image as DIR/<stimulus>.npy, or a video's maps as .npz.

    MODEL is a run folder or a built-in name. INPUT is an image or a video, or a folder of them.
    """
    viewing = partial(
        Viewing.for_medium, width_px=width, start_deg=start, duration_s=seconds, **conditions
    )
    count = write_predictions(
        model, *inputs, out=out, viewing=viewing, projection=projection, fit=fit
    )
    report("message", text=f"Wrote {counted(count, 'map')} to {out}.")
