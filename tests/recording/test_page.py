"""The operator's page, with real clicks and a real recorder behind it."""

import numpy as np
import pytest
from PySide6.QtCore import QProcess, Qt

from salscope.capture.session import display
from salscope.capture.session.recorder import record
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.study.sessions import responses

from .driver import event_kinds, outcomes
from .rigs import quaternion
from .videos import number_in, write_video


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def click(qtbot, until):
    def when_offered(button):
        until(lambda: button.isVisible() and button.isEnabled())
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    return when_offered


def record_page(window, study, device):
    window.open_study(study.folder, "Record")
    page = window.pages["Record"]
    page.setup.device.setCurrentIndex(page.setup.device.findData(device))
    return page


def colour_at(view, position):
    image = view.grabFramebuffer()
    return np.array(image.pixelColor(position * image.devicePixelRatio()).getRgb()[:3])


def test_the_operator_runs_a_session(window, make_study, steamvr, monkeypatch, qtbot, until, click):
    for name, value in steamvr.env.items():
        monkeypatch.setenv(name, value)
    study = make_study(seconds=100)
    page = record_page(window, study, "openvr")
    buttons, live, flat = page.controls.buttons, page.stage.live, page.stage.flat
    assert page.plan.text().startswith("Day 1 of 1: 3 of 3 trials to go")
    qtbot.keyClicks(page.setup.fields, "age=24; glasses=no")
    click(page.start)
    click(buttons["press"])
    until(study.trials)
    assert page.title.text() == "P01 · day 1 · trial 1 of 3"

    steamvr.face(90, 30)
    pixels = Panorama(window.workspace.stimuli[study.trials()[0].stimulus].path).pixels(360)
    until(lambda: np.abs(colour_at(live, live.rect().center()) - pixels[60, 270]).max() < 10)
    until(lambda: flat.heats and flat.heats[0].levels[21, 96] > 0.9)
    assert flat.marks[0].points[-1] == pytest.approx((90, 30), abs=0.01)
    qtbot.keyClicks(page.controls.note, "<b>a sneeze</b>")
    click(buttons["note"])
    until(lambda: page.log.rows[0]["message"] == "Note: <b>a sneeze</b>")

    steamvr.script.valid = 0
    until(lambda: page.alarm.isVisible() and "Tracking is lost" in page.alarm.text())
    until(lambda: page.badge.text() == "Showing 2")
    steamvr.script.valid = 1
    click(buttons["pause"])
    click(buttons["resume"])
    click(buttons["skip"])
    until(lambda: page.title.text().endswith("trial 2 of 3"))
    click(buttons["stop"])
    until(lambda: not page.job)

    assert outcomes(study) == [("interrupted", 1), ("skipped", 0)]
    assert {"note", "paused", "resumed", "stopped"} <= set(event_kinds(study))
    assert window.workspace.participants[0].fields == {"age": "24", "glasses": "no"}
    assert sum(row["message"].startswith("Trial of") for row in page.log.rows) == 2
    assert (page.start.text(), page.setup.name) == ("Continue", "P01")
    assert not window.banner.isVisible()


