"""What a merge and an export carry beside the samples, and taking an import back."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from salscope.app import api
from salscope.app.reports.methods import methods_paragraph
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.kinds import KINDS
from salscope.capture.study import sessions
from salscope.capture.study.designs import design_for
from salscope.capture.study.exclusions import Exclusion
from salscope.capture.study.results import counted_trials

TIMES_S = np.arange(20) / 10
TABLES = ("settings", "stimuli", "participants", "trials", "samples", "events", "annotations")
TABLES += ("sessions", "steps", "responses", "imports")


def dump(study):
    return {table: study.query(f"SELECT * FROM {table}") for table in TABLES}


@pytest.fixture
def sit(record):
    """Store the first day of a person, with a rating after it. Returns the session's ID."""

    def run(study, who):
        design = design_for(study, who)
        ids = [record(study, who, name, seed=ord(who[-1]), day=1) for name in design.days[0]]
        rig, started = sessions.Rig("openxr", "SECRET"), "2031-05-01T10:00:00.000+00:00"
        session_id = sessions.start_session(study, who, rig, design, started)
        sessions.add_steps(study, session_id, [("stimulus", {"stimulus": design.days[0][0]})])
        study.query("UPDATE trials SET session_id = ? WHERE participant = ?", session_id, who)
        answered = "2031-05-01T10:01:30.000+00:00"
        answer = sessions.Response(session_id, "comfort", "4", 1, ids[-1], 1.25, answered)
        sessions.add_response(study, answer)
        return session_id

    return run


@pytest.fixture
def frozen(tmp_path, images, sit):
    protocol = api.Protocol(seconds=5, random_start=True, days=2, seed=3)
    with api.new_study(tmp_path / "frozen", images, protocol) as study:
        sit(study, "P1")
        yield study


def source_of(study, format, tmp_path):
    if format == "study":
        return study.folder
    api.export_study(study, tmp_path / "out", format=format)
    return tmp_path / "out"


@pytest.mark.parametrize("format", ["study", "table", "bids"])
def test_a_frozen_study_stays_frozen_with_its_days(frozen, tmp_path, salscope, format):
    source = source_of(frozen, format, tmp_path)
    for _ in range(2):
        api.import_dataset(tmp_path / "new", source, format=format)
    with api.Study(tmp_path / "new") as new:
        assert design_for(new, "P1") == design_for(new) == design_for(frozen)
        assert sessions.steps_of(new, 1) == sessions.steps_of(frozen, 1)
        assert sessions.responses(new) == sessions.responses(frozen)
        assert [each.rig.device for each in sessions.sessions(new)] == ["openxr"]
        assert "version 2" in salscope("set", new.folder, "--seconds", 3).stderr
        assert design_for(new, "P1").protocol.seconds == 5


@pytest.mark.parametrize("format", ["study", "table"])
def test_the_methods_describe_each_protocol(frozen, tmp_path, images, sit, format):
    with api.new_study(tmp_path / "own", images, api.Protocol(seconds=2)) as own:
        sit(own, "P2")
        api.import_dataset(own.folder, source_of(frozen, format, tmp_path), format=format)
        text = methods_paragraph(own, api.scenes_of(own))
    assert "appeared for 2 s, centred on the dot" in text
    assert "appeared for 5 s, turned to a random longitude" in text


def test_answers_are_placed_and_have_no_date(frozen, tmp_path, rows_of):
    out = source_of(frozen, "table", tmp_path)
    (row,) = rows_of(out / "responses.csv")
    assert list(row.values())[:7] == ["P1", "", "comfort", "4", "1.25", "1", "90"]
    assert list(row)[4:7] == ["response_time_s", "block", "time_s"]
    for secret in ("2031", "SECRET"):
        assert secret not in (out / "salscope.json").read_text("utf-8") + str(row)


