"""The training scenes as the agents see them, divided into folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from .....capture.reporting import track
from .....capture.surfaces.sphere import SPHERE
from ....attention.scenes import Scene
from ....training.learner import Check
from ...priors import FrontCentre
from ...protocol import Viewing
from .grid import COLUMNS
from .looks import BLUR_DEG, looks_of
from .networks import FOLDS
from .taste import fitted_taste, moments_of
from .team import Team
from .validation import folds_of

MOST_STUDIED = 64  # scenes for the taste and the priors; more would hardly change them
MOST_CHECKED = 32  # of those, in cross-validation


class Scenery:
    def __init__(self, scenes: Sequence[Scene], team: Team, seed: int) -> None:
        """Also fits each of the team's tastes, without its fold."""
        self.folds = folds_of(scenes)
        numbers = range(len(scenes))
        # A study of one picture leaves nothing else to learn from, and nothing to check on.
        self._has_folds = any(self.folds)
        self.others = [
            [n for n in numbers if self.folds[n] != fold or not self._has_folds]
            for fold in range(FOLDS)
        ]
        sample = np.random.default_rng(seed).permutation(len(scenes))[:MOST_STUDIED].tolist()
        self._studied = {n: scenes[n].in_memory() for n in sample}
        looks = {n: looks_of(team.sight, scenes[n].medium) for n in track(sample, "Looking")}
        self._priors = []
        for fold, others in enumerate(self.others):
            own = {n: self._studied[n] for n in others if n in looks}
            self._priors.append(prior := FrontCentre.fit(own.values()))
            moments = [_moments(scene, looks[n], prior) for n, scene in own.items()]
            team.tastes[fold] = fitted_taste(torch.stack(moments))
        self.appeal = torch.stack(
            [
                team.appeal(looks[n] if n in looks else looks_of(team.sight, scenes[n].medium))
                for n in track(numbers, "Reading panoramas")
            ]
        )

    def checks(self) -> dict[int, Check]:
        """Scenes by their number, each with the prior of the other folds."""
        checks = {}
        for number, scene in list(self._studied.items())[: MOST_CHECKED * self._has_folds]:
            viewing = Viewing.like(scene, scene.scoring_width_px)
            prior = self._priors[self.folds[number]].map(SPHERE, viewing)
            checks[number] = Check(scene, viewing, scene.map(viewing.width_px), prior)
        return checks


def _moments(scene: Scene, looks: torch.Tensor, prior: FrontCentre) -> torch.Tensor:
    viewing = replace(Viewing.like(scene, COLUMNS), sigma_deg=BLUR_DEG)
    maps = scene.map(COLUMNS, BLUR_DEG), prior.map(SPHERE, viewing)
    return moments_of(looks, *(torch.tensor(each) for each in maps))
