"""Finding a table's columns in a text file, a workbook, Parquet or JSON, as people save them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ...capture.errors import SalScopeError, explained, listed
from ...capture.reporting import report
from .encodings import decoding
from .records import JSON_SUFFIXES, KEY, json_rows
from .text import (
    BLOCK_ROWS,
    HEADER_WITHIN_ROWS,
    NUMBER_CELL,
    SEPARATORS,
    Columns,
    Found,
    NumberedRows,
    first_text_rows,
    string_columns,
    text_columns,
)

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".parquet", *WORKBOOKS)


def plain_name(heading: str) -> str:
    """`Time (s)` and `# TIME-S` are both `time_s`."""
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


@dataclass(frozen=True)
class Header:
    """The columns to look for, by name. A title may stand above them."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    spelling: Callable[[str], str] = plain_name
    one_of: Sequence[Sequence[str]] = ((),)  # sets of columns, of which one must be whole
    separators: ClassVar[str] = SEPARATORS

    def find(self, path: Path, rows: NumberedRows) -> Found:
        choices = [[*self.required, *some] for some in self.one_of]
        missing = choices[0]
        for number, cells in rows:
            names = [self.spelling(cell) for cell in cells]
            absent = ([name for name in choice if name not in names] for choice in choices)
            if missing := min(missing, *absent, key=len):
                continue
            known = dict.fromkeys(chain(*choices, self.optional))
            wanted = [name for name in known if name in names]
            if twice := [name for name in wanted if names.count(name) > 1]:
                raise SalScopeError(f"{path} has more than one column {listed(twice)}.")
            return Found(number + 1, len(cells), {name: names.index(name) for name in wanted})
        needed = "; or ".join(map(listed, choices))
        raise SalScopeError(
            f"{path} has no column {listed(missing)}. Its header must name {needed}."
        )


@dataclass(frozen=True)
class Places:
    """The columns to take, by place from 0. Rows before `numeric` holds a number are a title."""

    places: dict[str, int]
    numeric: Sequence[str]
    width: int | None = None  # of every row, where the format fixes it
    separators: ClassVar[str] = SEPARATORS

    def find(self, path: Path, rows: NumberedRows) -> Found:
        needed = max(self.places.values()) + 1
        for number, cells in rows:
            numbers = (NUMBER_CELL.fullmatch(cells[self.places[name]]) for name in self.numeric)
            if len(cells) >= needed and (any(numbers) or not self.numeric):
                if self.width and (len(cells) < self.width or "".join(cells[self.width :]).strip()):
                    raise SalScopeError(
                        f"{path}, line {number + 1} has {len(cells)} cells instead of {self.width}."
                    )
                return Found(number, len(cells), self.places)
        raise SalScopeError(f"{path} has no rows of {self.width or needed} cells with numbers.")


Wanted = Header | Places


def read_columns(path: Path, wanted: Wanted) -> Columns:
    suffix = path.suffix.lower()
    with _reading(path):
        if suffix == ".parquet":
            yield from _parquet(path, wanted)
        elif suffix in WORKBOOKS:
            yield from _workbook(path, wanted)
        elif suffix in JSON_SUFFIXES:
            yield from _json(path, wanted)
        else:
            yield from text_columns(path, lambda rows: wanted.find(path, rows), wanted.separators)


def first_rows(path: Path, count: int = HEADER_WITHIN_ROWS) -> list[list[str]]:
    """The top of a table as text, for a person to choose columns from."""
    with _reading(path):
        if path.suffix.lower() == ".parquet":
            from pyarrow.parquet import ParquetFile

            with ParquetFile(path) as file:
                batches = islice(file.iter_batches(count), 1)
                rows = [row.values() for batch in batches for row in batch.to_pylist()]
                return [file.schema_arrow.names, *([_text_of(cell) for cell in r] for r in rows)]
        if path.suffix.lower() in WORKBOOKS:
            return max(_sheets(path, count).values(), key=len)
        if path.suffix.lower() in JSON_SUFFIXES:
            return _with_key_named(json_rows(path))[:count]
        return first_text_rows(path, count)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise SalScopeError(f"{path} {'is no file' if path.exists() else 'does not exist'}.")
    with (
        explained(f"Cannot read the table {path}", OSError, csv.Error, pa.ArrowException),
        decoding(path),
    ):
        yield


def _sheets(path: Path, most_rows: int | None = None) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    with (
        explained(f"Cannot read the workbook {path}", CalamineError),
        CalamineWorkbook.from_path(path) as book,
    ):
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, most_rows)
            sheets[name] = [[*map(_text_of, row)] for row in rows]
    return sheets


def _workbook(path: Path, wanted: Wanted) -> Columns:
    """From every sheet that has the columns."""
    sheets, faults = _sheets(path), {}
    for name, rows in sheets.items():
        try:
            above, _, places = wanted.find(path, enumerate(rows[:HEADER_WITHIN_ROWS]))
        except SalScopeError as fault:
            faults[name] = fault
        else:
            yield string_columns(rows[above:], places), np.arange(above, len(rows)) + 1
    if len(faults) == len(sheets):
        raise faults[max(faults, key=lambda name: len(sheets[name]))]
    if names := [name for name in faults if sheets[name]]:
        report("message", text=f"Left out the sheet {listed(names)} of {path}: it lacks a column.")


def _json(path: Path, wanted: Wanted) -> Columns:
    """Keys stand for the one column that the records lack."""
    rows = json_rows(path)
    lacking = []
    if isinstance(wanted, Header):
        lacking = [*set(wanted.required) - set(map(wanted.spelling, rows[0]))]
    rows = _with_key_named(rows, *lacking[: len(lacking) == 1])
    above, _, places = wanted.find(path, enumerate(rows[:HEADER_WITHIN_ROWS]))
    yield string_columns(rows[above:], places), np.arange(above, len(rows))


def _with_key_named(rows: list[list[str]], name: str = "") -> list[list[str]]:
    name = name or ("key" if "time" in map(plain_name, rows[0]) else "time")
    return [[name if each == KEY else each for each in rows[0]], *rows[1:]]


def _parquet(path: Path, wanted: Wanted) -> Columns:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        stored = file.schema_arrow.names
        places = wanted.find(path, enumerate(first_rows(path))).places
        done = 0
        for batch in file.iter_batches(BLOCK_ROWS, columns=[stored[at] for at in places.values()]):
            columns = {name: batch[stored[place]] for name, place in places.items()}
            yield columns, np.arange(batch.num_rows) + done + 1
            done += batch.num_rows
            report("progress", label="Reading", done=done, total=file.metadata.num_rows)


def _text_of(cell: object) -> str:
    """A workbook holds the ID 7 as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
