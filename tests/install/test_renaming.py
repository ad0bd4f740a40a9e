"""Finished work outlives a program that holds its files, as one can on Windows."""

import shutil
from pathlib import Path

import pytest

from salscope.capture import renaming
from salscope.capture.errors import SalScopeError
from salscope.capture.folders import staged


@pytest.fixture
def refuse(monkeypatch):
    """Refuse the next few renames."""
    replace = Path.replace

    def refuse(count):
        refusals = iter(range(count))

        def held(source, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied", str(source))
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", held)
        monkeypatch.setattr(renaming, "PAUSES_S", [0, 0, 0])

    return refuse


def write(folder, text="new", **options):
    with staged(folder, **options) as scratch:
        (scratch / "a.csv").write_text(text)
        (scratch / "b.csv").write_text(text)


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_brief_hold_is_waited_for(refuse, tmp_path):
    write(tmp_path, "old")
    refuse(3)
    write(tmp_path, replace=True)
    assert texts(tmp_path) == {"a.csv": "new", "b.csv": "new"}


@pytest.mark.parametrize("name", ["", "new"])
def test_work_that_stays_held_is_copied(refuse, tmp_path, name):
    refuse(99)
    write(tmp_path / name)
    assert texts(tmp_path / name) == {"a.csv": "new", "b.csv": "new"}
    assert not list(tmp_path.glob(".*"))


def test_what_cannot_be_replaced_stays_and_the_new_lies_beside_it(refuse, tmp_path):
    write(tmp_path, "old")
    (tmp_path / "a (2).csv").write_text("mine")
    refuse(4)
    with pytest.raises(SalScopeError, match=r"a\.csv: it is open .* saved as a \(3\)\.csv"):
        write(tmp_path, replace=True)
    assert texts(tmp_path) == {
        "a.csv": "old",
        "a (2).csv": "mine",
        "a (3).csv": "new",
        "b.csv": "new",
    }


def test_a_copy_that_is_cut_short_leaves_no_half(refuse, tmp_path, monkeypatch):
    def interrupted(source, target):
        target.mkdir()
        raise KeyboardInterrupt

    refuse(99)
    monkeypatch.setattr(shutil, "copytree", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "new")
    assert not list(tmp_path.iterdir())
