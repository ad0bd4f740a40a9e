import numpy as np
import pytest
from PIL import Image

from salscope.capture.geometry.sphere import distance_deg, pixel_grid_deg, solid_angle_shares
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of
from salscope.model.predictors.catalog import load_model
from salscope.model.predictors.classic import bms, gbvs
from salscope.model.predictors.protocol import Viewing

MODELS = ["bms", "bms360", "gbvs", "gbvs360"]
SPHERICAL = ["bms360", "gbvs360"]
RED, GREEN = (190, 40, 40), (60, 150, 60)  # of one intensity, so only colour tells them apart
GRAY = (120, 120, 120)


def discs(*coloured_centres_deg, width_px=800):
    pixels = np.full((width_px // 2, width_px, 3), GRAY, np.uint8)
    for colour, centre_deg in coloured_centres_deg:
        pixels[distance_deg(pixel_grid_deg(width_px), centre_deg) < 7] = colour
    return pixels


@pytest.fixture
def predict(tmp_path):
    def run(name, pixels, width_px=128):
        Image.fromarray(pixels).save(tmp_path / "scene.png")
        predictor = load_model(name).predictor
        return predictor.predict(Panorama(tmp_path / "scene.png"), Viewing(width_px=width_px)).map

    return run


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("odd_deg", [-135, 45])
def test_a_red_disc_pops_out_among_green_ones(predict, name, odd_deg):
    row = [(RED if lon == odd_deg else GREEN, (lon, 5)) for lon in range(-135, 136, 45)]
    assert distance_deg(peak_of(SPHERE, predict(name, discs(*row))), (odd_deg, 5)) < 8


@pytest.mark.parametrize("name", MODELS)
def test_a_blank_image_gives_a_valid_map_with_no_favourite_longitude(predict, name):
    density = predict(name, discs(), width_px=90)
    assert density.shape == (45, 90)
    assert density.dtype == np.float32
    assert (density * solid_angle_shares(90)).sum() == pytest.approx(1, abs=1e-4)
    assert np.ptp(density, axis=1).max() < 1e-4
    assert (density[22, 0] > 10 * density[0, 0]) == (name in SPHERICAL)


@pytest.mark.parametrize("name", SPHERICAL)
@pytest.mark.parametrize(("turn_deg", "least_cc"), [(180, 0.999), (135, 0.999), (151.875, 0.95)])
def test_turning_the_panorama_turns_the_map(predict, name, turn_deg, least_cc):
    scene = [(RED, (0, 10)), (GREEN, (40, -15)), ((240, 240, 60), (-100, 0))]
    turned = [(colour, (lon + turn_deg, lat)) for colour, (lon, lat) in scene]
    expected = np.roll(predict(name, discs(*scene)), round(turn_deg / 360 * 128), axis=1)
    assert np.corrcoef(predict(name, discs(*turned)).ravel(), expected.ravel())[0, 1] > least_cc


@pytest.mark.parametrize("name", SPHERICAL)
def test_a_disc_on_the_seam_is_one_smooth_peak(predict, name):
    density = predict(name, discs((RED, (180, 0))), width_px=1024)
    assert distance_deg(peak_of(SPHERE, density), (180, 0)) < 3
    assert np.abs(density[:, 0] - density[:, -1]).max() < 0.01 * density.max()


def test_bms_ignores_what_touches_the_border():
    density = bms.flat_saliency(discs((RED, (180, 0)), (RED, (0, 0)), width_px=bms.WIDTH_PX))
    assert density[100, 200] > 0
    assert density[100, 0] == 0


def test_bms360_ignores_a_band_that_goes_all_the_way_round():
    pixels = discs(width_px=bms.WIDTH_PX)
    pixels[90:110] = RED
    assert not bms.sphere_saliency(pixels).any()


@pytest.mark.parametrize("shape", [(180, 320), (320, 180)])
def test_gbvs_finds_turned_stripes_in_a_frame_of_any_shape(shape):
    y, x = np.indices(shape)
    odd = (abs(x - 110) < 20) & (abs(y - 70) < 20)
    stripes = np.sin(np.where(odd, y, x) * 2 * np.pi / 10) * 100 + 128
    density = gbvs.flat_saliency(np.repeat(stripes[..., None], 3, axis=2).astype(np.uint8))
    assert density.shape == shape
    assert odd.flat[density.argmax()]


def test_gbvs_sums_are_the_equilibria_of_its_markov_chains():
    rng = np.random.default_rng(0)
    feature, places, areas = rng.random((3, 12))
    nearness = np.exp(-((places[:, None] - places) ** 2))

    def equilibrium_density(weights):
        steps = weights * areas / (weights @ areas)[:, None]
        return np.linalg.matrix_power(steps, 500)[0] / areas

    active = gbvs.activation(feature, nearness, areas)
    assert active == pytest.approx(equilibrium_density(abs(feature[:, None] - feature) * nearness))
    concentrated = gbvs.concentration(active, nearness, areas)
    assert concentrated == pytest.approx(equilibrium_density(active * nearness))
