"""What the training loop gives a model, and what it asks of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, distributed, nn

from ...capture.arrays import Array
from ..attention.scenes import Scene
from ..predictors.priors import Prior
from ..predictors.protocol import Viewing

Metrics = Mapping[str, float | str | Tensor]  # tensors hold one number, and may be on the device


@dataclass(frozen=True, eq=False)
class Check:
    """A validation scene, how it was viewed, and its maps at that viewing's width.

    A video has a map for each of its first steps.
    """

    scene: Scene
    viewing: Viewing
    truth: Array
    prior: Array


@dataclass(frozen=True, eq=False)
class Job:
    training: Sequence[Scene]
    validation: Sequence[Check]  # may be empty
    prior: Prior  # of `training` alone
    device: torch.device

    def shared(self, module: nn.Module) -> nn.Module:
        """Call the result for each pass that is followed by `backward`.

        Under torchrun it averages gradients, so all processes must make the same number of passes.
        """
        if not distributed.is_initialized():
            return module
        return nn.parallel.DistributedDataParallel(
            module, find_unused_parameters=True, broadcast_buffers=False
        )


class Learner(Protocol):
    """All that changes during training lives in `model`, `aids` and `optimizers`."""

    @property
    def model(self) -> nn.Module:
        """What the predictor needs, with fitted numbers as buffers."""

    @property
    def aids(self) -> nn.Module:
        """What only training needs, such as a discriminator."""

    @property
    def optimizers(self) -> Sequence[torch.optim.Optimizer]: ...

    @property
    def label(self) -> str:
        """What the present weights may be called. A new label starts the contest for best anew."""

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        """Train for a second or two, and return `stage` and the figures to plot.

        `progress` rises through the run, and is 1 in the last cycle. `rng` and torch's generator
        are seeded from the run's seed, the cycle and the process.
        """

    def validate(self) -> Sequence[Array]:
        """Fit what is fitted on the validation scenes, and return the predicted map of each."""


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on GPUs that have it. It has float32's range, so losses need no scaling."""
    wanted = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda" if wanted else "cpu", torch.bfloat16, enabled=wanted)
