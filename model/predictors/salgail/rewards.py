"""What a step earns."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from .environment import ACTIONS, STAY

POSITION_SIGMA_DEG = 30.0
DIRECTION_SIGMA_DEG = 42.0


def learned_reward(human_logits: Tensor, log_streams: Tensor, selector_weight: float) -> Tensor:
    """Equations 7 to 9, −log(1 − D) + λ1 log S: views × streams × actions."""
    return softplus(human_logits)[:, None] + selector_weight * log_streams.transpose(1, 2)


def hand_designed_reward(points_deg: Tensor, people_deg: Tensor, their_actions: Tensor) -> Tensor:
    """DHP's reward, … × points × actions: for being near people and setting off as they do.

    `their_actions` is … × people × actions, and says how much each person's step counts.
    """
    near = nearness(points_deg, people_deg, POSITION_SIGMA_DEG)
    actions = torch.arange(ACTIONS, device=points_deg.device)
    turns_deg = ((actions[:, None] - actions + 4) % 8 - 4) * 45
    both_or_neither_stay = (actions[:, None] == STAY) == (actions == STAY)
    return near @ their_actions @ (_bell(turns_deg / DIRECTION_SIGMA_DEG) * both_or_neither_stay)


def nearness(points_deg: Tensor, others_deg: Tensor, sigma_deg: float) -> Tensor:
    """A Gaussian in great-circle distance: … × points × others."""
    lon, lat = points_deg.deg2rad()[..., None, :].unbind(-1)
    their_lon, their_lat = others_deg.deg2rad()[..., None, :, :].unbind(-1)
    cosines = lat.sin() * their_lat.sin() + lat.cos() * their_lat.cos() * (lon - their_lon).cos()
    return _bell(cosines.clamp(-1, 1).acos().rad2deg() / sigma_deg)


def _bell(sigmas: Tensor) -> Tensor:
    return (-0.5 * sigmas.clamp(-8, 8) ** 2).exp()  # further out lie denormals, which are slow
