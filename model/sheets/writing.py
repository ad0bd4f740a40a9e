"""Writing tables: CSV in which users' text stays text, or Parquet."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...capture.arrays import Array
from ...capture.parallel import threaded
from .reading import as_cell

ROWS_PER_ROW_GROUP, ROWS_AT_ONCE = 1 << 19, 1 << 14


def batch_of(length: int, columns: Mapping[str, object]) -> pa.RecordBatch:
    """Of arrays, in which NaN is an empty cell, and of single values that every row repeats."""

    def column(value: object) -> pa.Array:
        if isinstance(value, np.ndarray):
            return _with_nulls(value)
        return pa.repeat(_scalar(value), length)

    return pa.record_batch([column(value) for value in columns.values()], list(columns))


@lru_cache(maxsize=4096, typed=True)  # finding a value's type takes longer than repeating it
def _scalar(value: object) -> pa.Scalar:
    return pa.scalar(as_cell(value) if isinstance(value, str) else value)


def write_rows(path: Path, batches: Iterable[pa.RecordBatch]) -> None:
    """In the format that the suffix names."""
    batches = iter(batches)
    first = next(batches)
    batches = chain([first], batches)
    if path.suffix.lower() == ".parquet":
        from pyarrow.parquet import ParquetWriter

        labels = [each.name for each in first.schema if not pa.types.is_floating(each.type)]
        with ParquetWriter(path, first.schema, compression="zstd", use_dictionary=labels) as writer:
            for group in _joined(batches, ROWS_PER_ROW_GROUP):
                writer.write_table(group)
        return
    with path.open("wb") as file:
        header = io.StringIO()  # Arrow would quote every name
        csv.writer(header, lineterminator="\n").writerow(map(as_cell, first.schema.names))
        file.write(header.getvalue().encode())
        file.writelines(threaded(_as_csv, _joined(batches, ROWS_AT_ONCE)))


def _joined(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """In pieces of `size` rows, or up to twice as many."""
    group, rows = [], 0
    for batch in batches:
        for first in range(0, len(batch), size):
            group.append(batch.slice(first, size))
            if (rows := rows + len(group[-1])) >= size:
                yield pa.Table.from_batches(group)
                group, rows = [], 0
    if group:
        yield pa.Table.from_batches(group)


def _as_csv(rows: pa.Table | pa.RecordBatch, **options: Any) -> pa.Buffer:
    text = pa.BufferOutputStream()
    options |= {"include_header": False, "batch_size": ROWS_AT_ONCE}
    pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(**options))
    return text.getvalue()


def write_arrow(path: Path, table: pa.Table) -> None:
    """In a CSV file, text that a spreadsheet would run gets a leading apostrophe."""
    columns = [column.combine_chunks() for column in table.columns]
    for place, column in enumerate(columns):
        if pa.types.is_string(column.type) and path.suffix.lower() != ".parquet":
            coded = column.dictionary_encode()
            cells = pa.array(map(as_cell, coded.dictionary.to_pylist()), pa.string())
            columns[place] = cells.take(coded.indices)
    write_rows(path, [pa.record_batch(columns, table.column_names)])


def write_records(path: Path, names: Sequence[str], records: Sequence[Mapping[str, Any]]) -> None:
    """A small table, with a column for each of `names` and for every other key."""
    names = list(dict.fromkeys(chain(names, *records)))
    columns = [pa.array([_cell(each.get(name)) for each in records]) for name in names]
    write_rows(path, [pa.record_batch(columns, names)])


def beside(columns: Mapping[str, Any], factors: Mapping[str, Any]) -> dict[str, Any]:
    """Both. A factor that has a column's name gets `_factor` after it."""
    return {**columns, **{f"{n}_factor" if n in columns else n: v for n, v in factors.items()}}


def numbers_text(columns: Iterable[Array], separator: str, missing: str) -> pa.Buffer:
    """Rows of numbers, each with all the digits that it needs."""
    texts = [_with_nulls(column).cast(pa.string()) for column in columns]
    texts = [column.fill_null(missing) if column.null_count else column for column in texts]
    rows = pa.record_batch(texts, [""] * len(texts))
    return _as_csv(rows, delimiter=separator, quoting_style="none")


def _with_nulls(numbers: Array) -> pa.Array:
    is_missing = np.isnan(numbers)
    return pa.array(numbers, mask=is_missing if is_missing.any() else None)


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value)
    return as_cell(value) if isinstance(value, str) else value
