"""Whole sessions through the real OpenVR and OpenXR bindings."""

import csv
import ctypes
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from salscope import resources
from salscope.app.doctor import _probe_apart
from salscope.capture.study.sessions import design_versions

from .driver import event_kinds, outcomes, recording
from .rigs import EYE_HEIGHT_M, matrix, quaternion

FAKE_TRACKER = (str(Path(__file__).with_name("fake_tracker.py")),)


@pytest.fixture
def labelled(tmp_path):
    """A panorama whose red says the longitude, and whose green says the latitude."""
    red, green = np.meshgrid((np.arange(512) + 0.5) / 512, 1 - (np.arange(256) + 0.5) / 256)
    pixels = np.round(255 * np.dstack([red, green, 0 * red])).astype(np.uint8)
    (tmp_path / "images").mkdir()
    Image.fromarray(pixels).save(tmp_path / "images" / "labelled.png")


def worst_error_deg(rig, right_deg, up_deg):
    """How far the labels in both eyes' pixels are from where those pixels point."""
    errors = []
    for pixels, (left, right, down, up) in zip(rig.eyes(), rig.tangents, strict=True):
        for across, along in [(a, b) for a in (0.15, 0.5, 0.7) for b in (0.4, 0.6, 0.85)]:
            row, column = int(along * pixels.shape[0]), int(across * pixels.shape[1])
            ray = (left + across * (right - left), up + along * (down - up), -1)
            x, y, z = matrix(right_deg, up_deg) @ ray
            expected = np.degrees([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))])
            seen = (pixels[row, column, :2] / 255 - 0.5) * (360, 180)
            errors.append(np.abs(seen - expected).max())
    return max(errors)


def peak_deg(path):
    density = np.load(path)
    row, column = np.unravel_index(density.argmax(), density.shape)
    return (column + 0.5) * 360 / density.shape[1] - 180, 90 - (row + 0.5) * 180 / len(density)


def test_each_eye_shows_what_the_head_faces(rig, labelled, make_study):
    with recording(make_study("", seconds=100), rig) as child:
        child.start_trial()
        rig.face(90, 30)
        child.until(lambda: worst_error_deg(rig, 90, 30) < 2.5)
        assert worst_error_deg(rig, 80, 30) > 5
        child.order("stop")
        child.finish()


def test_a_stereo_image_gives_each_eye_its_half(rig, make_study, tmp_path):
    pixels = np.tile(np.linspace(0, 255, 1024).astype(np.uint8)[:, None], (1024, 1, 3))
    pixels[:512, :, 2], pixels[512:, :, 2] = 100, 140
    (tmp_path / "images").mkdir()
    Image.fromarray(pixels).save(tmp_path / "images" / "stereo.png")
    with recording(make_study("", seconds=100, display_width_px=512), rig) as child:
        child.start_trial()
        child.until(lambda: np.allclose([eye[64, 64, 2] for eye in rig.eyes()], (100, 140), atol=3))


def test_a_session_puts_the_direction_in_store_map_and_export(rig, make_study, salscope, tmp_path):
    study = make_study("ab", seconds=1.5)
    with recording(study, rig) as child:
        for done in (1, 2):
            child.start_trial()
            rig.face(90, 30)
            child.shows(done=done)
        child.finish()

    assert outcomes(study) == [("complete", 1)] * 2
    for trial in study.trials():
        poses, points = study.samples(trial.id, "pose"), study.trace(trial).points
        pose = poses[turned := points[:, 0].argmax()]
        assert points[turned] == pytest.approx((90, 30), abs=0.01)
        assert abs(pose["quaternion_xyzw"] @ quaternion(90, 30)) == pytest.approx(1)
        assert pose["position_m"] == pytest.approx((0, EYE_HEIGHT_M, 0), abs=1e-4)
        assert (pose["valid"], pose["tracking_result"]) == (True, 200)
        assert trial.details["shown_size_px"] == [256, 128]
        assert trial.details["duration_s"] <= poses["time_s"][-1]
    assert not study.has_samples("eye")
    assert len(design_versions(study)) == 1

    salscope("maps", study.folder, "--out", tmp_path / "maps")
    assert peak_deg(tmp_path / "maps" / "a.npy") == pytest.approx((90, 30), abs=2)
    salscope("export", study.folder, "--format", "table", "--out", tmp_path / "table")
    with (tmp_path / "table" / "samples.csv").open(encoding="utf-8-sig") as file:
        last = list(csv.DictReader(file))[-1]
    assert (float(last["lon_deg"]), float(last["lat_deg"])) == pytest.approx((90, 30), abs=0.01)


