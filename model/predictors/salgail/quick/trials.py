"""A cycle's trials: people's, and the agents' attempts at the same ones."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ..demonstrations import UNKNOWN, Demonstrations
from .memory import Memory, replayed
from .networks import FOLDS, Situation, glimpsed, glimpses_of
from .scenery import Scenery
from .team import walk

SCENES, TRIALS = 8, 24  # scenes for each fold, and trials of each scene
MOST_STEPS = 600  # of a trial: about its first minute


@dataclass(frozen=True, eq=False)
class Trials:
    """Tensors are folds × (SCENES × TRIALS) × steps × …, and `rows` count through those steps."""

    glimpses: Tensor  # folds × SCENES × cells × …
    scenes: Tensor  # places in those
    streams: Tensor
    known: Tensor  # whether the person's step is
    points_deg: Tensor
    posture: Tensor
    headings: Tensor
    actions: Tensor

    def __len__(self) -> int:
        return self.actions[0].numel()

    def attempted(self, policy: torch.nn.Module, step_deg: Tensor, exploration: float) -> "Trials":
        """An agent sets off where each person did, with that person's stream."""
        memory = Memory(self.points_deg[:, :, 0], self.headings[..., 0])
        chances = iter(torch.rand_like(self.headings).permute(2, 0, 1)[..., None])
        place = self.glimpses, self.scenes[..., 0], self.streams[..., 0]
        steps, points_deg = [], memory.points_deg
        for now, actions in walk(policy, step_deg, memory, *place, chances, exploration):
            steps.append((points_deg, now.posture, now.headings, actions))
            points_deg = memory.points_deg
        points_deg, posture, headings, actions = (
            torch.stack(part, 2) for part in zip(*steps, strict=True)
        )
        return replace(
            self, points_deg=points_deg, posture=posture, headings=headings, actions=actions
        )

    def at(self, rows: Tensor | slice) -> tuple[Situation, Tensor]:
        """Some steps, and their actions."""

        def chosen(values: Tensor) -> Tensor:
            return values.flatten(1, 2)[:, rows]

        seen = glimpsed(self.glimpses, chosen(self.scenes), chosen(self.points_deg))
        own = chosen(self.posture).float(), chosen(self.headings), chosen(self.streams)
        return Situation(seen, *own), chosen(self.actions)[..., None]

    def batches(self, count: int, size: int) -> Tensor:
        return torch.randint(len(self), (count, size), device=self.actions.device)

    def mean(self, values: Tensor, rows: Tensor) -> Tensor:
        """Over those of the rows at which the person was tracked."""
        known = self.known.flatten(1)[:, rows]
        return (values * known).sum() / known.sum().clamp(min=1)


class Pool:
    """All of people's trials, with what they remembered at each step."""

    def __init__(self, people: Demonstrations, scenery: Scenery, streams: int) -> None:
        self._scenery, self._trials_of = scenery, people.trials_of
        paths = people.points_deg[:, :MOST_STEPS], people.actions[:, :MOST_STEPS]
        self._steps = (*paths, *replayed(*paths))
        self._streams = torch.from_numpy(people.participants % streams).to(people.actions.device)

    def draw(self, rng: np.random.Generator) -> Trials:
        """For each fold, trials of some scenes outside it."""
        device, scenery = self._streams.device, self._scenery
        scenes = np.array([np.resize(rng.permutation(each), SCENES) for each in scenery.others])
        numbers = [np.r_[self._trials_of[scene]] for scene in scenes.flat]
        chosen = [np.resize(rng.permutation(each), TRIALS) for each in numbers]
        trials = torch.from_numpy(np.reshape(chosen, (FOLDS, -1))).to(device)
        appeal = scenery.appeal[torch.from_numpy(scenes), torch.arange(FOLDS)[:, None]]
        points_deg, actions, posture, headings = (each[trials] for each in self._steps)
        places = torch.arange(trials.numel(), device=device).view_as(trials) // TRIALS
        places, streams = (
            each[..., None].expand_as(actions).contiguous()
            for each in (places, self._streams[trials])
        )
        steps = points_deg, posture, headings, actions.clamp(min=0)
        return Trials(glimpses_of(appeal.to(device)), places, streams, actions != UNKNOWN, *steps)


def by_scene(values: Tensor) -> Tensor:
    return torch.unflatten(values, 1, (SCENES, TRIALS))
