"""The network of `network.py` in torch, and its training."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .....capture.arrays import Array
from ..features import FEATURE_COUNT
from ..network import DILATIONS, NEAR_SACCADE, OUTPUT_COUNT
from .examples import Examples

WIDTH = 32
EXAMPLES = 16_000
STEPS = 6_000
BATCH = 8
LEARNING_RATE = 6e-3


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(FEATURE_COUNT, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = nn.Linear(WIDTH, OUTPUT_COUNT)

    def forward(self, features: Tensor) -> Tensor:
        """Logits. Both are examples × steps × channels."""
        state = self.first(features).relu().transpose(1, 2)[:, :, None]
        for layer, dilation in zip(self.layers.children(), DILATIONS, strict=True):
            kernel = layer.get_parameter("weight").view(WIDTH, 1, 3, WIDTH).permute(0, 3, 1, 2)
            bias = layer.get_parameter("bias")
            state = (
                state
                + functional.conv2d(state, kernel, bias, 1, (0, dilation), (1, dilation)).relu_()
            )
        logits: Tensor = self.last(state[:, :, 0].transpose(1, 2))
        return logits

    def weights(self) -> dict[str, Array]:
        return {name: value.numpy().copy() for name, value in self.state_dict().items()}


def train(
    examples: Examples, steps: int, seed: int, without: Collection[str] = ()
) -> dict[str, Array]:
    """Weights, learnt from all people but those in `without`."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network()
    usable = np.flatnonzero(~np.isin(examples.people, list(without)))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    for batch in rng.choice(usable, (steps, BATCH)):
        inputs, targets = (
            torch.from_numpy(each[batch]).float() for each in (examples.features, examples.targets)
        )
        optimiser.zero_grad()
        torch.autograd.backward(_loss(network(inputs), targets))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return network.weights()


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    logits, targets = (each.transpose(1, 2).contiguous() for each in (logits, targets))
    events = targets[:, :NEAR_SACCADE]
    near = functional.binary_cross_entropy_with_logits(
        logits[:, NEAR_SACCADE], targets[:, NEAR_SACCADE], events.sum(dim=1)
    )
    return functional.cross_entropy(logits[:, :NEAR_SACCADE], events) + near / 2
