"""A flat picture. Points are its pixels from the top left corner: the first's centre is 0.5."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError
from ..geometry.screen import Screen
from ..study.protocol import Protocol
from .plane_shapes import Circle, Polygon
from .surface import Area, Shape, Size, Surface, in_spans, sums_over

SIGMA_RANGE = (0.002, 0.5)  # as shares of the diagonal
REACH_SIGMAS = 6
POINTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Plane(Surface):
    size_px: Size
    screen: Screen | None = None  # that it was shown on. If unknown, angles are the usual screen's

    name = "plane"
    unit, unit_sign = "px", " px"
    columns = ("x_px", "y_px")
    axis_titles = ("x (px)", "y (px)")
    surrounds = False

    @property
    def diagonal_px(self) -> float:
        return float(np.hypot(*self.size_px))

    def size_at(self, width_px: int) -> Size:
        return width_px, max(1, round(width_px * self.size_px[1] / self.size_px[0]))

    def to_places(self, points: Array) -> Array:
        return np.asarray(points / self.size_px)

    def to_points(self, places: Array) -> Array:
        return np.asarray(places * self.size_px)

    def contains(self, points: Array) -> Array:
        return np.asarray(((points >= 0) & (points <= self.size_px)).all(axis=-1))

    def to_degrees(self, points: Array) -> Array:
        return (self.screen or Protocol().screen).to_degrees(points, self.size_px)

    def length_of(self, angle_deg: float) -> float:
        screen = self.screen or Protocol().screen
        length_cm = 2 * screen.distance_cm * np.tan(np.radians(angle_deg / 2))
        return float(length_cm / screen.cm_per_px(self.size_px))

    def centres(self, points: Array, spans: Array) -> Array:
        is_known = ~np.isnan(points[:, :1] + points[:, 1:])
        sums = sums_over(np.where(is_known, np.hstack([points, is_known]), 0), spans)
        return np.asarray(sums[:, :2] / np.where(sums[:, 2:], sums[:, 2:], np.nan))

    def scattered(self, count: int, rng: np.random.Generator) -> Array:
        return self.to_points(rng.random((count, 2)))

    def pixel_areas(self, width_px: int) -> Array:
        height_px = self.size_at(width_px)[1]
        return np.full((height_px, 1), 1 / (width_px * height_px))

    def density(self, points: Array, weights: Array, sigma: float, width_px: int) -> Array:
        self.check_sigma(sigma)
        self.check_width(width_px)
        total = np.zeros(self.size_at(width_px)[::-1], np.float32)
        for first in range(0, len(points), POINTS_AT_ONCE):
            some = slice(first, first + POINTS_AT_ONCE)
            across, down = self.profiles(points[some], sigma, width_px)
            total += (down.T * weights[some].astype(np.float32)) @ across
        return np.asarray(total / (total.mean() or 1))

    def densities(
        self, groups: Sequence[tuple[Array, Array]], sigma: float, width_px: int
    ) -> Array:
        """With the profiles of all points in one pass, as each group may have just one."""
        points, weights = map(np.concatenate, zip(*groups, strict=True))
        if len(points) > POINTS_AT_ONCE:
            return super().densities(groups, sigma, width_px)
        across, down = self.profiles(points, sigma, width_px)
        down *= (weights / (weights.max(initial=0) or 1))[:, None]
        cuts = np.cumsum([0, *(len(each) for each, _ in groups)])
        totals = np.stack([down[a:b].T @ across[a:b] for a, b in pairwise(cuts)])
        means = totals.mean(axis=(1, 2), keepdims=True)
        return np.asarray(totals / np.where(means, means, 1))

    def profiles(self, points: Array, sigma: float, width_px: int) -> list[Array]:
        """Each point's Gaussian of peak 1, across and down a map: n × width, and n × height."""
        profiles = []
        for axis, side, count in zip(points.T, self.size_px, self.size_at(width_px), strict=True):
            apart = (((np.arange(count) + 0.5) * (side / count) - axis[:, None]) / sigma) ** 2
            near = np.exp(-0.5 * np.minimum(apart, REACH_SIGMAS**2), dtype=np.float32)
            profiles.append(near * (apart < REACH_SIGMAS**2))
        return profiles

    def scoring_width_px(self, sigma: float) -> int:
        return max(64, 16 * int(np.ceil(3 * self.size_px[0] / sigma / 16)))

    def check_sigma(self, sigma: float) -> None:
        least, most = (share * self.diagonal_px for share in SIGMA_RANGE)
        if not least <= sigma <= most:
            raise SalScopeError(
                "σ must be from {:.1f} to {:.0f} px on a picture of {}×{}, not {:g} px.".format(
                    least, most, *self.size_px, sigma
                )
            )

    def pixel_numbers(self, points: Array, width_px: int) -> Array:
        size = np.array(self.size_at(width_px))
        columns, rows = np.clip(self.to_places(points) * size, 0, size - 1).astype(np.intp).T
        return np.asarray(rows * width_px + columns)

    def pixels_near(self, points: Array, reach: float, width_px: int) -> Array:
        height_px, scale = self.size_at(width_px)[1], width_px / self.size_px[0]
        rows = (np.arange(height_px)[:, None] + 0.5) * (self.size_px[1] / height_px)
        squares = reach**2 - (rows - points[:, 1]) ** 2
        halves_px = np.where(squares >= 0, np.sqrt(np.abs(squares)) * scale, -1)
        return in_spans(points[:, 0] * scale, halves_px, width_px)

    def area(self, shape: Shape, points: Array) -> Area:
        if shape == "circle":
            return Circle(points[0], float(np.hypot(*(points[1] - points[0]))))
        if shape == "box":
            (left, top), (right, bottom) = points
            points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        return Polygon(points)

    def line_through(self, points: Array) -> Array:
        return points

    def dragged(self, shape: Shape, points: Array, start: Array, end: Array) -> Array:
        return np.asarray(points + np.subtract(end, start))

    def between(self, start: Array, end: Array, share: float) -> Array:
        return np.asarray(start + share * (end - start))

    def to_offsets(self, centre: Array, points: Array) -> Array:
        return np.asarray(points - centre)

    def from_offsets(self, centre: Array, offsets: Array) -> Array:
        return np.asarray(centre + offsets)
