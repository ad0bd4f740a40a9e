import av
import numpy as np
import pytest

from salscope.app.reports.charts import findings_figure
from salscope.app.reports.figure_files import write_figures
from salscope.app.reports.movie import write_replay
from salscope.app.reports.report import write_report
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.playback import UNKNOWN_DEPTH_RGB, Reel
from salscope.capture.study.exclusions import exclude, trials_of
from salscope.capture.study.records import Participant
from salscope.capture.trace import Trace
from salscope.model.attention.findings import find
from salscope.model.attention.overlays import Overlay
from salscope.model.attention.quality import check_quality, exclude_flagged
from salscope.model.attention.scenes import scenes_of
from salscope.model.attention.selection import Selection
from salscope.model.training.depth_study import write_rgbd


def test_a_reel_gives_the_frame_on_show_in_any_order(clip_study):
    reel = Reel(Clip(clip_study.stimuli()[0].path), 80)
    for time_s, number in ((0.55, 5), (0.59, 5), (1.2, 12), (0.1, 1), (9, 19)):
        frame = reel.at(time_s)
        assert frame.time_s == pytest.approx(number / 10)
        assert frame.pixels[30, 40, 0] == pytest.approx(40 + 8 * number, abs=3)


def test_depth_shows_near_bright_and_holes_as_unknown(tmp_path):
    depth_mm = np.repeat(np.array([[0, 1000, 4000]] * 48, np.uint16), 32, axis=1)
    write_rgbd(tmp_path / "a.mkv", [np.zeros((48, 96, 3), np.uint8)] * 3, [depth_mm] * 3)
    hole, near, far = Reel(Clip(tmp_path / "a.mkv"), 96, depth=True).at(0).pixels[9, 16::32]
    assert (tuple(hole), near[0], far[0]) == (UNKNOWN_DEPTH_RGB, 255, 30)


def test_a_time_window_weighs_each_fixation_by_its_part_in_it(watched_study):
    density = Overlay(scenes_of(watched_study)[0], Selection(start_s=0.75)).map()
    assert density[72, 96] / density[48, 32] == pytest.approx(4, rel=0.01)


def test_the_movie_plays_the_clip_under_each_frames_heat(watched_study, tmp_path):
    write_replay(watched_study, "a", tmp_path / "a.mp4", layers=["heat"], opacity=1)
    with av.open(tmp_path / "a.mp4") as movie:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in movie.decode(video=0)]
    assert (len(frames), frames[0].shape) == (60, (540, 720, 3))
    first, second, elsewhere = (270, 180), (405, 540), (500, 30)
    assert frames[15][first][1] > 230 > frames[15][second][1]
    assert frames[45][second][1] > 230 > frames[45][first][1]
    assert frames[45][elsewhere][1] - frames[15][elsewhere][1] == pytest.approx(0.7 * 80, abs=5)


def test_q_is_charted_and_reported_and_follows_exclusions(watched_study, tmp_path):
    findings = find(watched_study)
    heights = [bar.get_height() for bar in findings_figure(findings, "homogeneity").axes[0].patches]
    assert heights == pytest.approx([1, 1, 0.05], abs=0.05)
    for name in ("P0", "P1", "P2"):
        exclude(watched_study, trials_of(watched_study, name, "c"), "<asleep>")
    assert find(watched_study).homogeneity["c"] is None
    write_report(watched_study, tmp_path / "report.html", include_private=True)
    page = (tmp_path / "report.html").read_text("utf-8")
    for words in ("3 clips", "Q of 1.000", "&lt;asleep&gt;", "1 − χ²"):
        assert words in page
    assert "sphere" not in page


def test_figures_of_clips_and_what_is_refused(watched_study, tmp_path):
    write_figures(watched_study, tmp_path / "all", stimuli=["a"], models=["centre"])
    names = {path.stem for path in (tmp_path / "all").iterdir()}
    assert {"a.map", "a.comparison", "scores", "homogeneity", "grid"} <= names
    with pytest.raises(SalScopeError, match="for the sphere"):
        write_replay(watched_study, "a", tmp_path / "a.mp4", ride="P0")
    with pytest.raises(SalScopeError, match="depth"):
        write_replay(watched_study, "a", tmp_path / "a.mp4", depth=True)


def test_quality_forgives_a_blink_and_flags_looking_away(watched_study):
    time_s = np.arange(120) / 60
    for name, until_s, place in (("blinker", 0.8, np.nan), ("away", 1.5, -50)):
        points = np.random.default_rng(0).normal(60, 0.1, (120, 2))
        points[(time_s > 0.5) & (time_s < until_s)] = place
        watched_study.add_participant(Participant(name))
        watched_study.add_trial("a", [Trace(name, time_s, points, "eye")], "table")
    (flagged,) = [each for each in check_quality(watched_study) if each.flags]
    assert (flagged.participant, flagged.flags) == ("away", ["lost tracking", "gap"])
    assert (flagged.lost_share, flagged.longest_gap_s) == pytest.approx((0.5, 1), abs=0.02)
    assert exclude_flagged(watched_study) == 1
    assert "away" not in scenes_of(watched_study)[0].by_person()
