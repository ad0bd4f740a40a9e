"""What a scene's scores are held against. It depends on the study alone, and on no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import prod

import numpy as np

from ...capture.arrays import Array
from ...capture.parallel import spread
from ...capture.surfaces.surface import Size, SurfaceName
from ..attention.fixations import GRID_CELLS, Fixations
from ..attention.scenes import Scene
from ..predictors.catalog import Model, ModelSource, by_name, load_model, prior_model
from ..predictors.priors import FITTED, PRIORS, Prior
from ..predictors.protocol import Viewing
from .variants import Variant, fixations_of, is_like_pysaliency, width_px_of

FEWEST_FOR_MEAN_MAP = 25  # a mean of fewer photos' maps scores below the centre, on OSIE
MOST_KEPT_FIXATIONS = 10_000_000  # 32 bytes each; those of further scenes are found again


@dataclass(frozen=True, eq=False)
class Audience:
    """All that scoring needs of a scene's viewers. It is far smaller than their traces."""

    fixations: Fixations
    people: int
    viewing: Viewing
    prior: Prior  # of this scene alone

    @classmethod
    def of(cls, scene: Scene, variant: Variant) -> "Audience":
        scene, width_px = scene.in_memory(), width_px_of(scene, variant)
        fixations = fixations_of(scene, variant, width_px)
        prior = FITTED[scene.surface.name].of_fixations(scene, fixations).coarsened(scene.sigma)
        return cls(fixations, len(scene.by_person()), Viewing.like(scene, width_px), prior)


@dataclass
class _Totals:
    """Over the scenes of one surface."""

    cells: Size
    priors: Array = field(default_factory=lambda: np.zeros(()))
    shares: Array = field(default_factory=lambda: np.zeros(()))


class Baselines:
    """Of a scene's peers: the scenes on its surface that show another picture."""

    def __init__(self, scenes: Sequence[Scene], variant: Variant = "duration") -> None:
        self._scenes, self._variant = scenes, variant
        self._peers: dict[SurfaceName, list[Scene]] = {}
        for scene in scenes:
            self._peers.setdefault(scene.surface.name, []).append(scene)
        self._audiences: dict[str, Audience] = {}
        self._priors: dict[str, Array] = {}

    def source(self) -> str:
        """What the priors are fitted on, in words."""
        if len(self._with_copies(self._scenes[0])) == len(self._scenes):
            return "a rule of thumb, as the study has only one stimulus"
        return "the study's other stimuli"

    def names_for(self, scene: Scene) -> Sequence[str]:
        """Of the priors that a still's gains may be over, from the best."""
        peers = len(self._peers[scene.surface.name]) - 1
        names = scene.conventions.baselines
        return [name for name in names if name != "mean-map" or peers >= FEWEST_FOR_MEAN_MAP]

    def audience(self, scene: Scene) -> Audience:
        _ = self._totals
        return self._audiences.get(scene.name) or Audience.of(scene, self._variant)

    def prior(self, scene: Scene) -> Prior:
        total = self._totals[scene.surface.name].priors
        own = sum(self._priors[each.name].astype(float) for each in self._with_copies(scene))
        return _fitted(scene.surface.name, _less(total, np.asarray(own)))

    def priors_of(self, training: Sequence[Scene]) -> Callable[[Scene], Prior]:
        """Fitted on these scenes alone."""
        _, priors = self._totals, {}
        for surface in self._peers:
            own = (self._priors[each.name] for each in training if each.surface.name == surface)
            priors[surface] = _fitted(surface, np.asarray(sum(own, np.zeros((1, 1)))))
        return lambda scene: priors[scene.surface.name]

    def elsewhere(self, scene: Scene, own: Fixations) -> Fixations:
        """Where people look on the other stimuli, laid on this one."""
        if is_like_pysaliency(scene, self._variant):  # every fixation alike, and at its pixel
            places, names = self._places_on_photos
            points = scene.surface.to_points(places[names != scene.name])
            return Fixations(points, np.zeros(len(points)), np.ones(len(points)), scene.surface)
        totals = self._totals[scene.surface.name]
        cells = Fixations.of_cells(_less(totals.shares, own.shares(totals.cells)), scene.surface)
        return cells.by_pixel(scene.scoring_width_px) if totals.cells == GRID_CELLS else cells

    @cached_property
    def _totals(self) -> dict[SurfaceName, _Totals]:
        """The one pass through all trials."""
        totals = {name: _Totals(_cells_for(peers)) for name, peers in self._peers.items()}
        work, kept = partial(Audience.of, variant=self._variant), 0
        audiences = spread(work, self._scenes, "Reading trials", lambda scene: scene.in_memory())
        for scene, audience in zip(self._scenes, audiences, strict=True):
            total = totals[scene.surface.name]
            total.priors = total.priors + audience.prior.shares.astype(float)
            total.shares = total.shares + audience.fixations.shares(total.cells).astype(float)
            self._priors[scene.name] = audience.prior.shares
            if (kept := kept + len(audience.fixations)) <= MOST_KEPT_FIXATIONS:
                self._audiences[scene.name] = audience
        return totals

    @cached_property
    def _places_on_photos(self) -> tuple[Array, Array]:
        """Of every fixation, with its photo's name."""
        photos = [each for each in self._scenes if each.kind == "photo"]
        places = [s.surface.to_places(self.audience(s).fixations.points) for s in photos]
        names = np.array([each.name for each in photos], object)
        return np.concatenate(places), names.repeat([len(each) for each in places])

    def _with_copies(self, scene: Scene) -> list[Scene]:
        others = [each for each in self._peers[scene.surface.name] if each.name != scene.name]
        found = [scene]
        while (at := scene.fingerprint.find_in(each.fingerprint for each in others)) is not None:
            found.append(others.pop(at))
        return found


def models_for(
    scenes: Sequence[Scene], names: Sequence[ModelSource]
) -> Callable[[Scene], list[Model]]:
    """The models that take each of a study's scenes. Priors are as `evaluate` fits them."""
    models = {name: load_model(source) for name, source in by_name(names).items()}
    baselines = Baselines(scenes)

    def of(scene: Scene) -> list[Model]:
        return [
            prior_model(name, baselines.prior(scene)) if name in PRIORS else model
            for name, model in models.items()
            if model.predictor.takes(scene.kind)
            and (name not in PRIORS or PRIORS[name][0] == scene.surface.name)
        ]

    return of


def _cells_for(peers: Sequence[Scene]) -> Size:
    """The pixels of the scored maps, if all have the same few."""
    size, *others = {each.surface.size_at(each.scoring_width_px) for each in peers}
    return GRID_CELLS if others or prod(size) > prod(GRID_CELLS) else size


def _fitted(surface: SurfaceName, shares: Array) -> Prior:
    return FITTED[surface](shares) if shares.any() else FITTED[surface].generic()


def _less(total: Array, part: Array) -> Array:
    """A sum of shares without one of its parts, and without the rounding that this leaves."""
    rest = np.asarray(total - part)
    return np.where(rest > 1e-5 * part, rest, 0)
