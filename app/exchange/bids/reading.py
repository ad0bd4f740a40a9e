"""Trials from BIDS Motion: the head's quaternion, cut at the events that name an image."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ....capture.arrays import Array
from ....capture.errors import SalScopeError, explained
from ....capture.reporting import report, track
from ....capture.trace import Signal, Trace
from ....model.sheets.files import Header, Places
from ....model.sheets.reading import Block, read_table
from ..axes import OUR_AXES, facing_deg, poses_of, unit_rows
from ..dataset import ImportedTrial, Request, require_one_folder_each
from ..traces import points_of, time_order
from . import sidecars

STIMULUS_COLUMNS = ("stimulus", "stim_file", "stim_id", "stimulus_id")
HEAD_POINT = re.compile("head|hmd", re.IGNORECASE)
SECONDS = re.compile(r"s|secs?|seconds?|n/a|", re.IGNORECASE)
SLACK_S = 1e-7


@dataclass(frozen=True)
class _Recording:
    """A whole run of one signal, in time order."""

    time_s: Array
    points_deg: Array
    poses: Array | None = None  # as `pose_columns` gives them

    def between(self, onset_s: float, duration_s: float) -> slice:
        return slice(*self.time_s.searchsorted([onset_s - SLACK_S, onset_s + duration_s + SLACK_S]))


def read(request: Request) -> Iterator[ImportedTrial]:
    aside = [source / name for source in request.sources for name in ("derivatives", "sourcedata")]
    files = [f for f in request.files("_motion.tsv") if not any(map(f.is_relative_to, aside))]
    subjects = (p for file in files for p in file.resolve().parents if p.name.startswith("sub-"))
    require_one_folder_each(subjects, lambda folder: folder.name)
    for file in track(files, "Reading runs"):
        subject = re.match(r"sub-([^_]+)_", file.name)
        if not subject:
            raise SalScopeError(f"{file} is no BIDS recording: its name does not start with sub-.")
        yield from _trials(file, subject[1])


def _trials(file: Path, subject: str) -> Iterator[ImportedTrial]:
    recordings: dict[Signal, _Recording] = {"head": _head(file)}
    if eye := _eye(file):
        recordings["eye"] = eye
    path = _companions(file, "events.tsv")[-1]
    events = read_table(path, Header(("onset", "duration"), [*STIMULUS_COLUMNS, "trial", "status"]))
    column = next((name for name in STIMULUS_COLUMNS if name in events.columns), None)
    if not column:
        raise SalScopeError(f"{path} has no column stim_file, so its trials have no images.")
    events = events.rows(~np.isin(events.texts(column), ["n/a", ""]))
    onsets_s, durations_s = (events.numbers(name, complete=True) for name in ("onset", "duration"))
    names, labels, statuses = (events.texts(name) for name in (column, "trial", "status"))
    for row, onset_s in enumerate(onsets_s):
        origin, traces, poses = events.origin(row), [], None
        for signal, whole in recordings.items():
            part = whole.between(onset_s, durations_s[row])
            time_s = (whole.time_s[part] - onset_s).round(9)
            traces.append(Trace(subject, time_s, whole.points_deg[part], signal))
            if whole.poses is not None:
                poses = poses_of(time_s, whole.poses[part])
        if eye and traces[1].tracked.any() and not traces[0].tracked.any():
            traces, poses = traces[1:], None  # gaze alone, beside a head of n/a
        is_whole = statuses[row] != "interrupted"
        if is_whole and not len(traces[0].time_s):
            text = f"{origin}: the recording has no samples then, so it counts as interrupted."
            report("message", text=text)
            is_whole = False
        yield ImportedTrial(
            PurePosixPath(names[row]).stem if column == "stim_file" else names[row],
            traces,
            origin,
            labels[row],
            status="complete" if is_whole else "interrupted",
            onset_s=0.0,
            channels={"pose": poses},
        )


def _head(file: Path) -> _Recording:
    path = _companions(file, "channels.tsv")[-1]
    table = read_table(path, Header(sidecars.CHANNEL_COLUMNS[:5], ["reference_frame"]))
    names, components, kinds, points, units, frames = (
        table.texts(name).tolist() for name in sidecars.CHANNEL_COLUMNS
    )
    kinds = [kind.upper() for kind in kinds]
    turning = {point for point, part in zip(points, components, strict=True) if part == "quat_w"}
    heads = turning if len(turning) == 1 else set(filter(HEAD_POINT.search, turning))
    places = {
        f"{kind} {part}": place
        for place, (kind, part, point) in enumerate(zip(kinds, components, points, strict=True))
        if point in heads
    }
    quaternion = [f"ORNT quat_{axis}" for axis in "xyzw"]
    if len(heads) != 1 or not all(name in places for name in quaternion):
        raise SalScopeError(
            f"{path} does not give one head's orientation as a quaternion. "
            "Import the table through a mapping."
        )
    axes = _axes(file, frames[places[quaternion[0]]])
    position, direction = [f"POS {axis}" for axis in "xyz"], ["head_lon_deg", "head_lat_deg"]
    wanted = {name: places[name] for name in (*quaternion, *position) if name in places}
    wanted |= {name: names.index(name) for name in direction if name in names}
    if "LATENCY" in kinds:
        wanted["latency"] = kinds.index("LATENCY")
        if not SECONDS.fullmatch(unit := units[wanted["latency"]]):
            raise SalScopeError(f"{path} gives latency in {unit}, where BIDS demands seconds.")
    samples = read_table(file, Places(wanted, [], width=len(names)))

    quaternions = unit_rows(samples, quaternion)
    is_ours = all(name in wanted for name in direction) and axes == OUR_AXES
    points_deg = points_of(samples, *direction) if is_ours else facing_deg(quaternions, axes)
    time_s = _times_s(samples, file)
    order = time_order(time_s, points_deg)
    if not (is_ours and all(name in wanted for name in position)):
        return _Recording(time_s[order], points_deg[order])
    poses = np.column_stack([quaternions, samples.vectors(*position)])
    return _Recording(time_s[order], points_deg[order], poses[order])


def _times_s(samples: Block, file: Path) -> Array:
    if "latency" in samples.columns:
        return samples.numbers("latency", complete=True)
    sidecar = _sidecar(file, "motion.json")
    rate_hz = sidecar.get("SamplingFrequencyEffective", sidecar.get("SamplingFrequency"))
    if not (isinstance(rate_hz, int | float) and rate_hz > 0):
        raise SalScopeError(f"{file} has neither a LATENCY channel nor a SamplingFrequency.")
    return np.asarray((samples.lines - 1) / rate_hz)


def _axes(file: Path, frame: str) -> str:
    try:
        levels = _sidecar(file, "channels.json")["reference_frame"]["Levels"]
        axes = (levels[frame] if frame else next(iter(levels.values())))["SpatialAxes"]
    except (KeyError, TypeError, AttributeError, StopIteration):
        axes = ""
    if sorted(str(axes).translate(str.maketrans("LIA", "RSP"))) != sorted(OUR_AXES):
        raise SalScopeError(
            f"The channels.json of {file} does not say where the axes point (SpatialAxes). "
            "Add that, or import the table through a mapping."
        )
    return str(axes)


def _eye(file: Path) -> _Recording | None:
    path = file.with_name(file.name.removesuffix("motion.tsv") + "recording-eye1_physio.tsv.gz")
    if not path.is_file():
        return None
    sidecar = _sidecar(path, "physio.json")
    ours = sidecars.eye(1, 0)
    if any(sidecar.get(name) != ours[name] for name in ("timestamp", "x_coordinate")):
        report("message", text=f"Left out {path.name}: its gaze is not on the image's axes.")
        return None
    samples = read_table(path, Places({name: at for at, name in enumerate(ours["Columns"])}, []))
    time_s = samples.numbers("timestamp", complete=True)
    points_deg = points_of(samples, "x_coordinate", "y_coordinate")
    order = time_order(time_s, points_deg)
    return _Recording(time_s[order], points_deg[order])


def _companions(file: Path, suffix: str) -> list[Path]:
    """The files of a kind that apply to a recording by BIDS's inheritance, the nearest last."""
    entities = set(file.name.split("_")[:-1])
    found = [
        path
        for folder in reversed(file.absolute().parents[: 3 + ("_ses-" in file.name)])
        for path in sorted(folder.glob(f"*{suffix}"), key=lambda path: len(path.name))
        if set(path.name.split("_")) - entities == {suffix}
    ]
    if not found:
        raise SalScopeError(f"{file} has no {suffix} to go with it.")
    return found


def _sidecar(file: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in _companions(file, suffix):
        with explained(f"Cannot read {path}", OSError, ValueError, TypeError):
            merged |= json.loads(path.read_bytes())
    return merged
