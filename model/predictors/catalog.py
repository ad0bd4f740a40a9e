"""Finding the predictor that a name or a folder stands for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any

from ... import resources
from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.fingerprint import Fingerprint
from ...capture.stimuli.kinds import KINDS, Kind
from ...capture.stimuli.medium import Medium
from ...capture.study.withdrawal import WITHDRAWN_NOTICE, is_flagged
from ..attention.map_files import SIMULATED
from ..attention.scenes import Scene
from ..training.runs import Run, is_run
from ..training.settings import TRAINABLE
from ..training.study_runs import run_title, runs_in
from .classic.predictors import CLASSIC
from .lifting import Lifted
from .map_folder import MapFolder
from .own_model import OwnModel, as_own_model, installed_models, is_code, load_code
from .priors import FITTED, PRIORS, Prior
from .protocol import Predictor

Parts = Mapping[Kind, Callable[[], Predictor]]  # by the kinds that a model was made for
# A built-in or installed name, a folder, a Python file, or anything that `OwnModel` takes
ModelSource = str | PathLike[str] | Any

UNTRAINED: dict[str, Parts] = {**CLASSIC}  # built-in models that need no data
SHIPPED = {  # the runs that come with SalScope
    "default": [
        resources.FOLDER / "weights" / each for each in ("default", "video-plus", "photo-plus")
    ]
}
BUILT_IN = (*SHIPPED, *UNTRAINED, *PRIORS)


@dataclass(frozen=True)
class Model:
    """A predictor, with what must be known to score it fairly."""

    name: str
    predictor: Lifted
    trained_on: Sequence[Fingerprint] = ()  # validation scenes too
    simulated: bool = False  # whether it learned from simulated viewers
    trained_on_names: Collection[str] = ()  # in lower case, where it is known by its maps alone

    def has_seen(self, stimulus: Scene | Medium) -> bool:
        if stimulus.name.casefold() in self.trained_on_names:
            return True
        return bool(self.trained_on) and stimulus.fingerprint.is_seen_in(self.trained_on)


def by_name(sources: Sequence[ModelSource]) -> dict[str, ModelSource]:
    """Each once, under the name that its results go by. Code whose name is taken gets a number."""
    named: dict[str, ModelSource] = {}
    taken = {*BUILT_IN, *TRAINABLE, *(str(each) for each in sources if _is_text(each))}
    for source in sources:
        if _is_text(source):
            named[str(source)] = str(source)
        else:
            own = as_own_model(source)
            names = chain([own.title], (f"{own.title} {number}" for number in count(2)))
            name = next(each for each in names if each not in taken and each not in named)
            named[name] = replace(own, name=name)
    return named


def load_model(name_or_folder: ModelSource) -> Model:
    """Of a name, a folder, a Python file, a function or an object: see docs/scoring.md."""
    if not _is_text(name_or_folder):
        return _of_code(as_own_model(name_or_folder))
    name = str(name_or_folder)
    if name in PRIORS:
        return prior_model(name, FITTED[PRIORS[name][0]].generic())
    if name in UNTRAINED:
        return Model(name, Lifted(name, UNTRAINED[name]))
    if name in SHIPPED:
        return _of_runs(name, [Run(folder) for folder in SHIPPED[name]])
    if name in TRAINABLE and not Path(name).is_dir():
        raise SalScopeError(
            f"{name} must be trained first. Give the folder of a run, or evaluate with --folds."
        )
    if not Path(name).is_dir():
        if is_code(name):
            return _of_code(load_code(name))
        known = listed([*BUILT_IN, *installed_models()], most=20)
        raise SalScopeError(f"{name} is neither a run folder nor a built-in model ({known}).")
    if not is_run(name):
        return _of_maps(Path(name))
    run = Run(name)
    if is_flagged(run.folder):
        report("message", text=f"{name}: {WITHDRAWN_NOTICE}")
    return _of_runs(run_title(run), [run])


def prior_model(name: str, fitted: Prior) -> Model:
    surface, made_of = PRIORS[name]
    kinds = [kind for kind, traits in KINDS.items() if traits.surface == surface]
    return Model(name, Lifted(name, dict.fromkeys(kinds, lambda: made_of(fitted)), is_blind=True))


def models_on_offer(study_folder: Path, kinds: Collection[Kind]) -> dict[str, str]:
    """What `load_model` takes → its title: the study's own runs, then built-in and installed ones.

    Only those that were made for the surface of one of these kinds are offered.
    """
    surfaces = {KINDS[kind].surface for kind in kinds}
    runs = {str(run.folder): run_title(run) for run in runs_in(study_folder) if run.best}
    untrained = [
        name
        for name, parts in UNTRAINED.items()
        if surfaces & {KINDS[kind].surface for kind in parts}
    ]
    priors = [name for name, (surface, _) in PRIORS.items() if surface in surfaces]
    installed = [name for name in installed_models() if name not in (*BUILT_IN, *TRAINABLE)]
    return runs | {name: name for name in (*SHIPPED, *untrained, *installed, *priors)}


def _is_text(source: ModelSource) -> bool:
    return isinstance(source, str | PathLike)


def _of_code(own: OwnModel) -> Model:
    lifted = Lifted(own.title, dict.fromkeys(own.kinds, lambda: own))
    return Model(own.title, lifted, trained_on_names={each.casefold() for each in own.trained_on})


def _of_runs(name: str, runs: Sequence[Run]) -> Model:
    parts = {run.settings.kind: run.predictor for run in runs}
    seen = [fingerprint for run in runs for fingerprint in run.trained_on]
    return Model(name, Lifted(name, parts), seen, any(run.simulated for run in runs))


def _of_maps(folder: Path) -> Model:
    name, maps = folder.resolve().name, MapFolder(folder)
    return Model(
        name,
        Lifted(name, dict.fromkeys(KINDS, lambda: maps)),
        simulated=(folder / SIMULATED).exists() or bool(maps.stamped_with("simulated")),
        trained_on_names=maps.stamped_with("trained_on"),
    )
