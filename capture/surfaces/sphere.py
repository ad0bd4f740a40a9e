"""The sphere around a viewer. Points are longitude and latitude in degrees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError
from ..geometry import sphere
from ..geometry.rotations import facing
from ..study.analysis import SIGMA_RANGE_DEG
from .sphere_blur import NARROW_DEG, sum_of_gaussians, sums_of_gaussians
from .sphere_shapes import Box, Circle, Polygon, great_circle_line_deg
from .surface import Area, Shape, Size, Surface, in_spans, sums_over

GROUPS_AT_ONCE = 24


@dataclass(frozen=True)
class Sphere(Surface):
    name = "sphere"
    unit, unit_sign = "deg", "°"
    columns = ("lon_deg", "lat_deg")
    axis_titles = ("Longitude (°)", "Latitude (°)")
    surrounds = True

    def size_at(self, width_px: int) -> Size:
        return width_px, width_px // 2

    def to_places(self, points: Array) -> Array:
        lon_deg, lat_deg = np.moveaxis(points, -1, 0)
        return np.stack([sphere.wrap_lon_deg(lon_deg) / 360 + 0.5, 0.5 - lat_deg / 180], axis=-1)

    def to_points(self, places: Array) -> Array:
        return np.asarray((places - 0.5) * (360, -180))

    def contains(self, points: Array) -> Array:
        return np.asarray(~np.isnan(points[..., 0] + points[..., 1]))

    def to_degrees(self, points: Array) -> Array:
        return points

    def length_of(self, angle_deg: float) -> float:
        return angle_deg

    def centres(self, points: Array, spans: Array) -> Array:
        return sphere.to_points_deg(sums_over(sphere.to_vectors(points), spans))

    def scattered(self, count: int, rng: np.random.Generator) -> Array:
        return sphere.to_points_deg(rng.normal(size=(count, 3)))

    def pixel_areas(self, width_px: int) -> Array:
        return sphere.solid_angle_shares(width_px)

    def density(self, points: Array, weights: Array, sigma: float, width_px: int) -> Array:
        self.check_sigma(sigma)
        self.check_width(width_px)
        return sum_of_gaussians(points, weights, sigma, width_px)

    def densities(
        self, groups: Sequence[tuple[Array, Array]], sigma: float, width_px: int
    ) -> Array:
        self.check_sigma(sigma)
        self.check_width(width_px)
        if sigma < NARROW_DEG:
            return super().densities(groups, sigma, width_px)
        size = min(GROUPS_AT_ONCE, int(sigma**2))  # a narrower Gaussian has larger grids
        batches = (groups[first : first + size] for first in range(0, len(groups), size))
        return np.concatenate([sums_of_gaussians(each, sigma, width_px) for each in batches])

    def scoring_width_px(self, sigma: float) -> int:
        return max(128, 2 ** int(np.ceil(np.log2(360 * 3 / sigma))))

    def check_sigma(self, sigma: float) -> None:
        if not SIGMA_RANGE_DEG[0] <= sigma <= SIGMA_RANGE_DEG[1]:
            raise SalScopeError(
                "σ must be from {:g}° to {:g}°, not {:g}°.".format(*SIGMA_RANGE_DEG, sigma)
            )

    def pixel_numbers(self, points: Array, width_px: int) -> Array:
        return sphere.pixel_numbers(points, width_px)

    def pixels_near(self, points: Array, reach: float, width_px: int) -> Array:
        """The law of cosines gives the range of longitude of a point's circle in each row."""
        lon_deg, lat_deg = sphere.pixel_centres_deg(width_px)
        rows, own = np.radians(lat_deg)[:, None], np.radians(points[:, 1])
        cosines = (np.cos(np.radians(reach)) - np.sin(rows) * np.sin(own)) / (
            np.cos(rows) * np.cos(own)
        )
        halves_px = np.degrees(np.arccos(cosines.clip(-1, 1))) * (width_px / 360)
        centres_px = self.to_places(points)[:, 0] * width_px
        covered = in_spans(
            centres_px + width_px, np.where(cosines <= 1, halves_px, -1), 3 * width_px
        )
        return np.asarray(covered.reshape(len(lat_deg), 3, len(lon_deg)).any(axis=1))

    def area(self, shape: Shape, points: Array) -> Area:
        if shape == "circle":
            return Circle(points[0], float(sphere.distance_deg(*points)))
        return Box(points) if shape == "box" else Polygon(points)

    def line_through(self, points: Array) -> Array:
        return great_circle_line_deg(points)

    def dragged(self, shape: Shape, points: Array, start: Array, end: Array) -> Array:
        if shape != "box":
            return sphere.to_points_deg(sphere.to_vectors(points) @ facing(start) @ facing(end).T)
        shift_deg = np.subtract(end, start, dtype=float)
        shift_deg[1] = np.clip(shift_deg[1], -90 - points[:, 1].min(), 90 - points[:, 1].max())
        return np.asarray((points + shift_deg).round(9))

    def between(self, start: Array, end: Array, share: float) -> Array:
        """The first point takes the short way round, and the others go the same way."""
        shift_deg = end - start
        lead_deg = sphere.wrap_lon_deg(shift_deg[0, 0])
        shift_deg[:, 0] = lead_deg + sphere.wrap_lon_deg(shift_deg[:, 0] - lead_deg)
        return np.asarray(start + share * shift_deg)

    def to_offsets(self, centre: Array, points: Array) -> Array:
        """Stereographic, which keeps circles round, and reaches all but the opposite point."""
        x, y, z = np.moveaxis(sphere.to_vectors(points) @ facing(centre), -1, 0)
        return np.asarray(np.degrees(2 * np.stack([x, -y], -1) / (1 - z).clip(1e-9)[..., None]))

    def from_offsets(self, centre: Array, offsets: Array) -> Array:
        right, down = np.moveaxis(np.radians(offsets), -1, 0)
        rays = np.stack([right, -down, (right**2 + down**2) / 4 - 1], axis=-1)
        return sphere.to_points_deg(rays @ facing(centre).T.astype(rays.dtype))

    def carried(self, shape: Shape, points: Array, start: Array, end: Array, scale: float) -> Array:
        """A box spans more longitude nearer a pole."""
        if shape != "box":
            return super().carried(shape, points, start, end, scale)
        before, after = np.cos(np.radians([start[1], end[1]])).clip(0.05)
        half_deg = min(Box(points).width_deg / 2 * scale * before / after, 179.99)
        lat_deg = (end[1] + scale * (points[:, 1] - start[1])).clip(-90, 90)
        return np.stack(
            [sphere.wrap_lon_deg(end[0] + np.array([-half_deg, half_deg])), lat_deg], -1
        )


SPHERE = Sphere()
