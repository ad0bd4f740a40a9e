import pytest

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol

from ..recording.videos import write_photo
from ..window.conftest import user
from .lab import closed_network

__all__ = ["user"]


@pytest.fixture(autouse=True)
def _closed_network():
    with closed_network():
        yield


@pytest.fixture
def make_study(tmp_path, write_panoramas):
    """Of the panoramas `a` and `b`, or of one 4:3 photo that is 400 pixels wide."""
    studies = []

    def make(flat=False, design=None, **protocol):
        if flat:
            write_photo(tmp_path / "images" / "a.png", (400, 300))
        else:
            write_panoramas(tmp_path / "images", "ab")
        settings = Protocol(**{"seconds": 0.5} | protocol)
        studies.append(new_study(tmp_path / "study", tmp_path / "images", settings, design=design))
        return studies[-1]

    yield make
    for study in studies:
        study.close()
