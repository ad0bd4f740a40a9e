"""`doctor --headset` and `--directions`, with a scripted wearer."""

import time
from pathlib import Path

import numpy as np

from salscope.app.self_test.course import DIRECTIONS
from salscope.capture.render.card import Card, direction_of

from .driver import Child, wait_until
from .test_headsets import FAKE_TRACKER

CHAIR_DEG = 40  # it stands at an angle


def wear(child, mirror=1, answer=lambda card: 0):
    """Do as the headset asks until the command ends."""

    def act():
        status, facing_deg = child.status, (0, 0)
        card = Card.from_json(status.get("card"))
        if card and card.options:
            left, top, width, height = card.boxes()[answer(card)]
            facing_deg = direction_of((left + width / 2, top + height / 2))
            facing_deg = facing_deg[0] - status["turn_deg"] - CHAIR_DEG, facing_deg[1]
        elif status.get("screen") == "picture" and status["stimulus"] in DIRECTIONS:
            (right_deg, up_deg), _ = DIRECTIONS[status["stimulus"]]
            facing_deg = mirror * right_deg, up_deg
        child.rig.face(CHAIR_DEG + facing_deg[0], facing_deg[1])
        for down in (False, True):
            is_same = all(child.status.get(key) == status.get(key) for key in ("screen", "step"))
            child.rig.trigger(down and is_same)
            time.sleep(0.3)
        child.rig.trigger(False)
        return child.process.poll() is not None

    for _ in range(600):
        if act():
            return {check["name"]: check for check in child.checks}
    raise AssertionError((child.status, child.messages))


def test_a_mirrored_set_up_fails_the_direction_test(steamvr):
    with Child("doctor", "--directions", "openvr", rig=steamvr) as child:
        wear(child, mirror=-1)
        assert "direction test failed" in child.finish(fails=True)
    assert [(check["passed"], check["text"].partition(".")[0]) for check in child.checks] == [
        (False, "Measured 90° left, 30° up"),
        (False, "Measured 60° right, 30° down"),
    ]


def test_the_self_test_saves_its_report(steamvr, speakers, tmp_path):
    def answer(card):
        return 0 if "ball" in card.text else np.abs(speakers.heard()[1]).sum(axis=0).argmax()

    with Child("doctor", "--headset", "--out", tmp_path / "report.txt", rig=steamvr) as child:
        checks = wear(child, answer=answer)
    for name in ("Headset", "90° right, 30° up", "60° left, 30° down", "Button"):
        assert checks[name]["passed"], checks
    side = checks["Sound"]["text"].split()[4].rstrip(",")
    assert f"Heard in: {side}." in checks["Sound"]["text"]
    assert "frames were late at 2048×1024, and it looked smooth" in checks["Video"]["text"]
    assert "dropped at 90 Hz" in checks["Frame timing"]["text"]
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert all(check["text"] in report for check in checks.values())
    assert "Stand-in through openvr" in report
    assert str(Path.home()) not in report


def test_poor_gaze_is_reported_also_when_the_test_is_stopped(monado, tmp_path):
    flags = ("--headset", "openxr", "--out", tmp_path / "report.txt")
    with Child("doctor", *flags, rig=monado, entry=FAKE_TRACKER) as child:
        child.shows(screen="message")  # past the check, at which these eyes never move
        child.order("stop")
        wait_until(lambda: child.process.poll() is not None)
        child.finish(fails=True)
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert "FIX  Gaze accuracy: The calibration is off by" in report
    assert "FIX  Video: The test ended before this." in report
    assert "FIX  Button: The trigger was pulled 0 times." in report


def test_a_missing_headset_is_reported_and_no_report_overwritten(steamvr, tmp_path):
    steamvr.script.init_error = 108
    for complaint in ("self-test failed: Headset", "Name a new file"):
        with Child("doctor", "--headset", "--out", tmp_path / "a.txt", rig=steamvr) as child:
            assert complaint in child.finish(fails=True)
        assert "SteamVR finds no headset" in (tmp_path / "a.txt").read_text(encoding="utf-8")
