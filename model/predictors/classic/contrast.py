"""Saliency as contrast in colour and depth."""

import cv2
import numpy as np

from ....capture.arrays import Array
from ....capture.stimuli.medium import Frame
from ...attention.conventions import VIDEO_SIGMA_SHARE
from ..video.motion import relative_depth

CELLS = 32  # along the diagonal
LOCAL_REACH = 0.15  # σ, as a share of the diagonal
CENTRE_REACH = 0.3
COLOUR_UNIT = 25  # this far apart in CIELAB counts as much as a depth ratio of 1.5
DEPTH_UNIT = 0.4


def contrast_saliency(frame: Frame) -> Array:
    """After Peng et al. (2014): how unlike its surroundings, the frame and the border a cell is.

    With depth, differences in depth count too, and near cells are favoured.
    """
    size_px = frame.pixels.shape[1::-1]
    grid = np.maximum(1, np.rint(np.divide(size_px, np.hypot(*size_px)) * CELLS)).astype(int)

    def cells(image: Array) -> Array:
        small = cv2.resize(image.astype(np.float32), grid.tolist(), interpolation=cv2.INTER_AREA)
        return np.asarray(small.reshape(grid.prod(), -1))

    lab = cells(cv2.cvtColor(frame.pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    unlike = _distances(lab) / COLOUR_UNIT
    places = (np.indices(grid[::-1]).reshape(2, -1).T + 0.5 - grid[::-1] / 2) / CELLS
    prior = np.exp(-0.5 * (places**2).sum(axis=1) / CENTRE_REACH**2)
    if frame.depth_m is not None:
        known = cells(~np.isnan(frame.depth_m))
        depth = cells(relative_depth(frame.depth_m)) / np.maximum(known, 1e-3)
        unlike += known * known.T * _distances(depth) / DEPTH_UNIT
        prior *= np.exp(-(known * depth)[:, 0].clip(-1.5, 1.5))

    is_border = (np.abs(places) > (grid[::-1] / 2 - 1) / CELLS).any(axis=1)
    near = np.exp(-0.5 * (_distances(places) / LOCAL_REACH) ** 2)
    local = (unlike * near).sum(axis=1) / near.sum(axis=1)
    saliency = np.cbrt(local * unlike.mean(axis=1) * unlike[:, is_border].mean(axis=1)) ** 2 * prior
    saliency = cv2.GaussianBlur(saliency.reshape(grid[::-1]), (0, 0), VIDEO_SIGMA_SHARE * CELLS / 2)
    return np.asarray(cv2.resize(saliency.astype(np.float32), size_px))


def _distances(rows: Array) -> Array:
    return np.asarray(np.sqrt(sum((column[:, None] - column) ** 2 for column in rows.T)))
