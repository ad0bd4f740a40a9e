"""How well groups of one stimulus's viewers agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ...capture.arrays import Array
from ..metrics.maps import chi_squared
from .conventions import STEPS_PER_S
from .scenes import Scene

DRAWS = 20  # random pairs of groups, for each size
HALVINGS = 10  # N of the depth paper's equation 1
WIDEST_MAP_PX = 512
ENOUGH_RELIABILITY = 0.9
FEWEST_VIEWERS = 6  # the agreement of fewer is too much a matter of chance to go by


@dataclass(frozen=True, eq=False)
class Agreement:
    curves: Array  # CC of two groups, and of a group with random fixations: 2 × group sizes
    homogeneity: float | None  # Q: 1 − χ² between halves of the viewers

    @classmethod
    def of(cls, scene: Scene, fixations: int, rng: np.random.Generator) -> Self:
        """A group's map is the sum of its viewers', so their products serve all groups.

        A video's maps are compared over all its time, at moments that share no fixation time.
        """
        looks, surface = scene.fixations(), scene.surface
        people = np.flatnonzero(np.bincount(looks.owners))
        count, half = len(people), len(people) // 2
        width_px = min(scene.scoring_width_px, WIDEST_MAP_PX)
        areas = surface.pixel_areas(width_px).astype(np.float32)
        steps_s = scene.steps_s()
        stride = max(1, round(2 * scene.conventions.reach_s * STEPS_PER_S))
        time_s = steps_s[1::stride] if len(steps_s) > 1 else steps_s
        scattered = max(1, round(fixations / count / len(time_s)))

        orders = rng.permuted(np.tile(np.arange(count), (DRAWS, 1)), axis=1)
        members = np.eye(count + half, dtype=np.float32)
        halves = members[:count, :count][orders[:HALVINGS]]
        halves = np.stack([halves[:, ::2].sum(axis=1), halves[:, 1::2].sum(axis=1)])
        products, likenesses = np.zeros((count + half, count + half)), []
        for now in scene.moments(looks, time_s):
            owners = people.searchsorted(now.owners)
            order = np.argsort(owners, kind="stable")
            cuts = owners[order].searchsorted(np.arange(count + 1))
            points, each_weight = now.points.take(order, axis=0), now.weights[order]
            groups = [(points[a:b], each_weight[a:b]) for a, b in pairwise(cuts)]
            weights = np.append(np.bincount(owners, now.weights, count), np.ones(half))
            chance = surface.scattered(half * scattered, rng).reshape(half, scattered, 2)
            groups += [(each, np.ones(scattered)) for each in chance]
            maps = surface.densities(groups, scene.sigma, width_px)
            centred = ((maps - 1) * np.sqrt(areas)).reshape(len(maps), -1)
            products += centred @ centred.T * np.outer(weights, weights)
            shares = (weights[:count] / (weights[:count].sum() or 1)).astype(np.float32)
            one, other = np.tensordot(halves * shares, maps[:count], 1)
            likenesses += (1 - chi_squared(one, other, areas)).tolist()

        def cc(a: Array, b: Array) -> Array:
            ab, aa, bb = (((x @ products) * y).sum(axis=-1) for x, y in ((a, b), (a, a), (b, b)))
            return np.asarray((ab / np.sqrt(aa * bb).clip(1e-300)).mean(axis=0))

        one, other = (
            members[part].cumsum(axis=1) for part in (orders[:, :half], orders[:, -half:])
        )
        curves = np.stack([cc(one, other), cc(one, members[count:].cumsum(axis=0))])
        known = [each for each in likenesses if not np.isnan(each)]
        return cls(curves, float(np.mean(known)) if known else None)


def viewers_needed(curve: Sequence[float], reliability: float = ENOUGH_RELIABILITY) -> int | None:
    """The group size at which two groups agree this well, by their CC at the sizes from 1.

    Past the sizes measured, the Spearman–Brown formula extends the curve.
    """
    if len(curve) < FEWEST_VIEWERS // 2 or (last := curve[-1]) <= 0:
        return None
    reached = (size for size, cc in enumerate(curve, 1) if cc >= reliability)
    beyond = len(curve) * reliability * (1 - last) / (last * (1 - reliability))
    return next(reached, int(np.ceil(beyond)))
