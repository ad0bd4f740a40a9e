"""Trials from plain tables: samples or fixations, as directions or as pixels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import cast

import numpy as np

from ....capture.arrays import Array, as_pairs
from ....capture.errors import SalScopeError, listed
from ....capture.reporting import report, track
from ....capture.stimuli.finding import Projection
from ....capture.surfaces.sphere import SPHERE
from ....capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ....model.sheets.files import SUFFIXES, Header
from ....model.sheets.reading import Block, stream_table
from ..axes import poses_of
from ..dataset import ImportedTrial, Request
from ..grouping import Key, Labels, RowGrouper, records_of
from ..screen_gaze import without_placeholders
from ..stimulus_files import projection_of
from ..traces import Extent, check_trace, points_of, time_order
from .layout import CHOICES, DURATION, GROUP, LEADING, POSE_COLUMNS, POSITIONS, STEMS

OTHER_DURATIONS = ("duration", "duration_ms", "fixation_duration", "fixation_duration_ms")
HEADER = Header(
    LEADING,
    ["trial", GROUP, DURATION, *OTHER_DURATIONS, *CHOICES, *POSE_COLUMNS],
    one_of=list(POSITIONS.values()),
)
# The rows' signals, from their code: 1 if they are of the eyes, and 2 if they are fixations.
SIGNALS: list[Signal] = [*GIVEN_FIXATIONS, *GIVEN_FIXATIONS.values()]

Parts = dict[Signal, tuple[str, Array]]  # by signal: where its rows start, and its samples


def read(request: Request) -> Iterator[ImportedTrial]:
    groups: dict[str, str] = {}  # by participant
    with TemporaryFile() as spill:
        grouper = RowGrouper(spill)
        names_signals = True
        for path in track(_tables(request), "Reading files"):
            names_signals &= _read_file(path, request, grouper, groups)
        trials = [list(keys) for _, keys in groupby(grouper.keys(), lambda key: key[:-1])]
        in_turn = set() if request.is_ours else grouper.in_turn()
        for keys in track(trials, "Storing trials"):
            parts = {cast(Signal, key[-1]): grouper.take(key) for key in keys}
            trial = _trial(keys[0], parts, request, groups.get(keys[0][0]), names_signals)
            yield replace(trial, is_in_turn=True) if trial.participant in in_turn else trial


def _tables(request: Request) -> list[Path]:
    """Of an export's folder, only those with samples."""
    return [
        path
        for path in request.files(*SUFFIXES)
        if not request.is_ours or path.stem in STEMS.values() or path in request.sources
    ]


def _read_file(path: Path, request: Request, grouper: RowGrouper, groups: dict[str, str]) -> bool:
    """Returns whether its rows name their signal."""
    extent, is_told, names_signals = Extent(), bool(request.signal), True
    for block in stream_table(path, HEADER):
        samples, names_signals = _samples(block), "signal" in block.columns
        if "equirectangular" in _fields(samples):
            extent.add(samples["equirectangular"])
            if DURATION in block.columns and not (names_signals or is_told):
                text = (
                    f"The fixations of {path} are read as the head's. For the eyes': --signal eye."
                )
                report("message", text=text)
                is_told = True
        grouper.add(block, _labels(block, samples, request), samples)
        if GROUP in block.columns:
            _note_groups(block, groups)
    if not request.is_ours:
        extent.require_degrees(path)
    return names_signals


def _samples(block: Block) -> Array:
    """A record for each row, with a field for each kind of position that the table has."""
    columns = {"time_s": block.numbers("time_s", complete=True)}
    for projection, pair in POSITIONS.items():
        if all(name in block.columns for name in pair):
            points = block.pixels(*pair) if projection == "flat" else points_of(block, *pair)
            columns[projection] = points
    if all(name in block.columns for name in POSE_COLUMNS):
        columns["pose"] = block.vectors(*POSE_COLUMNS)
    if DURATION in block.columns:
        columns[DURATION] = block.numbers(DURATION)
        block.refuse(columns[DURATION] < 0, DURATION, "is negative")
    else:
        _refuse_other_durations(block)
    return records_of(columns)


def _refuse_other_durations(block: Block) -> None:
    """One that changes from row to row is each fixation's, and not the trial's."""
    for name in (each for each in OTHER_DURATIONS if each in block.columns):
        if 2 * np.count_nonzero(np.diff(block.encoded(name)[0])) > len(block):
            raise SalScopeError(
                f"{block.path} seems to list fixations. Give their {name} in seconds, in a column "
                f"named {DURATION}."
            )


