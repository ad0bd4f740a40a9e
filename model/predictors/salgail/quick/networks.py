"""The quick preset's policy and discriminator, and what they are shown."""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..environment import ACTIONS, STAY, mirrored, moved
from .grid import CELLS, CENTRES_DEG, cell_of
from .memory import POSTURE

FOLDS = 4
REACHES_DEG = (10.0, 25.0, 50.0)  # all within the headset's view
APPEALS = 2  # by photos, and by the study's taste
GLIMPSE = len(REACHES_DEG) * APPEALS
HIDDEN = 48


class Situation(NamedTuple):
    """All that an agent acts on. Each tensor is folds × agents × …"""

    glimpses: Tensor  # × actions × GLIMPSE
    posture: Tensor
    headings: Tensor
    streams: Tensor


class Network(nn.Module):
    """A number for each action: its logit in a policy, or that of being human in a discriminator.

    Posture and stream set a bias for each action, and how much the glimpse in its direction
    counts. That is too little room to learn scenes by heart. Each fold has weights of its own.
    """

    def __init__(self, streams: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.randn(FOLDS, POSTURE, HIDDEN) / POSTURE**0.5)
        self.codes = nn.Parameter(torch.zeros(FOLDS, streams, HIDDEN))
        self.shift = nn.Parameter(torch.zeros(FOLDS, 1, HIDDEN))
        self.last = nn.Parameter(torch.zeros(FOLDS, HIDDEN, ACTIONS + 2 * GLIMPSE))
        self.direct = nn.Parameter(torch.zeros(FOLDS, POSTURE, ACTIONS + 2 * GLIMPSE))

    def forward(self, situation: Situation, folds: slice = slice(None)) -> Tensor:
        glimpses, posture, headings, streams = situation
        table = (self.codes + self.shift)[folds]
        firsts = torch.arange(len(table), device=table.device)[:, None] * table.shape[1]
        codes = torch.embedding(table.flatten(0, 1), firsts + streams)
        hidden = codes.baddbmm(posture, self.first[folds]).relu_()
        outputs = (posture @ self.direct[folds]).baddbmm(hidden, self.last[folds])
        biases, *gains = torch.split(outputs, [ACTIONS, GLIMPSE, GLIMPSE], -1)
        actions = torch.arange(ACTIONS, device=biases.device)
        biases = biases.gather(-1, actions.where(headings[..., None] > 0, mirrored(actions)))
        staying = (glimpses[..., STAY, :] * gains[0]).sum(-1, keepdim=True)
        moving = (glimpses[..., STAY + 1 :, :] * gains[1][..., None, :]).sum(-1)
        logits: Tensor = biases + torch.cat([staying, moving], -1)
        return logits


def glimpses_of(appeal: Tensor) -> Tensor:
    """From … × cells × APPEALS: for each cell and action, the appeal that lies that way."""
    around = appeal.index_select(-2, _cells_around().to(appeal.device))
    return around.view(*appeal.shape[:-1], ACTIONS, GLIMPSE)


def glimpsed(glimpses: Tensor, scenes: Tensor, points_deg: Tensor) -> Tensor:
    """What is seen at each point. `scenes` count through all the leading axes of `glimpses`."""
    rows = scenes * CELLS + cell_of(points_deg)
    seen = glimpses.view(-1, ACTIONS * GLIMPSE).index_select(0, rows.flatten())
    return seen.view(*rows.shape, ACTIONS, GLIMPSE)


@cache
def _cells_around() -> Tensor:
    centres_deg = CENTRES_DEG.view(CELLS, 1, 1, 2)
    ends_deg = moved(centres_deg, torch.arange(ACTIONS)[:, None], torch.tensor(REACHES_DEG))
    return cell_of(ends_deg).flatten()
