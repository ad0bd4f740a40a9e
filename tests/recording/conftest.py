import os
import shutil
import sys

import pytest

from salscope.capture.study.catalogue import add_images, new_study
from salscope.capture.study.protocol import Protocol

from . import rigs, sound_card
from .videos import write_photo, write_video


@pytest.fixture(scope="session")
def needs():
    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}")

    return check


@pytest.fixture(scope="session")
def stand_in_runtime(tmp_path_factory, needs):
    can_build = sys.platform == "linux" and shutil.which("g++")
    needs(can_build and rigs.GL_HEADER.exists(), "g++ and GL headers on Linux: run .ci/rigs")
    return rigs.build_stand_in(tmp_path_factory.mktemp("steamvr"))


@pytest.fixture
def steamvr(stand_in_runtime, tmp_path):
    return rigs.StandIn(stand_in_runtime, tmp_path)


@pytest.fixture
def monado(needs):
    needs(rigs.MONADO.exists(), "Monado: run .ci/rigs")
    with rigs.monado() as rig:
        yield rig


@pytest.fixture
def speakers(needs, monkeypatch):
    """A sound card that the commands of this test play on."""
    needs(shutil.which("pulseaudio") and shutil.which("parec"), "PulseAudio: run .ci/rigs")
    with sound_card.running() as card:
        for name, value in card.env.items():
            monkeypatch.setenv(name, value)
        yield card


@pytest.fixture(params=["steamvr", "monado"])
def rig(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def make_study(tmp_path, write_panoramas):
    """A study of the named images, or of those that are already in `tmp_path / "images"`."""
    studies = []

    def make(names="abc", projection=None, fit=None, **protocol):
        images = write_panoramas(tmp_path / "images", names)
        studies.append(new_study(tmp_path / "study", images, Protocol(**protocol), fit, projection))
        return studies[-1]

    yield make
    for study in studies:
        study.close()


@pytest.fixture
def mixed_study(make_study, tmp_path):
    """A study of `panorama`, `photo`, and `video` and `clip` of two seconds each."""

    def make(**protocol):
        write_video(tmp_path / "images" / "video.mp4", 2)
        study = make_study(["panorama"], "equirectangular", **protocol)
        write_photo(tmp_path / "flat" / "photo.png")
        write_video(tmp_path / "flat" / "clip.mp4", 2, size_px=(160, 120), blue=(30, 30))
        add_images(study, tmp_path / "flat", projection="flat")
        return study

    return make
