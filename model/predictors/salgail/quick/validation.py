"""Cross-validation within the training scenes: whether to trust the agents, and how far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .....capture.arrays import Array
from .....capture.stimuli.fingerprint import Fingerprint
from ....attention.scenes import Scene
from ....metrics.maps import cc
from ..predictor import blended
from .networks import FOLDS

PRIOR_WEIGHTS = np.arange(1, 20) / 20  # never 0: somebody may look where no agent stays
FEWEST_SCENES = 3
LEAST_GAIN = 0.005


def folds_of(scenes: Sequence[Scene]) -> list[int]:
    """Dealt out in turn. Copies of a picture, and the frames of a video, stay together."""
    pictures: list[Fingerprint] = []
    folds = []
    for scene in scenes:
        number = scene.fingerprint.find_in(pictures)
        if number is None:
            number = len(pictures)
            pictures.append(scene.fingerprint)
        folds.append(number % FOLDS)
    return folds


@dataclass(frozen=True)
class Verdict:
    prior_weight: float  # 1 unless the agents beat the prior
    gain: float  # in CC over the prior, on scenes that were left out
    scenes: int

    @classmethod
    def of(cls, maps: Sequence[tuple[Array, Array, Array]]) -> "Verdict":
        """From each scene's map by agents who never saw it, by a prior that never did, and true.

        A scene's gain counts at the weight that is best for the others. The mean gain must
        exceed its standard error.
        """
        if len(maps) < FEWEST_SCENES:
            return cls(1.0, 0.0, len(maps))
        scores = np.nan_to_num(
            [
                [cc(blended(own, prior, weight), truth) for weight in (*PRIOR_WEIGHTS, 1)]
                for own, prior, truth in maps
            ]
        )
        gains = scores[:, :-1] - scores[:, -1:]
        fair = gains[np.arange(len(gains)), (gains.sum(0) - gains).argmax(1)]
        wins = fair.mean() > max(LEAST_GAIN, fair.std(ddof=1) / len(fair) ** 0.5)
        weight = PRIOR_WEIGHTS[gains.sum(0).argmax()] if wins else 1
        return cls(float(weight), float(fair.mean()), len(maps))

    def __str__(self) -> str:
        if self.scenes < FEWEST_SCENES:
            return (
                f"Cross-validation needs {FEWEST_SCENES} scenes, not all of one picture, so this "
                "run predicts the prior. Record or import more."
            )
        found = f"Cross-validated on {self.scenes} scenes, CC over the prior is {self.gain:+.3f}."
        if self.prior_weight < 1:
            return f"{found} The front-centre map gets a weight of {self.prior_weight:g}."
        return f"{found} That is no clear gain, so this run predicts the prior."
