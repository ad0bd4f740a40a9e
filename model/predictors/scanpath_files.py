"""A model's scanpaths on one stimulus, from a plain table."""

from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.surfaces.surface import Surface
from ...capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ..sheets.files import Header
from ..sheets.reading import Block, read_table

LONGEST_FIXATION_S = 60  # a median above it is in milliseconds
LONGEST_PAUSE_S = 3  # and so is a median step between samples above this


def read_scanpaths(path: Path, surface: Surface) -> list[Trace]:
    """Rows are samples, or fixations if they have a `duration_s`.

    On the sphere they are of the head, unless a `signal` column says eye.
    """
    wanted = Header(("participant", "time_s", *surface.columns), ("duration_s", "signal"))
    table = read_table(path, wanted)
    codes, names = table.labels("participant")
    people = np.array(names)[codes]
    table.refuse(np.char.lower(people) == "total", "participant", "is a row of sums")
    time_s, points = table.numbers("time_s", complete=True), _points(table, surface)
    signal, lasting_s = _signal(table, surface), _durations_s(table)
    traces = []
    for name in dict.fromkeys(people.tolist()):
        rows = np.flatnonzero(people == name)
        rows = rows[np.argsort(time_s[rows], kind="stable")]
        if lasting_s is None:
            traces.append(Trace(name, time_s[rows], points[rows], signal, None, surface))
        else:
            given = GIVEN_FIXATIONS[signal]
            traces.append(Trace(name, time_s[rows], points[rows], given, lasting_s[rows], surface))
    steps_s = np.concatenate([np.diff(each.time_s) for each in traces])
    longest_s = LONGEST_PAUSE_S if lasting_s is None else LONGEST_FIXATION_S
    if len(steps_s) and np.median(steps_s) > longest_s:
        raise SalScopeError(
            f"{path}: rows are {np.median(steps_s):g} s apart. time_s must be in seconds."
        )
    return traces


def _points(table: Block, surface: Surface) -> Array:
    if surface.surrounds:
        points = table.vectors(*surface.columns)
        table.refuse(np.abs(points[:, 1]) > 90, "lat_deg", "is not from −90 to 90")
        points[:, 0] = wrap_lon_deg(points[:, 0])
        return points
    points = table.pixels(*surface.columns)
    if not (np.abs(points) > 1).any():
        raise SalScopeError(f"{table.path}: no position is above 1. They must be in pixels.")
    return points


def _signal(table: Block, surface: Surface) -> Signal:
    stated = np.array([each.casefold() for each in table.texts("signal")])
    table.refuse(~np.isin(stated, ("", "head", "eye")), "signal", "is neither head nor eye")
    table.refuse(stated != stated[0], "signal", "differs from the first row's")
    return "eye" if stated[0] == "eye" or not surface.surrounds else "head"


def _durations_s(table: Block) -> Array | None:
    if "duration_s" not in table.columns or np.isnan(table.numbers("duration_s")).all():
        return None
    lasting_s = table.numbers("duration_s", complete=True)
    table.refuse(lasting_s <= 0, "duration_s", "is not above 0")
    if np.median(lasting_s) > LONGEST_FIXATION_S:
        raise SalScopeError(f"{table.path}: duration_s must be in seconds.")
    return lasting_s
