"""Trials from BIDS: the head's quaternion and the gaze, cut at the events that name a stimulus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.reporting import report, track
from ....capture.trace import GIVEN_FIXATIONS, Signal, Trace
from ....model.sheets.files import Header, Places
from ....model.sheets.reading import Block, read_table
from ..axes import OUR_AXES, facing_deg, poses_of, unit_rows
from ..dataset import ImportedTrial, Request, require_one_folder_each
from ..traces import points_of, time_order
from ..tracked_points import heads_among
from . import sidecars
from .runs import companions, events_of, read_sidecar, with_a_head

STIMULUS_COLUMNS = ("stimulus", "stim_file", "stim_id", "stimulus_id")
REACTION = re.compile("resp|button|key|press|click|marker|trigger", re.IGNORECASE)
SECONDS = re.compile(r"s|secs?|seconds?|n/a|", re.IGNORECASE)
LONGEST_TRIGGER_S = 0.01  # an event this brief only marks an onset, for one sample of an EEG
SLACK_S = 1e-7


@dataclass(frozen=True)
class _Recording:
    """A whole run of one signal, in time order."""

    time_s: Array
    points: Array
    poses: Array | None = None  # as `pose_columns` gives them

    def between(self, start_s: float, end_s: float) -> slice:
        return slice(*self.time_s.searchsorted([start_s - SLACK_S, end_s + SLACK_S]))


def read(request: Request) -> Iterator[ImportedTrial]:
    aside = [source / name for source in request.sources for name in ("derivatives", "sourcedata")]
    found = (
        request.files("_motion.tsv", "_events.tsv")
        if request.is_ours
        else request.files("_motion.tsv")
    )
    runs = [f for f in found if f.name.endswith("_motion.tsv") or f.parent.name == "beh"]
    files = [f for f in runs if not any(map(f.is_relative_to, aside))]
    files = files if request.is_ours else with_a_head(files)
    subjects = (p for file in files for p in file.resolve().parents if p.name.startswith("sub-"))
    require_one_folder_each(subjects, lambda folder: folder.name)
    for file in track(files, "Reading runs"):
        subject = re.match(r"sub-([^_]+)_", file.name)
        if not subject:
            raise SalScopeError(f"{file} is no BIDS recording: its name does not start with sub-.")
        yield from _trials(file, subject[1], request.is_ours)


def _trials(file: Path, subject: str, is_ours: bool) -> Iterator[ImportedTrial]:
    """`file` holds a run's motion or, in an export without any, its events."""
    recordings: dict[Signal, _Recording] = {}
    if file.name.endswith("_motion.tsv"):
        recordings["head"] = _head(file)
    if eye := _eye(file):
        recordings["eye"] = eye
    path, start_s = events_of(file)
    optional = [*STIMULUS_COLUMNS, "trial", "status", "trial_type"]
    if is_ours:
        optional += ["lead", *sidecars.COORDINATES]
    events = read_table(path, Header(("onset", "duration"), optional))
    if not (column := next((name for name in STIMULUS_COLUMNS if name in events.columns), None)):
        raise SalScopeError(f"{path} has no column stim_file, so its trials have no stimuli.")
    shown = events.rows(~np.isin(events.texts(column), ["n/a", ""]))
    onsets_s = shown.numbers("onset", complete=True) - start_s
    durations_s = shown.numbers("duration") if is_ours else _durations_s(shown, events)
    leads_s = shown.numbers("lead") if "lead" in shown.columns else np.zeros(len(shown))
    names, labels, statuses = (shown.texts(name) for name in (column, "trial", "status"))
    is_flat = is_ours and read_sidecar(path, "events.json").get(sidecars.SURFACE) == "plane"
    for row, onset_s in enumerate(onsets_s):
        origin, traces, poses = shown.origin(row), [], None
        for signal, whole in recordings.items():
            part = whole.between(onset_s - leads_s[row], onset_s + durations_s[row])
            time_s = (whole.time_s[part] - onset_s).round(9)
            traces.append(Trace(subject, time_s, whole.points[part], signal))
            if whole.poses is not None and not np.isnan(whole.poses[part, 4:]).all():
                poses = poses_of(time_s, whole.poses[part])
        if len(traces) > 1 and traces[1].tracked.any() and not traces[0].tracked.any():
            traces, poses = traces[1:], None  # gaze alone, beside a head of n/a
        traces += _fixations(events, labels[row], subject, onset_s)
        is_whole = statuses[row] != "interrupted"
        if is_whole and not any(len(trace.time_s) for trace in traces):
            text = f"{origin}: the recording has no samples then, so it counts as interrupted."
            report("message", text=text)
            is_whole = False
        yield ImportedTrial(
            PureWindowsPath(names[row]).stem if column == "stim_file" else names[row],
            traces or [Trace(subject, np.empty(0), np.empty((0, 2)))],
            origin,
            labels[row],
            "flat" if is_flat else "equirectangular",
            onset_s=0.0,
            status="complete" if is_whole else "interrupted",
            channels={"pose": poses},
        )


