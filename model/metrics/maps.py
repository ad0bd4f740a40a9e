"""Scores of a predicted map. Each is NaN where it is undefined, and none changes its inputs.

Maps are densities per area. `areas` (height × 1) is the share of the surface that a pixel of each
row covers. Without it, a 2:1 map is taken for the sphere, and any other for a flat picture.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import solid_angle_shares
from ..attention.fixations import Fixations

EPSILON = 2.2e-16
BLOCK_PX = 1 << 16
MOST_SEARCHED_PX = 1 << 13  # a larger map's values are counted by level
MOST_LEVELS = 1 << 17


def equal_areas(density: Array) -> Array:
    """Counts all pixels alike, as most papers do on the sphere too."""
    return np.full((len(density), 1), 1 / density.size)


def cc(prediction: Array, truth: Array, areas: Array | None = None) -> float:
    """Pearson's correlation."""
    areas = _areas_by_shape(truth) if areas is None else areas
    if _is_constant(prediction) or _is_constant(truth):
        return np.nan
    p_mean, g_mean = _mean(prediction, areas), _mean(truth, areas)
    products = np.zeros(3)
    for weights, p, g in _blocks(areas, prediction, truth):
        p, g = p - p_mean, g - g_mean
        products += np.stack([np.vecdot(p, g), np.vecdot(p, p), np.vecdot(g, g)]) @ weights
    return float(products[0] / np.sqrt(products[1] * products[2]))


def kl(prediction: Array, truth: Array, areas: Array | None = None) -> float:
    """Kullback–Leibler divergence of the prediction from the truth, in nats. Lower is better."""
    areas = _areas_by_shape(truth) if areas is None else areas
    totals = [_mean(each, areas) or np.nan for each in (prediction, truth)]
    divergence = 0.0
    for weights, p, g in _blocks(areas, prediction, truth):
        p_scales, g_scales = ((weights / total).astype(np.float32) for total in totals)
        # ε + g/(p + ε) on the pixels' masses, with each row's factors gathered and applied once.
        ratios = g / (p + (EPSILON / p_scales)[:, None])
        ratios *= totals[0] / totals[1]
        ratios += EPSILON
        divergence += float(np.vecdot(g, np.log(ratios, out=ratios)) @ g_scales)
    return divergence


def sim(prediction: Array, truth: Array, areas: Array | None = None) -> float:
    """The mass that both maps share."""
    areas = _areas_by_shape(truth) if areas is None else areas
    p_total, g_total = (_mean(each, areas) or np.nan for each in (prediction, truth))
    ones, scale = np.ones(truth.shape[1], np.float32), p_total / g_total
    blocks = _blocks(areas, prediction, truth)
    return (
        sum(float(np.minimum(p, g * scale) @ ones @ weights) for weights, p, g in blocks) / p_total
    )


def nss(prediction: Array, fixations: Fixations, areas: Array | None = None) -> float:
    """The prediction at the fixations, in standard deviations above its mean."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    if _is_constant(prediction):
        return np.nan
    mean = _mean(prediction, areas)
    variance = sum(
        np.vecdot(c := p - mean, c) @ weights for weights, p in _blocks(areas, prediction)
    )
    return (_time_mean(_at(prediction, fixations), fixations) - mean) / float(np.sqrt(variance))


def auc_judd(prediction: Array, fixations: Fixations, areas: Array | None = None) -> float:
    """Area under the ROC curve of fixations against the whole picture, cut at fixated values."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    if not fixations.weights.any():
        return np.nan
    fixated = _at(prediction, fixations)
    level_of: Callable[..., Any] = partial(np.unique(fixated).searchsorted, side="right")
    if prediction.size > MOST_SEARCHED_PX:
        level_of = _levels(fixated, prediction.min())
    seconds = np.bincount(level_of(fixated), fixations.weights, minlength=2)
    covered = np.zeros(len(seconds))
    for weights, p in _blocks(areas, prediction):
        np.add.at(covered, level_of(p).ravel(), weights.repeat(p.shape[1]))
    cuts = np.flatnonzero(seconds > 0)
    hits = np.cumsum(seconds[cuts][::-1])
    false_alarms = np.cumsum(np.add.reduceat(covered, cuts)[::-1]) / covered.sum()
    return float(np.trapezoid(np.r_[0, hits / hits[-1], 1], np.r_[0, false_alarms, 1]))


