"""The world of an agent: what it sees of a panorama, and where its actions take it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import torch
from torch import Tensor

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.geometry.sphere import HEADSET_FOV_DEG
from ....capture.geometry.viewports import view_places_px
from ....capture.reporting import track
from ....capture.stimuli.medium import Medium
from ....capture.study.catalogue import DECODING_THREADS

STEP_S = 22 / 210
VIEW_PX = 84
STAY = 0  # actions 1 to 8 set off at 0°, 45°, … clockwise from up
ACTIONS = 9

WIDTH_PX = 512  # a power of two, so that a bit mask wraps columns
MOST_PANORAMAS = 10_000  # 5 GB; their pixels are addressed with 32 bits
BLUR_PX = 0.8  # against aliasing: the middle of a view takes every third pixel


def moved(points_deg: Tensor, actions: Tensor, step_deg: Tensor) -> Tensor:
    """Where each action leads, along a great circle."""
    lon, lat = points_deg.deg2rad().unbind(-1)
    bearing, step = (actions - 1) * (torch.pi / 4), step_deg.deg2rad()
    up, right = step.sin() * bearing.cos(), step.sin() * bearing.sin()
    height = lat.sin() * step.cos() + lat.cos() * up
    ahead = lat.cos() * step.cos() - lat.sin() * up
    lon = (lon + right.atan2(ahead) + torch.pi) % (2 * torch.pi) - torch.pi
    ends_deg = torch.stack([lon, height.atan2(ahead.hypot(right))], dim=-1).rad2deg()
    return points_deg.where((actions == STAY)[..., None], ends_deg)


def mirrored(actions: Tensor) -> Tensor:
    """The same actions with left and right swapped."""
    return torch.where(actions > STAY, (9 - actions) % 8 + 1, actions)


def exploring(policy: Tensor, epsilon: float) -> Tensor:
    """The probabilities that an agent acts by in training: ε-greedy."""
    return (1 - epsilon) * policy + epsilon / ACTIONS


class Environment:
    """Panoramas on the device, from which any batch of views is one gather.

    It reads the nearest pixel of a small copy. A policy needs no better, and so 600 scenes take
    0.3 GB.
    """

    def __init__(self, panoramas: Sequence[Medium], device: torch.device) -> None:
        if len(panoramas) > MOST_PANORAMAS:
            raise SalScopeError(f"SalGAIL trains on at most {MOST_PANORAMAS:,} scenes.")
        pixels = np.empty((len(panoramas), WIDTH_PX * WIDTH_PX // 2), np.int32)
        with ThreadPoolExecutor(DECODING_THREADS) as pool:
            rows = track(pixels, "Reading panoramas") if len(pixels) > 1 else pixels
            for row, packed in zip(rows, pool.map(_packed, panoramas), strict=True):
                row[:] = packed
        self._pixels = torch.from_numpy(pixels.ravel()).to(device)
        self._row_starts, self._columns = (table.to(device) for table in _view_tables())

    def views(self, scenes: Tensor, points_deg: Tensor, signs: Tensor | None = None) -> Tensor:
        """n × 4 × 84 × 84: RGB in −1..1 and zeros, channels last. A sign of −1 mirrors a view."""
        lon_deg, lat_deg = points_deg.unbind(-1)
        levels = (lat_deg * 2 + 180).round().int()
        columns = self._columns.index_select(0, levels)
        if signs is not None:
            columns *= signs.int()[:, None]
        columns += ((lon_deg + 180) * (WIDTH_PX / 360)).floor().int()[:, None]
        columns &= WIDTH_PX - 1
        columns += self._row_starts.index_select(0, levels)
        columns += scenes.int()[:, None] * (WIDTH_PX * WIDTH_PX // 2)
        rgba = self._pixels.index_select(0, columns.view(-1)).view(torch.int8)
        return rgba.view(-1, VIEW_PX, VIEW_PX, 4).permute(0, 3, 1, 2).float().mul_(1 / 128)


def _packed(panorama: Medium) -> Array:
    """One int32 for each pixel: signed red, green and blue, and a zero."""
    blurred = cv2.GaussianBlur(panorama.pixels(WIDTH_PX), (0, 0), BLUR_PX)
    signed = (blurred.astype(np.int16) - 128).astype(np.int8)
    return np.pad(signed, ((0, 0), (0, 0), (0, 1))).view(np.int32).ravel()


@cache
def _view_tables() -> tuple[Tensor, Tensor]:
    """For each half degree of latitude: where each pixel's row starts, and its column's offset."""
    levels_deg = np.linspace(-90, 90, 361)
    places = [view_places_px(each, VIEW_PX, HEADSET_FOV_DEG, WIDTH_PX) for each in levels_deg]
    offsets, rows = torch.from_numpy(np.stack(places, axis=1)).flatten(2).round().int()
    return rows.clamp(0, WIDTH_PX // 2 - 1) * WIDTH_PX, offsets
