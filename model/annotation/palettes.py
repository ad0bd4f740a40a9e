"""Which colours a part of a picture has."""

from functools import cache
from math import prod

import cv2
import numpy as np

from ...capture.arrays import Array, Pixels

SIDES = (12, 32, 32)  # bins along CIELAB's L, a and b
_BINS_OF_LEVELS = [
    ((np.arange(256) - margin) * side // (256 - 2 * margin)).clip(0, side - 1)
    for side, margin in zip(SIDES, (0, 32, 32), strict=True)  # few colours are more vivid
]


def colour_bins(pixels: Pixels) -> Array:
    """Each pixel's place in a palette."""
    lab: Array = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    light, a, b = (table[lab[..., axis]] for axis, table in enumerate(_BINS_OF_LEVELS))
    return np.asarray((light * SIDES[1] + a) * SIDES[2] + b)


def palette(bins: Array, mask: Array, softness: float = 0.8) -> Array:
    """A histogram, blurred by `softness` bins, or a plain object's would jump with the light."""
    counts = np.bincount(bins[mask > 0], minlength=prod(SIDES)).astype(np.float32)
    light, a, b = (_blur(side, softness) for side in SIDES)
    counts = light @ (a @ counts.reshape(SIDES) @ b).reshape(SIDES[0], -1)
    return np.asarray(counts.ravel() / (counts.sum() or 1))


def kinship(one: Array, other: Array) -> float:
    """Of two palettes: 1 if they are the same, and 0 if they share no colour (Bhattacharyya)."""
    return float(np.sqrt(one * other).sum())


@cache
def _blur(side: int, softness: float) -> Array:
    apart = np.subtract.outer(range(side), range(side)) / softness
    return np.asarray(np.exp(-0.5 * apart**2) * (np.abs(apart) <= 3), np.float32)
