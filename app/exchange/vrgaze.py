"""vrGaze (Robertson Lab): one file for each participant, without a header.

A row is the scene, date, clock, time, pitch, yaw and roll, and then the eyes. Their columns
become angles by the formulas of vrGazeCore, for its headsets.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.reporting import track
from ...model.sheets.files import Places, first_rows
from ...model.sheets.reading import Block, read_table
from ...model.sheets.text import NUMBER_CELL
from .dataset import ImportedTrial, Request, require_one_folder_each
from .mapped import reader_for
from .mapped_points import between_eyes
from .mapping import Direction, Mapping

HEAD = Mapping(
    has_header=False,
    stimulus_column="1",
    ignored_stimuli="*sanityTarget*",  # the calibration target between scenes
    time_column="4",
    time_unit="s",
    running_clock=True,
    horizontal_column="6",
    vertical_column="5",
    roll_column="7",
    angle_unit="degrees",
    horizontal="right from centre",
    vertical="down from horizon",
    roll="to the left",
)
GAZE = Direction(
    horizontal_column="right",
    vertical_column="up",
    angle_unit="degrees",
    horizontal="right from centre",
    vertical="up from horizon",
    frame="head",
)
# Each eye's x, y and confidence, by the number of columns. With 18, x and y are a direction's.
BINOCULAR = [("8", "9", "12"), ("10", "11", "13")]
EYES = {7: [], 10: [("8", "9", "10")], 13: BINOCULAR, 14: BINOCULAR}
EYES[18] = [("15", "16", "12"), ("17", "18", "13")]
LEAST_CONFIDENCE, FARTHEST_DEG = 0.25, 50  # as vrGazeCore's filters have them


def read(request: Request) -> Iterator[ImportedTrial]:
    files = request.files(".txt")
    require_one_folder_each(files, lambda file: file.stem)
    for file in track(files, "Reading files"):
        width = _width(file)
        places = {str(place + 1): place for place in range(width)}
        table, mapping = read_table(file, Places(places, ["4", "5", "6"], width)), HEAD
        if width == 14:
            reason = "seems to turn the scene. Import it through a mapping, with turn_deg"
            table.refuse(np.abs(table.numbers("14")) > 0, "14", reason)
        if EYES[width] and not np.isnan(gaze_deg := _gaze_deg(table, width)).all():
            more = dict(zip(GAZE.columns(), map(pa.array, gaze_deg.T), strict=True))
            table, mapping = replace(table, columns=table.columns | more), HEAD.changed(eyes=[GAZE])
        yield from reader_for(request, mapping).trials([table])


def _width(file: Path) -> int:
    for row in first_rows(file):
        if len(row) > 6 and NUMBER_CELL.fullmatch(row[3]):
            filled = max(place + 1 for place, cell in enumerate(row) if cell.strip())
            if width := next((each for each in (len(row), filled) if each in EYES), None):
                return width
    raise SalScopeError(f"{file} has no rows of 7, 10, 13, 14 or 18 cells, as vrGaze writes them.")


def _gaze_deg(table: Block, width: int) -> Array:
    eyes = [
        np.where(table.numbers(sure)[:, None] >= LEAST_CONFIDENCE, table.vectors(x, y), np.nan)
        for x, y, sure in EYES[width]
    ]
    places = between_eyes(eyes, are_angles=False)
    if width == 18:  # Vive Pro Eye, in 3D
        radians = np.arcsin(places.clip(-1, 1)) * (-90 / 75, 1)
    elif 2 * np.sum(places < 0.25) > np.sum(~np.isnan(places)):  # Vive Pro Eye, from −1 to 1
        radians = np.arctan(places / 2 / 0.55) * (2 * 75 / 90, 2)
    else:  # Pupil Labs in a DK2, from 0 to 1
        radians = np.arctan((places - (0.5, 0.505)) / 0.8) * (2 * 90 / 100, 2)
    gaze_deg = np.degrees(radians)
    return np.where((np.abs(gaze_deg) <= FARTHEST_DEG).all(axis=1)[:, None], gaze_deg, np.nan)
