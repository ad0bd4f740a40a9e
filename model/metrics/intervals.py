"""Confidence intervals and p values, by Student's t."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array

FEWEST_VALUES = 3


def mean_interval(
    values: ArrayLike, least: float = -np.inf, most: float = np.inf
) -> tuple[float, float]:
    """Student's 95% interval of the mean, cut to what is possible.

    NaNs are left out, and too few values give NaN.
    A bootstrap's is too narrow for the handful of stimuli that a test split often has.
    """
    defined = np.asarray(values, float)
    defined = defined[~np.isnan(defined)]
    if len(defined) < FEWEST_VALUES:
        return np.nan, np.nan
    reach = critical_t(len(defined) - 1) * defined.std(ddof=1) / np.sqrt(len(defined))
    low, high = np.clip([defined.mean() - reach, defined.mean() + reach], least, most).tolist()
    return low, high


def p_of_zero_mean(values: ArrayLike) -> float:
    """Two-sided. It is under 0.05 just where `mean_interval` leaves out 0."""
    defined = np.asarray(values, float)
    defined = defined[~np.isnan(defined)]
    if len(defined) < FEWEST_VALUES:
        return np.nan
    angle = np.arctan2(abs(defined.mean()), defined.std())  # θ, as in `critical_t`
    tail, whole = (_mass_from(start, len(defined) - 1)[1][-1] for start in (angle, 0))
    return float(tail / whole)


@cache
def critical_t(freedom: int) -> float:
    """Two-sided, at 5%. With t = √freedom · tan θ, θ has the density cos θ ** (freedom − 1)."""
    angles, mass = _mass_from(0, freedom)
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * mass[-1], mass, angles)))


def _mass_from(angle: float, freedom: int) -> tuple[Array, Array]:
    """Angles up to a right one, and the integral of that density up to each."""
    edges, step = np.linspace(angle, np.pi / 2, 100_001, retstep=True)
    return edges[1:], np.cumsum(np.cos(edges[1:] - step / 2) ** (freedom - 1)) * step
