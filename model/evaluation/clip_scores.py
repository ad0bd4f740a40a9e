"""Every metric for one clip, step by step, and how well its viewers explain each other."""

from dataclasses import dataclass

import numpy as np

from ...capture.arrays import Array
from ...capture.reporting import track
from ...capture.study.store import Study
from ..attention.clip_maps import (
    SCORING_WIDTH_PX,
    gaussians,
    step_times_s,
    summed_gaussians,
    under_way,
)
from ..attention.clip_scenes import ClipScene, require_clip_scenes
from ..attention.fixations import Fixations
from ..metrics.frames import chi_squared, frame_auc, frame_cc
from .scores import Scores, mean_of

CLIP_HEADINGS = {"one_minus_chi2": "1 − χ²", "auc": "AUC", "cc": "CC"}
HALVINGS = 10  # N of the paper's equation 1

Curves = dict[str, Array]  # metric → its value at each step


@dataclass(frozen=True, eq=False)
class ClipTruth:
    """What a clip's predictions are held against: at each step, the fixations under way."""

    size_px: tuple[int, int]  # of the maps that are scored
    shares: list[Array]  # their places, as shares of width and height
    viewers: list[Array]  # and whose each one is
    viewer_count: int

    @classmethod
    def of(cls, scene: ClipScene) -> "ClipTruth":
        parts = list(scene.viewers().values())
        pooled = Fixations.joined(parts)
        owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        shares = pooled.points / scene.clip.size_px
        steps = list(under_way(pooled, step_times_s(scene.clip)))
        steps[0] = steps[0][:0]  # as the clip appears, nobody has yet seen it
        size_px = scene.clip.size_at(SCORING_WIDTH_PX)
        return cls(size_px, [shares[at] for at in steps], [owners[at] for at in steps], len(parts))

    def curves(self, maps: Array) -> Curves:
        """Scores over time, of one map for each step."""
        rows = [
            _scores(predicted[None], summed_gaussians(shares, self.size_px)[None], [shares])
            for predicted, shares in zip(maps, self.shares, strict=True)
        ]
        return _curves(rows)

    def human_curves(self, seed: int = 0) -> Curves:
        """Half the viewers as a prediction of the others. Its 1 − χ² is Q, equation 1."""
        rng = np.random.default_rng(seed)
        halves = np.array([rng.permutation(self.viewer_count) % 2 == 0 for _ in range(HALVINGS)])
        rows = []
        for shares, viewers in zip(self.shares, self.viewers, strict=True):
            mine, spots = halves[:, viewers], gaussians(shares, self.size_px)
            predicted, truth = np.tensordot([mine, ~mine], spots, 1)
            rows.append(_scores(predicted, truth, [shares[~each] for each in mine]))
        return _curves(rows)


def means(curves: Curves) -> Scores:
    """Over the steps at which somebody fixates."""
    return {metric: mean_of(values.tolist()) for metric, values in curves.items()}


def homogeneity(study: Study, seed: int = 0) -> dict[str, float]:
    """Each clip's Q: 1 if all look at one place, and NaN with fewer than two viewers."""
    return {
        scene.name: means(ClipTruth.of(scene).human_curves(seed))["one_minus_chi2"]
        for scene in track(require_clip_scenes(study), "Comparing viewers")
    }


def _scores(predicted: Array, truth: Array, shares: list[Array]) -> list[float]:
    """Each metric's mean over pairs of maps. `shares` are the fixations of each true map."""
    aucs = list(map(frame_auc, predicted, shares))
    likenesses, ccs = 1 - chi_squared(predicted, truth), frame_cc(predicted, truth)
    return [mean_of(each) for each in (likenesses.tolist(), aucs, ccs.tolist())]


def _curves(rows: list[list[float]]) -> Curves:
    return dict(zip(CLIP_HEADINGS, np.transpose(rows), strict=True))
