"""How alike two sets of scanpaths are, by great-circle distance.

A viewer who never moves can beat people on DTW, so each comparison also says how the viewers move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import distance_deg
from ...capture.trace import Trace
from ..attention.detection import HEAD, Detector, fixated_samples
from ..attention.speeds import speeds_deg_per_s

STEP_S = 0.5
MOST_STEPS = 120  # longer traces are sampled less often
MOST_VIEWERS = 64  # on each side of the pairs
NEAR_DEG = 20.0  # points within this distance match
SPEED_EDGES_DEG_PER_S = (0, 5, 18, 40, 80, 160, np.inf)


@dataclass(frozen=True)
class Likeness:
    """Means over pairs of viewers. A pair is compared over the time that both have."""

    dtw_deg: float  # summed distance along the best alignment in time, per step
    levenshtein: float  # edits that turn one path into the other, per step: 0 to 1
    recurrence: float  # the share of all pairs of their points that match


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
    predicted: Sequence[Trace], people: Sequence[Trace], detector: Detector = HEAD
) -> ScanpathScores:
    """Each predicted viewer is first cut to one person's duration, since that limits coverage."""
    durations_s = np.resize([person.duration_s for person in people], len(predicted))
    predicted = [_cut(*pair) for pair in zip(predicted, durations_s, strict=True)]
    return ScanpathScores(
        likeness(predicted, people),
        likeness(people),
        movement(predicted, detector),
        movement(people, detector),
    )


def likeness(traces: Sequence[Trace], others: Sequence[Trace] | None = None) -> Likeness:
    """Of `traces` to `others`, or else to each other. NaN without a pair."""
    ours, theirs = _usable(traces), _usable(others or ())
    mine, all_traces = range(len(ours)), [*ours, *theirs]
    others_rows = range(len(ours), len(all_traces))
    pairs = np.array([*(combinations(mine, 2) if others is None else product(mine, others_rows))])
    if not len(pairs):
        return Likeness(np.nan, np.nan, np.nan)
    durations_s = np.array([trace.duration_s for trace in all_traces])
    step_s = max(STEP_S, durations_s.max() / MOST_STEPS)
    lengths = (durations_s / step_s + 1.001).astype(int)
    paths = np.stack([_sampled(trace, np.arange(lengths.max()) * step_s) for trace in all_traces])
    pair_lengths, totals = lengths[pairs].min(axis=1), np.zeros(3)
    for length in np.unique(pair_lengths):
        a, b = paths[pairs[pair_lengths == length].T, :length]
        distances_deg = distance_deg(a[:, :, None], b[:, None])
        matches = distances_deg < NEAR_DEG
        sums = dtw(distances_deg).sum(), levenshtein(matches).sum(), matches.sum() / length
        totals += np.array(sums) / length
    return Likeness(*(totals / len(pairs)).tolist())


def dtw(distances: Array) -> Array:
    """The least summed distance of an alignment, from … × n × m distances between points."""
    row = np.cumsum(distances[..., 0, :], axis=-1, dtype=np.float64)
    for costs in np.moveaxis(distances, -2, 0)[1:]:
        row[..., 1:] = np.minimum(row[..., 1:], row[..., :-1])
        along = np.cumsum(costs, axis=-1, dtype=np.float64)
        row = along + np.minimum.accumulate(row + costs - along, axis=-1)
    return row[..., -1]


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
    traces = [trace for trace in traces if trace.tracked.sum() > 1]
    speeds = np.concatenate([[], *(speeds_deg_per_s(trace, detector.window_s) for trace in traces)])
    intervals_s = np.concatenate([[], *(np.diff(trace.time_s) for trace in traces)])
    speeds, intervals_s = speeds[np.isfinite(speeds)], intervals_s[np.isfinite(speeds)]
    tracked_s = intervals_s.sum() or np.nan
    fixated_s = sum(fixated_samples(trace, detector).duration_s.sum() for trace in traces)
    moving, median = speeds >= detector.threshold_deg_per_s, np.nan
    if moving.any():
        weights = intervals_s[moving]
        median = np.quantile(speeds[moving], 0.5, weights=weights, method="inverted_cdf")
    turns_deg = [np.ptp(np.unwrap(trace.points[trace.tracked, 0], period=360)) for trace in traces]
    return Movement(
        float(fixated_s / tracked_s),
        float(median),
        float(np.minimum(turns_deg, 360).mean()) if traces else np.nan,
        tuple(
            (
                np.histogram(speeds, SPEED_EDGES_DEG_PER_S, weights=intervals_s)[0] / tracked_s
            ).tolist()
        ),
    )


def _usable(traces: Sequence[Trace]) -> list[Trace]:
    return [trace for trace in traces if trace.tracked.any()][:MOST_VIEWERS]


def _sampled(trace: Trace, since_start_s: Array) -> Array:
    return trace.directions_deg(trace.time_s[0] + since_start_s).astype(np.float32)


def _cut(trace: Trace, duration_s: float) -> Trace:
    kept = trace.time_s <= trace.time_s[:1] + duration_s + 1e-6
    return Trace(trace.participant, trace.time_s[kept], trace.points[kept], trace.signal)
