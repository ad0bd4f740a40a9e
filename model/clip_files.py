"""A clip's maps as `<stimulus>.npz`, written and read one map at a time."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from ..capture.arrays import Array
from ..capture.errors import explained


def save_clip_maps(path: Path, time_s: Array, maps: Iterable[Array]) -> bool:
    """`time_s` (n) and `maps` (n × height × width). Returns whether any is not all zeros."""
    has_content = False
    with ZipFile(path, "w") as archive:
        with archive.open("time_s.npy", "w") as file:
            np.save(file, time_s)
        with archive.open("maps.npy", "w", force_zip64=True) as file:
            for number, density in enumerate(maps):
                if number == 0:
                    shape = (len(time_s), *density.shape)
                    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
                    npy.write_array_header_1_0(file, header)
                file.write(density.astype("<f4", copy=False).tobytes())
                has_content = has_content or bool(density.any())
    return has_content


def read_clip_maps(path: Path, time_s: Array) -> Iterator[Array]:
    """The file's map nearest to each of these rising times, which span the clip."""
    faults = (OSError, ValueError, TypeError, KeyError, EOFError, BadZipFile, zlib.error)
    with explained(f"Cannot use the maps {path}", *faults), ZipFile(path) as archive:
        with archive.open("time_s.npy") as file:
            own_s = npy.read_array(file)
        with archive.open("maps.npy") as file:
            npy.read_magic(file)
            shape, is_transposed, dtype = npy.read_array_header_1_0(file)
            if len(shape) != 3 or own_s.shape != shape[:1] or is_transposed or not all(shape):
                raise ValueError("it needs time_s (n) and maps (n × height × width, in C order)")
            if not (np.diff(own_s) >= 0).all():
                raise ValueError("its times must rise")
            if not own_s[-1] <= 2 * time_s[-1] + 2:  # as milliseconds or frame numbers would
                raise ValueError(
                    f"its times run to {own_s[-1]:g}, far past the clip's end. "
                    "time_s must be seconds from the first frame"
                )
            start, size = file.tell(), shape[1] * shape[2] * dtype.itemsize
            last, density = -1, np.empty(0)
            for index in np.rint(np.interp(time_s, own_s, np.arange(len(own_s)))).astype(int):
                if index != last:
                    file.seek(start + int(index) * size)
                    last, density = index, np.frombuffer(file.read(size), dtype).reshape(shape[1:])
                    if not (np.isfinite(density).all() and density.min() >= 0):
                        raise ValueError("its values must be finite, and none negative")
                yield density
