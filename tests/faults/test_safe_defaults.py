"""With default settings, no file is lost, no person is exposed and no number misleads."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from salscope.app import api
from salscope.app.exchange.map_folders import save_prediction
from salscope.app.reports.methods import methods_paragraph
from salscope.app.reports.stimulus_figures import MapContent, comparison_figure
from salscope.capture.render.camera import Camera
from salscope.capture.study.records import Participant
from salscope.capture.study.results import counted_trials
from salscope.capture.study.sessions import Design, Rig, start_session
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of
from salscope.model.attention.overlays import Overlay
from salscope.model.metrics.intervals import mean_interval
from salscope.model.predictors.protocol import Prediction

FRONT = {"stimulus": "a", "name": "front", "shape": "circle", "points_deg": [(0, 0), (20, 0)]}


def rest(add_path, study, who, stimulus, lon_deg, seconds, **options):
    return add_path(study, who, stimulus, (0, lon_deg, 0), (seconds, lon_deg, 0), **options)


def share_on_the_right(density):
    mass = density * SPHERE.pixel_areas(density.shape[1])
    return mass[:, density.shape[1] // 2 :].sum()


def methods(study):
    return methods_paragraph(study, api.scenes_of(study))


# Files


def test_only_its_own_stale_maps_are_removed(viewed_study, tmp_path):
    api.write_maps(viewed_study, out := tmp_path / "maps", width_px=64)
    np.save(out / "a.npy", np.load(out / "a.npy"))  # now the user's
    (out / "SIMULATED.txt").write_text("my notes")
    for name in "ab":
        api.exclude(viewed_study, api.trials_of(viewed_study, None, name), "the wrong image")
    api.write_maps(viewed_study, out, width_px=64)
    assert sorted(path.name for path in out.iterdir()) == ["SIMULATED.txt", "a.npy", "c.npy"]


def test_only_its_own_stale_scanpaths_are_removed(study, tmp_path):
    (out := tmp_path / "maps").mkdir()
    walked = Prediction([np.ones((4, 8))], [api.Trace("simulated-1", [0], [(0, 0)])])
    for each in study.stimuli()[:2]:
        save_prediction(out, each.medium, walked, np.zeros(1))
    for name in "bc":
        with (out / f"{name}.scanpaths.csv").open("a") as file:
            file.write("mine")
    api.write_predictions("uniform", study.folder / "stimuli", out=out)
    assert sorted(path.name[0] for path in out.glob("*.csv")) == ["b", "c"]


def test_the_simulated_label_goes_with_the_last_simulated_map(study, add_path, tmp_path):
    for name in "ab":
        rest(add_path, study, "robot", name, 0, 1, simulated=True)
    api.write_maps(study, out := tmp_path / "maps", width_px=64)
    shutil.copy(out / "b.npy", out / "other.npy")
    rest(add_path, study, "person", "a", 0, 1)
    api.write_maps(study, out, width_px=64)
    assert (out / "SIMULATED.txt").exists()
    (out / "other.npy").unlink()
    api.write_maps(study, out, width_px=64)
    assert [path.name for path in out.iterdir()] == ["a.npy"]


@pytest.mark.parametrize(
    "work",
    [
        lambda study, out: api.evaluate(study, "gbvs"),
        lambda study, out: api.write_figures(study, out, kinds=["map"]),
        lambda study, out: api.write_replay(study, "a", out / "a.mp4"),
        lambda study, out: api.write_report(study, out / "report.html"),
        lambda study, out: api.train(study, "salgail", out, cycles=1, all_scenes=True),
    ],
)
def test_a_stimulus_that_has_changed_is_refused(viewed_study, tmp_path, work):
    a, b, _ = viewed_study.stimuli()
    assert a.medium.name == "a"  # it has passed once
    Image.open(b.path).rotate(180).save(a.path)
    with pytest.raises(api.SalScopeError, match=r"a\.png has changed"):
        work(viewed_study, tmp_path / "out")


# People


def test_the_report_counts_exclusions_and_names_nobody(viewed_study, tmp_path):
    api.exclude(viewed_study, api.trials_of(viewed_study, "L1"), "had a seizure")
    api.write_report(viewed_study, tmp_path / "report.html")
    text = re.sub(r'"data:[^"]*"', "", (tmp_path / "report.html").read_text("utf-8"))
    assert "3 trials of 1 participant" in text
    assert "L1" not in text
    assert "seizure" not in text


def test_excluding_a_person_covers_their_later_trials(study, add_path, salscope):
    for who in "PQ":
        rest(add_path, study, who, "a", 0, 1)
    salscope("exclude", study.folder, "--participant", "P", "--reason", "unwell")
    for who in "PQ":
        rest(add_path, study, who, "b", 0, 1)
    assert [trial.participant for trial in counted_trials(study)] == ["Q", "Q"]
    salscope("include", study.folder, "--participant", "P")
    rest(add_path, study, "P", "c", 0, 1)
    assert len(counted_trials(study)) == 5


def test_excluding_a_stimulus_covers_its_later_trials_and_one_trial_does_not(study, add_path):
    for name in "ab":
        rest(add_path, study, "P", name, 0, 1)
    api.exclude(study, api.trials_of(study, None, "a"), "the wrong image")
    api.exclude(study, api.trials_of(study, "P", "b"), "sneezed")
    for who, name in ("Qa", "Qb", "Pc"):
        rest(add_path, study, who, name, 0, 1)
    assert [t.participant + t.stimulus for t in counted_trials(study)] == ["Qb", "Pc"]


def test_first_showings_count_and_later_ones_on_request(study, add_path, salscope, tmp_path):
    rest(add_path, study, "P", "a", 90, 2)
    rest(add_path, study, "P", "a", -90, 2)
    rest(add_path, study, "Q", "a", 90, 2)
    assert "1 later showing" in salscope("maps", study.folder, "--out", tmp_path / "maps").stderr
    assert "first complete showing" in methods(study)
    shares = {}
    for showings in ("first", "later", "all"):
        study.save_settings(study.analysis.changed(showings=showings))
        shares[showings] = share_on_the_right(api.scenes_of(study)[0].map(64))
    assert shares == pytest.approx({"first": 1, "later": 0, "all": 0.75}, abs=1e-3)


def test_viewers_count_alike_however_long_they_looked(study, add_path, salscope, tmp_path):
    rest(add_path, study, "brief", "a", -90, 5)
    rest(add_path, study, "long", "a", 90, 30)
    said = salscope("maps", study.folder, "--out", tmp_path / "maps").stderr
    assert share_on_the_right(np.load(tmp_path / "maps" / "a.npy")) == pytest.approx(0.5, abs=1e-3)
    assert "--to-s 5" in said
    assert "5 to 30 s" in methods(study)
    early = api.Selection(end_s=5).map(api.scenes_of(study)[0], 64)
    assert share_on_the_right(early) == pytest.approx(0.5, abs=1e-3)


def test_regions_count_people_who_were_tracked(study, add_path):
    study.save_settings(study.analysis.changed(showings="all"))
    rest(add_path, study, "twice", "a", 0, 10)
    rest(add_path, study, "twice", "a", 0, 6)
    rest(add_path, study, "elsewhere", "a", 90, 10)
    rest(add_path, study, "never tracked", "a", 0, 10, lost_s=(-1, 11))
    api.annotate(study, [api.Region(**FRONT)])
    row = api.region_table(study)[0]
    assert (row["viewers"], row["share_of_viewers"]) == (2, 0.5)
    assert row["dwell_s"] == pytest.approx((8 + 0) / 2)


def test_a_trial_keeps_its_clock(study):
    time_s = np.arange(40, 101) / 10
    study.add_participant(Participant("P"))
    points = np.zeros((len(time_s), 2))
    head = api.Trace("P", np.arange(101) / 10, np.zeros((101, 2)))
    study.add_trial("a", [head, api.Trace("P", time_s, points, "eye")], "table")
    api.annotate(study, [api.Region(**FRONT)])
    entries_s = [
        api.region_table(study, signal=each)[0]["first_entry_s"] for each in ("head", "eye")
    ]
    assert entries_s == [0, 4]


def test_both_groups_are_named_with_the_time_window(viewed_study, salscope):
    api.annotate(viewed_study, [api.Region(**FRONT)])
    flags = ("--participants", "side=L", "--minus", "others", "--to-s", 4, "--json")
    rows = json.loads(salscope("regions", viewed_study.folder, *flags).stdout)
    assert {(row["group"], row["viewers"], row["to_s"]) for row in rows} == {
        ("side=L", 2, 4),
        ("others", 2, 4),
    }
    left, right = (api.find_group(viewed_study, f"side={each}") for each in "LR")
    title = api.Selection(left, right, end_s=4).describe(api.scenes_of(viewed_study)[0])
    assert title == "side=L (2 viewers) minus side=R (2 viewers), 0–4 s, σ 10.3°"


def test_findings_name_the_stimuli_that_fall_short(study, add_path):
    for who, lon_deg in (("P0", 0), ("P1", 1)):
        rest(add_path, study, who, "a", lon_deg, 2)
    assert "too few" in api.find(study).verdict()
    for number in range(12):
        rest(add_path, study, f"Q{number}", "a", number / 10, 2)
        rest(add_path, study, f"Q{number}", "b", number / 10, 2)
    for who, lon_deg in (("P0", -90), ("P1", 90)):
        rest(add_path, study, who, "c", lon_deg, 2)
    found = api.find(study)
    assert found.falling_short() == ["c"]
    assert found.verdict().endswith("More viewers are needed for 1 stimulus: c (only 2).")


def test_the_methods_describe_each_version_of_the_design(study):
    protocols = api.Protocol(seconds=2), api.Protocol(seconds=5, random_start=True)
    for who, protocol in zip("PQ", protocols, strict=True):
        study.add_participant(Participant(who))
        session = start_session(study, who, Rig("openxr"), Design(protocol, [["a", "b", "c"]]))
        trial = study.start_trial(who, "a", "openxr", "real", session)
        study.append_trace(trial, api.Trace(who, [0, 0.1], np.zeros((2, 2))))
        study.end_trial(trial, "complete")
    first, second = methods(study).split("version 2")
    assert "for 2 s, centred on the dot" in first
    assert "for 5 s, turned to a random longitude" in second


def test_dropped_frames_and_second_tries_are_flagged(study, add_path):
    turn = ((0, 0, 0), (3, 90.5, 0))
    study.end_trial(add_path(study, "smooth", "a", *turn), "complete", dropped_frames=2)
    study.end_trial(add_path(study, "jerky", "a", *turn), "complete", dropped_frames=150)
    study.end_trial(add_path(study, "again", "a", *turn), "interrupted")
    add_path(study, "again", "a", *turn)
    assert {each.participant: each.flags for each in api.check_quality(study)} == {
        "smooth": [],
        "jerky": ["dropped frames"],
        "again": ["second try"],
    }


def test_quality_gives_precision_and_data_loss(study):
    time_s, rng = np.arange(600) / 120, np.random.default_rng(0)
    points = rng.normal(0, 0.2, (600, 2))
    points[240:270] = np.nan
    study.add_participant(Participant("P"))
    study.add_trial("a", [api.Trace("P", time_s, points, "eye")], "table")
    (checked,) = api.check_quality(study)
    assert checked.precision_deg == pytest.approx(0.2 * 2, rel=0.1)
    assert (checked.data_loss_share, checked.lost_share) == (pytest.approx(0.05, abs=0.005), 0)


def test_the_methods_say_which_detector_ran(study, add_path, salscope):
    rest(add_path, study, "P", "a", 0, 2, signal="eye")
    assert "adaptive" in methods(study)
    salscope("set", study.folder, "--eye-threshold-deg-per-s", 50)
    assert "under 50°/s for at least 60 ms (I-VT)" in methods(study)


# Scores


@pytest.fixture
def run(viewed_study, tmp_path):
    """It has trained on the two stimuli that are not held out."""
    return api.train(viewed_study, "salgail", tmp_path / "run", cycles=1, minutes=0).folder


def test_a_models_scores_do_not_depend_on_the_others(viewed_study, run, tmp_path):
    def scores(*models):
        return api.evaluate(viewed_study, *models).summary()["models"]

    everything = api.train(
        viewed_study, "salgail", tmp_path / "all", cycles=1, minutes=0, all_scenes=True
    ).folder
    together = scores("gbvs", run, everything)
    assert together["gbvs"] == scores("gbvs")["gbvs"]
    assert together[str(run)] == scores(run)[str(run)]
    assert [together[str(each)]["counts"]["cc"] for each in ("gbvs", run, everything)] == [3, 1, 0]
    assert "trained on every stimulus" in together[str(everything)]["unscored_because"]


def test_a_folder_of_predictions_remembers_what_was_trained_on(viewed_study, run, tmp_path):
    viewing = api.Viewing(width_px=64, viewers=20)
    api.write_predictions(run, viewed_study.folder / "stimuli", out=tmp_path / "m", viewing=viewing)
    moved = shutil.copytree(tmp_path / "m", tmp_path / "moved")
    held_out = [each.name for each in viewed_study.stimuli() if each.split == "test"]
    assert api.evaluate(viewed_study, moved).summary()["stimuli"] == held_out


def test_maps_of_another_shape_or_scale_must_say_so(viewed_study, tmp_path):
    api.write_maps(viewed_study, true := tmp_path / "true", width_px=128)

    def cc_of(change, facts=None):
        (folder := tmp_path / "changed").mkdir(exist_ok=True)
        for path in true.glob("*.npy"):
            np.save(folder / path.name, change(np.load(path)))
        (folder / "maps.json").write_text(json.dumps(facts or {}))
        return api.evaluate(viewed_study, folder).mean(str(folder), "cc")

    with pytest.raises(api.SalScopeError, match="64 wide and 128 high"):
        cc_of(np.transpose)
    assert cc_of(lambda each: each.repeat(2, axis=0), {"stretched": True}) > 0.99
    with pytest.raises(api.SalScopeError, match="log density"):
        cc_of(lambda each: np.log(each + 1e-9))
    assert cc_of(lambda each: np.log(each + 1e-9) + 50, {"scale": "log-density"}) > 0.999


@pytest.mark.parametrize("count", [3, 5, 16])
def test_an_interval_covers_95_percent(count):
    samples = np.random.default_rng(count).normal(1, 2, (2000, count))
    lows, highs = np.transpose([mean_interval(each) for each in samples])
    assert np.mean((lows < 1) & (highs > 1)) == pytest.approx(0.95, abs=0.012)


# Figures


def test_a_figure_from_inside_shows_what_is_seen(viewed_study):
    overlay = Overlay(api.scenes_of(viewed_study)[0], api.Selection({"R1"}, start_s=3))
    camera = Camera.looking_at((70, 30), 90, 1.5)
    plain, heated = (
        MapContent(overlay, layers=layers, opacity=1, camera=camera)
        .figure()
        .axes[0]
        .images[0]
        .get_array()
        for layers in ([], ["heat"])
    )
    assert heated.shape[1] / heated.shape[0] == pytest.approx(1.5, abs=0.01)
    rows, columns = np.nonzero((heated != plain).any(axis=2) & (heated[..., :2] > 240).all(axis=2))
    hottest = np.array([columns.mean() / heated.shape[1], rows.mean() / heated.shape[0]])
    assert camera.to_points_deg(hottest) == pytest.approx(peak_of(SPHERE, overlay.map()), abs=2)


def test_each_compared_map_has_its_own_colour_scale(viewed_study):
    overlay = Overlay(api.scenes_of(viewed_study)[0])
    truth, faint = overlay.map(), 1 + overlay.map() / 100

    def tops(shared_scale):
        figure = comparison_figure(overlay, "truth", truth, {"faint": faint}, 1, shared_scale)
        return [axes.get_ylim()[1] for axes in figure.axes if not axes.images]

    assert tops(False) == pytest.approx([truth.max(), faint.max()])
    assert tops(True) == pytest.approx([truth.max()])
