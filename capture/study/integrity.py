"""Making sure that a stimulus's files are the ones that joined the study."""

import hashlib
from contextlib import suppress
from pathlib import Path

from ..errors import SalScopeError, explained
from ..stimuli.medium import Medium

CHECKED = Path("cache", "checked")  # holds a mark for each state of the files that has passed


def digest(medium: Medium) -> str:
    """The SHA-256 of all its files."""
    sha256 = hashlib.sha256()
    for path in medium.files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: sha256)
    return sha256.hexdigest()


def require_unchanged(medium: Medium, sha256: str, *, thorough: bool = False) -> None:
    """Files that have passed are read again only if they were touched since, or if `thorough`."""
    with explained(f"Cannot read {medium.path}", OSError):
        state = [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, medium.files)]
        name = hashlib.sha256(repr((sha256, state)).encode()).hexdigest()[:32]
        if (mark := medium.path.parents[1] / CHECKED / name).exists() and not thorough:
            return
        if digest(medium) != sha256:
            mark.unlink(missing_ok=True)
            raise SalScopeError(
                f"{medium.path} has changed since it joined the study. Put the original back."
            )
    with suppress(OSError):  # the study may be read-only
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
