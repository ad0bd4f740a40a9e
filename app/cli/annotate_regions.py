"""Drawing, following and copying regions."""

from pathlib import Path

import click

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.study.annotations import annotate, annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.surfaces.surface import Shape
from .options import study_argument

WITH_NEGATIVES = {"ignore_unknown_options": True}  # for -30,10
stimulus_argument = click.argument("stimulus")
colour_option = click.option(
    "--colour", default=Region.model_fields["colour"].default, metavar="#RRGGBB"
)


@click.command(context_settings=WITH_NEGATIVES)
@study_argument
@stimulus_argument
@click.argument("name")
@click.argument("shape", type=click.Choice(["circle", "box", "polygon"]))
@click.argument("points", metavar="X,Y...", nargs=-1, required=True)
@colour_option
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
    keyframes = [(at_s or 0, [*map(_point, points)])]
    with Study(folder) as study:
        unit = study.surface(stimulus).unit
        new = Region(
            stimulus=stimulus, name=name, shape=shape, unit=unit, keyframes=keyframes, colour=colour
        )
        for old in annotations(study, Region) if at_s is not None else ():
            if (old.stimulus, old.name, old.shape) == (stimulus, name, shape):
                new = old.with_keyframe(*new.keyframes[0])
        annotate(study, [new])
    click.echo(new.id)


@click.command(context_settings=WITH_NEGATIVES)
@study_argument
@stimulus_argument
@click.argument("name")
@click.argument("point", metavar="X,Y")
@colour_option
@click.option("--at-s", default=0.0, help="The frame of a video.")
@click.option("--within", type=float, help="How far the object reaches, in the point's unit.")
def outline(
    folder: Path,
    stimulus: str,
    name: str,
    point: str,
    colour: str,
    at_s: float,
    within: float | None,
) -> None:
    """Add a polygon around the object at a point."""
    from ...model.annotation.outlines import propose_outline

    with Study(folder) as study:
        corners = propose_outline(study, stimulus, _point(point), at_s, within)
        new = Region(
            stimulus=stimulus,
            name=name,
            shape="polygon",
            unit=study.surface(stimulus).unit,
            keyframes=[(at_s, corners.tolist())],
            colour=colour,
        )
        annotate(study, [new])
    click.echo(new.id)


@click.command()
@study_argument
@stimulus_argument
@click.argument("name", metavar="REGION")
@click.option("--from-s", type=float, help="When it fits its object.  [default: its last keyframe]")
@click.option("--to-s", type=float, help="An earlier time follows backwards.  [default: the end]")
@click.option("--dry-run", is_flag=True, help="Say how far it gets, and store nothing.")
def follow(
    folder: Path, stimulus: str, name: str, from_s: float | None, to_s: float | None, dry_run: bool
) -> None:
    """Carry a region through a video, as keyframes, until its object is lost.

    They take the place of the region's keyframes in that time.
    """
    from ...model.annotation.following import follow_region

    with Study(folder) as study:
        followed = follow_region(study, _named(study, stimulus, name), from_s, to_s)
        if not dry_run:
            annotate(study, [followed.region])
    report("followed", keyframes=followed.keyframes, to_s=followed.to_s, is_lost=followed.is_lost)
    report("message", text=followed.describe())


@click.command()
@study_argument
@stimulus_argument
@click.argument("targets", metavar="[TO]...", nargs=-1)
@click.option("--all", "to_all", is_flag=True, help="To every other stimulus on its surface.")
@click.option("--region", "names", multiple=True, metavar="NAME", help="[default: all]")
@click.option("--at-s", default=0.0, help="A still gets a moving region as it is at this time.")
def copy(
    folder: Path,
    stimulus: str,
    targets: tuple[str, ...],
    to_all: bool,
    names: tuple[str, ...],
    at_s: float,
) -> None:
    """Copy a stimulus's regions to other stimuli. One that has a region of that name keeps it."""
    from ...model.annotation.copying import copy_regions, others_like

    if to_all == bool(targets):
        raise click.UsageError("Name the stimuli to copy to, or give --all.")
    with Study(folder) as study:
        regions = [_named(study, stimulus, name) for name in dict.fromkeys(names)]
        to = targets or others_like(study, stimulus)
        copies = copy_regions(study, regions or _regions_of(study, stimulus), to, at_s)
        annotate(study, copies.regions)
    report("message", text=copies.describe())


def _point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise SalScopeError("Write each point as LON,LAT or X,Y, such as -30,12.5.") from None
    return x, y


def _regions_of(study: Study, stimulus: str) -> list[Region]:
    study.surface(stimulus)  # refuses an unknown one
    if not (regions := [each for each in annotations(study, Region) if each.stimulus == stimulus]):
        raise SalScopeError(f"{stimulus} has no regions yet.")
    return regions


def _named(study: Study, stimulus: str, name: str) -> Region:
    """By its name or its ID."""
    regions = _regions_of(study, stimulus)
    found = [each for each in regions if name in (each.name, each.id)]
    if not found:
        names = listed(each.name for each in regions)
        raise SalScopeError(f"{stimulus} has no region {name}. It has {names}.")
    if len(found) > 1:
        ids = listed(each.id for each in found)
        raise SalScopeError(f"{stimulus} has several regions {name}. Give one's ID: {ids}.")
    return found[0]
