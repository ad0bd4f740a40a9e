"""Videos that are stored turned, mirrored or squeezed."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from salscope.app.exchange.video_copies import anonymous_video
from salscope.capture.playback.decoding import decode
from salscope.capture.stimuli.clip import Clip
from salscope.capture.study.catalogue import add_images, new_study
from salscope.capture.study.store import Study

Turn = Image.Transpose
# How each is stored, and a, b, c and d of the matrix that ISO 14496-12 shows it by.
ORIENTATIONS = [
    (None, (1, 0, 0, 1)),
    (Turn.FLIP_LEFT_RIGHT, (-1, 0, 0, 1)),
    (Turn.FLIP_TOP_BOTTOM, (1, 0, 0, -1)),
    (Turn.ROTATE_180, (-1, 0, 0, -1)),
    (Turn.ROTATE_90, (0, 1, -1, 0)),
    (Turn.ROTATE_270, (0, -1, 1, 0)),
    (Turn.TRANSPOSE, (0, 1, 1, 0)),
    (Turn.TRANSVERSE, (0, -1, -1, 0)),
]


def matrix_of(a, b, c, d):
    return [a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30]


def error(pixels, expected):
    return np.abs(pixels.astype(float) - np.asarray(expected)).mean()


@pytest.mark.parametrize(("stored", "matrix"), ORIENTATIONS)
def test_each_orientation_is_upright_in_analysis_playback_and_export(
    tmp_path, scene, write_clip, stored, matrix
):
    pixels = scene if stored is None else scene.transpose(stored)
    clip = Clip(write_clip(tmp_path / "a.mp4", pixels, matrix=matrix_of(*matrix)))
    copy = Clip(anonymous_video(clip, tmp_path, "b"))
    for each in (clip, copy):
        assert each.size_px == (256, 128)
        assert error(each.pixels(256, time_s=0.2), scene) < 5
    luma = 16 + np.asarray(scene.convert("L")) * (219 / 255)
    assert error(list(decode(clip, 4096))[-1].arrays[0][..., 0], luma) < 2


@pytest.mark.parametrize(
    ("name", "stored_px"), [("a.mp4", (192, 128)), ("a.mkv", (288, 128)), ("a.MTS", (128, 128))]
)
def test_pixels_that_are_not_square_are_stretched(tmp_path, scene, write_clip, name, stored_px):
    aspect = Fraction(256, stored_px[0])
    clip = Clip(write_clip(tmp_path / name, scene.resize(stored_px), sample_aspect_ratio=aspect))
    for each in (clip, Clip(anonymous_video(clip, tmp_path, "b"))):
        assert each.size_px == (256, 128)
        assert error(next(each.frames()).pixels, scene) < 6


def test_an_aspect_that_only_the_container_states_is_exported(tmp_path, scene, write_clip):
    path = write_clip(tmp_path / "a.mp4", scene.resize((192, 128)), sample_aspect_ratio=Fraction(1))
    square = b"pasp" + (1).to_bytes(4) * 2
    path.write_bytes(path.read_bytes().replace(square, b"pasp" + (4).to_bytes(4) + (3).to_bytes(4)))
    with av.open(path) as container:
        assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)
    assert Clip(anonymous_video(Clip(path), tmp_path, "b")).size_px == (256, 128)


def test_a_squeezed_video_may_also_lie_on_its_side(tmp_path, scene, write_clip):
    pixels = scene.transpose(Turn.ROTATE_90).resize((64, 256))
    tags = {"matrix": matrix_of(0, 1, -1, 0), "sample_aspect_ratio": Fraction(2)}
    clip = Clip(write_clip(tmp_path / "a.mp4", pixels, **tags))
    assert clip.size_px == (256, 128)
    assert error(clip.pixels(256), scene) < 8


def test_a_clip_keeps_the_size_that_its_traces_were_stored_in(tmp_path, scene, write_clip):
    pixels = scene.resize((120, 90))
    path = write_clip(tmp_path / "a.mp4", pixels, sample_aspect_ratio=Fraction(4, 3))
    with new_study(tmp_path / "study", path) as study:
        assert study.stimuli()[0].width_px == 160
        study.query("UPDATE stimuli SET width_px = 120")  # as 0.3.0 stored it
    with Study(tmp_path / "study") as study:
        assert add_images(study, path) == []
        (stimulus,) = study.stimuli()
        assert stimulus.medium.size_px == (120, 90)
        assert stimulus.medium.fingerprint == stimulus.fingerprint
