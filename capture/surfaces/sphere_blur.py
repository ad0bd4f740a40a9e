"""Sums of Gaussians in great-circle distance.

Points are spread on a coarse grid. The Gaussian depends only on the difference in longitude, so
after an FFT along each row it is a banded matrix over latitude for each frequency. The result is
interpolated to the map's pixels. It is within 0.3% of the peak of the exact sum.

A narrow Gaussian has a fine grid, and so a large matrix. But away from the poles it is separable.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array
from ..geometry.sphere import haversine_deg, pixel_centres_deg, solid_angle_shares

CELLS_PER_SIGMA = 3.2
REACH_SIGMAS = 6  # a Gaussian is 1.5e-8 of its peak there
NOISE_FLOOR = 1e-9  # of the peak; far tails become exactly zero, not rounding noise
NARROW_DEG = 2  # under this σ, only the rows near a pole need a kernel of their own
POLAR_SIGMAS = 10
BLOCK_ROWS = 64
BLOCK_POINTS = 4096  # so that their taps stay in the processor's cache
ROWS_BEYOND_POLE = 2  # so that cubic interpolation needs no special case there


def sum_of_gaussians(points_deg: Array, weights: Array, sigma_deg: float, width_px: int) -> Array:
    """float32, `width_px`/2 × `width_px`: density per solid angle, 1 where it is average.

    Without points it is zero everywhere.
    """
    columns = _column_count(sigma_deg)
    coarse = _blurred(_spread(points_deg, weights, columns)[0], sigma_deg)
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


def sums_of_gaussians(
    groups: Sequence[tuple[Array, Array]], sigma_deg: float, width_px: int
) -> Array:
    """`sum_of_gaussians` of each group of points and weights at once. σ is not narrow."""
    columns, count = _column_count(sigma_deg), len(groups)
    points_deg, weights = map(np.concatenate, zip(*groups, strict=True))
    layers = np.repeat(np.arange(count), [len(each) for each, _ in groups])
    grids = _spread(points_deg, weights, columns, layers, count)
    kernels = _kernel_spectra(columns, sigma_deg)
    rows, band, frequencies = kernels.shape
    spectra = np.fft.rfft(grids)[:, :, :frequencies].T
    halves = np.zeros((frequencies, rows + band - 1, 2, count), complex)
    for side, from_pole in enumerate((spectra, spectra[:, ::-1])):
        near = from_pole[:, : rows + band // 2]
        halves[:, band // 2 :, side][:, : near.shape[1]] = near
    parts = sliding_window_view(halves.view(float).reshape(*halves.shape[:2], -1), band, axis=1)
    blurred = (parts @ kernels.transpose(2, 0, 1)[..., None].copy())[..., 0].view(complex)
    both = np.fft.irfft(np.ascontiguousarray(blurred.T), columns)
    grids[:, ::-1][:, :rows], grids[:, :rows] = both[count:], both[:count]
    peaks = grids.max(axis=(1, 2), keepdims=True)
    coarse = (grids / np.where(peaks, peaks, 1)).astype(np.float32)
    coarse *= coarse >= NOISE_FLOOR
    to_rows, to_columns = _upsamplers(columns, width_px)
    areas = solid_angle_shares(width_px)[:, 0].astype(np.float32)
    means = (areas @ to_rows @ coarse @ to_columns.sum(axis=0))[:, None, None]
    wide = (coarse / np.where(means, means, 1)).reshape(-1, columns) @ to_columns.T
    return np.asarray(np.maximum(to_rows @ np.maximum(wide, 0).reshape(count, -1, width_px), 0))


def _column_count(sigma_deg: float) -> int:
    return 16 * int(np.ceil(360 / 16 * CELLS_PER_SIGMA / min(sigma_deg, 15)))  # quick FFTs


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


def _spread(
    points_deg: Array, weights: Array, columns: int, layers: Array | int = 0, count: int = 1
) -> Array:
    """On `count` grids, of which `layers` names each point's."""
    rows = _row_count(columns)
    grids = np.zeros(count * rows * columns)
    layers = np.broadcast_to(layers, len(weights))
    for first in range(0, len(weights), BLOCK_POINTS):
        some = slice(first, first + BLOCK_POINTS)
        across, across_weights = _column_taps(points_deg[some, 0], columns)
        down, down_weights = _row_taps(points_deg[some, 1], columns)
        across_weights = across_weights * weights[some].astype(float)
        starts = (down + layers[some] * rows) * columns
        for start, row_weights in zip(starts, down_weights, strict=True):
            np.add.at(grids, (start + across).ravel(), (row_weights * across_weights).ravel())
    return grids.reshape(count, rows, columns)


def _blurred(grid: Array, sigma_deg: float) -> Array:
    """In place."""
    columns = grid.shape[1]
    is_narrow = sigma_deg < NARROW_DEG
    kernels = (_polar_spectra if is_narrow else _kernel_spectra)(columns, sigma_deg)
    spectra = np.fft.rfft(grid)[:, : _frequency_count(columns, sigma_deg)]
    polar = len(kernels)
    north, south = np.fft.irfft(_from_the_poles(spectra, kernels), columns)
    grid[::-1][:polar], grid[:polar] = south, north
    if is_narrow:
        _blur_separably(spectra, sigma_deg, polar, out=grid)
    return grid


