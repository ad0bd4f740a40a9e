"""Maps on disk: `<stimulus>.npy` for a still, and `.npz` with `time_s` and `maps` for a video.

A stamp follows the data, where NumPy does not look. It proves that SalScope wrote the file, and
says what a copy of it must not forget. Whoever saves the maps anew leaves it behind.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from ...capture.arrays import Array

SIMULATED = "SIMULATED.txt"  # in a folder of maps that stem from simulated viewers
STAMP = b"\nSalScope maps "
LONGEST_STAMP_BYTES = 512
FAULTS = (OSError, ValueError, TypeError, KeyError, EOFError, BadZipFile, zlib.error)
LEAST_SLACK_S = 0.5


def map_file_name(stimulus: str, is_moving: bool) -> str:
    return stimulus + (".npz" if is_moving else ".npy")


def save_maps(path: Path, time_s: Array, maps: Iterable[Array], **facts: Any) -> bool:
    """One map at a time, with `facts` in the stamp. Returns whether any is not all zeros."""
    stamp, has_content = STAMP + json.dumps(facts).encode(), False
    if path.suffix == ".npy":
        (density,) = maps
        with path.open("wb") as file:
            np.save(file, density)
            file.write(stamp)
        return bool(density.any())
    with ZipFile(path, "w") as archive:
        archive.comment = stamp
        with archive.open("time_s.npy", "w") as member:
            np.save(member, time_s)
        with archive.open("maps.npy", "w", force_zip64=True) as member:
            for number, density in enumerate(maps):
                if number == 0:
                    shape = (len(time_s), *density.shape)
                    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
                    npy.write_array_header_1_0(member, header)
                member.write(density.astype("<f4", copy=False).tobytes())
                has_content = has_content or bool(density.any())
    return has_content


def stamp_of(path: Path) -> dict[str, Any] | None:
    """The facts that it was saved with. None unless SalScope wrote it."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - LONGEST_STAMP_BYTES, 0))
        _, mark, facts = file.read().rpartition(STAMP)
        return dict(json.loads(facts)) if mark else None
    return None


def read_video_maps(path: Path, time_s: Array, duration_s: float) -> Iterator[Array]:
    """The file's map nearest to each of these rising times. It may raise any of `FAULTS`."""
    with ZipFile(path) as archive:
        with archive.open("time_s.npy") as file:
            own_s = npy.read_array(file)
        with archive.open("maps.npy") as file:
            npy.read_magic(file)
            shape, is_transposed, dtype = npy.read_array_header_1_0(file)
            if len(shape) != 3 or own_s.shape != shape[:1] or is_transposed or not all(shape):
                raise ValueError("it needs time_s (n) and maps (n × height × width, in C order)")
            _check_times(own_s, duration_s)
            start, size = file.tell(), shape[1] * shape[2] * dtype.itemsize
            last, density = -1, np.empty(0)
            for index in np.rint(np.interp(time_s, own_s, np.arange(len(own_s)))).astype(int):
                if index != last:
                    file.seek(start + int(index) * size)
                    last, density = index, np.frombuffer(file.read(size), dtype).reshape(shape[1:])
                yield density


def _check_times(own_s: Array, duration_s: float) -> None:
    steps_s = np.diff(own_s)
    if not (steps_s >= 0).all():
        raise ValueError("its times must rise")
    if not own_s[-1] <= 2 * duration_s + 2:  # as milliseconds or frame numbers would
        raise ValueError(
            f"its times run to {own_s[-1]:g}, far past the video's end. "
            "time_s must be seconds from the first frame"
        )
    slack_s = max(LEAST_SLACK_S, 1.5 * float(np.median(steps_s)) if len(steps_s) else 0)
    if own_s[0] > slack_s or not duration_s - slack_s <= own_s[-1] <= duration_s + 2 * slack_s:
        raise ValueError(
            f"its maps run from {own_s[0]:.3g} s to {own_s[-1]:.3g} s, and the video lasts "
            f"{duration_s:.3g} s"
        )
    if len(holes := np.flatnonzero(steps_s > 2 * slack_s)):
        raise ValueError(
            f"it has no map from {own_s[holes[0]]:.3g} s to {own_s[holes[0] + 1]:.3g} s"
        )
