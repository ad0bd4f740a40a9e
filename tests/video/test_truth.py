import json

import numpy as np
import pytest

from salscope.app.exchange.exporting import export_study
from salscope.app.exchange.importing import import_dataset
from salscope.app.exchange.map_folders import write_maps
from salscope.capture.errors import SalScopeError
from salscope.capture.study.store import Study
from salscope.capture.surfaces.plane import Plane
from salscope.model.attention.findings import find
from salscope.model.attention.fixations import Fixations
from salscope.model.attention.maps import blended_at
from salscope.model.attention.overlays import Overlay
from salscope.model.attention.scenes import scenes_of
from salscope.model.attention.selection import Selection
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.metrics.maps import auc, cc, chi_squared, equal_areas

HEADER = "participant,stimulus,time_s,x_px,y_px,duration_s"


@pytest.fixture
def imported(tmp_path, write_video):
    """Import rows on the clips `a` and `b`, 2 s of 160×120, and open the study."""
    for name, first in (("a", 20), ("b", 120)):
        write_video(tmp_path / "clips" / f"{name}.mp4", np.arange(50) / 25, (160, 120), first)

    def run(rows):
        table = tmp_path / "gaze.csv"
        table.write_text("\n".join([HEADER, *(",".join(map(str, row)) for row in rows)]))
        import_dataset(tmp_path / "study", table, format="table", stimuli=tmp_path / "clips")
        return Study(tmp_path / "study")

    return run


def test_metrics_have_known_values():
    left, both, even = np.array([[2.0, 0]]), np.array([[3.0, 1]]), np.ones((1, 2))
    assert chi_squared(left, 5 * left) == 0
    assert chi_squared(left, left[:, ::-1]) == 1
    assert chi_squared(left, even) == pytest.approx(1 / 3)
    assert np.isnan(chi_squared(left, 0 * left))
    areas = equal_areas(left)
    assert cc(left, both, areas) == pytest.approx(1)
    assert np.isnan(cc(left, even, areas))

    def at(*x_px):
        points = np.array([(x, 0.5) for x in x_px])
        return Fixations(points, np.zeros(len(points)), np.ones(len(points)), Plane((10, 1)))

    ramp = np.arange(10.0)[None]
    assert auc(ramp, at(10)) == pytest.approx(0.95)
    assert auc(ramp, at(0.5, 5.5)) == pytest.approx(0.3)
    assert auc(ramp * 0 + 1, at(2)) == pytest.approx(0.5)


def test_each_frame_maps_the_fixations_under_way(imported, tmp_path):
    rows = [("p", "a", -0.5, 40.5, 60.5, 1), ("p", "a", 1, 120.5, 30.5, 0.5)]
    with imported([*rows, ("q", "a", 0, 500, 60, 2)]) as study:  # q looks beside the picture
        write_maps(study, tmp_path / "maps", width_px=160)
    with np.load(tmp_path / "maps" / "a.npz") as file:
        time_s, maps = file["time_s"], file["maps"]
    assert (maps.shape, maps.dtype) == ((50, 120, 160), np.float32)
    assert (maps.any(axis=(1, 2)) == ((time_s < 0.5) | ((time_s >= 1) & (time_s < 1.5)))).all()
    assert np.unravel_index(maps[30].argmax(), (120, 160)) == (30, 120)
    assert maps[0, 60, 50] / maps[0, 60, 40] == pytest.approx(np.exp(-0.5))  # σ is 10 px


def test_fixations_are_found_in_gaze_samples(imported):
    time_s = np.arange(120) / 60
    x_px = np.interp(time_s, [0, 0.8, 0.85, 2], [40, 40, 120, 120])
    with imported([("p", "a", t, x, 60, "") for t, x in zip(time_s, x_px, strict=True)]) as study:
        fixations = scenes_of(study)[0].fixations()
    assert fixations.points == pytest.approx(np.array([[40, 60], [120, 60]]))
    assert fixations.time_s == pytest.approx([0, 0.85], abs=0.02)
    assert fixations.duration_s == pytest.approx([0.8, 1.13], abs=0.02)


def test_homogeneity_runs_from_discord_to_unison(imported):
    rows = [("p", "a", 0, 30, 60, 2), ("q", "a", 0, 30, 60, 2)]
    with imported([*rows, ("p", "b", 0, 20, 60, 2), ("q", "b", 0, 140, 60, 2)]) as study:
        assert find(study).homogeneity == pytest.approx({"a": 1, "b": 0}, abs=1e-4)


def test_true_maps_score_perfectly_as_a_model(imported, tmp_path):
    rows = [("p", name, t, 30 + 50 * t, 60, 0.5) for name in "ab" for t in (0, 0.5, 1, 1.5)]
    with imported(rows) as study:
        write_maps(study, tmp_path / "maps")
        result = evaluate(study, tmp_path / "maps")
    assert result.mean(str(tmp_path / "maps"), "one_minus_chi2") > 0.999
    assert result.mean(str(tmp_path / "maps"), "auc") > 0.999
    assert result.mean("centre", "one_minus_chi2") < 0.5