def test_the_doctor_submits_frames(steamvr, monkeypatch):
    for name, value in steamvr.env.items():
        monkeypatch.setenv(name, value)
    steamvr.script.submit_error = 102
    assert "refuses our frames" in _probe_apart("OpenVR").text


def test_the_doctor_finds_both_runtimes(steamvr, monado, study, salscope):
    env = os.environ | steamvr.env | monado.env
    found = json.loads(salscope("doctor", study.folder, "--json", env=env).stdout)
    checks = {check["name"]: check for check in found}
    assert checks["OpenVR"]["text"] == "Stand-in at 90 Hz, without eye tracking."
    assert "Monado" in checks["OpenXR"]["text"]
    assert all(checks[name]["passed"] for name in ("OpenVR", "OpenXR", "Stimuli"))


@pytest.mark.parametrize(
    ("device", "advice"), [("openvr", "Install it from Steam"), ("openxr", "No OpenXR runtime")]
)
def test_no_runtime_changes_nothing(study, salscope, tmp_path, device, advice):
    nowhere = str(tmp_path / "nowhere.json")
    env = os.environ | {"VR_PATHREG_OVERRIDE": nowhere, "XR_RUNTIME_JSON": nowhere}
    flags = ("--participant", "P1", "--device", device)
    assert advice in salscope("record", study.folder, *flags, fails=True, env=env).stderr
    assert study.participants() == study.events() == []


# OpenVR


def test_the_measured_pose_is_stored_and_the_predicted_one_drawn(steamvr, labelled, make_study):
    study = make_study("", seconds=100)
    with recording(study, steamvr) as child:
        child.start_trial()
        ahead = np.column_stack([matrix(30, 0), (0, 0, 0)]).astype("f4")
        ctypes.memmove(steamvr.script.predicted, ahead.tobytes(), 48)
        child.until(lambda: worst_error_deg(steamvr, 30, 0) < 2.5)
        child.order("stop")
        child.finish()
    assert np.abs(study.trace(study.trials()[0]).points).max() < 0.01


def test_the_onset_is_when_the_runtime_expects_the_light(steamvr, labelled, make_study):
    steamvr.script.to_light_s = 0.2
    study = make_study("", seconds=0.5)
    with recording(study, steamvr) as child:
        child.press_through()
    details, (submitted_s, colours) = study.trials()[-1].details, steamvr.history()
    is_picture = colours[:, 0, 2] == 0
    first = np.flatnonzero(is_picture[1:] & ~is_picture[:-1] & (colours[1:, 0, 1] > 0))[-1] + 1
    assert 0.2 - 0.0082 <= details["display_delay_s"] <= 0.2031
    frame_s = details["onset_monotonic_s"] - details["display_delay_s"]
    assert submitted_s[first] < frame_s < submitted_s[first + 1]


def test_the_manifest_binds_each_action_that_is_read():
    folder = resources.FOLDER / "openvr"
    manifest = json.loads((folder / "actions.json").read_text())
    bound = "".join((folder / e["binding_url"]).read_text() for e in manifest["default_bindings"])
    names = [action["name"] for action in manifest["actions"]]
    assert names == ["/actions/study/in/press", "/actions/study/in/worn"]
    assert all(name in bound for name in names)


def test_the_proximity_sensor_pauses(steamvr, make_study):
    study = make_study(seconds=100)
    with recording(study, steamvr) as child:
        child.start_trial()
        steamvr.script.worn = 0
        child.shows(screen="pause")
        child.order("stop")
        child.finish()
    assert study.trials()[-1].details["reason"] == "taken_off"


def test_the_wrong_graphics_card_is_named_before_anyone_is_added(steamvr, study):
    steamvr.script.submit_error = 104
    with recording(study, steamvr) as child:
        assert "another graphics card" in child.finish(fails=True)
    assert study.participants() == []


def setting(field, bad, good):
    return lambda rig: setattr(rig.script, field, bad), lambda rig: setattr(rig.script, field, good)


