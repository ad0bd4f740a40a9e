"""The Unity Experiment Framework: a tracker's file for each trial, and `trial_results.csv`."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, track
from ...model.sheets.files import Header, first_rows, plain_name
from ...model.sheets.reading import read_table
from .dataset import ImportedTrial, Request, files_in
from .mapped import from_onset, reader_for
from .mapped_columns import blocks_of
from .mapping import Mapping
from .path_names import participant_and_stimulus
from .stimulus_files import key_of, matching_key
from .tracked_points import heads_among

RESULTS = "trial_results.csv"
TRACKER = re.compile(r"(?:(.+)_movement|movement_(.+))_T(\d+)\.csv", re.IGNORECASE)
OWN_COLUMN = re.compile(r"experiment|ppid|.*_num.*|.*_time|.*_(location_\d+|filename)")
MAPPING = Mapping(
    time_column="time",
    time_unit="s",
    horizontal_column="rot_y",
    vertical_column="rot_x",
    roll_column="rot_z",
    angle_unit="degrees",
    horizontal="right from centre",
    vertical="down from horizon",
    roll="to the left",
    running_clock=True,
)

Row = dict[str, str]


def read(request: Request) -> Iterator[ImportedTrial]:
    results_in, names = cache(_results), request.stimuli.names
    for file, number in track(_head_files(request).items(), "Reading trials"):
        session = file.absolute().parent
        session = session.parent if session.name.lower() == "trackers" else session
        who, what, onset_s = session.parent.name, participant_and_stimulus(file, names)[1], None
        if (session / RESULTS).is_file():
            rows, column = results_in(session / RESULTS, tuple(names))
            if not (row := rows.get(number)):
                raise SalScopeError(f"{session / RESULTS} has no trial {number}, as {file} is.")
            who, what = row.get("ppid") or who, row[column] if column else what
            onset_s = float(row["start_time"]) if row.get("start_time", "nan") != "nan" else None
        if what:
            label = f"{session.name} T{number}"
            trials = reader_for(request, MAPPING).trials(
                blocks_of(file, MAPPING), participant=who, stimulus=what, trial=label
            )
            yield from from_onset(trials, onset_s)
        else:
            report("message", text=f"Left out {file}: its trial names no stimulus.")


def _head_files(request: Request) -> dict[Path, int]:
    """With their trials' numbers."""
    places = [each.parent if each.name == RESULTS else each for each in request.sources]
    files = files_in(places, ".csv")
    found = {file: match for file in files if (match := TRACKER.fullmatch(file.name))}
    objects = {match[1] or match[2] for match in found.values()}
    if len(heads := heads_among(objects)) != 1:
        raise SalScopeError(
            f"{listed(request.sources)} must hold one head's files, as head_movement_T001.csv is, "
            f"and has those of {listed(sorted(objects)) or 'nothing'}. Name the head's files."
        )
    return {file: int(m[3]) for file, m in found.items() if (m[1] or m[2]) in heads}


def _results(path: Path, stimuli: tuple[str, ...]) -> tuple[dict[int, Row], str | None]:
    """Its rows by trial, and the column that names the most stimuli."""
    rows = ([*map(plain_name, row)] for row in first_rows(path))
    headings = next((row for row in rows if "trial_num" in row), [])
    table = read_table(path, Header(["trial_num"], [*filter(None, headings)]))
    texts = {name: table.texts(name) for name in table.columns}
    if "start_time" in texts:
        texts["start_time"] = table.numbers("start_time").astype(str)
    keys = set(map(key_of, stimuli))
    counts = {
        name: sum(bool(matching_key(text, keys)) for text in column)
        for name, column in texts.items()
        if not OWN_COLUMN.fullmatch(name)
    }
    column = max((name for name in counts if counts[name]), key=counts.__getitem__, default=None)
    if not column and len(stimuli) != 1:
        raise SalScopeError(
            f"No column of {path} names a stimulus. Add one, and give their folder: --stimuli."
        )
    numbers = table.numbers("trial_num", complete=True)
    return {int(n): {k: texts[k][at] for k in texts} for at, n in enumerate(numbers)}, column
