"""360VidStr's aggregated dataset: a file for each video, with a row of times, and then a row of
pitch and a row of yaw for each viewer, in radians.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.reporting import track
from ...model.sheets.encodings import text_lines
from ...model.sheets.reading import Block
from .dataset import ImportedTrial, Request
from .path_names import bare
from .traces import check_trace, trace_of


def read(request: Request) -> Iterator[ImportedTrial]:
    for file in track(request.files(".txt"), "Reading videos"):
        rows = [(n, line) for n, line in enumerate(text_lines(file), 1) if line.strip(" \t\n,;")]
        if len(rows) < 3 or len(rows) % 2 == 0:
            raise SalScopeError(f"{file} must have a row of times, and two rows for each viewer.")
        time_s = _row(file, *rows[0]).numbers("a value", complete=True)
        for viewer, pair in enumerate(zip(rows[1::2], rows[2::2], strict=True), 1):
            pitch, yaw = (_row(file, *each) for each in pair)
            if not len(pitch) == len(yaw) <= len(time_s):
                raise SalScopeError(
                    f"{pitch.origin()}: {len(pitch)} pitches and {len(yaw)} yaws do not fit "
                    f"{len(time_s)} times."
                )
            trace = trace_of(f"viewer{viewer}", time_s[: len(yaw)], _points_deg(pitch, yaw))
            check_trace(trace, pitch.origin())
            yield ImportedTrial(bare(file).name, [trace], pitch.origin(), onset_s=0.0)


def _row(file: Path, number: int, line: str) -> Block:
    line = line.strip(" \t\n,;")
    cells = re.split(r"\s*;\s*|,?\s+" if re.search(r"[\s;]", line) else ",", line)
    return Block(file, {"a value": pa.array(cells)}, np.full(len(cells), number))


def _points_deg(pitch: Block, yaw: Block) -> Array:
    lat_deg, lon_deg = (np.degrees(row.numbers("a value")) for row in (pitch, yaw))
    if (np.abs(lat_deg) > 90.5).any():
        raise SalScopeError(f"{pitch.origin()} is no row of pitches in radians.")
    return np.column_stack([wrap_lon_deg(lon_deg), lat_deg.clip(-90, 90)])
