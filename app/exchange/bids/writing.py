"""A study as a BIDS dataset: a run for each unbroken block of trials, with trials as events."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from isal.igzip import IGzipFile

from ....capture.arrays import Array
from ....capture.parallel import threaded
from ....capture.reporting import track
from ....capture.study.credits import USUAL_TITLE
from ....capture.study.records import Event, Trial
from ....capture.surfaces.surface import SurfaceName
from ....capture.trace import GIVEN_FIXATIONS, Trace
from ....model.sheets.writing import numbers_text
from .. import maps
from ..axes import upright_quaternions
from ..clocks import Span, spans_of, whole
from ..export_choice import day_of
from ..export_contents import Export, distinct_labels, file_label
from ..manifest import CHECKSUMS, FILE, seconds_between
from . import sidecars
from .tables import write_json, write_phenotypes, write_tsv

LONGEST_PAUSE_S = 300  # within a run
UNKNOWN_PAUSE_S = 1
USUAL_TASK = "freeview"

Columns = list[list[Array]]  # of each trial
_as_tsv = partial(numbers_text, separator="\t", missing="n/a")

README = (
    """\
BIDS. A session is a day, a run is a block of trials without a pause of over five minutes, and each
trial is a row of the run's `events.tsv`. Runs in a headset are under `motion/`. `motion.tsv` has
no header: its columns are the rows of `channels.tsv`. It has samples only during trials, so take
times from its latency channel. Runs at a screen, and those with nothing but fixations, are
under `beh/`. Eye gaze, if recorded, is in `recording-eye1_physio.tsv.gz`, on the same clock.
Fixations that came with a recording are events. `stimuli/` holds the images and videos, if they
are included, and `derivatives/maps/` the maps. A trial's factors and answers are columns of its
event, and the other answers are under `phenotype/`.

