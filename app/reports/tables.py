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

Row = dict[str, Any]
LATEX_SIGNS = str.maketrans(
    {
        "°": r"\textdegree{}",
        "≥": r"$\geq$",
        "–": "--",
        "−": "$-$",
        "σ": r"$\sigma$",
        "χ": r"$\chi$",
        "²": r"\textsuperscript{2}",
        "[": "{[}",  # at the start of a row it would open an option of the line break before it
    }
)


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
            scratch.write_text(
                as_text(rows, "latex_booktabs").translate(LATEX_SIGNS) + "\n", "utf-8"
            )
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


def as_text(rows: Sequence[Row], layout: str = "simple") -> str:
    """In one of tabulate's layouts."""
    columns = _columns(rows)
    is_text = [any(isinstance(row.get(name), str) for row in rows) for name in columns]
    cells = [[cell_text(row.get(name)) for name in columns] for row in rows]
    sides = ["left" if each else "right" for each in is_text]
    return tabulate(cells, columns, layout, disable_numparse=True, colalign=sides)


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0:.{1 if abs(value) >= 10 else 3}f}"
    return "n/a" if value is None else " ".join(str(value).split())


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
