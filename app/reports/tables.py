"""Rows as CSV, LaTeX or aligned text."""

import csv
from collections.abc import Mapping, Sequence
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any

from tabulate import tabulate

from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from .kinds import TABLE_KINDS
from .latex import Column, as_latex

Row = dict[str, Any]


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in TABLE_KINDS:
        raise SalScopeError(f"{path} must end in .csv or .tex.")


def write_table(rows: Sequence[Row], out: str | PathLike[str]) -> None:
    """By the file's suffix. The LaTeX table needs the package booktabs."""
    from ...model.sheets.reading import as_cell

    path = Path(out)
    check_table_path(path)
    with staged_file(path) as scratch:
        if path.suffix.lower() == ".tex":
            scratch.write_text(as_latex(_text_columns(rows)), "utf-8")
            return
        table = csv.DictWriter(buffer := StringIO(), _columns(rows))
        table.writeheader()
        for row in rows:
            table.writerow({k: as_cell(v) if isinstance(v, str) else v for k, v in row.items()})
        text = buffer.getvalue()
        scratch.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # for Excel


def field_rows(key: str, table: Mapping[str, Mapping[str, str]]) -> list[Row]:
    """Of participants or stimuli, with their names under `key`."""
    blank = dict.fromkeys((field for own in table.values() for field in own), "")
    return [{key: name, **blank, **own} | {key: name} for name, own in table.items()]


def as_text(rows: Sequence[Row]) -> str:
    columns = _text_columns(rows)
    cells = {each.heading: each.cells for each in columns}
    sides = ["left" if each.is_text else "right" for each in columns]
    return tabulate(cells, "keys", disable_numparse=True, colalign=sides)


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0:.{1 if abs(value) >= 10 else 3}f}"
    return "n/a" if value is None else " ".join(str(value).split())


def _text_columns(rows: Sequence[Row]) -> list[Column]:
    values = {name: [row.get(name) for row in rows] for name in _columns(rows)}
    return [
        Column(name, list(map(cell_text, own)), any(isinstance(each, str) for each in own))
        for name, own in values.items()
    ]


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
