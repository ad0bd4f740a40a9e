"""The plain table's rows for gaze on a flat clip: samples, and fixations with a `duration_s`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import is_inside
from ...capture.stimuli.clip import Clip
from ...capture.stimuli.kinds import Medium
from ...capture.study.channels import FIXATION
from ...capture.trace import Trace
from .dataset import ImportedTrial
from .sheets import Block, read_blocks

GAZE_COLUMNS = ("participant", "stimulus", "time_s", "x_px", "y_px")
DURATION = "duration_s"
LONGEST_USUAL_FIXATION_S = 20


def holds_gaze(path: Path, media: Sequence[Medium]) -> bool:
    """Whether the stimuli are clips or, if none are given, the table has pixels and no angles."""
    if media:
        return isinstance(media[0], Clip)
    try:
        first = next(read_blocks(path, GAZE_COLUMNS[:3], ["x_px", "lon_deg"]), None)
    except SalScopeError:
        return False
    return first is not None and "x_px" in first.columns and "lon_deg" not in first.columns


def gaze_samples(block: Block) -> Array:
    samples = np.empty(len(block.lines), FIXATION)
    samples["time_s"] = block.numbers("time_s")
    samples["point"] = np.column_stack([block.numbers(name) for name in GAZE_COLUMNS[3:]])
    samples["lasting_s"] = block.numbers(DURATION) if DURATION in block.columns else np.nan
    block.refuse(np.isnan(samples["time_s"]), "time_s", "is empty")
    block.refuse(samples["lasting_s"] < 0, DURATION, "is negative")
    return samples


def gaze_traces(participant: str, chunks: list[Array]) -> list[Trace]:
    """One trace of the samples and one of the fixations, as far as there are any."""
    samples = np.concatenate(chunks)
    samples = samples[np.argsort(samples["time_s"], kind="stable")]
    is_raw = np.isnan(samples["lasting_s"])
    raw, given = samples[is_raw], samples[~is_raw]
    traces = [
        Trace(participant, raw["time_s"], raw["point"], "eye"),
        Trace(participant, given["time_s"], given["point"], "fixation", given["lasting_s"]),
    ]
    return [trace for trace in traces if len(trace.time_s)]


def check_gaze_units(clip: Clip, trials: list[ImportedTrial]) -> None:
    """Refuse gaze whose units or clock would leave the clip's maps empty, or wrong."""
    traces = [trace for trial in trials for trace in trial.traces]
    if sum(trace.tracked.sum() for trace in traces) < 10:
        return
    points = np.concatenate([trace.points[trace.tracked] for trace in traces])
    time_s = np.concatenate([trace.time_s for trace in traces])
    lasting_s = np.concatenate([[], *(t.lasting_s for t in traces if t.lasting_s is not None)])
    if np.mean(np.abs(time_s - clip.duration_s / 2) > clip.duration_s + 5) > 0.8:
        fault = f"time_s must be seconds from the first frame, and it lasts {clip.duration_s:.1f} s"
    elif len(lasting_s) and np.median(lasting_s) > max(LONGEST_USUAL_FIXATION_S, clip.duration_s):
        fault = "duration_s must be in seconds, not in milliseconds"
    elif (
        np.median(np.abs(points).max(axis=1)) <= 1
        or not is_inside(points, clip.size_px).mean() > 0.5
    ):
        fault = "x_px and y_px must be its own pixels, and it is {}×{}".format(*clip.size_px)
    else:
        return
    raise SalScopeError(
        f"The gaze does not fit the clip {clip.name} ({trials[0].origin}): {fault}."
    )
