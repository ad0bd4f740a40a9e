"""Streaming the cells of a text table, whatever its separator, with the line that each is on."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from .encodings import compression_of, decoding, encoding_of

SEPARATORS = "\t;|, "  # a comma may also be a decimal one, and a space part of a name
HEADER_WITHIN_ROWS = 100
BLOCK_BYTES = 1 << 21
BLOCK_ROWS = 1 << 17
MOST_UNEVEN_ROWS = 1_000_000  # at a stretch
NUMBER_CELL = re.compile(r"\s*[+−-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")
GLUED = re.compile(r"\s*[+-]?[\d.,]*\d(true|false)\s*", re.IGNORECASE)

NumberedRows = Iterable[tuple[int, Sequence[str]]]
Columns = Iterator[tuple[dict[str, Any], Array]]  # Arrow arrays by name, and their rows' numbers


class Found(NamedTuple):
    """Where a table's data lies."""

    above: int  # rows before it
    width: int  # of the header, or else of the first row
    places: dict[str, int]  # of the wanted columns


def first_text_rows(path: Path, count: int) -> list[list[str]]:
    """Cut at the first separator that gives most of them three cells or more."""
    lines = _first_lines(path, count)[0]
    filled = [line for line in lines if line.strip()]
    for separator in SEPARATORS:
        if 2 * sum(len(_cells(line, separator)) > 2 for line in filled) >= len(filled):
            return [_cells(line, separator) for line in lines]
    return [_cells(line, SEPARATORS[0]) for line in lines]


def text_columns(path: Path, find: Callable[[NumberedRows], Found], separators: str) -> Columns:
    table, size = _recognised(path, find, separators), path.stat().st_size
    if not table:
        return
    with pa.OSFile(str(path)) as file:
        stream = pa.input_stream(file, compression_of(path))
        blocks = table.aligned(stream) if table.separator == " " else table.separated(stream)
        if size < BLOCK_BYTES:
            yield from blocks
            return
        with ThreadPoolExecutor(1) as parser:  # which keeps one block ahead
            ahead = parser.submit(next, blocks, None)
            while columns := ahead.result():
                ahead = parser.submit(next, blocks, None)
                yield columns
                report("progress", label="Reading", done=min(file.tell(), size - 1), total=size)
    report("progress", label="Reading", done=size, total=size)


def string_columns(rows: Sequence[Sequence[str]], places: dict[str, int]) -> dict[str, Any]:
    return {name: pa.array([row[at] for row in rows], pa.string()) for name, at in places.items()}


def _recognised(
    path: Path, find: Callable[[NumberedRows], Found], separators: str
) -> "_TextTable | None":
    """The separator is the one with which `find` accepts a line. None if no row follows that."""
    lines, encoding = _first_lines(path)
    separator = ""

    def candidates() -> NumberedRows:
        nonlocal separator
        for number, line in enumerate(lines):
            for separator in separators:
                yield number, _cells(line, separator)

    above, width, places = find(candidates())
    rows = [row for line in lines[above:] if any(row := _cells(line, separator))]
    if above == len(lines) < HEADER_WITHIN_ROWS:
        return None
    first = rows[0] if rows else []
    if len(first) < width:
        header = _cells(lines[above - 1], separator)
        _require_every_heading(path, header, rows, max(places.values()))
    # Programs leave out a last note that is empty. Where a number is lacking, any may be.
    ends = [row[width - 1] for row in rows if len(row) >= width]
    least = width if ends and all(map(NUMBER_CELL.fullmatch, ends)) else max(places.values()) + 1
    is_usual = len(first) >= least and not "".join(first[width:]).strip()
    usual_width = len(first) if is_usual else width
    return _TextTable(path, encoding, separator, above, width, usual_width, least, places)


def _require_every_heading(
    path: Path, header: list[str], rows: list[list[str]], last_wanted: int
) -> None:
    """If all rows lack a cell, any column may have shifted, unless later cells ran together."""
    count = max((place + 1 for place, name in enumerate(header) if name.strip()), default=0)
    if not rows or (most := max(map(len, rows))) >= count or most <= last_wanted:
        return
    if sum(bool(GLUED.fullmatch(cell)) for cell in rows[0][last_wanted + 1 :]) < count - most:
        raise SalScopeError(
            f"{path} has rows of {most} cells under {count} headings, so its columns may be "
            "shifted. Delete the heading that the rows have no cell for."
        )


