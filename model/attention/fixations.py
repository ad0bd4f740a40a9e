"""Where and when viewers dwell: what maps and scores are made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...capture.arrays import Array
from ...capture.surfaces.sphere import SPHERE
from ...capture.surfaces.surface import Surface

INSTANT_S = 1e-6
GRID_CELLS = (360, 180)  # of `shares`; 1° on the sphere


@dataclass(frozen=True, eq=False)
class Fixations:
    """Points (n × 2), each with its onset and duration."""

    points: Array
    time_s: Array
    duration_s: Array
    surface: Surface = SPHERE
    per_s: Array | None = None  # what a second of each weighs, unless that is 1
    people: Array | None = None  # the number of each one's viewer, unless they are all one's

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, which: Array | slice) -> "Fixations":
        if isinstance(which, slice):
            points = self.points[which]
        else:  # `take` copies rows several times as fast as an index does
            which = np.flatnonzero(which) if which.dtype == bool else which
            points = self.points.take(which, axis=0)
        per_s, people = (
            None if each is None else each[which] for each in (self.per_s, self.people)
        )
        times_s = self.time_s[which], self.duration_s[which]
        return Fixations(points, *times_s, self.surface, per_s, people)

    @property
    def weights(self) -> Array:
        return self.duration_s if self.per_s is None else self.duration_s * self.per_s

    @property
    def owners(self) -> Array:
        return np.zeros(len(self), int) if self.people is None else self.people

    def between(self, start_s: float, end_s: float) -> "Fixations":
        """Those under way in that time, cut to it."""
        if start_s == -np.inf and end_s == np.inf:
            return self
        onsets_s = np.maximum(self.time_s, start_s)
        lasting_s = np.minimum(self.time_s + self.duration_s, end_s) - onsets_s
        return replace(self, time_s=onsets_s, duration_s=lasting_s)[lasting_s > INSTANT_S / 2]

    def around(self, time_s: Array, reach_s: float) -> Iterator["Fixations"]:
        """For each time, those under way within `reach_s` of it."""
        ordered = self[np.argsort(self.time_s, kind="stable")]
        starts_s, ends_s = time_s - reach_s, time_s + max(reach_s, INSTANT_S)
        firsts = np.maximum.accumulate(ordered.time_s + ordered.duration_s).searchsorted(starts_s)
        lasts = ordered.time_s.searchsorted(ends_s)
        for first, last, start_s, end_s in zip(firsts, lasts, starts_s, ends_s, strict=True):
            yield ordered[first:last].between(start_s, end_s)

    def map(self, sigma: float, width_px: int) -> Array:
        """float32: density per area, 1 where it is average. Without any, it is zero everywhere."""
        return self.surface.density(self.points, self.weights, sigma, width_px)

    def pixel_numbers(self, width_px: int) -> Array:
        """The pixel of a map that each lies in. Every metric asks for it."""
        if width_px not in self._pixels:
            self._pixels[width_px] = self.surface.pixel_numbers(self.points, width_px)
        return self._pixels[width_px]

    @cached_property
    def _pixels(self) -> dict[int, Array]:
        return {}

    def by_pixel(self, width_px: int) -> "Fixations":
        """One for each pixel of a map that has any, which is all that a metric sees."""
        height_px = self.surface.size_at(width_px)[1]
        weights = np.bincount(self.pixel_numbers(width_px), self.weights, width_px * height_px)
        return Fixations.of_cells(weights.reshape(height_px, width_px), self.surface)

    def shares(self, cells: tuple[int, int] = GRID_CELLS) -> Array:
        """Their share of the weight in each cell of a grid that stretches over any picture."""
        columns, rows = (self.surface.to_places(self.points) * cells).astype(np.intp).T
        numbers = rows.clip(0, cells[1] - 1) * cells[0] + columns.clip(0, cells[0] - 1)
        weights = np.bincount(numbers, self.weights, cells[0] * cells[1]).reshape(cells[::-1])
        return np.asarray(weights / (weights.sum() or 1), np.float32)

    @classmethod
    def of_cells(cls, weights: Array, surface: Surface = SPHERE) -> Self:
        """One in the middle of each cell of such a grid that has any weight."""
        rows, columns = np.nonzero(weights > 0)
        places = (np.stack([columns, rows], axis=-1) + 0.5) / weights.shape[::-1]
        return cls(surface.to_points(places), np.zeros(len(rows)), weights[rows, columns], surface)

    @classmethod
    def joined(cls, parts: Sequence["Fixations"], surface: Surface | None = None) -> Self:
        """Of parts that are not weighted yet."""

        def column(arrays: list[Array]) -> Array:
            return np.concatenate([np.empty(0), *arrays])

        return cls(
            np.concatenate([np.empty((0, 2), np.float32), *(part.points for part in parts)]),
            column([part.time_s for part in parts]),
            column([part.duration_s for part in parts]),
            surface or (parts[0].surface if parts else SPHERE),
        )