def test_the_stage_follows_all_four_kinds(window, mixed_study, until):
    study = mixed_study(screen_width_cm=100, screen_height_cm=75, screen_distance_cm=100)
    stage = record_page(window, study, "openvr").stage
    live, flat, stimuli = stage.live, stage.flat, window.workspace.stimuli

    def view(name, facing_deg, point):
        """Returns the colour that the head faces."""
        status = {
            "screen": "picture",
            "stimulus": name,
            "position_s": 1.5,
            "quaternion": quaternion(*facing_deg),
            "turn_deg": 0,
            "head_point": point,
            "eye_point": None,
            "alarm": "",
        }

        def has_caught_up():
            stage.follow(status, stimuli[name].medium)
            return flat.heats and (not stimuli[name].is_moving or flat.pixels[0, 0, 1] > 30)

        until(has_caught_up)
        levels = flat.heats[0].levels
        peak = np.array(np.unravel_index(levels.argmax(), levels.shape))[::-1] + 0.5
        assert peak / levels.shape[::-1] == pytest.approx(
            flat.surface.to_places(np.array(point)), abs=0.02
        )
        return colour_at(live, live.rect().center())

    pixels = stimuli["panorama"].medium.pixels(360)
    assert view("panorama", (90, 30), (90, 30)) == pytest.approx(pixels[60, 270], abs=10)
    assert number_in(view("video", (-60, 0), (-60, 0))) == 45
    assert view("photo", (14.04, 0), (120, 60)) == pytest.approx((191, 128, 0), abs=3)
    assert view("photo", (40, 0), (120, 60)) == pytest.approx((128, 128, 128), abs=1)
    assert number_in(view("clip", (0, 0), (80, 60))) == 45


def test_comfort_is_rated_with_the_keys_that_the_page_names(
    window, make_study, steamvr, monkeypatch, qtbot, until, click
):
    for name, value in steamvr.env.items():
        monkeypatch.setenv(name, value)
    study = make_study("a", seconds=100, comfort_rating=True)
    page = record_page(window, study, "openvr")
    click(page.start)
    until(page.controls.buttons["press"].isEnabled)
    click(page.controls.buttons["skip"])
    until(lambda: "number keys" in page.doing.text())
    window.activateWindow()
    until(window.isActiveWindow)
    qtbot.keyClick(page.controls, "4")
    until(lambda: not page.job)
    assert [(each.block, each.value) for each in responses(study)] == [(1, "4")]


def test_a_slow_video_is_named_and_a_lighter_copy_offered(
    window, make_study, tmp_path, monkeypatch, until, click
):
    write_video(tmp_path / "images" / "video.mp4", 1)
    study = make_study("", "equirectangular")
    page = record_page(window, study, "openvr")
    assert (page.prepare.isVisible(), page.lighten.isVisible()) == (True, False)
    monkeypatch.setattr(display, "decoding_speed", lambda _: 0.5)
    display.prepare_stimuli(study)
    page.invalidate()
    until(page.alarm.isVisible)
    assert "video (0.5× real time)" in page.alarm.text()
    click(page.lighten)  # whose process times the video anew
    until(lambda: not page.alarm.isVisible() and not page.lighten.isVisible())


def test_a_killed_recorder_is_logged_and_said(window, make_study, until, click):
    study = make_study(seconds=100)
    page = record_page(window, study, "simulated")
    click(page.start)
    until(lambda: study.trials() and page.badge.text() == "Simulated")
    page.job.findChild(QProcess).kill()
    until(lambda: not page.job)
    assert window.banner.isVisible()
    assert "ended without warning" in page.log.rows[0]["message"]
    assert [(t.participant, t.status) for t in study.trials()] == [("S01", "interrupted")]
    assert "What was saved is safe" in window.banner.message.text()
    click(page.start)
    assert window.banner.isHidden()
    click(page.controls.buttons["stop"])
    until(lambda: not page.job)


def test_the_log_keeps_a_days_trials_in_order(window, study):
    record(study, "S1", "simulated", fast=True)
    log = record_page(window, study, "simulated").log
    trials = [f"Trial of {each.stimulus}: complete." for each in study.trials()]
    day = ["Started day 1 of 1 on: Simulated viewer.", *trials, "Ended day 1 of 1 with all done."]
    assert [row["message"] for row in reversed(log.rows)] == day


def test_the_doctor_reports_in_the_window(window, study, until):
    dialog = record_page(window, study, "openvr").open_doctor()
    until(dialog.self_test.isEnabled)
    names = [check["name"] for check in dialog.checks]
    assert names == ["OpenGL", "OpenVR", "OpenXR", "LSL", "GPU", "Disk", "Stimuli"]
    dialog.close()
