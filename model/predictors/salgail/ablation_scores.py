"""Scoring the variants of SalGAIL on unseen scenes."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ....capture.arrays import Array
from ....capture.trace import Trace
from ...attention.scenes import Scene
from ...metrics import maps as metrics
from ...metrics.scanpaths import likeness, movement
from ..protocol import Viewing
from .ablations import ALONE, PRIOR, RANDOM, SALGAIL, Ablation
from .demonstrations import UNKNOWN, steps_of
from .environment import ACTIONS
from .predictor import SalGail, stay_map

Models = dict[str, SalGail[Any]]
QUANTILES = (np.arange(20) + 0.5) / 20
MOMENT_S = 0.5


def add_scores(result: Ablation, scene: Scene, models: Models, by_streams: dict[int, Any]) -> None:
    """Of these models on one scene, and of the variants that need no training of their own."""
    viewing, full = Viewing.like(scene, scene.scoring_width_px), models[SALGAIL]
    random = deepcopy(full)
    for weights in (random.agent.prior_weight, *random.agent.parameters()):
        weights.detach().zero_()  # every action is then as likely as any other

    maps = {}
    for name, model in {**models, RANDOM: random}.items():
        points_deg, actions = model.walk(scene.medium, viewing)
        prediction = model.prediction_of(points_deg, actions, viewing)
        maps[name] = prediction.map
        if name == SALGAIL:
            alone = stay_map(points_deg, actions, viewing)
        _extend(result.paths, name, path_scores(prediction.traces, scene))
        result.hits.setdefault(name, []).append(direction_hits(model, scene, actions))
    maps |= {ALONE: alone, PRIOR: full.prior.map(scene.surface, viewing)}
    for count, model in {**by_streams, full.agent.streams: full}.items():
        name = f"{count} stream{'s' * (count > 1)}"
        many, few = SALGAIL if model is full else name, f"{name}, one viewer each"
        if many not in maps:
            maps[many] = model.predict(scene.medium, viewing).map
        maps[few] = model.predict(scene.medium, replace(viewing, viewers=count)).map
        result.streams[count] = (many, few)

    truth, fixations = scene.map(viewing.width_px), scene.fixations()
    for name, predicted in maps.items():
        scores = {
            "CC": metrics.cc(predicted, truth),
            "KL": metrics.kl(predicted, truth),
            "NSS": metrics.nss(predicted, fixations),
            "AUC": metrics.auc_judd(predicted, fixations),
        }
        _extend(result.scores, name, scores)
    result.stimuli.append(scene.name)
    result.categories.append(scene.category)


def _extend(table: dict[str, dict[str, Array]], name: str, scores: dict[str, float]) -> None:
    row = table.setdefault(name, {})
    row |= {metric: np.append(row.get(metric, []), value) for metric, value in scores.items()}


def path_scores(agents: Sequence[Trace], scene: Scene) -> dict[str, float]:
    """How far the agents' paths are from people's. Lower is better in each."""
    people = [trace for trace in scene.traces() if trace.tracked.any()]
    alike = likeness(agents, people)
    ours, theirs = (movement(each, scene.detector) for each in (agents, people))
    turn_deg, tilt_deg = spread_gaps_deg(agents, people)
    return {
        "DTW °": alike.dtw_deg,
        "Levenshtein": alike.levenshtein,
        "Turn gap °": turn_deg,
        "Tilt gap °": tilt_deg,
        "Fixating gap": abs(ours.fixation_share - theirs.fixation_share),
    }


def spread_gaps_deg(agents: Sequence[Trace], people: Sequence[Trace]) -> tuple[float, float]:
    """The earth mover's distance between two groups, as a mean over the moments of a trial.

    It is taken of how far each viewer has turned from the start, either way, and of latitude.
    Unlike DTW, it cannot be won by sitting still.
    """
    moments_s = np.arange(0, agents[0].duration_s + 1e-6, MOMENT_S)

    def quantiles(traces: Sequence[Trace]) -> Array:
        paths = np.stack([each.directions_deg(each.time_s[0] + moments_s) for each in traces])
        paths[..., 0] = np.abs(np.unwrap(paths[..., 0], period=360) - paths[:, :1, 0])
        return np.quantile(paths, QUANTILES, axis=0)

    turn_deg, tilt_deg = np.abs(quantiles(agents) - quantiles(people)).mean((0, 1)).tolist()
    return turn_deg, tilt_deg


def direction_hits(model: SalGail[Any], scene: Scene, own_actions: Array) -> Array:
    """3 × steps: how many people's actions the agent is expected to match, and how many there are.

    In row 0 the agent is put where each person is. In row 1 it looks around on its own.
    """
    count = own_actions.shape[1]
    steps = [steps_of(trace, scene.detector.threshold_deg_per_s) for trace in scene.traces()]
    points_deg, actions = (
        pad_sequence([torch.from_numpy(each[part][:count]) for each in steps], True, padding)
        for part, padding in enumerate((0, UNKNOWN))
    )
    if not actions.numel():
        return np.zeros((3, count))
    theirs = (actions[..., None] == torch.arange(ACTIONS)).numpy()
    along = model.policy_along(scene.medium, points_deg, actions).numpy()
    own = (own_actions[:, : actions.shape[1], None] == np.arange(ACTIONS)).mean(0)
    hits = np.stack([(theirs * each).sum((0, 2)) for each in (along, own, 1)])
    return np.pad(hits, ((0, 0), (0, count - hits.shape[1])))
