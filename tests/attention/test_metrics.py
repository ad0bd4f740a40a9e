import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salscope.capture.geometry.sphere import pixel_grid_deg
from salscope.model.attention.fixations import Fixations
from salscope.model.metrics import maps as metrics

GRID = pixel_grid_deg(16)
AREAS = np.cos(np.radians(GRID[..., 1])) / np.cos(np.radians(GRID[..., 1])).sum()
NOBODY = Fixations.joined([])


def fixations_in(cells, durations_s):
    return Fixations(GRID.reshape(-1, 2)[cells], np.zeros(len(cells)), np.asarray(durations_s))


@given(st.integers(0, 10**6))
def test_metrics_match_their_definitions(seed):
    rng = np.random.default_rng(seed)
    p, g = rng.integers(1, 9, (2, 8, 16)).astype(np.float32)  # with ties
    before = p.copy(), g.copy()
    cells, others = rng.integers(0, 128, (2, 20))
    time_s = rng.uniform(0.1, 1, 20)
    fixations, elsewhere = fixations_in(cells, time_s), fixations_in(others, time_s)
    covariance = np.cov(p.ravel(), g.ravel(), aweights=AREAS.ravel(), ddof=0)
    p_mass, g_mass = p * AREAS / (p * AREAS).sum(), g * AREAS / (g * AREAS).sum()
    at = p.ravel()[cells]
    curve = [
        (AREAS[p >= level].sum(), time_s[at >= level].sum() / time_s.sum())
        for level in sorted(set(at), reverse=True)
    ]
    x, y = np.array([(0, 0), *curve, (1, 1)]).T
    wins = (np.sign(at[:, None] - p.ravel()[others]) + 1) / 2

    pairs = [
        (metrics.cc(p, g), covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])),
        (metrics.cc(p, g, metrics.equal_areas(p)), np.corrcoef(p.ravel(), g.ravel())[0, 1]),
        (metrics.kl(p, g), (g_mass * np.log(g_mass / p_mass)).sum()),
        (metrics.sim(p, g), np.minimum(p_mass, g_mass).sum()),
        (
            metrics.nss(p, fixations),
            (np.average(at, weights=time_s) - (p * AREAS).sum()) / np.sqrt(covariance[0, 0]),
        ),
        (
            metrics.nss(p, fixations, metrics.equal_areas(p)),
            (np.average(at, weights=time_s) - p.mean()) / p.std(),
        ),
        (metrics.auc_judd(p, fixations), np.trapezoid(y, x)),
        (metrics.shuffled_auc(p, fixations, elsewhere), time_s @ wins @ time_s / time_s.sum() ** 2),
        (
            metrics.information_gain(p, fixations, g),
            np.average(np.log2(p_mass / g_mass).ravel()[cells], weights=time_s),
        ),
    ]
    assert np.allclose(*np.array(pairs).T, atol=1e-5)
    assert np.array_equal(before, (p, g))


def test_a_constant_map_has_no_cc_or_nss_and_an_auc_of_a_half():
    constant, fixations = np.full((8, 16), 0.1, np.float32), fixations_in([3, 70], [1.0, 2.0])
    assert np.isnan(metrics.cc(constant, AREAS))
    assert np.isnan(metrics.nss(constant, fixations))
    assert metrics.auc_judd(constant, fixations) == pytest.approx(0.5)
    assert metrics.shuffled_auc(constant, fixations, fixations) == pytest.approx(0.5)


def test_without_fixations_every_metric_is_undefined():
    zeros = np.zeros((8, 16), np.float32)
    scores = [each(AREAS, zeros) for each in (metrics.cc, metrics.kl, metrics.sim)]
    scores += [each(AREAS, NOBODY) for each in (metrics.nss, metrics.auc_judd)]
    assert np.isnan(scores).all()


def test_a_fixation_on_the_seam_or_a_pole_lies_in_a_pixel():
    density = np.zeros((8, 16), np.float32)
    density[0] = density[-1] = density[:, 0] = 1
    fixations = Fixations(
        np.array([(180, 0), (-180, 0), (0, 90), (0, -90)]), np.zeros(4), np.ones(4)
    )
    assert metrics.auc_judd(density, fixations) == pytest.approx(1 - AREAS[density > 0].sum() / 2)


def test_auc_of_fixations_that_all_miss_the_map_is_a_half():
    density = np.zeros((8, 16), np.float32)
    density[4] = 1
    assert metrics.auc_judd(density, fixations_in([3, 5], [1.0, 2.0])) == pytest.approx(0.5)


@pytest.mark.parametrize("powers_of_ten", [1e-3, 1, 35])
def test_auc_ranks_values_of_any_range(powers_of_ten):
    rng = np.random.default_rng(0)
    ranks = rng.permutation(128).reshape(8, 16).astype(np.float32)
    fixations = fixations_in(rng.integers(128, size=40), rng.random(40))
    stretched = 10 ** (-powers_of_ten * (1 - ranks / 127))
    expected = metrics.auc_judd(ranks, fixations)
    assert metrics.auc_judd(stretched, fixations) == pytest.approx(expected)


def test_fixations_without_any_time_have_no_auc():
    assert np.isnan(metrics.auc_judd(AREAS, fixations_in([3], [0.0])))


def test_several_truths_at_once_score_as_each_alone():
    rng = np.random.default_rng(0)
    guess, *truths = rng.random((4, 16, 32), np.float32)
    truths[2][:] = 1
    for metric in (metrics.cc, metrics.kl, metrics.sim):
        each_alone = [metric(guess, each) for each in truths]
        assert metric(guess, np.stack(truths)) == pytest.approx(each_alone, 1e-5, nan_ok=True)
    points, weights = rng.uniform(-80, 80, (20, 2)), rng.integers(0, 3, (3, 20))
    for metric in (metrics.nss, metrics.auc_judd, metrics.auc):
        each_alone = [metric(guess, Fixations(points, np.zeros(20), w)[w > 0]) for w in weights]
        together = Fixations(points, np.zeros(20), np.ones(20), per_s=weights)
        assert metric(guess, together) == pytest.approx(each_alone)
