"""A modeller's own code as a predictor: an object, a function, a file or an entry point."""

import sys
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, explained, listed
from ...capture.stimuli.kinds import KINDS, Kind
from ...capture.stimuli.medium import Medium
from ..attention.conventions import MOST_OWN_WIDTH_PX, step_times_s
from .outside_maps import MapFacts, Scale, as_density
from .protocol import Prediction, Viewing

ENTRY_POINTS = "salscope.models"
STILLS: tuple[Kind, ...] = ("panorama", "photo")
HINT = "say so with OwnModel(model, {name}={value})"


@dataclass(frozen=True, eq=False)
class OwnModel:
    """Your model, with what its maps cannot say of themselves.

    `model` is a function from RGB pixels (height × width × 3, uint8) to a map of any size. Or it is
    an object with such a method named `log_density` or `saliency_map`, as in pysaliency. Or it has
    `predict(stimulus, viewing)`, which returns a map, a video's maps or a `Prediction`.
    """

    model: Any
    name: str = ""
    _: KW_ONLY
    scale: Scale = "density"
    stretched: bool = False  # its maps have a shape of their own, such as a square
    kinds: Collection[Kind] = STILLS  # that it takes as they are; it is lifted to the others
    trained_on: Collection[str] = ()  # names of stimuli that it must not be scored on

    def __post_init__(self) -> None:
        ways = ("predict", "log_density", "saliency_map", "__call__")
        if not any(hasattr(self.model, each) for each in ways):
            raise SalScopeError(
                f"A {type(self.model).__name__} is no model. Give a function of pixels, or an "
                "object with predict, log_density or saliency_map."
            )
        if isinstance(self.trained_on, str):
            raise SalScopeError("trained_on must be a list of names.")
        if not self.kinds or not set(self.kinds) <= set(KINDS):
            raise SalScopeError(f"kinds must be a list of some of {listed(KINDS)}.")
        MapFacts(scale=self.scale, stretched=self.stretched)

    @property
    def title(self) -> str:
        return self.name or getattr(self.model, "__name__", type(self.model).__name__)

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        with explained(f"{self.title} failed on {stimulus.name}", Exception):
            if hasattr(self.model, "predict"):
                answer = self.model.predict(stimulus, viewing)
            else:
                answer = Prediction(self._of_pictures(stimulus))
        if not isinstance(answer, Prediction):
            answer = Prediction(answer if stimulus.is_moving else [answer])
        maps = self._checked(answer, stimulus, viewing.width_px)
        return Prediction(maps if stimulus.is_moving else list(maps), answer.traces)

    def _of_pictures(self, stimulus: Medium) -> Iterator[Array]:
        method = getattr(self.model, "log_density", getattr(self.model, "saliency_map", self.model))
        size_px = stimulus.size_at(min(stimulus.size_px[0], MOST_OWN_WIDTH_PX))
        frames = stimulus.frames(step_times_s(stimulus), size_px)
        return (method(frame.pixels.copy()) for frame in frames)

    def _checked(self, answer: Prediction, stimulus: Medium, width_px: int) -> Iterator[Array]:
        is_log = hasattr(self.model, "log_density") and not hasattr(self.model, "predict")
        facts = MapFacts(scale="log-density" if is_log else self.scale, stretched=self.stretched)
        count, due = 0, len(step_times_s(stimulus))
        with explained(f"Cannot use what {self.title} made of {stimulus.name}", Exception):
            for count, each in enumerate(answer.maps, 1):
                if count > due:
                    break
                values = each.detach().cpu().float() if hasattr(each, "detach") else each
                yield as_density(np.asarray(values).squeeze(), stimulus, width_px, facts, HINT)
            if count != due:
                raise ValueError(f"it must give {due} maps, one for every 1/3 s")


@cache
def installed_models() -> dict[str, EntryPoint]:
    """Found without running any of their code."""
    return {each.name: each for each in entry_points(group=ENTRY_POINTS)}


def is_code(name: str) -> bool:
    """Whether it stands for `FILE.py`, `FILE.py:NAME` or an installed model."""
    return name in installed_models() or _file_and_name(name) is not None


def load_code(name: str) -> OwnModel:
    """It runs that code. A file's model is called `model`, unless it is named."""
    with explained(f"Cannot load the model {name}", Exception):
        if place := _file_and_name(name):
            found = _from_file(*place)
            title = place[0].stem if place[1] == "model" else place[1]
        else:
            found, title = installed_models()[name].load(), name
        return as_own_model(found, title)


def as_own_model(model: Any, name: str = "") -> OwnModel:
    """A class is made without arguments."""
    model = model() if isinstance(model, type) else model
    own = model if isinstance(model, OwnModel) else OwnModel(model)
    return replace(own, name=own.name or name)


def _file_and_name(name: str) -> tuple[Path, str] | None:
    file, _, member = name.rpartition(":")
    if file.lower().endswith(".py"):
        return Path(file), member
    return (Path(name), "model") if name.lower().endswith(".py") else None


def _from_file(path: Path, name: str) -> Any:
    sys.path.append(str(path.resolve().parent))  # for the modules beside it
    members = run_path(str(path))
    if name not in members:
        raise ValueError(f"it defines no `{name}`. Name the model after a colon: {path.name}:NAME")
    return members[name]
