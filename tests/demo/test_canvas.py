import numpy as np
import pytest

from salscope.app.demo.canvas import Canvas
from salscope.app.demo.sheet import EYE_M, facing, wall
from salscope.capture.geometry.sphere import distance_deg, pixel_grid_deg, to_vectors

GRID_DEG = pixel_grid_deg(2048)


@pytest.mark.parametrize("centre_deg", [(30, 20), (180, -10), (-179, 60), (40, 85), (0, -90)])
@pytest.mark.parametrize("paint", ["#ffffff", ("#ffffff", "#ffffff")])
def test_a_disc_is_round_anywhere_on_the_sphere(centre_deg, paint):
    canvas = Canvas(seed=0)
    facing(canvas, *centre_deg, 20).disc(0, 0, 1, paint)
    beyond_rim_deg = distance_deg(GRID_DEG, centre_deg) - np.degrees(np.arctan(np.radians(20)))
    pixels = canvas.finished()
    assert (pixels[beyond_rim_deg < -0.3] == 255).all()
    assert (pixels[beyond_rim_deg > 0.3] == 0).all()


def test_a_wall_has_straight_edges_in_space():
    canvas = Canvas(seed=0)
    wall(canvas, 180, 2).rect(-3, 0, 6, 4, "#ffffff")
    x, y, z = to_vectors(GRID_DEG[canvas.finished()[..., 0] > 127]).T
    across_m, up_m = 2 * x / z, 2 * y / z + EYE_M
    assert (z > 0).all()
    for part in np.array_split(np.argsort(across_m), 20):
        assert (up_m[part].min(), up_m[part].max()) == pytest.approx((0, 4), abs=0.03)
    assert (across_m.min(), across_m.max()) == pytest.approx((-3, 3), abs=0.03)
