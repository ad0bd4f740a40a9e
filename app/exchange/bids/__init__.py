"""BIDS Motion, with eye tracking as physiological recordings."""

from .reading import read
from .writing import README, write

__all__ = ["README", "read", "write"]
