"""The Salient360! Toolbox's raw CSV: one viewing a file, with Unity quaternions and gaze."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import to_vectors, wrap_lon_deg
from ...capture.parallel import spread
from ...capture.reporting import track
from ...capture.trace import Trace
from ...model.sheets.files import Header
from ...model.sheets.reading import Block, read_table
from ...model.sheets.writing import numbers_text
from .axes import UNITY_AXES, directions_deg, facing_deg, rotated, unit_rows, upright_quaternions
from .clocks import PER_SECOND, are_ticks
from .dataset import ImportedTrial, Request
from .export_contents import Export, distinct_labels, file_label
from .mapped_points import between_eyes
from .path_names import participant_and_stimulus
from .traces import check_trace, trace_of

HEAD = [f"head{axis}" for axis in "xyzw"]
RIGHT, LEFT, BOTH = ([f"{eye}gaze{axis}" for axis in "xyz"] for eye in ("right", "left", "bin"))
AHEAD = (0.0, 0.0, 1.0)
# The Toolbox's other names for its columns. It reads only their letters.
SPELLINGS = {
    r"oculots|oculotimestamp|ocutimestamp|etts|ts": "timestamp",
    r"([xyzw])(?:cam|head)": r"head\1",
    r"(?:cam|camerarotation|cameraquaternion)([xyzw])": r"head\1",
    r"(left|right)(?:gazedir|eyedirection|gazedirection)([xyz])": r"\1gaze\2",
    r"lgaze([xyz])|([xyz])lgaze": r"leftgaze\1\2",
    r"rgaze([xyz])|([xyz])rgaze": r"rightgaze\1\2",
    r"(?:bingazedir|meangazedir|meangazedirection)([xyz])": r"bingaze\1",
}

README = """\
`raw/<stimulus>/<participant>.csv` is one viewing, as the Salient360! Toolbox reads it: time in ms,
the head as a Unity quaternion, and gaze relative to the head (0, 0, 1 where none was recorded, nan
where tracking was lost). The Toolbox's longitude is mirrored and offset, so longitude L is written
as a Unity yaw of −90° − L, and lands in the right place there. Head roll is left out. `stimuli/`
holds the images and videos, if they are included.
"""


def read(request: Request) -> Iterator[ImportedTrial]:
    header = Header(["timestamp", *HEAD], [*RIGHT, *LEFT, *BOTH], usual_name)
    files = [f for f in request.files(".csv") if not (request.is_ours and f.name == "trials.csv")]
    for file in track(files, "Reading viewings"):
        names = file.stem, file.absolute().parent.name
        if not request.is_ours:
            names = participant_and_stimulus(file, request.stimuli.names)
        participant, stimulus = names
        traces = _traces(read_table(file, header), participant, request.is_ours)
        if not request.is_ours:
            check_trace(traces[0], str(file))
        yield ImportedTrial(stimulus, traces, str(file), is_on_running_clock=not request.is_ours)


def usual_name(heading: str) -> str:
    letters = re.sub("[^a-z]", "", heading.lower())
    for pattern, usual in SPELLINGS.items():
        if found := re.fullmatch(pattern, letters):
            return found.expand(usual)
    return letters


def _traces(table: Block, participant: str, is_ours: bool) -> list[Trace]:
    time = table.numbers("timestamp", complete=True)
    intervals = np.diff(np.unique(time))
    if are_ticks(time):
        time = (time - time.min()) * 1000 / PER_SECOND["ticks"]
    elif not is_ours:  # by the Toolbox's own rule, the unit is the one that gives 1 to 1000 Hz
        thousands = np.log10(np.median(intervals)) // 3 if len(intervals) else 0
        time = time / 1000**thousands
    time_s, heads = (time / 1000).round(9), unit_rows(table, HEAD)
    traces = [trace_of(participant, time_s, _mirrored(facing_deg(heads, UNITY_AXES)))]
    gaze = _gaze(table)
    if gaze is not None and not (np.isnan(gaze) | (gaze == AHEAD)).all():
        points_deg = _mirrored(directions_deg(rotated(heads, gaze), UNITY_AXES))
        traces.append(trace_of(participant, time_s, points_deg, "eye"))
    return traces


def _gaze(table: Block) -> Array | None:
    """Between the eyes, or of the one that was tracked."""
    for eyes in ((LEFT, RIGHT), (RIGHT,), (LEFT,), (BOTH,)):
        if all(name in table.columns for eye in eyes for name in eye):
            gaze = between_eyes([unit_rows(table, eye) for eye in eyes], are_angles=False)
            if not np.isnan(gaze).all():
                return gaze
    return None


def _mirrored(points_deg: Array) -> Array:
    """From Unity's yaw to our longitude, or back."""
    return np.column_stack([wrap_lon_deg(-90 - points_deg[:, 0].astype(float)), points_deg[:, 1]])


def write(export: Export, folder: Path) -> None:
    stems = distinct_labels(export.counted, file_label)  # the Toolbox cuts names at a hyphen

    def prepare(name: str) -> list[tuple[Path, Trace, Trace]]:
        (place := folder / "raw" / stems[name]).mkdir(parents=True)
        trials, paths = export.counted[name], []
        people = {str(trial.id): f"sub_{file_label(trial.participant)}" for trial in trials}
        labels = distinct_labels(people, people.__getitem__)
        for trial in trials:
            export.label(trial, label := labels[str(trial.id)], stems[name])
            paths.append(place / f"{label}.csv")
        heads, eyes = export.traces(trials, "head"), export.traces(trials, "eye")
        return list(zip(paths, heads, eyes, strict=True))

    list(spread(_write_viewings, export.counted, "Writing viewings", prepare))
    export.write_stimuli(folder, "stimuli", stems)


def _write_viewings(viewings: list[tuple[Path, Trace, Trace]]) -> None:
    for path, head, eye in viewings:
        if len(head.time_s):
            with path.open("wb") as file:
                file.write(",".join(["timestamp", *HEAD, *RIGHT]).encode() + b"\n")
                file.write(numbers_text(_columns(head, eye), ",", "nan"))


def _columns(head: Trace, eye: Trace) -> list[Array]:
    # Unity's z is ours reversed, which reverses the turns about x and y.
    heads = upright_quaternions(_mirrored(head.points)) * (-1, -1, 1, 1)
    gaze = np.tile(np.array(AHEAD, np.int8), (len(heads), 1))  # which is quick to write
    if len(eye.time_s):
        nearest = np.interp(head.time_s, eye.time_s, np.arange(len(eye.time_s))).round().astype(int)
        nearest = np.arange(len(heads)) if np.array_equal(head.time_s, eye.time_s) else nearest
        in_world = to_vectors(_mirrored(eye.points[nearest])) * (1, 1, -1)
        gaze = rotated(heads * (-1, -1, -1, 1), in_world)
        gaze[np.abs(eye.time_s[nearest] - head.time_s) > 0.05] = np.nan
    return [(head.time_s * 1000).round(6), *heads.round(10).T, *gaze.round(10).T]
