"""A table's cells as labels and numbers. Whatever is refused is named by its line."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from .files import Header, Wanted, read_columns
from .text import also_lines

MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none"]
# What else stands for no number: in EyeLink, SPSS, R, pandas, databases and .NET's languages.
NO_NUMBER = [*MISSING, ".", "-", "<na>", "nat", "nil", "(null)", "\\n", "na_real_", "n/d", "k.a."]
NO_NUMBER += ["missing", "<missing>", "undefined", "n. def.", "neun", "non numérique", "非数字"]
NO_NUMBER += ["не число", "no es un número", "non un numero reale", "nie jest liczbą", "epäluku"]
# #DIV/0! in any language, 1.#QNAN, kinds of NaN and of infinity, n.a., and mere punctuation.
ERROR_VALUE = r"(?i)^(#[^\d#]|[+-]?1[.,]#|Err:\d|[+-]?[qs]?nan([qs]?$|\s?\()|[+−-]?∞$"
ERROR_VALUE += r"|[+-]?inf(inity)?$|n\.\s?[ad]\.?$|[-–—.*?_]+$)"
LARGEST = 1e37  # programs write the largest float, as they do infinity, where they have no value
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
THOUSANDS = r"^\s*[+−-]?[1-9][.,]\d{3}\s*$"
INVISIBLE = dict.fromkeys([0, 0x200B, 0xFEFF])
FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")
FORMULA_START = re.compile(r"^(?='*[=+\-@\t\r])")


def as_cell(text: str) -> str:
    """Keep a spreadsheet from running text as a formula. `Block.labels` undoes this."""
    return FORMULA_START.sub("'", text)


@lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """Without the differences that nobody can see: kinds of space, and the coding of accents."""
    return " ".join(unicodedata.normalize("NFC", text).translate(INVISIBLE).split())


@dataclass(frozen=True)
class Block:
    """Some rows of a table, none of them empty."""

    path: Path
    columns: dict[str, Any]  # Arrow arrays
    lines: Array  # each row's number in the file, from 1

    def __len__(self) -> int:
        return len(self.lines)

    def origin(self, row: int = 0) -> str:
        """Where a row stands, for messages."""
        return f"{self.path}, line {self.lines[row]}"

    def rows(self, chosen: Array) -> "Block":
        """By mask or by index."""
        pick = pc.filter if chosen.dtype == bool else pc.take
        columns = {name: pick(column, chosen) for name, column in self.columns.items()}
        return Block(self.path, columns, self.lines[chosen])

    def labels(self, name: str) -> tuple[Array, list[str]]:
        """A text column as codes and the labels that they stand for. No cell may be empty."""
        codes, texts = self.encoded(name)
        if "" in texts:
            self.refuse(np.array([not text for text in texts])[codes], name, "is empty")
        return codes, texts

    def texts(self, name: str) -> Array:
        """A text column that may have empty cells, or be missing."""
        if name not in self.columns:
            return np.full(len(self), "", object)
        codes, texts = self.encoded(name)
        return np.asarray(np.array(texts, object)[codes])

    def file_names(self, name: str) -> Array:
        """As `texts`, with one spelling for those that differ only in letter case."""
        codes, texts = self.encoded(name)
        spellings = {text.casefold(): text for text in texts}
        return np.asarray(np.array([spellings[text.casefold()] for text in texts], object)[codes])

    def numbers(self, name: str, *, complete: bool = False) -> Array:
        """A numeric column, with NaN for a missing value unless it must be `complete`."""
        column = self.columns[name]
        if pa.types.is_temporal(column.type):
            raise SalScopeError(f"{self.path}: {name} holds dates or times, not plain numbers.")
        try:
            pc.cast(column[:100], pa.float64())  # a failing cast of it all would be slow
            values = pc.cast(column, pa.float64(), safe=False)
        except pa.ArrowInvalid:
            values = self._tidied(name)
        numbers: Array = values.to_numpy(zero_copy_only=False)
        if not -LARGEST < numbers.min(initial=0) <= numbers.max(initial=0) < LARGEST:
            is_endless = np.abs(numbers) >= LARGEST
            self.refuse(is_endless & complete, name, "is no number")
            self.refuse(np.isnan(numbers) & complete, name, "is missing")
            return np.where(is_endless, np.nan, numbers)
        return numbers

    def vectors(self, *names: str) -> Array:
        """Numeric columns side by side."""
        return np.column_stack([self.numbers(name) for name in names])

    def pixels(self, *names: str) -> Array:
        """As `vectors`, but a column whose only fractions look like 1,312 means thousands."""
        values = self.vectors(*names)
        for name, is_split in zip(names, values.T % 1 > 0, strict=True):
            if is_split.any() and pa.types.is_string((column := self.columns[name]).type):
                looks_so = _flags(pc.match_substring_regex(column.filter(is_split), THOUSANDS))
                self.refuse(is_split & looks_so.all(), name, "has a thousands separator")
        return values

    def refuse(self, is_bad: Array, name: str, reason: str) -> None:
        """Name these rows, if there are any."""
        if is_bad.any():
            cell = self.columns[name][int(is_bad.argmax())].as_py()
            shown = f" {str(cell)[:80]!r}" if cell not in (None, "") else ""
            first, *others = self.lines[is_bad].tolist()
            name = f"column {name}" if name.isdecimal() else name
            raise SalScopeError(
                f"{self.path}, line {first}: {name}{shown} {reason}.{also_lines(others)}"
            )

    def encoded(self, name: str) -> tuple[Array, list[str]]:
        """As `labels`, but cells may be empty."""
        cells = pc.cast(self.columns[name], pa.string()).fill_null("")
        is_new = np.append(True, _flags(pc.not_equal(cells[1:], cells[:-1])))[: len(cells)]
        starts = np.flatnonzero(is_new)  # a label mostly stands in many rows in a row
        encoded = cells.take(starts).dictionary_encode()
        texts = [FORMULA_GUARD.sub("", tidy(text)) for text in encoded.dictionary.to_pylist()]
        return encoded.indices.to_numpy().repeat(np.diff(starts, append=len(cells))), texts

    def _tidied(self, name: str) -> Any:
        text = pc.utf8_trim_whitespace(pc.cast(self.columns[name], pa.string()))
        text = pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(NO_NUMBER)), None, text)
        with suppress(pa.ArrowInvalid):
            pc.cast(text[:100], pa.float64())
            return pc.cast(text, pa.float64())
        text = pc.if_else(pc.match_substring_regex(text, ERROR_VALUE), None, text)
        if pc.any(pc.match_substring(text, ".")).as_py():
            has_comma = _flags(pc.match_substring(text, ","))
            self.refuse(has_comma, name, "has a comma, in a column with decimal points")
        text = pc.replace_substring(pc.replace_substring(text, ",", "."), "−", "-")
        with suppress(pa.ArrowInvalid):
            return pc.cast(text, pa.float64())
        self.refuse(_flags(pc.invert(pc.match_substring_regex(text, NUMBER))), name, "is no number")
        raise SalScopeError(f"{self.path}: {name} holds more than numbers.")


def read_blocks(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Block]:
    """Stream a table. Its header may have any letter case and order, and a title above it."""
    return stream_table(path, Header(required, optional))


def stream_table(path: Path, wanted: Wanted) -> Iterator[Block]:
    for columns, lines in read_columns(path, wanted):
        is_empty = np.ones(len(lines), bool)
        for column in columns.values():
            if is_empty.any():
                is_empty &= _is_blank(column)
        if not is_empty.all():
            block = Block(path, columns, lines)
            yield block.rows(~is_empty) if is_empty.any() else block


def read_table(path: Path, wanted: Wanted) -> Block:
    """All rows at once, in the file's order. There must be some."""
    blocks = list(stream_table(path, wanted))
    if not blocks:
        raise SalScopeError(f"{path} has no rows below its header.")
    columns = {
        name: pa.concat_arrays([block.columns[name] for block in blocks])
        for name in blocks[0].columns
    }
    lines = np.concatenate([block.lines for block in blocks])
    return Block(path, columns, lines).rows(np.argsort(lines, kind="stable"))


def _is_blank(column: Any) -> Array:
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return _flags(column.is_null())
    text = pc.cast(column, pa.string())
    is_empty = pc.equal(pc.binary_length(text), pa.scalar(0, pa.int32()))
    return _flags(pc.or_(is_empty, pc.ascii_is_space(text)).fill_null(True))


def _flags(booleans: Any) -> Array:
    return np.asarray(booleans.fill_null(False).to_numpy(zero_copy_only=False))
