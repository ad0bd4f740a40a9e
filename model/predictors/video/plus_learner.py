"""Training video-plus on χ² itself, through runs of steps.

Its first member never learns from the validation clips, and is the one that they score. The
others learn from every clip, as clips are scarce.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ...training.learner import Job, Metrics
from .passages import for_scoring, read_passages, windows
from .plus import MEMBERS, VideoPlus, blur_of
from .plus_cues import GRID, Sight, read_sights
from .settings import VideoPlusSettings

MOST_STEPS = 4000  # 1.3 GB
RATE, LOOKS_RATE, LOOKS_PENALTY = 0.02, 0.004, 0.16
BATCH, WINDOW_STEPS, UPDATES_PER_CYCLE = 6, 8, 10


class VideoPlusLearner:
    label = "video-plus"

    def __init__(self, job: Job, settings: VideoPlusSettings) -> None:
        def read(clip: Medium) -> Iterator[Sight]:
            depth = settings.use_depth and clip.has_depth
            return read_sights(clip, self.model.salience, depth, job.device)

        self.model, self.aids = VideoPlus().to(job.device), nn.Module()
        training, self._validation = read_passages(job, read, MOST_STEPS, settings.reading_limit_s)
        self._passages, self._device = training + self._validation, job.device
        self._blurs = {each: blur_of(each.clip) for each in self._passages}
        self._truths = {each: _in_cells(each.truth) for each in self._passages}
        has_depth = [settings.use_depth and each.clip.has_depth for each in self._passages]
        self.model.uses_depth.fill_(any(has_depth))
        self.model.needs_depth.fill_(all(has_depth))
        self._shared = job.shared(self.model)
        learned = (each for each in self.model.parameters() if each.requires_grad)
        others = [each for each in learned if each is not self.model.looks]
        self.optimizers = [torch.optim.Adam([{"params": [self.model.looks]}, {"params": others}])]

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        (optimizer,), losses = self.optimizers, []
        for group, rate in zip(optimizer.param_groups, (LOOKS_RATE, RATE), strict=True):
            group["lr"] = rate * min(1, 2.1 - 2 * progress)
        self.model.train()
        for _ in range(UPDATES_PER_CYCLE):
            losses.append(self._chi_squared(rng))
            optimizer.zero_grad()
            penalty = LOOKS_PENALTY * self.model.looks.square().sum() / MEMBERS
            torch.autograd.backward(losses[-1] + penalty)
            optimizer.step()
        return {"stage": "readout", "loss": torch.stack(losses).mean().detach()}

    def validate(self) -> list[Array]:
        return [for_scoring(p.clip, self.model.maps(p.clip, p.steps, 1)) for p in self._validation]

    def _chi_squared(self, rng: np.random.Generator) -> Tensor:
        chosen = windows(self._passages, BATCH, WINDOW_STEPS, rng)
        sights = Sight.stacked(
            [[passage.steps[step] for step in steps] for passage, steps in chosen]
        )
        numbers = torch.tensor(np.array([steps for _, steps in chosen])).to(self.model.mix)
        blurs = torch.stack([self._blurs[passage] for passage, _ in chosen]).to(self._device)
        truth = torch.stack([self._truths[passage][steps] for passage, steps in chosen])
        truth = truth[:, :, None].to(self._device)
        maps: Tensor = self._shared(sights, numbers, blurs, self.model.first_maps(BATCH))

        counts = (truth.sum((-2, -1)) > 0).repeat(1, 1, MEMBERS)
        counts[:, 0] = False  # its previous map is only a guess
        counts[[passage in self._validation for passage, _ in chosen], :, 0] = False
        errors = ((maps - truth) ** 2 / (maps + truth + 1e-9)).sum((-2, -1)) / 2
        return (errors * counts).sum() / counts.sum().clamp(1)


def _in_cells(truth: Array) -> Tensor:
    planes = torch.from_numpy(truth)[:, None]
    cells = F.interpolate(planes, [4 * side for side in GRID[::-1]], mode="bilinear")
    cells = F.avg_pool2d(cells, 4)[:, 0]
    return cells / cells.sum((1, 2), keepdim=True).clamp(1e-9)
