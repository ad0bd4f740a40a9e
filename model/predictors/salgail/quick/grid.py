"""The coarse grid on which the quick preset knows a panorama: a tensor's last two axes."""

import torch
from torch import Tensor

from .....capture.geometry.sphere import pixel_grid_deg, solid_angle_shares

ROWS, COLUMNS = 48, 96
CELLS = ROWS * COLUMNS
CELL_DEG = 360 / COLUMNS
CENTRES_DEG = torch.tensor(pixel_grid_deg(COLUMNS), dtype=torch.float32)
AREAS = torch.tensor(solid_angle_shares(COLUMNS), dtype=torch.float32).expand(ROWS, COLUMNS)


def cell_of(points_deg: Tensor) -> Tensor:
    """Counted row by row."""
    lon_deg, lat_deg = points_deg.unbind(-1)
    rows = ((90 - lat_deg) / CELL_DEG).long().clamp(0, ROWS - 1)
    return rows * COLUMNS + ((lon_deg + 180) / CELL_DEG).floor().long() % COLUMNS


def blurred(values: Tensor, sigma_deg: float) -> Tensor:
    """By a Gaussian in longitude and latitude: near the equator, that is one on the sphere."""
    places = torch.arange(COLUMNS, device=values.device)
    apart_deg = ((places[:, None] - places + ROWS) % COLUMNS - ROWS) * CELL_DEG
    across = (-0.5 * (apart_deg / sigma_deg).clamp(-7, 7) ** 2).exp()  # denormals would be slow
    down = across[:ROWS, :ROWS]
    return (down / down.sum(1, keepdim=True)) @ values @ (across / across.sum(0))
