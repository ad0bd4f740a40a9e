"""Finding the columns of a table that may hold a direction, or a place on a picture."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...capture.arrays import Array
from .axes import UNITY_AXES, directions_deg, facing_deg
from .glance import Column

AXES = {axis: axis for axis in "xyzw"} | {f"q{axis}": axis for axis in "xyzw"}
AXES |= dict.fromkeys(("yaw", "lon", "longitude", "azimuth", "u"), "across")
AXES |= dict.fromkeys(("pitch", "lat", "latitude", "elevation", "v"), "along") | {"roll": "roll"}
EYE = {"gaze", "eye", "por", "fixation", "fix", "look"}
SIDES = {"left", "right"}
HEAD = {"head", "hmd", "helmet", "headset", "cam", "camera"}
NEITHER = {"hand", "controller", "wand", "torso", "body", "origin", "base", "sensor", "pupil"}
NEITHER |= {"target", "object", "cursor", "velocity", "acceleration"}
UNITY_ANGLES = {"horizontal": "right from centre", "vertical": "down from horizon"}


@dataclass(frozen=True)
class Candidate:
    """Columns that may hold a direction."""

    fields: dict[str, Any]
    words: set[str]
    points_deg: Array | None = None

    @property
    def is_eye(self) -> bool:
        return bool(self.words & (EYE | SIDES)) or self.fields.get("angle_unit") == "pixels"


def by_headings(columns: list[Column]) -> Iterator[Candidate]:
    """Columns belong together if their headings differ only in the axis."""
    groups: dict[frozenset[str], dict[str, Column]] = defaultdict(dict)
    for column in (each for each in columns if each.numbers is not None):
        words = set(column.words)
        if not words & AXES.keys():  # headx
            stems = "|".join(EYE | HEAD | {"rot", "quat", "pos", "dir"})
            split = (re.fullmatch(f"(left|right)?({stems})([xyzw])", word) for word in words)
            words = {part for each in split if each for part in each.groups() if part}
        if len(axes := words & AXES.keys()) == 1 and not words & NEITHER:
            groups[frozenset(words - axes)].setdefault(AXES[axes.pop()], column)
    for stem, parts in groups.items():
        if found := _direction(set(stem), parts):
            yield found


def by_values(columns: list[Column]) -> Iterator[Candidate]:
    """Neighbours of length 1, or else the first two that are no counters."""
    varied = [c for c in columns if c.numbers is not None and c.step != 1]
    for size in (4, 3):
        for first in range(len(varied) - size + 1):
            parts = dict(zip("xyzw", varied[first : first + size], strict=False))
            if _is_unit(_values(parts, "xyzw"[:size])) and (found := _direction(set(), parts)):
                yield found
                return
    if len(varied) > 1:
        pair = sorted(varied[:2], key=lambda each: -np.nanmax(np.abs(_values({"x": each}, "x"))))
        yield _pair(set(), *pair)


def _direction(words: set[str], parts: dict[str, Column]) -> Candidate | None:
    if {"across", "along"} <= parts.keys():
        return _pair(words, parts["across"], parts["along"], parts.get("roll"))
    if {"x", "y"} == parts.keys():
        return _pair(words, parts["x"], parts["y"])
    axes = "xyzw" if "w" in parts else "xyz"
    if not set(axes) <= parts.keys():
        return None
    values = _values(parts, axes)
    if axes == "xyz" and words & {"rot", "rotation", "euler", "angle", "angles"}:
        return _pair(words | {"euler"}, parts["y"], parts["x"], parts["z"])
    is_aim = axes == "xyz" and words & {"hit", "dir", "direction", "forward", *EYE}
    if words & {"pos", "position"} or not (is_aim or _is_unit(values)):
        return None
    fields = {f"{axis}_column": parts[axis].name for axis in axes}
    fields |= {"direction": "vector" if axes == "xyz" else "quaternion", "axes": "right, up, ahead"}
    return Candidate(
        fields, words, (directions_deg if axes == "xyz" else facing_deg)(values, UNITY_AXES)
    )


def _pair(words: set[str], across: Column, along: Column, roll: Column | None = None) -> Candidate:
    values = _values({"x": across, "y": along}, "xy")
    low, reach = np.nanmin(values), np.nanmax(np.abs(values), axis=0)
    fields = {
        "direction": "angles",
        "horizontal_column": across.name,
        "vertical_column": along.name,
    }
    is_unity = "euler" in words or "pitch" in along.words
    is_angle = is_unity or words & {"deg", "degrees", "rad"} or along.words & {"lat", "latitude"}
    if not is_angle and (low >= 0 or reach[1] > 90 or along.words & {"y"}):
        is_share = np.nanmedian(np.abs(values)) <= 1 and "px" not in words
        fields |= {"horizontal": "right from edge", "vertical": "down from top"}
        return Candidate(fields | {"angle_unit": "0 to 1" if is_share else "pixels"}, words)
    is_small = reach[0] < 6.3 and reach[1] < 1.58 and not words & {"deg", "degrees", "euler"}
    fields |= UNITY_ANGLES | ({} if is_unity else {"vertical": "up from horizon"})
    fields["angle_unit"] = "radians" if is_small or "rad" in words else "degrees"
    if roll:
        fields |= {"roll_column": roll.name, "roll": "to the left"}
    points_deg = np.degrees(values) if fields["angle_unit"] == "radians" else values
    return Candidate(fields, words, points_deg * (1, -1 if is_unity else 1))


def _values(parts: dict[str, Column], axes: str) -> Array:
    return np.column_stack([np.asarray(parts[axis].numbers) for axis in axes])


def _is_unit(values: Array) -> bool:
    lengths = np.linalg.norm(values, axis=1)
    return bool(np.sum(np.abs(lengths - 1) < 0.02) > 0.8 * np.sum(lengths > 0))
