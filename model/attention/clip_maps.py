"""Maps of a flat clip: one for each moment, made of the fixations under way then."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import SIGMA_SHARE, diagonal_px
from ...capture.stimuli.clip import Clip
from .fixations import Fixations

STEPS_PER_S = 3  # models predict, and scores are taken, this often
CHECKED_STEPS = 36  # of a validation clip: its first 12 s
CLIP_WIDTH_PX = 128  # of a written map, unless another is asked for
SCORING_WIDTH_PX = 64  # σ spans over three pixels
MOMENTS_AT_ONCE, POINTS_AT_ONCE = 256, 4096


def step_times_s(clip: Clip) -> Array:
    return np.arange(max(1, int(np.ceil(clip.duration_s * STEPS_PER_S - 0.01)))) / STEPS_PER_S


def under_way(fixations: Fixations, time_s: ArrayLike) -> Iterator[Array]:
    """For each of these rising times, the numbers of the fixations under way then."""
    onsets_s, ends_s = fixations.time_s, fixations.time_s + fixations.duration_s
    moments_s = np.reshape(time_s, (-1, 1))
    for first in range(0, len(moments_s), MOMENTS_AT_ONCE):
        some_s = moments_s[first : first + MOMENTS_AT_ONCE]
        near = np.flatnonzero((onsets_s <= some_s[-1]) & (some_s[0] < ends_s))
        yield from (near[now] for now in (onsets_s[near] <= some_s) & (some_s < ends_s[near]))


def overlap_s(fixations: Fixations, start_s: float, end_s: float) -> Array:
    """How long each lasts between two moments."""
    ends_s = np.minimum(fixations.time_s + fixations.duration_s, end_s)
    return np.asarray((ends_s - np.maximum(fixations.time_s, start_s)).clip(0))


def gaussians(shares: Array, size_px: tuple[int, int], sigma_share: float = SIGMA_SHARE) -> Array:
    """One Gaussian of peak 1 for each point, given as shares of width and height: n × h × w."""
    across, down = _profiles(shares, size_px, sigma_share)
    return np.asarray(down[:, :, None] * across[:, None])


def summed_gaussians(shares: Array, size_px: tuple[int, int], weights: ArrayLike = 1) -> Array:
    """The weighted sum of the points' `gaussians`, without making each."""
    total = np.zeros(size_px[::-1], np.float32)
    peaks = np.full(len(shares), weights, np.float32)[:, None]
    for first in range(0, len(shares), POINTS_AT_ONCE):
        some = slice(first, first + POINTS_AT_ONCE)
        across, down = _profiles(shares[some], size_px, SIGMA_SHARE)
        total += np.einsum("ny,nx->yx", down * peaks[some], across)
    return total


def _profiles(shares: Array, size_px: tuple[int, int], sigma_share: float) -> Iterator[Array]:
    sigma_px = sigma_share * diagonal_px(size_px)
    for axis, side in zip(shares.T, size_px, strict=True):
        apart_px = np.arange(side) + 0.5 - axis[:, None] * side
        yield np.exp(-0.5 * (apart_px / sigma_px) ** 2).astype(np.float32)


def frame_map(points_px: Array, clip: Clip, width_px: int, weights: ArrayLike = 1) -> Array:
    """float32, 1 where it is average. Without points it is zero everywhere."""
    return levelled(summed_gaussians(points_px / clip.size_px, clip.size_at(width_px), weights))


def frame_maps(
    fixations: Fixations, clip: Clip, time_s: ArrayLike, width_px: int
) -> Iterator[Array]:
    for now in under_way(fixations, time_s):
        yield frame_map(fixations.points[now], clip, width_px)


def levelled(density: Array) -> Array:
    """Scaled to a mean of 1, as float32. A map of zeros stays one."""
    return np.asarray(density / (density.mean() or 1), np.float32)


def fitted_to(clip: Clip, density: Array, width_px: int) -> Array:
    """A predicted map of any size in the clip's shape, levelled. An empty one becomes even."""
    import cv2  # true maps do without it

    way = cv2.INTER_AREA if density.shape[1] > width_px else cv2.INTER_LINEAR
    density = cv2.resize(density.astype(np.float32), clip.size_at(width_px), interpolation=way)
    return levelled(density) if density.any() else np.ones_like(density)


def between_steps(maps: Iterable[Array], clip: Clip, time_s: Array) -> Iterator[Array]:
    """The steps' maps, blended to these rising times. Each step's own frame gets its map whole."""
    starts_s = clip.time_s[clip.frames_at(step_times_s(clip))]
    steps = iter(maps)
    before = next(steps)
    at, after = 0, next(steps, before)
    for place in np.interp(time_s, starts_s, np.arange(len(starts_s))).tolist():
        while at < int(place):
            at, before, after = at + 1, after, next(steps, after)
        yield before + (place - at) * (after - before)


def refuse_sigma_deg(sigma_deg: float | None) -> None:
    if sigma_deg is not None:
        raise SalScopeError(
            f"σ in degrees is for panoramas. On clips it is {SIGMA_SHARE:.0%} of the diagonal."
        )
