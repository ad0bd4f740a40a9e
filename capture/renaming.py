"""Renames that outlast another program's hold on a file, as Windows needs."""

import shutil
import time
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

PAUSES_S = (0.05, 0.1, 0.25, 0.5, 1, 1, 2)


def rename(source: Path, target: Path) -> Path:
    """`Path.replace`, tried for five seconds: a virus scanner or a reader soon lets go."""
    for pause_s in PAUSES_S:
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(pause_s)
    return source.replace(target)


def deliver(source: Path, target: Path) -> Path:
    """Rename finished work, or else copy it, as what is held can still be read.

    Returns where it is: at `target`, or beside it under a number if that cannot be replaced.
    """
    with suppress(PermissionError):
        return rename(source, target)
    numbered = (target.with_stem(f"{target.stem} ({number})") for number in count(2))
    place = next(path for path in chain([target], numbered) if not path.exists())
    try:
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, place)
    except BaseException:  # half a copy would pass for the whole
        shutil.rmtree(place) if place.is_dir() else place.unlink(missing_ok=True)
        raise
    return place
