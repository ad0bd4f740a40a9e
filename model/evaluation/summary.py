"""An evaluation as plain data, with its means, intervals and comparisons."""

from itertools import chain
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np

from ..metrics.intervals import mean_interval
from .paired import comparisons
from .scores import BOUNDS, HEADINGS, HUMAN, mean_of

if TYPE_CHECKING:
    from .results import Evaluation


def summary_of(result: "Evaluation") -> dict[str, Any]:
    summary: dict[str, Any] = {
        "kind": result.kinds[0] if len(result.kinds) == 1 else "mixed",
        "kinds": result.kinds,
        "main_metric": result.main_metric,
        "variant": result.variant,
        "sigma_deg": result.sigmas.get("deg", [None])[0],
        "sigma_px": result.sigmas.get("px"),
        "simulated": result.simulated,
        "stimuli": list(result.categories),
        "categories": result.categories,
        "baselines": result.baselines,
        "left_out_as_trained_on": list(dict.fromkeys(chain(*result.trained_on.values()))),
        "learned_from_simulated": result.learned_from_simulated,
        "prior_source": result.prior_source,
        "human_ceiling_cc": result.human_ceiling_cc,
        "models": {
            name: _predictor(result, name)
            for name, rows in result.scores.items()
            if rows or name != HUMAN
        },
    }
    summary["comparisons"] = comparisons(summary, result.main_metric)
    return dict(_without_nan(summary))


def _predictor(result: "Evaluation", predictor: str) -> dict[str, Any]:
    labels = [result.labels.get(name, name) for name in result.scores]
    label = result.labels.get(predictor, predictor)
    return {
        "label": label if labels.count(label) < 2 else predictor,
        "is_model": predictor in result.labels,  # and not a prior or people
        "trained_on": result.trained_on.get(predictor, []),
        "unscored_because": result.unscored.get(predictor),
        "without_scanpaths_because": result.without_scanpaths.get(predictor),
        **_scores(result, predictor, is_half=False),
        "against_half": _scores(result, predictor, is_half=True),
    }


def _scores(result: "Evaluation", predictor: str, *, is_half: bool) -> dict[str, Any]:
    gains = {f"{metric}_gain": metric for metric in ("cc", result.main_metric)}
    table = result.against_half if is_half else result.scores
    curves = result.over_time_against_half if is_half else result.over_time
    rows = {}
    for name, row in table.get(predictor, {}).items():
        prior = result.prior_scores(name, is_half or predictor == HUMAN)
        rows[name] = row | {
            gain: row.get(metric, np.nan) - prior.get(metric, np.nan)
            for gain, metric in gains.items()
        }
    metrics = dict.fromkeys(chain(HEADINGS, gains, *rows.values()))
    values = {metric: [row.get(metric, np.nan) for row in rows.values()] for metric in metrics}
    return {
        **{metric: mean_of(each) for metric, each in values.items()},
        "counts": {metric: int(np.isfinite(each).sum()) for metric, each in values.items()},
        "intervals": {
            metric: mean_interval(each, *BOUNDS.get(metric, ())) for metric, each in values.items()
        },
        "per_stimulus": rows,
        **({"over_time": curves.get(predictor, {})} if any(curves.values()) else {}),
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, float):
        return None if isnan(value) else value
    if isinstance(value, dict):
        return {key: _without_nan(each) for key, each in value.items()}
    return [_without_nan(each) for each in value] if isinstance(value, list | tuple) else value
