"""The plain table: one row for each sample."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, track
from ...capture.study.channels import POINT
from ...capture.study.records import Trial
from ...capture.trace import Signal, Trace
from ..attention.fixations import fixation_events
from .axes import poses_of
from .dataset import ImportedTrial, Request
from .export import Export
from .gathering import Gatherer, Labels
from .gaze_rows import DURATION, GAZE_COLUMNS, gaze_samples, gaze_traces, holds_gaze
from .sheet_files import SUFFIXES
from .sheet_writing import batch_of, write_records
from .sheet_writing import write_rows as write_rows
from .sheets import Block, read_blocks
from .traces import Extent, as_pairs, check_trace, from_onset, points_of, time_order

KIND = None  # panoramas or clips, by the columns
COLUMNS = ("participant", "stimulus", "time_s", "lon_deg", "lat_deg")
# Optional columns, each with the values that it may hold, the default first.
CHOICES = {
    "status": ("complete", "interrupted"),
    "simulated": ("false", "true"),
    "signal": ("head", "eye"),
}
POSE_COLUMNS = ("quat_x", "quat_y", "quat_z", "quat_w", "pos_x_m", "pos_y_m", "pos_z_m")
POSED_POINT = np.dtype([*POINT.descr, ("pose", "<f4", len(POSE_COLUMNS))])
STEMS: dict[Signal, str] = {"head": "samples", "eye": "eye_samples"}
LATEST_START_S = 10  # a trial that starts later, and later than it lasts, is on a running clock

README = """\
- `samples`: a row for each sample of head direction. An empty position is lost tracking. Where the
  headset's pose was recorded, `quat_*` and `pos_*` hold it, turned to the image's axes.
- `eye_samples`, if present: a row for each sample of eye gaze, on the image.
- `fixations`: the onset, centre and duration of each.
- `events`: what happened during the recordings; `time_s` is within the trial.
- `regions`: a row for each point. A circle is its centre and a point on its rim; a box runs from
  its first corner to the right to its second; a polygon's corners are joined by great circles.
- `participants` and `stimuli`; `stimuli/` holds the images, if they are included.

For flat clips, `samples` holds gaze in the clip's pixels from its top left, and `time_s` counts
from the first frame. A row with a `duration_s` is a fixation that starts then.
"""


def read(request: Request) -> Iterator[ImportedTrial]:
    with TemporaryFile() as spill:
        gatherer = Gatherer(spill)
        paths = _tables(request)
        on_clips = bool(paths) and holds_gaze(paths[0], list(request.stimuli.values()))
        columns, optional = (GAZE_COLUMNS, [DURATION]) if on_clips else (COLUMNS, [*POSE_COLUMNS])
        for path in paths:
            extent = Extent()
            for block in read_blocks(path, columns, ["trial", *CHOICES, *optional]):
                samples = gaze_samples(block) if on_clips else _samples(block)
                extent.add(samples["point"])
                gatherer.add(block, _labels(block), samples)
            if not (request.is_ours or on_clips) and (doubt := extent.doubt()):
                raise SalScopeError(
                    f"{path}: lon_deg and lat_deg look like {doubt}, not like degrees. "
                    "State their unit in a mapping."
                )
        signals = [list(keys) for _, keys in groupby(gatherer.keys(), lambda key: key[:-1])]
        shifted = 0
        for keys in track(signals, "Storing trials"):
            participant, stimulus, label, status, simulated, _ = keys[0]
            parts = {key[-1]: gatherer.take(key) for key in reversed(keys)}  # the head first
            trial = ImportedTrial(
                stimulus,
                [],
                next(iter(parts.values()))[0],
                label,
                simulated == "true",
                "complete" if status == "complete" else "interrupted",
            )
            if on_clips:
                chunks = [samples for _, samples in parts.values()]
                yield replace(trial, traces=gaze_traces(participant, chunks))
                continue
            trial = _with_directions(trial, participant, parts, request.is_ours)
            head = trial.traces[0]
            if not request.is_ours and head.time_s[0] > max(LATEST_START_S, head.duration_s):
                trial, shifted = _from_first_sample(trial), shifted + 1
            yield trial
    if shifted:
        text = f"{shifted:,} trials were on a running clock, and now start at their first sample."
        report("message", text=text)


def _tables(request: Request) -> list[Path]:
    """Of an export's folder, only those with samples."""
    return [
        path
        for path in request.files(*SUFFIXES)
        if path in request.sources or not request.is_ours or path.stem in STEMS.values()
    ]


def _samples(block: Block) -> Array:
    has_poses = all(name in block.columns for name in POSE_COLUMNS)
    samples = np.empty(len(block), POSED_POINT if has_poses else POINT)
    samples["time_s"] = block.numbers("time_s", complete=True)
    samples["point"][:, 0], samples["point"][:, 1] = points_of(block, "lon_deg", "lat_deg").T
    if has_poses:
        samples["pose"] = block.vectors(*POSE_COLUMNS)
    return samples


def _labels(block: Block) -> dict[str, Labels]:
    named = (name for name in (*COLUMNS[:2], "trial") if name in block.columns)
    labels: dict[str, Labels] = {name: block.labels(name) for name in named}
    for name, allowed in CHOICES.items():
        labels[name] = allowed[0]
        if name in block.columns:
            codes, texts = block.labels(name)
            texts = [text.lower() for text in texts]
            block.refuse(~np.isin(texts, allowed)[codes], name, f"is none of {listed(allowed)}")
            labels[name] = codes, texts
    return labels


