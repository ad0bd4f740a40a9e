"""Proposing a mapping from a table's headings and values. A person has to confirm it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import distance_deg
from .clocks import PER_SECOND, are_ticks
from .dataset import tables_in
from .direction_columns import HEAD, SIDES, Candidate, by_headings, by_values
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


@dataclass
class Proposal:
    values: dict[str, Any] = field(default_factory=dict)  # fields of a `Mapping`
    doubts: list[str] = field(default_factory=list)  # what the table itself cannot tell

    def mapping(self) -> Mapping:
        """Raises if too little was found."""
        if not {"time_column", "direction"} <= self.values.keys():
            raise SalScopeError(f"No mapping can be proposed. {' '.join(self.doubts)}")
        return Mapping(**self.values)


def propose_mapping(source: str | PathLike[str], stimuli: Collection[str] = ()) -> Proposal:
    """From the top of a file, or of a folder's first. `stimuli` are the names to look for."""
    columns, has_header = glance_at(tables_in([Path(source)])[0])
    proposal = Proposal({} if has_header else {"has_header": False})
    _add_labels(proposal, columns, stimuli)
    _add_time(proposal, [each for each in columns if each.name not in proposal.values.values()])
    rest = [each for each in columns if each.name not in proposal.values.values()]
    _add_directions(proposal, list(by_headings(rest) if has_header else by_values(rest)))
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


def _add_directions(proposal: Proposal, found: list[Candidate]) -> None:
    heads = sorted((each for each in found if not each.is_eye), key=lambda f: not f.words & HEAD)
    eyes = [each for each in found if each.is_eye]
    eyes.sort(key=lambda each: (each.points_deg is None, bool(each.words & SIDES)))
    if not (heads or eyes):
        proposal.doubts.append("No columns look like a direction or a place.")
        return
    sides = [e for e in eyes if e.words - SIDES == eyes[0].words - SIDES]
    gazes = [dict(e.fields) for e in (sides[:2] if eyes and eyes[0].words & SIDES else eyes[:1])]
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


def _frame(eye: Candidate, heads: list[Candidate]) -> str | None:
    """Gaze in the head's frame stays near straight ahead, and gaze in the world near the head."""
    if IN_HEAD.search("_".join(eye.words)):
        return "head"
    if "world" in eye.words or not heads or heads[0].points_deg is None or eye.points_deg is None:
        return "world" if "world" in eye.words else None
    off_ahead, off_head = (distance_deg(eye.points_deg, e) for e in ((0, 0), heads[0].points_deg))
    return "head" if np.sum(off_ahead < off_head) >= np.sum(off_ahead > off_head) else "world"
