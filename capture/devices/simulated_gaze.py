"""Simulated eyes on a flat stimulus, which jump to what stands out or moves."""

import cv2
import numpy as np

from ..arrays import Array
from ..stimuli.medium import Medium

GRID_WIDTH_PX = 48


def fixate(medium: Medium, duration_s: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each fixation's onset, and its place as shares of width and height. The first is central."""
    onsets_s = np.cumsum(0.1 + rng.lognormal(np.log(0.25), 0.4, int(duration_s * 10) + 1))
    onsets_s = np.append(0, onsets_s[onsets_s < duration_s])
    size_px = medium.size_at(GRID_WIDTH_PX)
    cells = (np.indices(size_px[::-1]).reshape(2, -1)[::-1].T + 0.5) / size_px
    central = np.exp(-0.5 * ((cells - 0.5) ** 2).sum(axis=1) / 0.25**2)
    shares, before = [], None
    for frame in medium.frames(onsets_s, size_px):
        colours = frame.pixels.astype(np.float32)
        if before is None:
            shares.append(np.full(2, 0.5))
        else:
            contrast = np.abs(colours - cv2.blur(colours, (15, 15)))
            odds = central * (contrast + np.abs(colours - before) + 1).sum(axis=2).ravel() ** 4
            shares.append(cells[rng.choice(len(cells), p=odds / odds.sum())])
        before = colours
    return onsets_s, np.array(shares)
