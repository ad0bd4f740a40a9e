"""The shipped weights."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from PIL import Image

from salscope.capture.geometry.sphere import distance_deg, pixel_grid_deg, solid_angle_shares
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.study.store import Study
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.detection import pooled_looks
from salscope.model.attention.maps import peak_of
from salscope.model.attention.scenes import scenes_of
from salscope.model.metrics.maps import cc
from salscope.model.metrics.scanpaths import movement
from salscope.model.predictors.catalog import SHIPPED, load_model
from salscope.model.predictors.plus import kept
from salscope.model.predictors.protocol import Viewing

SMALL = Viewing(width_px=128, viewers=50)


@pytest.fixture(scope="module")
def default():
    return load_model("default").predictor


@pytest.fixture(scope="module")
def ball_at(tmp_path_factory):
    """An empty landscape with one chequered ball."""

    def draw(lon_deg):
        grid_deg = pixel_grid_deg(1024)
        pixels = np.where(grid_deg[..., 1:] > 0, (150, 190, 230), (120, 130, 90))
        ball = np.where((grid_deg // 5).sum(-1, keepdims=True) % 2, (220, 30, 30), (250, 250, 250))
        inside = distance_deg(grid_deg, (lon_deg, 0))[..., None] < 12
        path = tmp_path_factory.mktemp("ball") / "ball.png"
        Image.fromarray(np.where(inside, ball, pixels).astype(np.uint8)).save(path)
        return Panorama(path)

    return draw


def test_the_weights_are_small():
    files = SHIPPED["default"][0].parent.glob("*/*")
    assert 1e6 < sum(path.stat().st_size for path in files) < 5e6


@pytest.mark.parametrize("lon_deg", [70, 180])
def test_the_peak_follows_an_object_even_onto_the_seam(default, ball_at, lon_deg):
    density = default.predict(ball_at(lon_deg), replace(SMALL, start_deg=None)).map
    assert distance_deg(peak_of(SPHERE, density), (lon_deg, 0)) < 8


def test_the_same_pixels_give_the_same_map_and_another_seed_other_viewers(
    default, ball_at, monkeypatch, tmp_path
):
    first = default.predict(ball_at(70), SMALL)
    monkeypatch.setattr(kept, "folder", lambda: tmp_path)
    again = default.predict(ball_at(70), SMALL)
    other = default.predict(ball_at(70), replace(SMALL, seed=1))
    assert np.array_equal(first.map, again.map)
    assert np.array_equal(first.traces[-1].points, again.traces[-1].points)
    assert not np.array_equal(first.traces[-1].points, other.traces[-1].points)
    assert cc(first.map, other.map) > 0.995


def test_a_short_look_stays_near_its_start(default, ball_at):
    brief = default.predict(ball_at(70), replace(SMALL, start_deg=(-100, 20), duration_s=1.25))
    assert distance_deg(peak_of(SPHERE, brief.map), (-100, 20)) < 15
    assert len(brief.traces) == 50
    for trace in brief.traces:
        assert (*trace.points[0], trace.duration_s) == pytest.approx((-100, 20, 1.25))
    long = default.predict(ball_at(70), replace(SMALL, start_deg=(-100, 20), duration_s=120))
    assert distance_deg(peak_of(SPHERE, long.map), (70, 0)) < 10
    assert all((np.abs(trace.points) <= (180, 90)).all() for trace in long.traces)


def test_a_videos_frame_is_predicted_for_its_moment(default, ball_at):
    early, late = (
        default.predict(ball_at(70), replace(SMALL, start_deg=(-100, 0), moment_s=moment_s)).map
        for moment_s in (0.5, 20)
    )
    assert distance_deg(peak_of(SPHERE, early), (-100, 0)) < 10
    assert distance_deg(peak_of(SPHERE, late), (70, 0)) < 10


def test_random_starts_cover_the_horizon(default, ball_at):
    traces = default.predict(ball_at(70), replace(SMALL, start_deg=None)).traces
    assert np.histogram([trace.points[0, 0] for trace in traces], 5, (-180, 180))[0].min() == 10


def test_sigma_and_width(default, ball_at):
    narrow, wide = (
        default.predict(ball_at(70), replace(SMALL, sigma_deg=sigma_deg, width_px=250)).map
        for sigma_deg in (2, 20)
    )
    assert (narrow.shape, narrow.dtype) == ((125, 250), np.float32)
    assert (narrow * solid_angle_shares(250)).sum() == pytest.approx(1, 1e-4)
    assert narrow.max() > 1.5 * wide.max()


def test_its_viewers_move_like_those_it_learned_from(default, avtrack_folder):
    ours, theirs, agreement = [], [], []
    with Study(avtrack_folder) as study:
        for scene in scenes_of(study)[::2]:
            people = scene.traces()
            prediction = default.predict(scene.panorama, Viewing.like(scene, SMALL.width_px))
            ours.append(astuple(movement(prediction.traces))[:3])
            theirs.append(astuple(movement(people))[:3])
            walked = pooled_looks(prediction.traces).map(10.3, 128)
            agreement.append(cc(walked, prediction.map))
    assert np.mean(ours, axis=0) == pytest.approx(np.mean(theirs, axis=0), rel=0.15)
    assert np.mean(agreement) > 0.93


def test_it_is_never_scored_on_its_training_scenes(salscope, avtrack_folder):
    refusal = salscope("evaluate", avtrack_folder, "--model", "default", fails=True)
    assert "trained on every stimulus" in refusal.stderr