def test_maps_timed_in_other_units_are_refused(imported, tmp_path):
    (maps := tmp_path / "maps").mkdir()
    np.savez(maps / "a.npz", time_s=np.arange(50), maps=np.ones((50, 3, 4)))
    refusal = pytest.raises(SalScopeError, match="run to 49, far past the video's end")
    with imported([("p", "a", 0, 30, 60, 2)]) as study, refusal:
        evaluate(study, maps)


def test_a_fixation_is_under_way_from_its_onset_until_its_end():
    fixations = Fixations(
        np.c_[[0, 1, 2], [0, 0, 0]], np.array([250.0, 0, 255]), np.array([10.0, 600, 1])
    )
    found = [sorted(each.points[:, 0]) for each in fixations.around(np.arange(601), 0)]
    assert found[249:251] + found[255:257] == [[1], [0, 1], [0, 1, 2], [0, 1]]
    assert found[259:261] + found[599:] == [[0, 1], [1], [1], []]


def test_a_time_window_weighs_fixations_by_their_time_in_it(imported):
    rows = [("p", "a", 0, 30, 60, 1), ("q", "a", 0.75, 130, 60, 1)]
    with imported(rows) as study:
        scene = scenes_of(study)[0]
        both = Overlay(scene, Selection(end_s=1)).map()
        apart = Overlay(scene, Selection(["p"], minus=["q"]))
        at_once, summed = apart.map(0.8), apart.map()
    assert both[:, :64].sum() / both[:, 64:].sum() == pytest.approx(4, abs=1e-3)
    assert at_once == pytest.approx(-at_once[:, ::-1], abs=1e-4)
    assert summed == pytest.approx(at_once, abs=1e-4)
    assert summed[48, 24] > 0


def test_an_export_reads_back_as_the_same_trials(imported, tmp_path):
    with imported([("p", "a", 0.1, 30, 60, 0.5), ("p", "a", 0.1, 31, 61, "")]) as study:
        export_study(study, tmp_path / "out", format="table")
    table = tmp_path / "out" / "samples.csv"
    assert table.read_text().startswith(HEADER)
    import_dataset(tmp_path / "copy", table, format="table", stimuli=tmp_path / "clips")
    with Study(tmp_path / "copy") as copy:
        (trial,) = copy.trials()
        assert copy.trace(trial, "fixation").lasting_s.tolist() == [0.5]
        assert copy.trace(trial, "eye").points.tolist() == [[31, 61]]


@pytest.mark.parametrize(
    ("scales", "cause"),
    [
        ((1000, 1, 1), "time_s must be seconds"),
        ((1, 0.01, 1), "must be its own pixels"),
        ((1, 12, 1), "must be its own pixels"),
        ((1, 1, 1000), "duration_s must be in seconds"),
    ],
)
def test_gaze_in_other_units_is_refused(imported, scales, cause):
    time, place, length = scales
    with pytest.raises(SalScopeError, match=cause):
        imported(
            [("p", "a", time * n / 10, 80 * place, 60 * place, length / 10) for n in range(20)]
        )


def test_frames_between_steps_are_blended():
    levels = np.ravel([*blended_at(np.arange(3.0).reshape(3, 1, 1), [0, 8, 16], np.arange(25))])
    assert levels[[0, 4, 8, 16, 24]] == pytest.approx([0, 0.5, 1, 2, 2])


def test_the_real_clips_give_the_reference_scores(shared_data, salscope, tmp_path):
    data = shared_data / "video"
    table, clips = data / "fixations.csv.gz", data / "clips"
    salscope("import", tmp_path, table, "--format", "table", "--stimuli", clips)
    result = salscope("evaluate", tmp_path, "--folds", data / "folds.csv", "--json")
    scores = {
        name: each["one_minus_chi2"] for name, each in json.loads(result.stdout)["models"].items()
    }
    expected = {"centre": 0.659, "mean-map": 0.68, "human split-half": 0.867}
    assert scores == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(
    ("time_s", "shape", "cause"),
    [
        ([0, 0.3, 0.6], (3, 4), "from 0 s to 0.6 s, and the video lasts 2 s"),
        ([1.4, 1.7, 2], (3, 4), "from 1.4 s to 2 s"),
        ([0, 0.1, 0.2, 0.3, 1.9], (3, 4), "no map from 0.3 s to 1.9 s"),
        ([0, 1, 2], (40, 30), "30 wide and 40 high"),
    ],
)
def test_maps_that_do_not_fit_the_clip_are_refused(imported, tmp_path, time_s, shape, cause):
    (maps := tmp_path / "maps").mkdir()
    np.savez(maps / "a.npz", time_s=time_s, maps=np.ones((len(time_s), *shape)))
    with imported([("p", "a", 0, 30, 60, 2)]) as study, pytest.raises(SalScopeError, match=cause):
        evaluate(study, maps)
