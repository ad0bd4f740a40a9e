"""A map as a few foci of attention: mean shift, then a Gaussian for each cluster."""

from dataclasses import dataclass

import cv2
import numpy as np

from ....capture.arrays import Array
from ...attention.conventions import VIDEO_SIGMA_SHARE

CELLS = 48  # along the diagonal
BANDWIDTH = 0.6 * VIDEO_SIGMA_SHARE  # of the diagonal
SHIFTS = 25


@dataclass(frozen=True, eq=False)
class Focus:
    """Its place and spread are in shares of the frame's width and height."""

    weight: float
    centre: Array
    covariance: Array


def find_foci(
    density: Array, shape_px: tuple[int, int], most: int, floor: float, bandwidth: float = BANDWIDTH
) -> list[Focus]:
    """The heaviest clusters of all that is above `floor`, a share of the map's range.

    `shape_px` is the frame's size: the map may be stretched.
    """
    sides = np.divide(shape_px, np.hypot(*shape_px))
    grid = np.maximum(1, np.rint(sides * CELLS)).astype(int)
    cells = cv2.resize(density.astype(np.float32), grid.tolist(), interpolation=cv2.INTER_AREA)
    least = max(floor * np.ptp(cells), 1e-5 * cells.max())  # a flat map has only rounding
    cells = np.where(cells > cells.min() + least, cells - cells.min(), 0)
    rows, columns = np.nonzero(cells)
    places, weights = (np.column_stack([columns, rows]) + 0.5) / grid, cells[rows, columns]

    modes = places.astype(np.float32)
    xs, ys = (((np.arange(count) + 0.5) / count).astype(np.float32) for count in grid)
    for _ in range(SHIFTS):
        across, down = (
            np.exp(-0.5 * np.minimum(np.abs(axis - at[:, None]) * float(side) / bandwidth, 6) ** 2)
            for axis, at, side in zip((xs, ys), modes.T, sides, strict=True)
        )
        by_column, by_row = (down @ cells) * across, (across @ cells.T) * down
        modes = np.column_stack([by_column @ xs, by_row @ ys]) / by_row.sum(axis=1, keepdims=True)

    foci, is_free = [], np.ones(len(places), bool)
    while is_free.any():
        mode = modes[np.argmax(weights * is_free)]
        members = is_free & (np.hypot(*((modes - mode) * sides).T) < bandwidth)
        is_free &= ~members
        centre = np.average(places[members], axis=0, weights=weights[members])
        spread = np.cov(places[members].T, aweights=weights[members], ddof=0)
        foci.append(
            Focus(float(weights[members].sum()), centre, spread + np.diag(1 / 12 / grid**2))
        )
    return sorted(foci, key=lambda focus: -focus.weight)[:most]


def mixture(foci: list[Focus], size_px: tuple[int, int]) -> Array:
    """The sum of the foci's Gaussians."""
    places = (np.indices(size_px[::-1])[::-1].transpose(1, 2, 0) + 0.5) / size_px
    total = np.zeros(size_px[::-1])
    for focus in foci:
        apart = places - focus.centre
        squares = (apart @ np.linalg.inv(focus.covariance) * apart).sum(axis=-1)
        total += focus.weight / np.sqrt(np.linalg.det(focus.covariance)) * np.exp(-0.5 * squares)
    return total
