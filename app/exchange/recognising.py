"""Telling a source's format from its layout. Axes and units then come with the format."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...capture.errors import SalScopeError
from ...capture.stimuli.listing import ALL_SUFFIXES
from ...capture.study.database import DATABASE
from ...model.sheets.files import SUFFIXES, first_rows, plain_name
from .dataset import files_in
from .glance import number_in
from .layouts import layout_for, layouts
from .manifest import Manifest, export_folder_of
from .path_names import bare
from .table.layout import projections_in
from .toolbox import HEAD, usual_name
from .uxf import RESULTS, TRACKER

OTHER_TABLE = "other"  # which needs a mapping
LANDMARKS = {
    DATABASE: "study",
    "Head_rotation": "avtrack360",
    "dataset_description.json": "bids",
    "H/Scanpaths": "salient360",
    "AOI_salmap&fixation": "aoi",
    "*_all_gaze.csv": "gazepoint",
}
# Files that labs have, and what makes them readable.
UNREAD = dict.fromkeys((".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz"), "Unpack it first.")
UNREAD |= dict.fromkeys((".mat", ".npy", ".npz", ".pkl", ".h5", ".hdf5"), "Save it as CSV.")
UNREAD |= {
    ".edf": "Convert it to .asc with SR Research's edf2asc.",
    ".pldata": "Export the recording from Pupil Player.",
}
FILES_TO_TRY = 40  # of a folder
VRGAZE_ROW = re.compile(r".*sanityTarget|.+, ?\d{4}-\d\d-\d\d, ?\d\d:\d\d:[\d.]+,")


def likely_format(source: Path) -> str | None:
    """Of a folder, that of the first file which has one."""
    with suppress(SalScopeError, OSError):
        if home := export_folder_of(source):
            return Manifest.load(home).read_as
        if not source.is_dir():
            return _format_of_file(source)
        if name := next((name for mark, name in LANDMARKS.items() if any(source.glob(mark))), None):
            return name
        for file in files_in([source], *SUFFIXES, ".asc")[:FILES_TO_TRY]:
            with suppress(SalScopeError):
                if (name := _format_of_file(file)) not in (None, OTHER_TABLE):
                    return name
    return None


def _format_of_file(path: Path) -> str | None:
    if path.name == DATABASE:
        return "study"
    if path.parent.name == "Head_rotation":
        return "avtrack360"
    if path.name.lower().startswith("hscanpath_"):
        return "salient360"
    if path.name[len(bare(path).name) :].lower().startswith(".asc"):
        return "eyelink"
    if path.suffix.lower() in (*ALL_SUFFIXES, *UNREAD):
        return None
    rows = [row for row in first_rows(path) if any(row)]
    if rows and " ".join(rows[0]).startswith("** CONVERTED FROM"):
        return "eyelink"
    if name := next(filter(None, map(_format_of_row, rows)), None):
        return name
    if path.name == RESULTS or TRACKER.fullmatch(path.name):
        return "uxf"
    return "360vidstr" if rows and _are_times(rows[0]) else OTHER_TABLE


def _format_of_row(row: list[str]) -> str | None:
    names = set(map(plain_name, row))
    if projections_in(row):
        return "table"
    if set(map(usual_name, row)) >= {"timestamp", *HEAD}:
        return "toolbox"
    if "fpogx" in names:
        return "gazepoint"
    if any(name.startswith("recording_timestamp") for name in names):
        return "tobii"
    if VRGAZE_ROW.match(",".join(row)):
        return "vrgaze"
    return next((name for name in layouts() if layout_for(name, row)), None)


def _are_times(row: list[str]) -> bool:
    """Many, in steps of less than a second. The last may have been cut."""
    steps_s = np.diff([number_in(cell) for cell in row if cell.strip()][:-1])
    return len(steps_s) > 6 and bool(
        0 < steps_s.min() <= steps_s.max() < min(5 * np.median(steps_s), 1)
    )
