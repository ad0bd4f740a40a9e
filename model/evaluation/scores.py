"""Every metric for one stimulus."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np

from ...capture.arrays import Array
from ..attention.fixations import Fixations
from ..attention.maps import fixation_map
from ..metrics import maps as metrics
from ..metrics.scanpaths import SPEED_EDGES_DEG_PER_S, Likeness, Movement

Scores = dict[str, float]

# The metrics that tables show, with their headings. Scores also hold the unweighted variants.
HEADINGS = {
    "cc": "CC",
    "kl": "KL",
    "sim": "SIM",
    "nss": "NSS",
    "auc_judd": "AUC",
    "shuffled_auc": "sAUC",
    "information_gain": "IG",
}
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
HALVINGS = 5


@dataclass(frozen=True, eq=False)
class Truth:
    """What a stimulus's predictions are held against."""

    fixations: Fixations
    map: Array
    elsewhere: Fixations  # on the other stimuli
    prior: Array

    @classmethod
    def of(
        cls, fixations: Fixations, elsewhere: Fixations, prior: Array, sigma_deg: float
    ) -> "Truth":
        """At the prior's size. Fixations are pooled by pixel, which is all that a metric sees."""
        width_px = prior.shape[1]
        pooled = Fixations.of_pixels(fixations.seconds_by_pixel(width_px))
        return cls(pooled, fixation_map(fixations, sigma_deg, width_px), elsewhere, prior)

    def score(self, prediction: Array) -> Scores:
        truth, fixations = self.map, self.fixations
        return {
            "cc": metrics.cc(prediction, truth),
            "kl": metrics.kl(prediction, truth),
            "sim": metrics.sim(prediction, truth),
            "nss": metrics.nss(prediction, fixations),
            "auc_judd": metrics.auc_judd(prediction, fixations),
            "shuffled_auc": metrics.shuffled_auc(prediction, fixations, self.elsewhere),
            "information_gain": metrics.information_gain(prediction, fixations, self.prior),
            "cc_unweighted": metrics.cc_unweighted(prediction, truth),
            "kl_unweighted": metrics.kl_unweighted(prediction, truth),
            "sim_unweighted": metrics.sim_unweighted(prediction, truth),
            "nss_unweighted": metrics.nss_unweighted(prediction, fixations),
            "auc_judd_unweighted": metrics.auc_judd_unweighted(prediction, fixations),
            "information_gain_unweighted": metrics.information_gain_unweighted(
                prediction, fixations, self.prior
            ),
        }

    def score_halves(self, viewers: Sequence[Fixations], sigma_deg: float, seed: int) -> Scores:
        """Half the viewers' map as a prediction of the other half, over a few random halvings."""
        rng = np.random.default_rng(seed)
        width_px = self.map.shape[1]
        halvings = []
        for _ in range(HALVINGS):
            order = rng.permutation(len(viewers))
            one, other = (Fixations.joined([viewers[i] for i in order[k::2]]) for k in (0, 1))
            truth = Truth.of(other, self.elsewhere, self.prior, sigma_deg)
            halvings.append(truth.score(fixation_map(one, sigma_deg, width_px)))
        return {name: mean_of([each[name] for each in halvings]) for name in halvings[0]}


def scanpath_scores(likeness: Likeness, movement: Movement) -> Scores:
    *how, speed_shares = astuple(movement)
    return dict(zip(SCANPATH_HEADINGS, (*astuple(likeness), *how, *speed_shares), strict=True))


def mean_of(values: Sequence[float]) -> float:
    """The mean of those that are defined; NaN if none is."""
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan
