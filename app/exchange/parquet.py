"""The plain table's files as Parquet, which is several times smaller and keeps the types."""

from pathlib import Path

from . import table
from .export_contents import Export

README = table.README


def write(export: Export, folder: Path) -> None:
    table.write(export, folder, ".parquet")