def _from_the_poles(spectra: Array, kernels: Array) -> Array:
    """The blurred spectra of the rows that the kernels are for: from the north, and the south."""
    rows, band, frequencies = kernels.shape
    halves = np.zeros((2, rows + band - 1, frequencies), complex)
    for half, from_pole in zip(halves, (spectra, spectra[::-1]), strict=True):
        near = from_pole[: rows + band // 2, :frequencies]
        half[band // 2 :][: len(near)] = near
    parts = sliding_window_view(np.stack([halves.real, halves.imag]), band, axis=2)
    real, imaginary = np.einsum("rbf,phrfb->phrf", kernels, parts)
    return np.asarray(real + 1j * imaginary)


def _blur_separably(spectra: Array, sigma_deg: float, polar: int, out: Array) -> None:
    """Fill all but `polar` rows at each end, for a narrow Gaussian. This uses up the spectra.

    It is half the blur along each row, the whole blur down the columns, and the other half.
    """
    rows, columns = out.shape
    sigma_cells, reach = sigma_deg * columns / 360, _reach_cells(columns, sigma_deg)
    from_pole_deg = (np.arange(rows // 2 + 1) - ROWS_BEYOND_POLE).clip(1) * (360 / columns)
    stretch = 1 / np.sin(np.radians(from_pole_deg))[:, None]
    exponents = (np.arange(spectra.shape[1]) * (np.radians(sigma_deg) / 2) * stretch) ** 2
    half = np.exp(-np.minimum(exponents, 40)) * np.sqrt(np.sqrt(2 * np.pi) * sigma_cells * stretch)
    half = np.concatenate([half, half[-2::-1]])
    spectra *= half
    apart = np.arange(BLOCK_ROWS + 2 * reach) - reach - np.arange(BLOCK_ROWS)[:, None]
    down = np.exp(-0.5 * (apart / sigma_cells) ** 2) * (np.abs(apart) <= reach)
    for first in range(polar, rows - polar, BLOCK_ROWS):
        end = min(first + BLOCK_ROWS, rows - polar)
        near = spectra[first - reach : end + reach].view(float)
        blurred = (down[: end - first, : len(near)] @ near).view(complex)
        np.fft.irfft(blurred * half[first:end], columns, out=out[first:end])


def _reach_cells(columns: int, sigma_deg: float) -> int:
    return int(np.ceil(REACH_SIGMAS * sigma_deg * columns / 360))


def _frequency_count(columns: int, sigma_deg: float, from_pole_deg: float = 90) -> int:
    """Within this distance of a pole, a Gaussian has next to nothing at higher ones."""
    highest = 7 * np.sin(np.radians(min(from_pole_deg, 90))) / np.radians(sigma_deg)
    return min(columns // 2 + 1, max(40, int(highest)))


@lru_cache(maxsize=4)
def _polar_spectra(columns: int, sigma_deg: float) -> Array:
    """`_kernel_spectra` for the rows near a pole. Over a narrow Gaussian, a chord is its arc."""
    cell, reach = 2 * np.pi / columns, _reach_cells(columns, sigma_deg)
    frequencies = _frequency_count(columns, sigma_deg, (POLAR_SIGMAS + 2) * sigma_deg)
    rows = np.arange(-ROWS_BEYOND_POLE, round(POLAR_SIGMAS * sigma_deg * columns / 360) + 1)
    own, offsets = rows[:, None, None] * cell, np.arange(-reach, reach + 1)[:, None] * cell
    lon = np.linspace(0, np.pi, frequencies + 1)
    exponents = np.sin(own) * np.sin(own + offsets) * (np.cos(lon) - 1) + (np.cos(offsets) - 1)
    gaussians = np.exp(np.maximum(exponents / np.radians(sigma_deg) ** 2, -2 * REACH_SIGMAS**2))
    return np.asarray(gaussians @ _waves(lon, columns, frequencies))


def _waves(lon: Array, columns: int, frequencies: int) -> Array:
    """They take a mirrored row, given at these radians from 0 to π, to its spectrum."""
    waves = columns / (len(lon) - 1) * np.cos(np.outer(lon, np.arange(frequencies)))
    waves[[0, -1]] /= 2  # 0° and 180° are their own mirror images
    return np.asarray(waves)


@lru_cache(maxsize=4)
def _kernel_spectra(columns: int, sigma_deg: float) -> Array:
    """What each row takes from each nearby row at each frequency: rows × band × frequencies.

    The rows run from the north down to the equator. The south mirrors them.
    """
    cell_deg, reach = 360 / columns, _reach_cells(columns, sigma_deg)
    frequencies = _frequency_count(columns, sigma_deg)
    lon_deg = np.arange(columns // 2 + 1) * cell_deg  # the other half mirrors these
    offsets_deg = np.arange(reach, -reach - 1, -1)[:, None] * cell_deg
    rows = _row_count(columns) // 2 + 1
    spectra = np.empty((rows, 2 * reach + 1, frequencies))
    waves = _waves(np.radians(lon_deg), columns, frequencies)
    for row in range(rows):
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
