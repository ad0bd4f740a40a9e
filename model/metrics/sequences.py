"""MultiMatch and ScanMatch: how alike two sequences of fixations are, for many pairs at once.

Each takes the viewers' fixations and their pairs (n × 2 numbers), and gives scores for each pair.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.sphere import bearing_deg, distance_deg
from ...capture.surfaces.surface import Surface
from ..attention.fixations import Fixations

MULTIMATCH = ("shape", "direction", "length", "position", "duration")
MOST_SACCADES = 200  # of each viewer; later ones are left out
CELLS_AT_ONCE = 1 << 20  # of the pairs' tables of alignment

SCANMATCH_GRIDS = {"plane": (12, 8), "sphere": (24, 12)}
SCANMATCH_THRESHOLD = 3.5  # cells apart, at which a match is worth nothing
LETTER_S = 0.05  # a fixation is a letter for each such time
MOST_LETTERS = 120  # where a viewer would have more, letters last longer


def multimatch(viewers: Sequence[Fixations], pairs: Array) -> Array:
    """Pairs × `MULTIMATCH`, each 1 for equal paths (Jarodzka et al. 2010, Dewhurst et al. 2012).

    Paths are not simplified first. A pair is NaN unless both have three fixations.
    """
    scores = np.full((len(pairs), len(MULTIMATCH)), np.nan)
    saccades = [_saccades(each[: MOST_SACCADES + 1]) for each in viewers]
    counts, table = np.array([len(each) for each in saccades]), _padded(saccades, 0)
    usable = np.flatnonzero(counts[pairs].min(axis=1) >= 2)
    surface = viewers[0].surface
    span = 180 if surface.surrounds else float(np.hypot(*surface.to_points(np.ones(2))))
    usable = usable[np.argsort(counts[pairs[usable]].max(axis=1))]  # so that little is padding
    for some in _chunks(usable, table.shape[1]):
        a, b = table[pairs[some].T, : counts[pairs[some]].max()]
        apart = np.sqrt(sum((a[:, :, None, axis] - b[:, None, :, axis]) ** 2 for axis in (0, 1)))
        rows, columns, is_on_path = _cheapest_paths(apart, *counts[pairs[some].T])
        a, b = (np.take_along_axis(x, at[..., None], 1) for x, at in ((a, rows), (b, columns)))
        a_vectors, b_vectors = (each[..., 0] + 1j * each[..., 1] for each in (a, b))
        turn = np.abs(np.angle(a_vectors) - np.angle(b_vectors))
        differences = [
            np.abs(a_vectors - b_vectors) / (2 * span),
            np.minimum(turn, 2 * np.pi - turn) / np.pi,
            np.abs(np.abs(a_vectors) - np.abs(b_vectors)) / span,
            _distance(surface, a[..., 2:4], b[..., 2:4]) / span,
            np.abs(a[..., 4] - b[..., 4]) / np.maximum(a[..., 4], b[..., 4]),
        ]
        ordered = np.sort(np.where(is_on_path, differences, np.inf))
        each, steps = np.arange(len(some)), is_on_path.sum(axis=1)
        medians = (ordered[:, each, (steps - 1) // 2] + ordered[:, each, steps // 2]) / 2
        scores[some] = 1 - medians.T
    return scores


def scanmatch(viewers: Sequence[Fixations], pairs: Array) -> Array:
    """From 0 to 1 (Cristino et al. 2010): Needleman–Wunsch on grid cells, where gaps are free.

    A pair is NaN unless both have a letter.
    """
    surface = viewers[0].surface
    grid = np.array(SCANMATCH_GRIDS[surface.name])
    letter_s = max(LETTER_S, max(each.duration_s.sum() for each in viewers) / MOST_LETTERS)
    words = []
    for each in viewers:
        cells = (surface.to_places(each.points) * grid).astype(int).clip(0, grid - 1)
        repeats = np.floor(each.duration_s / letter_s + 0.5 + 1e-9).astype(int)
        words.append((cells[:, 1] * grid[0] + cells[:, 0]).repeat(repeats))
    # The padding is one more letter, which matches nothing.
    worths = np.pad(_worths(surface, grid), (0, 1), constant_values=-1).astype(np.float32)
    letters, lengths = _padded(words, len(worths) - 1), np.array([len(each) for each in words])
    ours, theirs = letters[pairs.T]
    best = np.zeros((letters.shape[1] + 1, len(pairs)), np.float32)
    for letter in ours.T:
        best[1:] = np.maximum(best[1:], best[:-1] + worths[letter, theirs.T])
        np.maximum.accumulate(best, out=best)
    longest = np.where(lengths[pairs].all(axis=1), lengths[pairs].max(axis=1), np.nan)
    return np.asarray(best[-1] / (SCANMATCH_THRESHOLD * longest))


def _worths(surface: Surface, grid: Array) -> Array:
    """Of matching each cell with each other one."""
    cells = np.array([(column, row) for row, column in np.ndindex(*grid[::-1])])
    centres = surface.to_points((cells + 0.5) / grid) if surface.surrounds else cells
    side = 360 / grid[0] if surface.surrounds else 1
    return np.asarray(SCANMATCH_THRESHOLD - _distance(surface, centres[:, None], centres) / side)


def _saccades(fixations: Fixations) -> Array:
    """For each: its vector, its start, and the duration of the fixation there.

    On the sphere the vector is the great circle's length, in the direction in which it sets off.
    """
    points = fixations.points.astype(float)
    starts, vectors = points[:-1], np.diff(points, axis=0)
    if fixations.surface.surrounds:
        bearings = np.radians(bearing_deg(starts, points[1:]))
        directions = np.column_stack([np.sin(bearings), np.cos(bearings)])
        vectors = directions * distance_deg(starts, points[1:])[:, None]
    return np.column_stack([vectors, starts, fixations.duration_s[:-1]])


def _distance(surface: Surface, a: Array, b: Array) -> Array:
    return distance_deg(a, b) if surface.surrounds else np.asarray(np.linalg.norm(a - b, axis=-1))


def least_sums(costs: Array) -> Iterator[Array]:
    """Row by row: of paths from the first cell of … × n × m costs, going down, right or both."""
    row = np.cumsum(costs[..., 0, :], axis=-1, dtype=np.float64)
    yield row
    for own in np.moveaxis(costs, -2, 0)[1:]:
        row = row.copy()
        row[..., 1:] = np.minimum(row[..., 1:], row[..., :-1])
        along = np.cumsum(own, axis=-1, dtype=np.float64)
        yield (row := along + np.minimum.accumulate(row + own - along, axis=-1))


def _cheapest_paths(costs: Array, heights: Array, widths: Array) -> tuple[Array, Array, Array]:
    """Each pair's rows and columns from its last cell to its first, and which of them count."""
    sums = np.full(np.add(costs.shape, (0, 1, 1)), np.inf)
    for number, each_row in enumerate(least_sums(costs), 1):
        sums[:, number, 1:] = each_row
    each, row, column = np.arange(len(costs)), heights, widths
    rows, columns, counts = [row], [column], [np.ones(len(costs), bool)]
    while (goes_on := (row > 1) | (column > 1)).any():
        ways = [
            sums[each, row - 1, column - 1],
            sums[each, row - 1, column],
            sums[each, row, column - 1],
        ]
        way = np.argmin(ways, axis=0)
        row, column = row - (goes_on & (way != 2)), column - (goes_on & (way != 1))
        rows.append(row)
        columns.append(column)
        counts.append(goes_on)
    return np.transpose(rows) - 1, np.transpose(columns) - 1, np.transpose(counts)


def _padded(arrays: Sequence[Array], filler: int) -> Array:
    shape = (len(arrays), max(len(each) for each in arrays), *arrays[0].shape[1:])
    table = np.full(shape, filler, arrays[0].dtype)
    for row, each in zip(table, arrays, strict=True):
        row[: len(each)] = each
    return table


def _chunks(pairs: Array, length: int) -> list[Array]:
    step = max(1, CELLS_AT_ONCE // max(length, 1) ** 2)
    return [pairs[first : first + step] for first in range(0, len(pairs), step)]
