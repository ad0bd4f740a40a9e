import av
import numpy as np
import pytest
from PySide6.QtCore import QPoint

from salscope.capture.study.catalogue import new_study
from salscope.model.training.depth_study import write_twin_study

FIRST, SECOND, ELSEWHERE = (40, 60), (120, 90), (10, 110)


def test_explore_plays_a_clip_with_its_heat_and_exports_it(user, window, watched_study, tmp_path):
    window.open_study(watched_study.folder)
    assert not window.pages["Study"].protocol.inputs["seconds"].isVisible()
    page = user.go_to("Explore")
    tab = page.stimulus.stage
    user.wait_until(lambda: tab.player.moment)
    assert not tab.mode.isVisible()
    assert not tab.as_depth.isVisible()
    tab.legend.opacity.setValue(100)
    user.click(tab.layers["gaze"])
    for time_s, hot, cold in ((0.5, FIRST, SECOND), (1.5, SECOND, FIRST)):
        tab.timeline.seek(time_s)
        user.wait_until(lambda at=time_s: tab.player.moment.time_s == at)
        assert user.colour_at(tab.view, hot)[1] > 230 > user.colour_at(tab.view, cold)[1]
        gray = 0.7 * (40 + 80 * time_s)
        assert user.colour_at(tab.view, ELSEWHERE)[1] == pytest.approx(gray, abs=4)
    assert tab.view.frame().width() / tab.view.frame().height() == pytest.approx(4 / 3, abs=0.01)

    user.click(tab.layers["gaze"])
    user.click(tab.timeline.play)
    user.wait_until(lambda: tab.player.moment.frame.time_s == pytest.approx(1.9))
    assert np.concatenate([mark.points for mark in tab.view.marks]).tolist() == [[*SECOND]] * 4
    user.save_as(page.stimulus.export, "Replay…", tmp_path / "a.mp4")
    user.save_as(page.stimulus.export, "Figure…", tmp_path / "a.png")
    with av.open(tmp_path / "a.mp4") as movie:
        assert movie.streams.video[0].frames == 60

    user.pick_tab(page.tabs, "Findings")
    user.wait_until(lambda: not page.findings.charts.pixmap().isNull())
    assert "lowest on c" in page.findings.verdict.text()
    user.pick_tab(page.tabs, "Quality")
    user.wait_until(lambda: "12 trials" in page.quality.summary.text())


def test_compare_runs_in_step_with_its_plot(user, window, watched_study):
    window.open_study(watched_study.folder, "Compare")
    page = window.pages["Compare"]
    panels = page.panels
    window.workspace.select("a")
    user.wait_until(lambda: panels.panels and "1 − χ²" in panels.panels[1].title)
    plot = page.score_plot.plot
    assert len(plot.listDataItems()) == 3  # the model, people and the centre
    user.click(plot.viewport(), QPoint(round(plot.width() * 0.85), plot.height() // 2))
    user.wait_until(lambda: panels.player.moment and panels.player.moment.time_s > 1.4)
    truth, predicted = panels.views[:2]
    assert truth.pixels is predicted.pixels
    assert page.score_plot.cursor_line.value() == panels.player.moment.time_s
    assert user.colour_at(truth, SECOND)[0] > user.colour_at(truth, (150, 40))[0] + 30


def test_a_clip_plays_before_anyone_has_seen_it(user, window, clip_study):
    window.open_study(clip_study.folder, "Explore")
    tab = window.pages["Explore"].stimulus.stage
    user.wait_until(lambda: tab.player.moment)
    user.click(tab.timeline.play)
    user.wait_until(lambda: tab.player.moment.frame.time_s == pytest.approx(1.9))
    assert user.colour_at(tab.view, FIRST)[1] == pytest.approx(40 + 8 * 19, abs=4)


def test_depth_is_shown_and_a_model_trains(user, window, tmp_path):
    write_twin_study(tmp_path / "twins", "near", clips=6, viewers=3, seconds=2)
    window.open_study(tmp_path / "twins", "Explore")
    tab = window.pages["Explore"].stimulus.stage
    user.wait_until(lambda: tab.player.moment)
    user.click(tab.as_depth)
    user.wait_until(lambda: any("unknown" in each for each in tab.view.captions))
    assert tab.view.pixels.max() == 255

    page = user.go_to("Train")
    offered = [page.model.itemText(each) for each in range(page.model.count())]
    assert all(name.startswith("video-") for name in offered[:-1])
    assert offered[-1] == "photo-plus"
    page.model.setCurrentText("video-net")
    page.forms["video-net"].inputs["cycles"].setText("2")
    user.click(page.start)
    user.wait_for_jobs()
    user.wait_until(lambda: page.view.heats and page.view.pixels is not None)
    assert page.compare.isEnabled()


def test_record_follows_a_simulated_viewer_and_panoramas_come_back(
    user, window, clip_study, tmp_path, write_panoramas
):
    window.open_study(clip_study.folder, "Record")
    page = window.pages["Record"]
    assert page.setup.device.currentData() == "gazepoint"
    page.setup.device.setCurrentIndex(page.setup.device.findData("simulated"))
    user.click(page.start)
    user.wait_until(lambda: page.stage.flat.heats and not page.stage.flat.surface.surrounds)
    assert "Calibration" in page.health.text()
    user.wait_for_jobs()
    assert len(window.workspace.scenes) == 3
    tab = user.go_to("Explore").stimulus.stage
    user.wait_until(lambda: not tab.view.surface.surrounds)

    new_study(tmp_path / "other", write_panoramas(tmp_path / "images", "x")).close()
    window.open_study(tmp_path / "other", "Record")
    assert page.setup.device.currentData() == "openvr"
    user.wait_until(
        lambda: page.stage.flat.pixels is not None and page.stage.flat.surface.surrounds
    )
    assert page.stage.live.camera()
