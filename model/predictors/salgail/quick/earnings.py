"""What the agents' attempts earn."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ..environment import ACTIONS, STAY
from ..rewards import hand_designed_reward
from .grid import AREAS, CELLS, COLUMNS, ROWS, blurred, cell_of
from .trials import TRIALS, Trials, by_scene

FIXATION_SIGMA_DEG = 10.3
ROWS_PER_PASS = 2048
DISCOUNT = 0.98  # a horizon of 5 s


@torch.no_grad()
def learned_rewards(discriminator: nn.Module, agents: Trials) -> Tensor:
    """The paper's −log(1 − D)."""
    parts = (
        agents.at(slice(row, row + ROWS_PER_PASS)) for row in range(0, len(agents), ROWS_PER_PASS)
    )
    logits = [discriminator(situation).gather(-1, actions) for situation, actions in parts]
    return softplus(torch.cat(logits, 1)).view_as(agents.actions)


def fixation_rewards(agents: Trials, people: Trials) -> Tensor:
    """For staying where people stay more than agents do: the best discriminator of the two maps.

    Each half of the agents is judged by the other half's map, or long stays would count against
    themselves. It averages 0 over the agents' stays, so it does not lengthen them.
    """
    (cells, stays), (their_cells, their_stays) = (
        (cell_of(each.points_deg), ((each.actions == STAY) & each.known).float())
        for each in (agents, people)
    )
    halves = (len(cells), -1, 2, TRIALS // 2 * cells.shape[2])
    cells, stays = cells.view(halves), stays.view(halves)
    theirs = _maps(*(each.view(*cells.shape[:2], 1, -1) for each in (their_cells, their_stays)))
    spread = (theirs.square() * AREAS.to(theirs)).sum((-2, -1), keepdim=True).clamp(min=1)
    wanting = blurred((theirs - _maps(cells, stays).flip(2)) / spread.sqrt(), FIXATION_SIGMA_DEG)
    rewards = wanting.flatten(-2).gather(-1, cells)
    mean = (rewards * stays).sum(-1, keepdim=True) / stays.sum(-1, keepdim=True).clamp(min=1)
    return ((rewards - mean) * stays).view_as(agents.actions)


def company_rewards(agents: Trials, people: Trials) -> Tensor:
    """DHP's, against the scene's people at the same moment."""
    theirs = torch.eye(ACTIONS, device=people.actions.device)[people.actions]
    parts = agents.points_deg, people.points_deg, theirs * people.known[..., None] / TRIALS
    folds = zip(*(by_scene(each).transpose(2, 3) for each in parts), strict=True)
    rewards = torch.stack([hand_designed_reward(*fold) for fold in folds]).transpose(2, 3)
    return rewards.flatten(1, 2).gather(-1, agents.actions[..., None])[..., 0]


def advantages_of(rewards: Tensor, trials: Trials) -> Tensor:
    """Each step's discounted return, against those of the scene's other agents at that moment."""
    known = by_scene(trials.known)
    rewards = by_scene(rewards) * known
    rewards = (rewards - rewards.sum(2, keepdim=True) / known.sum(2, keepdim=True).clamp(1)) * known
    steps = torch.arange(rewards.shape[-1], device=rewards.device)
    returns = (rewards @ (DISCOUNT ** (steps[:, None] - steps).abs()).tril()).flatten(1)
    return returns / returns.std(1, keepdim=True).clamp(min=1e-6)


def _maps(cells: Tensor, stays: Tensor) -> Tensor:
    """Densities with a mean of about 1."""
    counts = stays.new_zeros(*cells.shape[:-1], CELLS).scatter_add_(-1, cells, stays)
    shares = counts / counts.sum(-1, keepdim=True).clamp(min=1)
    return (
        blurred(torch.unflatten(shares, -1, (ROWS, COLUMNS)), FIXATION_SIGMA_DEG)
        / AREAS.max().item()
    )
