"""The plain table: one row for each sample."""

from .reading import read
from .writing import README, write

__all__ = ["README", "read", "write"]
