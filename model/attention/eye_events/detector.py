"""From the network's chances to events, and the rules that every event obeys."""

import numpy as np
from numpy.typing import ArrayLike

from ....capture.arrays import Array
from ....capture.geometry.sphere import distance_deg
from . import network
from .events import EyeEvent, covered, is_looking, runs
from .features import features, grid_s
from .gaze import Gaze, length
from .slow import SLOW_INTERVAL_S, slow_events

LOOKING_CHANCE = 0.56
PURSUIT_CHANCE = 0.6  # over half, as a fixation that drifts would else be missing from the list
NEAR_SACCADE_CHANCE = 0.35
PURSUIT_REACH_S = 0.25
LONGEST_STEP_DEG = 5.0  # within a fixation, unless noise is near that size
LEAST_FIXATION_S = 0.04
LEAST_PURSUIT_S = 0.1
LEAST_PURSUIT_DEG_PER_S = 3.0  # in a headset, a turn of the head leaves slower drift than this
LONGEST_BLINK_S = 0.5


def classify(
    time_s: ArrayLike, points_deg: ArrayLike, weights: network.Weights | None = None
) -> Array:
    """The EyeEvent of each sample, as int8. Each unbroken run of FIXATION is one fixation.

    `points_deg` is n × 2: longitude and latitude of gaze in the world, NaN where it was lost.
    A fixation or pursuit can hold lost samples, but starts and ends on tracked ones.
    """
    gaze = Gaze.of(time_s, points_deg)
    if gaze.interval_s == 0:
        return np.full(len(gaze.time_s), EyeEvent.LOST, np.int8)
    if gaze.interval_s > SLOW_INTERVAL_S:
        events = slow_events(gaze)
    else:
        events = _likeliest(gaze, weights or network.shipped_weights())
    _end_at_losses(events, gaze)
    _drop_slight(events, gaze)
    return _with_lost_samples(events, gaze)


def precision_deg(
    time_s: ArrayLike, points_deg: ArrayLike, events: Array | None = None
) -> float | None:
    """The RMS distance from sample to sample within fixations; None if there are none.

    `events` saves the work of classifying again.
    """
    is_fixation = (classify(time_s, points_deg) if events is None else events) == EyeEvent.FIXATION
    points = np.asarray(points_deg, np.float64).reshape(-1, 2)
    is_fixation &= np.isfinite(points).all(axis=1)
    pairs = np.flatnonzero(is_fixation[:-1] & is_fixation[1:])
    if not len(pairs):
        return None
    return float(np.sqrt(np.mean(distance_deg(points[pairs], points[pairs + 1]) ** 2)))


def _likeliest(gaze: Gaze, weights: network.Weights) -> Array:
    """The event of each tracked sample."""
    time_s, steps_s = gaze.tracked_s, grid_s(gaze)
    chances = network.chances(features(gaze), weights)
    fixation, saccade, pursuit, blink = (
        np.interp(time_s, steps_s, each) for each in chances[: network.NEAR_SACCADE]
    )
    looking = fixation + pursuit
    looks = looking > LOOKING_CHANCE
    steps_deg = length(np.diff(gaze.vectors_deg))
    is_jump = steps_deg > max(LONGEST_STEP_DEG, 6 * float(np.median(steps_deg)))
    looks[1:] &= ~(is_jump & looks[:-1])  # or a stray sample would move a fixation

    # A saccade can be sure though no one sample is: it is small, or falls between two of them.
    starts, stops = runs(chances[network.NEAR_SACCADE] > NEAR_SACCADE_CHANCE)
    firsts = time_s.searchsorted(steps_s[starts] - gaze.interval_s / 2)
    ends = time_s.searchsorted(steps_s[stops - 1] + gaze.interval_s / 2, "right")
    breaks = np.concatenate([[0], np.cumsum(~looks)])
    is_unmarked = (breaks[firsts] == breaks[ends]) & (ends > firsts)
    for first, end in zip(firsts[is_unmarked], ends[is_unmarked], strict=True):
        looks[first + saccade[first:end].argmax()] = False

    events = np.where(blink > saccade, EyeEvent.BLINK, EyeEvent.SACCADE).astype(np.int8)
    share = _mean_within_runs(pursuit / (looking + 1e-9), looks, gaze.interval_s)
    events[looks] = np.where(share > PURSUIT_CHANCE, EyeEvent.PURSUIT, EyeEvent.FIXATION)
    return events


