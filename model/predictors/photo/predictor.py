"""photo-plus as a predictor: the salience of a flat still, and a pull towards its centre."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ....capture.study.analysis import Analysis
from ....capture.surfaces.surface import Surface
from ...attention.conventions import usual_sigma
from ...attention.maps import blurred_map
from ...training.processes import best_device
from ..plus.dino import load_dino, size_with_patches
from ..plus.kept import kept, key_of
from ..plus.salience import Salience
from ..protocol import Prediction, Viewing

PATCHES = 588  # 28 × 21 on a picture of 4:3
MAP_DIAGONAL_PX = 70


class PhotoPlus(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.salience = Salience()
        self.centre_bias = nn.Parameter(torch.tensor([-0.3, -0.3, 0, 0, 0]))

    def forward(self, layers: Tensor, shape: tuple[int, int]) -> Tensor:
        """Each member's shares of fixation time in cells: n × members × `shape`."""
        sides = (torch.linspace(-1, 1, side).to(self.centre_bias) for side in shape)
        y, x = torch.meshgrid(*sides, indexing="ij")
        bias = torch.stack([x * x, y * y, y, x.abs(), y.abs()], -1) @ self.centre_bias
        logits = F.interpolate(self.salience(layers), shape, mode="bilinear") + bias
        return logits.flatten(2).softmax(2).view_as(logits)

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        layers = layers_of(stimulus, PATCHES, best_device())
        return Prediction([self.map(layers, stimulus.surface, shape_of(stimulus), viewing)])

    @torch.no_grad()
    def map(
        self, layers: Tensor, surface: Surface, shape: tuple[int, int], viewing: Viewing
    ) -> Array:
        shares = self.eval()(layers[None], shape)[0].mean(0).cpu().numpy()
        sigma_px = viewing.sigma_px or usual_sigma(Analysis(), surface, False, True)
        return blurred_map(surface, shares, sigma_px, viewing.width_px)


def shape_of(photo: Medium) -> tuple[int, int]:
    """The rows and columns of the model's cells."""
    return photo.size_with_diagonal(MAP_DIAGONAL_PX)[::-1]


def layers_of(photo: Medium, patches: int, device: torch.device, mirrored: bool = False) -> Tensor:
    def see() -> dict[str, Tensor]:
        frame = next(photo.frames(None, size_with_patches(photo.size_px, patches)))
        pixels = torch.tensor(frame.pixels)[None]
        return {"layers": load_dino(device)(pixels.flip(2) if mirrored else pixels).layers[0].cpu()}

    return kept(key_of(photo) + f"{patches} {mirrored}".encode(), see)["layers"]
