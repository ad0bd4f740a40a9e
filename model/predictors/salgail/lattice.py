"""Points that cover the sphere. The policy has no memory, so its choices there say all about it."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from ....capture.geometry.sphere import pixel_grid_deg, to_vectors

GRID_WIDTH_PX = 360
GOLDEN_RATIO = (1 + 5**0.5) / 2


class Lattice:
    """A Fibonacci spiral, half as dense again at the equator, where heads mostly point."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.size = size
        self.points_deg, self._nearest = (tensor.to(device) for tensor in _spiral(size))

    def nearest(self, points_deg: Tensor) -> Tensor:
        lon_deg, lat_deg = points_deg.unbind(-1)
        rows = (90 - lat_deg).long().clamp(0, GRID_WIDTH_PX // 2 - 1)
        return self._nearest.take(rows * GRID_WIDTH_PX + lon_deg.add(180).floor().long() % 360)


@cache
def _spiral(size: int) -> tuple[Tensor, Tensor]:
    """The points, and the nearest of them to each 1° cell."""
    ranks = np.arange(size) + 0.5
    heights = 2 * np.sin(np.arcsin(2 * ranks / size - 1) / 3)  # density ∝ cos² of latitude
    lon_deg, lat_deg = ranks / GOLDEN_RATIO % 1 * 360 - 180, np.degrees(np.arcsin(heights))
    points_deg = np.stack([lon_deg, lat_deg], axis=-1).astype(np.float32)
    points = to_vectors(points_deg).T
    rows = to_vectors(pixel_grid_deg(GRID_WIDTH_PX)).astype(np.float32)
    nearest = np.concatenate([(row @ points).argmax(axis=1) for row in rows])
    return torch.from_numpy(points_deg), torch.from_numpy(nearest)
