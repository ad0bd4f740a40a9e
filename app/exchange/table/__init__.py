"""The plain table: one row for each sample."""

from .reading import kind_of, read
from .writing import README, write

__all__ = ["README", "kind_of", "read", "write"]
