"""Scores of a predicted map. Each is NaN where it is undefined, and none changes its inputs.

Maps are densities per area. `areas` (height × 1) is the share of the surface that a pixel of each
row covers. Without it, a 2:1 map is taken for the sphere, and any other for a flat picture.

One prediction can meet several truths at once, which is quicker: a stack of true maps, or fixations
with a row of weights for each. The score is then an array.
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

Score = Any  # a float, or an array of one for each truth


def equal_areas(density: Array) -> Array:
    """Counts all pixels alike, as most papers do on the sphere too."""
    height, width = density.shape[-2:]
    return np.full((height, 1), 1 / (height * width))


def cc(prediction: Array, truth: Array, areas: Array | None = None) -> Score:
    """Pearson's correlation."""
    areas = _areas_by_shape(truth) if areas is None else areas
    p_mean, g_mean = (_per_map(_mean(each, areas)) for each in (prediction, truth))
    pg = pp = gg = 0.0
    for weights, p, g in _blocks(areas, prediction, truth):
        p, g = p - p_mean, g - g_mean
        pg, pp, gg = (
            total + np.vecdot(a, b) @ weights
            for total, a, b in ((pg, p, g), (pp, p, p), (gg, g, g))
        )
    is_undefined = _is_constant(prediction) | _is_constant(truth)
    return _score(pg / np.sqrt(np.where(is_undefined, np.nan, pp * gg)))


def kl(prediction: Array, truth: Array, areas: Array | None = None) -> Score:
    """Kullback–Leibler divergence of the prediction from the truth, in nats. Lower is better."""
    areas = _areas_by_shape(truth) if areas is None else areas
    p_total, g_total = _total(prediction, areas), _total(truth, areas)
    divergence = 0.0
    for weights, p, g in _blocks(areas, prediction, truth):
        # ε + g/(p + ε) on the pixels' masses, with each row's factors gathered and applied once.
        ratios = g / (p + (EPSILON * p_total / weights).astype(np.float32)[:, None])
        ratios *= _per_map(p_total / g_total)
        ratios += EPSILON
        divergence += np.vecdot(g, np.log(ratios, out=ratios)) @ weights
    return _score(divergence / g_total)


def sim(prediction: Array, truth: Array, areas: Array | None = None) -> Score:
    """The mass that both maps share."""
    areas = _areas_by_shape(truth) if areas is None else areas
    p_total = _total(prediction, areas)
    ones, scale = np.ones(truth.shape[-1], np.float32), _per_map(p_total / _total(truth, areas))
    blocks = _blocks(areas, prediction, truth)
    shared = sum(np.minimum(p, g * scale) @ ones @ weights for weights, p, g in blocks)
    return _score(shared / p_total)


def nss(prediction: Array, fixations: Fixations, areas: Array | None = None) -> Score:
    """The prediction at the fixations, in standard deviations above its mean."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    mean = float(_mean(prediction, areas))
    variance = sum(
        np.vecdot(c := p - mean, c) @ weights for weights, p in _blocks(areas, prediction)
    )
    deviation = np.nan if _is_constant(prediction) else float(np.sqrt(variance))
    return (_time_mean(_at(prediction, fixations), fixations) - mean) / deviation


def auc_judd(prediction: Array, fixations: Fixations, areas: Array | None = None) -> Score:
    """Area under the ROC curve of fixations against the whole picture, cut at fixated values."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    if not fixations.weights.any():
        return np.nan
    fixated = _at(prediction, fixations)
    level_of: Callable[..., Any] = partial(np.unique(fixated).searchsorted, side="right")
    if prediction.size > MOST_SEARCHED_PX:
        level_of = _levels(fixated, prediction.min())
    levels = level_of(fixated)
    covered = np.zeros(max(levels.max(), 1) + 1)
    for weights, p in _blocks(areas, prediction):
        np.add.at(covered, level_of(p).ravel(), weights.repeat(p.shape[1]))
    from_level_up = np.cumsum(covered[::-1])[::-1] / covered.sum()

    def area(weights: Array) -> Any:
        seconds = np.bincount(levels, weights)
        cuts = np.flatnonzero(seconds > 0)
        # The area to the left of the curve is a trapezium for each cut.
        false_alarms = np.concatenate([from_level_up[cuts], [0]])
        return 1 - seconds[cuts] @ (false_alarms[:-1] + false_alarms[1:]) / (2 * seconds.sum())

    areas_under = [area(each) for each in np.atleast_2d(fixations.weights)]
    return _score(np.reshape(areas_under, fixations.weights.shape[:-1]))


