"""What the sphere and the plane have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, Protocol

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError

SurfaceName = Literal["sphere", "plane"]
Shape = Literal["circle", "box", "polygon"]
Size = tuple[int, int]  # width and height

WIDTH_RANGE_PX = (8, 16384)  # of a map


class Area(Protocol):
    def contains(self, points: Array, /) -> Array: ...

    def outline(self) -> Array:
        """A closed line that looks right when its points are joined straight."""


class Surface(ABC):
    """Points are … × 2, in its own unit. Places run from (0, 0) at the top left to (1, 1)."""

    name: ClassVar[SurfaceName]
    unit: ClassVar[str]  # as it ends a column's name
    unit_sign: ClassVar[str]  # as it follows a number
    columns: ClassVar[tuple[str, str]]
    axis_titles: ClassVar[tuple[str, str]]
    surrounds: ClassVar[bool]  # the viewer is inside it and turns, and its side edges meet

    @abstractmethod
    def size_at(self, width_px: int) -> Size:
        """Of a picture or a map of this width."""

    @abstractmethod
    def to_places(self, points: Array) -> Array: ...

    @abstractmethod
    def to_points(self, places: Array) -> Array: ...

    @abstractmethod
    def contains(self, points: Array) -> Array:
        """Whether each point is known, and lies on the picture."""

    @abstractmethod
    def to_degrees(self, points: Array) -> Array:
        """The longitude and latitude in which the viewer sees each point."""

    @abstractmethod
    def length_of(self, angle_deg: float) -> float:
        """The length that spans this angle in the middle of the view."""

    @abstractmethod
    def centres(self, points: Array, spans: Array) -> Array:
        """The mean of the known points from each span's first to its last."""

    @abstractmethod
    def scattered(self, count: int, rng: np.random.Generator) -> Array:
        """Random points, evenly spread."""

    # Maps

    @abstractmethod
    def pixel_areas(self, width_px: int) -> Array:
        """The share of the surface that one pixel of each row covers: height × 1."""

    @abstractmethod
    def density(self, points: Array, weights: Array, sigma: float, width_px: int) -> Array:
        """A sum of Gaussians, `levelled`."""

    def densities(
        self, groups: Sequence[tuple[Array, Array]], sigma: float, width_px: int
    ) -> Array:
        """The `density` of each group of points and weights."""
        return np.stack([self.density(*group, sigma, width_px) for group in groups])

    @abstractmethod
    def scoring_width_px(self, sigma: float) -> int:
        """A small width at which σ still spans three pixels."""

    @abstractmethod
    def check_sigma(self, sigma: float) -> None: ...

    def check_width(self, width_px: int) -> None:
        if not WIDTH_RANGE_PX[0] <= width_px <= WIDTH_RANGE_PX[1] or (
            self.surrounds and width_px % 2
        ):
            raise SalScopeError(
                "A map's width must be from {} to {}, and on the sphere an even number, "
                "not {}.".format(*WIDTH_RANGE_PX, width_px)
            )

    def levelled(self, density: Array) -> Array:
        """As float32, and 1 where it is average. A map of zeros stays one."""
        mean = float(density.sum(axis=1) @ self.pixel_areas(density.shape[1])[:, 0])
        return np.asarray(density * (1 / (mean or 1)), np.float32)

    def pixel_grid(self, width_px: int) -> Array:
        """The centre of every pixel: height × width × 2."""
        sides = ((np.arange(side) + 0.5) / side for side in self.size_at(width_px))
        return self.to_points(np.stack(np.meshgrid(*sides), axis=-1))

    @abstractmethod
    def pixel_numbers(self, points: Array, width_px: int) -> Array:
        """The pixel that each point lies in, counted row by row."""

    @abstractmethod
    def pixels_near(self, points: Array, reach: float, width_px: int) -> Array:
        """Whether each pixel of a map lies within this distance of any of the points."""

    # Regions

    @abstractmethod
    def area(self, shape: Shape, points: Array) -> Area:
        """A circle is its centre and a point on its rim, and a box is two corners."""

    @abstractmethod
    def line_through(self, points: Array) -> Array:
        """The shortest way from each point to the next, as `Area.outline` gives lines."""

    @abstractmethod
    def dragged(self, shape: Shape, points: Array, start: Array, end: Array) -> Array:
        """A shape's points, once it is dragged from one point to another. It stays upright."""

    @abstractmethod
    def between(self, start: Array, end: Array, share: float) -> Array:
        """The points that have gone this share of the way from `start` to `end`."""

    # Close-ups

    @abstractmethod
    def to_offsets(self, centre: Array, points: Array) -> Array:
        """How far right of a centre, and down from it, points lie in an upright look at it."""

    @abstractmethod
    def from_offsets(self, centre: Array, offsets: Array) -> Array: ...

    def carried(self, shape: Shape, points: Array, start: Array, end: Array, scale: float) -> Array:
        """A shape's points, once it has gone from one centre to another and grown about it."""
        return self.from_offsets(end, scale * self.to_offsets(start, points))


def in_spans(centres_px: Array, halves_px: Array, width_px: int) -> Array:
    """Whether each pixel lies in any of its row's spans. `halves_px` is rows × centres, or −1."""
    rows, spans = np.nonzero(halves_px >= 0)
    middles, halves = centres_px[spans] - 0.5, halves_px[rows, spans]
    firsts, ends = (
        np.bincount(
            rows * (width_px + 1) + each.clip(0, width_px).astype(int),
            minlength=len(halves_px) * (width_px + 1),
        )
        for each in (np.ceil(middles - halves), np.floor(middles + halves) + 1)
    )
    return np.asarray((firsts - ends).reshape(-1, width_px + 1).cumsum(axis=1)[:, :-1] > 0)


def sums_over(values: Array, spans: Array) -> Array:
    """Of the rows from each span's first to its last. NaN counts as 0."""
    sums = np.zeros((len(values) + 1, values.shape[1]))
    np.cumsum(np.nan_to_num(values), axis=0, dtype=np.float64, out=sums[1:])
    return np.asarray(sums[spans[:, 1] + 1] - sums[spans[:, 0]])
