"""video-plus: small readouts of frozen features, motion and depth, each fed its previous map."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ...attention.conventions import VIDEO_SIGMA_SHARE
from ...training.processes import best_device
from ..lifting import flat_prediction
from ..plus.dino import CHANNELS
from ..plus.salience import Salience, take_weights_without_salience
from ..protocol import Prediction, Viewing
from .plus_cues import CUES, DEPTH_CUES, GRID, Sight, read_sights

MEMBERS = 4  # readouts, whose maps are averaged
HIDDEN = 8
DROPOUT = 0.2
ONSET_STEPS = 2  # how long the pull of the centre takes to fade


class VideoPlus(nn.Module):
    """Maps are clips × members × 15 × 27, and sum to 1."""

    uses_depth: Tensor
    needs_depth: Tensor  # if every clip that it learned from had depth
    bowls: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.looks = nn.Parameter(torch.randn(MEMBERS, 1 + HIDDEN, CHANNELS) * 0.005)
        self.cues = nn.Linear(CUES, MEMBERS * (1 + HIDDEN))
        self.salient = nn.Linear(1, MEMBERS * (1 + HIDDEN), bias=False)
        nn.init.constant_(self.salient.weight[:: 1 + HIDDEN], 0.7)
        self.salience = Salience.shipped()
        take_weights_without_salience(self, "salient.weight")
        self.depth = nn.Parameter(torch.zeros(MEMBERS * (1 + HIDDEN), DEPTH_CUES))
        self.mix = nn.Parameter(torch.zeros(MEMBERS, HIDDEN))
        # These two hold what is so throughout, and what is added at the onset.
        self.centre_bias = nn.Parameter(torch.zeros(2, MEMBERS, 5))
        self.habits = nn.Parameter(torch.zeros(2, 3, MEMBERS, 1, 1))
        x, y = torch.meshgrid(*(torch.linspace(-1, 1, side) for side in GRID), indexing="xy")
        self.register_buffer("bowls", 3 * torch.stack([x * x, y * y, y, x.abs(), y.abs()]), False)
        self.register_buffer("uses_depth", torch.tensor(False))
        self.register_buffer("needs_depth", torch.tensor(False))

    def forward(self, sights: Sight, steps: Tensor, blurs: Tensor, previous: Tensor) -> Tensor:
        """The maps of clips × steps. `steps` are their numbers, `blurs` the clips' `blur_of`."""
        maps = []
        for appeal, step in zip(self._appeal(sights).unbind(1), steps.T, strict=True):
            onset = torch.exp(-step / ONSET_STEPS).view(-1, 1, 1, 1)
            gain, return_pull, inertia = (self.habits[0] + onset[:, None] * self.habits[1]).unbind(
                1
            )
            bias, onset_bias = torch.einsum("omb,bhw->omhw", self.centre_bias, self.bowls)
            familiar = torch.log(previous * GRID[0] * GRID[1] + 0.1)
            logits = (1 + gain) * appeal + bias + onset * onset_bias + return_pull * familiar
            spread = _summing_to_1(logits.flatten(2).softmax(2) @ blurs).view_as(previous)
            previous = torch.lerp(spread, previous, torch.sigmoid(inertia - 1))
            maps.append(previous)
        return torch.stack(maps, 1)

    def first_maps(self, count: int) -> Tensor:
        centre = _summing_to_1(torch.exp(-6 * self.bowls[0] - 2 * self.bowls[1]).flatten())
        return centre.view(GRID[::-1]).expand(count, MEMBERS, -1, -1)

    def maps(
        self, clip: Medium, sights: Iterable[Sight], members: int = MEMBERS
    ) -> Iterator[Array]:
        self.eval()
        previous, blurs = self.first_maps(1), blur_of(clip)[None].to(self.mix)
        for step, sight in enumerate(sights):
            with torch.no_grad():
                steps = torch.tensor([[step]]).to(self.mix)
                previous = self(Sight.stacked([[sight]]), steps, blurs, previous)[:, 0]
            cells = previous[0, :members].mean(0).cpu().numpy()
            yield np.maximum(cv2.resize(cells, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC), 0)

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        depth = bool(self.needs_depth or (self.uses_depth and stimulus.has_depth))
        sights = read_sights(stimulus, self.salience, depth, best_device())
        return flat_prediction(self.maps(stimulus, sights), stimulus, viewing)

    def _appeal(self, sights: Sight) -> Tensor:
        """How much each cell draws the eye, wherever it lies."""
        kept = F.dropout(torch.ones_like(self.looks[:, :1]), DROPOUT, self.training)
        looks, cues, depth, salience = (each.to(self.mix) for each in vars(sights).values())
        units = F.linear(looks, (self.looks * kept).flatten(0, 1))
        units = units + self.cues(cues) + F.linear(depth, self.depth) + self.salient(salience)
        units = units.view(*units.shape[:-1], MEMBERS, -1)
        return torch.movedim(units[..., 0] + (F.gelu(units[..., 1:]) * self.mix).sum(-1), -1, -3)


def blur_of(clip: Medium) -> Tensor:
    """Cells × cells: a fixation's Gaussian, less the blur that a cell's own size adds."""
    sigma_px = 0.95 * VIDEO_SIGMA_SHARE * np.hypot(*clip.size_px)
    centres = (torch.arange(n) * side / n for n, side in zip(GRID, clip.size_px, strict=True))
    across, down = (torch.exp(-0.5 * ((each[:, None] - each) / sigma_px) ** 2) for each in centres)
    return F.threshold(torch.kron(down, across), 1e-8, 0)


def _summing_to_1(rows: Tensor) -> Tensor:
    return rows / rows.sum(-1, keepdim=True)