def events(begins, ends=0):
    return lambda rig: rig.send(begins), lambda rig: rig.send(ends)


FAULTS = [
    ("tracking_lost", setting("valid", 0, 1)),
    ("tracking_lost", setting("result", 201, 200)),
    ("unplugged", setting("connected", 0, 1)),
    ("dashboard", events(502, 503)),
    ("dashboard", setting("wait_error", 101, 0)),
    ("standby", events(106, 107)),
    ("origin_moved", events(801)),
    ("origin_moved", events(808)),
    ("not_shown", setting("submit_error", 102, 0)),
]


def test_each_fault_interrupts_the_trial_and_it_is_shown_again(steamvr, make_study):
    study = make_study(seconds=100)
    with recording(study, steamvr) as child:
        for kind, (cause, cure) in FAULTS:
            child.start_trial()
            cause(steamvr)
            child.until(lambda: child.status["time_s"] is None and child.status["alarm"])
            cure(steamvr)
            if kind == "not_shown":
                child.shows(screen="pause")
        child.order("stop")
        child.finish()
    trials = study.trials()
    assert outcomes(study) == [("interrupted", n + 1) for n in range(len(FAULTS))]
    assert len({trial.stimulus for trial in trials}) == 1
    assert [trial.details["reason"] for trial in trials] == [kind for kind, _ in FAULTS]
    logged = {(event.trial_id, event.kind) for event in study.events()}
    assert all((trial.id, trial.details["reason"]) in logged for trial in trials)
    # The last picture is lit for a few frames more, in which tracking may return.
    assert not study.samples(trials[0].id, "pose")["valid"][-10:].all()
    assert not study.trace(trials[0]).tracked[-10:].all()


def test_frames_that_never_arrive_show_no_trial(steamvr, study):
    steamvr.script.submit_error = 102
    with recording(study, steamvr) as child:
        child.shows(screen="pause")
        assert "refuses our frames" in child.status["alarm"]
        child.order("press")
        child.order("stop")
        child.finish()
    assert study.trials() == []


def test_a_runtime_that_quits_ends_the_recording(rig, make_study):
    study = make_study(seconds=100)
    with recording(study, rig) as child:
        child.start_trial()
        rig.quit()
        assert "The VR runtime quit" in child.finish(fails=True)
    assert outcomes(study) == [("interrupted", 1)]
    assert "runtime_quit" in event_kinds(study)


# OpenXR


def test_gaze_is_refused_where_the_extension_has_no_tracker(monado, make_study):
    with recording(make_study(eye_gaze=True), monado) as child:
        assert "offers no eye tracker" in child.finish(fails=True)


def test_the_runtimes_least_opengl_is_heeded(monado, study, monkeypatch):
    monkeypatch.setenv("FAKE_LEAST_OPENGL", "9")
    with recording(study, monado, entry=FAKE_TRACKER) as child:
        assert "OpenGL 9.3 is not available" in child.finish(fails=True)


def test_gaze_gets_its_own_map(monado, make_study, salscope, tmp_path):
    study = make_study("a", seconds=1.5, eye_gaze=True)
    with recording(study, monado, entry=FAKE_TRACKER) as child:
        child.shows(screen="miscalibrated")  # these eyes never move to the dots
        child.order("press")
        child.start_trial()
        monado.face(90, 30)
        child.finish()
    gaze = study.trace(study.trials()[0], "eye")
    assert gaze.points[-1] == pytest.approx((70, 30), abs=0.01)
    ticks = np.diff(gaze.time_s) / 0.1  # the tracker's own, and none of them twice
    assert ticks == pytest.approx(ticks.round().clip(1), abs=1e-4)
    salscope("maps", study.folder, "--out", tmp_path / "maps", "--signal", "eye")
    assert peak_deg(tmp_path / "maps" / "a.npy") == pytest.approx((70, 30), abs=2)


def test_a_valid_pose_that_is_not_tracked_is_lost(monado, make_study):
    study = make_study(seconds=100)
    with recording(study, monado, entry=FAKE_TRACKER) as child:
        child.start_trial()
        monado.face(0, -80)
        child.shows(screen="dot")
        child.order("stop")
        child.finish()
    assert study.trials()[0].details["reason"] == "tracking_lost"
    assert not study.has_samples("eye")  # there is a tracker, but the protocol did not ask
