"""A study as plain tables: its samples, its fixations and its records."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ....capture.arrays import Array
from ....capture.parallel import spread
from ....capture.reporting import track
from ....capture.study.factors import response_times
from ....capture.study.records import Trial
from ....capture.surfaces.surface import Surface
from ....capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ....model.attention.conventions import usual_sigma
from ....model.attention.detection import Detector, fixation_events
from ....model.sheets.writing import batch_of, beside, write_records, write_rows
from ....model.statistics.measures import trial_measures
from ..export_contents import Export
from .layout import DURATION, LEADING, POSE_COLUMNS, POSITIONS, STEMS
from .records import write_record_tables

README = """\
- `samples`: a row for each sample of head direction on the sphere, or of gaze on a flat picture. An
  empty position is lost tracking. Where the headset's pose was recorded, `quat_*` and `pos_*` hold
  it, turned to the picture's axes. A row with a `duration_s` is a fixation that came with the
  recording, and starts then.
- `eye_samples`, if present: the same for eye gaze on the sphere.
- `fixations`: the onset, centre and duration of each, by the settings below. Pursuit is none.
- `measures`: each trial's fixations, saccades and area explored: the head's if it has any samples,
  or else the eyes'. Its factors and answers follow.
- `responses`, if present: each answer. `time_s` counts from the start of its session.
- `events`: what happened during the recordings; `time_s` is within the trial.
- `regions`: a row for each point of each keyframe. A circle is its centre and a point on its rim,
  and a box is two corners. On the sphere, a box runs from its first corner to the right, and a
  polygon's corners are joined by great circles. Between keyframes, points move evenly.
- `participants` and `stimuli`; `stimuli/` holds the images and videos, if they are included.
"""

TRIALS_AT_ONCE = 20

Content = list[tuple[Trial, Signal]]  # of one file of samples


class Viewing(NamedTuple):
    """A trace, how it is analysed, and the columns before and after its own."""

    trace: Trace
    detector: Detector
    sigma: float
    who: dict[str, str]
    about: dict[str, object]


def write(export: Export, folder: Path, suffix: str = ".csv") -> None:
    for stem, content in _contents(export).items():
        write_rows(folder / (stem + suffix), _sample_rows(export, content, stem + suffix))
    measures: dict[int, dict[str, Any]] = {}
    write_rows(folder / f"fixations{suffix}", _fixation_rows(export, measures))
    write_records(folder / f"measures{suffix}", LEADING[:2], list(measures.values()))
    export.write_stimuli(folder, "stimuli")
    write_record_tables(export, folder, suffix)


def trace_rows(trace: Trace, stimulus: str, **extras: object) -> pa.RecordBatch:
    leading = dict(zip(LEADING, (trace.participant, stimulus, trace.time_s), strict=True))
    positions = dict(zip(trace.surface.columns, trace.points.T, strict=True))
    return batch_of(len(trace.time_s), leading | positions | extras)


def _contents(export: Export) -> dict[str, Content]:
    """Eye gaze on the sphere has a file of its own, beside the head's."""
    contents: dict[str, Content] = {STEMS["head"]: []}
    for trial in export.trials:
        for signal, given in GIVEN_FIXATIONS.items():
            stem = STEMS[signal if export.surfaces[trial.stimulus].surrounds else "head"]
            for each in (signal, given):
                if trial.id in export.holding[each]:
                    contents.setdefault(stem, []).append((trial, each))
    return contents


