"""Folders that appear whole or not at all, and names that any system can give them."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from .errors import SalScopeError, listed
from .renaming import deliver
from .study.database import DATABASE, STIMULI

SCRATCH = ".salscope-"
LEAST_FREE_BYTES = 1 << 20
UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
DEVICE_NAME = re.compile(r"(con|prn|aux|nul|con(in|out)\$|(com|lpt)[0-9¹²³]) *", re.IGNORECASE)


def portable_name(name: str) -> str:
    """The name, changed as little as makes it a visible file's stem on Windows too."""
    stem, dot, rest = UNPORTABLE.sub("_", name).partition(".")
    return f"{stem}_{dot}{rest}" if DEVICE_NAME.fullmatch(stem) else stem + dot + rest


def is_vacant(folder: Path) -> bool:
    """Whether nothing is at this path, or only a folder that is empty but for our scratch."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name.startswith(SCRATCH) for path in folder.iterdir())


@contextmanager
def staged(folder: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a scratch folder whose content moves into `folder` if the block succeeds.

    Files that are already there are overwritten only with `replace`.
    """
    folder = folder.absolute()
    home = next(path for path in (folder, *folder.parents) if path.exists())
    if not home.is_dir():
        raise SalScopeError(f"{home} is a file, where a folder is needed.")
    with _scratch_in(home) as scratch:
        yield scratch
        names = sorted(path.name for path in scratch.iterdir())
        taken = [name for name in names if (folder / name).exists()]
        if taken and not replace:
            raise SalScopeError(f"{folder} already holds {listed(taken)}. Choose another folder.")
        if kept := [name for name in taken if _is_of_a_study(folder.resolve() / name)]:
            raise SalScopeError(
                f"{folder / kept[0]} is a part of a study, and is never overwritten. "
                "Choose another name."
            )
        folder.parent.mkdir(parents=True, exist_ok=True)
        moves = {folder / n: scratch / n for n in names} if folder.exists() else {folder: scratch}
        places = {target: deliver(source, target) for target, source in moves.items()}
        if held := [target for target, place in places.items() if place != target]:
            raise SalScopeError(
                f"Cannot replace {listed(held)}: it is open in another program, or read-only. "
                f"The new one is saved as {listed(places[target].name for target in held)}."
            )


def clear_scratch(home: Path) -> list[Path]:
    """Erase what killed processes left in a folder. Returns what is in use, or cannot go."""
    remaining = []
    for left in home.glob(f"{SCRATCH}*/content"):
        try:
            with FileLock(left.parent / "lock", timeout=0):
                shutil.rmtree(left)
            shutil.rmtree(left.parent, ignore_errors=True)
        except OSError:  # a timeout is one too: its owner lives
            remaining.append(left.parent)
    return remaining


def _is_of_a_study(path: Path) -> bool:
    """Whether it is a study's database, or lies among its stimuli."""
    homes = (each.parent for each in path.parents if each.name == STIMULI)
    return path.name == DATABASE or any((home / DATABASE).exists() for home in homes)


@contextmanager
def _scratch_in(home: Path) -> Iterator[Path]:
    """Locked while in use, so that what a killed process left can be told and cleared away."""
    clear_scratch(home)
    own = home / f"{SCRATCH}{uuid4().hex[:8]}"
    try:
        own.mkdir()
        with FileLock(own / "lock"):
            (own / "content").mkdir()
            yield own / "content"
    except OSError as error:
        if error.filename and SCRATCH not in str(error.filename):  # a file that was being read
            raise
        is_full = shutil.disk_usage(home).free < LEAST_FREE_BYTES
        reason = "the disk is full" if is_full else error.strerror or error
        raise SalScopeError(f"Cannot write in {home}: {reason}.") from error
    finally:
        shutil.rmtree(own, ignore_errors=True)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds."""
    if path.is_dir():
        raise SalScopeError(f"{path} is a folder, where a file name is needed.")
    with staged(path.parent, replace=True) as scratch:
        yield scratch / path.name
