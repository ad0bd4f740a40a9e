"""Proposing a source's format from its layout. Axes and units then come with the format."""

from contextlib import suppress
from pathlib import Path

from ...capture.errors import SalScopeError
from ...capture.study.database import DATABASE
from ...model.sheets.files import SUFFIXES, first_rows, plain_name
from .manifest import Manifest, export_folder_of
from .table.layout import projections_in
from .toolbox import HEAD, usual_name

OTHER_TABLE = "other"  # which needs a mapping
LANDMARKS = {
    DATABASE: "study",
    "Head_rotation": "avtrack360",
    "dataset_description.json": "bids",
    "H/Scanpaths": "salient360",
    "AOI_salmap&fixation": "aoi",
    "*_all_gaze.csv": "gazepoint",
}


def likely_format(source: Path) -> str | None:
    with suppress(SalScopeError, OSError):
        if home := export_folder_of(source):
            return Manifest.load(home).read_as
        if source.is_dir():
            return next((name for mark, name in LANDMARKS.items() if any(source.glob(mark))), None)
        return _format_of_file(source)
    return None


def _format_of_file(path: Path) -> str | None:
    if path.name == DATABASE:
        return "study"
    if path.parent.name == "Head_rotation":
        return "avtrack360"
    if path.name.lower().startswith("hscanpath_"):
        return "salient360"
    if path.suffix.lower() not in SUFFIXES:
        return None
    for row in first_rows(path):
        names = set(map(plain_name, row))
        if projections_in(row):
            return "table"
        if set(map(usual_name, row)) >= {"timestamp", *HEAD}:
            return "toolbox"
        if "fpogx" in names:
            return "gazepoint"
        if any(name.startswith("recording_timestamp") for name in names):
            return "tobii"
        if row and "sanityTarget" in row[0]:
            return "vrgaze"
    return OTHER_TABLE
