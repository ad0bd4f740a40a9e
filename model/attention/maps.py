"""Bringing maps to another size, σ or time."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...capture.arrays import Array
from ...capture.surfaces.surface import Surface
from .fixations import Fixations


def fitted_to(surface: Surface, density: Array, width_px: int) -> Array:
    """A map of any size in the surface's shape, levelled. An empty one becomes even."""
    import cv2  # true maps do without it

    way = cv2.INTER_AREA if density.shape[1] > width_px else cv2.INTER_LINEAR
    density = cv2.resize(density.astype(np.float32), surface.size_at(width_px), interpolation=way)
    return surface.levelled(density) if density.any() else np.ones_like(density)


def blurred_map(surface: Surface, density: Array, sigma: float, width_px: int) -> Array:
    weights = density * surface.pixel_areas(density.shape[1])
    return Fixations.of_cells(weights, surface).map(sigma, width_px)


def peak_of(surface: Surface, density: Array) -> tuple[float, float]:
    row, column = np.unravel_index(density.argmax(), density.shape)
    x, y = surface.to_points(np.add((column, row), 0.5) / density.shape[::-1])
    return float(x), float(y)


def blended_at(maps: Iterable[Array], own_s: Array, time_s: Array) -> Iterator[Array]:
    """Maps of the times `own_s`, blended to other rising times. Only two are held at once."""
    stream = iter(maps)
    before = next(stream)
    at, after = 0, None
    for place in np.interp(time_s, own_s, np.arange(len(own_s))).tolist():
        while at < int(place):
            at, before, after = at + 1, next(stream) if after is None else after, None
        if place > at and after is None:
            after = next(stream)
        yield before if after is None else before + (place - at) * (after - before)
