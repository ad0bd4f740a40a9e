"""What the readers of gaze on flat clips share."""

import re

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import is_inside
from ...capture.stimuli.clip import Clip
from ...capture.trace import Trace
from .dataset import ImportedTrial, Request
from .images import key_of, matching_key

LONGEST_USUAL_FIXATION_S = 20


def parse_screen_px(text: str) -> tuple[int, int]:
    if size := re.fullmatch(r"\s*([1-9]\d{1,4})\s*[xX×]\s*([1-9]\d{1,4})\s*", text):
        return int(size[1]), int(size[2])
    raise SalScopeError(f"{text!r} is no screen resolution, such as 1920x1080.")


def clip_named(request: Request, name: str) -> Clip | None:
    clips = {key_of(own): clip for own, clip in request.stimuli.items() if isinstance(clip, Clip)}
    return clips.get(matching_key(name, clips) or "")


def fixation_trace(participant: str, onset_s: Array, points: Array, lasting_s: Array) -> Trace:
    order = np.argsort(onset_s, kind="stable")
    order = order[~np.isnan(onset_s + lasting_s + points.sum(axis=1))[order]]
    return Trace(participant, onset_s[order], points[order], "fixation", lasting_s[order])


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
