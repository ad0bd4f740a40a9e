"""Running a study."""

from pathlib import Path
from typing import Any

import click

from ...capture.devices.choice import DEVICES, GAZE_NEEDS
from ...capture.devices.open_gaze import USUAL_ADDRESS
from ...capture.session import recorder
from ...capture.session.display import prepare_stimuli
from ...capture.streams.settings import GazeStream
from ...capture.study.field_tables import parse_fields
from ...capture.study.store import Study
from ..doctor import describe_stimuli, require_packages
from .listeners import orders, take_typed_orders
from .options import given, settings_options, study_argument

KEYS = (
    "Enter presses for the participant. Other commands: pause, resume, skip, redo, recentre, "
    "calibrate, rate ANSWER, note TEXT, stop."
)


@click.command(epilog=KEYS)
@study_argument
@click.option("--participant", required=True, metavar="ID", help="A pseudonym, new or known.")
@click.option(
    "--device",
    type=click.Choice(list(DEVICES)),
    default="openvr",
    help=f"Of the headsets, only openxr reads the eyes. {GAZE_NEEDS}",
)
@click.option("--field", "fields", multiple=True, metavar="NAME=VALUE", help="Such as age=24.")
@click.option("--pilot", is_flag=True, help="Keep these trials out of the results.")
@click.option("--fast", is_flag=True, help="Run the simulated viewer as fast as it can go.")
@click.option("--tracker", default=USUAL_ADDRESS, metavar="HOST:PORT", help="Of Gazepoint Control.")
@settings_options(GazeStream)
def record(
    folder: Path,
    participant: str,
    device: str,
    fields: tuple[str, ...],
    pilot: bool,
    fast: bool,
    tracker: str,
    **flags: Any,
) -> None:
    """Record a participant's next day, or go on where they stopped.

    The --gaze flags and --least-confidence are for --device lsl.
    """
    with Study(folder) as study:
        if device != "simulated":
            require_packages()
            if take_typed_orders():
                click.echo(KEYS, err=True)
        named = parse_fields(fields)
        recorder.record(
            study,
            participant,
            device,
            pilot=pilot,
            fields=named,
            fast=fast,
            tracker=GazeStream(**given(flags, GazeStream)) if device == "lsl" else tracker,
            orders=orders,
        )


@click.command()
@study_argument
@click.option("--lighter", is_flag=True, help="Make smaller copies of videos that are too slow.")
def prepare(folder: Path, lighter: bool) -> None:
    """Check every stimulus and make its display copy, so that no participant waits for that.

    Also find out whether this computer decodes each video in time.
    """
    with Study(folder) as study:
        speeds = prepare_stimuli(study, lighter=lighter)
        click.echo(describe_stimuli(study, speeds))
