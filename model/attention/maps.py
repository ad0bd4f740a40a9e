"""Sums of Gaussians in great-circle distance.

Points are spread on a coarse grid. The Gaussian depends only on the difference in longitude, so
after an FFT along each row it is a banded matrix over latitude for each frequency. The result is
interpolated to the map's pixels. It is within 0.3% of the peak of the exact sum.
"""

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import (
    pixel_centres_deg,
    pixel_grid_deg,
    solid_angle_shares,
)
from ...capture.study.analysis import SIGMA_RANGE_DEG
from ...capture.surfaces.sphere import SPHERE
from .fixations import Fixations

DEFAULT_WIDTH_PX = 1024
WIDTH_RANGE_PX = (8, 16384)


def fixation_map(fixations: Fixations, sigma_deg: float, width_px: int) -> Array:
    return density_map(fixations.points, fixations.duration_s, sigma_deg, width_px)


def density_map(points_deg: Array, weights: Array, sigma_deg: float, width_px: int) -> Array:
    """float32, `width_px`/2 × `width_px`: density per solid angle, 1 where it is average.

    Without points it is zero everywhere.
    """
    return SPHERE.density(points_deg, weights, sigma_deg, width_px)


def normalised(density: Array) -> Array:
    """Scaled to a mean of 1 over the sphere, as float32. A map of zeros stays one."""
    mean = float(density.sum(axis=1) @ solid_angle_shares(density.shape[1])[:, 0])
    return np.asarray(density * (1 / (mean or 1)), np.float32)


def peak_deg(density: Array) -> tuple[float, float]:
    lon_deg, lat_deg = pixel_centres_deg(density.shape[1])
    row, column = np.unravel_index(density.argmax(), density.shape)
    return float(lon_deg[column]), float(lat_deg[row])


def blurred_map(density: Array, sigma_deg: float, width_px: int) -> Array:
    """A density blurred on the sphere and resampled to `width_px`."""
    weights = density * solid_angle_shares(density.shape[1])
    points_deg = pixel_grid_deg(density.shape[1]).reshape(-1, 2)
    return density_map(points_deg, weights.ravel(), sigma_deg, width_px)


def scoring_width_px(sigma_deg: float) -> int:
    """The smallest of 128, 256, … at which a pixel spans at most a third of σ."""
    return max(128, 2 ** int(np.ceil(np.log2(360 * 3 / sigma_deg))))


def check_map_settings(sigma_deg: float, width_px: int) -> None:
    if not SIGMA_RANGE_DEG[0] <= sigma_deg <= SIGMA_RANGE_DEG[1]:
        raise SalScopeError(
            "σ must be from {:g}° to {:g}°, not {:g}°.".format(*SIGMA_RANGE_DEG, sigma_deg)
        )
    check_width(width_px)


def check_width(width_px: int) -> None:
    if width_px % 2 or not WIDTH_RANGE_PX[0] <= width_px <= WIDTH_RANGE_PX[1]:
        raise SalScopeError(
            "A map's width must be an even number from {} to {}, not {}.".format(
                *WIDTH_RANGE_PX, width_px
            )
        )
