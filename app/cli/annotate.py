"""Regions, tags and notes."""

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
from ...capture.surfaces.surface import Shape
from .options import study_argument

KINDS: tuple[type[Annotation], ...] = (Region, Tag, Note)
stimulus_argument = click.argument("stimulus")


@click.group()
def annotate() -> None:
    """Add, list and remove regions, tags and notes. Adding one prints its ID."""


@annotate.command(context_settings={"ignore_unknown_options": True})  # for -30,10
@study_argument
@stimulus_argument
@click.argument("name")
@click.argument("shape", type=click.Choice(["circle", "box", "polygon"]))
@click.argument("points", metavar="X,Y...", nargs=-1, required=True)
@click.option("--colour", default=Region.model_fields["colour"].default, metavar="#RRGGBB")
@click.option("--at-s", type=float, help="Add a keyframe at this time to the region of that name.")
def region(
    folder: Path,
    stimulus: str,
    name: str,
    shape: Shape,
    points: tuple[str, ...],
    colour: str,
    at_s: float | None,
) -> None:
    """Add a circle (centre, rim), a box (left corner, right corner) or a polygon (corners).

    Points are longitude and latitude in degrees, or a flat picture's pixels.
    """
    pairs = [point.split(",") for point in points]
    if any(len(pair) != 2 for pair in pairs):
        raise SalScopeError("Write each point as LON,LAT or X,Y, such as -30,12.5.")
    with Study(folder) as study:
        unit, keyframes = study.surface(stimulus).unit, [(at_s or 0, pairs)]
        new = Region(
            stimulus=stimulus, name=name, shape=shape, unit=unit, keyframes=keyframes, colour=colour
        )
        for old in stored.annotations(study, Region) if at_s is not None else ():
            if (old.stimulus, old.name, old.shape) == (stimulus, name, shape):
                new = old.with_keyframe(*new.keyframes[0])
        _add(study, new)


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
        trials = trials_of(study, participant, stimulus)
        trial = max(trials, key=lambda each: (each.status == "complete", each.id))
        _add(study, Note(trial_id=trial.id, time_s=time_s, text=text))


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
            raise SalScopeError(f"The study has no region, tag or note with the ID {id_}.")
        stored.annotate(study, remove=found)


def _add(study: Study, annotation: Annotation) -> None:
    stored.annotate(study, [annotation])
    click.echo(annotation.id)
