"""Which of a BIDS dataset's files belong together: a run's sidecars, its head and its events."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from ....capture.errors import SalScopeError, explained
from ....capture.reporting import report
from ....model.sheets.files import Header
from ....model.sheets.reading import read_table
from ..tracked_points import heads_among

RUN_ENTITIES = ("sub", "ses", "task", "run")


def companions(file: Path, suffix: str) -> list[Path]:
    """The files of a kind that apply to a recording by BIDS's inheritance, the nearest last."""
    if not (found := _inherited(file, suffix)):
        raise SalScopeError(f"{file} has no {suffix} to go with it.")
    return found


def read_sidecar(file: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in companions(file, suffix):
        with explained(f"Cannot read {path}", OSError, ValueError, TypeError):
            merged |= json.loads(path.read_bytes())
    return merged


def with_a_head(files: list[Path]) -> list[Path]:
    """Without the tracking systems that follow only hands or other things."""
    points = {file: _turning_points(file) for file in files}
    heads = heads_among(set().union(*points.values()))
    kept = [file for file in files if points[file] & heads]
    if kept and (others := {_entities(f).get("tracksys", f.name) for f in {*files} - {*kept}}):
        report("message", text=f"Left out, as it tracks no head: {', '.join(sorted(others))}.")
    return kept or files


def events_of(file: Path) -> tuple[Path, float]:
    """A recording's events, and when it starts on their clock. They may be another modality's."""
    if own := _inherited(file, "events.tsv"):
        return own[-1], 0.0
    session = file.absolute().parents[1]
    others = [p for p in sorted(session.glob("*/*_events.tsv")) if _run_of(p) == _run_of(file)]
    if not others:
        raise SalScopeError(f"{file} has no events.tsv to go with it.")
    starts = _starts(session)
    for path in others:
        if _stem(path) in starts and _stem(file) in starts:
            return path, (starts[_stem(file)] - starts[_stem(path)]).total_seconds()
    raise SalScopeError(
        f"The events of {file} are in {others[0]}, on another recording's clock. Give both "
        "recordings an acq_time in scans.tsv."
    )


def _inherited(file: Path, suffix: str) -> list[Path]:
    entities = set(file.name.split("_")[:-1])
    return [
        path
        for folder in reversed(file.absolute().parents[: 3 + ("_ses-" in file.name)])
        for path in sorted(folder.glob(f"*{suffix}"), key=lambda path: len(path.name))
        if set(path.name.split("_")) - entities == {suffix}
    ]


def _turning_points(file: Path) -> set[str]:
    table = read_table(companions(file, "channels.tsv")[-1], Header(["type", "tracked_point"]))
    pairs = zip(table.texts("type"), table.texts("tracked_point"), strict=True)
    return {point for kind, point in pairs if kind.upper() == "ORNT"}


def _entities(file: Path) -> dict[str, str]:
    return dict(part.partition("-")[::2] for part in file.name.split("_")[:-1])


def _run_of(file: Path) -> list[str | None]:
    return [_entities(file).get(name) for name in RUN_ENTITIES]


def _stem(file: Path) -> tuple[str, str]:
    """What a recording and its events have in common."""
    return file.parent.name, file.name.rpartition("_")[0]


def _starts(session: Path) -> dict[tuple[str, str], datetime]:
    starts = {}
    for path in session.glob("*_scans.tsv"):
        table = read_table(path, Header(["filename"], ["acq_time"]))
        for name, time in zip(table.texts("filename"), table.texts("acq_time"), strict=True):
            if time not in ("", "n/a"):
                with explained(f"{path} has an acq_time that is no date and time", ValueError):
                    starts[_stem(Path(name))] = datetime.fromisoformat(time.removesuffix("Z"))
    return starts
