"""Scoring the variants of SalGAIL on unseen scenes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from ....capture.arrays import Array
from ....capture.reporting import track
from ...attention.scenes import Scene
from ...metrics import maps as metrics
from ..protocol import MOST_SECONDS, Predictor, Viewing
from .ablations import PRIOR, SALGAIL, Ablation
from .demonstrations import UNKNOWN, Demonstrations
from .environment import ACTIONS, STEP_S, Environment
from .lattice import Lattice
from .predictor import LATTICE_POINTS, SalGail, policy_at, simulate


def scored(
    models: dict[str, SalGail], by_streams: dict[int, SalGail], test: Sequence[Scene]
) -> Ablation:
    """With the variants that need no training of their own."""
    result, full = Ablation([scene.name for scene in test]), models[SALGAIL]
    alone = SalGail(deepcopy(full.agent), full.prior)
    alone.agent.prior_weight.zero_()
    random = SalGail(deepcopy(alone.agent), full.prior)
    for weights in random.agent.parameters():
        weights.detach().zero_()  # every action is then as likely as any other
    models = {**models, "Random actions": random}

    cases: dict[str, tuple[Predictor, int | None]] = {name: (m, None) for name, m in models.items()}
    cases |= {"Without the front-centre map": (alone, None), PRIOR: (full.prior, None)}
    for count, model in {**by_streams, full.agent.streams: full}.items():
        name = f"{count} stream{'s' * (count > 1)}"
        many, few = SALGAIL if model is full else name, f"{name}, one viewer each"
        cases |= {many: (model, None), few: (model, count)}
        result.streams[count] = (many, few)
    for name, (predictor, viewers) in track(cases.items(), "Scoring"):
        rows = [_scores(predictor, scene, viewers) for scene in test]
        result.scores[name] = {metric: np.array([r[metric] for r in rows]) for metric in rows[0]}
    result.accuracy = {name: direction_accuracy(model, test) for name, model in models.items()}
    return result


def _viewing(scene: Scene) -> Viewing:
    return Viewing.like(scene, scene.scoring_width_px)


def _scores(predictor: Predictor, scene: Scene, viewers: int | None) -> dict[str, float]:
    viewing = replace(_viewing(scene), viewers=viewers)
    predicted, truth = predictor.predict(scene.medium, viewing).map, scene.map(viewing.width_px)
    fixations = scene.fixations()
    return {
        "CC": metrics.cc(predicted, truth),
        "KL": metrics.kl(predicted, truth),
        "NSS": metrics.nss(predicted, fixations),
        "AUC": metrics.auc_judd(predicted, fixations),
    }


def direction_accuracy(model: SalGail, scenes: Sequence[Scene]) -> Array:
    """At each step, the chance that the agent takes the same of the nine actions as a person.

    In row 0 the agent is put where that person is. In row 1 it looks around on its own.
    """
    cpu, agent = torch.device("cpu"), model.agent
    people, lattice = Demonstrations.of(scenes, cpu), Lattice(LATTICE_POINTS, cpu)
    environment = Environment([scene.medium for scene in scenes], agent.step_deg.device)
    chances = np.zeros((2, *people.actions.shape))
    for number, (scene, trials) in enumerate(zip(scenes, people.trials_of, strict=True)):
        actions = people.actions[trials]
        policy = policy_at(agent, environment, number, lattice.points_deg).mean(1)
        chances[0, trials] = policy[lattice.nearest(people.points_deg[trials]), actions].numpy()
        viewing = replace(_viewing(scene), duration_s=min(actions.shape[1] * STEP_S, MOST_SECONDS))
        own = simulate(agent, environment, number, viewing)[1]
        shares = np.stack([(own == action).mean(0) for action in range(ACTIONS)], axis=1)
        chances[1, trials] = shares[np.arange(actions.shape[1]), actions.numpy()]
    known = (people.actions != UNKNOWN).numpy()
    accuracy = (chances * known).sum(1) / known.sum(0).clip(min=1)
    return np.asarray(accuracy[:, : max(1, round(people.duration_s / STEP_S))])
