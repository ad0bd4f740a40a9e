"""What one trial's viewer did, as fixations, saccades and a few figures."""

from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import distance_deg
from ...capture.trace import Trace
from ..attention.detection import Detector, fixation_events, in_saccades, tracked_samples
from ..attention.fixations import Fixations
from ..attention.speeds import runs_of, speeds_deg_per_s

Columns = dict[str, Array]

AREA_WIDTH_PX = 96
NEAR_SIGMAS = 2  # so near to a fixation, a place counts as explored


def fixation_columns(trace: Trace, detector: Detector, window_s: tuple[float, float]) -> Columns:
    found = fixation_events(trace, detector).between(*window_s)
    positions = dict(zip(trace.surface.columns, found.points.T, strict=True))
    return {"onset_s": found.time_s, "duration_s": found.duration_s, **positions}


def saccade_columns(trace: Trace, detector: Detector, window_s: tuple[float, float]) -> Columns:
    """Of those that start in the window. In a list of fixations, each step to the next is one."""
    if trace.lasting_s is None:
        speeds = speeds_deg_per_s(trace, detector.window_s)
        first, last = runs_of(in_saccades(trace, detector)).T
        onset_s = trace.time_s[first]
        bounds = np.column_stack([first, last]).ravel()
        peaks = (
            np.fmax.reduceat(np.append(speeds, np.nan), bounds)[::2] if len(first) else speeds[:0]
        )
    else:
        known = np.flatnonzero(trace.tracked)
        first, last = known[:-1], known[1:]
        onset_s = np.minimum((trace.time_s + trace.lasting_s)[first], trace.time_s[last])
        peaks = np.full(len(first), np.nan)
    start, end = trace.points[first], trace.points[last]
    columns = {
        "onset_s": onset_s,
        "duration_s": trace.time_s[last] - onset_s,
        "amplitude_deg": distance_deg(*map(trace.surface.to_degrees, (start, end))),
        "peak_speed_deg_per_s": peaks,
        **{f"from_{name}": each for name, each in zip(trace.surface.columns, start.T, strict=True)},
        **{f"to_{name}": each for name, each in zip(trace.surface.columns, end.T, strict=True)},
    }
    kept = (onset_s >= window_s[0]) & (onset_s < window_s[1])
    return {name: each[kept] for name, each in columns.items()}


def trial_measures(
    trace: Trace,
    detector: Detector,
    sigma: float,
    window_s: tuple[float, float] = (-np.inf, np.inf),
    events: Fixations | None = None,
) -> dict[str, Any]:
    """None where a trial has nothing to take a mean of, and for all if it was never tracked.

    Pass its `fixation_events` if you have them.
    """
    found = (fixation_events(trace, detector) if events is None else events).between(*window_s)
    amplitudes_deg = saccade_columns(trace, detector, window_s)["amplitude_deg"]
    centres_deg = trace.surface.to_degrees(found.points)
    new_onsets_s = found.time_s[found.time_s > max(*trace.time_s[:1], window_s[0], 0)]
    measures = {
        "fixation_count": len(found),
        "fixation_time_s": round(float(found.duration_s.sum()), 6),
        "mean_fixation_s": _mean(found.duration_s),
        "first_fixation_s": _mean(new_onsets_s[:1]),
        "saccade_count": len(amplitudes_deg),
        "mean_saccade_deg": _mean(amplitudes_deg),
        "path_deg": round(float(distance_deg(centres_deg[:-1], centres_deg[1:]).sum()), 3),
        "explored_share": round(_explored_share(found, sigma), 5),
    }
    is_tracked = len(found) or len(tracked_samples(trace).between(*window_s))
    return measures if is_tracked else dict.fromkeys(measures)


def _explored_share(found: Fixations, sigma: float) -> float:
    surface = found.surface
    width_px = max(AREA_WIDTH_PX, surface.scoring_width_px(sigma) // 2)
    is_near = surface.pixels_near(found.points, NEAR_SIGMAS * sigma, width_px)
    return float(is_near.sum(axis=1) @ surface.pixel_areas(width_px)[:, 0])


def _mean(values: Array) -> float | None:
    return round(float(values.mean()), 6) if len(values) else None
