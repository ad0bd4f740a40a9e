"""Making a study and changing it."""

import re
from pathlib import Path
from typing import Any, cast

import click

from ...capture.errors import listed
from ...capture.reporting import report
from ...capture.stimuli.finding import Answer, Answers
from ...capture.stimuli.layout import FITS
from ...capture.study.analysis import Analysis
from ...capture.study.catalogue import add_images, new_study
from ...capture.study.designs import announcing_new_version
from ...capture.study.protocol import Protocol
from ...capture.study.relevance import irrelevant, no_use_for, refuse_irrelevant
from ...capture.study.removal import remove_stimuli
from ...capture.study.store import Study
from ...capture.wording import counted
from .info import describe
from .options import PATH, given, paths_argument, settings_options, study_argument

fit_option = click.option(
    "--fit",
    type=click.Choice(list(FITS)),
    help="How files lie on the sphere that are no plain 2:1 sphere, and do not say.",
)
projection_option = click.option(
    "--projection",
    type=click.Choice(["equirectangular", "flat"], False),
    help="Whether files that do not say show the sphere or are flat.",
)


def _parse_answers(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Answers:
    answers = {}
    for text in texts:
        shape, _equals, answer = text.partition("=")
        if not (re.fullmatch(r"\d+x\d+", shape) and answer in ("flat", *FITS)):
            raise click.BadParameter(f"{text!r} is not a size with flat or one of {listed(FITS)}.")
        answers[shape] = cast(Answer, answer)
    return answers


answers_option = click.option(
    "--shape",
    "answers",
    multiple=True,
    callback=_parse_answers,
    metavar="WxH=flat|FIT",
    help="What files of this size are, of those in doubt alone. Repeat it for more.",
)


@click.command()
@study_argument
@click.option("--stimuli", required=True, type=PATH, metavar="DIR", help="Images and videos.")
@projection_option
@fit_option
@answers_option
@click.option("--design", metavar="TEMPLATE|FILE", help="See `salscope design --help`.")
@settings_options(Protocol)
def new(folder: Path, stimuli: Path, design: str | None, **flags: Any) -> None:
    """Make a study from a folder of images and videos. Its subfolders become categories."""
    surfaces = {name: flags[name] for name in ("fit", "projection", "answers")}
    chosen = Protocol(**given(flags, Protocol))
    with new_study(folder, stimuli, chosen, design=design, **surfaces) as study:
        if design:
            from ...capture.session.preview import design_faults
            from .design import announce

            announce(design_faults(study))
        changed = chosen.model_dump(exclude_defaults=True)
        if unused := sorted(irrelevant(study.kinds) & changed.keys()):
            report("message", text=no_use_for(unused, study.kinds))
        click.echo(describe(study))


@click.command()
@study_argument
@paths_argument("places", "FILES...")
@projection_option
@fit_option
@answers_option
def add(folder: Path, places: tuple[Path, ...], **surfaces: Any) -> None:
    """Add images and videos, or folders of them, to a study."""
    with Study(folder) as study:
        report("added", stimuli=add_images(study, *places, **surfaces))
        click.echo(describe(study))


@click.command()
@study_argument
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def remove(folder: Path, names: tuple[str, ...]) -> None:
    """Take stimuli that have no trials out of a study. Their files move to STUDY/removed."""
    with Study(folder) as study:
        removal = remove_stimuli(study, *names)
    removed = counted(len(removal.stimuli), "stimulus")
    report("message", text=f"Removed {removed}. The files are now in {removal.folder}.")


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
