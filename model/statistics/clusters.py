"""A cluster-based permutation test on maps (Maris and Oostenveld 2007), as iMap4 applies it.

Relabelling people changes only a weighted sum of their maps, so a batch of permutations is one
matrix product. Its clusters are labelled in one pass, with the maps stacked as a single image.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ...capture.arrays import Array
from ..metrics.intervals import critical_t

VARIANCE_FLOOR = 0.01  # of the mean over the map, so that nothing forms where nobody looks
BATCH_VALUES = 1 << 21


@dataclass(frozen=True, eq=False)
class ClusterTest:
    labels: Array  # times × height × width: 0, or the number of an observed cluster from 1
    masses: Array  # of each: its sum of t by area, negative where the second group has more
    strongest: Array  # the largest absolute mass under each labelling; the first is the true one

    @property
    def p_values(self) -> Array:
        """Of each cluster, corrected for the search over the whole stimulus."""
        return share_at_least(self.strongest, np.abs(self.masses))


def share_at_least(null: Array, values: Array) -> Array:
    """Values that differ by rounding alone count as equal."""
    return np.asarray((len(null) - np.sort(null).searchsorted(values * (1 - 1e-4))) / len(null))


def cluster_test(
    maps: Array, signs: Array, areas: Array, *, paired: bool, wraps: bool
) -> ClusterTest:
    """`maps` is people × times × height × width; if `paired`, each person's difference.

    Each row of `signs` is a labelling, with the true one first: 1 or −1 for each person's group
    or, if paired, the sign of their difference. Clusters join neighbours in space and time at
    which Student's t passes its two-sided 5% level with one sign. `wraps` joins the side edges.
    """
    people, shape = len(maps), maps.shape[1:]
    values, weights = maps.reshape(people, -1).astype(np.float32), signs.astype(np.float32)
    if not paired:
        values, weights = (
            values - values.mean(axis=0),
            weights - weights.mean(axis=1, keepdims=True),
        )
    squares = (values**2).sum(axis=0)
    values /= np.sqrt(squares + VARIANCE_FLOOR * squares.mean() + 1e-30)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    freedom = people - (1 if paired else 2)

    strongest, observed = [], (np.zeros(shape, np.int32), np.zeros(0))
    for first, batch in _batches(weights, values.shape[1]):
        correlations = (batch @ values).reshape(-1, *shape)
        labels, masses, owners = _clusters(correlations, freedom, areas, wraps)
        largest = np.zeros(len(batch))
        np.maximum.at(largest, owners, np.abs(masses))
        strongest.append(largest)
        if first == 0:
            own = np.flatnonzero((owners == 0) & (masses != 0))
            own = own[np.argsort(-np.abs(masses[own]))]
            numbers = np.zeros(len(masses), np.int32)
            numbers[own] = np.arange(1, len(own) + 1)
            observed = numbers[labels], masses[own]
    return ClusterTest(*observed, np.concatenate(strongest))


def _batches(weights: Array, size: int) -> Iterator[tuple[int, Array]]:
    step = max(1, BATCH_VALUES // size)
    return ((first, weights[first : first + step]) for first in range(0, len(weights), step))


def _clusters(
    correlations: Array, freedom: int, areas: Array, wraps: bool
) -> tuple[Array, Array, Array]:
    """The first labelling's labels, and each label's mass and the labelling that it is of."""
    count, times, height, width = correlations.shape
    least_t = critical_t(freedom)
    least_r = least_t / np.sqrt(least_t**2 + freedom)
    is_in = np.zeros((count, times, 2, height + 1, width), bool)  # a blank row parts the maps
    np.greater(correlations, least_r, out=is_in[:, :, 0, :-1])
    np.less(correlations, -least_r, out=is_in[:, :, 1, :-1])
    total, found = cv2.connectedComponents(is_in.view(np.uint8).reshape(-1, width), connectivity=4)
    labels = np.asarray(found, np.int32).reshape(is_in.shape)

    places = np.flatnonzero(is_in)
    sheets, pixels = np.divmod(places, (height + 1) * width)
    r = correlations.take(sheets // 2 * (height * width) + pixels).astype(float)
    t = r * np.sqrt(freedom / np.maximum(1 - r * r, 1e-6))
    parts = labels.take(places)
    masses = np.bincount(parts, t * areas[pixels // width, 0], total)
    owners = np.zeros(total, np.intp)
    owners[parts] = sheets // (2 * times)

    borders = [(labels[:, :-1], labels[:, 1:])] if times > 1 else []
    borders += [(labels[..., 0], labels[..., -1])] if wraps else []
    roots = _joined(total, borders)
    return roots[labels[0, :, :, :-1].max(axis=1)], np.bincount(roots, masses, total), owners


def _joined(total: int, borders: list[tuple[Array, Array]]) -> Array:
    """For each label, the lowest one that it is joined to by touching others."""
    roots, pairs = np.arange(total), [np.zeros(0, np.int64)]
    for one, other in borders:
        touch = (one > 0) & (other > 0)
        pairs.append(np.unique(one[touch].astype(np.int64) * total + other[touch]))
    a, b = np.divmod(np.concatenate(pairs), total)
    while (roots[a] != roots[b]).any():
        lower = np.minimum(roots[a], roots[b])
        np.minimum.at(roots, np.concatenate([roots[a], roots[b]]), np.tile(lower, 2))
        while ((deeper := roots[roots]) != roots).any():
            roots = deeper
    return roots
