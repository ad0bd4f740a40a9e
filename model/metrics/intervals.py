"""Confidence intervals."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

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


@cache
def critical_t(freedom: int) -> float:
    """Two-sided, at 5%. With t = √freedom · tan θ, θ has the density cos θ ** (freedom − 1)."""
    edges = np.linspace(0, np.pi / 2, 100_001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))
