"""The top of a table that nobody has described: its headings, and what its columns hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...capture.arrays import Array
from ...model.sheets.files import first_rows, plain_name
from ...model.sheets.reading import NO_NUMBER
from ...model.sheets.text import NUMBER_CELL
from .mapped_columns import split_cells

ROWS = 2000


@dataclass(frozen=True)
class Column:
    name: str  # as a mapping calls it
    words: frozenset[str]  # of its heading
    cells: list[str]

    @cached_property
    def numbers(self) -> Array | None:
        """None unless most filled cells hold one."""
        values = np.array([number_in(cell) for cell in self.cells])
        filled = sum(cell.lower() not in NO_NUMBER for cell in self.cells)
        return values if 2 * np.count_nonzero(~np.isnan(values)) > filled else None

    @cached_property
    def step(self) -> float:
        """By which it usually rises, if it hardly ever falls; else 0."""
        steps = np.diff([] if self.numbers is None else self.numbers)
        rises = steps[steps > 0]
        is_rising = len(rises) > max(4 * int(np.sum(steps < 0)), len(steps) / 10)
        return float(np.median(rises)) if is_rising else 0.0


def number_in(cell: str) -> float:
    is_number = NUMBER_CELL.fullmatch(cell)
    return float(cell.replace(",", ".").replace("−", "-")) if is_number else np.nan


def split_header(rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The headings, if there are any, and the rows of data. A title or units are neither."""
    counts = (sum(bool(NUMBER_CELL.fullmatch(cell)) for cell in cells) for cells in rows)
    first = next((number for number, count in enumerate(counts) if count >= 2), 1)
    data = [cells for cells in rows[first:] if any(cells)]
    least = max(3, len(data[0]) // 2 if data else 0)
    above = (cells for cells in reversed(rows[:first]) if sum(map(bool, cells)) >= least)
    worded = (cells for cells in above if not any(map(NUMBER_CELL.fullmatch, cells)))
    return [cell.strip() for cell in max(worded, key=lambda row: len({*row}), default=[])], data


def glance_at(path: Path) -> tuple[list[Column], bool]:
    """Its columns, and whether it has a header."""
    headings, data = split_header(first_rows(path, ROWS))
    cells = [[cell.strip() for cell in each] for each in zip_longest(*data, fillvalue="")]
    if not headings:
        return [Column(str(n), frozenset(), each) for n, each in enumerate(cells, 1)], False
    pairs = zip(headings, cells, strict=False)
    return [each for name, own in pairs if name for each in _unpacked(name, own)], True


def _unpacked(name: str, cells: list[str]) -> Iterator[Column]:
    """A column of cells such as `(0.1, 0.7, 0.0)` is one for each number."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    words = frozenset({"l": "left", "r": "right"}.get(w, w) for w in plain_name(spaced).split("_"))
    if (whole := Column(name, words, cells)).numbers is None:
        parts = zip_longest(*split_cells(pa.array(cells)).to_pylist(), fillvalue="")
        columns = [
            Column(f"{name}#{number}", words | {axis}, list(part))
            for number, (axis, part) in enumerate(zip("xyzw", parts, strict=False), 1)
        ]
        if len(columns) > 1 and all(each.numbers is not None for each in columns):
            yield from columns
            return
    if found := re.fullmatch(r".+\.([1-4])", name):  # an item of a JSON list
        whole = Column(name, words - {found[1]} | {"xyzw"[int(found[1]) - 1]}, cells)
    yield whole