def _fields(samples: Array) -> tuple[str, ...]:
    return samples.dtype.names or ()


def _labels(block: Block, samples: Array, request: Request) -> dict[str, Labels]:
    named = (name for name in ("participant", "stimulus", "trial") if name in block.columns)
    labels: dict[str, Labels] = {name: block.labels(name) for name in named}
    for name in CHOICES:
        labels[name] = _choices(block, name), list(CHOICES[name])
    signals = _choices(block, "signal", request.signal)
    if DURATION in _fields(samples):
        signals = signals + 2 * ~np.isnan(samples[DURATION])
    return labels | {"signal": (signals, list(SIGNALS))}


def _choices(block: Block, name: str, default: str | None = None) -> Array:
    """Each row's place among a column's choices; a single one if there is no such column."""
    allowed = CHOICES[name]
    if name not in block.columns:
        return np.array(allowed.index(default or allowed[0]))
    codes, texts = block.labels(name)
    places = np.array([allowed.index(t) if t in allowed else -1 for t in map(str.lower, texts)])
    block.refuse((places < 0)[codes], name, f"is none of {listed(allowed)}")
    return np.asarray(places[codes])


def _note_groups(block: Block, groups: dict[str, str]) -> None:
    (people, names), (codes, values) = block.labels("participant"), block.encoded(GROUP)
    for row in np.unique(people.astype(np.int64) * len(values) + codes, return_index=True)[1]:
        name, value = names[people[row]], values[codes[row]]
        if value and groups.setdefault(name, value) != value:
            raise SalScopeError(
                f"{block.origin(row)}: {name} is in the group {value}, and elsewhere in "
                f"{groups[name]}. A participant has one group, and an ID of their own."
            )


def _trial(
    key: Key, parts: Parts, request: Request, group: str | None, names_signals: bool
) -> ImportedTrial:
    participant, stimulus, label, status, simulated, _ = key
    if not request.is_ours:
        _require_durations(parts)
    projection = _projection(stimulus, parts, request)
    medium = request.stimuli.medium(stimulus, projection)
    traces: list[Trace] = []
    poses = None
    for signal in (each for each in SIGNALS if each in parts):
        origin, rows = parts[signal]
        if projection not in _fields(rows):
            raise SalScopeError(f"{origin} has no columns {listed(POSITIONS[projection])}.")
        rows = rows[time_order(rows["time_s"], rows[projection])]
        is_fixation = signal not in GIVEN_FIXATIONS
        if projection == "flat" and not names_signals:  # a head is only on a virtual screen
            signal = "fixation" if is_fixation else "eye"
        if any(each.signal == signal for each in traces):
            raise SalScopeError(f"{origin}: on a flat picture, each table needs a signal column.")
        points = as_pairs(rows[projection]).copy().view(np.float32)
        if projection == "flat" and not request.is_ours:
            points = without_placeholders(points)
        lasting_s = rows[DURATION] if is_fixation else None
        surface = medium.surface if medium else SPHERE
        traces.append(Trace(participant, rows["time_s"], points, signal, lasting_s, surface))
        if medium and not (request.is_ours or is_fixation):
            check_trace(traces[-1], origin)
        if signal == "head" and "pose" in _fields(rows):
            poses = poses_of(rows["time_s"], rows["pose"])
    return ImportedTrial(
        stimulus,
        traces,
        next(iter(parts.values()))[0],
        label,
        projection,
        simulated=simulated == "true",
        status="complete" if status == "complete" else "interrupted",
        channels={"pose": poses},
        fields={GROUP: group} if group else {},
    )


def _require_durations(parts: Parts) -> None:
    """A few rows without one, in a list of fixations, are no samples."""
    for signal, given in GIVEN_FIXATIONS.items():
        if signal in parts and given in parts:
            (origin, rows), (_, fixations) = parts[signal], parts[given]
            if DURATION in _fields(rows) and len(rows) < len(fixations):
                raise SalScopeError(f"{origin}: {DURATION} is missing.")


def _projection(stimulus: str, parts: Parts, request: Request) -> Projection:
    """By the columns that there are, or those that are filled, or else by the stimulus."""
    fields = _fields(rows := next(iter(parts.values()))[1])
    given = [each for each in POSITIONS if each in fields]
    if len(given) > 1:
        given = [each for each in given if not np.isnan(rows[each]).all()] or given
    if len(given) > 1 and (medium := request.stimuli.medium(stimulus)):
        return projection_of(medium.surface)
    return given[0]
