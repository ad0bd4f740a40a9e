"""Every metric for one stimulus."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from math import ceil, isnan
from statistics import fmean
from typing import Self

import numpy as np

from ...capture.arrays import Array
from ..attention.fixations import Fixations
from ..attention.scenes import Scene
from ..metrics import maps as metrics
from ..metrics.scanpaths import SPEED_EDGES_DEG_PER_S, Likeness, Movement

Scores = dict[str, float]

# The metrics that tables show, with their headings. Scores hold some variants too.
HEADINGS = {
    "cc": "CC",
    "kl": "KL",
    "sim": "SIM",
    "nss": "NSS",
    "auc_judd": "AUC",
    "shuffled_auc": "sAUC",
    "information_gain": "IG",
    "one_minus_chi2": "1 − χ²",
}
BOUNDS = {"cc": (-1, 1), "kl": (0, np.inf)} | dict.fromkeys(
    ("sim", "auc_judd", "shuffled_auc", "one_minus_chi2"), (0, 1)
)
# Likeness alone rewards a viewer who never moves, so how viewers move always stands beside it.
SCANPATH_HEADINGS = {
    "dtw_deg": "DTW °",
    "levenshtein": "Levenshtein",
    "recurrence": "Recurrence",
    "fixation_share": "Fixating",
    "moving_speed_deg_per_s": "Moving °/s",
    "longitude_covered_deg": "Covered °",
    **{
        f"speed_share_from_{low}": f"≥{low} °/s" if high == np.inf else f"{low}–{high} °/s"
        for low, high in pairwise(SPEED_EDGES_DEG_PER_S)
    },
}
HALVINGS = 5  # of the viewers, at least, over a stimulus's steps


@dataclass(frozen=True, eq=False)
class Truth:
    """What a scene's predictions are held against, step by step."""

    scene: Scene
    moments: list[Fixations]  # everyone's at each step
    steps: list[tuple[Fixations, Array]]  # those by pixel, and their map
    elsewhere: Fixations  # on the other stimuli
    prior: Array

    @classmethod
    def of(cls, scene: Scene, elsewhere: Fixations, prior: Array) -> Self:
        """At the prior's size. As a video appears, nobody has yet seen it."""
        moments = list(scene.moments(scene.fixations(), scene.steps_s()))
        if scene.is_moving:
            moments[0] = moments[0][:0]
        truth = cls(scene, moments, [], elsewhere, prior)
        truth.steps.extend(map(truth._step_of, moments))
        return truth

    def score(self, maps: Iterable[Array]) -> list[Scores]:
        """Of a map for each step."""
        return [self._score(each, *step) for each, step in zip(maps, self.steps, strict=True)]

    def score_halves(self, seed: int) -> list[Scores]:
        """Half the viewers' map as a prediction of the other half, in random halvings."""
        rng, scores = np.random.default_rng(seed), []
        people, width_px = len(self.scene.by_person()), self.prior.shape[1]
        for now in self.moments:
            halvings = []
            for _ in range(ceil(HALVINGS / len(self.steps))):
                is_first = (np.argsort(rng.permutation(people)) % 2 == 0)[now.owners]
                guess = now[is_first].map(self.scene.sigma, width_px)
                halvings.append(
                    self._score(guess, *self._step_of(now[~is_first])) if guess.any() else {}
                )
            names = dict.fromkeys(name for each in halvings for name in each)
            scores.append({n: mean_of([each[n] for each in halvings if each]) for n in names})
        return scores

    def _step_of(self, fixations: Fixations) -> tuple[Fixations, Array]:
        width_px = self.prior.shape[1]
        return fixations.by_pixel(width_px), fixations.map(self.scene.sigma, width_px)

    def _score(self, prediction: Array, fixations: Fixations, truth: Array) -> Scores:
        if not len(fixations):
            return {}

        def by(areas: Array) -> Scores:
            return {
                "cc": metrics.cc(prediction, truth, areas),
                "kl": metrics.kl(prediction, truth, areas),
                "sim": metrics.sim(prediction, truth, areas),
                "nss": metrics.nss(prediction, fixations, areas),
                "auc_judd": metrics.auc_judd(prediction, fixations, areas),
                "information_gain": metrics.information_gain(
                    prediction, fixations, self.prior, areas
                ),
            }

        areas = fixations.surface.pixel_areas(truth.shape[1])
        scores = by(areas)
        unweighted = by(metrics.equal_areas(truth)) if np.ptp(areas) else dict(scores)
        scores |= {f"{name}_unweighted": value for name, value in unweighted.items()}
        scores["shuffled_auc"] = metrics.shuffled_auc(prediction, fixations, self.elsewhere)
        scores["one_minus_chi2"] = 1 - float(metrics.chi_squared(prediction, truth, areas))
        if self.scene.is_moving:
            scores["auc"] = metrics.auc(prediction, fixations)
        return scores


def scanpath_scores(likeness: Likeness, movement: Movement) -> Scores:
    *how, speed_shares = astuple(movement)
    return dict(zip(SCANPATH_HEADINGS, (*astuple(likeness), *how, *speed_shares), strict=True))


def mean_of(values: Sequence[float]) -> float:
    """The mean of those that are defined; NaN if none is."""
    defined = [value for value in values if not isnan(value)]
    return fmean(defined) if defined else np.nan
