"""Regions, tags, notes and labels."""

import json
from pathlib import Path

import click

from ...capture.errors import SalScopeError
from ...capture.study import annotations as stored
from ...capture.study.annotations import Annotation, Note, Tag
from ...capture.study.exclusions import trials_of
from ...capture.study.fields import mark_field
from ...capture.study.regions import Region
from ...capture.study.store import Study
from .annotate_regions import copy, follow, outline, region, stimulus_argument
from .options import study_argument

KINDS: tuple[type[Annotation], ...] = (Region, Tag, Note)


@click.group()
def annotate() -> None:
    """Add, list and remove regions, tags, notes and labels. Adding one prints its ID."""


for command in (region, outline, follow, copy):
    annotate.add_command(command)


@annotate.command()
@study_argument
@stimulus_argument
@click.argument("text")
def tag(folder: Path, stimulus: str, text: str) -> None:
    """Tag a stimulus."""
    with Study(folder) as study:
        _add(study, Tag(stimulus=stimulus, text=text))


@annotate.command()
@study_argument
@stimulus_argument
@click.argument("participant")
@click.argument("time_s", type=float)
@click.argument("text")
def note(folder: Path, stimulus: str, participant: str, time_s: float, text: str) -> None:
    """Add a note to a moment of a trial."""
    with Study(folder) as study:
        trial_id = _trial_id(study, participant, stimulus)
        _add(study, Note(trial_id=trial_id, time_s=time_s, text=text))


@annotate.command()
@study_argument
@stimulus_argument
@click.argument("participant")
@click.argument("from_s", type=float)
@click.argument("to_s", type=float)
@click.argument("text")
def label(
    folder: Path, stimulus: str, participant: str, from_s: float, to_s: float, text: str
) -> None:
    """Label a stretch of a trial. It is listed among the notes, with its end."""
    with Study(folder) as study:
        trial_id = _trial_id(study, participant, stimulus)
        _add(study, Note(trial_id=trial_id, time_s=from_s, end_s=to_s, text=text))


@annotate.command()
@study_argument
@click.argument("words", metavar="[PARTICIPANT] NAME [VALUE]", nargs=-1, required=True)
@click.option(
    "--public/--private", default=None, help="Whether exports hold this field, of all participants."
)
def field(folder: Path, words: tuple[str, ...], public: bool | None) -> None:
    """Set a participant's field, such as sex or age. Groups are formed by fields.

    With only a NAME, mark that field as public or private.
    """
    if len(words) != 3 and (len(words) != 1 or public is None):
        raise click.UsageError("Give PARTICIPANT NAME VALUE, or NAME with --public or --private.")
    with Study(folder) as study, study.transaction():
        if len(words) == 3:
            participant, name, value = words
            study.set_fields(participant, {name: value})
        else:
            (name,) = words
        if public is not None:
            mark_field(study, name, public=public)


@annotate.command("list")
@study_argument
def list_(folder: Path) -> None:
    """Print them all as JSON."""
    with Study(folder) as study:
        listing = {
            f"{kind.__name__.lower()}s": [
                each.model_dump() for each in stored.annotations(study, kind)
            ]
            for kind in KINDS
        }
    click.echo(json.dumps(listing, indent=2, ensure_ascii=False))


@annotate.command()
@study_argument
@click.argument("id_", metavar="ID")
def remove(folder: Path, id_: str) -> None:
    """Remove one by its ID."""
    with Study(folder) as study:
        found = [
            each for kind in KINDS for each in stored.annotations(study, kind) if each.id == id_
        ]
        if not found:
            raise SalScopeError(f"The study has no region, tag, note or label with the ID {id_}.")
        stored.annotate(study, remove=found)


def _trial_id(study: Study, participant: str, stimulus: str) -> int:
    trials = trials_of(study, participant, stimulus)
    return max(trials, key=lambda each: (each.status == "complete", each.id)).id


def _add(study: Study, annotation: Annotation) -> None:
    stored.annotate(study, [annotation])
    click.echo(annotation.id)