def _with_directions(
    trial: ImportedTrial, participant: str, parts: dict[str, tuple[str, Array]], is_ours: bool
) -> ImportedTrial:
    traces, poses = [], None
    for name, (origin, rows) in parts.items():
        samples = rows[time_order(rows["time_s"], rows["point"])]
        points = as_pairs(samples["point"]).copy().view(np.float32)
        signal: Signal = "eye" if name == "eye" else "head"
        traces.append(Trace(participant, samples["time_s"], points, signal))
        if not is_ours:
            check_trace(traces[-1], origin)
        if signal == "head" and samples.dtype == POSED_POINT:
            poses = poses_of(samples["time_s"], samples["pose"])
    return replace(trial, traces=traces, poses=poses)


def _from_first_sample(trial: ImportedTrial) -> ImportedTrial:
    traces = [from_onset(trace, trial.traces[0].time_s[0]) for trace in trial.traces]
    if trial.poses is not None:
        trial.poses["time_s"] = traces[0].time_s
    return replace(trial, traces=traces)


def write(export: Export, folder: Path, suffix: str = ".csv") -> None:
    if export.manifest.kind == "clip":
        write_rows(folder / f"samples{suffix}", _gaze_rows(export))
    else:
        _write_directions(export, folder, suffix)
        export.write_images(folder, "stimuli")
    _write_records(export, folder, suffix)


def _write_directions(export: Export, folder: Path, suffix: str) -> None:
    has_poses = export.has_samples("pose")
    for signal in export.signals:
        name = STEMS[signal] + suffix
        trials = track(export.trials, f"Writing {name}")
        with_poses = has_poses and signal == "head"
        write_rows(folder / name, (_sample_rows(export, t, signal, with_poses) for t in trials))
    trials = track(export.trials, "Writing fixations")
    rows = (_fixation_rows(export, trial, signal) for trial in trials for signal in export.signals)
    write_rows(folder / f"fixations{suffix}", rows)


def _gaze_rows(export: Export) -> Iterator[pa.RecordBatch]:
    signals: list[Signal] = ["eye", "fixation"] if export.has_samples("fixation") else ["eye"]
    for trial in track(export.trials, "Writing gaze"):
        for trace in (export.study.trace(trial, signal) for signal in signals):
            values = (trial.participant, trial.stimulus, trace.time_s, *trace.points.T)
            columns = dict(zip(GAZE_COLUMNS, values, strict=True))
            if len(signals) > 1:
                is_raw = trace.lasting_s is None
                columns[DURATION] = trace.time_s * np.nan if is_raw else trace.lasting_s
            yield batch_of(len(trace.time_s), columns | _about(export, trial, "eye"))


def trace_rows(trace: Trace, stimulus: str, **extras: object) -> pa.RecordBatch:
    columns = (trace.participant, stimulus, trace.time_s, *trace.points.T)
    return batch_of(len(trace.time_s), dict(zip(COLUMNS, columns, strict=True)) | extras)


def _about(export: Export, trial: Trial, signal: Signal) -> dict[str, object]:
    is_simulated = trial.participant in export.simulated
    return {"trial": trial.id, "status": trial.status, "simulated": is_simulated, "signal": signal}


def _sample_rows(export: Export, trial: Trial, signal: Signal, with_poses: bool) -> pa.RecordBatch:
    trace, extras = export.study.trace(trial, signal), _about(export, trial, signal)
    if with_poses:
        extras |= dict(zip(POSE_COLUMNS, export.poses(trial, len(trace.time_s)).T, strict=True))
    return trace_rows(trace, trial.stimulus, **extras)


def _fixation_rows(export: Export, trial: Trial, signal: Signal) -> pa.RecordBatch:
    fixations = fixation_events(export.study.trace(trial, signal), export.detector(signal))
    lon_deg, lat_deg = fixations.points.astype(np.float32).T
    columns = {
        "participant": trial.participant,
        "stimulus": trial.stimulus,
        "onset_s": fixations.time_s,  # not time_s, or it would import as samples
        "duration_s": fixations.duration_s.round(9),
        "lon_deg": lon_deg,
        "lat_deg": lat_deg,
    }
    return batch_of(len(fixations), columns | _about(export, trial, signal))


def _write_records(export: Export, folder: Path, suffix: str) -> None:
    manifest = export.manifest
    events = [
        {key.removesuffix("_id"): value for key, value in asdict(event).items() if value != ""}
        for event in manifest.events
    ]
    events += [
        {"kind": "note", "message": note.text, "trial": note.trial_id, "time_s": note.time_s}
        | {"participant": export.entries[note.trial_id].participant}
        for note in manifest.notes
    ]
    regions = [
        {"stimulus": each.stimulus, "region": each.name, "shape": each.shape, "point": number}
        | {"lon_deg": lon_deg, "lat_deg": lat_deg}
        for each in manifest.regions
        for number, (lon_deg, lat_deg) in enumerate(each.points_deg, 1)
    ]
    people = [
        {**each.fields, "participant": each.name, "simulated": each.simulated}
        for each in manifest.participants
    ]
    stimuli = [
        {"stimulus": each.name, **each.model_dump(exclude={"name"})}
        | {"tags": ", ".join(tag.text for tag in manifest.tags if tag.stimulus == each.name)}
        for each in manifest.stimuli
    ]
    tables = {
        "events": (("participant", "trial", "time_s", "kind", "message"), events),
        "regions": (("stimulus", "region", "shape", "point", "lon_deg", "lat_deg"), regions),
        "participants": (("participant", "simulated"), people),
        "stimuli": ((), stimuli),
    }
    for stem, (names, records) in tables.items():
        write_records(folder / (stem + suffix), names, records)
