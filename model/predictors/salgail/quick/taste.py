"""What a study's viewers seek beyond what photos teach: a ridge regression on the looks."""

import torch
from torch import Tensor

from .grid import AREAS
from .looks import LOOKS

PENALTIES = (1.0, 0.1, 0.01, 0.001)  # against the sum of the scenes' mean squared errors
SIGHT_PENALTY = 1e-3
FEWEST_SCENES = 4
LEAST_GAIN = 0.15  # share of the error that the looks must remove on scenes that were left out
FLOOR = 0.5  # of a map's mean: far below it, a density is as good as none


def moments_of(looks: Tensor, truth: Tensor, prior: Tensor) -> Tensor:
    """The covariances of a scene's looks and, last, of how far its map exceeds the prior.

    They are taken within each latitude, and weighted by how often people look there.
    """
    values = torch.cat([looks, ((truth + FLOOR) / (prior + FLOOR)).log()[None]])
    values = (values - values.mean(2, keepdim=True)) * (AREAS * prior).sqrt()
    return (values.flatten(1) @ values.flatten(1).T).double()


def fitted_taste(moments: Tensor) -> Tensor:
    """A weight for each look, from scenes × `moments_of`.

    All are 0 unless they clearly help on each scene when it is left out: on a dozen real scenes
    the looks would only be learned by heart.
    """
    if len(moments) < FEWEST_SCENES:
        return torch.zeros(LOOKS)
    total = moments.sum(0)

    def errors(penalty: float) -> Tensor:
        weights = _solved(total - moments, penalty)
        residual = torch.cat([weights, -torch.ones(len(weights), 1)], 1)
        return torch.einsum("si,sij,sj->s", residual, moments, residual)

    best = min(PENALTIES, key=lambda penalty: float(errors(penalty).sum()))
    without = errors(1e9)
    gains = without - errors(best)
    least = torch.maximum(LEAST_GAIN * without.mean(), 2 * gains.std() / len(gains) ** 0.5)
    return _solved(total, best)[1:].float() * (gains.mean() > least)


def _solved(moments: Tensor, penalty: float) -> Tensor:
    penalties = torch.tensor([SIGHT_PENALTY] + [penalty] * LOOKS).diag()
    weights: Tensor = torch.linalg.solve(moments[..., :-1, :-1] + penalties, moments[..., :-1, -1])
    return weights
