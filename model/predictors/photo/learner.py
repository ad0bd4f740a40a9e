"""Training photo-plus on KL and CC, at two scales, so that the salience serves wide views too."""

from dataclasses import dataclass
from time import monotonic

import numpy as np
import torch
from torch import Tensor, nn

from ....capture.arrays import Array
from ....capture.errors import SalScopeError
from ....capture.reporting import report, stop_requested, track
from ...attention.scenes import Scene
from ...training import processes
from ...training.learner import Job, Metrics
from ..plus.salience import Salience
from .predictor import PATCHES, PhotoPlus, layers_of, shape_of
from .settings import PhotoPlusSettings

FEW_PATCHES = 192
MOST_PHOTOS = 800  # 1 GB
READING_SHARE = 0.6  # of the time limit, at most
BATCH, UPDATES_PER_CYCLE = 8, 12
FRESH_RATE, FURTHER_RATE = 2e-3, 4e-4
WARMING_SHARE = 0.1
WEIGHT_DECAY = 1.0


@dataclass(frozen=True, eq=False)
class Example:
    layers: tuple[Tensor, Tensor]  # fine; and coarse, of the mirror image
    truth: Tensor
    blurs: tuple[Tensor, Tensor]  # down and across

    @classmethod
    def of(cls, scene: Scene, device: torch.device) -> "Example":
        photo, shape = scene.medium, shape_of(scene.medium)
        layers = layers_of(photo, PATCHES, device), layers_of(photo, FEW_PATCHES, device, True)
        truth = torch.tensor(scene.map(shape[1]), device=device)
        sigma_cells = scene.sigma * shape[1] / photo.size_px[0]
        down, across = (_blur(count, sigma_cells).to(device) for count in shape)
        return cls(layers, truth / truth.sum(), (down, across))


class PhotoPlusLearner:
    label = "photo-plus"

    def __init__(self, job: Job, settings: PhotoPlusSettings) -> None:
        self._job, self.model, self.aids = job, PhotoPlus(), nn.Module()
        if not settings.from_scratch:
            self.model.salience = Salience.shipped().requires_grad_()
        self._rate = FRESH_RATE if settings.from_scratch else FURTHER_RATE
        self._shared = job.shared(self.model.to(job.device))
        self._examples = self._read(settings)
        self.optimizers = [
            torch.optim.AdamW(self.model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        ]

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        (optimizer,), losses = self.optimizers, []
        share = min(progress / WARMING_SHARE, 0.51 + 0.5 * np.cos(np.pi * progress))
        optimizer.param_groups[0]["lr"] = self._rate * float(share)
        self.model.train()
        for _ in range(UPDATES_PER_CYCLE):
            optimizer.zero_grad()
            for index in rng.integers(len(self._examples), size=BATCH):
                loss = self._loss(self._examples[index], *rng.integers(2, size=2).tolist())
                torch.autograd.backward(loss)
                losses.append(loss.detach())
            optimizer.step()
        return {"stage": "readout", "loss": torch.stack(losses).mean()}

    def validate(self) -> list[Array]:
        maps = []
        for check in self._job.validation:
            photo = check.scene.medium
            layers = layers_of(photo, PATCHES, self._job.device)
            maps.append(self.model.map(layers, check.scene.surface, shape_of(photo), check.viewing))
        return maps

    def _loss(self, example: Example, coarse: int, turned: int) -> Tensor:
        layers = example.layers[coarse].flip(1) if turned else example.layers[coarse]
        truth = example.truth.flip(1) if turned != coarse else example.truth
        down, across = example.blurs
        maps = (down @ self._shared(layers[None], truth.shape)[0] @ across).flatten(1)
        maps, truth = maps / maps.sum(1, keepdim=True), truth.flatten()
        kl = (truth * ((truth + 1e-9) / (maps + 1e-9)).log()).sum(1)
        cc = torch.cosine_similarity(maps - truth.mean(), truth - truth.mean())
        return torch.mean(kl / 2 + 1 - cc)

    def _read(self, settings: PhotoPlusSettings) -> list[Example]:
        """In random order, as many as memory and the time limit allow."""
        scenes, examples = self._job.training, []
        end_s = monotonic() + (settings.minutes * 60 * READING_SHARE or np.inf)
        order = np.random.default_rng(settings.seed).permutation(len(scenes))[:MOST_PHOTOS]
        for index in track(order.tolist(), "Encoding scenes"):
            examples.append(Example.of(scenes[index], self._job.device))
            is_late, stop = processes.highest(monotonic() > end_s, stop_requested())
            if stop:
                raise SalScopeError("Stopped while scenes were being read, before any training.")
            if is_late:
                break
        if len(examples) < len(scenes):
            why = "Allow more minutes" if len(examples) < len(order) else "That is its limit"
            report(
                "message", text=f"It learns from {len(examples)} of {len(scenes)} photos. {why}."
            )
        return examples


def _blur(count: int, sigma_cells: float) -> Tensor:
    sigmas = (torch.arange(count)[:, None] - torch.arange(count)) / sigma_cells
    return torch.exp(-0.5 * sigmas**2) * (sigmas.abs() < 6)  # denormals would be slow
