"""The cluster test beside a plain one, which takes each labelling by itself with SciPy."""

import numpy as np
import pytest
from scipy import ndimage, sparse, stats

from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.statistics import clusters
from salscope.model.statistics.difference import Shuffles

PEOPLE, HEIGHT, WIDTH = 11, 12, 24


def plain_clusters(maps, signs, areas, paired, wraps):
    """Each one's mass and pixels, from the strongest."""
    if paired:
        test = stats.ttest_1samp(maps * signs[:, None, None, None], 0)
    else:
        test = stats.ttest_ind(maps[signs > 0], maps[signs < 0])
    t, found = test.statistic, []
    numbers = np.arange(t.size).reshape(t.shape)
    pairs = [(numbers[:-1], numbers[1:]), (numbers[:, :-1], numbers[:, 1:])]
    pairs.append((numbers[..., :-1], numbers[..., 1:]))
    pairs += [(numbers[..., 0], numbers[..., -1])] if wraps else []
    one, other = (np.concatenate([pair[side].ravel() for pair in pairs]) for side in (0, 1))
    for sign in (1, -1):
        is_in = ((test.pvalue < 0.05) & (t * sign > 0)).ravel()
        joined = is_in[one] & is_in[other]
        graph = sparse.coo_array((joined[joined], (one[joined], other[joined])), (t.size, t.size))
        parts = sparse.csgraph.connected_components(graph, directed=False)[1]
        for part in np.unique(parts[is_in]):
            pixels = (parts == part).reshape(t.shape)
            found.append(((t * areas)[pixels].sum(), pixels))
    return sorted(found, key=lambda each: -abs(each[0]))


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("times", [1, 4])
def test_clusters_masses_and_p_values_are_those_of_a_plain_test(monkeypatch, paired, wraps, times):
    monkeypatch.setattr(clusters, "VARIANCE_FLOOR", 0)
    monkeypatch.setattr(clusters, "BATCH_VALUES", 17 * times * HEIGHT * WIDTH)
    noise = np.random.default_rng(times).normal(size=(PEOPLE, times, HEIGHT, WIDTH))
    maps = ndimage.gaussian_filter(noise, (0, 0.5, 0.7, 0.7), mode="wrap")
    moved = slice(None if paired else 5)
    maps[moved, :2, 3:6][..., [-2, -1, 0, 1]] += 1.5  # on the seam
    maps[moved, :2, 6:8, :2] -= 1.5  # touching it, with the other sign
    areas = SPHERE.pixel_areas(WIDTH) if wraps else np.full((HEIGHT, 1), 1 / HEIGHT / WIDTH)
    signs = Shuffles(60).signs([f"P{n}" for n in range(PEOPLE)], None if paired else 5)

    test = clusters.cluster_test(maps, signs, areas, paired=paired, wraps=wraps)

    plain = [plain_clusters(maps, each, areas, paired, wraps) for each in signs]
    strongest = np.array([abs(each[0][0]) if each else 0 for each in plain])
    assert test.strongest == pytest.approx(strongest, rel=1e-3)
    assert test.masses == pytest.approx([mass for mass, _ in plain[0]], rel=1e-3)
    for number, (mass, pixels) in enumerate(plain[0], 1):
        assert np.array_equal(test.labels == number, pixels)
        assert test.p_values[number - 1] == pytest.approx(np.mean(strongest >= abs(mass) * 0.9999))
    assert (test.labels[0, 4, 0] == test.labels[0, 4, -1]) == wraps


def test_nothing_forms_where_hardly_anyone_looks():
    maps = np.random.default_rng(0).normal(size=(10, 1, HEIGHT, WIDTH))
    maps[..., :8] *= 1e-6
    maps[:5, ..., :8] += 1e-4
    signs = Shuffles(100).signs(list("abcdefghij"), 5)
    test = clusters.cluster_test(maps, signs, SPHERE.pixel_areas(WIDTH), paired=False, wraps=True)
    assert not test.labels[..., :8].any()


def test_a_p_value_of_exactly_the_level_is_not_rounded_past_it():
    assert clusters.share_at_least(np.arange(200.0), np.array([190.0])) == 0.05


def test_equal_maps_have_no_cluster():
    maps, signs = np.ones((6, 2, HEIGHT, WIDTH)), Shuffles(100).signs(list("abcdef"), 3)
    test = clusters.cluster_test(maps, signs, SPHERE.pixel_areas(WIDTH), paired=False, wraps=True)
    assert not len(test.p_values)
    assert not test.strongest.any()
