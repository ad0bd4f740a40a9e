"""Square pictures of a part of a frame. On the sphere they know no seam and no pole."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ...capture.arrays import Array, Pixels
from ...capture.surfaces.surface import Surface


@dataclass(frozen=True, eq=False)
class Patch:
    """Its spots run from (−1, −1) at its top left to (1, 1)."""

    surface: Surface
    centre: Array
    reach: Array  # to its right and its lower edge, in the surface's unit

    def to_points(self, spots: Array) -> Array:
        return self.surface.from_offsets(self.centre, spots * self.reach)

    def moved(self, spot: Array) -> Self:
        return replace(self, centre=self.to_points(spot))

    def scaled(self, factor: float) -> Self:
        return replace(self, reach=self.reach * factor)

    def grid(self, side_px: int) -> Array:
        """The point in the middle of each pixel."""
        along = (np.arange(side_px) + 0.5) * (2 / side_px) - 1
        return self.to_points(np.stack(np.meshgrid(along, along), axis=-1))


class Pyramid:
    """A frame, halved as often as a close-up needs to be free of aliasing."""

    def __init__(self, pixels: Pixels) -> None:
        self._levels: list[Array] = [pixels]

    def close_up(self, patch: Patch, side_px: int) -> Pixels:
        """Beyond a flat picture's edge, that edge goes on."""
        surface = patch.surface
        step_px = 2 * patch.reach.min() / side_px * self._levels[0].shape[1] / span_of(surface)[0]
        level = int(np.log2(max(step_px * 1.3, 1)))
        while len(self._levels) <= level:
            height, width, _ = self._levels[-1].shape
            size = max(width // 2, 1), max(height // 2, 1)
            self._levels.append(cv2.resize(self._levels[-1], size, interpolation=cv2.INTER_AREA))
        pixels = self._levels[level]
        places = surface.to_places(patch.grid(side_px))
        sources = (places * pixels.shape[1::-1] - 0.5).astype(np.float32)
        columns, rows = sources[..., 0], sources[..., 1].clip(0, len(pixels) - 1)
        border = cv2.BORDER_WRAP if surface.surrounds else cv2.BORDER_REPLICATE
        return np.asarray(cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, borderMode=border))


def span_of(surface: Surface) -> Array:
    """The whole picture's width and height, in the surface's unit."""
    return np.asarray(np.ptp(surface.to_points(np.eye(2)), axis=0))
