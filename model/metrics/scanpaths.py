"""How alike two sets of scanpaths are, by angles as the viewer sees them.

A viewer who never moves can beat people on DTW, so each comparison also says how the viewers move.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, product

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import distance_deg
from ...capture.trace import Trace
from ..attention.detection import HEAD, Detector, fixation_events
from ..attention.speeds import speeds_deg_per_s
from .sequences import CELLS_AT_ONCE, MULTIMATCH, least_sums, multimatch, scanmatch

STEP_S, GAZE_STEP_S = 0.5, 0.1
MOST_STEPS = 120  # longer traces are sampled less often
MOST_VIEWERS = 64  # on each side of the pairs
MOST_SEQUENCES = 24  # the same for ScanMatch and MultiMatch
NEAR_DEG, GAZE_NEAR_DEG = 20.0, 2.0  # points within this distance match
SPEED_EDGES_DEG_PER_S = (0, 5, 18, 40, 80, 160, np.inf)


@dataclass(frozen=True)
class Likeness:
    """Means over pairs of viewers. A pair is compared over the time that both have."""

    dtw_deg: float  # summed distance along the best alignment in time, per step
    levenshtein: float  # edits that turn one path into the other, per step: 0 to 1
    recurrence: float  # the share of all pairs of their points that match
    scanmatch: float
    multimatch: tuple[float, ...]  # by MULTIMATCH


@dataclass(frozen=True)
class Movement:
    """How a group of viewers moves, wherever they look."""

    fixation_share: float  # of tracked time
    moving_speed_deg_per_s: float  # the median, by time, of speeds from the threshold up
    longitude_covered_deg: float  # the mean over viewers, at most 360
    speed_shares: tuple[float, ...]  # of time, between SPEED_EDGES_DEG_PER_S


@dataclass(frozen=True)
class ScanpathScores:
    likeness: Likeness  # of predicted viewers to people
    human_likeness: Likeness  # of people to each other
    movement: Movement
    human_movement: Movement


def compare_scanpaths(
    predicted: Sequence[Trace],
    people: Sequence[Trace],
    detector: Detector = HEAD,
    earlier: ScanpathScores | None = None,
) -> ScanpathScores:
    """Each predicted viewer is first cut to one person's duration, since that limits coverage.

    An `earlier` comparison with the same people spares working out their scores again.
    """
    predicted = [_like(trace, person) for trace, person in zip(predicted, cycle(people))]
    return ScanpathScores(
        likeness(predicted, people, detector),
        earlier.human_likeness if earlier else likeness(people, None, detector),
        movement(predicted, detector),
        earlier.human_movement if earlier else movement(people, detector),
    )


def likeness(
    traces: Sequence[Trace], others: Sequence[Trace] | None = None, detector: Detector = HEAD
) -> Likeness:
    """Of `traces` to `others`, or else to each other. NaN without a pair."""
    viewers, pairs = _paired(traces, others, MOST_VIEWERS)
    if not len(pairs):
        return Likeness(np.nan, np.nan, np.nan, np.nan, (np.nan,) * len(MULTIMATCH))
    over_time = _likeness_over_time(viewers, pairs)
    viewers, pairs = _paired(traces, others, MOST_SEQUENCES)
    events = [fixation_events(each, detector) for each in viewers]
    events = [each[each.surface.contains(each.points) & (each.duration_s > 0)] for each in events]
    scores = np.column_stack([scanmatch(events, pairs), multimatch(events, pairs)])
    scanmatch_mean, *means = np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan).tolist()
    return Likeness(*over_time, scanmatch_mean, tuple(means))


def _paired(
    traces: Sequence[Trace], others: Sequence[Trace] | None, most: int
) -> tuple[list[Trace], Array]:
    """The first usable viewers of both sides, and their pairs by number."""
    ours, theirs = ([t for t in side if t.tracked.any()][:most] for side in (traces, others or ()))
    mine, yours = range(len(ours)), range(len(ours), len(ours) + len(theirs))
    pairs = combinations(mine, 2) if others is None else product(mine, yours)
    return [*ours, *theirs], np.array([*pairs])


def _likeness_over_time(viewers: Sequence[Trace], pairs: Array) -> tuple[float, float, float]:
    step_s, near_deg = (GAZE_STEP_S, GAZE_NEAR_DEG) if viewers[0].is_gaze else (STEP_S, NEAR_DEG)
    durations_s = np.array([trace.duration_s for trace in viewers])
    step_s = max(step_s, durations_s.max() / MOST_STEPS)
    lengths = (durations_s / step_s + 1.001).astype(int)
    paths = np.stack([_sampled(trace, np.arange(lengths.max()) * step_s) for trace in viewers])
    pair_lengths, totals = lengths[pairs].min(axis=1), np.zeros(3)
    for length in np.unique(pair_lengths):
        alike = pairs[pair_lengths == length]
        for some in np.array_split(alike, 1 + len(alike) * length**2 // CELLS_AT_ONCE):
            a, b = paths[some.T, :length]
            distances_deg = distance_deg(a[:, :, None], b[:, None])
            matches = distances_deg < near_deg
            sums = dtw(distances_deg).sum(), levenshtein(matches).sum(), matches.sum() / length
            totals += np.array(sums) / length
    dtw_deg, edits, recurrence = (totals / len(pairs)).tolist()
    return dtw_deg, edits, recurrence


def dtw(distances: Array) -> Array:
    """The least summed distance of an alignment, from … × n × m distances between points."""
    return deque(least_sums(distances), maxlen=1)[0][..., -1]


def levenshtein(matches: Array) -> Array:
    """The fewest insertions, deletions and replacements, from … × n × m matches between points."""
    along = np.arange(matches.shape[-1] + 1)
    row = np.tile(along, (*matches.shape[:-2], 1))
    for same in np.moveaxis(matches, -2, 0):
        row[..., 1:] = np.minimum(row[..., 1:] + 1, row[..., :-1] + ~same)
        row[..., 0] += 1
        row = along + np.minimum.accumulate(row - along, axis=-1)
    return np.asarray(row[..., -1])


def movement(traces: Sequence[Trace], detector: Detector = HEAD) -> Movement:
    """Lists of fixations have no speeds."""
    traces = [trace for trace in traces if trace.tracked.sum() > (trace.lasting_s is None)]
    sampled = [trace for trace in traces if trace.lasting_s is None]
    speeds = np.concatenate([[], *(speeds_deg_per_s(each, detector.window_s) for each in sampled)])
    intervals_s = np.concatenate([[], *(np.diff(trace.time_s) for trace in sampled)])
    speeds, intervals_s = speeds[np.isfinite(speeds)], intervals_s[np.isfinite(speeds)]
    tracked_s = intervals_s.sum() or np.nan
    listed_s = sum(trace.duration_s for trace in traces if trace.lasting_s is not None)
    fixated_s = sum(fixation_events(trace, detector).duration_s.sum() for trace in traces)
    moving, median = speeds >= detector.threshold_deg_per_s, np.nan
    if moving.any():
        weights = intervals_s[moving]
        median = np.quantile(speeds[moving], 0.5, weights=weights, method="inverted_cdf")
    lons_deg = [trace.in_degrees().points[trace.tracked, 0] for trace in traces]
    turns_deg = [np.ptp(np.unwrap(each, period=360)) for each in lons_deg]
    return Movement(
        float(fixated_s / (intervals_s.sum() + listed_s or np.nan)),
        float(median),
        float(np.minimum(turns_deg, 360).mean()) if traces else np.nan,
        tuple(
            (
                np.histogram(speeds, SPEED_EDGES_DEG_PER_S, weights=intervals_s)[0] / tracked_s
            ).tolist()
        ),
    )


def _sampled(trace: Trace, since_start_s: Array) -> Array:
    """A listed fixation holds until the next one."""
    time_s = trace.time_s[0] + since_start_s
    if trace.lasting_s is not None:
        time_s = trace.time_s[trace.time_s.searchsorted(time_s + 1e-6) - 1]
    return trace.directions_deg(time_s).astype(np.float32)


def _like(trace: Trace, person: Trace) -> Trace:
    """For as long as that person, and on their screen."""
    end_s = trace.time_s[:1] + person.duration_s
    kept = trace.time_s <= end_s + 1e-6
    time_s, lasting_s = trace.time_s[kept], trace.lasting_s
    if lasting_s is not None:
        lasting_s = np.minimum(lasting_s[kept], end_s - time_s).clip(0)
    points = trace.points[kept]
    return replace(trace, time_s=time_s, points=points, lasting_s=lasting_s, surface=person.surface)
