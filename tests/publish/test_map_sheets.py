from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from salscope.app.reports.canvas import figure_style, rendered
from salscope.app.reports.map_sheets import map_png
from salscope.app.reports.stimulus_figures import MapContent
from salscope.capture.stimuli.png import png_bytes
from salscope.capture.study.regions import Region
from salscope.model.attention.overlays import Overlay
from salscope.model.attention.scenes import scenes_of
from salscope.model.attention.selection import Selection
from salscope.model.attention.speeds import runs_of

DPI = 60


def decoded(data):
    return np.asarray(Image.open(BytesIO(data)).convert("RGB"))


def picture_in(pixels):
    """It is the longest stretch without white, across and down."""
    is_ink = (pixels < 255).any(axis=-1)
    (left, right), (top, bottom) = (
        max(runs_of(is_ink.mean(axis) > 0.6), key=np.ptp) for axis in (0, 1)
    )
    return Image.fromarray(pixels[top:bottom, left:right])


@pytest.mark.parametrize("shape", [(1, 1), (7, 5), (7, 5, 3)])
def test_a_png_holds_its_pixels_and_resolution(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    image = Image.open(BytesIO(png_bytes(pixels, dpi=254)))
    assert np.array_equal(image, pixels)
    assert image.info["dpi"] == pytest.approx((254, 254))
    Image.open(BytesIO(png_bytes(pixels))).verify()


def test_a_shared_sheet_looks_like_a_figure_of_its_own(viewed_study):
    content = MapContent(Overlay(scenes_of(viewed_study)[0].in_memory()))
    with figure_style():
        own, shared = rendered(content.figure(), "png", DPI), map_png(content, (), DPI)
    own, shared = decoded(own), decoded(shared)
    assert own.shape == shared.shape
    own, shared = picture_in(own), picture_in(shared)
    assert shared.size == pytest.approx(own.size, rel=0.05)
    coarse = (each.resize((40, 20)) for each in (own, shared))
    assert np.abs(np.subtract(*coarse, dtype=float)).mean() < 2


def test_a_sheet_keeps_nothing_of_the_figure_before(viewed_study):
    scene = scenes_of(viewed_study)[0].in_memory()
    circle = {"shape": "circle", "points_deg": [(0, 0), (20, 0)]}
    region = Region(stimulus=scene.name, name="Front", **circle)
    plain = MapContent(Overlay(scene, Selection({"R1"})))
    marked = MapContent(plain.overlay, [region], title="Another")
    with figure_style():
        first, other, again = (map_png(each, (), DPI) for each in (plain, marked, plain))
    assert first == again != other


def test_a_long_title_gets_room(viewed_study):
    content = MapContent(Overlay(scenes_of(viewed_study)[0].in_memory()), title="Hill top " * 30)
    with figure_style():
        pixels = decoded(map_png(content, (), DPI))
    assert (pixels[0] == 255).all()
    assert (pixels[1:20] < 128).any()
