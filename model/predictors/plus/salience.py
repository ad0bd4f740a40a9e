"""What draws the eye, read from the backbone's layers. It serves every kind of stimulus.

It is learned from photos, where there is most to learn from. Each run keeps its own copy, so that
its maps stay the same when the shipped one changes.
"""

import hashlib
from functools import cache
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from .... import resources
from .dino import LAYER_CHANNELS, LAYER_UNIT

SHIPPED_RUN = resources.FOLDER / "weights" / "photo-plus"
MEMBERS = 3  # networks, whose maps are averaged
WIDE, NARROW = 48, 32
DROPOUT = 0.3
FINER = 2  # cells along a patch's side


class Salience(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.members = nn.ModuleList(_Member() for _ in range(MEMBERS))

    @classmethod
    def shipped(cls) -> "Salience":
        with torch.random.fork_rng([]):
            salience = cls()
        salience.load_state_dict(_shipped_weights())
        return salience.eval().requires_grad_(False)

    def forward(self, layers: Tensor) -> Tensor:
        """`Patches.layers` → n × members × rows × columns: log densities, up to a constant."""
        layers = layers.to(next(self.parameters())) * LAYER_UNIT
        return torch.cat([member(layers) for member in self.members], 1)

    @torch.no_grad()
    def density(self, layers: Tensor) -> Tensor:
        """n × 1 × rows × columns, with a mean of 1 in each picture."""
        logits = self.eval()(layers)
        shares = logits.flatten(2).softmax(2).view_as(logits).mean(1, keepdim=True)
        return torch.as_tensor(shares * shares[0].numel())

    def digest(self) -> bytes:
        """Differs whenever the weights do."""
        last = (weights for name, weights in self.named_parameters() if ".cells." in name)
        return hashlib.sha256(
            torch.cat([*map(torch.flatten, last)]).numpy(force=True).data
        ).digest()


class _Member(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patch = nn.Linear(LAYER_CHANNELS, WIDE)
        self.near = nn.Conv2d(WIDE, NARROW, 3, padding=1, padding_mode="replicate")
        self.whole = nn.Linear(2 * WIDE, NARROW)  # a face counts for less among many
        self.far = nn.Conv2d(NARROW, NARROW, 3, padding=2, dilation=2, padding_mode="replicate")
        self.cells = nn.Conv2d(NARROW, FINER**2, 1)

    def forward(self, layers: Tensor) -> Tensor:
        used = F.dropout(layers.new_ones(LAYER_CHANNELS), DROPOUT, self.training)
        units = F.linear(layers, self.patch.weight * used, self.patch.bias)
        units = F.gelu(units).movedim(-1, 1)
        whole = self.whole(torch.cat([units.mean((2, 3)), units.amax((2, 3))], 1))
        units = F.gelu(self.near(units) + whole[..., None, None])
        return F.pixel_shuffle(self.cells(units + F.gelu(self.far(units))), FINER)


def take_weights_without_salience(model: nn.Module, *cue_weights: str) -> None:
    """Let a model load runs of format 1. They are the case in which these weights are zero."""

    def fill(_: nn.Module, weights: dict[str, Tensor], prefix: str, *__: Any) -> None:
        if not any(name.startswith(f"{prefix}salience.") for name in weights):
            for name, own in model.state_dict().items():
                if name.startswith("salience.") or name in cue_weights:
                    weights[prefix + name] = own * (name not in cue_weights)

    model.register_load_state_dict_pre_hook(fill)  # type: ignore[no-untyped-call]


@cache
def _shipped_weights() -> dict[str, Tensor]:
    weights = load_file(SHIPPED_RUN / "weights.safetensors")
    ours = (name for name in weights if name.startswith("salience."))
    return {name.removeprefix("salience."): weights[name] for name in ours}
