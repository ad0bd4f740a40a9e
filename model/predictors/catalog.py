"""Finding the predictor that a name or a folder stands for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ... import resources
from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.fingerprint import Fingerprint
from ...capture.stimuli.kinds import Kind
from ...capture.study.withdrawal import WITHDRAWN_NOTICE, is_flagged
from ..training.runs import Run, is_run
from ..training.settings import TRAINABLE
from ..training.study_runs import run_title, runs_in
from .classic.predictors import CLASSIC
from .map_folder import MapFolder
from .priors import Prior, Uniform
from .protocol import Predictor, Predicts
from .video.map_folder import ClipMapFolder
from .video.priors import Centre, MeanMap
from .video.stills import STILLS

PRIORS: dict[str, Callable[[Prior], Predictor]] = {
    "uniform": lambda _: Uniform(),
    "equator": Prior.along_equator,
    "front-centre": lambda prior: prior,
}
UNTRAINED: dict[str, Callable[[], Predictor]] = {**CLASSIC}  # built-in models that need no data
SIMULATED = "SIMULATED.txt"  # in a folder of maps that stem from simulated viewers
SHIPPED = {"default": resources.FOLDER / "weights" / "default"}  # runs that come with SalScope


@dataclass(frozen=True)
class Family:
    """The predictors for one kind of stimulus."""

    prior: type[Prior] | type[MeanMap]
    priors: Mapping[str, Callable[[Any], Predicts[Any, Any]]]  # each is made of a fitted `prior`
    untrained: Mapping[str, Callable[[], Predicts[Any, Any]]]
    shipped: Mapping[str, Path]
    map_folder: Callable[[Path], Predicts[Any, Any]]

    @property
    def names(self) -> list[str]:
        return [*self.shipped, *self.untrained, *self.priors]


FAMILIES: dict[Kind, Family] = {
    "panorama": Family(Prior, PRIORS, UNTRAINED, SHIPPED, MapFolder),
    "clip": Family(
        MeanMap,
        {"centre": lambda _: Centre(), "mean-map": lambda prior: prior},
        STILLS,
        {"default": resources.FOLDER / "weights" / "video-plus"},
        ClipMapFolder,
    ),
}


@dataclass(frozen=True)
class Model:
    """A predictor, with what must be known to score it fairly."""

    name: str
    predictor: Predicts[Any, Any]  # a `Predictor` or a `ClipPredictor`
    trained_on: Sequence[Fingerprint] = ()  # validation scenes too
    prior: Prior | MeanMap | None = None  # of its training scenes
    simulated: bool = False  # whether it learned from simulated viewers


def load_model(name_or_folder: str | PathLike[str], kind: Kind = "panorama") -> Model:
    name, family = str(name_or_folder), FAMILIES[kind]
    if name in family.priors:
        return Model(name, family.priors[name](family.prior.generic()))
    if name in family.untrained:
        return Model(name, family.untrained[name]())
    if name in family.shipped:
        return replace(load_model(family.shipped[name], kind), name=name)
    if name in TRAINABLE and not Path(name).is_dir():
        raise SalScopeError(
            f"{name} must be trained first. Give the folder of a run, or evaluate with --folds."
        )
    if not Path(name).is_dir():
        known = f"for {kind}s: {listed(family.names, most=20)}"
        raise SalScopeError(f"{name} is neither a run folder nor a built-in model ({known}).")
    if not is_run(name):
        folder = Path(name)
        is_simulated = (folder / SIMULATED).exists()
        return Model(folder.resolve().name, family.map_folder(folder), simulated=is_simulated)
    run = Run(name)
    run.settings.require_kind(kind, name)
    if is_flagged(run.folder):
        report("message", text=f"{name}: {WITHDRAWN_NOTICE}")
    return Model(run_title(run), run.predictor(), run.trained_on, run.prior, run.simulated)


def models_on_offer(study_folder: Path, kind: Kind = "panorama") -> dict[str, str]:
    """What `load_model` takes → its title: the study's own runs, then the built-in models."""
    runs = {str(run.folder): run_title(run) for run in runs_in(study_folder) if run.best}
    return runs | {name: name for name in FAMILIES[kind].names}
