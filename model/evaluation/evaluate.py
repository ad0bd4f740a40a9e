"""Scoring models beside the priors and the viewers themselves."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, stop_requested, track
from ...capture.study.store import Study
from ...capture.trace import Signal
from ..attention.clip_maps import SCORING_WIDTH_PX, refuse_sigma_deg
from ..attention.clip_scenes import AnyScene, ClipScene, require_clip_scenes
from ..attention.fixations import Fixations, pooled_fixations
from ..attention.maps import scoring_width_px
from ..attention.scenes import Scene, require_scenes
from ..metrics.scanpaths import compare_scanpaths
from ..predictors.catalog import FAMILIES, PRIORS, Model, load_model
from ..predictors.priors import fixation_shares
from ..predictors.protocol import Prediction, Viewing, viewing_like
from ..training.runs import Run, is_run
from ..training.settings import TRAINABLE
from .clip_scores import ClipTruth, means
from .fair_priors import PriorFor, always, fair_prior, less
from .folds import divide
from .results import HUMAN, Evaluation
from .scores import Truth, scanpath_scores

Sink = Callable[[str, str, Prediction], None]  # (predictor, stimulus, its prediction)
MOST_SCORED_VIEWERS = 200


@dataclass(frozen=True)
class _Round:
    """Scenes, models that saw none of them, and a prior that did not either."""

    scenes: Sequence[AnyScene]
    models: dict[str, Model]
    prior_for: PriorFor


def evaluate(
    study: Study,
    *models: str | PathLike[str],
    folds: int | str | PathLike[str] | None = None,
    signal: Signal = "head",
    sigma_deg: float | None = None,
    seed: int = 0,
    minutes: float | None = None,
    keep: Sink | None = None,
) -> Evaluation:
    """Score run folders and built-in models on the stimuli that none of them trained on.

    With `folds`, a number or a table, each model that learns is trained anew for every fold, for
    at most `minutes`. `keep` receives every prediction.
    """
    scenes: Sequence[AnyScene]
    score: Callable[..., None]
    if (kind := study.kind) == "clip":
        refuse_sigma_deg(sigma_deg)
        scenes, score = require_clip_scenes(study), _score_clip
        viewing = Viewing(width_px=SCORING_WIDTH_PX, seed=seed)
    else:
        stored = require_scenes(study, signal)
        sigma_deg = stored[0].sigma_deg if sigma_deg is None else sigma_deg
        viewing = Viewing(sigma_deg, seed=seed)
        viewing = replace(viewing, width_px=scoring_width_px(sigma_deg))
        scenes = [replace(scene, sigma_deg=sigma_deg) for scene in stored]
        everywhere = sum(
            fixation_shares(scene.fixations()) for scene in track(scenes, "Reading trials")
        )
        score = partial(_score_scene, everywhere=np.asarray(everywhere))
    priors = FAMILIES[kind].priors
    names = [name for name in dict.fromkeys(map(str, models)) if name not in priors]
    result = Evaluation(sigma_deg, "the other folds", any(each.simulated for each in scenes), kind)
    result.scores = {name: {} for name in (*names, *priors, HUMAN)}

    if folds is None:
        rounds = iter([_unseen_round(scenes, names, result)])
    else:
        rounds = _fold_rounds(divide(scenes, folds, seed), names, seed, minutes, result)
    for each in rounds:
        for scene in track(each.scenes, "Scoring"):
            score(cast(Any, scene), each, viewing, result, keep)
        simulated = [name for name, model in each.models.items() if model.simulated]
        result.learned_from_simulated = simulated
        for name, model in each.models.items():  # a mark such as (supervised) in any fold stays
            result.labels[name] = max(result.labels.get(name, ""), model.name, key=len)
    return result


def _unseen_round(scenes: Sequence[AnyScene], names: list[str], result: Evaluation) -> _Round:
    models = {name: load_model(name, result.kind) for name in names}
    unseen = _unseen(scenes, list(models.values()), result)
    result.prior_source, prior_for = fair_prior(scenes, models.values(), result.kind)
    return _Round(unseen, models, prior_for)


def _unseen(
    scenes: Sequence[AnyScene], models: Sequence[Model], result: Evaluation
) -> list[AnyScene]:
    seen = [fingerprint for model in models for fingerprint in model.trained_on]
    result.trained_on = [scene.name for scene in scenes if scene.fingerprint.is_among(seen)]
    if len(result.trained_on) == len(scenes):
        raise SalScopeError(
            f"Nothing is left to score: {listed(m.name for m in models if m.trained_on)} trained "
            "on every stimulus of this study. Use another study, or train anew with --folds."
        )
    return [scene for scene in scenes if scene.name not in result.trained_on]


def _fold_rounds(
    folds: list[list[AnyScene]],
    names: list[str],
    seed: int,
    minutes: float | None,
    result: Evaluation,
) -> Iterator[_Round]:
    kind = result.kind
    fitted: Any = FAMILIES[kind].prior
    recipes = {name: recipe for name in names if (recipe := _recipe(name, seed, minutes))}
    fixed = {name: load_model(name, kind) for name in names if name not in recipes}
    scenes = [scene for fold in folds for scene in fold]
    unseen = _unseen(scenes, list(fixed.values()), result)
    for number, fold in enumerate(folds, 1):
        held_out = [scene.fingerprint for scene in fold]
        training = [scene for scene in scenes if not scene.fingerprint.is_among(held_out)]
        if not training:
            raise SalScopeError(f"Fold {number} holds a copy of every other stimulus.")
        models = dict(fixed)
        with TemporaryDirectory() as scratch:
            for index, (name, train) in enumerate(recipes.items()):
                report("message", text=f"Fold {number} of {len(folds)}: training {name}.")
                run = train(training, Path(scratch, str(index), Path(name).resolve().name))
                models[name] = load_model(run.folder, kind)
                if stop_requested():
                    raise SalScopeError("The evaluation was stopped.")
            yield _Round([s for s in fold if s in unseen], models, always(fitted.fit(training)))


def _recipe(
    name: str, seed: int, minutes: float | None
) -> Callable[[list[AnyScene], Path], Run] | None:
    """How to train this model anew, if it is one that learns."""
    if name in TRAINABLE:
        model, settings = name, TRAINABLE[name](seed=seed)
    elif is_run(Path(name)):
        run = Run(Path(name))
        model, settings = run.algorithm, run.settings
    else:
        return None
    from ..training.train import fit

    settings = settings if minutes is None else settings.changed(minutes=minutes)
    return lambda scenes, out: fit(scenes, model, out, settings)


def _score_scene(
    scene: Scene,
    round_: _Round,
    viewing: Viewing,
    result: Evaluation,
    keep: Sink | None,
    everywhere: Array,
) -> None:
    traces = scene.traces()
    by_viewer = defaultdict(list)
    for trace in traces:
        by_viewer[trace.participant].append(trace)
    viewers = [pooled_fixations(each, scene.detector) for each in by_viewer.values()]
    fixations = Fixations.joined(viewers)
    viewing = viewing_like(traces, viewing)

    prior = round_.prior_for(scene)
    predictors = {name: model.predictor for name, model in round_.models.items()}
    predictors |= {name: make(prior) for name, make in PRIORS.items()}
    if viewing.start_deg is None:
        del predictors["front-centre"]
    predictions = {name: each.predict(scene.panorama, viewing) for name, each in predictors.items()}
    best_prior = "front-centre" if viewing.start_deg else "equator"

    others = Fixations.of_pixels(less(everywhere, fixation_shares(fixations)))
    elsewhere = Fixations.of_pixels(others.seconds_by_pixel(viewing.width_px))
    truth = Truth.of(fixations, elsewhere, predictions[best_prior].map, viewing.sigma_deg)
    human = truth.score_halves(viewers, viewing.sigma_deg, viewing.seed)
    for name, prediction in predictions.items():
        scores = result.scores[name][scene.name] = truth.score(prediction.map)
        if prediction.traces and traces and traces[0].signal == prediction.traces[0].signal:
            paths = compare_scanpaths(
                prediction.traces[:MOST_SCORED_VIEWERS], traces, scene.detector
            )
            scores |= scanpath_scores(paths.likeness, paths.movement)
            human |= scanpath_scores(paths.human_likeness, paths.human_movement)
        if keep:
            keep(name, scene.name, prediction)
    result.scores[HUMAN][scene.name] = human
    result.categories[scene.name] = scene.category
    result.baseline[scene.name] = result.scores[best_prior][scene.name]["cc"]


def _score_clip(
    scene: ClipScene, round_: _Round, viewing: Viewing, result: Evaluation, keep: Sink | None
) -> None:
    truth, prior = ClipTruth.of(scene), round_.prior_for(scene)
    predictors = {name: model.predictor for name, model in round_.models.items()}
    predictors |= {name: make(prior) for name, make in FAMILIES["clip"].priors.items()}
    curves = {HUMAN: truth.human_curves(viewing.seed)}
    for name, predictor in predictors.items():
        maps = np.array(list(predictor.predict(scene.clip, viewing)))
        curves[name] = truth.curves(maps)
        if keep:
            keep(name, scene.name, Prediction(maps))
    for name, each in curves.items():
        result.scores[name][scene.name] = means(each)
        result.over_time.setdefault(name, {})[scene.name] = each["one_minus_chi2"].round(4).tolist()
    result.categories[scene.name] = scene.category
    result.baseline[scene.name] = result.scores["centre"][scene.name]["one_minus_chi2"]
