"""Videos and flat pictures through the real bindings, read back from the runtimes."""

import os
import shutil
import time
from collections import defaultdict
from itertools import groupby

import numpy as np
import pytest
from PIL import ImageGrab

from salscope.app.doctor import _check_stimuli
from salscope.capture.study.sessions import sessions

from .driver import outcomes, recording
from .rigs import matrix
from .videos import (
    BLUE,
    number_in,
    ramp,
    shown_frames,
    sound_ahead_s,
    tone_from,
    write_photo,
    write_video,
)

IN_SYNC_S = 0.04


@pytest.fixture
def video_study(make_study, tmp_path):
    def make(seconds, fit=None, projection="equirectangular", protocol=None, **video):
        write_video(tmp_path / "images" / "video.mkv", seconds, **video)
        return make_study("", projection, fit, **protocol or {})

    return make


def centres(rig):
    return [eye[eye.shape[0] // 2, eye.shape[1] // 2].astype(int) for eye in rig.eyes()]


def assert_in_sync(study, speakers):
    """Drawing in software makes frames late. The sound must go with those that are not."""
    off_s = np.abs(sound_ahead_s(study, speakers))
    assert np.percentile(off_s, 10) < IN_SYNC_S
    assert np.median(off_s) < IN_SYNC_S or study.trials()[-1].details["late_frames"]


@pytest.mark.parametrize("projection", ["equirectangular", "flat"])
def test_the_store_names_the_frames_that_openvr_was_given(
    steamvr, speakers, video_study, projection
):
    study = video_study(3, projection=projection, sound=ramp(3))
    with recording(study, steamvr) as child:
        child.start_trial()
        child.finish()
    submitted_s, colours = steamvr.history()
    numbers = [number_in(left) for left, _ in colours]
    frames, lit_s = shown_frames(study)
    assert outcomes(study) == [("complete", 1)]
    assert [n for n, _ in groupby(numbers) if n is not None] == frames["frame"].tolist()
    firsts = np.array([numbers.index(number) for number in frames["frame"]])
    assert (submitted_s[firsts] < lit_s).all()
    assert (lit_s < submitted_s[firsts + 1] + 0.0142).all()  # the stand-in's longest delay
    assert frames["video_s"] == pytest.approx(frames["frame"] / 30, abs=1e-3)
    assert_in_sync(study, speakers)


def test_the_store_names_the_frames_that_monado_shows(monado, speakers, video_study):
    study, seen = video_study(6, sound=ramp(6), pixel_format="yuv420p10le"), []

    def look():
        seen.append((number_in(centres(monado)[0]), time.perf_counter()))
        time.sleep(0.1)

    with recording(study, monado) as child:
        child.shows(screen="facing")
        child.press_through(look)
    frames, lit_s = shown_frames(study)
    seen = [(number, at_s) for number, at_s in seen if number is not None and at_s > lit_s[1]]
    assert len(set(dict(seen))) > 3
    for number, at_s in seen:  # a frame is drawn once the one before it has lit up
        assert number in frames["frame"][: lit_s.searchsorted(at_s) + 1]
    assert_in_sync(study, speakers)


@pytest.mark.parametrize(
    ("fit", "halves_along", "behind"),
    [("top-bottom", 0, BLUE), ("180-side-by-side", 1, (128, 128))],
)
def test_each_eye_gets_its_half_on_its_part_of_the_sphere(
    rig, video_study, fit, halves_along, behind
):
    study = video_study(60, fit, halves_along=halves_along, blue=BLUE, size_px=(64, 32))
    with recording(study, rig) as child:
        child.start_trial()
        child.until(lambda: child.status["head_point"])  # once the picture is lit
        for right_deg, blue in ((75, BLUE), (-170, behind), (-75, BLUE)):
            rig.face(right_deg, 0)
            child.until(lambda lon=right_deg: abs(child.status["head_point"][0] - lon) < 1)
            child.until(lambda blue=blue: np.allclose(np.array(centres(rig))[:, 2], blue, atol=6))


def test_a_photo_hangs_where_its_stored_pixels_say(rig, make_study, tmp_path):
    write_photo(tmp_path / "images" / "photo.png", (400, 300))
    study = make_study(
        "", seconds=100, screen_width_cm=200, screen_height_cm=150, screen_distance_cm=100
    )

    def worst_error():
        errors = []
        for pixels, (left, right, down, up) in zip(rig.eyes(), rig.tangents, strict=True):
            for across, along in [(0.4, 0.45), (0.55, 0.6), (0.95, 0.5)]:
                ray = (left + across * (right - left), up + along * (down - up), -1)
                x, y, z = matrix(20, 10) @ ray
                place = np.array([0.5 + x / -z / 2, 0.5 - y / -z / 1.5])
                expected = (*255 * place, 0) if place[0] < 1 else (128, 128, 128)
                seen = pixels[int(along * pixels.shape[0]), int(across * pixels.shape[1])]
                errors.append(np.abs(seen.astype(int) - expected).max())
        return max(errors)

    with recording(study, rig) as child:
        child.start_trial()
        rig.face(20, 10)
        child.until(lambda: worst_error() < 7)
        child.order("stop")
        child.finish()
    head = study.trace(study.trials()[0])
    x, y, z = matrix(20, 10) @ (0, 0, -1)
    assert head.points[-1] == pytest.approx((200 + 200 * x / -z, 150 - 200 * y / -z), abs=0.1)
    assert head.in_degrees().points[-1] == pytest.approx((20, 10), abs=0.01)
    (session,) = sessions(study)
    assert (session.rig.device, session.rig.screen_cm) == (rig.device, (200, 150, 100))
    assert session.rig.model


def test_the_desktop_shows_all_four_kinds_in_one_session(mixed_study):
    study, colours = mixed_study(seconds=2), defaultdict(list)

    def note_colour():
        before = child.status
        colour = ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getpixel((960, 540))
        after = child.status  # a slow grab may reach into the dot, or the next trial
        is_within = all(0 < (each["time_s"] or 0) < 1.6 for each in (before, after))
        if is_within and before["stimulus"] == after["stimulus"]:
            colours[before["stimulus"]].append(colour)

    with recording(study, device="desktop") as child:
        child.shows(screen="facing")
        child.press_through(note_colour)
    assert [trial.status for trial in study.trials()].count("complete") == 4
    seen = {name: np.median(each, axis=0) for name, each in colours.items()}
    panorama = next(each for each in study.stimuli() if each.name == "panorama")
    assert seen["panorama"] == pytest.approx(panorama.medium.pixels(256)[64, 128], abs=8)
    assert seen["photo"] == pytest.approx((128, 128, 0), abs=2)
    assert (seen["video"][2], seen["clip"][2]) == pytest.approx((BLUE[0], 30), abs=3)


def test_ambisonics_are_heard_to_turn_and_a_lost_device_ends_the_trial(
    steamvr, speakers, video_study
):
    study = video_study(60, size_px=(64, 32), sound=tone_from(60, 90), layout="quad")
    with recording(study, steamvr) as child:
        child.start_trial()
        child.until(lambda: np.allclose(speakers.levels(), (0, 0.5), atol=0.02))
        steamvr.face(180, 0)
        child.until(lambda: np.allclose(speakers.levels(), (0.5, 0), atol=0.02))
        child.order("pause")
        child.until(lambda: not speakers.levels().any())
        child.order("resume")
        child.start_trial()
        speakers.unplug()
        assert "The sound device has stopped" in child.finish(fails=True)
    assert outcomes(study) == [("interrupted", 1), ("interrupted", 2)]


def test_a_real_stereo_video_plays_with_its_sound(
    steamvr, speakers, shared_data, make_study, tmp_path
):
    (tmp_path / "images").mkdir()
    shutil.copy(shared_data / "video360" / "stereo_top_bottom.mp4", tmp_path / "images")
    study = make_study("")
    assert list(_check_stimuli(study))[-1][:2] == ("Sound", True)
    with recording(study, steamvr) as child:
        child.press_through()
    trial = study.trials()[-1]
    assert (trial.status, trial.details["sound"]) == ("complete", "stereo")
    assert trial.details["shown_size_px"] == [1920, 540]
    assert trial.details["duration_s"] >= study.stimuli()[0].medium.duration_s - 0.5
    assert np.abs(speakers.heard()[1]).max() > 0.001


def test_without_a_sound_device_nobody_is_recorded_unless_sound_is_off(
    steamvr, speakers, video_study
):
    study = video_study(1, sound=ramp(1))
    speakers.unplug()
    with recording(study, steamvr) as child:
        assert "no sound device" in child.finish(fails=True)
    assert study.participants() == study.trials() == []
    study.save_settings(study.protocol.changed(sound=False))
    with recording(study, steamvr) as child:
        child.start_trial()
        child.finish()
    assert "sound" not in study.trials()[-1].details