def _mean_within_runs(values: Array, is_in: Array, interval_s: float) -> Array:
    """For each value in a run, the mean of those near it in the same run."""
    starts, stops = runs(is_in)
    places, reach = np.flatnonzero(is_in), round(PURSUIT_REACH_S / interval_s)
    firsts = np.maximum(places - reach, starts.repeat(stops - starts))
    ends = np.minimum(places + reach + 1, stops.repeat(stops - starts))
    sums = np.concatenate([[0], np.cumsum(values)])
    return np.asarray((sums[ends] - sums[firsts]) / (ends - firsts))


def _end_at_losses(events: Array, gaze: Gaze) -> None:
    """Where rows are missing, no lost sample ends a fixation, so the samples beside them must."""
    is_long = np.diff(gaze.tracked_s) > gaze.longest_bridge_s
    has_no_row = np.diff(np.flatnonzero(gaze.is_tracked)) == 1
    looks = is_looking(events)
    events[1:][is_long & has_no_row & looks[:-1] & looks[1:]] = EyeEvent.LOST


def _drop_slight(events: Array, gaze: Gaze) -> None:
    """Pursuit that is slow or brief is fixation, and a fixation that is brief is none."""
    time_s, vectors = gaze.tracked_s, gaze.vectors_deg
    is_joined = np.diff(time_s) <= gaze.longest_bridge_s

    def slight(is_in: Array, least_s: float, least_deg_per_s: float = 0) -> Array:
        goes_on = is_in[:-1] & is_in[1:] & is_joined
        firsts = np.flatnonzero(is_in & ~np.concatenate([[False], goes_on]))
        lasts = np.flatnonzero(is_in & ~np.concatenate([goes_on, [False]]))
        lasting_s = time_s[lasts] - time_s[firsts] + gaze.interval_s
        is_slight = lasting_s < least_s - 1e-6
        if least_deg_per_s:  # by its furthest point, as a target may come back
            away_deg = length(vectors[:, is_in] - vectors[:, firsts.repeat(lasts + 1 - firsts)])
            reach_deg = np.maximum.reduceat(away_deg, np.cumsum(is_in)[firsts] - 1)
            is_slight |= reach_deg < least_deg_per_s * np.minimum(lasting_s, 1)
        return covered(firsts[is_slight], lasts[is_slight] + 1, len(events))

    is_pursuit = events == EyeEvent.PURSUIT
    events[slight(is_pursuit, LEAST_PURSUIT_S, LEAST_PURSUIT_DEG_PER_S)] = EyeEvent.FIXATION
    is_alone = slight(np.ones(len(events), bool), LEAST_FIXATION_S) & (events != EyeEvent.BLINK)
    events[is_alone] = EyeEvent.LOST
    events[slight(is_looking(events), LEAST_FIXATION_S)] = EyeEvent.SACCADE
    events[slight(events == EyeEvent.FIXATION, LEAST_FIXATION_S)] = EyeEvent.PURSUIT  # beside one


def _with_lost_samples(events: Array, gaze: Gaze) -> Array:
    """The events of all samples, from those of the tracked ones."""
    every = np.full(len(gaze.time_s), EyeEvent.LOST, np.int8)
    every[gaze.is_tracked] = events
    starts, stops = runs(~gaze.is_tracked)
    is_inner = (starts > 0) & (stops < len(every))
    starts, stops = starts[is_inner], stops[is_inner]
    before, after = every[starts - 1], every[stops]
    apart_s = gaze.time_s[stops] - gaze.time_s[starts - 1]
    is_brief = apart_s <= gaze.longest_bridge_s
    is_blink = ~is_brief & (apart_s <= LONGEST_BLINK_S + gaze.interval_s)
    is_blink |= is_brief & ((before == EyeEvent.BLINK) | (after == EyeEvent.BLINK))
    fills = np.select([is_blink, is_brief & (before == after)], [EyeEvent.BLINK, before])
    every[covered(starts, stops, len(every))] = fills.repeat(stops - starts)
    return every
