"""The names of the scores, and their means."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise
from math import inf, isnan, nan
from statistics import fmean

from ..metrics.scanpaths import SPEED_EDGES_DEG_PER_S, Likeness, Movement
from ..metrics.sequences import MULTIMATCH

Scores = dict[str, float]

HUMAN = "human split-half"  # people, as one more predictor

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
BOUNDS = {"cc": (-1, 1), "kl": (0, inf)} | dict.fromkeys(
    ("sim", "auc_judd", "shuffled_auc", "one_minus_chi2"), (0, 1)
)
# Likeness alone rewards a viewer who never moves, so how viewers move always stands beside it.
SCANPATH_HEADINGS = {
    "dtw_deg": "DTW °",
    "levenshtein": "Levenshtein",
    "recurrence": "Recurrence",
    "scanmatch": "ScanMatch",
    **{f"multimatch_{each}": f"MM {each}" for each in MULTIMATCH},
    "fixation_share": "Fixating",
    "moving_speed_deg_per_s": "Moving °/s",
    "longitude_covered_deg": "Covered °",
    **{
        f"speed_share_from_{low}": f"≥{low} °/s" if high == inf else f"{low}–{high} °/s"
        for low, high in pairwise(SPEED_EDGES_DEG_PER_S)
    },
}
METRICS = (
    *HEADINGS,
    "auc",
    "bits_over_uniform",
    *(f"{each}_unweighted" for each in ("cc", "kl", "sim", "nss", "auc_judd", "information_gain")),
    *SCANPATH_HEADINGS,
)


def scanpath_scores(likeness: Likeness, movement: Movement) -> Scores:
    (*alike, multimatch), (*how, speed_shares) = astuple(likeness), astuple(movement)
    return dict(zip(SCANPATH_HEADINGS, (*alike, *multimatch, *how, *speed_shares), strict=True))


def mean_of(values: Sequence[float]) -> float:
    """The mean of those that are defined; NaN if none is."""
    defined = [value for value in values if not isnan(value)]
    return fmean(defined) if defined else nan