def _sample_rows(export: Export, content: Content, file_name: str) -> Iterator[pa.RecordBatch]:
    has_durations = any(signal not in GIVEN_FIXATIONS for _, signal in content)
    has_poses = any(s == "head" and t.id in export.holding["pose"] for t, s in content)
    content = content or [(export.trials[0], "head")]  # for the header
    names = _position_names([export.surfaces[trial.stimulus] for trial, _ in content])
    for trial, signal in track(content, f"Writing {file_name}"):
        trace = export.study.trace(trial, signal)
        count = len(trace.time_s)
        columns = {"participant": trial.participant, "stimulus": trial.stimulus}
        values = {"time_s": trace.time_s} | _positions(names, trace.surface, trace.points)
        if has_durations:
            values[DURATION] = (
                np.full(count, np.nan) if trace.lasting_s is None else trace.lasting_s
            )
        poses = {}
        if has_poses:
            rows = export.poses(trial, count) if signal == "head" else _nothing(count, 7)
            poses = dict(zip(POSE_COLUMNS, rows.T, strict=True))
        yield batch_of(count, {**columns, **values, **_about(export, trial, trace), **poses})


def _fixation_rows(export: Export, measures: dict[int, dict[str, Any]]) -> Iterator[pa.RecordBatch]:
    """Notes each trial's `measures` as it goes."""
    trials, analysis = export.trials, export.manifest.analysis
    names = _position_names([export.surfaces[trial.stimulus] for trial in trials])

    def prepare(some: list[Trial]) -> list[Viewing]:
        viewings = []
        signals = (export.study.traces(some, given, s) for s, given in GIVEN_FIXATIONS.items())
        for trial, *both in zip(some, *signals, strict=True):
            is_moving = export.stimuli[trial.stimulus].is_moving
            for trace in [each for each in both if each] or [export.study.trace(trial)]:
                who = {"participant": trial.participant, "stimulus": trial.stimulus}
                sigma = usual_sigma(analysis, trace.surface, is_moving, trace.is_gaze)
                about = _about(export, trial, trace)
                viewings.append(Viewing(trace, export.detector(trace), sigma, who, about))
        return viewings

    size = TRIALS_AT_ONCE
    groups = [trials[first : first + size] for first in range(0, len(trials), size)]
    for table, rows in spread(partial(_analysed, names), groups, "Writing fixations", prepare):
        yield from table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)]
        for row in (row for row in rows if row["trial"] not in measures):
            answers, factors = export.answers[row["trial"]], export.factors[row["trial"]]
            given = {question: each.value for question, each in answers.items()}
            measures[row["trial"]] = beside(row | response_times(answers), factors | given)


def _analysed(names: list[str], viewings: list[Viewing]) -> tuple[pa.Table, list[dict[str, Any]]]:
    """The fixations of all, and the measures of each trial's first signal."""
    batches, measures = [], {}
    for trace, detector, sigma, who, about in viewings:
        found = fixation_events(trace, detector)
        # Not time_s, or the file would import as samples.
        times = {"onset_s": found.time_s.round(9), DURATION: found.duration_s.round(9)}
        positions = _positions(names, trace.surface, found.points)
        batches.append(batch_of(len(found), {**who, **times, **positions, **about}))
        if about["trial"] not in measures:
            measured = trial_measures(trace, detector, sigma, events=found)
            measures[about["trial"]] = who | measured | about
    return pa.Table.from_batches(batches).combine_chunks(), list(measures.values())


def _position_names(surfaces: list[Surface]) -> list[str]:
    pairs = {surface.columns for surface in surfaces}
    return [name for pair in POSITIONS.values() if pair in pairs for name in pair]


def _positions(names: list[str], surface: Surface, points: Array) -> dict[str, Array]:
    """Another surface's columns are empty."""
    own = dict(zip(surface.columns, points.astype(np.float32, copy=False).T, strict=True))
    return {name: own[name] if name in own else _nothing(len(points)) for name in names}


def _nothing(*shape: int) -> Array:
    return np.full(shape, np.nan, np.float32)


def _about(export: Export, trial: Trial, trace: Trace) -> dict[str, object]:
    return {
        "trial": trial.id,
        "status": trial.status,
        "simulated": trial.participant in export.simulated,
        "signal": "eye" if trace.is_gaze else "head",
    }
