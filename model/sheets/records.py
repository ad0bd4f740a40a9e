"""JSON as a table: a list of records, records by key, lists by column, or a record a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...capture.errors import SalScopeError, explained
from .encodings import text_lines

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
KEY = "\0"  # the heading of the keys, which have none of their own


def json_rows(path: Path) -> list[list[str]]:
    """The header first. Inner values are named as `head.x` and `rotation.1` are."""
    with explained(f"{path} is no JSON", ValueError, RecursionError):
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
    if not isinstance(value, dict):
        return value if isinstance(value, list) else []
    if value and all(key.lstrip("-")[:1].isdecimal() for key in value):
        return [{KEY: key, "": each} for key, each in value.items()]
    beside = {key: each for key, each in value.items() if not isinstance(each, list | dict)}
    lists = {key: each for key, each in value.items() if isinstance(each, list)}
    longest = max(map(len, lists.values()), default=0)
    columns = {key: each for key, each in lists.items() if len(each) == longest}
    if len(columns) > 1:
        rows = zip(*columns.values(), strict=True)
        return [beside | dict(zip(columns, row, strict=True)) for row in rows]
    inner: list[Any] = max(map(_records, value.values()), key=len, default=[])
    return [beside | (each if isinstance(each, dict) else {"": each}) for each in inner]


def _cells(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if not isinstance(value, list | dict):
        yield name, "" if value is None else str(value)
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from _cells(inner, f"{name}.{key}".strip("."))
