import numpy as np
import pytest

from salscope.capture.geometry.sphere import distance_deg
from salscope.capture.surfaces.sphere import SPHERE
from salscope.capture.surfaces.sphere_shapes import Circle, Polygon, is_near


@pytest.mark.parametrize("sigma_deg", [3, 10.3, 40])
def test_many_maps_at_once_are_each_map(sigma_deg):
    rng = np.random.default_rng(0)
    groups = [(SPHERE.scattered(count, rng), rng.random(count)) for count in range(26)]
    groups.append((np.array([(180.0, 90), (-180, -90)]), np.ones(2)))
    for together, group in zip(SPHERE.densities(groups, sigma_deg, 64), groups, strict=True):
        alone = SPHERE.density(*group, sigma_deg, 64)
        assert np.abs(together - alone).max() <= 1e-4 * alone.max()


@pytest.mark.parametrize("radius_deg", [5, 75])
def test_near_a_round_polygon_is_a_larger_circle(radius_deg):
    centre, points = np.array([175.0, 60]), SPHERE.scattered(2000, np.random.default_rng(0))
    polygon = Polygon(Circle(centre, radius_deg).outline()[:-1:3])
    beyond_deg = distance_deg(points, centre) - radius_deg - 30
    is_clear = np.abs(beyond_deg) > 0.2
    assert np.array_equal(is_near(polygon, points, 30)[is_clear], beyond_deg[is_clear] < 0)
