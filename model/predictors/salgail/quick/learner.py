"""Training the quick preset: cloning, then the adversarial game, then cross-validation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from .....capture.arrays import Array
from .....capture.errors import SalScopeError
from .....capture.reporting import report
from ....training import processes
from ....training.learner import Job, Metrics
from ...protocol import Viewing
from ..demonstrations import Demonstrations
from ..learner import ENTROPY_WEIGHT, SalGailLearner, descend, entropy
from ..predictor import blended, stay_map
from ..settings import SalGailSettings
from .earnings import advantages_of, company_rewards, fixation_rewards, learned_rewards
from .networks import Network, Situation
from .scenery import Scenery
from .sight import Sight
from .team import Team
from .trials import Pool, Trials
from .validation import Verdict

CLONING_SHARE = 0.3  # of the schedule
CLONING_UPDATES, GAME_UPDATES = 24, 6  # in a cycle
BATCH, AGENTS_BATCH = 1024, 4096  # steps, for each fold
CLONING_RATE, GAME_RATE, DISCRIMINATOR_RATE = 1e-2, 2e-3, 5e-3
WEIGHT_DECAY = 0.05
CLONING_WEIGHT = 0.15  # in the game
FIXATION_SCALE = 0.5  # against the first discriminator's reward
AVERAGED_SHARE = 0.2  # of the cycles so far, over which the predicting weights are averaged
FIRST_PRIOR_WEIGHT = 0.25  # until cross-validation has set it
CHECKED_VIEWERS = 500


class QuickLearner(SalGailLearner):
    def __init__(self, job: Job, settings: SalGailSettings) -> None:
        scenes = [*job.training, *(check.scene for check in job.validation)]
        super().__init__(job, settings, Demonstrations.of(scenes, job.device))
        self.model = Team(self.streams, self.people.step_deg, self.people.duration_s)
        self.model.sight.load_state_dict(Sight.shipped().state_dict())
        self.model.prior_weight.fill_(FIRST_PRIOR_WEIGHT * settings.front_centre)
        self.scenery = Scenery(scenes, self.model, settings.seed)
        self.model.to(job.device)
        self.take_on(deepcopy(self.model.policy), Network(self.streams))
        self.optimizers = [
            torch.optim.AdamW(module.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
            for module in (self.aids.agent, self.aids.discriminator)
        ]
        self.optimizers[0].register_load_state_dict_pre_hook(_refuse_older_checkpoint)
        self._pool = Pool(self.people, self.scenery, self.streams)
        self._is_checked = False

    @property
    def label(self) -> str:
        """It changes with the verdict, so that the last weights are the ones that are kept."""
        name = super().label
        if self._is_checked:
            return "prior" if self.model.prior_weight == 1 else name
        is_warming = name == "supervised" and self.settings.reward != "none"
        return name if is_warming else f"{name}-unchecked"

    def cycle(self, progress: float, rng: np.random.Generator) -> Metrics:
        people, scale = self._pool.draw(rng), self.settings.learning_rate_scale
        warming = progress <= CLONING_SHARE or (not self.aids.cycles and progress < 1)
        if warming or self.settings.reward == "none":
            self._set_rates(scale * CLONING_RATE * _fading(progress))
            metrics = {"stage": "cloning", **self._clone(people)}
        else:
            self._set_rates(scale * GAME_RATE * _fading(progress))
            metrics = {"stage": "adversarial", **self._play(people)}
        self.end_cycle(self.model.policy, 1 / (1 + AVERAGED_SHARE * int(self.aids.cycles)))
        return {**metrics, **self._cross_validate()} if progress == 1 else metrics

    def validate(self) -> Sequence[Array]:
        """Each scene is walked by the one agent that never learns from it."""
        team, weight = deepcopy(self.model).cpu(), float(self.model.prior_weight)
        return [
            blended(self._own_map(team, number, check.viewing), check.prior, weight)
            for number, check in enumerate(self.job.validation, len(self.job.training))
        ]

    def _cross_validate(self) -> Metrics:
        self._is_checked = True
        if not self.settings.front_centre:
            return {}
        team = deepcopy(self.model).cpu()
        verdict = Verdict.of(
            [
                (self._own_map(team, number, check.viewing), check.prior, check.truth)
                for number, check in self.scenery.checks().items()
            ]
        )
        self.model.prior_weight.fill_(verdict.prior_weight)
        if processes.rank() == 0:
            report("message", text=str(verdict))
        return {"cross_validated_gain": verdict.gain, "verdict": str(verdict)}

    def _own_map(self, team: Team, scene: int, viewing: Viewing) -> Array:
        fold, viewing = self.scenery.folds[scene], replace(viewing, viewers=CHECKED_VIEWERS)
        walked = team.simulate(self.scenery.appeal[scene], viewing, slice(fold, fold + 1))
        return stay_map(*walked, viewing)

    def _set_rates(self, policy_rate: float) -> None:
        rates = policy_rate, DISCRIMINATOR_RATE * self.settings.learning_rate_scale
        for optimizer, rate in zip(self.optimizers, rates, strict=True):
            optimizer.param_groups[0]["lr"] = rate

    def _clone(self, people: Trials) -> Metrics:
        figures = defaultdict(list)
        for rows in people.batches(CLONING_UPDATES, BATCH):
            situation, actions = people.at(rows)
            log_policy = self.shared_agent(situation).log_softmax(-1)
            loss = -people.mean(log_policy.gather(-1, actions)[..., 0], rows)
            descend(self.optimizers[0], loss)
            figures["loss"].append(loss.detach())
            figures["entropy"].append(entropy(log_policy.detach()).mean())
        return {name: torch.stack(values).mean() for name, values in figures.items()}

    def _play(self, people: Trials) -> Metrics:
        self.aids.reward_cycles += 1
        agents = people.attempted(self.aids.agent, self.model.step_deg, self.settings.exploration)
        figures = defaultdict(list)
        if self.settings.reward == "learned":
            for rows in people.batches(GAME_UPDATES, BATCH):
                figures["discriminator_accuracy"].append(self._discriminate(people, agents, rows))
            rewards = learned_rewards(self.aids.discriminator, agents)
            weight = FIXATION_SCALE * self.settings.fixation_weight
            rewards += weight * fixation_rewards(agents, people)
        else:
            rewards = company_rewards(agents, people)
        figures["reward"].append(rewards.mean())
        advantages = advantages_of(rewards, agents)
        for rows in people.batches(GAME_UPDATES, AGENTS_BATCH):
            situation, actions = _joined(agents.at(rows), people.at(rows[:BATCH]))
            log_policy = self.shared_agent(situation).log_softmax(-1)
            ours, theirs = log_policy.gather(-1, actions)[..., 0].split(AGENTS_BATCH, 1)
            spread = entropy(log_policy).mean()
            cloning = people.mean(theirs, rows[:BATCH]) + ENTROPY_WEIGHT * spread
            loss = -people.mean(ours * advantages[:, rows], rows) - CLONING_WEIGHT * cloning
            descend(self.optimizers[0], loss)
            figures["loss"].append(loss.detach())
            figures["entropy"].append(spread.detach())
        return {name: torch.stack(values).mean() for name, values in figures.items()}

    def _discriminate(self, people: Trials, agents: Trials, rows: Tensor) -> Tensor:
        """One update by equation 18. Returns the share of steps told apart correctly."""
        situation, actions = _joined(agents.at(rows), people.at(rows))
        fake, real = self.shared_discriminator(situation).gather(-1, actions)[..., 0].chunk(2, 1)
        descend(self.optimizers[1], people.mean(softplus(fake) + softplus(-real), rows))
        return people.mean(((fake < 0).float() + (real > 0)) / 2, rows)


def _joined(*steps: tuple[Situation, Tensor]) -> tuple[Situation, Tensor]:
    """So that one pass serves both sides."""
    situations, actions = zip(*steps, strict=True)
    parts = (torch.cat(part, 1) for part in zip(*situations, strict=True))
    return Situation(*parts), torch.cat(actions, 1)


def _fading(progress: float) -> float:
    return 0.55 + 0.45 * math.cos(math.pi * progress)


def _refuse_older_checkpoint(optimizer: torch.optim.Optimizer, saved: dict[str, Any]) -> None:
    if len(saved["state"]) > len(optimizer.param_groups[0]["params"]):
        raise SalScopeError(
            "This run was started with the quick preset of SalScope 0.3.0 or earlier, which had "
            "other networks. It still predicts, but cannot go on. Train a new run."
        )
