"""Scoring models beside the priors and the viewers themselves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from ...capture.errors import SalScopeError, listed
from ...capture.parallel import spread
from ...capture.reporting import report, stop_requested
from ...capture.study.catalogue import read_timelines
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from ..attention.scenes import Scene, require_scenes
from ..attention.selection import Selection
from ..predictors.catalog import Model, ModelSource, by_name, load_model
from ..predictors.priors import PRIORS, Prior
from ..predictors.protocol import Prediction
from ..training.runs import Run, is_run
from ..training.settings import TRAINABLE
from .baselines import Baselines
from .folds import divide
from .results import Evaluation
from .sitting import Sitting
from .variants import VARIANTS, Variant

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
    *models: ModelSource,
    folds: int | str | PathLike[str] | None = None,
    signal: Signal | None = None,
    sigma_deg: float | None = None,
    sigma_px: float | None = None,
    seed: int = 0,
    minutes: float | None = None,
    keep: Sink | None = None,
    require_a_model: bool = True,
    variant: Variant = "duration",
    models_only: bool = False,
) -> Evaluation:
    """Score models, each on the stimuli that it never trained on.

    A model is a name, a folder, a Python file, a function or an object, as for `load_model`.

    With `folds`, a number or a table, each model that learns is trained anew for every fold, for
    at most `minutes`. `keep` receives every prediction. If none of the models can be scored, that
    is an error, unless `require_a_model` is off. `variant` says how fixations count, and
    `models_only` leaves out people and the priors that were not asked for.
    """
    if variant not in VARIANTS:
        raise SalScopeError(
            f"{variant} is no variant of the scores. Choose from {listed(VARIANTS)}."
        )
    at_sigma = Selection(sigma_deg=sigma_deg, sigma_px=sigma_px)
    scenes = [at_sigma.of(each) for each in require_scenes(study, signal, read_timelines(study))]
    asked = by_name(models)
    names = [name for name in asked if name not in PRIORS]
    learners = [] if folds is None else [name for name in names if isinstance(asked[name], str)]
    recipes = {name: way for name in learners if (way := _recipe(name, seed, minutes))}
    fixed = {name: load_model(asked[name]) for name in names if name not in recipes}
    baselines = Baselines(scenes, variant)
    source = "the other folds" if folds else baselines.source()
    priors = [name for name in PRIORS if name in asked or not models_only]
    result = Evaluation.of(scenes, source, [*names, *priors], variant, models_only)
    for name, model in fixed.items():
        result.note(name, model, [scene for scene in scenes if model.has_seen(scene)], scenes)
    scorable = [s for s in scenes if recipes or any(result.scores_on(name, s) for name in fixed)]
    if names and not scorable and require_a_model and not models_only and len(asked) == len(names):
        reasons = listed(f"{name} {why}" for name, why in result.unscored.items())
        raise SalScopeError(
            f"Nothing is left to score: {reasons}. Use another study, or train anew with --folds."
        )
    wanted = scorable if scorable and len(asked) == len(names) else scenes
    if models_only and len(asked) == len(names):
        wanted = scorable
    # Which prior is the best on video is settled on all videos, whatever the models.
    needed = wanted if models_only else [s for s in scenes if s.is_moving or s in wanted]

    if folds is None:
        rounds = iter([_Round(needed, fixed, baselines.prior)])
    else:
        rounds = _fold_rounds(divide(scenes, folds, seed), needed, fixed, recipes, baselines)
    for each in rounds:
        for name in recipes:
            # A model may start from weights that have seen some of its fold.
            model, before = each.models[name], result.trained_on.get(name, ())
            seen = [s for s in scenes if s.name in before] + [*filter(model.has_seen, each.scenes)]
            result.note(name, model, seen, scenes)
        _score(each, baselines, seed, result, keep)
    return result.settled([scene.name for scene in wanted])


def _fold_rounds(
    folds: list[list[Scene]],
    wanted: Sequence[Scene],
    fixed: dict[str, Model],
    recipes: dict[str, Callable[[list[Scene], Path], Run]],
    baselines: Baselines,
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
            yield _Round([s for s in fold if s in wanted], models, baselines.priors_of(training))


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
    round_: _Round, baselines: Baselines, seed: int, result: Evaluation, keep: Sink | None
) -> None:
    """Models predict in this process, which has them loaded. Any process may score."""

    def sitting(scene: Scene) -> Sitting:
        audience, predictions = baselines.audience(scene), {}
        viewing = replace(audience.viewing, seed=seed)
        for name, model in round_.models.items():
            if result.scores_on(name, scene):
                prediction = model.predictor.predict(scene.medium, viewing)
                prediction = replace(prediction, maps=list(prediction.maps))
                if keep:
                    keep(name, scene, prediction)
                predictions[name] = replace(
                    prediction, traces=_comparable(name, prediction, scene, result)
                )
        people = scene.traces() if any(each.traces for each in predictions.values()) else []
        fitted = round_.prior_for(scene)
        priors = {
            name: made_of(fitted)
            for name, (surface, made_of) in PRIORS.items()
            if name in result.scores
            and surface == scene.surface.name
            and (viewing.start_deg or name != "front-centre")
        }
        return Sitting(
            replace(scene, traces=lambda: people),
            scene.steps_s(),
            audience,
            baselines.elsewhere(scene, audience.fixations),
            predictions,
            priors,
            result.variant,
            seed,
            scores_people=not result.models_only,
        )

    all_marks = spread(Sitting.marks, round_.scenes, "Scoring", sitting)
    for scene, marks in zip(round_.scenes, all_marks, strict=True):
        result.add(scene, marks, baselines.names_for(scene))
        for name, density in marks.prior_maps.items():
            if keep:
                keep(name, scene, Prediction([density] * len(scene.steps_s())))


def _comparable(
    name: str, prediction: Prediction, scene: Scene, result: Evaluation
) -> Sequence[Trace]:
    """Its viewers, unless they are of the head and people's of the eyes, or the other way round."""
    if not prediction.traces:
        return ()
    first, is_gaze = prediction.traces[0], scene.signal == "eye"
    if first.surface.name != scene.surface.name:
        raise SalScopeError(
            f"The viewers of {name} on {scene.name} are on the {first.surface.name}. "
            "Give each Trace surface=stimulus.surface."
        )
    if first.is_gaze == is_gaze:
        return prediction.traces[:MOST_SCORED_VIEWERS]
    own, peoples = ("head", "eyes") if is_gaze else ("eyes", "head")
    result.without_scanpaths[name] = f"simulates the {own}, and these scores are of the {peoples}"
    return ()