def shuffled_auc(prediction: Array, fixations: Fixations, elsewhere: Fixations) -> float:
    """How often a fixation outranks one made on other stimuli. Ties count half."""
    if not len(elsewhere):
        return np.nan
    below, at_most = _share_below(
        _at(prediction, elsewhere), elsewhere.weights, _at(prediction, fixations)
    )
    return _time_mean((below + at_most) / 2, fixations)


def information_gain(
    prediction: Array, fixations: Fixations, baseline: Array, areas: Array | None = None
) -> float:
    """Bits per fixation that the prediction gains over a baseline of the same size."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    width = prediction.shape[1]
    pixels = fixations.pixel_numbers(width)
    sizes = areas[pixels // width, 0]
    p, b = (m.take(pixels) * sizes / (_mean(m, areas) or np.nan) for m in (prediction, baseline))
    return _time_mean(np.log2(EPSILON + p) - np.log2(EPSILON + b), fixations)


def auc(prediction: Array, fixations: Fixations) -> float:
    """How often the map is higher at a fixation than at a random place. Ties count half."""
    width = prediction.shape[1]
    if not (len(fixations) and prediction.any()):
        return np.nan
    areas = fixations.surface.pixel_areas(width).repeat(width)
    below, at_most = _share_below(prediction.ravel(), areas, _at(prediction, fixations))
    return _time_mean((below + at_most) / 2, fixations)


def chi_squared(one: Array, other: Array, areas: Array | None = None) -> Array:
    """½ Σ (a − b)²/(a + b) of the masses of maps, … × height × width: 0 if equal, 1 if disjoint."""
    rows = (_areas_by_shape(one) if areas is None else areas)[:, 0].astype(np.float32)
    ones = np.ones(one.shape[-1], np.float32)
    with np.errstate(invalid="ignore"):
        a, b = (each / (each @ ones @ rows)[..., None, None] for each in (one, other))
    return np.asarray(((a - b) ** 2 / np.maximum(a + b, 1e-30)) @ ones @ rows / 2)


def _areas_by_shape(density: Array) -> Array:
    height, width = density.shape[-2:]
    return (
        solid_angle_shares(width)
        if width == 2 * height
        else np.full((height, 1), 1 / (height * width))
    )


def _is_constant(values: Array) -> bool:
    step = max(1, BLOCK_PX // 16 // values.shape[1])
    return not any(
        (values[row : row + step] != values[0, 0]).any() for row in range(0, len(values), step)
    )


def _mean(values: Array, areas: Array) -> float:
    width = values.shape[1]
    return float(values @ np.ones(width, np.float32) @ areas[:, 0])


def _blocks(areas: Array, *maps: Array) -> Iterator[list[Array]]:
    """The rows' weights and the maps, a few rows at a time, so that work stays in the cache."""
    height, width = maps[0].shape
    whole, step = (areas[:, 0], *maps), max(1, BLOCK_PX // width)
    return ([each[row : row + step] for each in whole] for row in range(0, height, step))


def _levels(fixated: Array, lowest: float) -> Callable[[Array], Array]:
    """Whole numbers that rise with a map's values, so that counting can take the place of sorting.

    They divide the fixated range on a log scale, which a float's bits are. Over four powers of ten,
    values within 1e-4 of each other may tie.
    """

    def bits(values: Array) -> Array:
        return np.asarray(np.subtract(values, lowest, dtype=np.float32).view(np.int32))

    some = bits(fixated)
    high = max(1, int(some.max()))
    low = int(some.min(where=some > 0, initial=high))
    shift = ((high - low) // MOST_LEVELS).bit_length()
    below = low - (1 << shift)  # level 0, which takes all that is lower
    return lambda values: ((bits(values).clip(below, high) - below) >> shift).astype(np.intp)


def _at(values: Array, fixations: Fixations) -> Array:
    """The value of the pixel that each fixation lies in."""
    return values.take(fixations.pixel_numbers(values.shape[1]))


def _time_mean(values: Array, fixations: Fixations) -> float:
    return float(np.average(values, weights=fixations.weights)) if len(fixations) else np.nan


def _share_below(values: Array, weights: Array, thresholds: Array) -> tuple[Array, Array]:
    """The weighted share of the values under each threshold, and of those at most as large."""
    order = np.argsort(values)
    ranked = values[order]
    shares = np.concatenate([[0], np.cumsum(weights[order], dtype=np.float64)])
    shares /= shares[-1]
    return shares[ranked.searchsorted(thresholds)], shares[ranked.searchsorted(thresholds, "right")]
