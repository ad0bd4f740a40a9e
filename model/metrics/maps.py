"""Scores of a predicted map. Each is NaN where it is undefined, and none changes its inputs.

Maps are densities per solid angle, and every pixel counts by its solid angle. Functions that end
in `_unweighted` count all pixels alike, as most papers do.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import pixel_numbers, solid_angle_shares
from ..attention.fixations import Fixations

EPSILON = 2.2e-16
BLOCK_PX = 1 << 16
MOST_LEVELS = 1 << 17
Shares = Callable[[int], Array]  # a map's width → the weight of one pixel in each row


def equal_shares(width: int) -> Array:
    return np.full((width // 2, 1), 2 / width**2)


def cc(prediction: Array, truth: Array, shares: Shares = solid_angle_shares) -> float:
    """Pearson's correlation."""
    if _is_constant(prediction) or _is_constant(truth):
        return np.nan
    p_mean, g_mean = _mean(prediction, shares), _mean(truth, shares)
    products = np.zeros(3)
    for weights, p, g in _blocks(shares, prediction, truth):
        p, g = p - p_mean, g - g_mean
        products += np.stack([np.vecdot(p, g), np.vecdot(p, p), np.vecdot(g, g)]) @ weights
    return float(products[0] / np.sqrt(products[1] * products[2]))


def kl(prediction: Array, truth: Array, shares: Shares = solid_angle_shares) -> float:
    """Kullback–Leibler divergence of the prediction from the truth, in nats. Lower is better."""
    totals = [_mean(each, shares) or np.nan for each in (prediction, truth)]
    divergence = 0.0
    for weights, p, g in _blocks(shares, prediction, truth):
        p_scales, g_scales = ((weights / total).astype(np.float32) for total in totals)
        # ε + g/(p + ε) on the pixels' masses, with each row's factors gathered and applied once.
        ratios = g / (p + (EPSILON / p_scales)[:, None])
        ratios *= totals[0] / totals[1]
        ratios += EPSILON
        divergence += float(np.vecdot(g, np.log(ratios, out=ratios)) @ g_scales)
    return divergence


def sim(prediction: Array, truth: Array, shares: Shares = solid_angle_shares) -> float:
    """The mass that both maps share."""
    p_total, g_total = (_mean(each, shares) or np.nan for each in (prediction, truth))
    ones, scale = np.ones(truth.shape[1], np.float32), p_total / g_total
    blocks = _blocks(shares, prediction, truth)
    return (
        sum(float(np.minimum(p, g * scale) @ ones @ weights) for weights, p, g in blocks) / p_total
    )


def nss(prediction: Array, fixations: Fixations, shares: Shares = solid_angle_shares) -> float:
    """The prediction at the fixations, in standard deviations above its mean."""
    if _is_constant(prediction):
        return np.nan
    mean = _mean(prediction, shares)
    variance = sum(
        np.vecdot(c := p - mean, c) @ weights for weights, p in _blocks(shares, prediction)
    )
    return (_time_mean(_at(prediction, fixations), fixations) - mean) / float(np.sqrt(variance))


def auc_judd(prediction: Array, fixations: Fixations, shares: Shares = solid_angle_shares) -> float:
    """Area under the ROC curve of fixations against the whole sphere, cut at fixated values."""
    if not fixations.duration_s.any():
        return np.nan
    fixated = _at(prediction, fixations)
    level_of = _levels(fixated, prediction.min())
    seconds = np.bincount(level_of(fixated), fixations.duration_s, minlength=2)
    areas = np.zeros(len(seconds))
    for weights, p in _blocks(shares, prediction):
        np.add.at(areas, level_of(p).ravel(), weights.repeat(p.shape[1]))
    cuts = np.flatnonzero(seconds > 0)
    hits = np.cumsum(seconds[cuts][::-1])
    false_alarms = np.cumsum(np.add.reduceat(areas, cuts)[::-1]) / areas.sum()
    return float(np.trapezoid(np.r_[0, hits / hits[-1], 1], np.r_[0, false_alarms, 1]))


def shuffled_auc(prediction: Array, fixations: Fixations, elsewhere: Fixations) -> float:
    """How often a fixation outranks one made on other stimuli. Ties count half."""
    if not len(elsewhere):
        return np.nan
    below, at_most = _share_below(
        _at(prediction, elsewhere), elsewhere.duration_s, _at(prediction, fixations)
    )
    return _time_mean((below + at_most) / 2, fixations)


def information_gain(
    prediction: Array, fixations: Fixations, baseline: Array, shares: Shares = solid_angle_shares
) -> float:
    """Bits per fixation that the prediction gains over a baseline of the same size."""
    width = prediction.shape[1]
    pixels = pixel_numbers(fixations.points, width)
    areas = shares(width)[pixels // width, 0]
    p, b = (m.take(pixels) * areas / (_mean(m, shares) or np.nan) for m in (prediction, baseline))
    return _time_mean(np.log2(EPSILON + p) - np.log2(EPSILON + b), fixations)


def cc_unweighted(prediction: Array, truth: Array) -> float:
    return cc(prediction, truth, equal_shares)


def kl_unweighted(prediction: Array, truth: Array) -> float:
    return kl(prediction, truth, equal_shares)


def sim_unweighted(prediction: Array, truth: Array) -> float:
    return sim(prediction, truth, equal_shares)


def nss_unweighted(prediction: Array, fixations: Fixations) -> float:
    return nss(prediction, fixations, equal_shares)


def auc_judd_unweighted(prediction: Array, fixations: Fixations) -> float:
    return auc_judd(prediction, fixations, equal_shares)


def information_gain_unweighted(prediction: Array, fixations: Fixations, baseline: Array) -> float:
    return information_gain(prediction, fixations, baseline, equal_shares)


def _is_constant(values: Array) -> bool:
    return not any((row != values[0, 0]).any() for row in values)


def _mean(values: Array, shares: Shares) -> float:
    width = values.shape[1]
    return float(values @ np.ones(width, np.float32) @ shares(width)[:, 0])


def _blocks(shares: Shares, *maps: Array) -> Iterator[list[Array]]:
    """The rows' weights and the maps, a few rows at a time, so that work stays in the cache."""
    height, width = maps[0].shape
    whole, step = (shares(width)[:, 0], *maps), max(1, BLOCK_PX // width)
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
    return values.take(pixel_numbers(fixations.points, values.shape[1]))


def _time_mean(values: Array, fixations: Fixations) -> float:
    return float(np.average(values, weights=fixations.duration_s)) if len(fixations) else np.nan


def _share_below(values: Array, weights: Array, thresholds: Array) -> tuple[Array, Array]:
    """The weighted share of the values under each threshold, and of those at most as large."""
    order = np.argsort(values)
    ranked = values[order]
    shares = np.concatenate([[0], np.cumsum(weights[order], dtype=np.float64)])
    shares /= shares[-1]
    return shares[ranked.searchsorted(thresholds)], shares[ranked.searchsorted(thresholds, "right")]
