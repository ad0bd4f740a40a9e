"""The coarse grid on which SalGAIL+ sees a panorama. Its cells lie along a tensor's last axis."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from ....capture.geometry.sphere import pixel_grid_deg, solid_angle_shares, to_vectors

ROWS, COLUMNS = 32, 64
BLUR_DEG = 10.3

_grid_deg = pixel_grid_deg(COLUMNS).reshape(-1, 2)
LON_DEG, LAT_DEG = torch.tensor(_grid_deg.T, dtype=torch.float32).contiguous()
VECTORS = torch.tensor(to_vectors(_grid_deg), dtype=torch.float32)
AREAS = torch.tensor(solid_angle_shares(COLUMNS), dtype=torch.float32).repeat_interleave(COLUMNS)


def blurred(values: Tensor) -> Tensor:
    """Averaged over a Gaussian in great-circle distance."""
    return values @ _blur_matrix()


def outline(shares: Tensor) -> Tensor:
    """The blurred density at every fourth cell, scaled so that sums of squares count by area."""
    return shares @ _outline_matrix()


def centred(values: Tensor) -> Tensor:
    """Less their mean over the sphere."""
    return values - (values @ AREAS)[..., None]


def log_normalised(logits: Tensor) -> Tensor:
    """The log of a density whose mean over the sphere is 1."""
    return logits - (logits + AREAS.log()).logsumexp(-1, keepdim=True)


def enlarged(values: Tensor, width_px: int) -> Tensor:
    """One value for each cell as a smooth map, without a seam."""
    around = values.view(1, 1, ROWS, COLUMNS).repeat(1, 1, 1, 3)
    wide = F.interpolate(around, (width_px // 2, 3 * width_px), mode="bicubic")
    return wide[0, 0, :, width_px : 2 * width_px]


def cell_of(points_deg: Tensor, columns: int = COLUMNS) -> Tensor:
    """The cell that each point lies in. Longitudes may have any size."""
    column = ((points_deg[..., 0] + 180) * (columns / 360)).floor().long() % columns
    row = ((90 - points_deg[..., 1]) * (columns / 360)).long().clamp(0, columns // 2 - 1)
    return row * columns + column


@cache
def _blur_matrix() -> Tensor:
    sigmas = (VECTORS @ VECTORS.T).clamp(-1, 1).acos().rad2deg() / BLUR_DEG
    weights = (-0.5 * sigmas.clamp(max=7) ** 2).exp() * AREAS[:, None]  # denormals would be slow
    return weights / weights.sum(0)


@cache
def _outline_matrix() -> Tensor:
    some = torch.arange(len(AREAS)).view(ROWS, COLUMNS)[::2, ::2].flatten()
    return _blur_matrix()[:, some] / AREAS[:, None] * AREAS[some].sqrt()
