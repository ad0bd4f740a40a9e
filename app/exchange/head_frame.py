"""Gaze in the head's frame, and how far from the head gaze can lie."""

from dataclasses import replace

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.geometry.sphere import distance_deg, to_points_deg, to_vectors
from ...capture.reporting import report
from ...capture.trace import Trace
from .axes import rotated, upright_quaternions

FARTHEST_GAZE_DEG = 55  # eyes turn this far at most, and never stay there
WIDE_GAZE_DEG = 30  # eyes can stay this far off the head, but seldom do
MOST_FAR_SHARE = 0.25  # of the trials. Fewer are a tracker's bad moments
IN_HEAD_ADVICE = 'It seems to be in the head\'s frame. Say so in a mapping: "frame": "head".'
LONGEST_HEAD_GAP_S = 0.5
SAMPLES_TO_JUDGE = (5, 50)  # the fewest, and about the most that are looked at


def in_world(gaze_deg: Array, head_deg: Array, turns: Array | None) -> Array:
    """`turns` are the head's quaternions. Without them it is upright."""
    turns = upright_quaternions(head_deg) if turns is None else turns
    return to_points_deg(rotated(turns, to_vectors(gaze_deg)))


def turned_by(gaze: Trace, head: Trace, turns: Array | None) -> Trace:
    """On one clock. Gaze is lost where the head has no samples around it."""
    turns = upright_quaternions(head.points) if turns is None else turns
    places = np.interp(gaze.time_s, head.time_s, np.arange(len(turns))).round(6)
    before, after = np.floor(places).astype(int), np.ceil(places).astype(int)
    signs = np.where((turns[before] * turns[after]).sum(axis=1, keepdims=True) < 0, -1, 1)
    between = turns[before] + (signs * turns[after] - turns[before]) * (places % 1)[:, None]
    between /= np.linalg.norm(between, axis=1, keepdims=True)
    apart_s = np.abs(head.time_s[[before, after]] - gaze.time_s).sum(axis=0)
    between[apart_s > LONGEST_HEAD_GAP_S] = np.nan
    return replace(gaze, points=in_world(gaze.points, head.points, between))


class ReachCheck:
    """Refuses gaze that stays where no eye in that head could look."""

    def __init__(self) -> None:
        self._judged = 0
        self._wide = 0  # trials whose gaze keeps to straight ahead, well off the head
        self._far: list[tuple[str, str, float, bool]] = []

    def add(self, head: Trace, gaze: Trace, stimulus: str, origin: str) -> None:
        """On one clock."""
        if not len(head.time_s):
            return
        rows = np.flatnonzero((gaze.time_s >= head.time_s[0]) & (gaze.time_s <= head.time_s[-1]))
        rows = rows[:: 1 + len(rows) // SAMPLES_TO_JUDGE[1]]
        heads_deg = head.points[head.time_s.searchsorted(gaze.time_s[rows])]
        apart_deg = distance_deg(heads_deg, gaze.points[rows])
        if np.count_nonzero(is_known := ~np.isnan(apart_deg)) < SAMPLES_TO_JUDGE[0]:
            return
        self._judged += 1
        usual_deg, far_deg = np.quantile(apart_deg[is_known], (0.5, 0.75)).tolist()
        if usual_deg <= WIDE_GAZE_DEG and far_deg <= FARTHEST_GAZE_DEG:
            return
        ahead_deg = distance_deg(gaze.points[rows][is_known], (0, 0))
        keeps_ahead = bool(np.quantile(ahead_deg, 0.9) < WIDE_GAZE_DEG)
        if usual_deg > FARTHEST_GAZE_DEG or (keeps_ahead and far_deg > FARTHEST_GAZE_DEG):
            is_ahead = bool(np.median(ahead_deg) < FARTHEST_GAZE_DEG)
            self._far.append((f"{gaze.participant} on {stimulus}", origin, far_deg, is_ahead))
        else:
            self._wide += keeps_ahead

    def require_reach(self) -> None:
        if 2 * self._wide > self._judged:
            text = f"Gaze mostly stays over {WIDE_GAZE_DEG}° off the head. {IN_HEAD_ADVICE}"
            report("message", text=text, lasting=True)
        if not self._far:
            return
        if len(self._far) <= MOST_FAR_SHARE * self._judged:
            names = listed(name for name, *_ in self._far)
            report("message", text=f"Gaze stays too far off the head to be true in {names}.")
            return
        name, origin, usual_deg, _ = self._far[0]
        cause = "Are the axes of one of them mirrored or turned?"
        if all(is_ahead for *_, is_ahead in self._far):
            cause = IN_HEAD_ADVICE
        raise SalScopeError(
            f"{origin}: the gaze of {name} stays {usual_deg:.0f}° off the head, which eyes "
            f"cannot do. {cause}"
        )
