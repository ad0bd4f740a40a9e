"""Regions over a trial's time: dwell in each bin, and moves from one region to another."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...capture.arrays import Array
from ...capture.study.regions import Region
from ...capture.trace import Trace
from ..attention.detection import Detector, fixation_events, tracked_samples
from ..attention.fixations import Fixations
from ..attention.regions import at_centre, in_ticks, inside

ELSEWHERE = "(elsewhere)"


def binned_dwell_s(trace: Trace, regions: Sequence[Region], edges_s: Array) -> tuple[Array, Array]:
    """The tracked time in each bin, and the time in each region then: regions × bins."""
    stays = tracked_samples(trace)
    if any(len(region.keyframes) > 1 for region in regions):
        stays, _ = in_ticks(stays)
    dwells_s = [_in_bins(stays[inside(stays, each, at_centre)], edges_s) for each in regions]
    return _in_bins(stays, edges_s), np.array(dwells_s)


def transitions(
    trace: Trace, detector: Detector, regions: Sequence[Region], window_s: tuple[float, float]
) -> Counter[tuple[str, str]]:
    """From each fixation's region to the next one's, if that is another.

    Where regions overlap, the one drawn last holds the fixation.
    """
    found = fixation_events(trace, detector).between(*window_s)
    names = np.full(len(found), ELSEWHERE, object)
    for region in regions:
        names[inside(found, region, at_centre)] = region.name
    return Counter(pair for pair in pairwise(names) if pair[0] != pair[1])


def _in_bins(stays: Fixations, edges_s: Array) -> Array:
    """By each edge, the time since all onsets less the time since all ends has been spent."""

    def since(times_s: Array) -> Array:
        times_s = np.sort(times_s)
        counts = times_s.searchsorted(edges_s)
        return np.asarray(counts * edges_s - np.append(0, times_s.cumsum())[counts])

    return np.diff(since(stays.time_s) - since(stays.time_s + stays.duration_s)).round(6) + 0
