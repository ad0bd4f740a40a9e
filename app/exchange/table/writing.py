"""A study as plain tables: its samples, its fixations and its records."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from ....capture.reporting import track
from ....capture.stimuli.kinds import Kind
from ....capture.study.records import Trial
from ....capture.trace import Signal, Trace
from ....model.attention.detection import fixation_events
from ....model.sheets.writing import batch_of, write_records, write_rows
from ..export_contents import Export
from .layout import DURATION, LEADING, POSE_COLUMNS, STEMS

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
            columns = _columns(trace, trial.stimulus, "clip")
            if len(signals) > 1:
                is_raw = trace.lasting_s is None
                columns[DURATION] = trace.time_s * np.nan if is_raw else trace.lasting_s
            yield batch_of(len(trace.time_s), columns | _about(export, trial, "eye"))


def trace_rows(trace: Trace, stimulus: str, **extras: object) -> pa.RecordBatch:
    return batch_of(len(trace.time_s), _columns(trace, stimulus, "panorama") | extras)


def _columns(trace: Trace, stimulus: str, kind: Kind) -> dict[str, object]:
    values = (trace.participant, stimulus, trace.time_s, *trace.points.T)
    return dict(zip((*LEADING, *trace.surface.columns), values, strict=True))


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
