"""Finding a mapping's columns in a table, also those that are parts of a cell."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, explained
from ...model.sheets.files import Header, Places, Wanted, plain_name
from ...model.sheets.reading import Block, stream_table
from .mapping import Mapping

PART = re.compile(r"(.+)#([1-4])")
CLOCK_TIME = (
    r"^\s*(?:(?P<day>\d{4}-\d\d-\d\d)[T ])?(?P<h>\d\d?):(?P<m>\d\d):(?P<s>\d\d(?:[.,]\d+)?)"
    r"(?:Z|[+-][\d:]+)?\s*$"
)
BRACKETS = "()[]{}<> "


def blocks_of(path: Path, mapping: Mapping) -> Iterator[Block]:
    parts = [found for name in _numeric(mapping) if (found := PART.fullmatch(name))]
    for block in stream_table(path, columns_of(mapping)):
        cells = {name: split_cells(block.columns[name]) for name in {each[1] for each in parts}}
        more = {each[0]: _part(cells[each[1]], int(each[2])) for each in parts}
        yield replace(block, columns=block.columns | more)


def columns_of(mapping: Mapping) -> Wanted:
    if len(set(numeric := _numeric(mapping))) < len(numeric):
        raise SalScopeError("Time and each part of the direction need a column of their own.")
    flags = [mapping.on_stimulus_column, *(each.valid_column for each in (mapping, *mapping.eyes))]
    numeric = [*dict.fromkeys(PART.sub(r"\1", name) for name in numeric)]
    names = [*numeric, *label_columns(mapping).values(), *filter(None, flags)]
    if mapping.has_header:
        spellings = {letters_of(name): name for name in names}
        return Header(names, spelling=lambda heading: spellings.get(letters_of(heading), ""))
    if not all(name.isdecimal() and int(name) > 0 for name in names):
        raise SalScopeError("Without a header, the mapping must give columns by number, from 1.")
    return Places({name: int(name) - 1 for name in names}, numeric)


def letters_of(heading: str) -> str:
    """`CaptureTime` and `Capture time` are the same."""
    return plain_name(heading).replace("_", "")


def label_columns(mapping: Mapping) -> dict[str, str]:
    roles = ("participant", "stimulus", "trial")
    return {role: name for role in roles if (name := getattr(mapping, f"{role}_column"))}


def clock_times_s(block: Block, name: str) -> Array | None:
    """Of a column such as 2024-01-31T10:00:00.250 or 10:00:00.250. None for any other."""
    text = pc.cast(block.columns[name][:1], pa.string())
    if not pc.match_substring_regex(text, CLOCK_TIME)[0].as_py():
        return None
    found = pc.extract_regex(pc.cast(block.columns[name], pa.string()), CLOCK_TIME)
    block.refuse(np.asarray(found.is_null()), name, "is no time of day")
    day, hours, minutes, seconds = (np.array(each.to_pylist()) for each in found.flatten())
    with explained(f"{block.path}: {name} has a date that is none", ValueError):
        days = np.where(day == "", "1970-01-01", day).astype("datetime64[D]").astype(float)
    whole_minutes = (24 * days + hours.astype(int)) * 60 + minutes.astype(int)
    return np.asarray(60 * whole_minutes + np.char.replace(seconds, ",", ".").astype(float))


def split_cells(column: pa.Array) -> pa.Array:
    """Each as a list. A comma is a decimal one where something else parts the numbers."""
    text = pc.utf8_trim(pc.cast(column, pa.string()).fill_null(""), BRACKETS)
    is_spaced = pc.any(pc.match_substring_regex(text, r"[\s;]")).as_py()
    return pc.split_pattern_regex(text, r"[,;]?\s+|;" if is_spaced else ",")


def _part(lists: pa.Array, number: int) -> pa.Array:
    return pc.list_slice(lists, number - 1, number, return_fixed_size_list=True).values


def _numeric(mapping: Mapping) -> list[str]:
    names = [mapping.time_column, mapping.duration_column, mapping.roll_column]
    names += [name for each in (mapping, *mapping.eyes) for name in each.columns()]
    return [name for name in names if name]