"""
    + maps.README
)


def write(export: Export, folder: Path) -> None:
    people = export.manifest.participants
    subjects = distinct_labels((each.name for each in people), _alphanumeric)
    tasks = {trial.id: _task_of(export.factors[trial.id]) for trial in export.trials}
    task_labels = distinct_labels(tasks.values(), _alphanumeric)
    stems = distinct_labels(export.stimuli, file_label)
    export.write_stimuli(folder, "stimuli", stems)
    sessions: dict[tuple[str, int], list[Trial]] = defaultdict(list)
    for trial in export.trials:
        export.label(trial, subjects[trial.participant], stems[trial.stimulus])
        sessions[trial.participant, day_of(trial)].append(trial)
    runs = _RunWriter(export)
    for (name, day), trials in track(sessions.items(), "Writing sessions"):
        place = folder / f"sub-{subjects[name]}" / f"ses-day{day}"
        alike = defaultdict(list)
        for trial in trials:
            alike[export.surfaces[trial.stimulus].name, tasks[trial.id]].append(trial)
        blocks = (run for some in alike.values() for run in _runs(some))
        for number, run in enumerate(blocks, 1):
            task = tasks[run[0].id]
            stem = f"sub-{subjects[name]}_ses-day{day}_task-{task_labels[task]}"
            runs.write(run, place, stem, number, task)
    _write_participants(export, subjects, folder)
    write_phenotypes(export, {name: subjects[name] for name, _ in sessions}, folder)
    _describe(folder, export.credits.title or USUAL_TITLE, "raw", export)
    (derived := folder / "derivatives" / "maps").mkdir(parents=True)
    maps.write(export, derived)
    _describe(derived, "Fixation maps", "derivative", export)
    (folder / ".bidsignore").write_bytes(f"/{FILE}\n/trials.csv\n/{CHECKSUMS}\n".encode())


def _alphanumeric(name: str) -> str:
    return re.sub("[^0-9A-Za-z]", "", name)


def _task_of(factors: dict[str, str]) -> str:
    given = (value for name, value in factors.items() if name.casefold() == "task")
    return next(given, "").strip() or USUAL_TASK


def _runs(trials: list[Trial]) -> Iterator[list[Trial]]:
    run = [trials[0]]
    for trial in trials[1:]:
        apart_s = _seconds_between(run[-1], trial) or 0
        if not 0 <= apart_s <= run[-1].details.get("duration_s", 0) + LONGEST_PAUSE_S:
            yield run
            run = []
        run.append(trial)
    yield run


def _seconds_between(first: Trial, second: Trial) -> float | None:
    """From onset to onset, if they are known."""
    return seconds_between(*(each.details.get("onset_utc", "") for each in (first, second)))


class _RunWriter:
    def __init__(self, export: Export) -> None:
        self._export = export
        self._files = {e.name: e.file and Path(e.file).name for e in export.manifest.stimuli}
        self._events: dict[int | None, list[Event]] = defaultdict(list)
        for event in export.manifest.events:
            self._events[event.trial_id].append(event)
        factors = dict.fromkeys(name for t in export.trials for name in export.factors[t.id])
        asked = dict.fromkeys(name for t in export.trials for name in export.answers[t.id])
        self._factors = distinct_labels(factors, lambda name: f"factor_{file_label(name)}")
        self._questions = distinct_labels(asked, file_label)
        self._described = sidecars.factors_and_answers(self._factors, self._questions)

    def write(self, run: list[Trial], session: Path, stem: str, number: int, task: str) -> None:
        surface = self._export.surfaces[run[0].stimulus]
        heads, eyes, events = self._columns(run)
        has_motion = any(len(columns[0]) for columns in heads)
        folder = session / ("motion" if has_motion else "beh")
        folder.mkdir(parents=True, exist_ok=True)
        stem += f"_tracksys-hmd_run-{number:02}" if has_motion else f"_run-{number:02}"
        if has_motion:
            is_timed = all("onset_utc" in trial.details for trial in run)
            _write_motion(heads, folder / stem, task, surface.name, is_timed)
        _write_eye(eyes, folder / stem, task, surface.name)
        described = sidecars.events(surface.name, any(sidecars.COORDINATES[0] in e for e in events))
        described = described | self._described
        header = ["onset", "duration", *described]
        if self._export.with_stimuli:
            header.append("stim_file")
        write_tsv(folder / f"{stem}_events.tsv", [header, *([*map(e.get, header)] for e in events)])
        write_json(
            folder / f"{stem}_events.json",
            sidecars.task(task) | {sidecars.SURFACE: surface.name} | described,
        )

    def _columns(self, run: list[Trial]) -> tuple[Columns, Columns, list[dict[str, Any]]]:
        """Of the head and of the eyes, and the events, all on the run's clock."""
        heads, eyes, events = [], [], []
        onset_s = end_s = 0.0
        signals = (self._export.traces(run, signal) for signal in GIVEN_FIXATIONS)
        for before, trial, head, eye in zip([None, *run], run, *signals, strict=False):
            if (
                not len(head.time_s) and self._export.surfaces[trial.stimulus].surrounds
            ):  # gaze goes beside some motion
                head = Trace(eye.participant, eye.time_s, np.full_like(eye.points, np.nan))
            given = [t for s in GIVEN_FIXATIONS.values() if (t := self._export.trace(trial, s))]
            span = whole([Span(0, 0), *spans_of([head, eye, *given])])
            if before:
                apart_s = _seconds_between(before, trial)
                wish_s = np.ceil(end_s) + UNKNOWN_PAUSE_S if apart_s is None else onset_s + apart_s
                onset_s = round(max(wish_s, end_s + 0.01), 3)
            onset_s = round(onset_s - span.start_s, 9)  # an imported trial may start before 0
            end_s = onset_s + span.end_s
            heads.append(self._head_columns(trial, head, onset_s))
            eyes.append([(eye.time_s + onset_s).round(9), *eye.points.T])
            events += self._event_rows(trial, onset_s, span, given)
        return heads, eyes, sorted(events, key=lambda event: event["onset"])

    def _head_columns(self, trial: Trial, head: Trace, zero_s: float) -> list[Array]:
        poses = self._export.poses(trial, len(head.time_s))
        if np.isnan(poses).all():
            poses[:, :4] = upright_quaternions(head.in_degrees().points)
        return [(head.time_s + zero_s).round(9), *head.points.T, *poses.T]

    def _event_rows(
        self, trial: Trial, onset_s: float, span: Span, fixations: list[Trace]
    ) -> list[dict[str, Any]]:
        def row(kind: str, time_s: float, duration_s: float, **more: object) -> dict[str, Any]:
            times = {"onset": round(onset_s + time_s, 9), "duration": round(duration_s, 9)}
            return {**times, "trial_type": kind, "trial": trial.id, **more}

        about: dict[str, object] = {
            "stimulus": self._export.entries[trial.id].stimulus_label,
            "status": trial.status,
            "stim_file": self._files[trial.stimulus],
            "lead": round(0 - span.start_s, 9),
        }
        for name, value in self._export.factors[trial.id].items():
            about[self._factors[name]] = value
        for name, answer in self._export.answers[trial.id].items():
            columns = sidecars.answer_columns(self._questions[name])
            about |= zip(columns, (answer.value, answer.response_time_s), strict=True)
        rows = [row("viewing", 0, span.end_s, **about)]
        rows += [row(e.kind, e.time_s, 0) for e in self._events[trial.id] if e.time_s is not None]
        for trace in fixations:
            assert trace.lasting_s is not None
            for time_s, lasting_s, point in zip(
                trace.time_s.tolist(), trace.lasting_s.tolist(), trace.points, strict=True
            ):
                known = [None if np.isnan(value) else value for value in point]
                place = dict(zip(sidecars.COORDINATES, known, strict=True))
                rows.append(row(trace.signal, time_s, lasting_s, **place))
        return rows


