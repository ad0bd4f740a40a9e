"""Every score on one stimulus. It needs no study, so any process can work it out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from ...capture.arrays import Array
from ..attention.fixations import Fixations
from ..attention.scenes import Scene
from ..metrics import maps as metrics
from ..metrics.scanpaths import compare_scanpaths
from ..predictors.priors import Blind
from ..predictors.protocol import Prediction
from .baselines import Audience
from .scores import HUMAN, Scores, mean_of, scanpath_scores
from .variants import Variant, true_map, weighed

HALVINGS = 5  # of the viewers, at least, over a stimulus's steps


@dataclass
class Marks:
    """By predictor. Lists hold each step's scores, which are empty where nobody fixates."""

    against_all: dict[str, list[Scores]] = field(default_factory=dict)
    against_half: dict[str, list[Scores]] = field(default_factory=dict)
    scanpaths: dict[str, Scores] = field(default_factory=dict)
    prior_maps: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Sitting:
    """A scene, what predictors made of it, and what that is held against."""

    scene: Scene  # with its traces in memory if any prediction has some, and else with none
    steps_s: Array
    audience: Audience
    elsewhere: Fixations  # on the other stimuli
    predictions: Mapping[str, Prediction]  # each with a list of maps
    priors: Mapping[str, Blind]
    variant: Variant
    seed: int
    scores_people: bool

    def marks(self) -> Marks:
        surface, viewing = self.scene.surface, self.audience.viewing
        marks = Marks(prior_maps={name: p.map(surface, viewing) for name, p in self.priors.items()})
        maps = {name: list(each.maps) for name, each in self.predictions.items()}
        maps |= {name: [each] * len(self.steps_s) for name, each in marks.prior_maps.items()}
        for step, (now, halvings) in enumerate(self._moments()):
            truths = self._truths(now, [~is_first for is_first in halvings]) if len(now) else None
            for name, own in maps.items():
                scores = self._score(own[step], *truths) if truths else {}
                marks.against_all.setdefault(name, []).append(_mean(scores, slice(1)))
                marks.against_half.setdefault(name, []).append(_mean(scores, slice(1, None)))
            if self.scores_people:
                people = self._score_people(now, halvings, *truths) if truths else {}
                for table in (marks.against_all, marks.against_half):
                    table.setdefault(HUMAN, []).append(_mean(people, slice(None)))
        self._score_scanpaths(marks)
        return marks

    def _moments(self) -> Iterator[tuple[Fixations, list[Array]]]:
        """Each step's fixations, and for some random halvings which are the first half's.

        As a video appears, nobody has yet seen it.
        """
        rng, count = np.random.default_rng(self.seed), ceil(HALVINGS / len(self.steps_s))
        for step, now in enumerate(self.scene.moments(self.audience.fixations, self.steps_s)):
            now = weighed(now[:0] if self.scene.is_moving and not step else now, self.variant)
            orders = [np.argsort(rng.permutation(self.audience.people)) for _ in range(count)]
            halvings = [(order % 2 == 0)[now.owners] for order in orders]
            yield now, [each for each in halvings if each.any() and not each.all()]

    def _truths(self, now: Fixations, groups: list[Array]) -> tuple[Fixations, Array]:
        """Of everyone and then of each group: a row of weights by pixel, and a map."""
        groups = [np.ones(len(now), bool), *groups]
        pixels = now.pixel_numbers(self.audience.viewing.width_px)
        _, firsts, places = np.unique(pixels, return_index=True, return_inverse=True)
        weights = np.stack([np.bincount(places, now.weights * each) for each in groups])
        by_pixel = replace(now[firsts], duration_s=np.ones(len(firsts)), per_s=weights)
        return by_pixel, np.stack([true_map(self.scene, now[g], self.variant) for g in groups])

    def _score_people(
        self, now: Fixations, halvings: list[Array], by_pixel: Fixations, truths: Array
    ) -> dict[str, Array]:
        """One half's map as a prediction of the other half."""
        rows = []
        for place, is_first in enumerate(halvings, 1):
            guess = true_map(self.scene, now[is_first], self.variant)
            others = replace(by_pixel, per_s=by_pixel.weights[place])
            rows.append(self._score(guess, others, truths[place]))
        return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}

    def _score(self, prediction: Array, fixations: Fixations, truth: Array) -> dict[str, Array]:
        even = np.ones_like(prediction)

        def by(areas: Array) -> dict[str, Array]:
            return {
                "cc": metrics.cc(prediction, truth, areas),
                "kl": metrics.kl(prediction, truth, areas),
                "sim": metrics.sim(prediction, truth, areas),
                "nss": metrics.nss(prediction, fixations, areas),
                "auc_judd": metrics.auc_judd(prediction, fixations, areas),
                "bits_over_uniform": metrics.information_gain(prediction, fixations, even, areas),
            }

        areas = fixations.surface.pixel_areas(truth.shape[-1])
        scores = by(areas)
        unweighted = by(metrics.equal_areas(truth)) if np.ptp(areas) else dict(scores)
        scores |= {f"{name}_unweighted": value for name, value in unweighted.items()}
        scores["shuffled_auc"] = metrics.shuffled_auc(prediction, fixations, self.elsewhere)
        scores["one_minus_chi2"] = 1 - metrics.chi_squared(prediction, truth, areas)
        if self.scene.is_moving:
            scores["auc"] = metrics.auc(prediction, fixations)
        return {name: np.full(truth.shape[:-2], value) for name, value in scores.items()}

    def _score_scanpaths(self, marks: Marks) -> None:
        people, earlier = self.scene.traces(), None
        for name, prediction in self.predictions.items():
            if prediction.traces:
                earlier = paths = compare_scanpaths(
                    prediction.traces, people, self.scene.detector, earlier
                )
                marks.scanpaths[name] = scanpath_scores(paths.likeness, paths.movement)
                marks.scanpaths[HUMAN] = scanpath_scores(paths.human_likeness, paths.human_movement)


def _mean(scores: Mapping[str, Array], truths: slice) -> Scores:
    return {name: mean_of(values[truths].tolist()) for name, values in scores.items()}
