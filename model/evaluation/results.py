"""An evaluation's scores, and their summary."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from ...capture.errors import SalScopeError, listed
from ...capture.stimuli.kinds import KINDS, Kind
from ..attention.conventions import CONVENTIONS
from ..attention.scenes import Scene
from ..predictors.catalog import Model
from ..predictors.priors import PRIORS
from .paired import Paired, check_metric, paired
from .scores import HEADINGS, HUMAN, SCANPATH_HEADINGS, Scores, mean_of
from .sitting import Marks
from .summary import summary_of
from .variants import Variant

__all__ = ["HUMAN", "Evaluation"]

Table = dict[str, dict[str, Scores]]  # predictor → stimulus → metric
Curves = dict[str, dict[str, list[float]]]  # predictor → video → the main score at each step
BY_PREDICTOR = ("scores", "against_half", "over_time", "over_time_against_half")


@dataclass
class Evaluation:
    """Its fields are plain data, so that `Evaluation(**vars(it))` survives JSON."""

    kinds: list[Kind]
    sigmas: dict[str, list[float]]  # unit → the least and the most, over the stimuli
    prior_source: str  # the scenes that the priors were fitted on, in words
    simulated: bool  # whether the truth holds simulated viewers
    # Against all viewers. The priors are predictors too, and so are people, who meet only a half.
    scores: Table
    variant: Variant = "duration"
    models_only: bool = False
    against_half: Table = field(default_factory=dict)  # the very halves that people predict
    # Of models: what to call each, what it trained on and cannot take, and why it has no scores
    labels: dict[str, str] = field(default_factory=dict)
    trained_on: dict[str, list[str]] = field(default_factory=dict)
    not_taken: dict[str, list[str]] = field(default_factory=dict)
    unscored: dict[str, str] = field(default_factory=dict)
    without_scanpaths: dict[str, str] = field(default_factory=dict)
    learned_from_simulated: list[str] = field(default_factory=list)
    # Of the scored stimuli
    categories: dict[str, str] = field(default_factory=dict)
    baselines: dict[str, str] = field(default_factory=dict)  # the prior that gains are over
    videos: dict[str, Kind] = field(default_factory=dict)
    over_time: Curves = field(default_factory=dict)
    over_time_against_half: Curves = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        scenes: Sequence[Scene],
        prior_source: str,
        predictors: Sequence[str],
        variant: Variant,
        models_only: bool,
    ) -> Self:
        """Without scores yet."""
        sigmas: dict[str, list[float]] = {}
        for scene in scenes:
            sigmas.setdefault(scene.surface.unit, []).append(scene.sigma)
        surfaces = {scene.surface.name for scene in scenes}
        names = [name for name in predictors if name not in PRIORS or PRIORS[name][0] in surfaces]
        return cls(
            [kind for kind in KINDS if any(scene.kind == kind for scene in scenes)],
            {unit: [min(each), max(each)] for unit, each in sigmas.items()},
            prior_source,
            any(scene.simulated for scene in scenes),
            {name: {} for name in (*names, HUMAN)},
            variant,
            models_only,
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
        self.not_taken[name] = [s.name for s in scenes if not model.predictor.takes(s.kind)]
        if model.simulated and name not in self.learned_from_simulated:
            self.learned_from_simulated.append(name)
        if len(self.not_taken[name]) == len(scenes):
            self.unscored[name] = "is a model of the sphere, and these stimuli are flat"
        elif not any(self.scores_on(name, scene) for scene in scenes):
            self.unscored[name] = "trained on every stimulus of this study that it takes"

    def scores_on(self, model: str, scene: Scene) -> bool:
        return scene.name not in self.trained_on[model] and scene.name not in self.not_taken[model]

    def add(self, scene: Scene, marks: Marks, baselines: Sequence[str]) -> None:
        """Means are over the steps at which somebody fixates. `baselines` run from the best."""
        self.categories[scene.name] = scene.category
        if scene.is_moving:
            self.videos[scene.name] = scene.kind
        elif not self.models_only:
            self.baselines[scene.name] = next(n for n in baselines if n in marks.against_all)
        for table, curves, by_predictor in (
            (self.scores, self.over_time, marks.against_all),
            (self.against_half, self.over_time_against_half, marks.against_half),
        ):
            for name, steps in by_predictor.items():
                metrics = dict.fromkeys(chain(HEADINGS, *steps))
                values = {each: [step.get(each, np.nan) for step in steps] for each in metrics}
                means = {metric: mean_of(each) for metric, each in values.items()}
                table.setdefault(name, {})[scene.name] = means
                if scene.is_moving:
                    curve = np.round(values[self.main_metric], 4).tolist()
                    curves.setdefault(name, {})[scene.name] = curve
        for name, scores in marks.scanpaths.items():
            self.scores[name].setdefault(scene.name, {}).update(scores)

    def settled(self, stimuli: Sequence[str]) -> Self:
        """For these stimuli alone, with each one's baseline chosen and the bits gained over it."""
        chosen = self.baselines | ({} if self.models_only else self._best_on_videos())
        wanted = set(stimuli)
        kept = [name for name in self.categories if name in wanted]

        def only(by_stimulus: dict[str, Any]) -> dict[str, Any]:
            return {name: by_stimulus[name] for name in kept if name in by_stimulus}

        tables: dict[str, Any] = {
            attribute: {name: only(each) for name, each in getattr(self, attribute).items()}
            for attribute in BY_PREDICTOR
        }
        result = replace(self, baselines=only(chosen), categories=only(self.categories), **tables)
        for is_half, table in ((False, result.scores), (True, result.against_half)):
            for predictor, rows in table.items():
                for name, row in rows.items():
                    prior = result.prior_scores(name, is_half or predictor == HUMAN)
                    rows[name] = row | {
                        f"information_gain{way}": row.get(bits, np.nan) - prior.get(bits, np.nan)
                        for way in ("", "_unweighted")
                        for bits in [f"bits_over_uniform{way}"]
                    }
        return result

    def joined(self, parts: Sequence["Evaluation"]) -> "Evaluation":
        """These priors and people, with models that were scored apart, as if all at once."""
        whole = deepcopy(self)
        whole.scores = {name: {} for part in parts for name in part.labels} | whole.scores
        for part in parts:
            for attribute in BY_PREDICTOR:
                for name, rows in getattr(part, attribute).items():
                    own = getattr(whole, attribute).setdefault(name, {})
                    if name == HUMAN:  # the scores of their scanpaths
                        own |= {stimulus: own[stimulus] | row for stimulus, row in rows.items()}
                    elif name in part.labels:
                        own |= rows
            for attribute in ("labels", "trained_on", "not_taken", "unscored", "without_scanpaths"):
                getattr(whole, attribute).update(getattr(part, attribute))
            whole.learned_from_simulated += part.learned_from_simulated
        scored = [name for part in parts for name in part.categories]
        return whole.settled(scored or list(whole.categories))

    def compare(self, first: object, second: object, metric: str | None = None) -> Paired:
        """Two predictors by their names, in the main metric unless another is given.

        Where one of them is people, both are scored against the same half.
        """
        names, metric = [self._key_of(first), self._key_of(second)], metric or self.main_metric
        check_metric(metric)
        is_halved = HUMAN in names and metric not in SCANPATH_HEADINGS
        one, other = ((self.against_half if is_halved else self.scores).get(n, {}) for n in names)
        return paired(one, other, metric)

    def _best_on_videos(self) -> dict[str, str]:
        """The prior with the best mean, over the videos of that kind that have the same priors."""
        groups: dict[tuple[Kind, tuple[str, ...]], list[str]] = {}
        for video, kind in self.videos.items():
            priors = [name for name in PRIORS if video in self.scores.get(name, ())]
            groups.setdefault((kind, tuple(priors)), []).append(video)
        best: dict[str, str] = {}
        for (kind, names), videos in groups.items():
            metric = CONVENTIONS[kind].main_metric
            means = [mean_of([self.scores[name][v][metric] for v in videos]) for name in names]
            best |= dict.fromkeys(videos, names[np.nan_to_num(means, nan=-np.inf).argmax()])
        return best

    def prior_scores(self, stimulus: str, is_half: bool) -> Scores:
        """Those of its baseline."""
        table = self.against_half if is_half else self.scores
        return table[self.baselines[stimulus]][stimulus] if stimulus in self.baselines else {}

    def mean(self, predictor: str, metric: str) -> float:
        """Over the stimuli for which it is defined."""
        rows = self.scores[self._key_of(predictor)]
        return mean_of([each.get(metric, np.nan) for each in rows.values()])

    def _key_of(self, predictor: object) -> str:
        """Of what was given to `evaluate`, or of the label that tables show for it."""
        name = str(predictor)
        keys = [name] if name in self.scores else [k for k, v in self.labels.items() if v == name]
        if len(keys) != 1:
            raise SalScopeError(f"{name} was not scored. These were: {listed(self.scores)}.")
        return keys[0]

    def summary(self) -> dict[str, Any]:
        """Ready for JSON: what is undefined is None."""
        return summary_of(self)
