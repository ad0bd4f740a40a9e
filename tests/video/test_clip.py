import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.screen import Screen
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.finding import find_media
from salscope.capture.study.catalogue import add_images, new_study
from salscope.model.training.depth_study import write_rgbd

EVEN_S = np.arange(10) / 30


def numbers(frames):
    return [round((frame.pixels[-1, -1].mean() - 20) / 4) for frame in frames]


def depths_m(clip):
    return [float(frame.depth_m[0, -1]) for frame in clip.frames(depth=True)]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_frames_go_by_their_time_stamps(tmp_path, write_video, suffix):
    clip = Clip(write_video(tmp_path / f"a{suffix}", [0.5, 0.54, 0.58, 1.5, 1.54, 1.58]))
    assert clip.time_s == pytest.approx([0, 0.04, 0.08, 1, 1.04, 1.08])
    assert clip.duration_s == pytest.approx(1.12)
    assert numbers(clip.frames([-1, 0.04, 0.5, 0.99, 1, 9, 0.05])) == [0, 1, 2, 2, 3, 5, 1]


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.avi", "libx264"), ("a.mov", "mpeg4"), ("a.mpg", "mpeg2video")],
)
def test_jumping_gives_the_frames_that_playing_does(tmp_path, write_video, name, codec):
    clip = Clip(write_video(tmp_path / name, np.arange(400) / 25, codec=codec))
    played = [frame.pixels for frame in clip.frames()]
    assert clip.duration_s == pytest.approx(16)
    places = [399, 17, 18, 18, 350, *range(26, -1, -1)]
    for place, frame in zip(places, clip.frames(clip.time_s[places]), strict=True):
        assert (frame.pixels == played[place]).all()


def test_a_phone_video_stands_upright(tmp_path, write_video):
    clip = Clip(write_video(tmp_path / "a.mp4", EVEN_S, rotation=90))
    pixels = next(clip.frames()).pixels
    assert clip.size_px == (48, 64) == pixels.shape[1::-1]
    assert pixels[-2, 1, 0] > 200  # a quarter turn to the left takes the top left to the bottom


def test_metadata_in_an_old_encoding_does_no_harm(tmp_path, write_video):
    path = write_video(tmp_path / "a.mp4", EVEN_S)
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", "VidéoHandler".encode("latin-1")))
    assert numbers(Clip(path).frames()) == list(range(10))


def test_depth_is_matched_by_time_and_scaled(tmp_path, write_tum):
    late_s = np.delete(EVEN_S + 0.03, [4, 5])  # nearly a frame late, with two frames dropped
    clip = Clip(write_tum(tmp_path / "walk.1", np.arange(1, 11) / 30, late_s))
    assert clip.name == "walk.1"
    np.testing.assert_equal(depths_m(clip), [1, 2, 3, 4, np.nan, np.nan, 5, 6, 7, 8])
    (clip.path / "clip.json").write_text(json.dumps({"depth_units_per_m": 10000}))
    assert depths_m(Clip(clip.path))[:2] == [0.5, 1]


def test_holes_stay_unknown_at_any_size(tmp_path, write_tum):
    clip = Clip(write_tum(tmp_path / "a", EVEN_S, EVEN_S))
    depth_m = next(clip.frames(size_px=(10, 7), depth=True)).depth_m
    assert np.isnan(depth_m[:, :2]).all()
    assert set(depth_m[~np.isnan(depth_m)]) == {1}


def test_numbered_depth_goes_with_the_frames_in_order(tmp_path, write_tum, write_video):
    folder = write_tum(tmp_path / "a", np.arange(12), np.arange(12))
    for listing in folder.glob("*.txt"):
        listing.unlink()
    assert Clip(folder).duration_s == pytest.approx(0.4)
    assert depths_m(Clip(folder)) == list(range(5, 65, 5))  # in millimetres, and 10 after 9

    video = write_video(tmp_path / "clips" / "b.mp4", np.arange(12) / 5)
    shutil.move(folder / "depth", tmp_path / "clips" / "b_depth")
    assert find_media([video.parent]) == find_media(video.parent.iterdir()) == [Clip(video)]
    assert depths_m(Clip(video)) == list(range(5, 65, 5))


def test_depth_can_be_a_stream_of_the_video(tmp_path):
    depth_mm = [np.full((24, 32), each, np.uint16) for each in (1234, 40000)]
    write_rgbd(tmp_path / "a.mkv", np.zeros((2, 24, 32, 3), np.uint8), depth_mm)
    assert depths_m(Clip(tmp_path / "a.mkv")) == pytest.approx([1.234, 40])


