"""Bringing a study to the latest format loses nothing, whatever happens meanwhile."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.study.designs import design_for
from salscope.capture.study.schema import FORMAT_VERSION
from salscope.capture.study.sessions import design_versions, sessions

STORED = Path(__file__).parent / "version-1"
KILLED_MIDWAY = """
import os, sys
from salscope.capture.study import schema
from salscope.capture.study.ledger import Ledger
schema._settle_running_clocks = lambda db: os._exit(9)
Ledger(sys.argv[1])
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED / "study", tmp_path / "old study #1")


def in_file(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [
            db.execute(*each if isinstance(each, tuple) else [each]).fetchall()
            for each in statements
        ]


def content(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def test_a_backup_stays_beside_the_upgraded_study(folder):
    before = content(folder / "study.sqlite")
    with api.Study(folder) as study:
        assert [(each.participant, each.rig.device) for each in sessions(study)] == [
            ("S1", "simulated"),
            ("S2", "simulated"),
        ]
        assert {trial.session_id for trial in study.trials()} == {1, 2}
    assert content(folder / "study.format-1.sqlite") == before
    assert content(folder / "study.sqlite")[0] == (FORMAT_VERSION,)


def test_a_kill_midway_loses_nothing(folder):
    before = content(folder / "study.sqlite")
    assert subprocess.call([sys.executable, "-c", KILLED_MIDWAY, folder]) == 9
    assert content(folder / "study.sqlite") == before
    with api.Study(folder) as study:
        assert (len(study.trials()), len(sessions(study))) == (8, 2)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_read_only_study_is_read_and_left_alone(folder, tmp_path, monkeypatch, is_upgraded):
    if is_upgraded:
        api.Study(folder).close()
    before = (folder / "study.sqlite").read_bytes()
    with monkeypatch.context() as patch:  # root may write whatever the permissions say
        patch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
        study = api.Study(folder)
    with study:
        assert api.summarise(study)["trials"]["complete"] == 8
        assert api.write_maps(study, tmp_path / "maps", width_px=64) == 4
        with pytest.raises(api.SalScopeError, match="readonly"):
            api.annotate(study, [api.Tag(stimulus="a", text="new")])
    assert (folder / "study.sqlite").read_bytes() == before
    assert not (folder / "study.sqlite-wal").exists()


def test_a_frozen_protocol_becomes_the_first_version_of_the_design(folder):
    in_file(
        folder / "study.sqlite",
        "UPDATE trials SET source = 'openvr'",
        """INSERT INTO settings VALUES ('Days', '[["d", "a"], ["b", "c"]]')""",
    )
    with api.Study(folder) as study:
        assert design_versions(study) == [design_for(study, "new")]
        assert design_for(study, "new").days == [["d", "a"], ["b", "c"]]


def test_an_imports_running_clock_still_starts_at_its_first_sample(folder):
    for trial_id, start_s in ((101, 5000.0), (102, 4.0)):
        samples = np.zeros(3, [("time_s", "<f8"), ("point", "<f4", 2)])
        samples["time_s"] = start_s + np.arange(3)
        in_file(
            folder / "study.sqlite",
            (
                "INSERT INTO trials VALUES (?, 'S1', 'a', 'aoi', 'real', 'complete', '{}')",
                [trial_id],
            ),
            ("INSERT INTO samples VALUES (NULL, ?, 'head', ?)", [trial_id, samples.tobytes()]),
        )
    with api.Study(folder) as study:
        times_s = [study.trace(trial).time_s.tolist() for trial in study.trials()[-2:]]
    assert times_s == [[0, 1, 2], [4, 5, 6]]


def test_a_study_of_clips_keeps_its_screen_and_its_threshold(tmp_path):
    with api.Study(shutil.copytree(STORED / "clips", tmp_path / "clips")) as study:
        (scene,) = api.scenes_of(study)
        assert (scene.kind, scene.surface.screen.distance_cm) == ("clip", 80)
        assert scene.detector == api.Detector(45, 0.02, 0.06, is_adaptive=False)
        assert len(scene.fixations()) == 6
        api.evaluate(study)
        assert all(each.fingerprint.timeline for each in study.stimuli())
