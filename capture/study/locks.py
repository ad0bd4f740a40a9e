"""Lock files that let one recorder or trainer in at a time. The system frees a dead one's."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import SalScopeError

GLANCE_S = 0.1  # longer than `is_held` holds a lock in another process


def acquire(lock: Path, refusal: str) -> AbstractContextManager[object]:
    try:
        return FileLock(lock).acquire(timeout=10 * GLANCE_S)
    except Timeout:
        raise SalScopeError(refusal) from None


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=GLANCE_S):
            return False
    except Timeout:
        return True
    except OSError:  # it is read-only, so nobody writes there
        return False
