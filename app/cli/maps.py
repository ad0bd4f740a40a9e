"""Writing true and predicted maps."""

from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.stimuli.finding import find_media
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...capture.wording import counted
from ...model.predictors.protocol import Viewing
from ..exchange.map_files import WIDTHS_PX, write_maps, write_predictions
from .options import out_option, paths_argument, signal_option, study_argument
from .selection import selection_from, selection_options

width_option = click.option(
    "--width",
    type=int,
    help="Of each map, in pixels.  [default: {panorama}; {clip} for clips]".format(**WIDTHS_PX),
)


@click.command()
@study_argument
@out_option
@selection_options
@width_option
@signal_option
def maps(folder: Path, out: Path, width: int | None, signal: Signal, **flags: Any) -> None:
    """Write each stimulus's true map as DIR/<stimulus>.npy, or a clip's maps as .npz."""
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
@click.option("--sigma-deg", default=Viewing.sigma_deg, help="Width of the Gaussians.")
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
    sigma_deg: float,
    width: int | None,
    start: tuple[float, float] | None,
    viewers: int | None,
    seconds: float | None,
    seed: int,
) -> None:
    """Write MODEL's map for each panorama as DIR/<stimulus>.npy, or a clip's maps as .npz.

    MODEL is a run folder or a built-in name. INPUT is an image or a clip, or a folder of them.
    """
    media = find_media(inputs)
    width = WIDTHS_PX[media[0].kind] if width is None else width
    viewing = Viewing(sigma_deg, width, start, viewers, seconds, seed)
    count = write_predictions(model, *(each.path for each in media), out=out, viewing=viewing)
    report("message", text=f"Wrote {counted(count, 'map')} to {out}.")
