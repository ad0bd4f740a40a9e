"""Choosing among several tries of each simulated viewer, so that together they follow the map.

The policy sees only what is around it, so its fixations follow the map loosely. Whole walks are
chosen, never changed, so each still moves as it learned to.
"""

import numpy as np
import torch
from torch import Tensor

from . import cells
from .rewards import habits

WALKS = 1600  # about so many are tried in all
TRIES_RANGE = (2, 8)
SWEEPS = 3
HABITS_WEIGHT = 1.0


def tries_for(viewers: int) -> int:
    return int(np.clip(WALKS // viewers, *TRIES_RANGE))


def best_tries(points_deg: Tensor, actions: Tensor, density: Tensor, tries: int) -> Tensor:
    """One walker of each run of `tries`, from their steps × walkers and the wanted density.

    The group's time spent fixating and its longitude covered stay those of all the walkers.
    """
    done = habits(points_deg, actions, torch.ones_like(actions))
    fixated = torch.zeros(actions.shape[1], len(density))
    fixated.scatter_add_(1, cells.cell_of(points_deg).T, done[..., 0].T)
    maps = cells.outline(fixated / done[..., 0].sum(0).mean().clamp(min=1))
    goal = cells.outline(density * cells.AREAS)
    totals = done.sum(0)
    excess = totals / totals.mean(0).clamp(min=1e-3) - 1
    errors = torch.cat([(maps - goal) / goal.norm(), HABITS_WEIGHT * excess], 1).numpy()
    errors = errors.reshape(-1, tries, errors.shape[1])
    sizes = np.square(errors).sum(2) / 2

    chosen, total = np.zeros(len(errors), int), errors[:, 0].sum(0)
    for _ in range(SWEEPS):
        for viewer, own in enumerate(errors):
            total -= own[chosen[viewer]]
            chosen[viewer] = (own @ total + sizes[viewer]).argmin()
            total += own[chosen[viewer]]
    return torch.from_numpy(chosen + tries * np.arange(len(errors)))
