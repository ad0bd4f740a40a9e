"""JSON as a table: a list of records, records by key, lists by column, or a record a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...capture.errors import SalScopeError, explained
from .encodings import text_lines

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
LONGEST_CELL = 16  # a longer list in a record is no matrix, but a trial's samples
KEY = "\0"  # the heading of the keys, which have none of their own


def json_rows(path: Path) -> list[list[str]]:
    """The header first. Inner values are named as `head.x` and `rotation.1` are."""
    with explained(f"{path} is no JSON", ValueError, TypeError, RecursionError):
        documents = list(_documents("".join(text_lines(path))))
        found = _records(documents[0] if len(documents) == 1 else documents)
        records = [dict(_cells(each)) for each in found]
    if not records:
        raise SalScopeError(f"{path} holds no list of samples.")
    names = list({name: None for record in records for name in record})
    return [names, *([record.get(name, "") for name in names] for record in records)]


def _documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 0
    text = text.strip()
    while end < len(text):
        document, end = decoder.raw_decode(text, end)
        yield document
        while text[end : end + 1].isspace():
            end += 1


def _records(value: Any) -> list[Any]:
    """What stands beside the samples, such as a participant's ID, goes into each."""
    if isinstance(value, list):  # of samples, or of trials that hold theirs
        return [
            inner for each in value for inner in (_records(each) if _is_group(each) else [each])
        ]
    if not isinstance(value, dict):
        return []
    keyed = {key: each for key, each in value.items() if _is_time(key)}
    beside = {k: v for k, v in value.items() if k not in keyed and not isinstance(v, list | dict)}
    if 2 * len(keyed) > len(value):
        return [beside | {KEY: key, "": each} for key, each in keyed.items()]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    lists = {key: cells for key, each in value.items() if (cells := _column(each))}
    longest = max(map(len, lists.values()), default=0)
    columns = {key: each for key, each in lists.items() if len(each) == longest}
    if len(columns) > 1:
        rows = zip(*columns.values(), strict=True)
        return [beside | dict(zip(columns, row, strict=True)) for row in rows]
    inner: list[Any] = max(map(_records, value.values()), key=len, default=[])
    return [beside | (each if isinstance(each, dict) else {"": each}) for each in inner]


def _is_time(key: str) -> bool:
    return key.lstrip("-")[:1].isdecimal()


def _is_group(value: Any) -> bool:
    """Whether it holds samples, and is not one."""
    if not (isinstance(value, dict) and value):
        return False
    lists = (each for each in value.values() if isinstance(each, list))
    is_trial = any(len(each) > LONGEST_CELL for each in lists) and not _has_time(value)
    return is_trial or all(map(_is_time, value))


def _has_time(record: dict[str, Any]) -> bool:
    """As a sample with a long list of its own has, such as a face's landmarks."""
    cells = (key for key, each in record.items() if isinstance(each, str))
    return any(re.fullmatch(r"(?i)ts?|time_?(stamp)?_?[mun]?s?", key) for key in cells)


def _column(value: Any) -> list[Any]:
    """A list, or cells by their rows' numbers, as pandas writes them."""
    if isinstance(value, dict) and list(value) == [*map(str, range(len(value)))]:
        return list(value.values())
    return value if isinstance(value, list) else []


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(value, list | dict):
        yield name, "" if value is None else str(value)
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _cells(inner, f"{name}.{key}".strip("."))
