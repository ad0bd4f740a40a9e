"""Making a study and changing it."""

from pathlib import Path
from typing import Any

import click

from ...capture.errors import listed
from ...capture.reporting import report
from ...capture.stimuli.copies import FITS, Fit
from ...capture.study.analysis import Analysis
from ...capture.study.catalogue import add_images, new_study
from ...capture.study.protocol import Protocol
from ...capture.study.relevance import IRRELEVANT, refuse_irrelevant
from ...capture.study.store import Study
from .info import describe
from .options import PATH, given, paths_argument, settings_options, study_argument

fit_option = click.option(
    "--fit",
    type=click.Choice(list(FITS)),
    help="How images lie on the sphere that are not 2:1 and have no metadata to tell.",
)


@click.command()
@study_argument
@click.option("--stimuli", required=True, type=PATH, metavar="DIR", help="Panoramas, or clips.")
@fit_option
@settings_options(Protocol)
def new(folder: Path, stimuli: Path, fit: Fit | None, **flags: Any) -> None:
    """Make a study from a folder of panoramas or of clips. Its subfolders become categories."""
    with new_study(folder, stimuli, Protocol(**given(flags, Protocol)), fit) as study:
        changed = study.protocol.model_dump(exclude_defaults=True)
        if unused := sorted(IRRELEVANT[study.kind] & changed.keys()):
            report("message", text=f"A study of {study.kind}s has no use for {listed(unused)}.")
        click.echo(describe(study))


@click.command()
@study_argument
@paths_argument("places", "IMAGES...")
@fit_option
def add(folder: Path, places: tuple[Path, ...], fit: Fit | None) -> None:
    """Add image files, or folders of them, to a study."""
    with Study(folder) as study:
        add_images(study, *places, fit=fit)
        click.echo(describe(study))


@click.command()
@study_argument
@settings_options(Protocol, Analysis)
def set_settings(folder: Path, **flags: Any) -> None:
    """Change a study's protocol or analysis settings."""
    with Study(folder) as study, study.transaction():
        for settings in (study.protocol, study.analysis):
            if changes := given(flags, type(settings)):
                refuse_irrelevant(changes, study.kind)
                study.save_settings(settings.changed(**changes))
