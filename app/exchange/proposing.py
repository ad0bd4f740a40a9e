"""Proposing a mapping from a table's headings and values. A person has to confirm it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import distance_deg
from .axes import UNITY_AXES, directions_deg, facing_deg
from .clocks import PER_SECOND, are_ticks
from .dataset import tables_in
from .glance import Column, glance_at
from .mapping import IN_HEAD, Mapping
from .stimulus_files import key_of, matching_key

LABELS = {
    "participant_column": {"participant", "subject", "subj", "viewer", "user", "observer", "ppid"},
    "stimulus_column": {"stimulus", "stim", "scene", "image", "video", "clip", "media", "picture"},
    "trial_column": {"trial"},
}
BESIDE_A_LABEL = {"id", "name", "file", "filename", "number", "num", "nr", "no", "index", "label"}
TIME = {"time", "timestamp", "t", "ts", "ticks", "sec", "seconds", "ms", "onset", "start"}
UNITS = {"s": "s", "sec": "s", "seconds": "s", "ms": "ms", "msec": "ms", "us": "us", "μs": "us"}
UNITS |= {"ns": "ns", "100ns": "ticks", "ticks": "ticks"}
LONGEST_STEP_S = 0.35
AXES = {axis: axis for axis in "xyzw"} | {f"q{axis}": axis for axis in "xyzw"}
AXES |= dict.fromkeys(("yaw", "lon", "longitude", "azimuth", "u"), "across")
AXES |= dict.fromkeys(("pitch", "lat", "latitude", "elevation", "v"), "along") | {"roll": "roll"}
EYE = {"gaze", "eye", "por", "fixation", "fix", "look"}
HEAD = {"head", "hmd", "helmet", "headset", "cam", "camera"}
NEITHER = {"hand", "controller", "wand", "torso", "body", "origin", "base", "sensor", "pupil"}
UNITY_ANGLES = {"horizontal": "right from centre", "vertical": "down from horizon"}


@dataclass
class Proposal:
    values: dict[str, Any] = field(default_factory=dict)  # fields of a `Mapping`
    doubts: list[str] = field(default_factory=list)  # what the table itself cannot tell

    def mapping(self) -> Mapping:
        """Raises if too little was found."""
        if not {"time_column", "direction"} <= self.values.keys():
            raise SalScopeError(f"No mapping can be proposed. {' '.join(self.doubts)}")
        return Mapping(**self.values)


@dataclass(frozen=True)
class _Found:
    """Columns that may hold a direction."""

    fields: dict[str, Any]
    words: set[str]
    points_deg: Array | None = None

    @property
    def is_eye(self) -> bool:
        return bool(self.words & EYE) or self.fields.get("angle_unit") == "pixels"


def propose_mapping(source: str | PathLike[str], stimuli: Collection[str] = ()) -> Proposal:
    """From the top of a file, or of a folder's first. `stimuli` are the names to look for."""
    columns, has_header = glance_at(tables_in([Path(source)])[0])
    proposal = Proposal({} if has_header else {"has_header": False})
    _add_labels(proposal, columns, stimuli)
    _add_time(proposal, [each for each in columns if each.name not in proposal.values.values()])
    rest = [each for each in columns if each.name not in proposal.values.values()]
    _add_directions(proposal, list(_named(rest) if has_header else _unnamed(rest)))
    return proposal


def _add_labels(proposal: Proposal, columns: list[Column], stimuli: Collection[str]) -> None:
    keys = set(map(key_of, stimuli))
    for role, words in LABELS.items():
        found = [c for c in columns if c.words & words and c.words <= words | BESIDE_A_LABEL]
        if role == "stimulus_column":
            texts = [c for c in columns if c.numbers is None]
            found = [c for c in texts if any(matching_key(t, keys) for t in {*c.cells})] or found
        if found:
            proposal.values[role] = found[0].name


def _add_time(proposal: Proposal, columns: list[Column]) -> None:
    rising = [c for c in columns if c.step > 0 and "duration" not in c.words]
    named = [each for each in rising if each.words & TIME]
    named.sort(key=lambda each: not each.words & {"stamp", "timestamp"})  # a tracker's own
    if not (time := next(iter(named or [each for each in rising if each.step != 1]), None)):
        proposal.doubts.append("No column rises as time does.")
        return
    assert time.numbers is not None
    unit = "ticks" if are_ticks(time.numbers) else _unit_named(time)
    if not unit:
        units = (
            each for each in ("s", "ms", "us") if time.step / PER_SECOND[each] <= LONGEST_STEP_S
        )
        unit = next(units, "ns")
        rate_hz = PER_SECOND[unit] / time.step
        proposal.doubts.append(f"{time.name} is taken to be in {unit}, for {rate_hz:.3g} Hz.")
    proposal.values |= {"time_column": time.name, "time_unit": unit}
    if np.nanmin(time.numbers) / PER_SECOND[unit] > 10:
        proposal.values["running_clock"] = True
    for each in columns:
        if each.words & {"duration", "dur"} and each.numbers is not None and len({*each.cells}) > 2:
            usual = "ms" if np.nanmedian(each.numbers) > 20 else "s"
            proposal.values["duration_column"] = each.name
            proposal.values["duration_unit"] = _unit_named(each) or usual


