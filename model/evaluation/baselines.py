"""What a scene's scores are held against. It depends on the study alone, and on no model."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike

import numpy as np

from ...capture.arrays import Array
from ...capture.reporting import track
from ..attention.fixations import Fixations
from ..attention.scenes import Scene
from ..predictors.catalog import Model, load_model, prior_model
from ..predictors.priors import FITTED, PRIORS, Prior

FEWEST_FOR_MEAN_MAP = 25  # a mean of fewer photos' maps scores below the centre, on OSIE


class Baselines:
    """Of a scene's peers: the scenes on its surface that show another picture."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes

    def source(self) -> str:
        """What the priors are fitted on, in words."""
        if len(self._with_copies(self._scenes[0])) == len(self._scenes):
            return "a rule of thumb, as the study has only one stimulus"
        return "the study's other stimuli"

    def names_for(self, scene: Scene) -> Sequence[str]:
        """Of the priors that its gains may be over, from the best."""
        peers = sum(each.surface.name == scene.surface.name for each in self._scenes) - 1
        names = scene.conventions.baselines
        return [name for name in names if name != "mean-map" or peers >= FEWEST_FOR_MEAN_MAP]

    def prior(self, scene: Scene) -> Prior:
        fitted = FITTED[scene.surface.name]
        own = sum(fitted.of_scene(each).shares.astype(float) for each in self._with_copies(scene))
        shares = _less(self._totals[scene.surface.name][0], np.asarray(own))
        return fitted(shares) if shares.any() else fitted.generic()

    def elsewhere(self, scene: Scene, own: Fixations) -> Fixations:
        """Where people look on the other stimuli, laid on this one."""
        shares = _less(self._totals[scene.surface.name][1], own.shares())
        return Fixations.of_cells(shares, scene.surface).by_pixel(scene.scoring_width_px)

    @cached_property
    def _totals(self) -> dict[str, list[Array]]:
        """By surface: the sums of all scenes' priors, and of their fixations' shares."""
        totals: dict[str, list[Array]] = {}
        for stored in track(self._scenes, "Reading trials"):
            scene, name = stored.in_memory(), stored.surface.name
            parts = FITTED[name].of_scene(scene).shares, scene.fixations().shares()
            sums = totals.setdefault(name, [np.zeros(each.shape) for each in parts])
            for total, part in zip(sums, parts, strict=True):
                total += part
        return totals

    def _with_copies(self, scene: Scene) -> list[Scene]:
        others = [
            s for s in self._scenes if s.name != scene.name and s.surface.name == scene.surface.name
        ]
        found = [scene]
        while (at := scene.fingerprint.find_in(each.fingerprint for each in others)) is not None:
            found.append(others.pop(at))
        return found


def models_for(
    scenes: Sequence[Scene], names: Sequence[str | PathLike[str]]
) -> Callable[[Scene], list[Model]]:
    """The models that take each of a study's scenes. Priors are as `evaluate` fits them."""
    models, baselines = {str(name): load_model(name) for name in names}, Baselines(scenes)

    def of(scene: Scene) -> list[Model]:
        return [
            prior_model(name, baselines.prior(scene)) if name in PRIORS else model
            for name, model in models.items()
            if model.predictor.takes(scene.kind)
            and (name not in PRIORS or PRIORS[name][0] == scene.surface.name)
        ]

    return of


def _less(total: Array, part: Array) -> Array:
    """A sum of shares without one of its parts, and without the rounding that this leaves."""
    rest = np.asarray(total - part)
    return np.where(rest > 1e-5 * part, rest, 0)
