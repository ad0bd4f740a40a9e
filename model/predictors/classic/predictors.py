"""The classic models as predictors."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ....capture.arrays import Array, Pixels
from ....capture.geometry.sphere import pixel_centres_deg
from ....capture.stimuli.kinds import Kind
from ....capture.stimuli.medium import Frame, Medium
from ...attention.conventions import step_times_s
from ..lifting import flat_prediction
from ..protocol import Prediction, Predictor, Viewing
from . import bms, gbvs
from .contrast import contrast_saliency

EQUATOR_SIGMA_DEG = 18.7
EQUATOR_FLOOR = 0.025  # of the prior's Gaussian's peak


@dataclass(frozen=True)
class OnPanorama:
    """Each model has a blur of its own and knows no start, so only the map's width is heeded."""

    saliency: Callable[[Pixels], Array]
    input_width_px: int
    spherical: bool

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        saliency = self.saliency(stimulus.pixels(self.input_width_px))
        if not saliency.any():  # nothing stands out
            saliency = np.ones_like(saliency)
        saliency = self._resampled(saliency, viewing.width_px)
        if self.spherical:
            lat_deg = pixel_centres_deg(viewing.width_px)[1][:, None]
            saliency *= EQUATOR_FLOOR + np.exp(-0.5 * (lat_deg / EQUATOR_SIGMA_DEG) ** 2)
        return Prediction([stimulus.surface.levelled(saliency)])

    def _resampled(self, saliency: Array, width_px: int) -> Array:
        """Linear, with the left and right edges joined if the model joins them."""
        step = self.input_width_px / width_px
        columns, rows = (
            (np.arange(count, dtype=np.float32) + 0.5) * step - 0.5
            for count in (width_px, width_px // 2)
        )
        border = cv2.BORDER_WRAP if self.spherical else cv2.BORDER_REPLICATE
        x, y = np.meshgrid(columns, rows.clip(0, len(saliency) - 1))
        return np.asarray(cv2.remap(saliency, x, y, cv2.INTER_LINEAR, borderMode=border))


@dataclass(frozen=True)
class OnFrames:
    """Of each step's frame of a flat picture or video."""

    saliency: Callable[[Frame], Array]
    input_width_px: int
    depth: bool = False

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        size_px = stimulus.size_at(self.input_width_px)
        frames = stimulus.frames(step_times_s(stimulus), size_px, depth=self.depth)
        return flat_prediction(map(self.saliency, frames), stimulus, viewing)


def _on_panoramas(model: OnPanorama) -> dict[Kind, Callable[[], Predictor]]:
    return {"panorama": lambda: model}


def _on_planes(model: OnFrames) -> dict[Kind, Callable[[], Predictor]]:
    return {"photo": lambda: model, "clip": lambda: model}


# The flat models of the SalGAIL paper's comparison see a panorama as one flat picture.
CLASSIC: dict[str, dict[Kind, Callable[[], Predictor]]] = {
    "bms": _on_panoramas(OnPanorama(bms.flat_saliency, bms.WIDTH_PX, spherical=False))
    | _on_planes(OnFrames(lambda frame: bms.flat_saliency(frame.pixels), bms.WIDTH_PX)),
    "bms360": _on_panoramas(OnPanorama(bms.sphere_saliency, bms.WIDTH_PX, spherical=True)),
    "gbvs": _on_panoramas(OnPanorama(gbvs.flat_saliency, gbvs.WIDTH_PX, spherical=False))
    | _on_planes(OnFrames(lambda frame: gbvs.flat_saliency(frame.pixels), gbvs.WIDTH_PX)),
    "gbvs360": _on_panoramas(OnPanorama(gbvs.sphere_saliency, gbvs.WIDTH_PX, spherical=True)),
    "contrast": _on_planes(OnFrames(contrast_saliency, gbvs.WIDTH_PX)),
    "contrast-depth": _on_planes(OnFrames(contrast_saliency, gbvs.WIDTH_PX, depth=True)),
}