def shuffled_auc(prediction: Array, fixations: Fixations, elsewhere: Fixations) -> Score:
    """How often a fixation outranks one made on other stimuli. Ties count half."""
    if not len(elsewhere):
        return np.nan
    below, at_most = _share_below(
        _at(prediction, elsewhere), elsewhere.weights, _at(prediction, fixations)
    )
    return _time_mean((below + at_most) / 2, fixations)


def information_gain(
    prediction: Array, fixations: Fixations, baseline: Array, areas: Array | None = None
) -> Score:
    """Bits per fixation that the prediction gains over a baseline of the same size."""
    areas = fixations.surface.pixel_areas(prediction.shape[1]) if areas is None else areas
    width = prediction.shape[1]
    pixels = fixations.pixel_numbers(width)
    sizes = areas[pixels // width, 0]
    p, b = (m.take(pixels) * sizes / _total(m, areas) for m in (prediction, baseline))
    return _time_mean(np.log2(EPSILON + p) - np.log2(EPSILON + b), fixations)


def auc(prediction: Array, fixations: Fixations) -> Score:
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
    return solid_angle_shares(width) if width == 2 * height else equal_areas(density)


def _score(values: Any) -> Score:
    return float(values) if np.ndim(values) == 0 else values


def _per_map(values: Array) -> Array:
    """One value for each map, in the shape and the precision to combine with them."""
    return np.asarray(values, np.float32)[..., None, None]


def _is_constant(maps: Array) -> Array:
    """Most maps give themselves away in their first rows."""
    step, corner = max(1, BLOCK_PX // 16 // maps.shape[-1]), maps[..., :1, :1]
    is_constant = np.ones(maps.shape[:-2], bool)
    for row in range(0, maps.shape[-2], step):
        is_constant &= (maps[..., row : row + step, :] == corner).all(axis=(-2, -1))
        if not is_constant.any():
            break
    return is_constant


def _mean(maps: Array, areas: Array) -> Array:
    return np.asarray(maps @ np.ones(maps.shape[-1], np.float32) @ areas[:, 0])


def _total(maps: Array, areas: Array) -> Array:
    """To divide by: NaN for a map of zeros."""
    means = _mean(maps, areas)
    return np.where(means, means, np.nan)


def _blocks(areas: Array, *maps: Array) -> Iterator[list[Array]]:
    """The rows' weights and the maps, a few rows at a time, so that work stays in the cache."""
    height, width = maps[0].shape
    step = max(1, BLOCK_PX // width)
    for row in range(0, height, step):
        rows = slice(row, row + step)
        yield [areas[rows, 0], *(each[..., rows, :] for each in maps)]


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


def _time_mean(values: Array, fixations: Fixations) -> Score:
    if not len(fixations):
        return np.nan
    weights = fixations.weights
    return _score(weights @ values.astype(float) / weights.sum(axis=-1))


def _share_below(values: Array, weights: Array, thresholds: Array) -> tuple[Array, Array]:
    """The weighted share of the values under each threshold, and of those at most as large."""
    order = np.argsort(values)
    ranked = values[order]
    shares = np.concatenate([[0], np.cumsum(weights[order], dtype=np.float64)])
    shares /= shares[-1]
    return shares[ranked.searchsorted(thresholds)], shares[ranked.searchsorted(thresholds, "right")]
