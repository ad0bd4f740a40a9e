"""Whether two groups look differently at one stimulus. The unit is the participant."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.reporting import track
from ...capture.surfaces.surface import Surface
from ..attention.maps import fitted_to
from ..attention.scenes import Scene
from ..attention.selection import Selection
from .clusters import ClusterTest, cluster_test

PERMUTATIONS = 2000
LEVEL = 0.05
FEWEST_PEOPLE = 3  # in each group, or with both
WIDEST_PX = 256
MOST_TIMES = 120  # a longer video is tested in longer stretches


def p_text(p_value: float) -> str:
    """Never 0, as no test by permutations can give that."""
    return np.format_float_positional(
        p_value, 2 if p_value < 0.01 else 3, fractional=False, trim="-"
    )


@dataclass(frozen=True, eq=False)
class Difference:
    """The test of one stimulus."""

    surface: Surface
    edges_s: Array | None  # of a video's stretches of time
    test: ClusterTest
    counts: tuple[int, int]  # of people in each group
    paired: bool

    @property
    def p_value(self) -> float:
        """Of the strongest cluster, or 1."""
        return float(self.test.p_values.min(initial=1))

    def describe(self) -> str:
        test = "Paired cluster test" if self.paired else "Cluster test"
        if self.p_value > LEVEL:
            return f"{test}: no significant difference (p = {p_text(self.p_value)})"
        return f"{test}: outlined where they differ (p = {p_text(self.p_value)} on this stimulus)"

    def clusters(self) -> list[dict[str, Any]]:
        """The significant ones and the strongest, from the strongest."""
        labels, width_px = self.test.labels, self.test.labels.shape[-1]
        grid, areas = self.surface.pixel_grid(width_px), self.surface.pixel_areas(width_px)
        rows: list[dict[str, Any]] = []
        for number, (mass, p_value) in enumerate(
            zip(self.test.masses, self.test.p_values, strict=True), 1
        ):
            if p_value > LEVEL and rows:
                break
            times, *pixels = np.nonzero(labels == number)
            (centre,) = self.surface.centres(grid[*pixels], np.array([[0, len(times) - 1]]))
            row = {"p_value": float(p_value), "more_in": "first" if mass > 0 else "second"}
            row |= dict(zip(self.surface.columns, centre.round(1).tolist(), strict=True))
            row["area_share"] = float(((labels == number).any(axis=0) * areas).sum())
            if self.edges_s is not None:
                span_s = self.edges_s[[times.min(), times.max() + 1]].round(3).tolist()
                row |= dict(zip(("from_s", "to_s"), span_s, strict=True))
            rows.append(row)
        return rows

    def outlines(self, time_s: float | None = None) -> list[Array]:
        """Closed lines round the significant clusters: at that time of a video, or at any."""
        labels = self.test.labels
        if time_s is not None and self.edges_s is not None:
            at = self.edges_s.searchsorted(time_s, "right") - 1
            labels = labels[at : at + 1] if at >= 0 else labels[:0]
        lines = []
        for number in np.flatnonzero(self.test.p_values <= LEVEL) + 1:
            mask = (labels == number).any(axis=0).astype(np.float32)
            fine = cv2.GaussianBlur(cv2.resize(mask, None, fx=4, fy=4), (0, 0), 2) > 0.4
            contours, _ = cv2.findContours(
                fine.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
            )
            for contour in (np.concatenate([each, each[:1]])[:, 0] for each in contours):
                points = self.surface.to_points((contour + 0.5) / fine.shape[::-1])
                if self.surface.surrounds:  # a cluster does not end at the seam
                    points[contour[:, 0] % (fine.shape[1] - 1) == 0] = np.nan
                lines.append(points)
        return lines


class Shuffles:
    """Each person's random numbers. All stimuli share them, so that their tests go together."""

    def __init__(self, count: int = PERMUTATIONS, seed: int = 0) -> None:
        self._count, self._seed = count, seed
        self._keys: dict[str, Array] = {}

    def signs(self, people: Sequence[str], in_first: int | None) -> Array:
        """Labellings with the true one first: of groups, or without `in_first` of signs."""
        keys = np.column_stack([self._keys_of(name) for name in people])
        if in_first is None:
            return np.vstack([np.ones(len(people)), np.where(keys < 0.5, 1, -1)])
        ranks = np.vstack([np.arange(len(people)), keys.argsort(axis=1).argsort(axis=1)])
        return np.where(ranks < in_first, 1, -1)

    def _keys_of(self, name: str) -> Array:
        if name not in self._keys:
            rng = np.random.default_rng([self._seed, *hashlib.sha256(name.encode()).digest()])
            self._keys[name] = rng.random(self._count - 1)
        return self._keys[name]


