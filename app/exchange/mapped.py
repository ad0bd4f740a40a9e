"""Any table of directions, read through a `Mapping`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.reporting import report, track
from ...capture.study.channels import POINT
from ...capture.trace import Trace
from ...model.sheets.files import SUFFIXES, Header, Places, Wanted, plain_name
from ...model.sheets.reading import Block, stream_table
from .axes import directions_deg, facing_deg, unit_rows
from .dataset import ImportedTrial, Request, files_in
from .grouping import Labels, RowGrouper
from .mapping import Mapping
from .traces import MOST_LON_DEG, Extent, check_trace, trace_of

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
LETTERS = {"right": "R", "left": "L", "up": "S", "ahead": "A", "back": "P"}
PAUSE_BETWEEN_TRIALS_S = 5
PREVIEW_FILES, PREVIEW_BLOCKS = 8, 2
SLACK_DEG = 0.01  # rounding may take a value just past the image's edge


def read(request: Request) -> Iterator[ImportedTrial]:
    assert request.mapping
    return read_files(request.files(*SUFFIXES), columns_of(request.mapping), request.mapping)


def read_files(files: Sequence[Path], wanted: Wanted, mapping: Mapping) -> Iterator[ImportedTrial]:
    blocks = (b for file in track(files, "Reading files") for b in stream_table(file, wanted))
    return _trials(blocks, mapping, Extent())


def preview(sources: Sequence[Path], mapping: Mapping) -> tuple[list[ImportedTrial], str | None]:
    """The trials at the top of the first few files, and the unit that they look like if another."""
    wanted, extent = columns_of(mapping), Extent()
    files = files_in(sources, *SUFFIXES)[:PREVIEW_FILES]
    blocks = (b for file in files for b in islice(stream_table(file, wanted), PREVIEW_BLOCKS))
    return list(_trials(blocks, mapping, extent)), extent.doubt()


def columns_of(mapping: Mapping) -> Wanted:
    numeric = [mapping.time_column, *mapping.columns()]
    names = [*numeric, *_label_columns(mapping).values()]
    if len(set(numeric)) < len(numeric):
        raise SalScopeError("Time and each part of the direction need a column of their own.")
    if mapping.has_header:
        spellings = {plain_name(name): name for name in names}
        return Header(names, spelling=lambda heading: spellings.get(plain_name(heading), ""))
    if not all(name.isdecimal() and int(name) > 0 for name in names):
        raise SalScopeError("Without a header, the mapping must give columns by number, from 1.")
    return Places({name: int(name) - 1 for name in names}, numeric)


def _trials(blocks: Iterable[Block], mapping: Mapping, extent: Extent) -> Iterator[ImportedTrial]:
    with TemporaryFile() as spill:
        grouper = RowGrouper(spill)
        for whole in blocks:
            if block := _without_ignored(whole, mapping):
                samples = np.empty(len(block), POINT)
                time = block.numbers(mapping.time_column, complete=True)
                samples["time_s"] = time / PER_SECOND[mapping.time_unit]
                samples["point"] = _points_deg(block, mapping, extent)
                grouper.add(block, _labels(block, mapping), samples)
        if doubt := extent.doubt():
            report("message", text=f"The angles are read as degrees, but look like {doubt}.")
        splits = []
        for key in track(grouper.keys(), "Storing trials"):
            origin, samples = grouper.take(key)
            trace = trace_of(key[0], samples["time_s"], samples["point"], mapping.signal)
            may_repeat = mapping.running_clock and not key[2]
            check_trace(trace, origin, is_one_trial=not may_repeat)
            parts = list(_between_pauses(trace)) if may_repeat else [trace]
            if len(parts) > 1:
                splits.append(f"{key[0]} on {key[1]} into {len(parts)}")
            for part in parts:
                yield ImportedTrial(
                    key[1], [part], origin, key[2], is_on_running_clock=mapping.running_clock
                )
        if splits:
            text = (
                f"Split into trials at pauses of over {PAUSE_BETWEEN_TRIALS_S} s: {listed(splits)}."
            )
            report("message", text=f"{text} With a trial column, nothing is split.")


def _label_columns(mapping: Mapping) -> dict[str, str]:
    roles = ("participant", "stimulus", "trial")
    return {role: name for role in roles if (name := getattr(mapping, f"{role}_column"))}


def _without_ignored(block: Block, mapping: Mapping) -> Block | None:
    if not mapping.ignored_stimuli:
        return block
    given = _labels(block, mapping)["stimulus"]
    codes, names = (np.zeros(len(block), int), [given]) if isinstance(given, str) else given
    pattern = mapping.ignored_stimuli.casefold()
    return block.rows(np.array([not fnmatch(name.casefold(), pattern) for name in names])[codes])


def _labels(block: Block, mapping: Mapping) -> dict[str, Labels]:
    return {
        "participant": _bare(block.path).name,
        "stimulus": mapping.stimulus or "",
        **_names_in_path(block.path, mapping.file_pattern),
        **{role: block.labels(name) for role, name in _label_columns(mapping).items()},
    }


def _bare(path: Path) -> Path:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def _names_in_path(path: Path, pattern: str | None) -> dict[str, str]:
    if not pattern:
        return {}
    parts = re.split(r"(\{(?:participant|stimulus|trial)\}|\*)", pattern.replace("\\", "/"))
    roles = [part.strip("{}") for part in parts[1::2]]
    expression = "([^/]+?)".join(map(re.escape, parts[::2]))
    for text in (_bare(path.absolute()).as_posix(), path.absolute().as_posix()):
        if found := re.search(f"/{expression}$", text, re.IGNORECASE):
            return {k: name for k, name in zip(roles, found.groups(), strict=True) if k != "*"}
    raise SalScopeError(f"The name of {path} does not fit the pattern {pattern}.")


def _points_deg(block: Block, mapping: Mapping, extent: Extent) -> Array:
    if mapping.direction == "angles":
        points_deg = _angles_deg(block, mapping, extent)
    else:
        axes = "".join(LETTERS[way] for way in str(mapping.axes).split(", "))
        convert = facing_deg if mapping.direction == "quaternion" else directions_deg
        points_deg = convert(unit_rows(block, mapping.columns()), axes)
    points_deg[:, 0] = wrap_lon_deg(points_deg[:, 0] + mapping.turn_deg)
    return points_deg


def _angles_deg(block: Block, mapping: Mapping, extent: Extent) -> Array:
    names, unit = mapping.columns(), mapping.angle_unit
    values = block.pixels(*names) if unit == "pixels" else block.vectors(*names)
    if unit == "degrees":
        extent.add(values)
    degrees_per_unit = {
        "degrees": 1,
        "radians": 180 / np.pi,
        "0 to 1": (360, 180),
        "pixels": 360 / (mapping.width_px or 1),
    }
    across_deg, along_deg = (values * np.array(degrees_per_unit[str(unit)])).T
    way, _, start = str(mapping.horizontal).split()
    most_deg = MOST_LON_DEG if unit in ("degrees", "radians") else 360 + SLACK_DEG
    block.refuse(np.abs(across_deg) > most_deg, names[0], f"is too large for {unit}")
    lon_deg = across_deg * (1 if way == "right" else -1) + 180 * (start == "edge")

    way, _, start = str(mapping.vertical).split()
    if start == "horizon" and unit in ("degrees", "radians"):  # Unity writes −10° as 350°
        along_deg = np.where((along_deg >= 270) & (along_deg <= 360), along_deg - 360, along_deg)
    lat_deg = along_deg * (1 if way == "up" else -1) + {"top": 90, "bottom": -90}.get(start, 0)
    reason = f"lies beyond the pole, in {unit} {mapping.vertical}"
    block.refuse(np.abs(lat_deg) > 90 + SLACK_DEG, names[1], reason)
    return np.column_stack([lon_deg, lat_deg.clip(-90, 90)])


def _between_pauses(trace: Trace) -> Iterator[Trace]:
    cuts = np.flatnonzero(np.diff(trace.time_s) > PAUSE_BETWEEN_TRIALS_S) + 1
    for rows in np.split(np.arange(len(trace.time_s)), cuts):
        yield Trace(trace.participant, trace.time_s[rows], trace.points[rows], trace.signal)
