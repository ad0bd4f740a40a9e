import shutil
import subprocess
from math import atan, degrees, nan

import numpy as np
import pytest

from salscope.capture.devices.base import CENTRE, FIVE_DOTS, Aim, Command, Frame, Look
from salscope.capture.errors import SalScopeError
from salscope.capture.session.plan import next_visit
from salscope.capture.session.recorder import record
from salscope.capture.session.screen_machine import ScreenSession
from salscope.capture.session.writer import Begin, End, Samples
from salscope.capture.study.catalogue import new_study
from salscope.capture.study.channels import POINT
from salscope.model.attention.clip_scenes import clip_scenes_of

from ..recording.driver import outcomes, recording

PERIOD_S = 0.02


class Sitting:
    """A session on a turned clock, at a screen of 16:10."""

    def __init__(self, study):
        self.records, self.time_s = [], 100.0
        self.session = ScreenSession(next_visit(study, "P1"), self.records.append, (1920, 1200))
        self.session.load(self.session.queue[0], (160, 120), 4)

    def look(self, place, seconds=PERIOD_S, aims=None):
        for _ in range(round(seconds / PERIOD_S)):
            self.time_s += PERIOD_S
            frame = Frame(self.time_s, looks=[Look(self.time_s - 0.005, place)], aims=aims)
            scene = self.session.advance(frame, PERIOD_S)
        return scene

    def calibrate(self, offset=0.0):
        return self.look(CENTRE, aims=[Aim(CENTRE, [(0.5 + offset, 0.5), (nan, nan)])] * 5)

    def of(self, kind):
        return [each for each in self.records if isinstance(each, kind)]


@pytest.fixture
def sitting(clip_study):
    return Sitting(clip_study)


def test_nothing_shows_before_a_calibration_whose_error_is_stored(sitting):
    sitting.session.obey(Command("skip"))
    assert sitting.look(CENTRE, 3).screen == "calibration"
    sitting.calibrate(0.02)
    assert sitting.look((0.95, 0.5), 2).screen == "dot"
    assert sitting.look(CENTRE, 0.6).screen == "picture"
    (begin,) = sitting.of(Begin)
    expected_deg = degrees(atan(0.02 * 53.1 / 65))
    assert begin.details["calibration_error_deg"] == pytest.approx(expected_deg, abs=1e-3)


def test_a_poor_calibration_waits_and_a_failed_one_cannot_be_accepted(sitting):
    sitting.calibrate(nan)
    sitting.session.obey(Command("press"))
    assert sitting.look(CENTRE, 2).screen == "miscalibrated"
    sitting.session.obey(Command("calibrate"))
    sitting.calibrate(0.1)
    assert sitting.look(CENTRE, 2).screen == "miscalibrated"
    assert "4.67°" in sitting.session.status()["alarm"]
    sitting.session.obey(Command("press"))
    assert sitting.look(CENTRE, 0.6).screen == "picture"


def test_gaze_lands_on_clip_pixels_and_frame_times_and_a_blink_is_no_fault(sitting):
    sitting.calibrate()
    while not sitting.of(Begin):
        sitting.look(CENTRE)
    assert sitting.look(CENTRE, 1).time_s == pytest.approx(1 + PERIOD_S)
    sitting.look((nan, nan), 0.4)
    sitting.look((160 / 1920, 1), 3)  # the clip's bottom left corner
    (end,) = sitting.of(End)
    assert (end.status, end.details["duration_s"]) == ("complete", pytest.approx(4, abs=0.021))
    samples = np.array([row for each in sitting.of(Samples) for row in each.rows], POINT)
    lost_s = samples["time_s"][np.isnan(samples["point"][:, 0])]
    assert lost_s[[0, -1]] == pytest.approx([1.015, 1.395])
    assert samples["point"][-1] == pytest.approx((0, 120), abs=1e-4)


def test_eyes_that_stay_away_interrupt_the_trial(sitting):
    sitting.calibrate()
    sitting.look(CENTRE, 1)
    assert sitting.look((nan, nan), 1.5).screen == "dot"
    assert [(end.status, end.details["reason"]) for end in sitting.of(End)] == [
        ("interrupted", "eyes_lost")
    ]


def test_simulated_viewers_see_every_clip_in_orders_of_their_own(clip_study):
    for name in ("S1", "S2", "S3", "S4"):
        record(clip_study, name, "simulated", fast=True)
    trials = clip_study.trials()
    orders = {"".join(trial.stimulus for trial in trials[at : at + 3]) for at in (0, 3, 6, 9)}
    assert len(orders) > 1
    assert {"".join(sorted(order)) for order in orders} == {"abc"}
    assert all(0 < trial.details["calibration_error_deg"] < 1 for trial in trials)
    for scene in clip_scenes_of(clip_study):
        assert scene.simulated
        assert 0.6 < scene.fixations().duration_s.sum() / (4 * 2) <= 1


def test_a_device_of_the_other_kind_is_refused(clip_study):
    with pytest.raises(SalScopeError, match="no device openxr for clips"):
        record(clip_study, "P1", "openxr")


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
