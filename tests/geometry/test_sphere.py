import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salscope.capture.geometry import sphere
from salscope.capture.geometry.viewports import viewports
from salscope.capture.render.camera import Camera
from salscope.capture.surfaces.sphere_shapes import Box, Circle, Polygon, is_near

points = st.tuples(st.floats(-180, 180), st.floats(-90, 90))
SCATTER = sphere.to_points_deg(np.random.default_rng(0).normal(size=(4000, 3)))


def test_pixels_are_sampled_at_their_centres():
    grid = sphere.pixel_grid_deg(8)
    assert grid.shape == (4, 8, 2)
    assert grid[0, 0].tolist() == [-157.5, 67.5]
    assert np.allclose(sphere.to_pixels(grid, 8), np.stack(np.meshgrid(range(8), range(4)), -1))


def test_axes():
    vectors = sphere.to_vectors([(0, 0), (90, 0), (0, 90)])
    assert np.allclose(vectors, [(0, 0, -1), (1, 0, 0), (0, 1, 0)])
    assert sphere.wrap_lon_deg([270, -190, 180, 0.1]).tolist() == [-90, 170, 180, 0.1]
    assert sphere.distance_deg((179, 0), (-179, 0)) == pytest.approx(2)
    assert sphere.bearing_deg((179, 0), (-179, 0)) == pytest.approx(90)


@given(points, points)
def test_distance_is_the_angle_between_vectors(a, b):
    u, v = sphere.to_vectors([a, b])
    angle = np.degrees(np.arctan2(np.linalg.norm(np.cross(u, v)), u @ v))
    assert sphere.distance_deg(a, b) == pytest.approx(angle, abs=1e-5)


@given(points, st.floats(0, 1), st.floats(0, 1))
def test_a_camera_finds_its_own_places_again(centre, x, y):
    camera = Camera.looking_at(centre, 100, aspect=1.6)
    assert np.allclose(camera.to_screen(camera.to_points_deg((x, y))), (x, y), atol=1e-6)


@pytest.mark.parametrize("centre", [(180, 0), (0, 90), (40, -90)])
def test_a_constant_image_gives_constant_views(centre):
    assert (viewports(np.full((64, 128, 3), 200, np.uint8), centre) == 200).all()


@given(points)
def test_each_pixel_of_a_view_shows_the_direction_of_its_ray(centre):
    directions = sphere.to_vectors(sphere.pixel_grid_deg(256)).astype(np.float32)
    places = np.stack(np.meshgrid(*[(np.arange(84) + 0.5) / 84] * 2), -1)
    expected = Camera.looking_at(centre, 110).to_points_deg(places)
    seen = sphere.to_points_deg(viewports(directions, centre)[0])
    assert sphere.distance_deg(seen, expected).max() < 0.16  # a twelfth of a pixel

    # Most of that is the latitude's rounding to a tenth of a pixel.
    step_deg = np.degrees(2 * np.tan(np.radians(55)) / 84) / 10
    rounded = (centre[0], np.round(centre[1] / step_deg) * step_deg)
    expected = Camera.looking_at(rounded, 110).to_points_deg(places)
    assert sphere.distance_deg(seen, expected).max() < 0.06


@given(points, st.floats(5, 70), st.booleans())
def test_a_polygon_along_a_circle_holds_what_the_circle_does(centre, radius_deg, clockwise):
    circle = Circle(np.array(centre), radius_deg)
    polygon = Polygon(circle.outline()[:-1:3][:: -1 if clockwise else 1])
    is_clear = np.abs(sphere.distance_deg(SCATTER, centre) - radius_deg) > 0.5
    assert (polygon.contains(SCATTER) == circle.contains(SCATTER))[is_clear].all()


def test_a_concave_polygon_across_the_seam():
    polygon = Polygon(np.array([(160, -20), (-160, -20), (-160, 20), (180, 0), (160, 20)], float))
    tried = np.array([(180, -10), (-165, 5), (165, 5), (180, 10), (0, 0), (np.nan, np.nan)])
    assert polygon.contains(tried).tolist() == [True, True, True, False, False, False]


def test_a_box_runs_to_the_right_across_the_seam():
    box = Box(np.array([(170, 10), (-170, -10)], float))
    tried = np.array([(180, 0), (-175, 9), (0, 0), (175, 11)], float)
    assert box.contains(tried).tolist() == [True, True, False, False]


def test_near_a_circle_is_a_larger_circle():
    distances = sphere.distance_deg(SCATTER, (175, 60))
    near = is_near(Circle(np.array([175.0, 60]), 10), SCATTER, 55)
    assert (near == (distances < 65))[np.abs(distances - 65) > 0.1].all()


def test_fine_stripes_do_not_alias():
    stripes = np.tile(np.uint8([0, 0, 0, 255, 255, 255]), (1020, 340))
    assert viewports(stripes, (17, 0))[0, 32:-32, 32:-32] == pytest.approx(127.5, abs=12)
