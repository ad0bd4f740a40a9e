"""The formats that are declared in `resources/formats`, and not programmed."""

import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...model.sheets.files import first_rows
from ...resources import FOLDER
from .dataset import Request, tables_in
from .mapped_columns import PART, letters_of
from .mapping import Direction

Layout = dict[str, Any]
OPTIONAL = ("valid_column", "on_stimulus_column")


@cache
def layouts() -> dict[str, list[Layout]]:
    return tomllib.loads((FOLDER / "formats" / "layouts.toml").read_text("utf-8"))


def layout_for(format: str, headings: Iterable[str]) -> Layout | None:
    """The first whose time and gaze are among these, without the other columns that are not."""
    names = set(map(letters_of, headings))

    def has(column: str) -> bool:
        return letters_of(PART.sub(r"\1", column)) in names

    def present(fields: Layout) -> Layout:
        return {k: v for k, v in fields.items() if k not in OPTIONAL or has(v)}

    for layout in layouts()[format]:
        needed = [name for eye in layout["eyes"] for name in _gaze_columns(eye)]
        if all(map(has, filter(None, [*needed, layout.get("time_column")]))):
            return present(layout) | {"eyes": [*map(present, layout["eyes"])]}
    return None


def declared_files(request: Request, format: str) -> dict[Path, Layout]:
    """A folder's other tables are passed over, and named."""
    found, others = {}, []
    for file in tables_in(request.sources):
        matches = (layout_for(format, row) for row in first_rows(file))
        if layout := next(filter(None, matches), None):
            found[file] = layout
        else:
            others.append(file)
    if strays := [file for file in others if file in request.sources or not found]:
        columns = "; or ".join(listed(_gaze_columns(e["eyes"][0])) for e in layouts()[format])
        raise SalScopeError(f"{strays[0]} has none of {format}'s columns of gaze: {columns}.")
    if others:
        report(
            "message", text=f"Passed over, as they hold no gaze: {listed(f.name for f in others)}."
        )
    return found


def as_gaze_alone(layout: Layout) -> Layout:
    first, *others = layout["eyes"]
    return layout | dict(first) | {"signal": "eye", "eyes": others}


def without_direction(values: Layout) -> Layout:
    return {name: value for name, value in values.items() if name not in Direction.model_fields}


def _gaze_columns(eye: Layout) -> Collection[str]:
    return [v for k, v in eye.items() if k.endswith("_column") and k not in OPTIONAL]