def _first_lines(path: Path, count: int = HEADER_WITHIN_ROWS) -> tuple[list[str], str]:
    with pa.input_stream(path, compression_of(path)) as stream:
        head = stream.read(1 << 17)
    encoding = encoding_of(path)
    text = head.decode(encoding, "replace").replace("\0", "").removeprefix("\ufeff")
    lines = islice(io.StringIO(text, newline=None), count)
    return [line[: 1 << 16] for line in lines], encoding


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


@dataclass(frozen=True)
class _TextTable:
    path: Path
    encoding: str
    separator: str
    above: int  # rows before the data
    width: int
    usual_width: int  # other than the header's, if either ends in a separator
    least_width: int
    places: dict[str, int]

    def separated(self, stream: Any) -> Columns:
        uneven: dict[int, str] = {}  # rows of another width, by number

        def set_aside(row: Any) -> str:
            uneven[row.number] = row.text
            return "skip" if len(uneven) < MOST_UNEVEN_ROWS else "error"

        spare = [str(place) for place in range(self.width, self.usual_width)]
        wanted = list(dict.fromkeys([*map(str, self.places.values()), *spare]))
        batches = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # or rows have no numbers
                block_size=BLOCK_BYTES,
                skip_rows=self.above,
                column_names=[str(place) for place in range(self.usual_width)],
                encoding=self.encoding.removesuffix("-sig"),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.binary()),
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
        next_line = self.above + 1
        for undecoded in batches:
            with decoding(self.path, pa.ArrowInvalid):
                batch = {name: _as_text(undecoded[name]) for name in wanted}
            lines = np.arange(next_line, next_line + undecoded.num_rows + len(uneven))
            if uneven:
                lines = lines[~np.isin(lines, list(uneven))][: undecoded.num_rows]
            next_line = lines[-1] + 1 if len(lines) else next_line
            if passed := [number for number in list(uneven) if number < next_line]:
                yield self._evened([(number, uneven.pop(number)) for number in passed])
            for place in spare:
                self._require_empty(batch[place], lines)
            yield {name: batch[str(place)] for name, place in self.places.items()}, lines
        yield self._evened(list(uneven.items()))

    def aligned(self, stream: Any) -> Columns:
        """Columns between runs of spaces, which Arrow cannot read."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        lines = islice(enumerate(io.TextIOWrapper(stream, encoding), 1), self.above, None)
        while rows := list(islice(lines, BLOCK_ROWS)):
            yield self._evened(rows)

    def _evened(self, rows: list[tuple[int, str]]) -> tuple[dict[str, Any], Array]:
        """Rows of any width: fine if only empty cells make the difference."""
        table, faults, needed = [], [], max(self.places.values()) + 1
        least = self.least_width if len(rows) > 1 else needed  # one may be the last, cut off
        for number, text in rows:
            cells = _cells(text, self.separator)
            is_cut = len(cells) < least and "".join(cells).strip()
            if is_cut or "".join(cells[self.width :]).strip():
                faults.append((number, len(cells), text.strip()))
            table.append(cells + [""] * needed)
        if faults:
            number, count, text = faults[0]
            raise SalScopeError(
                f"{self.path}, line {number} has {count} cells instead of {self.width}: "
                f"{text[:80]!r}.{also_lines([fault[0] for fault in faults[1:]])}"
            )
        return string_columns(table, self.places), np.array([number for number, _ in rows], int)

    def _require_empty(self, column: Any, lines: Array) -> None:
        filled = zip(
            lines[np.asarray(column.is_valid())], column.drop_null().to_pylist(), strict=True
        )
        if line := next((line for line, cell in filled if cell.strip()), None):
            raise SalScopeError(f"{self.path}, line {line} has more than {self.width} cells.")


def _as_text(cells: Any) -> Any:
    """ASCII is UTF-8, and ten times quicker to check than one cell after another."""
    is_ascii = np.frombuffer(cells.buffers()[2], np.uint8).max(initial=0) < 128
    return cells.view(pa.string()) if is_ascii else cells.cast(pa.string())


def also_lines(numbers: Sequence[int]) -> str:
    return f" Likewise line {listed(numbers)}." if numbers else ""
