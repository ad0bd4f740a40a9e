"""What the learners of both presets share."""

import torch
from torch import Tensor, nn

from ...training.learner import Job
from .demonstrations import Demonstrations
from .settings import MOST_STREAMS, SalGailSettings

ENTROPY_WEIGHT = 0.01  # λ2


class Aids(nn.Module):
    cycles: Tensor
    reward_cycles: Tensor  # in which a reward has changed the policy

    def __init__(self, agent: nn.Module, discriminator: nn.Module) -> None:
        super().__init__()
        self.agent, self.discriminator = agent, discriminator
        self.register_buffer("cycles", torch.tensor(0))
        self.register_buffer("reward_cycles", torch.tensor(0))


class SalGailLearner:
    """`aids.agent` is trained. The model, which predicts, follows it."""

    def __init__(self, job: Job, settings: SalGailSettings, people: Demonstrations) -> None:
        self.job, self.settings, self.people = job, settings, people
        self.streams = min(settings.streams or MOST_STREAMS, int(people.participants.max()) + 1)

    def take_on(self, agent: nn.Module, discriminator: nn.Module) -> None:
        """Make these the two players."""
        self.aids = Aids(agent, discriminator.to(self.job.device))
        self.shared_agent = self.job.shared(agent)
        self.shared_discriminator = self.job.shared(discriminator)

    @property
    def label(self) -> str:
        if not self.aids.reward_cycles:
            return "supervised"
        return "salgail" if self.settings.reward == "learned" else "hand-designed-reward"

    @torch.no_grad()
    def end_cycle(self, follower: nn.Module, share: float) -> None:
        """Move `follower` this share of the way to the trained agent."""
        self.aids.cycles += 1
        for kept, trained in zip(follower.parameters(), self.aids.agent.parameters(), strict=True):
            kept.lerp_(trained, share)


def descend(optimizer: torch.optim.Optimizer, loss: Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()  # type: ignore[no-untyped-call]
    optimizer.step()


def entropy(log_policy: Tensor) -> Tensor:
    return -(log_policy.exp() * log_policy).sum(-1)
