"""Areas on the sphere. Each works across the seam, and circles and polygons over the poles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..geometry.rotations import facing
from ..geometry.sphere import (
    distance_deg,
    pixel_grid_deg,
    solid_angle_shares,
    to_points_deg,
    to_vectors,
    wrap_lon_deg,
)
from .surface import Area

OUTLINE_STEP_DEG = 2.0


@dataclass(frozen=True, eq=False)
class Circle:
    centre_deg: Array
    radius_deg: float

    def contains(self, points_deg: Array, /) -> Array:
        return distance_deg(points_deg, self.centre_deg) <= self.radius_deg

    def outline(self) -> Array:
        turn, radius = np.linspace(0, 2 * np.pi, 181), np.radians(self.radius_deg)
        across, up = np.sin(radius) * np.cos(turn), np.sin(radius) * np.sin(turn)
        rim = np.stack([across, up, np.full_like(turn, -np.cos(radius))], axis=-1)
        return to_points_deg(rim @ facing(self.centre_deg).T)


@dataclass(frozen=True, eq=False)
class Box:
    """A range of longitude, from the first corner to the right, and of latitude."""

    corners_deg: Array

    @property
    def width_deg(self) -> float:
        left, right = self.corners_deg[:, 0]
        return 360.0 if right - left >= 360 else float((right - left) % 360)

    def contains(self, points_deg: Array, /) -> Array:
        low, high = np.sort(self.corners_deg[:, 1])
        lon_deg, lat_deg = np.moveaxis(points_deg, -1, 0)
        is_between = (lon_deg - self.corners_deg[0, 0]) % 360 <= self.width_deg
        return np.asarray(is_between & (lat_deg >= low) & (lat_deg <= high))

    def outline(self) -> Array:
        (left, a), (_, b) = self.corners_deg
        along = np.linspace(0, 4, 4 * _steps(max(self.width_deg, abs(a - b))) + 1)
        lon_deg = left + self.width_deg * np.interp(along, range(5), [0, 1, 1, 0, 0])
        return np.stack([wrap_lon_deg(lon_deg), np.interp(along, range(5), [a, a, b, b, a])], -1)


@dataclass(frozen=True, eq=False)
class Polygon:
    """The smaller of the two areas into which its edges cut the sphere."""

    corners_deg: Array

    def contains(self, points_deg: Array, /) -> Array:
        is_inside = self._is_cut_off_from_north(points_deg) ^ self._holds_north_pole
        return np.asarray(is_inside & ~np.isnan(points_deg).any(axis=-1))

    def outline(self) -> Array:
        return great_circle_line_deg(np.concatenate([self.corners_deg, self.corners_deg[:1]]))

    @cached_property
    def _holds_north_pole(self) -> bool:
        width = 180
        cut_off = self._is_cut_off_from_north(pixel_grid_deg(width))
        return bool((cut_off * solid_angle_shares(width)).sum() > 0.5)

    def _is_cut_off_from_north(self, points_deg: Array) -> Array:
        """Whether the way up each point's meridian crosses an odd number of edges."""
        corners = self.corners_deg.copy()
        corners[:, 1] = np.clip(corners[:, 1], -89.999, 89.999)  # so that each has a longitude
        vectors, is_odd = to_vectors(points_deg), np.zeros(points_deg.shape[:-1], bool)
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            left, right = (start, end) if wrap_lon_deg(end[0] - start[0]) > 0 else (end, start)
            is_between = (points_deg[..., 0] - left[0]) % 360 < (right[0] - left[0]) % 360
            is_odd ^= is_between & (vectors @ np.cross(to_vectors(left), to_vectors(right)) > 0)
        return is_odd


def great_circle_line_deg(points_deg: Array) -> Array:
    """Closely spaced points along the shortest ways from each point to the next."""
    vectors = to_vectors(points_deg)
    parts = [vectors[:1]]
    for index, length_deg in enumerate(distance_deg(points_deg[:-1], points_deg[1:])):
        shares = np.linspace(0, 1, _steps(length_deg) + 1)[1:, None]
        angle = np.clip(np.radians(length_deg), 1e-6, np.pi - 1e-6)
        parts.append(
            np.sin((1 - shares) * angle) * vectors[index]
            + np.sin(shares * angle) * vectors[index + 1]
        )
    return to_points_deg(np.concatenate(parts))


def is_near(area: Area, points_deg: Array, within_deg: float) -> Array:
    """Whether some part of the area lies within this distance of each point."""
    rim = to_vectors(area.outline()).T.astype(np.float32)
    vectors = to_vectors(points_deg).reshape(-1, 3).astype(np.float32)
    nearest = [
        (part @ rim).max(axis=1) for part in np.array_split(vectors, len(vectors) // 4096 + 1)
    ]
    is_close = np.concatenate(nearest) >= np.cos(np.radians(within_deg))
    return np.asarray(is_close.reshape(points_deg.shape[:-1]) | area.contains(points_deg))


def _steps(length_deg: float) -> int:
    return int(length_deg / OUTLINE_STEP_DEG) + 1
