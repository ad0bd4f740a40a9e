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
PAIRS_AT_ONCE = 1 << 17  # of a point and an edge


@dataclass(frozen=True, eq=False)
class Circle:
    centre_deg: Array
    radius_deg: float

    def contains(self, points_deg: Array, /) -> Array:
        precision = np.result_type(points_deg.dtype, np.float32)  # float32's sines are far quicker
        return distance_deg(points_deg, np.asarray(self.centre_deg, precision)) <= self.radius_deg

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
        lon_deg = self.corners_deg[:, 0]
        if np.abs(wrap_lon_deg(lon_deg - lon_deg[0])).max() < 90:  # it lies in half the sphere
            return False
        width = 180
        cut_off = self._is_cut_off_from_north(pixel_grid_deg(width))
        return bool((cut_off * solid_angle_shares(width)).sum() > 0.5)

    def _is_cut_off_from_north(self, points_deg: Array) -> Array:
        """Whether the way up each point's meridian crosses an odd number of edges."""
        corners = self.corners_deg.copy()
        corners[:, 1] = np.clip(corners[:, 1], -89.999, 89.999)  # so that each has a longitude
        following = np.roll(corners, -1, axis=0)
        runs_right = wrap_lon_deg(following[:, :1] - corners[:, :1]) > 0
        lefts, rights = np.where(runs_right, [corners, following], [following, corners])
        normals, spans_deg = np.cross(*to_vectors([lefts, rights])), (rights - lefts)[:, :1] % 360
        points = points_deg.reshape(-1, 2)
        vectors, is_odd = to_vectors(points).T.astype(float), np.zeros(len(points), bool)
        at_once = PAIRS_AT_ONCE // (len(points) + 1) + 1
        for edges in (slice(first, first + at_once) for first in range(0, len(corners), at_once)):
            past_deg = points[:, 0] - lefts[edges, :1]
            is_between = past_deg - 360 * np.floor(past_deg / 360) < spans_deg[edges]
            is_odd ^= np.logical_xor.reduce(is_between & (normals[edges] @ vectors > 0))
        return is_odd.reshape(points_deg.shape[:-1])


def great_circle_line_deg(points_deg: Array) -> Array:
    """Closely spaced points along the shortest ways from each point to the next."""
    vectors, lengths_deg = to_vectors(points_deg), distance_deg(points_deg[:-1], points_deg[1:])
    steps = (lengths_deg / OUTLINE_STEP_DEG).astype(int) + 1
    ways = np.repeat(np.arange(len(steps)), steps)
    shares = ((np.arange(len(ways)) + 1 - (steps.cumsum() - steps)[ways]) / steps[ways])[:, None]
    angles = np.radians(lengths_deg).clip(1e-6, np.pi - 1e-6)[ways, None]
    line = np.sin((1 - shares) * angles) * vectors[ways]
    line += np.sin(shares * angles) * vectors[ways + 1]
    return to_points_deg(np.concatenate([vectors[:1], line]))


def is_near(area: Area, points_deg: Array, within_deg: float) -> Array:
    """Whether some part of the area lies within this distance of each point."""
    if isinstance(area, Circle):
        return Circle(area.centre_deg, area.radius_deg + within_deg).contains(points_deg)
    rim = to_vectors(area.outline()).astype(np.float32)
    vectors = to_vectors(points_deg).reshape(-1, 3).astype(np.float32)
    parts = np.array_split(vectors, len(vectors) * len(rim) // PAIRS_AT_ONCE + 1)
    nearest = [(rim @ part.T).max(axis=0) for part in parts]
    is_close = np.concatenate(nearest) >= np.cos(np.radians(within_deg))
    is_close = is_close.reshape(points_deg.shape[:-1])
    is_small = (rim @ rim[0]).min() > np.cos(np.radians(within_deg))  # all of it is near its rim
    return np.asarray(is_close if is_small else is_close | area.contains(points_deg))


def _steps(length_deg: float) -> int:
    return int(length_deg / OUTLINE_STEP_DEG) + 1
