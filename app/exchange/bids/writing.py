"""A study as a BIDS dataset: a run for each unbroken block of trials, with trials as events."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from gzip import GzipFile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ....capture.arrays import Array
from ....capture.reporting import track
from ....capture.study.records import Event, Trial
from ....capture.trace import Trace
from ....model.sheets.reading import as_cell
from ....model.sheets.writing import write_numbers
from .. import maps
from ..axes import upright_quaternions
from ..export_contents import Export, distinct_labels, file_label, session_of
from ..manifest import CHECKSUMS, FILE
from . import sidecars

LONGEST_PAUSE_S = 300  # within a run
UNKNOWN_PAUSE_S = 1

README = (
    """\
BIDS Motion. A session is a day, a run is a block of trials without a pause of over five minutes,
and each trial is a row of the run's `events.tsv`. `motion.tsv` has no header: its columns are the
rows of `channels.tsv`. It has samples only during trials, so take times from its latency channel.
Eye gaze, if recorded, is in `recording-eye1_physio.tsv.gz`, as longitude and latitude on the same
clock. `stimuli/` holds the images, if they are included, and `derivatives/maps/` the maps.

"""
    + maps.README
)


def write(export: Export, folder: Path) -> None:
    manifest = export.manifest
    subjects = distinct_labels(
        (each.name for each in manifest.participants), lambda name: re.sub("[^0-9A-Za-z]", "", name)
    )
    stems = distinct_labels((each.name for each in manifest.stimuli), file_label)
    export.write_images(folder, "stimuli", stems)
    sessions: dict[tuple[str, int], list[Trial]] = defaultdict(list)
    for trial in export.trials:
        export.label(trial, subjects[trial.participant], stems[trial.stimulus])
        sessions[subjects[trial.participant], session_of(trial)].append(trial)
    runs = _RunWriter(export)
    for (subject, day), trials in track(sessions.items(), "Writing sessions"):
        place = folder / f"sub-{subject}" / f"ses-day{day}" / "motion"
        for number, run in enumerate(_runs(trials), 1):
            stem = f"sub-{subject}_ses-day{day}_task-freeview_tracksys-hmd_run-{number:02}"
            runs.write(run, place, stem)
    _write_participants(export, subjects, folder)
    _describe(folder, "Where people look in 360° images", "raw", export)
    (derived := folder / "derivatives" / "maps").mkdir(parents=True)
    maps.write(export, derived)
    _describe(derived, "Fixation maps", "derivative", export)
    (folder / ".bidsignore").write_bytes(f"/{FILE}\n/trials.csv\n/{CHECKSUMS}\n".encode())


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
    if not ("onset_utc" in first.details and "onset_utc" in second.details):
        return None
    start, end = (datetime.fromisoformat(each.details["onset_utc"]) for each in (first, second))
    return (end - start).total_seconds()


class _RunWriter:
    def __init__(self, export: Export) -> None:
        self._export = export
        self._files = {e.name: e.file and Path(e.file).name for e in export.manifest.stimuli}
        self._events: dict[int | None, list[Event]] = defaultdict(list)
        for event in export.manifest.events:
            self._events[event.trial_id].append(event)

    def write(self, run: list[Trial], folder: Path, stem: str) -> None:
        heads, eyes, events = [], [], []
        onset_s = end_s = 0.0
        for before, trial in zip([None, *run], run, strict=False):
            head, eye = (self._export.study.trace(trial, signal) for signal in ("head", "eye"))
            if not len(head.time_s):  # gaze alone: BIDS has it beside a recording of motion
                head = Trace(eye.participant, eye.time_s, np.full_like(eye.points, np.nan))
            times_s = np.concatenate([[0], head.time_s, eye.time_s])
            if before:
                apart_s = _seconds_between(before, trial)
                wish_s = np.ceil(end_s) + UNKNOWN_PAUSE_S if apart_s is None else onset_s + apart_s
                onset_s = round(max(wish_s, end_s + 0.01), 3)
            zero_s = onset_s - times_s.min()  # an imported trial may start before its time 0
            end_s = zero_s + times_s.max()
            heads.append(self._head_columns(trial, head, zero_s))
            eyes.append([(eye.time_s + zero_s).round(9), *eye.points.T])
            events += self._event_rows(trial, onset_s, end_s - onset_s)
        time_s = np.concatenate([columns[0] for columns in heads])
        if not len(time_s):
            return
        has_positions = not all(np.isnan(columns[-1]).all() for columns in heads)
        channels = sidecars.DIRECTION_CHANNELS + sidecars.POSITION_CHANNELS * has_positions
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{stem}_motion.tsv").open("wb") as file:
            for columns in heads:
                write_numbers(file, columns[: len(channels)], "\t", "n/a")
        is_timed = all("onset_utc" in trial.details for trial in run)
        motion = sidecars.motion(_rate_hz(time_s), has_positions, is_timed)
        _write_json(folder / f"{stem}_motion.json", motion)
        _write_tsv(folder / f"{stem}_channels.tsv", [sidecars.CHANNEL_COLUMNS, *channels])
        _write_json(folder / f"{stem}_channels.json", sidecars.CHANNELS)
        header = ["onset", "duration", *sidecars.EVENTS, *["stim_file"] * self._export.with_images]
        _write_tsv(folder / f"{stem}_events.tsv", [row[: len(header)] for row in (header, *events)])
        _write_json(folder / f"{stem}_events.json", sidecars.EVENTS)
        _write_eye(eyes, folder, stem)

    def _head_columns(self, trial: Trial, head: Trace, zero_s: float) -> list[Array]:
        poses = self._export.poses(trial, len(head.time_s))
        if np.isnan(poses).all():
            poses[:, :4] = upright_quaternions(head.points)
        return [(head.time_s + zero_s).round(9), *head.points.T, *poses.T]

    def _event_rows(self, trial: Trial, onset_s: float, duration_s: float) -> list[list[Any]]:
        label, file = self._export.entries[trial.id].stimulus_label, self._files[trial.stimulus]
        rows = [[onset_s, round(duration_s, 9), "viewing", label, trial.id, trial.status, file]]
        for event in self._events[trial.id]:
            if event.time_s is not None:
                at_s = round(onset_s + event.time_s, 6)
                rows.append([at_s, 0, event.kind, None, trial.id, None, None])
        return rows


def _write_eye(trials: list[list[Array]], folder: Path, stem: str) -> None:
    time_s = np.concatenate([columns[0] for columns in trials])
    if not len(time_s):
        return
    with (
        (folder / f"{stem}_recording-eye1_physio.tsv.gz").open("wb") as file,
        GzipFile("", "wb", 1, file, mtime=0) as zipped,  # its header would hold today's date
    ):
        for columns in trials:
            write_numbers(zipped, columns, "\t", "n/a")
    sidecar = sidecars.eye(_rate_hz(time_s), float(time_s[0]))
    _write_json(folder / f"{stem}_recording-eye1_physio.json", sidecar)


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
    _write_tsv(folder / "participants.tsv", [header, *sorted(rows, key=lambda row: str(row[0]))])
    described = {column: {"Description": f"The field {name}."} for name, column in fields.items()}
    described["simulated"] = {"Description": "true for a simulated viewer, who is not a person."}
    _write_json(folder / "participants.json", described)


def _describe(folder: Path, name: str, kind: str, export: Export) -> None:
    description = {
        "Name": name + " (with simulated viewers)" * bool(export.simulated),
        "BIDSVersion": sidecars.BIDS_VERSION,
        "DatasetType": kind,
        "GeneratedBy": [{"Name": "SalScope", "Version": version("salscope")}],
    }
    _write_json(folder / "dataset_description.json", description)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_bytes(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


def _write_tsv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    def cell(value: Any) -> str:
        if isinstance(value, str):  # BIDS has no way to quote
            return as_cell(" ".join(value.replace('"', "'").split())) or "n/a"
        return "n/a" if value is None else str(value)

    path.write_bytes("".join("\t".join(map(cell, row)) + "\n" for row in rows).encode())
