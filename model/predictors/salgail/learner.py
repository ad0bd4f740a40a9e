"""What both presets share: the networks, the data and validation."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from ....capture.arrays import Array
from ...metrics.maps import cc
from ...training.learner import Job
from .demonstrations import Demonstrations
from .environment import ACTIONS, Environment
from .networks import Agent, Discriminator
from .predictor import blended, simulate, stay_map
from .settings import MOST_STREAMS, SalGailSettings

ENTROPY_WEIGHT = 0.01  # λ2
PRIOR_WEIGHTS = np.arange(0.05, 0.91, 0.05)


class Aids(nn.Module):
    cycles: Tensor
    reward_cycles: Tensor  # in which a reward has changed the policy

    def __init__(self, agent: Agent, discriminator: Discriminator) -> None:
        super().__init__()
        self.agent, self.discriminator = agent, discriminator
        self.register_buffer("cycles", torch.tensor(0))
        self.register_buffer("reward_cycles", torch.tensor(0))


class SalGailLearner:
    """`agent` is trained. `model`, which predicts, follows it."""

    def __init__(self, job: Job, settings: SalGailSettings) -> None:
        self.job, self.settings = job, settings
        self.people = people = Demonstrations.of(job.training, job.device)
        scenes = [*job.training, *(check.scene for check in job.validation)]
        self.environment = Environment([scene.medium for scene in scenes], job.device)
        participants = int(people.participants.max()) + 1
        self.streams = min(settings.streams or MOST_STREAMS, participants)
        self.model = Agent(self.streams, people.step_deg, people.duration_s).to(job.device)
        self.model.prior_weight.fill_(0.5 * settings.front_centre)
        self.agent = deepcopy(self.model)
        self.aids = Aids(self.agent, Discriminator(self.streams).to(job.device))
        self.shared_agent = job.shared(self.agent)
        self.shared_discriminator = job.shared(self.aids.discriminator)

    @property
    def label(self) -> str:
        if not self.aids.reward_cycles:
            return "supervised"
        return "salgail" if self.settings.reward == "learned" else "hand-designed-reward"

    @torch.no_grad()
    def end_cycle(self, share: float) -> None:
        """Move `model` this share of the way to `agent`."""
        self.aids.cycles += 1
        for kept, trained in zip(self.model.parameters(), self.agent.parameters(), strict=True):
            kept.lerp_(trained, share)

    def exploring(self, log_policy: Tensor) -> Tensor:
        """The probabilities that the agent acts by in training: ε-greedy."""
        epsilon = self.settings.exploration
        return (1 - epsilon) * log_policy.exp() + epsilon / ACTIONS

    def validate(self) -> Sequence[Array]:
        checks, own = self.job.validation, []
        for scene, check in enumerate(checks, len(self.job.training)):
            points_deg, actions = simulate(self.model, self.environment, scene, check.viewing)
            own.append(stay_map(points_deg, actions, check.viewing))

        def maps(weight: float) -> list[Array]:
            return [blended(a, check.prior, weight) for a, check in zip(own, checks, strict=True)]

        def score(weight: float) -> float:
            return sum(cc(a, check.truth) for a, check in zip(maps(weight), checks, strict=True))

        weight = max(PRIOR_WEIGHTS.tolist(), key=score) if self.settings.front_centre else 0.0
        self.model.prior_weight.fill_(weight)
        return maps(weight)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimizer.step()


def entropy(log_policy: Tensor) -> Tensor:
    return -(log_policy.exp() * log_policy).sum(-1)