def _durations_s(shown: Block, events: Block) -> Array:
    """A showing without one lasts until the next event that is no reaction to it, or the end."""
    onsets_s, durations_s = shown.numbers("onset"), shown.numbers("duration")
    counts = np.array([not REACTION.search(kind) for kind in events.texts("trial_type")])
    ends_s = np.sort(np.concatenate([events.numbers("onset")[counts], onsets_s, [np.inf]]))
    until_next_s = ends_s[ends_s.searchsorted(onsets_s, "right")] - onsets_s - 2 * SLACK_S
    return np.where(durations_s > LONGEST_TRIGGER_S, durations_s, until_next_s)


def _fixations(events: Block, label: str, subject: str, onset_s: float) -> Iterator[Trace]:
    """Those that an export lists among the events of a trial."""
    if sidecars.COORDINATES[0] not in events.columns:
        return
    own = events.rows(events.texts("trial") == label)
    for signal in GIVEN_FIXATIONS.values():
        if len(rows := own.rows(own.texts("trial_type") == signal)):
            time_s, lasting_s = (rows.numbers("onset") - onset_s).round(9), rows.numbers("duration")
            yield Trace(subject, time_s, rows.vectors(*sidecars.COORDINATES), signal, lasting_s)


def _head(file: Path) -> _Recording:
    path = companions(file, "channels.tsv")[-1]
    table = read_table(path, Header(sidecars.CHANNEL_COLUMNS[:5], ["reference_frame"]))
    names, components, kinds, points, units, frames = (
        table.texts(name).tolist() for name in sidecars.CHANNEL_COLUMNS
    )
    kinds = [kind.upper() for kind in kinds]
    turning = {point for point, part in zip(points, components, strict=True) if part == "quat_w"}
    heads = heads_among(turning)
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
    is_flat = set(sidecars.FACING["plane"]) <= set(names)
    position = [f"POS {axis}" for axis in "xyz"]
    direction = sidecars.FACING["plane" if is_flat else "sphere"]
    wanted = {name: places[name] for name in (*quaternion, *position) if name in places}
    wanted |= {name: names.index(name) for name in direction if name in names}
    if "LATENCY" in kinds:
        wanted["latency"] = kinds.index("LATENCY")
        if not SECONDS.fullmatch(unit := units[wanted["latency"]]):
            raise SalScopeError(f"{path} gives latency in {unit}, where BIDS demands seconds.")
    samples = read_table(file, Places(wanted, [], width=len(names)))

    quaternions = unit_rows(samples, quaternion)
    is_ours = all(name in wanted for name in direction) and axes == OUR_AXES
    if is_flat:
        facing = samples.pixels(*direction)
    else:
        facing = points_of(samples, *direction) if is_ours else facing_deg(quaternions, axes)
    time_s = _times_s(samples, file)
    order = time_order(time_s, facing)
    has_poses = is_ours and all(name in wanted for name in position)
    if not has_poses or np.isnan(samples.numbers(position[0])).all():
        return _Recording(time_s[order], facing[order])
    poses = np.column_stack([quaternions, samples.vectors(*position)])
    return _Recording(time_s[order], facing[order], poses[order])


def _times_s(samples: Block, file: Path) -> Array:
    if "latency" in samples.columns:
        return samples.numbers("latency", complete=True)
    sidecar = read_sidecar(file, "motion.json")
    rate_hz = sidecar.get("SamplingFrequencyEffective", sidecar.get("SamplingFrequency"))
    if not (isinstance(rate_hz, int | float) and rate_hz > 0):
        raise SalScopeError(f"{file} has neither a LATENCY channel nor a SamplingFrequency.")
    return np.asarray((samples.lines - 1) / rate_hz)


def _axes(file: Path, frame: str) -> str:
    try:
        levels = read_sidecar(file, "channels.json")["reference_frame"]["Levels"]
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
    path = file.with_name(f"{file.name.rpartition('_')[0]}_recording-eye1_physio.tsv.gz")
    if not path.is_file():
        return None
    across = read_sidecar(path, "physio.json").get(sidecars.COORDINATES[0])
    if across not in (sidecars.LONGITUDE, sidecars.X):
        report("message", text=f"Left out {path.name}: its gaze is not on the stimulus's axes.")
        return None
    columns = ("timestamp", *sidecars.COORDINATES)
    samples = read_table(path, Places({name: at for at, name in enumerate(columns)}, []))
    time_s = samples.numbers("timestamp", complete=True)
    points = samples.vectors(*sidecars.COORDINATES).astype(np.float32)
    order = time_order(time_s, points)
    return _Recording(time_s[order], points[order])
