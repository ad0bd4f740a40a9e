"""Knowing a video again after it was cut, by how the brightness of its parts changes over time."""

import numpy as np

from ..arrays import Array, Pixels

CELLS = 4  # each way
STEP_S = 0.1
LEVELS = 256  # steps of the stored numbers in each of a pixel's
FEWEST_STEPS = 8
LEAST_OVERLAP = 0.25  # of the shorter video
MOST_APART = 6  # in levels of 255
MOST_MISMATCH = 0.08  # of the variance over time
LEAST_VARIANCE = 1e-3
LEAST_CONTRAST = 24  # between a still's cells. Plainer pictures are too easily alike


def brightness(pixels: Pixels) -> Array:
    """Of each cell of a frame whose sides are multiples of `CELLS`."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(CELLS, height // CELLS, -1).sum(axis=1, dtype=np.uint32)
    return np.asarray(rows.reshape(CELLS**2, -1).sum(axis=1) * (CELLS**2 / (3 * width * height)))


def timeline_of(time_s: Array, frames: Array, duration_s: float) -> bytes:
    """Each frame's `brightness` as means over three steps, so that the frame rate is no matter."""
    edges_s = np.append(time_s, duration_s)
    sums = np.vstack([np.zeros(CELLS**2), np.cumsum(frames * np.diff(edges_s)[:, None], axis=0)])
    steps_s = np.arange(int(duration_s / STEP_S) + 1) * STEP_S
    at_steps = np.array([np.interp(steps_s, edges_s, column) for column in sums.T]).T
    means = (at_steps[3:] - at_steps[:-3]) / (3 * STEP_S)
    return bytes(np.rint(means * LEVELS).astype("<u2").tobytes())


def passes_through(timeline: bytes, cells: Array) -> bool:
    """Whether a moment of a video has a still's `brightness`."""
    if np.ptp(cells) < LEAST_CONTRAST:
        return False
    return bool((np.abs(_steps(timeline) - cells).max(axis=1) <= MOST_APART / 2).any())


def overlap(one: bytes, other: bytes) -> bool:
    """Whether a stretch of one video is a stretch of the other."""
    a, b = _steps(one), _steps(other)
    if min(len(a), len(b)) < FEWEST_STEPS:
        return False
    if (np.maximum(a.min(0), b.min(0)) - np.minimum(a.max(0), b.max(0))).max() > MOST_APART:
        return False

    # At every shift of b along a: the steps that they share, and sums over those.
    shifts = np.arange(1 - len(b), len(a))
    first, end = shifts.clip(0), (shifts + len(b)).clip(max=len(a))
    count = (end - first)[:, None]

    def means(values: Array, offsets: Array | int) -> Array:
        sums = np.vstack([np.zeros(CELLS**2), values.cumsum(axis=0)])
        return np.asarray((sums[end - offsets] - sums[first - offsets]) / count)

    size = 1 << len(shifts).bit_length()
    spectrum = np.fft.rfft(a, size, axis=0) * np.fft.rfft(b[::-1], size, axis=0)
    products = np.fft.irfft(spectrum, size, axis=0)[: len(shifts)] / count
    mean_a, mean_b = means(a, 0), means(b, shifts)
    variance = (means(a * a, 0) - mean_a**2 + means(b * b, shifts) - mean_b**2).mean(axis=1)
    mismatch = variance - 2 * (products - mean_a * mean_b).mean(axis=1)
    return bool(
        (
            (count[:, 0] >= max(FEWEST_STEPS, LEAST_OVERLAP * min(len(a), len(b))))
            & (np.abs(mean_a - mean_b).max(axis=1) <= MOST_APART)
            & (variance > LEAST_VARIANCE)
            & (mismatch <= MOST_MISMATCH * variance)
        ).any()
    )


def _steps(timeline: bytes) -> Array:
    return np.asarray(np.frombuffer(timeline, "<u2").reshape(-1, CELLS**2) / LEVELS)
