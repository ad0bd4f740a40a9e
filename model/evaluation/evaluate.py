"""Scoring models beside the priors and the viewers themselves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, stop_requested, track
from ...capture.study.catalogue import read_timelines
from ...capture.study.store import Study
from ...capture.trace import Signal
from ..attention.scenes import Scene, require_scenes
from ..attention.selection import Selection
from ..metrics.scanpaths import compare_scanpaths
from ..predictors.catalog import Model, load_model, prior_model
from ..predictors.priors import FITTED, PRIORS, Prior
from ..predictors.protocol import Prediction, Viewing
from ..training.runs import Run, is_run
from ..training.settings import TRAINABLE
from .baselines import Baselines
from .folds import divide
from .results import HUMAN, Evaluation
from .scores import Truth, scanpath_scores

Sink = Callable[[str, Scene, Prediction], None]  # (predictor, scene, its prediction)
MOST_SCORED_VIEWERS = 200


@dataclass(frozen=True)
class _Round:
    """Scenes to score, the models for them, and a prior that has seen none of them."""

    scenes: Sequence[Scene]
    models: dict[str, Model]
    prior_for: Callable[[Scene], Prior]


def evaluate(
    study: Study,
    *models: str | PathLike[str],
    folds: int | str | PathLike[str] | None = None,
    signal: Signal | None = None,
    sigma_deg: float | None = None,
    sigma_px: float | None = None,
    seed: int = 0,
    minutes: float | None = None,
    keep: Sink | None = None,
    require_a_model: bool = True,
) -> Evaluation:
    """Score run folders and built-in models, each on the stimuli that it never trained on.

    With `folds`, a number or a table, each model that learns is trained anew for every fold, for
    at most `minutes`. `keep` receives every prediction. If none of the models can be scored, that
    is an error, unless `require_a_model` is off.
    """
    at_sigma = Selection(sigma_deg=sigma_deg, sigma_px=sigma_px)
    scenes = [at_sigma.of(each) for each in require_scenes(study, signal, read_timelines(study))]
    asked = list(dict.fromkeys(map(str, models)))
    names = [name for name in asked if name not in PRIORS]
    recipes = {
        name: way for name in names if folds is not None and (way := _recipe(name, seed, minutes))
    }
    fixed = {name: load_model(name) for name in names if name not in recipes}
    baselines = Baselines(scenes)
    result = Evaluation.of(scenes, "the other folds" if folds else baselines.source(), names)
    for name, model in fixed.items():
        result.note(name, model, [scene for scene in scenes if model.has_seen(scene)], scenes)
    scorable = [s for s in scenes if recipes or any(result.scores_on(name, s) for name in fixed)]
    if names and not scorable and require_a_model and len(asked) == len(names):
        reasons = listed(f"{name} {why}" for name, why in result.unscored.items())
        raise SalScopeError(
            f"Nothing is left to score: {reasons}. Use another study, or train anew with --folds."
        )
    wanted = scorable if scorable and len(asked) == len(names) else scenes

    if folds is None:
        rounds = iter([_Round(wanted, fixed, baselines.prior)])
    else:
        rounds = _fold_rounds(divide(scenes, folds, seed), wanted, fixed, recipes)
    for each in rounds:
        for name in recipes:
            result.note(name, each.models[name], [], scenes)
        for scene in track(each.scenes, "Scoring"):
            _score(scene.in_memory(), each, baselines, seed, result, keep)
    return result


def _fold_rounds(
    folds: list[list[Scene]],
    wanted: Sequence[Scene],
    fixed: dict[str, Model],
    recipes: dict[str, Callable[[list[Scene], Path], Run]],
) -> Iterator[_Round]:
    scenes = [scene for fold in folds for scene in fold]
    for number, fold in enumerate(folds, 1):
        held_out = [scene.fingerprint for scene in fold]
        training = [scene for scene in scenes if not scene.fingerprint.is_seen_in(held_out)]
        if not training:
            raise SalScopeError(f"Fold {number} holds a copy of every other stimulus.")
        models = dict(fixed)
        with TemporaryDirectory() as scratch:
            for index, (name, train) in enumerate(recipes.items()):
                report("message", text=f"Fold {number} of {len(folds)}: training {name}.")
                run = train(training, Path(scratch, str(index), Path(name).resolve().name))
                models[name] = load_model(run.folder)
                if stop_requested():
                    raise SalScopeError("The evaluation was stopped.")
            yield _Round([s for s in fold if s in wanted], models, _priors_of(training))


def _priors_of(training: Sequence[Scene]) -> Callable[[Scene], Prior]:
    priors = {}
    for surface, fitted in FITTED.items():
        own = [scene for scene in training if scene.surface.name == surface]
        priors[surface] = fitted.fit(own) if own else fitted.generic()
    return lambda scene: priors[scene.surface.name]


def _recipe(
    name: str, seed: int, minutes: float | None
) -> Callable[[list[Scene], Path], Run] | None:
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


def _score(
    scene: Scene,
    round_: _Round,
    baselines: Baselines,
    seed: int,
    result: Evaluation,
    keep: Sink | None,
) -> None:
    viewing, fitted = Viewing.like(scene, scene.scoring_width_px, seed), round_.prior_for(scene)
    models = {name: each for name, each in round_.models.items() if result.scores_on(name, scene)}
    for name, (surface, _) in PRIORS.items():
        if surface == scene.surface.name and (viewing.start_deg or name != "front-centre"):
            models[name] = prior_model(name, fitted)
    baseline = next(name for name in baselines.names_for(scene) if name in models)
    prior = models[baseline].predictor.predict(scene.medium, viewing).map
    truth = Truth.of(scene, baselines.elsewhere(scene, scene.fixations()), prior)
    result.add(HUMAN, scene, truth.score_halves(seed))
    people = scene.traces()
    for name, model in models.items():
        prediction = model.predictor.predict(scene.medium, viewing)
        if keep:  # a video's maps are streamed, and can be read only once
            keep(name, scene, prediction := replace(prediction, maps=list(prediction.maps)))
        result.add(name, scene, truth.score(prediction.maps))
        if prediction.traces and {t.signal for t in people} == {prediction.traces[0].signal}:
            paths = compare_scanpaths(
                prediction.traces[:MOST_SCORED_VIEWERS], people, scene.detector
            )
            result.scores[name][scene.name] |= scanpath_scores(paths.likeness, paths.movement)
            human = scanpath_scores(paths.human_likeness, paths.human_movement)
            result.scores[HUMAN][scene.name] |= human
    result.baselines[scene.name] = baseline
