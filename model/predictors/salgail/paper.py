"""The paper preset: Algorithm 1 with the values of Table 2, from random weights."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot, softplus
from torch.nn.utils.rnn import pad_sequence

from ....capture.arrays import Array
from ...metrics.maps import cc
from ...training.learner import Job, Metrics
from .demonstrations import UNKNOWN, Demonstrations
from .environment import ACTIONS, STEP_S, Environment, exploring, moved
from .learner import ENTROPY_WEIGHT, SalGailLearner, descend, entropy
from .networks import Agent, Discriminator
from .predictor import blended, simulate, stay_map
from .rewards import hand_designed_reward, learned_reward
from .settings import SalGailSettings

DISCOUNT = 0.99
EPISODE_STEPS = 5  # B; a trial of 22 s has 42 episodes
MINI_BATCH = 6  # streams in one update of the generator
GENERATOR_RATE = 7e-4
DISCRIMINATOR_RATE = 2e-4
DISCRIMINATOR_WEIGHT_DECAY = 2e-3
SELECTOR_WEIGHT = 0.7  # λ1
CLONING_UPDATES = 42
PRIOR_WEIGHTS = np.arange(0.05, 0.91, 0.05)


@dataclass(frozen=True, eq=False)
class Episode:
    """Five steps of every stream: streams × steps × …"""

    points_deg: Tensor
    views: Tensor  # channels last
    actions: Tensor


class PaperLearner(SalGailLearner):
    def __init__(self, job: Job, settings: SalGailSettings) -> None:
        super().__init__(job, settings, people := Demonstrations.of(job.training, job.device))
        scenes = [*job.training, *(check.scene for check in job.validation)]
        self.environment = Environment([scene.medium for scene in scenes], job.device)
        self.model = Agent(self.streams, people.step_deg, people.duration_s).to(job.device)
        self.model.prior_weight.fill_(0.5 * settings.front_centre)
        self.agent = deepcopy(self.model)
        self.take_on(self.agent, Discriminator(self.streams))
        trial_streams = self.people.participants % self.streams
        self._trials_of = [np.flatnonzero(trial_streams == n) for n in range(self.streams)]
        self._each = torch.arange(self.streams, device=job.device)
        kind = torch.optim.Adam if settings.reward == "none" else torch.optim.RMSprop
        self.optimizers = [
            kind(self.agent.parameters(), eps=1e-5),
            torch.optim.Adam(
                self.aids.discriminator.parameters(),
                weight_decay=DISCRIMINATOR_WEIGHT_DECAY,
                fused=True,
            ),
        ]

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        """Each stream takes one trial of its participant, and looks around that scene."""
        for optimizer, rate in zip(
            self.optimizers, (GENERATOR_RATE, DISCRIMINATOR_RATE), strict=True
        ):
            optimizer.param_groups[0]["lr"] = rate * self.settings.learning_rate_scale
        chosen = [rng.choice(trials) for trials in self._trials_of]
        trials = torch.tensor(chosen, device=self.job.device)
        stage = "cloning" if self.settings.reward == "none" else "adversarial"
        figures = self._clone(trials) if stage == "cloning" else self._play(trials, chosen)
        self.end_cycle(self.model, 1)
        means = {name: torch.stack(values).mean() for name, values in figures.items()}
        return {"stage": stage, **means}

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

    def _clone(self, trials: Tensor) -> dict[str, list[Tensor]]:
        """The supervised baseline: the same network copies random steps of those trials."""
        people, figures = self.people, defaultdict(list)
        size = (CLONING_UPDATES, EPISODE_STEPS, self.streams)
        for steps in torch.randint(people.actions.shape[1], size, device=trials.device):
            scenes, actions = people.scenes[trials].expand_as(steps), people.actions[trials, steps]
            points_deg = people.points_deg[trials, steps].flatten(0, 1)
            outputs = self.shared_agent(self.environment.views(scenes.flatten(), points_deg))
            log_policy = outputs[0].unflatten(0, steps.shape)[:, self._each, self._each]
            losses = -log_policy.gather(-1, actions.clamp(min=0)[..., None])[..., 0]
            descend(self.optimizers[0], loss := (losses * (actions != UNKNOWN)).mean())
            figures["loss"].append(loss.detach())
            figures["entropy"].append(entropy(log_policy.detach()).mean())
        return figures

    def _play(self, trials: Tensor, chosen: list[int]) -> dict[str, list[Tensor]]:
        scenes, points_deg = self.people.scenes[trials], self.people.points_deg[trials, 0]
        length = max(1, round(self.people.duration_s / STEP_S))
        figures = defaultdict(list)
        for first in range(0, length, EPISODE_STEPS):
            steps = slice(first, min(first + EPISODE_STEPS, length))
            episode, points_deg = self._roll_out(scenes, points_deg, steps.stop - first)
            if self.settings.reward == "learned":
                rewards, accuracy = self._discriminate(episode, trials, steps)
                figures["discriminator_accuracy"].append(accuracy)
            else:
                rewards = self._hand_designed_rewards(episode, chosen, steps)
            figures["reward"].append(rewards.mean())
            returns = discounted_returns(rewards)
            for streams in torch.split(self._each, MINI_BATCH):
                loss, spread = self._improve(episode, returns, streams)
                figures["loss"].append(loss)
                figures["entropy"].append(spread)
        self.aids.reward_cycles += 1
        return figures

    @torch.no_grad()
    def _roll_out(self, scenes: Tensor, points_deg: Tensor, steps: int) -> tuple[Episode, Tensor]:
        taken = []
        for _ in range(steps):
            views = self.environment.views(scenes, points_deg)
            policy = self.agent(views)[0][self._each, self._each].exp()
            policy = exploring(policy, self.settings.exploration)
            actions = policy.nan_to_num(1).multinomial(1)[:, 0]
            taken.append((points_deg, views.permute(0, 2, 3, 1), actions))
            points_deg = moved(points_deg, actions, self.agent.step_deg)
        return Episode(*(torch.stack(part, 1) for part in zip(*taken, strict=True))), points_deg

    def _discriminate(
        self, episode: Episode, trials: Tensor, steps: slice
    ) -> tuple[Tensor, Tensor]:
        """Equations 18 and 19, on 150 steps of each side. The same pass gives the rewards."""
        their_actions = self.people.actions[trials, steps].flatten()
        scenes = self.people.scenes[trials].repeat_interleave(steps.stop - steps.start)
        theirs = self.environment.views(scenes, self.people.points_deg[trials, steps].flatten(0, 1))
        human_logits, log_streams = self.shared_discriminator(
            torch.cat([theirs, _batch(episode.views)])
        )
        count, actions = len(theirs), episode.actions.flatten()
        rows = torch.arange(count, device=actions.device)
        streams = self._each.repeat_interleave(steps.stop - steps.start)
        real, fake = human_logits[rows, their_actions], human_logits[count + rows, actions]
        known = their_actions != UNKNOWN  # where a person's step is not, neither side counts
        loss = ((softplus(-real) + softplus(fake)) * known).mean()
        loss -= SELECTOR_WEIGHT * log_streams[count + rows, actions, streams].mean()
        descend(self.optimizers[1], loss)
        rewards = learned_reward(human_logits[count:], log_streams[count:], SELECTOR_WEIGHT)
        correct = (torch.stack([real > 0, fake <= 0]) * known).sum() / (2 * known.sum()).clamp(
            min=1
        )
        return rewards.detach()[rows, streams, actions].view_as(episode.actions), correct

    def _hand_designed_rewards(self, episode: Episode, chosen: list[int], steps: slice) -> Tensor:
        """Against all who viewed each stream's scene, at the same moment."""
        people = self.people
        crowds = [next(each for each in people.trials_of if trial < each.stop) for trial in chosen]
        points_deg = pad_sequence([people.points_deg[crowd, steps] for crowd in crowds])
        actions = pad_sequence([people.actions[crowd, steps] + 1 for crowd in crowds])
        weights = one_hot(actions, ACTIONS + 1)[..., 1:].float().permute(1, 2, 0, 3)
        rewards = hand_designed_reward(
            episode.points_deg[:, :, None],
            points_deg.permute(1, 2, 0, 3),
            weights / weights.sum((2, 3), keepdim=True).clamp(min=1),
        )
        return rewards[:, :, 0].take_along_dim(episode.actions[..., None], -1)[..., 0]

    def _improve(self, episode: Episode, returns: Tensor, streams: Tensor) -> tuple[Tensor, Tensor]:
        """Equations 16 and 17, with the value as the baseline and entropy as a bonus."""
        outputs = self.shared_agent(_batch(episode.views.index_select(0, streams)))
        actions = episode.actions[streams].flatten()
        rows = torch.arange(len(actions), device=actions.device)
        own = streams.repeat_interleave(returns.shape[1])
        log_policy, values = (output[rows, own] for output in outputs)
        advantages, spread = returns[streams].flatten() - values, entropy(log_policy).mean()
        loss = (advantages**2 - log_policy[rows, actions] * advantages.detach()).mean()
        descend(self.optimizers[0], loss - ENTROPY_WEIGHT * spread)
        return loss.detach(), spread.detach()


def discounted_returns(rewards: Tensor) -> Tensor:
    """Equation 10: each step's reward and those after it in the episode."""
    steps = torch.arange(rewards.shape[1], device=rewards.device)
    return rewards @ (DISCOUNT ** (steps[:, None] - steps)).tril()


def _batch(views: Tensor) -> Tensor:
    return views.flatten(0, 1).permute(0, 3, 1, 2)
