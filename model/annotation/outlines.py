"""The outline of the object at a point of a picture.

GrabCut separates the point from its surroundings at several sizes. The cut wins whose colours
differ most from what lies around it, along the strongest edges.
"""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array, Pixels
from ...capture.errors import SalScopeError
from ...capture.stimuli.playback import still
from ...capture.study.regions import stimulus_named
from ...capture.study.store import Study
from ...capture.surfaces.surface import Surface
from .close_ups import Patch, Pyramid, span_of
from .palettes import colour_bins, kinship, palette

SIDE_PX = 96
REACHES = 0.04 * 1.5 ** np.arange(8)  # of the close-ups, as shares of the picture's shorter side
WIDEST_PX = 4096
MOST_CORNERS = 24
SIZE_POWER = 0.15  # a whole goes before its parts
_FROM_MIDDLE = np.hypot(*(np.indices((SIDE_PX, SIDE_PX)) + 0.5) * (2 / SIDE_PX) - 1)


def propose_outline(
    study: Study, stimulus: str, point: ArrayLike, at_s: float = 0, within: float | None = None
) -> Array:
    """The corners of a polygon around the object at this point, in the stimulus's own unit.

    If it takes too much or too little, give `within`: how far from the point the object reaches.
    """
    medium = stimulus_named(study, stimulus).medium
    if medium.is_moving and not 0 <= at_s <= medium.duration_s:
        raise SalScopeError(
            f"{stimulus} has no frame at {at_s:g} s: it lasts {medium.duration_s:.2f} s."
        )
    return outline_at(still(medium, WIDEST_PX, at_s), medium.surface, point, within)


def outline_at(
    pixels: Pixels, surface: Surface, point: ArrayLike, within: float | None = None
) -> Array:
    centre, frame = np.asarray(point, float), Pyramid(pixels)
    if not (np.isfinite(centre).all() and (np.abs(surface.to_places(centre) - 0.5) <= 0.5).all()):
        raise SalScopeError("The point {:g},{:g} is not on the picture.".format(*centre))
    if within is not None and not 0 < within <= span_of(surface).max():
        raise SalScopeError(f"An object cannot reach {within:g}{surface.unit_sign} from a point.")
    reaches = REACHES * span_of(surface).min() if within is None else [1.25 * within]
    cuts = []
    for reach in reaches:
        patch = Patch(surface, centre, np.full(2, reach))
        close_up, is_shown = frame.close_up(patch, SIDE_PX), surface.contains(patch.grid(SIDE_PX))
        for seed in (0.3, 0.6) if within is None else (0.8,):
            mask = _cut(close_up, is_shown, seed, 0.95 if within is None else 0.85)
            if (merit := _merit(close_up, mask, is_shown)) > 0:
                cuts.append((merit * (reach * np.sqrt(mask.sum())) ** SIZE_POWER, mask, patch))
    if not cuts:
        raise SalScopeError(
            "Nothing there stands out from its surroundings. Try the middle of the object, "
            "or draw its outline."
        )
    _, mask, patch = max(cuts, key=lambda each: each[0])
    return patch.to_points(_corners(mask)).round(3)


def _cut(pixels: Pixels, is_shown: Array, seed: float, rim: float) -> Array:
    """The part around the middle, without holes. `seed` and `rim` are shares of the reach."""
    labels = np.where(seed > _FROM_MIDDLE, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[(rim < _FROM_MIDDLE) | ~is_shown] = cv2.GC_BGD
    labels[_FROM_MIDDLE < 0.05] = cv2.GC_FGD
    cv2.setRNGSeed(0)  # its colour clusters start at random
    background, foreground = np.zeros((2, 1, 65))
    cv2.grabCut(pixels, labels, (0, 0, 0, 0), background, foreground, 3, cv2.GC_INIT_WITH_MASK)
    mask = cv2.morphologyEx(labels & 1, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    middle = (SIDE_PX // 2, SIDE_PX // 2)
    around = [each for each in contours if cv2.pointPolygonTest(each, middle, False) >= 0]
    return np.asarray(cv2.drawContours(np.zeros_like(mask), around, -1, (1,), cv2.FILLED))


def _merit(pixels: Pixels, mask: Array, is_shown: Array) -> float:
    if mask.sum() < 60:
        return 0
    around = (cv2.dilate(mask, np.ones((13, 13), np.uint8)) - mask) * is_shown
    bins = colour_bins(pixels)
    unlikeness = 1 - kinship(palette(bins, mask, 0.4), palette(bins, around, 0.4))
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)
    steps = cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    rim = (mask - cv2.erode(mask, np.ones((3, 3), np.uint8))).astype(bool)
    edge = np.percentile(np.linalg.norm(steps[rim], axis=-1), 25)
    is_cut_short = (_FROM_MIDDLE[rim] > 0.9).mean()
    return float(unlikeness * np.sqrt(edge) * max(1 - 4 * is_cut_short, 0.05))


def _corners(mask: Array) -> Array:
    """As spots of its patch."""
    fine = cv2.resize(mask * 255, None, fx=4, fy=4, interpolation=cv2.INTER_LINEAR) // 128
    contours, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    contour = max(contours, key=len)
    tolerance_px = 0.02 * np.sqrt(fine.sum())
    while len(corners := cv2.approxPolyDP(contour, tolerance_px, True)) > MOST_CORNERS:
        tolerance_px *= 1.2
    return np.asarray((corners[:, 0] + 0.5) * (2 / len(fine)) - 1)