def _unit_named(column: Column) -> str | None:
    return next((UNITS[word] for word in sorted(column.words) if word in UNITS), None)


def _add_directions(proposal: Proposal, found: list[_Found]) -> None:
    heads = sorted((each for each in found if not each.is_eye), key=lambda f: not f.words & HEAD)
    eyes = [each for each in found if each.is_eye]
    eyes.sort(key=lambda each: (each.points_deg is None, bool(each.words & {"left", "right"})))
    if not (heads or eyes):
        proposal.doubts.append("No columns look like a direction or a place.")
        return
    sides = [e for e in eyes if e.words - {"left", "right"} == eyes[0].words - {"left", "right"}]
    gazes = [
        dict(e.fields)
        for e in (sides[:2] if eyes and eyes[0].words & {"left", "right"} else eyes[:1])
    ]
    if gazes and eyes[0].points_deg is not None and (frame := _frame(eyes[0], heads)):
        gazes = [each | {"frame": frame} for each in gazes]
        proposal.doubts.append(f"Gaze is taken to be in the frame of the {frame}.")
    proposal.values |= heads[0].fields if heads else gazes.pop(0) | {"signal": "eye"}
    proposal.values |= {"eyes": gazes} if gazes else {}
    ways = [proposal.values.get(name) for name in ("angle_unit", "horizontal", "vertical", "axes")]
    proposal.doubts.append(
        f"No table tells its axes. These are taken: {'; '.join(filter(None, ways))}. Check that "
        "the traces rest on what people would look at."
    )


def _frame(eye: _Found, heads: list[_Found]) -> str | None:
    """Gaze in the head's frame stays near straight ahead, and gaze in the world near the head."""
    if IN_HEAD.search("_".join(eye.words)):
        return "head"
    if "world" in eye.words or not heads or heads[0].points_deg is None or eye.points_deg is None:
        return "world" if "world" in eye.words else None
    off_ahead, off_head = (distance_deg(eye.points_deg, e) for e in ((0, 0), heads[0].points_deg))
    return "head" if np.sum(off_ahead < off_head) >= np.sum(off_ahead > off_head) else "world"


def _named(columns: list[Column]) -> Iterator[_Found]:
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


def _unnamed(columns: list[Column]) -> Iterator[_Found]:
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


def _direction(words: set[str], parts: dict[str, Column]) -> _Found | None:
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
    is_aim = words & {"hit", "dir", "direction", "forward", *EYE} and not words & {
        "pos",
        "position",
    }
    if not (_is_unit(values) or (axes == "xyz" and is_aim)):
        return None
    fields = {f"{axis}_column": parts[axis].name for axis in axes}
    fields |= {"direction": "vector" if axes == "xyz" else "quaternion", "axes": "right, up, ahead"}
    return _Found(
        fields, words, (directions_deg if axes == "xyz" else facing_deg)(values, UNITY_AXES)
    )


def _pair(words: set[str], across: Column, along: Column, roll: Column | None = None) -> _Found:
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
        return _Found(fields | {"angle_unit": "0 to 1" if is_share else "pixels"}, words)
    is_small = reach[0] < 6.3 and reach[1] < 1.58 and not words & {"deg", "degrees", "euler"}
    fields |= UNITY_ANGLES | ({} if is_unity else {"vertical": "up from horizon"})
    fields["angle_unit"] = "radians" if is_small or "rad" in words else "degrees"
    if roll:
        fields |= {"roll_column": roll.name, "roll": "to the left"}
    points_deg = np.degrees(values) if fields["angle_unit"] == "radians" else values
    return _Found(fields, words, points_deg * (1, -1 if is_unity else 1))


def _values(parts: dict[str, Column], axes: str) -> Array:
    return np.column_stack([np.asarray(parts[axis].numbers) for axis in axes])


def _is_unit(values: Array) -> bool:
    lengths = np.linalg.norm(values, axis=1)
    return bool(np.sum(np.abs(lengths - 1) < 0.02) > 0.8 * np.sum(lengths > 0))