def _write_motion(
    trials: Columns, stem: Path, task: str, surface: SurfaceName, is_timed: bool
) -> None:
    has_positions = not all(np.isnan(columns[-1]).all() for columns in trials)
    channels = list(sidecars.DIRECTION_CHANNELS[surface])
    if has_positions:
        channels += sidecars.POSITION_CHANNELS
    with Path(f"{stem}_motion.tsv").open("wb") as file:
        file.writelines(threaded(_as_tsv, (columns[: len(channels)] for columns in trials)))
    rate_hz = _rate_hz(np.concatenate([columns[0] for columns in trials]))
    motion = sidecars.motion(rate_hz, has_positions, is_timed)
    write_json(Path(f"{stem}_motion.json"), sidecars.task(task) | motion)
    write_tsv(Path(f"{stem}_channels.tsv"), [sidecars.CHANNEL_COLUMNS, *channels])
    write_json(Path(f"{stem}_channels.json"), sidecars.CHANNELS)


def _write_eye(trials: Columns, stem: Path, task: str, surface: SurfaceName) -> None:
    time_s = np.concatenate([columns[0] for columns in trials])
    if not len(time_s):
        return
    with (
        Path(f"{stem}_recording-eye1_physio.tsv.gz").open("wb") as file,
        # Without `mtime`, its header would hold today's date.
        IGzipFile("", "wb", 1, file, mtime=0) as zipped,  # type: ignore[no-untyped-call]
    ):
        zipped.writelines(threaded(_as_tsv, trials))
    sidecar = sidecars.eye(surface, _rate_hz(time_s), float(time_s[0]))
    write_json(Path(f"{stem}_recording-eye1_physio.json"), sidecars.task(task) | sidecar)


def _rate_hz(time_s: Array) -> float:
    intervals_s = np.diff(time_s)
    intervals_s = intervals_s[intervals_s > 0]
    return round(1 / float(np.median(intervals_s)), 2) if len(intervals_s) else 1.0


def _write_participants(export: Export, subjects: dict[str, str], folder: Path) -> None:
    people = export.manifest.participants
    # BIDS fixes the values of columns such as age and sex, and fields are free text.
    fields = distinct_labels(
        dict.fromkeys(name for each in people for name in each.fields),
        lambda name: f"field_{file_label(name)}",
    )
    rows = [
        [f"sub-{label}", str(each.simulated).lower(), *map(each.fields.get, fields)]
        for each in people
        if (folder / f"sub-{(label := subjects[each.name])}").exists()
    ]
    header = ["participant_id", "simulated", *fields.values()]
    write_tsv(folder / "participants.tsv", [header, *sorted(rows, key=lambda row: str(row[0]))])
    described = {column: {"Description": f"The field {name}."} for name, column in fields.items()}
    described["simulated"] = {"Description": "true for a simulated viewer, who is not a person."}
    write_json(folder / "participants.json", described)


def _describe(folder: Path, name: str, kind: str, export: Export) -> None:
    description: dict[str, Any] = {
        "Name": f"{name} (with simulated viewers)" if export.simulated else name,
        "BIDSVersion": sidecars.BIDS_VERSION,
        "DatasetType": kind,
        "GeneratedBy": [{"Name": "SalScope", "Version": version("salscope")}],
    }
    given = {"Authors": export.credits.authors, "License": export.credits.licence}
    description |= {key: value for key, value in given.items() if value}
    write_json(folder / "dataset_description.json", description)