def test_ratings_from_before_there_were_responses_are_exported(tmp_path, rows_of):
    old = shutil.copytree(Path(__file__).parents[1] / "formats/version-1/study", tmp_path / "old")
    with closing(sqlite3.connect(old / "study.sqlite")) as db, db:
        db.executemany(
            "INSERT INTO events (kind, message, participant, at_utc) SELECT 'comfort', ?, "
            "participant, json_extract(details, '$.onset_utc') FROM trials WHERE id = 1",
            [("2",), ("not rated",)],
        )
    with api.Study(old) as study:
        api.export_study(study, tmp_path / "out", format="table", include_simulated=True)
    assert [row["value"] for row in rows_of(tmp_path / "out/responses.csv")] == ["2", ""]


def test_an_export_of_the_first_version_gets_its_sessions(frozen, tmp_path):
    path = source_of(frozen, "table", tmp_path) / "salscope.json"
    manifest = json.loads(path.read_bytes())
    for key in ("version", "sessions", "responses", "standing_exclusions", "field_privacy"):
        del manifest[key]
    for entry in (*manifest["trials"], *manifest["stimuli"]):
        for key in ("session", "kind", "layout"):
            entry.pop(key, None)
    path.write_text(json.dumps(manifest))
    assert api.import_dataset(tmp_path / "new", path.parent) == 2
    with api.Study(tmp_path / "new") as new:
        assert sessions.design_versions(new) == [replace(design_for(frozen), days=[])]


def test_work_done_in_a_copy_comes_back(mixed_study, tmp_path, write_trials):
    mixed_study.sync()
    with api.Study(shutil.copytree(mixed_study.folder, tmp_path / "copy")) as copy:
        api.exclude(copy, api.trials_of(copy, "P2"), "dozed")
        api.annotate(copy, [api.Note(trial_id=t.id, time_s=1, text="hm") for t in copy.trials()])
        copy.set_fields("P1", {"glasses": "no"})
    for _ in range(2):
        assert api.import_dataset(mixed_study.folder, tmp_path / "copy", format="study") == 0
    assert len(api.annotations(mixed_study, api.Note)) == 8
    assert [each.reason for each in api.annotations(mixed_study, Exclusion)] == ["dozed"] * 4
    assert mixed_study.participants()[0].fields == {"group": "old", "glasses": "no"}
    mixed_study.add_trial("photo", [api.Trace("P2", [0], [(1, 2)], "eye")], "table")
    assert len(api.annotations(mixed_study, Exclusion)) == 5
    assert {each.participant for each in counted_trials(mixed_study)} == {"P1"}


def test_a_repeated_showing_in_a_copy_comes_back(study, tmp_path, record):
    record(study, "p", "a")
    api.import_dataset(tmp_path / "all", study.folder, format="study")
    record(study, "p", "a", seed=1)
    assert api.import_dataset(tmp_path / "all", study.folder, format="study") == 1


def test_a_trial_that_has_gained_a_signal_is_still_known(study, tmp_path, record, write_trials):
    record(study, "p", "a")
    api.import_dataset(tmp_path / "all", study.folder, format="study")
    lon_deg, lat_deg = study.trace(study.trials()[0]).points[0]
    ahead = {"stimulus": "a", "lon_deg": lon_deg, "lat_deg": lat_deg}
    gaze = write_trials(tmp_path / "t.csv", ("p", "panorama", TIMES_S[:6], ahead))
    api.import_dataset(tmp_path / "all", gaze, signal="eye")
    assert api.import_dataset(tmp_path / "all", study.folder, format="study") == 0
    assert api.import_dataset(study.folder, tmp_path / "all", format="study") == 0
    assert study.trials_with(["eye"]) == {1}


def test_a_prefix_parts_two_videos_of_one_name(mixed_study, tmp_path, write_clips, write_trials):
    theirs = write_clips(tmp_path / "theirs", ["other"])
    (theirs / "other.mp4").rename(theirs / "clip.mp4")
    write_trials(theirs / "t.csv", ("P1", "clip", TIMES_S))
    api.import_dataset(mixed_study.folder, theirs, prefix="b-")
    assert [each.participant for each in mixed_study.trials("b-clip")] == ["b-P1"]
    assert {s.name: s.medium.duration_s for s in mixed_study.stimuli()}["b-clip"] == pytest.approx(
        2
    )


