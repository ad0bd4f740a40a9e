import time
from math import nan

import numpy as np
import pytest

from salscope.capture.errors import SalScopeError
from salscope.capture.streams.gaze_channels import GazeChannels
from salscope.capture.streams.inlet import GazeInlet
from salscope.capture.streams.messages import Channel
from salscope.capture.streams.settings import GazeStream
from salscope.capture.study.sessions import sessions

from ..recording.driver import outcomes, recording, wait_until
from .lab import Tracker

SCREEN_PX = (1920, 1080)
SHARES = [("x", "ScreenX", "normalized", "both"), ("y", "ScreenY", "normalized", "both")]
TWO_EYES = [
    (f"{eye}_{kind}", kind, "pixels", eye)
    for eye in ("left", "right")
    for kind in ("ScreenX", "ScreenY", "Confidence")
]
BARE = [("", "", "", "")] * 3


def place_of(sample, channels, **settings):
    reader = GazeChannels("T", [Channel(*each) for each in channels], GazeStream(**settings))
    return reader.places(np.array([sample]), SCREEN_PX)[0]


@pytest.mark.parametrize(
    ("sample", "place"),
    [
        ((480, 270, 1, 960, 540, 1), (0.375, 0.375)),
        ((480, 270, 0.2, 960, 540, 1), (0.5, 0.5)),
        ((480, 270, 1, nan, nan, 1), (0.25, 0.25)),
        ((-32768, -32768, 1, 0, 0, 1), (nan, nan)),
        ((-1, -1, 1, np.inf, 5, 1), (nan, nan)),
    ],
)
def test_the_eyes_that_are_seen_are_averaged(sample, place):
    assert place_of(sample, TWO_EYES) == pytest.approx(place, nan_ok=True)


def test_the_tracker_s_own_blend_is_preferred_unless_channels_are_named():
    sample, channels = (480, 270, 1, 960, 540, 1, 0.9, 0.8), TWO_EYES + SHARES
    assert place_of(sample, channels) == pytest.approx((0.9, 0.8))
    left = place_of(sample, channels, gaze_x="left_ScreenX", gaze_y="2")
    assert left == pytest.approx((0.25, 0.25))


@pytest.mark.parametrize(
    ("origin", "sample", "place"),
    [
        ("bottom-left", (480, 270), (0.25, 0.75)),
        ("centre", (480, 270), (0.75, 0.25)),
        ("centre", (0, 0), (0.5, 0.5)),
    ],
)
def test_other_origins(origin, sample, place):
    found = place_of(sample, SHARES, gaze_unit="pixels", gaze_origin=origin)
    assert found == pytest.approx(place)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "Name as many.*has: 1, 2, 3"),
        ({"gaze_x": "1,3", "gaze_y": "2"}, "Name as many"),
        ({"gaze_x": "0", "gaze_y": "2"}, "no channel '0'"),
        ({"gaze_x": "1", "gaze_y": "2"}, "Choose its unit"),
    ],
)
def test_what_a_stream_does_not_say_is_asked_for(settings, words):
    with pytest.raises(SalScopeError, match=words):
        place_of((1, 2, 3), BARE, **settings)


def test_a_missing_or_ambiguous_stream_is_explained(make_study, salscope):
    study = make_study(flat=True)
    who = ("record", study.folder, "--participant", "P1", "--device", "lsl")
    assert "No LSL stream has the type Gaze" in salscope(*who, fails=True).stderr
    with Tracker("One", SHARES, (0.5, 0.5)), Tracker("Two", SHARES, (0.5, 0.5)):
        assert "More than one" in salscope(*who, fails=True).stderr
        assert "One on " in salscope(*who, "--gaze-stream", "Won", fails=True).stderr
    assert not study.participants()


def test_stamps_are_kept_and_moved_by_the_offset_that_lsl_measures(monkeypatch):
    with Tracker("Far", SHARES, (0.25, 0.5), stamped_late_s=-500):
        with pytest.raises(SalScopeError, match=r"are 50\d s off"):
            GazeInlet(GazeStream()).open()
        monkeypatch.setattr("pylsl.StreamInlet.time_correction", lambda *_: 500.0)
        inlet, before_s = GazeInlet(GazeStream()), time.perf_counter()
        inlet.open()
        look = wait_until(lambda: inlet.looks(SCREEN_PX))[-1]
        assert before_s < look.time_s < time.perf_counter()
        assert look.place == (0.25, 0.5)


def follow_dots(tracker, status, order, off=0.0):
    """Returns whether a trial runs. On a busy computer, it may be late for a dot."""
    if status.get("screen") == "miscalibrated":
        order("calibrate")
    x, y = status.get("mark") or (0.5, 0.5)
    tracker.sample = (x + off, y)
    return status.get("time_s")


def test_a_tracker_is_checked_and_recorded_until_its_stream_stops(make_study):
    study = make_study(flat=True, seconds=60, lsl=True, lsl_wait_s=0)
    with Tracker("Eyes", SHARES, (0.5, 0.5)) as tracker, recording(study, device="lsl") as child:
        child.until(lambda: follow_dots(tracker, child.status, child.order, off=0.01))
        tracker.sample = (0.3125, 0.75)
        child.until(lambda: child.status["gaze_px"] == pytest.approx([100, 225]))
        tracker.close()
        assert "The stream Eyes has stopped" in child.finish(fails=True)
    trial = study.trials()[-1]
    assert outcomes(study)[-1][0] == "interrupted"
    assert trial.details["calibration_error_deg"] == pytest.approx(0.45, abs=0.03)  # 5.3 mm
    assert study.trace(trial, "eye").points[-1] == pytest.approx((100, 225))
    assert sessions(study)[0].rig.device == "lsl"
    assert study.participants()[0].simulated


def test_a_stream_that_falls_silent_ends_the_recording(make_study):
    study = make_study(flat=True, seconds=60)
    with Tracker("Eyes", SHARES, (0.5, 0.5)) as tracker, recording(study, device="lsl") as child:
        child.until(lambda: follow_dots(tracker, child.status, child.order))
        tracker.sample = None
        assert "has gone silent" in child.finish(fails=True)


def test_the_record_page_reads_a_stream_that_describes_nothing(make_study, user, window, qtbot):
    study = make_study(flat=True)
    window.open_study(study.folder, "Record")
    page = window.pages["Record"]
    assert page.setup.stream.isHidden()
    page.setup.device.setCurrentIndex(page.setup.device.findData("lsl"))
    user.click(page.setup.stream)
    inputs = page.setup.stream.form.inputs
    for name, text in {"gaze_stream": "Bare", "gaze_x": "1", "gaze_y": "2"}.items():
        qtbot.keyClicks(inputs[name], f"{text}\r")
    qtbot.keyClicks(inputs["gaze_unit"], "n")
    page.setup.stream.dialog.accept()

    def has_ended():
        if page.job and page.job.last.get("status", {}).get("screen") == "miscalibrated":
            page.job.order("press")  # these eyes never leave the centre
        return not page.job

    with Tracker("Bare", [], (0.5, 0.5), kind="Other"):
        user.click(page.start)
        user.wait_until(has_ended)
    user.wait_for_jobs()
    assert outcomes(study)[-1][0] == "complete"
    assert study.trace(study.trials()[-1], "eye").points[-1] == pytest.approx((200, 150))
