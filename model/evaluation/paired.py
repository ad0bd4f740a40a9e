"""Whether one predictor beats another, on the stimuli that both were scored on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ...capture.errors import SalScopeError, listed
from ..metrics.intervals import mean_interval, p_of_zero_mean
from .scores import HUMAN, METRICS, SCANPATH_HEADINGS, mean_of

ByStimulus = Mapping[str, Mapping[str, float | None]]  # stimulus → metric → score


@dataclass(frozen=True)
class Paired:
    """Student's paired test over stimuli. Under three of them, it has no interval or p value."""

    metric: str
    difference: float  # the first's mean less the second's
    interval: tuple[float, float]  # 95%
    p_value: float  # two-sided
    count: int  # of stimuli


def paired(first: ByStimulus, second: ByStimulus, metric: str) -> Paired:
    pairs = [
        (first[name].get(metric), second[name].get(metric)) for name in first if name in second
    ]
    both = np.array(pairs, float).reshape(-1, 2)
    differences = both[:, 0] - both[:, 1]
    return Paired(
        metric,
        mean_of(differences.tolist()),
        mean_interval(differences),
        p_of_zero_mean(differences),
        int(np.isfinite(differences).sum()),
    )


def comparisons(summary: Mapping[str, Any], metric: str) -> list[dict[str, Any]]:
    """Of every two models, and of each with the prior and, on the same half, with people.

    `second` is None for the prior, which is each stimulus's baseline.
    """
    everyone = summary["models"]
    models = {
        n: m["per_stimulus"] for n, m in everyone.items() if m["is_model"] and m["per_stimulus"]
    }
    prior = {
        name: everyone[own]["per_stimulus"][name] for name, own in summary["baselines"].items()
    }
    found: dict[tuple[str, str | None], Paired] = {
        (a, b): paired(models[a], models[b], metric) for a, b in combinations(models, 2)
    }
    for name, scores in models.items():
        found[name, None] = paired(scores, prior, metric)
        if HUMAN in everyone:
            own = (
                scores
                if metric in SCANPATH_HEADINGS
                else everyone[name]["against_half"]["per_stimulus"]
            )
            found[name, HUMAN] = paired(own, everyone[HUMAN]["per_stimulus"], metric)
    return [
        {"first": first, "second": second, **asdict(each)}
        for (first, second), each in found.items()
        if each.count
    ]


def check_metric(metric: str) -> None:
    if metric not in METRICS:
        raise SalScopeError(f"{metric} is no metric. Choose from {listed(METRICS, len(METRICS))}.")
