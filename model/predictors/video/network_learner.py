"""Training the generative network, by the paper's schedule or by one that suits a CPU."""

from collections.abc import Callable
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....capture.arrays import Array
from ...training.learner import Job, Metrics
from .network import COLOUR, FLOW, SIZE_PX, GenerativeNetwork, read_channels
from .network_layout import lay_out_as_map
from .passages import Passage, for_scoring, read_passages, windows
from .settings import PAPER_EPOCHS, NetworkSettings

MOST_STEPS = 10_000  # 1.5 GB
PAPER_RATE, PAPER_MOMENTUM = 1e-4, 0.9
QUICK_RATE, QUICK_DECAY = 3e-3, 0.05
BATCH, WINDOW_STEPS, WINDOWS_PER_CYCLE = 8, 2, 4
COLOUR_JITTER = 0.6  # σ of each colour channel's gain


def paper_rate(epoch: int) -> float:
    """Counted from 1: 200 epochs at 1e-4, then half as much for each further 50."""
    return float(PAPER_RATE / 2 ** max(0, (epoch - 151) // 50))


class NetworkLearner:
    def __init__(self, job: Job, settings: NetworkSettings) -> None:
        self._job, self._is_paper = job, settings.preset == "paper"
        self._training, self._validation = read_passages(
            job,
            lambda clip: read_channels(clip, settings.depth),
            MOST_STEPS,
            settings.reading_limit_s,
        )
        self.model, self.aids = GenerativeNetwork(settings.depth), nn.Module()
        if not self._is_paper:
            lay_out_as_map(self.model, job.prior.shares)
        self.model.to(job.device)
        self._shared = job.shared(self.model)
        self.label = "video-net" + "-depth" * settings.depth
        self.optimizers = [
            torch.optim.SGD(self.model.parameters(), PAPER_RATE, PAPER_MOMENTUM)
            if self._is_paper
            else torch.optim.AdamW(self.model.parameters(), weight_decay=QUICK_DECAY, fused=True)
        ]

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        (group,) = self.optimizers[0].param_groups
        if self._is_paper:
            group["lr"] = paper_rate(round(progress * PAPER_EPOCHS))
            return {"stage": "paper", "loss": fmean(self._epoch())}
        group["lr"] = QUICK_RATE * min(1, 2.05 - 2 * progress)
        losses = [loss for _ in range(WINDOWS_PER_CYCLE) for loss in self._varied_windows(rng)]
        return {"stage": "quick", "loss": fmean(losses)}

    def validate(self) -> list[Array]:
        return [for_scoring(p.clip, self.model.maps(p.clip, p.steps)) for p in self._validation]

    def _epoch(self) -> list[float]:
        """The first batch is every clip's first step, the second every second step, and so on."""
        passages = sorted(self._training, key=lambda passage: -len(passage.steps))
        saliency, losses = self.model.first_maps(len(passages)), []
        for step in range(len(passages[0].steps)):
            channels, truth = self._batch([(p, step) for p in passages if step < len(p.steps)])
            saliency, loss = self._update(channels, saliency[: len(truth)], truth, _squared_error)
            losses.append(loss)
        return losses

    def _varied_windows(self, rng: np.random.Generator) -> list[float]:
        """A few steps of some clips: mirrored, recoloured, and with light and flow reversed."""
        chosen = windows(self._training, BATCH, WINDOW_STEPS, rng)
        mirrored = torch.from_numpy(rng.random(BATCH) < 0.5)
        gains = np.ones((BATCH, 6), np.float32)
        gains[:, COLOUR] = rng.normal(1, COLOUR_JITTER, (BATCH, 3))
        gains[:, :1] *= rng.choice([-1, 1], (BATCH, 1))
        gains[:, FLOW] = rng.choice([-1, 1], (BATCH, 2))
        saliency, losses = self.model.first_maps(BATCH), []
        for step in range(WINDOW_STEPS):
            channels, truth = self._batch([(passage, steps[step]) for passage, steps in chosen])
            channels *= channels.new_tensor(gains)[..., None, None]
            for each in (channels, truth):
                each[mirrored] = each[mirrored].flip(-1)
            saliency, loss = self._update(channels, saliency, truth, _divergence)
            losses.append(loss)
        return losses

    def _batch(self, picks: list[tuple[Passage[Tensor], int]]) -> tuple[Tensor, Tensor]:
        channels = torch.stack([passage.steps[step] for passage, step in picks])
        truths = (torch.from_numpy(passage.truth[step])[None, None] for passage, step in picks)
        truth = torch.cat(
            [F.interpolate(each, SIZE_PX[::-1], mode="bilinear")[0] for each in truths]
        )
        return self.model.inputs(channels), truth.to(self._job.device)

    def _update(
        self, channels: Tensor, previous: Tensor, truth: Tensor, error: Callable[..., Tensor]
    ) -> tuple[Tensor, float]:
        saliency = self._shared(channels, previous)
        is_watched = truth.amax((1, 2)) > 0
        loss = (error(saliency, truth) * is_watched).sum() / is_watched.sum().clamp(1)
        self.optimizers[0].zero_grad()
        torch.autograd.backward(loss)
        self.optimizers[0].step()
        return saliency.detach(), loss.item()


def _squared_error(saliency: Tensor, truth: Tensor) -> Tensor:
    return (truth / truth.amax((1, 2), keepdim=True).clamp(1e-12) - saliency).square().sum(
        (1, 2)
    ) / 2


def _divergence(saliency: Tensor, truth: Tensor) -> Tensor:
    """KL, which has a gradient where the squared error lets a map fade to nothing."""
    p, g = (each / each.sum((1, 2), keepdim=True).clamp(1e-12) for each in (saliency, truth))
    return (g * ((g + 1e-12) / (p + 1e-12)).log()).sum((1, 2))
