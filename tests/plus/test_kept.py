"""Encodings on disk."""

import os

import pytest
import torch

from salscope.capture.stimuli.derived import Snapshot
from salscope.capture.stimuli.panorama import Panorama
from salscope.model.predictors.plus import kept


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(kept, "folder", lambda: tmp_path / "kept")
    return tmp_path / "kept"


def recalled(key, value):
    return kept.kept(key, lambda: {"x": torch.full((250,), float(value))})["x"][0]


def test_work_is_done_once_for_a_key_and_again_if_its_file_is_damaged(folder):
    assert [recalled(b"a", 1), recalled(b"a", 2), recalled(b"b", 3)] == [1, 1, 3]
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:-5])
    assert [recalled(b"a", 4), recalled(b"a", 5)] == [4, 4]


def test_a_folder_that_cannot_be_written_costs_no_result(folder):
    folder.write_text("in the way")
    assert [recalled(b"a", 1), recalled(b"a", 2)] == [1, 2]


def test_what_was_used_longest_ago_makes_room(folder, monkeypatch):
    monkeypatch.setattr(kept, "MOST_BYTES", 2500)
    monkeypatch.setattr(kept, "TIDYING_ODDS", 1)
    recalled(b"a", 1), recalled(b"b", 1)
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    recalled(b"a", 2), recalled(b"c", 1)
    assert [recalled(b"a", 3), recalled(b"b", 3)] == [1, 3]


def test_a_changed_file_and_another_frame_have_other_keys(write_panoramas, tmp_path):
    panorama = Panorama(write_panoramas(tmp_path, "ab") / "a.png")
    first = kept.key_of(panorama)
    assert kept.key_of(Panorama(panorama.path)) == first
    assert len({kept.key_of(Snapshot(panorama.path, panorama, at_s)) for at_s in (0, 1)}) == 2
    panorama.path.write_bytes((tmp_path / "b.png").read_bytes())
    assert kept.key_of(panorama) != first
