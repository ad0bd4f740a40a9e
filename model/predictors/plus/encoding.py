"""Seeing a panorama once: the backbone looks at overlapping views, which are joined on the sphere.

Shown the whole panorama, the backbone attends to one or two things. Within a view it picks what
stands out there, as someone in a headset does, and no seam or stretched pole is in its way.
"""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ....capture.arrays import Pixels
from ....capture.geometry.rotations import facing
from ....capture.geometry.sphere import to_pixels, to_points_deg
from ....capture.geometry.viewports import with_poles
from ....capture.stimuli.medium import Medium
from . import cells
from .dino import PATCH_PX, load_dino
from .kept import kept, key_of
from .salience import Salience

VIEW_CENTRES_DEG = [*((lon_deg, 0) for lon_deg in range(0, 360, 45)), (0, 90), (0, -90)]
VIEW_DEG = 130.0  # stereographic, so that shapes hold to the edge
VIEW_PX = 16 * PATCH_PX
PANORAMA_PX = 704
COLOUR_LEVELS = 3  # of red, green and blue each
COLOURS = COLOUR_LEVELS**3


@dataclass(frozen=True, eq=False)
class Encoding:
    attention: Tensor  # cells
    salience: Tensor  # cells
    features: Tensor  # 384 × cells, in half precision
    colours: Tensor  # COLOURS × cells: the share of each cell that has each colour


def encode(panorama: Medium, salience: Salience, device: torch.device) -> Encoding:
    """The backbone runs on `device`; the result is on the CPU, and is kept on disk."""

    def see() -> dict[str, Tensor]:
        # In small pieces, as each result that is kept pins the heap that they took.
        views = torch.from_numpy(views_of(pixels()))
        batches = [views] if device.type == "cuda" else torch.split(views, 1)
        seen = ((*rest, salience.density(layers)) for *rest, layers in map(dino, batches))
        attention, features, salient = (torch.cat(each).cpu() for each in zip(*seen, strict=True))
        return {
            "attention": joined(attention)[0],
            "salience": joined(salient)[0],
            "features": joined(features).half(),
            "colours": torch.cat([*map(_colour_shares, np.split(pixels(), cells.ROWS))], 1),
        }

    def hash_pixels() -> dict[str, Tensor]:
        return {"hash": torch.tensor([*sha256(pixels().tobytes()).digest()], dtype=torch.uint8)}

    # Copies of a picture share one encoding, and a file that is known is not decoded again.
    pixels, dino = cache(lambda: panorama.pixels(PANORAMA_PX)), load_dino(device)
    picture = kept(key_of(panorama), hash_pixels)["hash"].numpy().tobytes()
    return Encoding(**kept(picture + salience.digest(), see))


def views_of(pixels: Pixels) -> Pixels:
    """views × VIEW_PX × VIEW_PX × RGB, from a panorama that is PANORAMA_PX wide."""
    columns, rows = _view_pixels()
    views = cv2.remap(
        with_poles(pixels), columns, rows + 1, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )
    return np.asarray(views, np.uint8).reshape(-1, VIEW_PX, VIEW_PX, 3)


def joined(views: Tensor) -> Tensor:
    """views × channels × h × w as channels × cells. Each view fades out towards its edge."""
    total = torch.zeros(views.shape[1], len(cells.AREAS))
    for view, places, weights in zip(views, *_cells_in_views(), strict=True):
        sampled = F.grid_sample(
            view[None], places[None, None], padding_mode="border", align_corners=False
        )
        total.addcmul_(sampled[0, :, 0], weights)
    return total


@cache
def _view_pixels() -> np.ndarray:
    """The panorama's column and row for each pixel of the views, which are stacked downwards."""
    offsets = ((np.arange(VIEW_PX) + 0.5) * 2 / VIEW_PX - 1) * np.tan(np.radians(VIEW_DEG / 4))
    right, up = np.meshgrid(offsets, -offsets)
    rays = np.stack([2 * right, 2 * up, right**2 + up**2 - 1], axis=-1)
    world = np.concatenate(rays @ facing(VIEW_CENTRES_DEG).mT[:, None])
    places = to_pixels(to_points_deg(world), PANORAMA_PX)
    return np.ascontiguousarray(np.moveaxis(places, -1, 0), np.float32)


@cache
def _cells_in_views() -> tuple[Tensor, Tensor]:
    """Where each cell lies in each view, from −1 to 1, and how much that view counts there."""
    right, up, back = (cells.VECTORS @ torch.tensor(facing(VIEW_CENTRES_DEG)).float()).unbind(-1)
    half_width = (1 - back).clamp(min=1e-6) * np.tan(np.radians(VIEW_DEG / 4))
    places = torch.stack([right / half_width, -up / half_width], -1).clamp(-1, 1)
    weights = (places * torch.pi / 2).cos().square().prod(-1)
    return places, weights / weights.sum(0)


def _colour_shares(pixels: Pixels) -> Tensor:
    """Of one row of cells."""
    levels = torch.from_numpy(pixels).permute(2, 0, 1) * ((COLOUR_LEVELS - 1) / 255)
    red, green, blue = (
        1 - (levels[:, None] - torch.arange(COLOUR_LEVELS)[:, None, None]).abs()
    ).relu()
    shares = (red[:, None, None] * green[:, None] * blue).flatten(0, 2)
    return F.avg_pool2d(shares, PANORAMA_PX // cells.COLUMNS).flatten(1)
