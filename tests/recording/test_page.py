"""The operator's page, with real clicks and a real recorder behind it."""

import numpy as np
import pytest
from PySide6.QtCore import QProcess, Qt

from salscope.capture.stimuli.panorama import Panorama

from .driver import event_kinds, outcomes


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


def test_the_doctor_reports_in_the_window(window, study, until):
    dialog = record_page(window, study, "openvr").open_doctor()
    until(dialog.directions.isEnabled)
    names = [check["name"] for check in dialog.checks]
    assert names == ["OpenGL", "OpenVR", "OpenXR", "GPU", "Disk", "Stimuli"]
    dialog.close()
