"""Points on a frame, given as shares of its width and height."""

import numpy as np

from ....capture.arrays import Array
from ....capture.surfaces.plane import Plane
from ...attention.conventions import VIDEO_SIGMA_SHARE


def gaussians(
    shares: Array, size_px: tuple[int, int], sigma_share: float = VIDEO_SIGMA_SHARE
) -> Array:
    """One of peak 1 for each point: n × height × width."""
    plane = Plane(size_px)
    sigma_px = sigma_share * plane.diagonal_px
    across, down = plane.profiles(plane.to_points(shares), sigma_px, size_px[0])
    return np.asarray(down[:, :, None] * across[:, None])


def centred_gaussian(size_px: tuple[int, int], sigma_share: float = 0.1) -> Array:
    return np.asarray(gaussians(np.array([[0.5, 0.5]]), size_px, sigma_share)[0])


def values_at(density: Array, shares: Array) -> Array:
    plane = Plane((density.shape[1], density.shape[0]))
    return density.take(plane.pixel_numbers(plane.to_points(shares), density.shape[1]))
