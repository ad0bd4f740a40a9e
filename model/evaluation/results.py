"""An evaluation's scores, and their summary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

import numpy as np

from ...capture.stimuli.kinds import KINDS, Kind
from ..attention.conventions import CONVENTIONS
from ..attention.scenes import Scene
from ..metrics.intervals import mean_interval
from ..predictors.catalog import Model
from ..predictors.priors import PRIORS
from .scores import BOUNDS, HEADINGS, Scores, mean_of

HUMAN = "human split-half"


@dataclass
class Evaluation:
    kinds: list[Kind]
    sigmas: dict[str, list[float]]  # unit → the least and the most, over the stimuli
    prior_source: str  # the scenes that the priors were fitted on, in words
    simulated: bool  # whether the truth holds simulated viewers
    # predictor → stimulus → metric. The priors and the human score are predictors too.
    scores: dict[str, dict[str, Scores]]
    # Of models: what to call each, what it trained on and cannot take, and why it has no scores
    labels: dict[str, str] = field(default_factory=dict)
    trained_on: dict[str, list[str]] = field(default_factory=dict)
    not_taken: dict[str, set[str]] = field(default_factory=dict)
    unscored: dict[str, str] = field(default_factory=dict)
    learned_from_simulated: list[str] = field(default_factory=list)
    # Of the scored stimuli
    categories: dict[str, str] = field(default_factory=dict)
    baselines: dict[str, str] = field(default_factory=dict)  # the prior that gains are over
    # predictor → video → the main score at each step
    over_time: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    @classmethod
    def of(cls, scenes: Sequence[Scene], prior_source: str, models: Sequence[str]) -> Self:
        """Without scores yet."""
        sigmas: dict[str, list[float]] = {}
        for scene in scenes:
            sigmas.setdefault(scene.surface.unit, []).append(scene.sigma)
        surfaces = {scene.surface.name for scene in scenes}
        priors = [name for name, (surface, _) in PRIORS.items() if surface in surfaces]
        return cls(
            [kind for kind in KINDS if any(scene.kind == kind for scene in scenes)],
            {unit: [min(each), max(each)] for unit, each in sigmas.items()},
            prior_source,
            any(scene.simulated for scene in scenes),
            {name: {} for name in (*models, *priors, HUMAN)},
        )

    @property
    def main_metric(self) -> str:
        metrics = {CONVENTIONS[kind].main_metric for kind in self.kinds}
        return metrics.pop() if len(metrics) == 1 else "cc"

    @property
    def human_ceiling_cc(self) -> float:
        """The CC that a perfect model could reach against the whole group's map."""
        r = self.mean(HUMAN, "cc")
        return float(np.sqrt(2 * r / (1 + r))) if r > 0 else np.nan

    def note(self, name: str, model: Model, seen: Sequence[Scene], scenes: Sequence[Scene]) -> None:
        """A model, and those of the scenes that it has trained on."""
        # A mark such as (supervised) in any fold stays.
        self.labels[name] = max(self.labels.get(name, ""), model.name, key=len)
        self.trained_on[name] = [scene.name for scene in seen]
        self.not_taken[name] = {s.name for s in scenes if not model.predictor.takes(s.kind)}
        if model.simulated and name not in self.learned_from_simulated:
            self.learned_from_simulated.append(name)
        if len(self.not_taken[name]) == len(scenes):
            self.unscored[name] = "is a model of the sphere, and these stimuli are flat"
        elif not any(self.scores_on(name, scene) for scene in scenes):
            self.unscored[name] = "trained on every stimulus of this study that it takes"

    def scores_on(self, model: str, scene: Scene) -> bool:
        return scene.name not in self.trained_on[model] and scene.name not in self.not_taken[model]

    def add(self, predictor: str, scene: Scene, steps: Sequence[Scores]) -> None:
        """A scene's scores at each step. Their means are over those at which somebody fixates."""
        metrics = dict.fromkeys(chain(HEADINGS, *steps))
        values = {metric: [each.get(metric, np.nan) for each in steps] for metric in metrics}
        self.scores[predictor][scene.name] = {name: mean_of(each) for name, each in values.items()}
        self.categories[scene.name] = scene.category
        if scene.is_moving:
            curve = np.round(values[self.main_metric], 4).tolist()
            self.over_time.setdefault(predictor, {})[scene.name] = curve

    def mean(self, predictor: str, metric: str) -> float:
        """Over the stimuli for which it is defined."""
        return mean_of([each.get(metric, np.nan) for each in self.scores[predictor].values()])

    def summary(self) -> dict[str, Any]:
        """Ready for JSON: what is undefined is None."""
        summary = {
            "kind": self.kinds[0] if len(self.kinds) == 1 else "mixed",
            "kinds": self.kinds,
            "main_metric": self.main_metric,
            "sigma_deg": self.sigmas.get("deg", [None])[0],
            "sigma_px": self.sigmas.get("px"),
            "simulated": self.simulated,
            "stimuli": list(self.baselines),
            "categories": self.categories,
            "baselines": self.baselines,
            "left_out_as_trained_on": list(dict.fromkeys(chain(*self.trained_on.values()))),
            "learned_from_simulated": self.learned_from_simulated,
            "prior_source": self.prior_source,
            "human_ceiling_cc": self.human_ceiling_cc,
            "models": {name: self._summary_of(name) for name in self.scores},
        }
        return dict(_without_nan(summary))

    def _summary_of(self, predictor: str) -> dict[str, Any]:
        gains = {f"{metric}_gain": metric for metric in ("cc", self.main_metric)}
        rows = {}
        for name, row in self.scores[predictor].items():
            prior = self.scores[self.baselines[name]][name]
            rows[name] = row | {gain: row[metric] - prior[metric] for gain, metric in gains.items()}
        metrics = dict.fromkeys(chain(HEADINGS, gains, *rows.values()))
        values = {metric: [row.get(metric, np.nan) for row in rows.values()] for metric in metrics}
        labels = [self.labels.get(name, name) for name in self.scores]
        label = self.labels.get(predictor, predictor)
        return {
            "label": label if labels.count(label) < 2 else predictor,
            "is_model": predictor in self.labels,  # and not a prior or people
            "trained_on": self.trained_on.get(predictor, []),
            "unscored_because": self.unscored.get(predictor),
            **{metric: mean_of(each) for metric, each in values.items()},
            "counts": {metric: int(np.isfinite(each).sum()) for metric, each in values.items()},
            "intervals": {
                metric: mean_interval(each, *BOUNDS.get(metric, ()))
                for metric, each in values.items()
            },
            "per_stimulus": rows,
            **({"over_time": self.over_time.get(predictor, {})} if self.over_time else {}),
        }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and np.isnan(value) else value
