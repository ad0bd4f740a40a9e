"""The quick preset's model: four agents, each trained without one fold of the scenes."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch import Tensor, nn

from .....capture.arrays import Array
from .....capture.stimuli.medium import Medium
from ...protocol import Viewing
from ..environment import ACTIONS, exploring, moved
from ..predictor import VIEWERS, SalGail, setting_off
from .looks import LOOKS, looks_of
from .memory import Memory, replayed
from .networks import FOLDS, Network, Situation, glimpsed, glimpses_of
from .sight import Sight

EVERY_FOLD = slice(0, FOLDS)


class Team(nn.Module):
    tastes: Tensor
    step_deg: Tensor
    duration_s: Tensor
    prior_weight: Tensor  # of the front-centre map in a prediction

    def __init__(self, streams: int, step_deg: float, duration_s: float) -> None:
        super().__init__()
        self.streams, self.policy = streams, Network(streams)
        self.sight = Sight().eval().requires_grad_(False)  # kept, so that a run stands alone
        self.register_buffer("tastes", torch.zeros(FOLDS, LOOKS))
        self.register_buffer("step_deg", torch.tensor(step_deg))
        self.register_buffer("duration_s", torch.tensor(duration_s))
        self.register_buffer("prior_weight", torch.tensor(0.0))

    @classmethod
    def of(cls, weights: dict[str, Tensor]) -> "Team":
        team = cls(weights["policy.codes"].shape[1], 0.0, 0.0)
        team.load_state_dict(weights)
        return team

    def appeal(self, looks: Tensor) -> Tensor:
        """folds × cells × APPEALS."""
        by_taste = self.tastes @ looks[1:].flatten(1)
        return torch.stack([looks[0].flatten().expand_as(by_taste), by_taste], -1)

    def simulate(
        self, appeal: Tensor, viewing: Viewing, folds: slice = EVERY_FOLD
    ) -> tuple[Array, Array]:
        """As `SalGail.walk`. The viewers are dealt out to these folds' agents in turn."""
        count, viewers = folds.stop - folds.start, viewing.viewers or VIEWERS
        generator = torch.Generator().manual_seed(viewing.seed)
        each = -(-viewers // count)
        starts_deg, streams, steps = setting_off(self, viewing, each * count, generator)
        headings = torch.randint(2, (count, each), generator=generator) * 2.0 - 1
        memory = Memory(starts_deg.view(each, count, 2).transpose(0, 1), headings)
        path, taken = [memory.points_deg], []
        scenery = glimpses_of(appeal[folds]), torch.arange(count)[:, None]
        chances = (torch.rand(count, each, 1, generator=generator) for _ in range(steps))
        streams, policy = streams.view(each, count).T, partial(self.policy, folds=folds)
        for _, actions in walk(policy, self.step_deg, memory, *scenery, streams, chances):
            path.append(memory.points_deg)
            taken.append(actions.to(torch.int8))
        points_deg, actions = (
            torch.stack(part, 2).transpose(0, 1).flatten(0, 1)[:viewers] for part in (path, taken)
        )
        return points_deg.numpy(), actions.numpy()


@torch.no_grad()
def walk(
    policy: Callable[[Situation], Tensor],
    step_deg: Tensor,
    memory: Memory,
    glimpses: Tensor,
    scenes: Tensor,
    streams: Tensor,
    chances: Iterator[Tensor],
    exploration: float = 0.0,
) -> Iterator[tuple[Situation, Tensor]]:
    """Move `memory` on by one step for each of `chances`, which are uniform random numbers."""
    for chance in chances:
        seen = glimpsed(glimpses, scenes, memory.points_deg)
        situation = Situation(seen, memory.posture(), memory.headings, streams)
        odds = exploring(policy(situation).softmax(-1), exploration)
        actions = (chance > odds[..., :-1].cumsum(-1)).sum(-1)
        memory.note(actions, moved(memory.points_deg, actions, step_deg))
        yield situation, actions


class QuickSalGail(SalGail[Team]):
    """It predicts on the CPU: a GPU would only wait between such small steps."""

    def walk(self, stimulus: Medium, viewing: Viewing) -> tuple[Array, Array]:
        return self.agent.simulate(self._appeal(stimulus), viewing)

    @torch.no_grad()
    def policy_along(self, stimulus: Medium, points_deg: Tensor, actions: Tensor) -> Tensor:
        posture, headings = replayed(points_deg, actions)
        points_deg, folds = points_deg.reshape(-1, 2), torch.arange(FOLDS)[:, None]
        seen = glimpsed(glimpses_of(self._appeal(stimulus)), folds, points_deg)
        streams = torch.randint(self.agent.streams, seen.shape[:2], generator=torch.Generator())
        posture = posture.flatten(0, 1).float().expand(FOLDS, -1, -1)
        situation = Situation(seen, posture, headings.flatten().expand(FOLDS, -1), streams)
        policy: Tensor = self.agent.policy(situation).softmax(-1).mean(0)
        return policy.view(*actions.shape, ACTIONS)

    def _appeal(self, stimulus: Medium) -> Tensor:
        return self.agent.appeal(looks_of(self.agent.sight, stimulus))
