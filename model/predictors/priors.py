"""Predictors that never see the stimulus. A model is worth what it gains over them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.stimuli.medium import Medium
from ...capture.surfaces.plane import Plane
from ...capture.surfaces.sphere import SPHERE
from ...capture.surfaces.surface import Surface, SurfaceName
from ..attention.conventions import step_times_s
from ..attention.fixations import GRID_CELLS, Fixations
from ..attention.maps import fitted_to
from ..attention.scenes import Scene
from ..attention.starts import common_start_deg
from .protocol import Prediction, Viewing

GRID_WIDTH_PX = GRID_CELLS[0]
MEAN_MAP = Plane((64, 48))
CENTRE_SIGMA_SHARE = 0.1  # of the diagonal


class Blind(ABC):
    """One map for any picture on a surface, at any time."""

    @abstractmethod
    def map(self, surface: Surface, viewing: Viewing) -> Array: ...

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        return Prediction([self.map(stimulus.surface, viewing)] * len(step_times_s(stimulus)))


class Uniform(Blind):
    def map(self, surface: Surface, viewing: Viewing) -> Array:
        return np.ones(surface.size_at(viewing.width_px)[::-1], np.float32)


class Centre(Blind):
    def map(self, surface: Surface, viewing: Viewing) -> Array:
        plane = Plane(surface.size_at(viewing.width_px))
        centre, sigma_px = (
            plane.to_points(np.array([[0.5, 0.5]])),
            CENTRE_SIGMA_SHARE * plane.diagonal_px,
        )
        return plane.density(centre, np.ones(1), sigma_px, viewing.width_px)


@dataclass(frozen=True, eq=False)
class Prior(Blind):
    """Where people look whatever the scene, as shares of a grid."""

    shares: Array

    @classmethod
    def fit(cls, scenes: Iterable[Scene]) -> Self:
        """Every scene counts alike."""
        total = np.zeros_like(cls.generic().shares)
        for scene in scenes:
            total += cls.of_scene(scene).shares
        return cls(total / (total.sum() or 1))

    @classmethod
    def of_scene(cls, scene: Scene) -> Self:
        scene = scene.in_memory()
        return cls.of_fixations(scene, scene.fixations())

    @classmethod
    @abstractmethod
    def of_fixations(cls, scene: Scene, fixations: Fixations) -> Self:
        """Of these, which were made on that scene."""

    @classmethod
    @abstractmethod
    def generic(cls) -> Self:
        """A rule of thumb, for when there are no scenes to fit: see docs/scoring.md."""

    def coarsened(self, sigma: float) -> Self:
        """On the coarsest grid that serves maps of this σ, which are then quicker to make."""
        return self

    @classmethod
    def _of_density(cls, density: Array) -> Self:
        return cls(np.asarray(density / (density.sum() or 1), np.float32))


class FrontCentre(Prior):
    """On the sphere: 1° cells with the start in the centre, unblurred so as to serve any σ."""

    @classmethod
    def of_fixations(cls, scene: Scene, fixations: Fixations) -> Self:
        if (start_deg := common_start_deg(scene.traces())) is None:
            return cls(fixations.shares()).along_equator()
        return cls(replace(fixations, points=fixations.points - start_deg).shares())

    @classmethod
    def generic(cls) -> Self:
        lon_deg, lat_deg = np.moveaxis(SPHERE.pixel_grid(GRID_WIDTH_PX), -1, 0)
        density = np.exp(-np.abs(lat_deg) / 15) * (1 + 3 * np.exp(-np.abs(lon_deg) / 30))
        return cls._of_density(density * SPHERE.pixel_areas(GRID_WIDTH_PX))

    def along_equator(self) -> Self:
        """The equator prior: the same latitudes, with no longitude preferred."""
        columns = self.shares.shape[1]
        return type(self)(np.repeat(self.shares.mean(axis=1, keepdims=True), columns, axis=1))

    def coarsened(self, sigma: float) -> Self:
        cell_deg = int(np.clip(sigma // 3, 1, 3))
        blocks = self.shares.reshape(-1, cell_deg, GRID_WIDTH_PX // cell_deg, cell_deg)
        return type(self)(blocks.sum(axis=1).sum(axis=-1))

    def map(self, surface: Surface, viewing: Viewing) -> Array:
        """Averaged with its mirror image and turned to the start. Random starts even it out."""
        shares = self.shares if viewing.start_deg else self.along_equator().shares
        cells = Fixations.of_cells(shares + shares[:, ::-1])
        cells.points[:, 0] = wrap_lon_deg(cells.points[:, 0] + (viewing.start_deg or (0, 0))[0])
        return cells.map(viewing.sigma_deg, viewing.width_px)


class MeanMap(Prior):
    """On a plane: the mean of blurred maps, which stretches to any shape."""

    @classmethod
    def of_fixations(cls, scene: Scene, fixations: Fixations) -> Self:
        moments = scene.moments(fixations, scene.steps_s())
        maps = (each.map(scene.sigma, scene.scoring_width_px) for each in moments)
        total = sum(maps, np.zeros((1, 1)))
        return cls._of_density(fitted_to(MEAN_MAP, total, MEAN_MAP.size_px[0]) * total.any())

    @classmethod
    def generic(cls) -> Self:
        return cls._of_density(Centre().map(MEAN_MAP, Viewing(width_px=MEAN_MAP.size_px[0])))

    def map(self, surface: Surface, viewing: Viewing) -> Array:
        return fitted_to(surface, self.shares, viewing.width_px)


FITTED: dict[SurfaceName, type[Prior]] = {"sphere": FrontCentre, "plane": MeanMap}
# name → its surface, and how it follows from the prior that was fitted for that
PRIORS: dict[str, tuple[SurfaceName, Callable[[Any], Blind]]] = {
    "uniform": ("sphere", lambda _: Uniform()),
    "equator": ("sphere", FrontCentre.along_equator),
    "front-centre": ("sphere", lambda prior: prior),
    "centre": ("plane", lambda _: Centre()),
    "mean-map": ("plane", lambda prior: prior),
}
