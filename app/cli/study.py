"""Making a study and changing it."""

from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.stimuli.finding import Projection
from ...capture.stimuli.layout import FITS, Fit
from ...capture.study.analysis import Analysis
from ...capture.study.catalogue import add_images, new_study
from ...capture.study.designs import announcing_new_version
from ...capture.study.protocol import Protocol
from ...capture.study.relevance import irrelevant, no_use_for, refuse_irrelevant
from ...capture.study.store import Study
from .info import describe
from .options import PATH, given, paths_argument, settings_options, study_argument

fit_option = click.option(
    "--fit",
    type=click.Choice(list(FITS)),
    help="How files lie on the sphere that are not a plain 2:1, and do not say.",
)
projection_option = click.option(
    "--projection",
    type=click.Choice(["equirectangular", "flat"], False),
    help="Whether files that do not say show the sphere or are flat.",
)


@click.command()
@study_argument
@click.option("--stimuli", required=True, type=PATH, metavar="DIR", help="Images and videos.")
@projection_option
@fit_option
@settings_options(Protocol)
def new(
    folder: Path, stimuli: Path, fit: Fit | None, projection: Projection | None, **flags: Any
) -> None:
    """Make a study from a folder of images and videos. Its subfolders become categories."""
    with new_study(folder, stimuli, Protocol(**given(flags, Protocol)), fit, projection) as study:
        changed = study.protocol.model_dump(exclude_defaults=True)
        if unused := sorted(irrelevant(study.kinds) & changed.keys()):
            report("message", text=no_use_for(unused, study.kinds))
        click.echo(describe(study))


@click.command()
@study_argument
@paths_argument("places", "FILES...")
@projection_option
@fit_option
def add(
    folder: Path, places: tuple[Path, ...], fit: Fit | None, projection: Projection | None
) -> None:
    """Add images and videos, or folders of them, to a study."""
    with Study(folder) as study:
        add_images(study, *places, fit=fit, projection=projection)
        click.echo(describe(study))


@click.command()
@study_argument
@settings_options(Protocol, Analysis)
def set_settings(folder: Path, **flags: Any) -> None:
    """Change a study's protocol or analysis settings."""
    with Study(folder) as study, study.transaction(), announcing_new_version(study):
        for settings in (study.protocol, study.analysis):
            if changes := given(flags, type(settings)):
                refuse_irrelevant(changes, study.kinds)
                study.save_settings(settings.changed(**changes))
