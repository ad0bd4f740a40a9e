"""What an agent knows of itself. The paper's has no memory, and so cannot keep a direction."""

import math

import torch
from torch import Tensor

from ..demonstrations import UNKNOWN
from ..environment import ACTIONS, STAY, STEP_S, mirrored

POSTURE = ACTIONS + 12
SIDES = (0, 0, 1, 1, 1, 0, -1, -1, -1)  # which way each action turns


class Memory:
    """Of any number of viewers, people or agents, as they take their steps."""

    def __init__(self, points_deg: Tensor, headings: Tensor) -> None:
        self.points_deg = points_deg
        self.headings = headings  # 1 if the last turn was to the right, else −1
        self._actions = torch.full_like(headings, STAY, dtype=torch.long)
        self._held = torch.zeros_like(headings)  # steps since it began to stay or to move
        self._turned_deg = self._leftmost_deg = self._rightmost_deg = self._held
        self._elapsed_s = 0.0
        self._sides = headings.new_tensor(SIDES)
        actions = torch.arange(ACTIONS, device=headings.device)
        codes = torch.eye(ACTIONS, device=headings.device)
        self._codes = torch.cat([codes, codes[mirrored(actions)]])

    def note(self, actions: Tensor, points_deg: Tensor) -> None:
        """These actions have led to these points."""
        actions = self._actions.where(actions == UNKNOWN, actions)
        self._held = (self._held + 1) * ((actions == STAY) == (self._actions == STAY))
        self.headings = (self.headings + 2 * self._sides.take(actions)).sign()
        turn_deg = (points_deg[..., 0] - self.points_deg[..., 0] + 180) % 360 - 180
        self._turned_deg = self._turned_deg + turn_deg
        self._leftmost_deg = self._leftmost_deg.minimum(self._turned_deg)
        self._rightmost_deg = self._rightmost_deg.maximum(self._turned_deg)
        self._actions, self.points_deg = actions, points_deg
        self._elapsed_s += STEP_S

    def posture(self) -> Tensor:
        """… × POSTURE, mirrored for those who head left, so that both sides learn as one."""
        turned = (self._turned_deg * self.headings).deg2rad()
        heads_left, lat = self.headings < 0, (self.points_deg[..., 1] / 30).clamp(-2, 2)
        edge_deg = self._leftmost_deg.where(heads_left, self._rightmost_deg)
        facing_start = turned.cos()
        senses = [
            1 / (1 + self._held),
            1 / (1 + self._held / 10),
            lat,
            lat.abs(),
            turned.sin(),
            facing_start,
            (8 * (facing_start - 1)).exp(),
            (turned / math.pi).clamp(-2, 2),
            1 / (1 + (edge_deg - self._turned_deg).abs() / 20),  # 1 where new ground begins
            ((self._rightmost_deg - self._leftmost_deg) / 180).clamp(max=2) - 1,
            torch.full_like(lat, 2 * math.exp(-self._elapsed_s / 1.5)),
            torch.full_like(lat, 2 * math.exp(-self._elapsed_s / 10)),
        ]
        last = torch.embedding(self._codes, self._actions + ACTIONS * heads_left)
        return torch.cat([last, torch.stack(senses, -1)], -1)


def replayed(points_deg: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """People's posture and heading before each of their steps: trials × steps × …"""
    alternating = torch.arange(len(actions), device=actions.device) % 2 * 2.0 - 1
    memory, postures, headings = Memory(points_deg[:, 0], alternating), [], []
    for step in range(actions.shape[1]):
        if step:
            memory.note(actions[:, step - 1], points_deg[:, step])
        postures.append(memory.posture().half())
        headings.append(memory.headings)
    return torch.stack(postures, 1), torch.stack(headings, 1)
