import shutil
import subprocess
from math import atan, degrees, nan

import pytest

from salscope.capture.devices.base import CENTRE, FIVE_DOTS, Aim, Fixation, Look
from salscope.capture.session.recorder import record
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol
from salscope.capture.study.sessions import sessions

from ..recording.driver import event_kinds, outcomes, recording
from ..recording.sitting import PERIOD_S, sitting
from ..recording.videos import write_photo

SCREEN_PX = (1920, 1200)


@pytest.fixture
def photo_study(tmp_path):
    """One photo of 160×120, shown for four seconds."""
    write_photo(tmp_path / "photos" / "a.png", (160, 120))
    with new_study(tmp_path / "study", tmp_path / "photos", Protocol(seconds=4)) as study:
        yield study


def look(person, place, seconds=PERIOD_S, delay_s=0.005, fixation=None, **measured):
    for _ in range(round(seconds / PERIOD_S)):
        sample = Look(person.time_s + PERIOD_S - delay_s, place, fixation)
        screen = person.frames(looks=[sample], **measured)
    return screen


def calibrate(person, offset=0.0):
    return look(person, CENTRE, aims=[Aim(CENTRE, [(0.5 + offset, 0.5), (nan, nan)])] * 5)


def begin(person):
    calibrate(person)
    while person.status()["time_s"] is None:
        look(person, CENTRE)


def test_nothing_shows_before_a_calibration_whose_error_is_stored(photo_study):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        person.order("skip")
        assert look(person, CENTRE, 3) == "calibration"
        calibrate(person, 0.02)
        assert look(person, (0.95, 0.5), 2) == "dot"
        assert look(person, CENTRE, 0.6) == "picture"
    (trial,) = photo_study.trials()
    expected_deg = degrees(atan(0.02 * 53.1 / 65))
    assert trial.details["calibration_error_deg"] == pytest.approx(expected_deg, abs=1e-3)


def test_a_poor_calibration_waits_and_a_failed_one_cannot_be_accepted(photo_study):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        calibrate(person, nan)
        person.order("press")
        assert look(person, CENTRE, 2) == "miscalibrated"
        person.order("calibrate")
        calibrate(person, 0.1)
        assert look(person, CENTRE, 2) == "miscalibrated"
        assert "4.67°" in person.status()["alarm"]
        person.order("press")
        assert look(person, CENTRE, 0.6) == "picture"


def test_gaze_lands_on_the_pictures_pixels_and_a_blink_is_no_fault(photo_study):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        begin(person)
        look(person, CENTRE, 1)
        look(person, (nan, nan), 0.4)
        look(person, (160 / 1920, 1), 3)  # the picture's bottom left corner
    (trial,) = photo_study.trials()
    assert (trial.status, trial.details["duration_s"]) == ("complete", pytest.approx(4))
    gaze = photo_study.trace(trial, "eye")
    assert gaze.time_s[~gaze.tracked][[0, -1]] == pytest.approx([1.005, 1.395])
    assert gaze.points[-1] == pytest.approx((0, 120), abs=1e-4)
    # The screen is 16:10, whatever the protocol assumed, and the picture fills its height.
    assert gaze.in_degrees().points[-1, 0] == pytest.approx(-degrees(atan(22.125 / 65)), abs=0.01)


@pytest.mark.parametrize(
    ("order", "end_s"), [("note carry on", 4), ("stop", 2.01), ("pause", 2.01)]
)
def test_gaze_that_arrives_after_the_last_frame_is_stored(photo_study, order, end_s):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        begin(person)
        onset_s = person.time_s
        for step in range(450):
            if step == 200:
                person.order(order)
            fixation = Fixation("1", onset_s, CENTRE, person.time_s + PERIOD_S - 0.095 - onset_s)
            look(person, CENTRE, delay_s=0.095, fixation=fixation)
    (trial,) = photo_study.trials()
    assert trial.details["duration_s"] == pytest.approx(end_s)
    assert photo_study.trace(trial, "eye").end_s == pytest.approx(end_s + 0.005)
    assert photo_study.trace(trial, "fixation").end_s == pytest.approx(end_s + 0.005)


def test_a_tracker_that_falls_silent_does_not_hold_up_the_end(photo_study):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        begin(person)
        look(person, CENTRE, 3.9)
        assert (person.frames(20), person.machine.is_over) == ("end", False)
        person.frames(50)
        assert person.machine.is_over


def test_a_calibration_ends_a_pause_with_an_event_and_takes_no_rating_away(clip_study):
    clip_study.save_settings(Protocol(rest_every=1, comfort_rating=True))
    with sitting(clip_study, screen_px=SCREEN_PX) as person:
        calibrate(person)
        assert person.order("skip") == "question"
        person.order("pause")
        assert person.order("calibrate") == "calibration"
        assert calibrate(person) == "question"
    kinds = event_kinds(clip_study)
    assert kinds[kinds.index("paused") :][:3] == ["paused", "resumed", "calibration"]


def test_eyes_that_stay_away_interrupt_the_trial(photo_study):
    with sitting(photo_study, screen_px=SCREEN_PX) as person:
        begin(person)
        assert look(person, (nan, nan), 1.5) == "dot"
    (trial,) = photo_study.trials()
    assert (trial.status, trial.details["reason"]) == ("interrupted", "eyes_lost")


def test_simulated_viewers_see_every_clip_in_orders_of_their_own(clip_study):
    for name in ("S1", "S2", "S3", "S4"):
        record(clip_study, name, "simulated", fast=True)
    trials = clip_study.trials()
    orders = {"".join(trial.stimulus for trial in trials[at : at + 3]) for at in (0, 3, 6, 9)}
    assert len(orders) > 1
    assert {"".join(sorted(order)) for order in orders} == {"abc"}
    assert all(0 < trial.details["calibration_error_deg"] < 1 for trial in trials)
    for trial in trials:
        gaze = clip_study.trace(trial, "eye")
        assert gaze.duration_s == pytest.approx(2, abs=0.02)
        assert gaze.surface.contains(gaze.points).all()
    assert {session.rig.screen_cm for session in sessions(clip_study)} == {(53.1, 29.9, 65)}


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool: run .ci/rigs")
def test_the_mouse_calibrates_by_clicks_and_stands_for_the_gaze(tmp_path, write_clips):
    def point_at(x_px, y_px):
        subprocess.run(["xdotool", "mousemove", str(x_px), str(y_px)], check=True)
        child.until(lambda: child.status["gaze"] == [(x_px + 0.5) / 1920, (y_px + 0.5) / 1080])

    study = new_study(tmp_path / "study", write_clips(tmp_path / "clips", "a", seconds=30))
    with study, recording(study, device="desktop") as child:
        child.shows(screen="calibration")
        for x, y in FIVE_DOTS:
            child.shows(dot=[x, y])
            point_at(round(x * 1920), round(y * 1080))
            subprocess.run(["xdotool", "click", "1"], check=True)
        child.shows(screen="dot")
        point_at(960, 540)
        child.until(lambda: child.status["time_s"])
        point_at(600, 810)
        child.order("stop")
        child.finish()
        assert outcomes(study) == [("interrupted", 1)]
        (trial,) = study.trials()
        assert trial.details["calibration_error_deg"] < 0.05
        assert study.trace(trial, "eye").points[-1] == pytest.approx((40, 90), abs=0.1)