@pytest.mark.parametrize("format", ["study", "table"])
def test_taking_an_import_back_restores_the_study(frozen, mixed_study, tmp_path, format):
    api.annotate(frozen, [api.Tag(stimulus="a", text="water")])
    before, files = dump(mixed_study), sorted(mixed_study.folder.glob("stimuli/*"))
    api.import_dataset(
        mixed_study.folder, source_of(frozen, format, tmp_path), format=format, prefix="b"
    )
    assert api.undo_import(mixed_study).trials == 2
    assert dump(mixed_study) == before
    assert sorted(mixed_study.folder.glob("stimuli/*")) == files


def test_taking_back_leaves_what_came_since(
    study, tmp_path, stimuli, write_trials, record, salscope
):
    trials = [(who, kind, TIMES_S) for kind in KINDS for who in "pq"]
    api.import_dataset(study.folder, write_trials(tmp_path / "1.csv", *trials), stimuli=stimuli)
    own = [record(study, "p", "a"), record(study, "r", "panorama")]
    api.annotate(study, [api.Tag(stimulus="clip", text="mine")])
    api.import_dataset(study.folder, write_trials(tmp_path / "2.csv", ("s", "photo", TIMES_S)))
    listing = salscope("unimport", study.folder, "--list").stdout.splitlines()
    assert [line.rpartition(": ")[2] for line in listing] == [
        "8 trials of 2 participants",
        "1 trial of 1 participant",
    ]
    salscope("unimport", study.folder, 1)
    assert [each.id for each in study.trials()] == [*own, 11]
    assert [each.name for each in study.participants()] == ["p", "r", "s"]
    assert {each.medium.name for each in study.stimuli()} == {*"abc", "panorama", "photo", "clip"}
    assert "no import 1" in salscope("unimport", study.folder, 1, fails=True).stderr


def test_a_joined_signal_goes_back_with_its_clock_and_its_field(tmp_path, stimuli, write_trials):
    eye = write_trials(tmp_path / "eye.csv", ("p", "panorama", 5001 + TIMES_S), signal="eye")
    head = write_trials(tmp_path / "head.csv", ("p", "panorama", 5000 + TIMES_S), group="old")
    api.import_dataset(tmp_path / "s", eye, stimuli=stimuli)
    with api.Study(tmp_path / "s") as study:
        before = dump(study)
        api.import_dataset(study.folder, head)
        with pytest.raises(SalScopeError, match="Import 2 added to these trials"):
            api.undo_import(study, 1)
        api.undo_import(study)
        assert dump(study) == before


def test_a_note_written_since_is_not_taken_with_an_import(mixed_study):
    api.annotate(mixed_study, [note := api.Note(trial_id=1, time_s=1, text="mine")])
    with pytest.raises(SalScopeError, match="notes that were added since"):
        api.undo_import(mixed_study)
    api.annotate(mixed_study, remove=[note])
    api.undo_import(mixed_study)
    assert mixed_study.trials() == mixed_study.stimuli() == []


@pytest.mark.parametrize("is_shown_again", [False, True])
def test_a_merge_carries_a_later_status_and_can_be_taken_back(
    tmp_path, study, record, is_shown_again
):
    trial_id = record(study, "p", "a")
    study.sync()
    for name in ("copy", "stale"):
        shutil.copytree(study.folder, tmp_path / name)
    with api.Study(tmp_path / "copy") as copy:
        copy.end_trial(trial_id, "redone")
        if is_shown_again:
            record(copy, "p", "a", seed=1)
    before = study.trials()
    for name in ("copy", "stale"):
        api.import_dataset(study.folder, tmp_path / name, format="study")
        assert [each.status for each in study.trials()] == ["redone", "complete"][
            : 1 + is_shown_again
        ]
    assert api.undo_import(study).trials == 1 + is_shown_again
    assert study.trials() == before
