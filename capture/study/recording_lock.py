"""The lock that lets one recorder at a time into a study. The system frees it if that dies."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import SalScopeError

LOCK = "recording.lock"


def acquire(folder: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(folder / LOCK).acquire(timeout=1)
    except Timeout:
        raise SalScopeError(f"{folder} is already being recorded.") from None


def is_held(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with FileLock(folder / LOCK, timeout=0.1):
            return False
    except Timeout:
        return True
