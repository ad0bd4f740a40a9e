"""Predictors that never see the image. A model is worth what it gains over them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import (
    pixel_grid_deg,
    solid_angle_shares,
    wrap_lon_deg,
)
from ...capture.stimuli.panorama import Panorama
from ..attention.fixations import Fixations, pooled_fixations
from ..attention.maps import fixation_map
from ..attention.scenes import Scene
from ..attention.starts import common_start_deg
from .protocol import Prediction, Viewing

GRID_WIDTH_PX = 360


def fixation_shares(fixations: Fixations, turn_deg: float = 0) -> Array:
    """The share of fixation time in each 1° cell, after turning everything by `turn_deg`."""
    turned = replace(fixations, points=fixations.points + np.array([turn_deg, 0]))
    time_s = turned.seconds_by_pixel(GRID_WIDTH_PX)
    return np.asarray(time_s / (time_s.sum() or 1), np.float32)


@dataclass(frozen=True, eq=False)
class Prior:
    """Where people fixate whatever the scene: 180 × 360 shares, with their start in the centre.

    It is kept unblurred, so that it serves any σ. As a predictor it is the front-centre prior.
    """

    shares: Array

    @classmethod
    def fit(cls, scenes: Iterable[Scene]) -> "Prior":
        """Every scene counts alike."""
        total = np.zeros((GRID_WIDTH_PX // 2, GRID_WIDTH_PX), np.float32)
        for scene in scenes:
            total += cls.of_scene(scene).shares
        return cls(total / (total.sum() or 1))

    @classmethod
    def of_scene(cls, scene: Scene) -> "Prior":
        traces = scene.traces()
        start_deg = common_start_deg(traces)
        fixations = pooled_fixations(traces, scene.detector)
        if start_deg is None:
            return cls(fixation_shares(fixations)).along_equator()
        return cls(fixation_shares(fixations, -start_deg[0]))

    @classmethod
    def generic(cls) -> "Prior":
        """A rule of thumb, for when there are no scenes to fit: see docs/analysis.md."""
        lon_deg, lat_deg = np.moveaxis(pixel_grid_deg(GRID_WIDTH_PX), -1, 0)
        density = np.exp(-np.abs(lat_deg) / 15) * (1 + 3 * np.exp(-np.abs(lon_deg) / 30))
        shares = density * solid_angle_shares(GRID_WIDTH_PX)
        return cls((shares / shares.sum()).astype(np.float32))

    def along_equator(self) -> "Prior":
        """The equator prior: the same latitudes, with no longitude preferred."""
        return Prior(np.repeat(self.shares.mean(axis=1, keepdims=True), GRID_WIDTH_PX, axis=1))

    def map(self, viewing: Viewing) -> Array:
        """Averaged with its mirror image and turned to the start. Random starts even it out."""
        shares = self.shares if viewing.start_deg else self.along_equator().shares
        cells = Fixations.of_pixels(shares + shares[:, ::-1])
        cells.points[:, 0] = wrap_lon_deg(cells.points[:, 0] + (viewing.start_deg or (0, 0))[0])
        return fixation_map(cells, viewing.sigma_deg, viewing.width_px)

    def predict(self, stimulus: Panorama, viewing: Viewing) -> Prediction:
        return Prediction(self.map(viewing))


class Uniform:
    def predict(self, stimulus: Panorama, viewing: Viewing) -> Prediction:
        return Prediction(np.ones((viewing.width_px // 2, viewing.width_px), np.float32))
