"""The layout of the SalGAIL authors' AOI dataset: a text file of head fixations for each image."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.folders import portable_name
from ...capture.geometry.sphere import distance_deg
from ...capture.parallel import spread
from ...capture.reporting import track
from ...capture.trace import Trace
from ...model.attention.detection import HEAD, looks
from ...model.attention.fixations import Fixations
from ...model.attention.scenes import Scene
from ...model.sheets.files import Places
from ...model.sheets.reading import Block, read_table
from .dataset import ASIDE, ImportedTrial, Request
from .export_contents import Export, distinct_labels, save_gray
from .traces import Extent, points_of, trace_of

NAMES = ("subject", "fixation", "time", "longitude", "latitude")
COLUMNS = Places({name: place for place, name in enumerate(NAMES)}, NAMES, width=len(NAMES))
ROW_S = 0.1
MAP_SIZE_PX = (1333, 667)
STILL_DEG_PER_S = HEAD.threshold_deg_per_s / 2

README = """\
Each `<stimulus>.txt` has one row for every 100 ms of head fixation, so that longer fixations weigh
more. Its columns, separated by tabs: subject (from 1), fixation number (from 1), time in ms,
longitude, latitude. `maps/` holds the maps in gray at 1333×667, and `stimuli/` the images, if they
are included.
"""


def read(request: Request) -> Iterator[ImportedTrial]:
    for file in track(request.files(".txt"), "Reading fixations"):
        if file.stat().st_size:  # or nobody fixated
            yield from _trials(read_table(file, COLUMNS), request.is_ours)


def _trials(table: Block, is_ours: bool) -> Iterator[ImportedTrial]:
    subjects, numbers, time_ms = (table.numbers(name, complete=True) for name in NAMES[:3])
    for name, values in zip(NAMES, (subjects, numbers), strict=False):
        table.refuse((values % 1 != 0) | (values < 0), name, "is no whole number")
    points_deg = points_of(table, *NAMES[3:])
    if not is_ours:
        table.pixels("time")  # which refuses thousands separators
        (extent := Extent()).add(points_deg)
        extent.require_degrees(table.path)
    for subject in np.unique(subjects):
        own = np.flatnonzero(subjects == subject)
        is_repeated = (numbers[own] == 1).sum() > 1 and (np.diff(time_ms[own]) < 0).any()
        for rows in np.split(own, np.flatnonzero(numbers[own] == 1)[1:]) if is_repeated else [own]:
            origin = table.origin(rows[0])
            trace = trace_of(f"{subject:.0f}", time_ms[rows] / 1000, points_deg[rows])
            yield ImportedTrial(
                table.path.stem, [_held(trace, origin, is_ours)], origin, onset_s=0.0
            )


def _held(rows: Trace, origin: str, is_ours: bool) -> Trace:
    """A trace in which each row is a fixation of the same length, and nothing else is.

    The head rests on each for 100 ms, or for the rows' usual interval if that is shorter. The way
    to the next row is lost tracking, unless that one follows at once and lies close by.
    """
    time_s, points = rows.time_s, rows.points
    intervals_s = np.diff(time_s, append=np.inf)
    hold_s = ROW_S if is_ours else min(float(np.median(intervals_s)), ROW_S)
    if hold_s < 0.002:
        raise SalScopeError(f"{origin}: times must be in milliseconds, without separators.")
    steps_deg = np.append(distance_deg(points[:-1], points[1:]), np.inf)
    is_break = (intervals_s > 1.2 * hold_s) | ~(steps_deg < STILL_DEG_PER_S * intervals_s)
    end_s = np.minimum(time_s + hold_s, np.append(time_s[1:], np.inf))
    kept = np.column_stack([np.ones_like(is_break), is_break, is_break])
    kept[-1, -1] = False
    times_s = np.column_stack([time_s, end_s, end_s])
    places = np.stack([points, points, np.full_like(points, np.nan)], axis=1)
    return Trace(rows.participant, times_s[kept], places[kept])


def write(export: Export, folder: Path) -> None:
    subjects = {each.name: number for number, each in enumerate(export.manifest.participants, 1)}
    scenes, stems = export.scenes(), distinct_labels(export.stimuli, _stem)
    (folder / "maps").mkdir()

    def prepare(name: str) -> tuple[Scene, str]:
        scene = scenes[name].in_memory()
        ids = {trace.trial_id for trace in scene.traces()}
        for trial in (trial for trial in export.counted[name] if trial.id in ids):
            export.label(trial, str(subjects[trial.participant]), stems[name])
        return scene, stems[name]

    work = partial(_write_stimulus, folder, subjects)
    list(spread(lambda task: work(*task), export.counted, "Writing fixations", prepare))
    export.write_stimuli(folder, "stimuli", stems)


def _write_stimulus(folder: Path, subjects: dict[str, int], scene: Scene, stem: str) -> None:
    with (folder / f"{stem}.txt").open("w", newline="\n") as file:
        for trace in sorted(scene.traces(), key=lambda each: subjects[each.participant]):
            rows = _evenly_timed(looks(trace, scene.detector))
            line = f"{subjects[trace.participant]}\t%d\t%.0f\t%.3f\t%.3f\n"
            numbered = np.column_stack([np.arange(1, len(rows) + 1), rows])
            file.write(line * len(rows) % tuple(numbered.ravel().tolist()))
    save_gray(folder / "maps" / f"{stem}.png", scene.map(2 * MAP_SIZE_PX[1]), MAP_SIZE_PX)


def _stem(name: str) -> str:
    return f"{name}_" if name.lower() in ASIDE else portable_name(name)


def _evenly_timed(fixations: Fixations) -> Array:
    """Time in ms, longitude and latitude, once for every `ROW_S` spent fixating."""
    spent_s = np.cumsum(fixations.duration_s)
    marks_s = np.arange(ROW_S / 2, spent_s.max(initial=0), ROW_S)
    rows = spent_s.searchsorted(marks_s)
    # A sample stands for a stretch of time, in which a row has its own moment.
    moments_s = fixations.time_s[rows] + marks_s - (spent_s - fixations.duration_s)[rows]
    steps_s = np.arange(len(rows)) * ROW_S
    moments_s = np.maximum.accumulate(moments_s - steps_s) + steps_s  # at least a row apart
    return np.column_stack([moments_s * 1000, fixations.points[rows]])
