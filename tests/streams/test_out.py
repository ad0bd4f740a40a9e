import json
import os
import sys
import time

import numpy as np
import pylsl
import pytest

from salscope.capture.errors import SalScopeError
from salscope.capture.experiment.experiment import Experiment
from salscope.capture.session.recorder import record
from salscope.capture.streams.library import lsl_ahead_s
from salscope.capture.study.sessions import responses

from ..recording.driver import recording
from .lab import Listener


def says(child, words):
    return any(words in message for message in child.messages)


def test_a_listener_gets_what_is_stored_at_its_stored_times(make_study):
    study = make_study(lsl=True, eye_gaze=True)
    with recording(study) as child:
        child.until(lambda: says(child, "Waiting"))
        head, gaze = Listener("Head"), Listener("Gaze")
        assert not study.participants()
        markers = Listener("Markers")
        child.until(lambda: child.status)
        child.order("note has asthma")
        child.finish()
    trials, sent = study.trials(), markers.markers()
    assert (sent[0], sent[-1]) == ("session/start/P1", "session/end/P1")
    assert "asthma" in str(study.events())
    assert "asthma" not in str(sent)
    assert not says(child, "Nothing listens")

    edges = [each for each in zip(sent, markers.times_s, strict=True) if "set/" in each[0]]
    stored = []
    for trial in trials:
        onset_s = trial.details["onset_monotonic_s"]
        offset_s = onset_s + trial.details["duration_s"]
        stored += [
            (f"onset/real/{trial.stimulus}", pytest.approx(onset_s, abs=1e-3)),
            (f"offset/{trial.status}/{trial.stimulus}", pytest.approx(offset_s, abs=1e-3)),
        ]
    assert len(stored) >= 4
    assert edges == stored

    for signal, listener in {"head": head, "eye": gaze}.items():
        traces, samples = [study.trace(t, signal) for t in trials], np.array(listener.pull())
        assert samples[:, :2] == pytest.approx(np.concatenate([t.points for t in traces]), abs=1e-4)
        assert np.isnan(samples[:, 2:4]).all()
        last_s = trials[-1].details["onset_monotonic_s"] + traces[-1].time_s[-1]
        assert listener.times_s[-1] == pytest.approx(last_s, abs=1e-3)
        assert listener.info.get_channel_units()[:3] == ["degrees", "degrees", "pixels"]
        assert listener.info.desc().child("acquisition").child_value("simulated") == "true"
    assert head.samples[-1][4:8] == pytest.approx(study.samples(trials[-1].id, "pose")[-1][1])


def test_steps_and_answers_go_out_but_no_consent_field_or_text(make_study):
    steps = [
        {"kind": "consent", "once": True},
        {"kind": "text", "text": "Hello", "seconds": 0.5},
        {"kind": "stimulus"},
        {"kind": "question", "name": "liking", "options": ["low", "high"]},
    ]
    design = Experiment(blocks=[{"name": "Main", "steps": steps}])
    study = make_study(flat=True, design=design, lsl=True)
    with recording(study, None, "--field", "nickname=Kim") as child:
        child.until(lambda: says(child, "Waiting"))
        listener = Listener("Markers")
        child.finish()
    consent, liking = responses(study)
    assert (consent.question, consent.value) == ("consent", "yes")
    times_s = dict(zip(listener.markers(), listener.times_s, strict=True))
    times_s.pop("offset/interrupted/a", None)  # on a busy computer
    assert list(times_s) == [
        "session/start/P1",
        "step/calibration",
        "step/text",
        "step/stimulus/a",
        "onset/real/a",
        "offset/complete/a",
        "step/question/liking",
        f"response/liking/{liking.value}",
        "session/end/P1",
    ]
    took_s = times_s[f"response/liking/{liking.value}"] - times_s["step/question/liking"]
    assert took_s + 1 / 60 == pytest.approx(liking.response_time_s)


def test_gaze_at_a_screen_goes_out_in_the_stimulus_s_pixels(make_study):
    study = make_study(flat=True, lsl=True)
    with recording(study) as child:
        gaze = Listener("Gaze")
        assert {s.name() for s in pylsl.resolve_streams(2)} == {"SalScope-Gaze", "SalScope-Markers"}
        child.order("press")
        child.finish()
    assert says(child, "Nothing listens to the markers")
    assert gaze.info.get_channel_labels()[2:] == ["x_px", "y_px"]
    points = np.concatenate([study.trace(trial, "eye").points for trial in study.trials()])
    assert np.array(gaze.pull())[:, 2:] == pytest.approx(points)


def test_nothing_goes_out_unless_the_study_asks(make_study):
    with recording(make_study(seconds=60)) as child:
        child.until(lambda: child.status.get("time_s"))
        assert pylsl.resolve_streams(2) == []


def test_the_wait_for_a_listener_can_be_stopped_and_runs_out(make_study, salscope):
    study = make_study(lsl=True)
    with recording(study) as child:
        child.until(lambda: says(child, "Waiting"))
        child.order("stop")
        child.finish()
    assert not study.participants()
    salscope("set", study.folder, "--lsl-wait-s", 0.2)
    with recording(study) as child:
        child.finish()
    assert {t.stimulus for t in study.trials() if t.status == "complete"} == {"a", "b"}


def test_a_fast_rehearsal_sends_nothing(make_study):
    with recording(make_study(lsl=True), None, "--fast") as child:
        child.finish()
    assert says(child, "Nothing is sent")
    assert not says(child, "Waiting")


def test_the_clocks_may_have_different_origins(monkeypatch):
    monkeypatch.setattr(pylsl, "local_clock", lambda: time.perf_counter() + 1234.5)
    assert lsl_ahead_s() == pytest.approx(1234.5, abs=1e-3)


def test_a_missing_pylsl_is_explained_before_anyone_is_recorded(make_study, monkeypatch):
    study = make_study(lsl=True)
    monkeypatch.setitem(sys.modules, "pylsl", None)
    with pytest.raises(SalScopeError, match="pip install pylsl"):
        record(study, "S1", "simulated")
    assert not study.participants()


def test_doctor_reports_a_liblsl_that_does_not_load(salscope, tmp_path):
    (broken := tmp_path / "liblsl").write_text("no library")
    output = salscope("doctor", "--json", env=os.environ | {"PYLSL_LIB": str(broken)}).stdout
    (check,) = [each for each in json.loads(output) if each["name"] == "LSL"]
    assert not check["passed"]
    assert "cannot load liblsl" in check["text"]
