import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from salscope.app import api
from salscope.app.demo.scenes import SCENES
from salscope.app.demo.study import VIEWERS, write_demo
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.study.store import Study

KINDS = {"panorama": 12, "photo": 3, "360-video": 1}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn") / "demo"
    write_demo(folder)
    with Study(folder) as study:
        yield study


def test_the_demo_is_a_whole_study_labelled_as_simulated(demo):
    assert Counter(each.kind for each in demo.stimuli()) == KINDS
    assert {each.split for each in demo.stimuli()} == {"train", "test"}
    assert [each.simulated for each in demo.participants()] == [True] * VIEWERS
    kinds = Counter((trial.source, trial.status) for trial in demo.trials())
    assert kinds == {("simulated", "complete"): 16 * VIEWERS}


def test_no_panorama_has_a_seam_or_a_hole(demo):
    for stimulus in (each for each in demo.stimuli() if each.kind == "panorama"):
        assert (stimulus.width_px, stimulus.height_px) == (2048, 1024)
        pixels = Panorama(stimulus.path).pixels(2048).astype(int)
        steps = np.abs(pixels - np.roll(pixels, 1, axis=1)).mean(axis=(0, 2))
        assert steps[0] < 1.5 * np.r_[steps[1:17], steps[-16:]].max(), stimulus.name
        assert (pixels.max(axis=2) < 5).sum() == 0, stimulus.name


def test_viewers_look_at_the_submarine(demo):
    points = np.vstack([demo.trace(trial).points for trial in demo.trials("coral-reef")])
    on_it, mirrored = ((distance_deg(points, (lon, 4)) < 15).mean() for lon in (32, -32))
    assert on_it > 3 * mirrored


def test_its_stimuli_are_found_as_what_they_are(demo, tmp_path):
    assert Counter(each.kind for each in api.find_media([demo.folder / "stimuli"])) == KINDS
    (copy,) = api.find_media([Path(shutil.copy(demo.folder / "stimuli/regatta.mp4", tmp_path))])
    assert copy.kind == "360-video"


def test_viewers_follow_the_balloon_across_the_seam(demo):
    (scene,) = (each for each in api.scenes_of(demo) if each.is_moving)
    row, column = 27, 9  # of 72 × 144: latitude 21°, longitude −156°
    assert scene.medium.pixels(144, time_s=0)[row, column, 2] > 200  # sky
    assert scene.medium.pixels(144, time_s=6.7)[row, column, 2] < 160
    early, late = scene.maps_at(np.array([2, 6.7]), 144)
    assert early[row, column] < 1 < 10 < late[row, column]


def test_a_scene_is_the_same_every_time():
    assert np.array_equal(SCENES[0].draw(), SCENES[0].draw())


def test_the_demo_never_overwrites_a_folder(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SalScopeError, match="already exists"):
        write_demo(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
