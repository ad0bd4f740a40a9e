import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import pixel_grid_deg, to_vectors
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of

weighted_points = st.lists(
    st.tuples(st.floats(-180, 180), st.floats(-90, 90), st.floats(0.1, 2)), min_size=1, max_size=4
)


def brute_force(points, sigma_deg, width):
    grid = pixel_grid_deg(width)
    cosines = np.clip(to_vectors(grid) @ to_vectors(points[:, :2]).T, -1, 1)
    density = np.exp(-0.5 * (np.degrees(np.arccos(cosines)) / sigma_deg) ** 2) @ points[:, 2]
    return density / np.average(density, weights=np.cos(np.radians(grid[..., 1])))


@pytest.mark.parametrize("sigma_deg", [2, 3.34, 10.3, 30])
@given(weighted_points)
@example([(180, 0, 1)])
@example([(-179.9, 45, 1)])
@example([(20, 90, 1)])
@example([(-100, -88.7, 1)])
def test_maps_match_brute_force(sigma_deg, points):
    points = np.array(points, float)
    expected = brute_force(points, sigma_deg, 256)
    density = SPHERE.density(points[:, :2], points[:, 2], sigma_deg, 256)
    assert density.dtype == np.float32
    assert density.min() >= 0
    assert np.abs(density - expected).max() < 0.003 * expected.max()


@pytest.mark.parametrize("sigma_deg", [1, 1.9])
def test_a_narrow_blur_is_as_exact_from_pole_to_pole(sigma_deg):
    lat_deg = 90 - sigma_deg * np.array([0, 2.5, 7, 9, 10.5, 13, 30, 47])
    lat_deg = np.concatenate([lat_deg, 0.3 - lat_deg])
    points = np.stack([np.arange(16) * 90 % 360 - 179.8, lat_deg, np.ones(16)], axis=-1)
    expected = brute_force(points, sigma_deg, 512)
    density = SPHERE.density(points[:, :2], points[:, 2], sigma_deg, 512)
    assert np.abs(density - expected).max() < 0.003 * expected.max()


@pytest.mark.parametrize("sigma_deg", [1, 3.34])
def test_far_tails_are_zero_and_not_noise(sigma_deg):
    density = SPHERE.density(np.zeros((1, 2)), np.ones(1), sigma_deg, 256)
    assert not density[:, :90].any()


def test_no_points_give_zeros():
    assert not SPHERE.density(np.zeros((0, 2)), np.zeros(0), 10.3, 64).any()


@pytest.mark.parametrize(("sigma_deg", "width"), [(0, 64), (np.nan, 64), (10, 63), (10, 10**6)])
def test_impossible_settings_are_refused(sigma_deg, width):
    with pytest.raises(SalScopeError, match="must be"):
        SPHERE.density(np.zeros((1, 2)), np.ones(1), sigma_deg, width)


def test_real_maps_peak_where_people_looked(avtrack_folder, salscope, tmp_path):
    salscope("maps", avtrack_folder, "--out", tmp_path)
    for scene, peak in {13: (117, 1), 14: (-150, -4), 16: (-91, -1), 17: (-1, 30)}.items():
        assert peak_of(SPHERE, np.load(tmp_path / f"{scene}.npy")) == pytest.approx(peak, abs=3)
