"""The plain table: one row for each sample."""

from ..sheet_writing import write_rows
from .reading import kind_of, read
from .writing import README, trace_rows, write

__all__ = ["README", "kind_of", "read", "trace_rows", "write", "write_rows"]
