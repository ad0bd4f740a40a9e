"""Graph-based visual saliency (Harel, Koch and Perona): where a random walk spends its time.

The image is cut into cells, the nodes of a full graph. Both of the model's Markov chains are
reversible, so their equilibria are sums that need no iteration.
"""

from collections.abc import Callable

import cv2
import numpy as np

from ....capture.arrays import Array, Pixels
from ....capture.geometry.sphere import distance_deg, pixel_grid_deg, solid_angle_shares
from ....capture.geometry.viewports import viewports
from ....capture.surfaces.sphere import SPHERE
from ...attention.maps import blurred_map

CELLS = 32  # along the longer side
CELL_SIZES_PX = (8, 4, 2)  # the scales at which orientation is measured
WIDTH_PX = CELLS * CELL_SIZES_PX[0]  # a larger image adds nothing
ACTIVATION_REACH = 0.15  # σ, as a share of the mean of width and height
CONCENTRATION_REACH = 0.06
BLUR = 0.02  # σ, as a share of the longer side
GABOR_RADIUS_PX = 6
FEATURELESS = 1e-3  # a feature that varies less, a quarter of a gray level, is rounding noise


def flat_saliency(pixels: Pixels) -> Array:
    """GBVS of an RGB image of any size and shape, such as a video frame, at the same size."""
    height, width = pixels.shape[:2]
    grid = tuple(max(1, round(CELLS * side / max(width, height))) for side in (width, height))
    cells = np.indices(grid[::-1], np.float32).reshape(2, -1, 1)
    distances = np.hypot(*(cells - cells.transpose(0, 2, 1))) / float(np.mean(grid))
    channels = _channels(pixels, grid, _flat_orientations)
    saliency = _saliency(channels, distances, np.ones(len(distances), np.float32))
    saliency = cv2.GaussianBlur(saliency.reshape(grid[::-1]), (0, 0), BLUR * CELLS)
    return np.asarray(cv2.resize(saliency, (width, height), interpolation=cv2.INTER_CUBIC).clip(0))


def sphere_saliency(pixels: Pixels) -> Array:
    """GBVS360 of a panorama, at the same size, before the equator prior."""
    centres_deg = pixel_grid_deg(CELLS).reshape(-1, 2).astype(np.float32)
    distances = distance_deg(centres_deg[:, None], centres_deg) / ((360 + 180) / 2)
    areas = np.repeat(solid_angle_shares(CELLS), CELLS).astype(np.float32)
    channels = _channels(pixels, (CELLS, CELLS // 2), _sphere_orientations)
    saliency = _saliency(channels, distances, areas).reshape(-1, CELLS)
    return blurred_map(SPHERE, saliency, BLUR * 360, pixels.shape[1])


def activation(feature: Array, nearness: Array, areas: Array) -> Array:
    """Equilibrium density of a walk that prefers near cells unlike the present one."""
    return _density((np.abs(feature[:, None] - feature) * nearness) @ areas, areas)


def concentration(active: Array, nearness: Array, areas: Array) -> Array:
    """Equilibrium density of a walk that prefers near cells with high activation."""
    return _density(active * (nearness @ (active * areas)), areas)


def _density(values: Array, areas: Array) -> Array:
    return np.asarray(values / (values @ areas))


def _saliency(channels: list[list[Array]], distances: Array, areas: Array) -> Array:
    """Feature maps are averaged within their channel, and the channels added."""
    wide, narrow = (
        np.exp(-0.5 * (distances / reach) ** 2) for reach in (ACTIVATION_REACH, CONCENTRATION_REACH)
    )
    total = np.zeros(len(areas), np.float32)
    for features in channels:
        for feature in features:
            if np.ptp(feature) > FEATURELESS:
                active = activation(feature.ravel(), wide, areas)
                total += concentration(active, narrow, areas) / len(features)
    return total


def _channels(
    pixels: Pixels, grid: tuple[int, ...], orientations: Callable[[Array, int], list[Array]]
) -> list[list[Array]]:
    """Intensity, colour and orientation: lists of feature maps with one value for each cell."""
    finest = _resized(pixels, grid, CELL_SIZES_PX[0]).astype(np.float32) / 255
    red, green, blue = cv2.split(_resized(finest, grid, 1))
    gray = finest.mean(axis=2)
    oriented = [
        feature
        for cell_px in CELL_SIZES_PX
        for feature in orientations(_resized(gray, grid, cell_px), cell_px)
    ]
    return [[(red + green + blue) / 3], [red - green, blue - (red + green) / 2], oriented]


def _resized(image: Array, grid: tuple[int, ...], cell_px: int) -> Array:
    size = (grid[0] * cell_px, grid[1] * cell_px)
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def _flat_orientations(gray: Array, cell_px: int) -> list[Array]:
    return [
        energy.reshape(len(gray) // cell_px, cell_px, -1, cell_px).mean(axis=(1, 3))
        for energy in _gabor_energies(gray)
    ]


def _sphere_orientations(gray: Array, cell_px: int) -> list[Array]:
    """Each cell is filtered in an undistorted view of its own, with a margin for the filter."""
    size_px = cell_px + 2 * GABOR_RADIUS_PX
    fov_deg = 2 * np.degrees(np.arctan(np.pi * size_px / gray.shape[1]))
    views = viewports(gray, pixel_grid_deg(CELLS), size_px, float(fov_deg))
    cell = slice(GABOR_RADIUS_PX, -GABOR_RADIUS_PX)
    return [
        energy.reshape(views.shape)[:, cell, cell].mean(axis=(1, 2))
        for energy in _gabor_energies(views.reshape(-1, size_px))
    ]


def _gabor_energies(gray: Array) -> list[Array]:
    """The strength of stripes and edges at 0°, 45°, 90° and 135°."""
    y, x = np.indices((2 * GABOR_RADIUS_PX + 1,) * 2) - GABOR_RADIUS_PX
    window = np.exp(-0.5 * (x**2 + y**2) / 2**2)
    window /= window.sum()
    energies = []
    for angle in np.radians([0, 45, 90, 135]):
        wave = np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / 4)
        kernel = window * (wave - (window * wave).sum())  # blind to even brightness
        even, odd = (cv2.filter2D(gray, -1, part.copy()) for part in (kernel.real, kernel.imag))
        energies.append(np.hypot(even, odd))
    return energies
