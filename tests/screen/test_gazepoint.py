import os

import numpy as np
import pytest
from PIL import ImageGrab

from salscope.capture.devices.gazepoint import look_of
from salscope.capture.devices.open_gaze import Clock, Connection, Message
from salscope.capture.errors import SalScopeError
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol
from salscope.capture.study.sessions import Rig, sessions

from ..recording.driver import outcomes, recording, wait_until
from ..recording.videos import write_photo
from .tracker import Tracker, recorded_lines


def from_tracker(study, tracker):
    return recording(study, None, "--tracker", tracker.address, device="gazepoint")


def test_a_real_conversation_survives_split_reads_and_its_end_is_told(shared_data):
    with Tracker() as tracker:
        connection, received = Connection(tracker.address), []
        connection.enable("ENABLE_SEND_TIME")
        tracker.send("".join(recorded_lines(shared_data)) + '<REC CNT="43645" TIME="7')
        tracker.drop()
        with pytest.raises(SalScopeError, match="dropped"):
            wait_until(lambda: received.extend(connection.messages(0.1)))
        connection.close()
    records = [each for each in received if each.tag == "REC"]
    assert [each.number("CNT") for each in records] == list(range(43333, 43645))
    assert look_of(records[0], -700)[:2] == (pytest.approx(12.77087), (0.58249, 0.42488))


def test_an_invalid_record_is_lost_and_not_its_stale_place():
    values = {"TIME": "1", "BPOGX": "0.3", "BPOGY": "0.3", "BPOGV": "0", "FPOGV": "0"}
    look = look_of(Message("REC", values, 0), 0)
    assert np.isnan(look.place).all()
    assert look.fixation is None


def test_the_clock_goes_by_the_least_delayed_record_and_survives_a_restart():
    clock = Clock()
    for tracker_s, delay_s in ((700, 0.04), (700.1, 0.002), (700.2, 0.3)):
        clock.note(tracker_s, tracker_s - 650 + delay_s)
    assert clock.offset_s == pytest.approx(-649.998)
    clock.note(0, 51)
    assert clock.offset_s == 51


def test_a_refusal_and_a_bad_address_are_explained(clip_study, salscope):
    who = ("record", clip_study.folder, "--participant", "P1", "--device", "gazepoint")
    with Tracker(refuses=["ENABLE_SEND_POG_BEST"]) as tracker:
        refusal = salscope(*who, "--tracker", tracker.address, fails=True).stderr
    assert "refused ENABLE_SEND_POG_BEST" in refusal
    assert "no tracker's address" in salscope(*who, "--tracker", "nonsense", fails=True).stderr
    assert not clip_study.participants()


@pytest.mark.parametrize("screen", [(1920, 0, 1920, 1080), (0, 0, 1280, 1024)])
def test_a_tracker_on_another_screen_is_refused(clip_study, screen):
    with Tracker(screen=screen) as tracker, from_tracker(clip_study, tracker) as child:
        assert "tracks a screen of {2}×{3} pixels at ({0}, {1})".format(*screen) in child.finish(
            fails=True
        )
    assert not clip_study.participants()


def test_a_tracker_that_names_no_screen_is_noted(clip_study):
    with Tracker(refuses=["SCREEN_SIZE"]) as tracker, from_tracker(clip_study, tracker) as child:
        child.until(lambda: any("which screen it tracks" in each for each in child.messages))


def test_a_real_conversation_is_recorded_with_its_calibration(shared_data, tmp_path, write_clips):
    study = new_study(tmp_path / "study", write_clips(tmp_path / "clips", "a", seconds=60))
    lines = recorded_lines(shared_data)
    with study, Tracker(lines) as tracker, from_tracker(study, tracker) as child:
        child.until(lambda: child.status.get("time_s"))
        tracker.replay = [line for line in lines if line.startswith("<REC")]
        child.until(lambda: not tracker.replay and child.status["gaze"] == [0.5, 0.5])
        child.order("stop")
        child.finish()
        trial = study.trials()[-1]
        assert trial.details["calibration_error_deg"] == pytest.approx(0.4, abs=0.15)
        assert any("19.2 px" in event.message for event in study.events())
        # The 4:3 clip fills the middle 1440 of 1920 pixels.
        last_px = ((0.58212 * 1920 - 240) / 9, 0.01606 * 120)
        assert np.abs(study.trace(trial, "eye").points - last_px).sum(axis=1).min() < 1e-3
        fixations = study.samples(trial.id, "fixation")
        assert fixations["lasting_s"][-1] == pytest.approx(0.37805)
        assert np.ptp(fixations["time_s"]) == pytest.approx(717.502 - 712.656, abs=0.5)
    assert tracker.requests.index(("CALIBRATE_SHOW", False)) < tracker.requests.index(
        ("ENABLE_SEND_DATA", True)
    )


def test_a_dropped_connection_keeps_the_samples_and_recording_goes_on(tmp_path, write_clips):
    with new_study(tmp_path / "study", write_clips(tmp_path / "clips", "a", seconds=6)) as study:
        with Tracker() as tracker, from_tracker(study, tracker) as child:
            child.until(lambda: child.status.get("time_s"))
            tracker.gaze = (0.3125, 0.75)
            child.until(lambda: child.status["gaze_px"] == pytest.approx([40, 90]))
            screen = np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]))
            tracker.drop()
            assert "connection to the eye tracker" in child.finish(fails=True)
        assert not screen[540, :239].any()
        assert screen[540, 241:1679].min() > 30
        assert study.trace(study.trials()[0], "eye").points[-1] == pytest.approx((40, 90))

        with Tracker() as tracker, from_tracker(study, tracker) as child:
            child.finish()
        assert outcomes(study) == [("interrupted", 1), ("complete", 2)]
        gaze = study.trace(study.trials()[1], "eye")
        assert gaze.points == pytest.approx(np.full_like(gaze.points, (80, 60)))
        assert gaze.time_s[0] >= 0


def test_a_photo_follows_a_fixation_cross(tmp_path):
    def screen():
        return np.asarray(ImageGrab.grab(xdisplay=os.environ["DISPLAY"])).astype(int)

    def shows_cross():
        middle = screen()[530:551:10, 950:971:10, 0]
        return middle.tolist() == [[128, 0, 128], [0, 0, 0], [128, 0, 128]]

    write_photo(tmp_path / "photos" / "a.png", (400, 300))
    study = new_study(tmp_path / "study", tmp_path / "photos", Protocol(seconds=60))
    with study, Tracker() as tracker:
        tracker.gaze = (0.1, 0.1)
        with from_tracker(study, tracker) as child:
            child.until(shows_cross)
            tracker.gaze = (0.5, 0.5)
            child.until(lambda: child.status["time_s"])
            tracker.gaze = (0.3125, 0.75)
            child.until(lambda: child.status["gaze_px"] == pytest.approx([100, 225]))
            assert screen()[810, 600] == pytest.approx((255 / 4, 255 * 3 / 4, 0), abs=2)
            child.order("stop")
            child.finish()
        assert study.trace(study.trials()[0], "eye").points[-1] == pytest.approx((100, 225))
        assert sessions(study)[0].rig == Rig("gazepoint", "Gazepoint eye tracker", (53.1, 29.9, 65))
