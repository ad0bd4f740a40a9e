import numpy as np
import pytest

from salscope.app.gui.widgets.stimulus_view import Heat, StimulusView
from salscope.capture.geometry.sphere import pixel_grid_deg, to_vectors
from salscope.capture.render.colours import with_heat
from salscope.capture.surfaces.sphere import SPHERE


def colour_of(points_deg):
    return np.round(127.5 + 127.5 * to_vectors(points_deg)).astype(np.uint8)


@pytest.fixture
def view(qtbot):
    """Its panorama's colour tells each direction."""
    view = StimulusView()
    qtbot.addWidget(view)
    view.resize(640, 400)
    view.show_pixels(colour_of(pixel_grid_deg(2048)))
    with qtbot.waitExposed(view):
        view.show()
    return view


def test_flat_pixels(view, user):
    for point in [(0, 0), (90, 30), (-170, -60)]:
        assert user.colour_at(view, point) == pytest.approx(colour_of(point), abs=3)


@pytest.mark.parametrize("centre", [(90, 30), (180, 0), (0, 90), (-45, -90)])
def test_pixels_from_inside_have_no_seam(view, centre):
    view.viewpoint.set_inside(True)
    view.viewpoint.look_at(*centre)
    image = view.grabFramebuffer()
    seen = np.array(image.constBits()).reshape(400, 640, 4)[..., 2::-1]
    places = np.stack(np.meshgrid((np.arange(640) + 0.5) / 640, (np.arange(400) + 0.5) / 400), -1)
    errors = np.abs(seen.astype(int) - colour_of(view.camera().to_points_deg(places))).max(axis=2)
    assert errors.max() <= 3


@pytest.mark.parametrize("signed", [False, True])
def test_the_shader_and_the_figures_blend_heat_alike(view, user, signed):
    density = SPHERE.density(np.array([[60.0, 20]]), np.ones(1), 20, 256)
    levels = density / density.max() * (-1 if signed else 1)
    view.show_heat(Heat(levels, signed))
    expected = with_heat(view.pixels, levels, signed=signed)
    for column, row in [(1365, 398), (1500, 398), (1600, 450), (300, 700)]:
        point = pixel_grid_deg(2048)[row, column]
        assert user.colour_at(view, point) == pytest.approx(expected[row, column], abs=6)


def test_a_swipe_shows_one_map_on_each_side(view, user):
    view.set_heat_opacity(1)
    view.show_heat(Heat(np.ones((4, 8), np.float32)), Heat(-np.ones((4, 8), np.float32), True))
    assert user.colour_at(view, (-90, 0)) == pytest.approx((252, 255, 164), abs=2)
    assert user.colour_at(view, (90, 0)) == pytest.approx((70, 190, 255), abs=2)
    user.click(view, view.position_of((140, 0)).toPoint())
    assert user.colour_at(view, (90, 0)) == pytest.approx((252, 255, 164), abs=2)