@pytest.mark.parametrize(
    ("depth_s", "size_px", "cause"),
    [
        (EVEN_S + 5, (32, 24), "only 0 of 10 colour frames"),
        (EVEN_S[:4], (32, 24), "only 4 of 10 colour frames"),
        (EVEN_S, (24, 24), "colour is 32×24, and depth 24×24"),
    ],
)
def test_mismatched_depth_is_refused(tmp_path, write_tum, depth_s, size_px, cause):
    write_tum(tmp_path / "clips" / "a", EVEN_S, depth_s, size_px)
    with pytest.raises(SalScopeError, match=f"do not match: {cause}"):
        new_study(tmp_path / "study", tmp_path / "clips")
    assert not (tmp_path / "study").exists()


def test_depth_of_eight_bits_is_refused(tmp_path, write_video):
    clip = Clip(write_video(tmp_path / "a.mp4", EVEN_S))
    write_video(tmp_path / "a.depth.mp4", EVEN_S)
    with pytest.raises(SalScopeError, match="one channel of 16 bits"):
        _ = clip.fingerprint


def test_a_list_cannot_name_files_elsewhere(tmp_path, write_tum):
    folder = write_tum(tmp_path / "a", EVEN_S, EVEN_S)
    (folder / "rgb.txt").write_text("1.0 ../a/rgb/0.png")
    with pytest.raises(SalScopeError, match="line 1 must hold a time and a file inside"):
        _ = Clip(folder).size_px


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_off_file_is_refused(tmp_path, write_video, name, options, kept):
    path = write_video(tmp_path / name, np.arange(400) / 25, **options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SalScopeError, match=f"Cannot read the clip .*{name}: .*(truncated|empty)"):
        _ = Clip(path).fingerprint


def test_a_study_keeps_every_file_of_its_clips(tmp_path, write_tum, write_video, write_panoramas):
    write_tum(tmp_path / "clips" / "a", EVEN_S, EVEN_S)
    write_video(tmp_path / "clips" / "b.mp4", EVEN_S)
    with new_study(tmp_path / "study", tmp_path / "clips") as study:
        shutil.rmtree(tmp_path / "clips")
        a, b = (Clip(each.path) for each in study.stimuli())
        assert (study.kinds, a.name, b.has_depth) == (["clip"], "a", False)
        assert depths_m(a) == list(range(1, 11))
        add_images(study, write_panoramas(tmp_path / "images", "c"))
        assert study.kinds == ["panorama", "clip"]


def test_a_clip_is_known_again_after_re_encoding(tmp_path, write_video):
    one = Clip(write_video(tmp_path / "a.mp4", EVEN_S))
    copy = Clip(write_video(tmp_path / "b.mkv", EVEN_S, codec="mpeg4"))
    other = Clip(write_video(tmp_path / "c.mp4", EVEN_S, first=120))
    assert copy.fingerprint.is_among([one.fingerprint])
    assert not other.fingerprint.is_among([one.fingerprint])


def test_a_narrow_clip_has_bars_beside_it():
    screen = Screen(width_cm=80, height_cm=40, distance_cm=20)
    corners = screen.to_clip_px(np.array([[0.25, 0], [0.75, 1]]), (100, 100))
    assert corners == pytest.approx(np.array([[0, 0], [100, 100]]))
    edges_deg = screen.to_degrees(np.array([[100, 50], [50, 0]]), (100, 100))
    assert edges_deg == pytest.approx(np.array([[45, 0], [0, 45]]))


def test_panoramas_are_not_taken_for_clips(tmp_path, write_panoramas):
    write_panoramas(tmp_path / "color", "a")
    write_panoramas(tmp_path / "gray", "b")
    assert [(each.name, each.kind) for each in find_media([tmp_path])] == [
        ("a", "panorama"),
        ("b", "panorama"),
    ]


def test_qt_outlives_the_references_to_none_that_decoding_drops():
    """Drops them as a long playback does, and calls Qt in between."""
    code = """
import ctypes, sys
import salscope.capture.stimuli.clip, av
from PySide6.QtCore import QObject
thing = QObject()
for _ in range(200_000):
    ctypes.pythonapi.Py_DecRef(ctypes.py_object(None))
    thing.setObjectName("a")
    import os.path
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
