"""What the network sees: movement at several time scales, on one grid for every tracker.

All are lengths of, or angles between, differences of directions, so turning or mirroring a
recording changes none of them.
"""

import numpy as np

from ....capture.arrays import Array
from .gaze import Gaze, dot, length

STEP_S = 0.008  # of the grid
SCALES_S = STEP_S * 2.0 ** np.arange(-1, 6)  # 4 to 256 ms
MARGIN = 32  # steps in the longest scale
NOISE_SCALES = 4  # at longer ones, even the quiet moments hold saccades
QUIET_SHARE = 0.35
LEAST_NOISE_DEG = 0.015
FEATURE_COUNT = 33


def grid_s(gaze: Gaze) -> Array:
    return np.arange(int(gaze.time_s[-1] / STEP_S) + 2) * STEP_S


def features(gaze: Gaze) -> Array:
    """FEATURE_COUNT × steps of the grid."""
    time_s = grid_s(gaze)
    before, after = _means_deg(gaze, len(time_s))
    shifts = after - before
    shifts_deg = length(shifts)
    to_sample_s = _to_nearest_s(time_s, gaze.tracked_s)
    is_lost = to_sample_s > 0.75 * gaze.interval_s + STEP_S / 4
    noise_deg = _noise_deg(shifts_deg, is_lost)

    here = (before[0] + after[0]) / 2
    heading = shifts[3:5] / (shifts_deg[3:5, None] + 1e-4)
    along_deg = np.concatenate([dot(shifts[:2], heading[0]), dot(shifts[1:3], heading[1])])
    past_middle_deg = dot(here - (before[3:5] + after[3:5]) / 2, heading)
    trial = np.log([*noise_deg[[0, 3], 0] / 0.2, max(gaze.interval_s, STEP_S / 2) / STEP_S]) / 2
    rows = [
        np.log1p(shifts_deg / noise_deg) - 1,
        np.log1p(shifts_deg * 2) - 0.7,
        np.log1p(length(here - before[3:5]) / noise_deg[1]) - 1,
        np.log1p(length(here - after[3:5]) / noise_deg[1]) - 1,
        _signed_log(along_deg / noise_deg[[0, 1, 1, 2]]) - 0.5,
        _signed_log(past_middle_deg / noise_deg[1]),
        _drifts(shifts[2], shifts_deg[2], noise_deg[2], is_lost),
        [is_lost, np.minimum(to_sample_s / max(gaze.interval_s, STEP_S), 1) * 2 - 0.5],
        np.broadcast_to(trial[:, None], (3, len(time_s))),
    ]
    return np.concatenate(rows, dtype=np.float32)


def _means_deg(gaze: Gaze, count: int) -> tuple[Array, Array]:
    """The mean direction over each scale before each step, and after it: scales × 3 × steps."""
    time_s, vectors = gaze.tracked_s, gaze.vectors_deg
    half_s = STEP_S / 2
    firsts = np.flatnonzero(np.diff((time_s / half_s + 1e-4).astype(np.int64), prepend=-1))
    if len(firsts) < len(time_s):  # average samples that share a half step
        sizes = np.diff(firsts, append=len(time_s))
        time_s, vectors = (np.add.reduceat(x, firsts, axis=-1) / sizes for x in (time_s, vectors))
    halves_s = (np.arange(-2 * MARGIN, 2 * (count + MARGIN)) + 0.5) * half_s
    halves_s = np.abs(halves_s)  # mirrored at both ends
    halves_s = np.minimum(halves_s, 2 * gaze.time_s[-1] - halves_s)
    halves = np.array([np.interp(halves_s, time_s, each) for each in vectors], np.float32)

    before, after = np.empty((2, len(SCALES_S), 3, count), np.float32)
    before[0] = halves[:, 2 * MARGIN - 1 :: 2][:, :count]
    after[0] = halves[:, 2 * MARGIN :: 2][:, :count]
    means = (halves[:, ::2] + halves[:, 1::2]) / 2
    for scale in range(1, len(SCALES_S)):
        width = 1 << (scale - 1)
        before[scale] = means[:, MARGIN - width :][:, :count]
        after[scale] = means[:, MARGIN:][:, :count]
        means = (means[:, :-width] + means[:, width:]) / 2
    return before, after


def _to_nearest_s(time_s: Array, tracked_s: Array) -> Array:
    nearest = np.interp(time_s, tracked_s, np.arange(len(tracked_s))).round().astype(np.intp)
    return np.asarray(np.abs(time_s - tracked_s[nearest]))


def _noise_deg(shifts_deg: Array, is_lost: Array) -> Array:
    """The shift in the trial's quiet moments. Each scale has its own, as noise is seldom white."""
    seen_deg = shifts_deg[:NOISE_SCALES].compress(~is_lost | is_lost.all(), axis=1)
    rank = int(QUIET_SHARE * seen_deg.shape[1])
    quiet_deg = np.partition(seen_deg, rank)[:, rank] + LEAST_NOISE_DEG
    return np.asarray(quiet_deg[np.arange(len(SCALES_S)).clip(max=NOISE_SCALES - 1), None])


def _signed_log(values: Array) -> Array:
    return np.asarray(np.copysign(np.log1p(np.abs(values)), values))


def _drifts(shift: Array, shift_deg: Array, noise_deg: Array, is_lost: Array) -> Array:
    """Speed apart from saccades over 128 ms to 1 s, which tells pursuit from fixation."""
    weights = ~is_lost / (1 + np.square(np.square(shift_deg / (3 * noise_deg + 0.4))))
    count, reach = len(weights), 2 * MARGIN
    sums = np.zeros((4, count + 2 * reach), np.float32)
    sums[:3, reach:-reach], sums[3, reach:-reach] = shift * weights, weights
    windows = []
    for width in 2 ** np.arange(7):
        sums = sums[:, :-width] + sums[:, width:]
        if width >= 8:
            windows.append(sums[:, reach - width :][:, :count])
    totals = np.stack(windows)
    deg_per_s = length(totals[:, :3]) / (totals[:, 3] + 1) / float(SCALES_S[2])
    return np.asarray(np.log1p(deg_per_s / 2) - 0.7)
