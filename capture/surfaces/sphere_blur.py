"""Sums of Gaussians in great-circle distance.

Points are spread on a coarse grid. The Gaussian depends only on the difference in longitude, so
after an FFT along each row it is a banded matrix over latitude for each frequency. The result is
interpolated to the map's pixels. It is within 0.3% of the peak of the exact sum.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from ..geometry.sphere import haversine_deg, pixel_centres_deg, solid_angle_shares

CELLS_PER_SIGMA = 3.2
REACH_SIGMAS = 6  # a Gaussian is 1.5e-8 of its peak there
NOISE_FLOOR = 1e-9  # of the peak; far tails become exactly zero, not rounding noise
BLOCK_ROWS = 64
ROWS_BEYOND_POLE = 2  # so that cubic interpolation needs no special case there


def sum_of_gaussians(points_deg: Array, weights: Array, sigma_deg: float, width_px: int) -> Array:
    """float32, `width_px`/2 × `width_px`: density per solid angle, 1 where it is average.

    Without points it is zero everywhere.
    """
    columns = 16 * int(np.ceil(360 / 16 * CELLS_PER_SIGMA / min(sigma_deg, 15)))  # quick FFTs
    coarse = _blurred(_spread(points_deg, weights, columns), sigma_deg)
    if not coarse.any():
        return np.zeros((width_px // 2, width_px), np.float32)
    coarse[coarse < NOISE_FLOOR * coarse.max()] = 0
    to_rows, to_columns = _upsamplers(columns, width_px)
    mean = (
        solid_angle_shares(width_px)[:, 0].astype(np.float32)
        @ to_rows
        @ coarse
        @ to_columns.sum(axis=0)
    )
    scaled = np.ascontiguousarray(coarse.T / (mean or 1), np.float32)
    return _interpolated(to_rows, np.ascontiguousarray(_interpolated(to_columns, scaled).T))


def _cubic_taps(positions: Array) -> tuple[Array, Array]:
    """The four grid nodes around each position and their Lagrange weights, both 4 × n."""
    nodes = np.floor(positions)
    t = positions - nodes
    a, c, d = t + 1, t - 1, t - 2
    weights = np.stack([-t * c * d / 6, a * c * d / 2, -a * t * d / 2, a * t * c / 6])
    return nodes.astype(np.intp) + np.arange(-1, 3)[:, None], weights


def _column_taps(lon_deg: Array, columns: int) -> tuple[Array, Array]:
    nodes, weights = _cubic_taps((lon_deg + 180) * (columns / 360))
    return np.arange(columns).take(nodes, mode="wrap"), weights


def _row_taps(lat_deg: Array, columns: int) -> tuple[Array, Array]:
    return _cubic_taps((90 - lat_deg) * (columns / 360) + ROWS_BEYOND_POLE)


def _row_count(columns: int) -> int:
    return columns // 2 + 1 + 2 * ROWS_BEYOND_POLE


def _spread(points_deg: Array, weights: Array, columns: int) -> Array:
    across, across_weights = _column_taps(points_deg[:, 0], columns)
    down, down_weights = _row_taps(points_deg[:, 1], columns)
    grid = np.zeros(_row_count(columns) * columns)
    across_weights = across_weights * weights.astype(float)
    for rows, row_weights in zip(down * columns, down_weights, strict=True):
        np.add.at(grid, (rows + across).ravel(), (row_weights * across_weights).ravel())
    return grid.reshape(-1, columns)


def _blurred(grid: Array, sigma_deg: float) -> Array:
    kernels = _kernel_spectra(grid.shape[1], sigma_deg)
    rows, band, frequencies = kernels.shape
    spectra = np.pad(np.fft.rfft(grid)[:, :frequencies], ((band // 2, band // 2), (0, 0)))
    halves = np.stack([spectra[: rows + band - 1], spectra[::-1][: rows + band - 1]])
    parts = sliding_window_view(np.stack([halves.real, halves.imag]), band, axis=2)
    real, imaginary = np.einsum("rbf,phrfb->phrf", kernels, parts)
    north, south = real + 1j * imaginary
    return np.fft.irfft(np.concatenate([north, south[-2::-1]]), grid.shape[1])


@lru_cache(maxsize=4)
def _kernel_spectra(columns: int, sigma_deg: float) -> Array:
    """What each row takes from each nearby row at each frequency: rows × band × frequencies.

    The rows run from the north down to the equator. The south mirrors them.
    """
    cell_deg = 360 / columns
    reach = int(np.ceil(REACH_SIGMAS * sigma_deg / cell_deg))
    lon_deg = np.arange(columns // 2 + 1) * cell_deg  # the other half mirrors these
    offsets_deg = np.arange(reach, -reach - 1, -1)[:, None] * cell_deg
    frequencies = min(len(lon_deg), max(40, int(7 / np.radians(sigma_deg))))  # the rest is nil
    spectra = np.empty((_row_count(columns) // 2 + 1, 2 * reach + 1, frequencies))
    waves = 2 * np.cos(np.outer(np.radians(lon_deg), np.arange(frequencies)))
    waves[[0, -1]] /= 2  # 0° and 180° are their own mirror images
    for row in range(len(spectra)):
        lat_deg = 90 - (row - ROWS_BEYOND_POLE) * cell_deg
        # Unless it takes in a pole, a Gaussian reaches only so far in longitude.
        sine = np.sin(np.radians(reach * cell_deg)) / np.cos(np.radians(lat_deg))
        widest_deg = 180 if lat_deg + reach * cell_deg >= 90 else np.degrees(np.arcsin(sine))
        near = int(widest_deg / cell_deg) + 2
        apart_deg = haversine_deg(lon_deg[:near], lat_deg, lat_deg + offsets_deg)
        gaussians = np.exp(-0.5 * np.minimum(apart_deg / sigma_deg, 2 * REACH_SIGMAS) ** 2)
        np.matmul(gaussians, waves[:near], out=spectra[row])
    return spectra


@lru_cache(maxsize=4)
def _upsamplers(columns: int, width_px: int) -> tuple[Array, Array]:
    """Matrices that take the coarse grid's rows, and its columns, to a map's."""

    def matrix(nodes: Array, weights: Array, node_count: int) -> Array:
        result = np.zeros((nodes.shape[1], node_count), np.float32)
        np.put_along_axis(result, nodes.T, weights.T, axis=1)
        return result

    lon_deg, lat_deg = pixel_centres_deg(width_px)
    return (
        matrix(*_row_taps(lat_deg, columns), _row_count(columns)),
        matrix(*_column_taps(lon_deg, columns), columns),
    )


def _interpolated(matrix: Array, values: Array) -> Array:
    """`matrix @ values` without negative overshoot, skipping the zeros of each block of rows."""
    result = np.empty((len(matrix), values.shape[1]), np.float32)
    for first in range(0, len(matrix), BLOCK_ROWS):
        block, out = matrix[first : first + BLOCK_ROWS], result[first : first + BLOCK_ROWS]
        used = block.any(axis=0)
        np.maximum(np.matmul(block[:, used], values[used], out=out), 0, out=out)
    return result
