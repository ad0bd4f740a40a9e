"""From a trained agent to viewers and a map."""

from abc import ABC, abstractmethod
from typing import Generic, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ....capture.surfaces.sphere import SPHERE
from ....capture.trace import Trace
from ...training.processes import best_device
from ..priors import Prior
from ..protocol import Prediction, Viewing
from .environment import ACTIONS, STAY, STEP_S, Environment, moved
from .lattice import GOLDEN_RATIO, Lattice
from .networks import Agent

LATTICE_POINTS = 1024  # 5° apart at the equator, which is under 3 pixels of a view
VIEWS_PER_PASS = 128
VIEWERS = 2000
SCANPATHS = 100  # of those viewers, unless their number is asked for


class Walker(Protocol):
    """What either preset's trained weights say about their viewers."""

    streams: int
    duration_s: Tensor
    prior_weight: Tensor


W = TypeVar("W", bound=Walker)


class SalGail(ABC, Generic[W]):
    def __init__(self, agent: W, prior: Prior) -> None:
        self.agent, self.prior = agent, prior

    @abstractmethod
    def walk(self, stimulus: Medium, viewing: Viewing) -> tuple[Array, Array]:
        """Each viewer's points (viewers × steps + 1 × 2) and actions (viewers × steps)."""

    @abstractmethod
    def policy_along(self, stimulus: Medium, points_deg: Tensor, actions: Tensor) -> Tensor:
        """trials × steps × actions: what an agent would do in each person's place."""

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        return self.prediction_of(*self.walk(stimulus, viewing), viewing)

    def prediction_of(self, points_deg: Array, actions: Array, viewing: Viewing) -> Prediction:
        density = blended(
            stay_map(points_deg, actions, viewing),
            self.prior.map(SPHERE, viewing),
            float(self.agent.prior_weight),
        )
        times_s = np.arange(points_deg.shape[1]) * STEP_S
        paths = points_deg[: viewing.viewers or SCANPATHS]
        traces = [Trace(f"simulated-{n + 1}", times_s, path.copy()) for n, path in enumerate(paths)]
        return Prediction([density], traces)


class PaperSalGail(SalGail[Agent]):
    """With the paper's network, which the quick preset had too until release 0.3.0."""

    def __init__(self, agent: Agent, prior: Prior) -> None:
        super().__init__(agent.to(best_device()), prior)

    def walk(self, stimulus: Medium, viewing: Viewing) -> tuple[Array, Array]:
        return simulate(self.agent, Environment([stimulus], self.agent.step_deg.device), 0, viewing)

    def policy_along(self, stimulus: Medium, points_deg: Tensor, actions: Tensor) -> Tensor:
        environment = Environment([stimulus], self.agent.step_deg.device)
        lattice = Lattice(LATTICE_POINTS, torch.device("cpu"))
        policy = policy_at(self.agent, environment, 0, lattice.points_deg).mean(1)
        return policy[lattice.nearest(points_deg)]


def setting_off(
    agent: Walker, viewing: Viewing, viewers: int, generator: torch.Generator
) -> tuple[Tensor, Tensor, int]:
    """Each viewer's start and stream, and the number of steps."""
    # Any first few viewers are spread evenly over the streams.
    streams = ((torch.arange(viewers) / GOLDEN_RATIO + 0.5) % 1 * agent.streams).long()
    points_deg = torch.tensor(viewing.start_deg or (0.0, 0.0)).float().repeat(viewers, 1)
    if not viewing.start_deg:
        points_deg[:, 0] = torch.rand(viewers, generator=generator) * 360
    points_deg[:, 0] = (points_deg[:, 0] + 180) % 360 - 180
    steps = round((viewing.duration_s or float(agent.duration_s)) / STEP_S)
    return points_deg, streams, max(1, steps)


def simulate(
    agent: Agent, environment: Environment, scene: int, viewing: Viewing
) -> tuple[Array, Array]:
    """As `SalGail.walk`, for the paper's network.

    The policy is computed once on the lattice, so thousands of viewers cost no more views than
    five. They move freely, and act as it does at the nearest point.
    """
    lattice = Lattice(LATTICE_POINTS, torch.device("cpu"))
    policy = policy_at(agent, environment, scene, lattice.points_deg)
    thresholds = policy.cumsum(-1)[..., : ACTIONS - 1].flatten(0, 1)
    generator = torch.Generator().manual_seed(viewing.seed)
    viewers = viewing.viewers or VIEWERS
    points_deg, streams, steps = setting_off(agent, viewing, viewers, generator)
    path, taken, step_deg = [points_deg], [], agent.step_deg.cpu()
    for _ in range(steps):
        rows = thresholds.index_select(0, lattice.nearest(path[-1]) * agent.streams + streams)
        taken.append((torch.rand(viewers, 1, generator=generator) > rows).sum(-1, dtype=torch.int8))
        path.append(moved(path[-1], taken[-1], step_deg))
    return torch.stack(path, 1).numpy(), torch.stack(taken, 1).numpy()


@torch.no_grad()
def policy_at(agent: Agent, environment: Environment, scene: int, points_deg: Tensor) -> Tensor:
    """points × streams × actions, on the CPU."""
    parts = torch.split(points_deg.to(agent.step_deg.device), VIEWS_PER_PASS)
    views = (environment.views(torch.full_like(part[:, 0], scene), part) for part in parts)
    return torch.cat([agent(batch)[0] for batch in views]).exp().cpu()


def stay_map(points_deg: Array, actions: Array, viewing: Viewing) -> Array:
    """The map of the viewers' fixations, which are their stays. Each run of stays is one point."""
    edges = np.diff(actions == STAY, prepend=False, append=False)
    viewers, steps = np.nonzero(edges)
    stops_deg, lengths = points_deg[viewers[::2], steps[::2]], steps[1::2] - steps[::2]
    return SPHERE.density(stops_deg, lengths, viewing.sigma_deg, viewing.width_px)


def blended(own: Array, front_centre: Array, weight: float) -> Array:
    """Equation 6 of the paper, with a weight. Viewers who never stay leave only the prior."""
    return (1 - weight) * own + weight * front_centre if own.any() else front_centre