def difference_on(
    scene: Scene, selection: Selection, shuffles: Shuffles | None = None
) -> Difference | None:
    """Between a selection's two groups. None if too few of them saw it."""
    edges_s = None
    if scene.is_moving:
        start_s, end_s = max(selection.start_s, 0), min(selection.end_s, scene.medium.duration_s)
        if start_s >= end_s:
            return None
        edges_s = np.linspace(start_s, end_s, np.clip(round(end_s - start_s), 1, MOST_TIMES) + 1)
    first, second = (maps_by_person(side.of(scene), edges_s) for side in selection.sides())
    return difference_of(first, second, scene.surface, edges_s, shuffles or Shuffles())


def maps_by_person(scene: Scene, edges_s: Array | None) -> dict[str, Array]:
    """Of those who fixated: times × height × width."""
    looks, names = scene.fixations(), list(scene.by_person())
    width_px = min(scene.scoring_width_px, WIDEST_PX)
    spans_s = (
        [(-np.inf, np.inf)] if edges_s is None else np.column_stack([edges_s[:-1], edges_s[1:]])
    )
    width_px = width_px if edges_s is None else max(width_px // 4 * 2, 64)
    maps = {}
    for owner in np.unique(looks.owners).tolist():
        own = looks[looks.owners == owner]
        parts = (own.between(start_s, end_s) for start_s, end_s in spans_s)
        groups = [(each.points, each.weights) for each in parts]
        maps[names[owner]] = scene.surface.densities(groups, scene.sigma, width_px)
    return maps


def pooled_difference(
    scenes: Sequence[Scene], selection: Selection, shuffles: Shuffles
) -> Difference | None:
    """Of each person's mean map over these scenes, for groups that saw different ones."""
    surface, width_px = scenes[0].surface, min(selection.of(scenes[0]).scoring_width_px, WIDEST_PX)
    if any(scene.surface.name != surface.name for scene in scenes):
        raise SalScopeError(
            "Maps of flat pictures and of the sphere cannot be pooled: use --stimulus."
        )
    sums: list[dict[str, Any]] = [defaultdict(float), defaultdict(float)]
    for stored in track(scenes, "Pooling"):
        scene = stored.in_memory()
        for total, side in zip(sums, selection.sides(), strict=True):
            for name, (own,) in maps_by_person(side.of(scene), None).items():
                total[name] += fitted_to(surface, own, width_px)
    first, second = ({n: surface.levelled(m)[None] for n, m in each.items()} for each in sums)
    return difference_of(first, second, surface, None, shuffles)


def difference_of(
    first: Mapping[str, Array],
    second: Mapping[str, Array],
    surface: Surface,
    edges_s: Array | None,
    shuffles: Shuffles,
) -> Difference | None:
    """Of `maps_by_person`. Paired if enough people are in both; else those few are left out."""
    both: Collection[str] = sorted(first.keys() & second.keys())
    if paired := len(both) >= FEWEST_PEOPLE:
        people, counts = list(both), (len(both), len(both))
        maps = [first[name] - second[name] for name in people]
    else:
        one, other = (sorted(each.keys() - {*both}) for each in (first, second))
        people, counts = one + other, (len(one), len(other))
        maps = [first[name] for name in one] + [second[name] for name in other]
    if min(counts) < FEWEST_PEOPLE:
        return None
    signs = shuffles.signs(people, None if paired else counts[0])
    areas = surface.pixel_areas(maps[0].shape[-1])
    test = cluster_test(np.array(maps), signs, areas, paired=paired, wraps=surface.surrounds)
    return Difference(surface, edges_s, test, counts, paired)
