"""Areas on a flat picture."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class Circle:
    centre_px: Array
    radius_px: float

    def contains(self, points: Array, /) -> Array:
        return np.asarray(((points - self.centre_px) ** 2).sum(axis=-1) <= self.radius_px**2)

    def outline(self) -> Array:
        turn = np.linspace(0, 2 * np.pi, 91)
        rim = np.stack([np.cos(turn), np.sin(turn)], axis=-1)
        return np.asarray(self.centre_px + self.radius_px * rim)


@dataclass(frozen=True, eq=False)
class Polygon:
    corners_px: Array

    def contains(self, points: Array, /) -> Array:
        """Whether the way to the right from each point crosses an odd number of edges."""
        x, y = np.moveaxis(points, -1, 0)
        is_odd = np.zeros(x.shape, bool)
        for (x0, y0), (x1, y1) in zip(self.corners_px, self.outline()[1:], strict=True):
            if y0 != y1:
                is_odd ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
        return is_odd

    def outline(self) -> Array:
        return np.concatenate([self.corners_px, self.corners_px[:1]])
