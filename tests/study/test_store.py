import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from salscope.capture.errors import SalScopeError
from salscope.capture.study.database import DATABASE
from salscope.capture.study.exclusions import exclude
from salscope.capture.study.results import counted_trials, watched
from salscope.capture.study.store import Study


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_raw_samples_cannot_be_changed(viewed_study):
    with pytest.raises(SalScopeError, match="never changed"):
        viewed_study.query("UPDATE samples SET data = x'00'")


def test_a_study_can_be_moved(viewed_study, salscope, tmp_path):
    viewed_study.close()
    moved = viewed_study.folder.rename(tmp_path / "elsewhere ü #1")
    info = json.loads(salscope("info", moved, "--json").stdout)
    assert (info["participants"], info["stimuli"]) == (4, 3)
    assert info["trials"] == {"complete": 12, "interrupted": 0}
    with Study(moved) as study:
        assert all(each.path.is_file() for each in study.stimuli())


def test_a_newer_format_is_refused(study):
    study.query("PRAGMA user_version = 99")
    with pytest.raises(SalScopeError, match="format version 99"):
        Study(study.folder)


@pytest.mark.parametrize("kind", ["missing", "file", "folder", "garbage", "foreign"])
def test_what_is_no_study_gives_one_message_and_stays_as_it_is(kind, salscope, tmp_path):
    place = tmp_path / kind
    if kind == "file":
        place.write_text("notes")
    elif kind != "missing":
        place.mkdir()
        (place / (DATABASE if kind == "garbage" else "notes.txt")).write_text("notes " * 100)
    if kind == "foreign":
        with closing(sqlite3.connect(place / DATABASE)) as other:
            other.execute("CREATE TABLE theirs (x)")
    before = contents(tmp_path)
    message = salscope("info", place, fails=True).stderr
    assert str(place) in message
    assert message.count("\n") == 1
    assert contents(tmp_path) == before


def test_a_broken_image_leaves_no_study_behind(salscope, write_panoramas, tmp_path):
    images = write_panoramas(tmp_path / "images", "ab")
    (images / "b.png").write_bytes((images / "b.png").read_bytes()[:900])
    assert "b.png" in salscope("new", tmp_path / "study", "--stimuli", images, fails=True).stderr
    assert list(tmp_path.iterdir()) == [images]


def test_simulated_viewers_step_aside_for_real_ones(study, add_path):
    add_path(study, "robot", "a", (0, 0, 0), (1, 0, 0), simulated=True)
    assert [trial.participant for trial in counted_trials(study)] == ["robot"]
    add_path(study, "person", "a", (0, 0, 0), (1, 0, 0))
    assert [trial.participant for trial in counted_trials(study)] == ["person"]


def test_the_watched_trials_stay_those_that_counted_when_asked(study, add_path):
    for name in ("first", "second"):
        add_path(study, name, "a", (0, 0, 0), (1, 0, 0))
    exclude(study, study.trials(participant="first"), "asleep")
    ((stimulus, read, simulated),) = watched(study, "head")
    add_path(study, "third", "a", (0, 0, 0), (1, 0, 0))
    exclude(study, study.trials(participant="second"), "asleep")
    assert (stimulus.name, simulated) == ("a", False)
    assert [trial.participant for trial in read()] == ["second"]
    assert watched(study, "eye") == []


def test_a_summary_loads_no_heavy_library(study):
    script = (
        "import sys; from salscope.capture.study import ledger, summary;"
        "summary.summarise(ledger.Ledger(sys.argv[1]));"
        "print({'numpy', 'PIL', 'av', 'pyvips', 'torch'} & sys.modules.keys())"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, study.folder], text=True)
    assert loaded.strip() == "set()"
