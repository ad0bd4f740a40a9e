"""What an export says about people, and the names that it gives to files."""

import json
import re
import shutil
import sys

import pytest

from salscope.app import api
from salscope.app.exchange.formats import WRITERS
from salscope.capture.errors import SalScopeError
from salscope.capture.study.exclusions import StandingExclusion


def all_bytes(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return b"".join(path.name.encode() + path.read_bytes() for path in files)


@pytest.mark.parametrize("include_private", [False, True])
def test_maps_hold_nothing_about_individuals(study, record, tmp_path, include_private):
    trial_id = record(study, "SECRET", "a", day=1)
    study.set_fields("SECRET", {"age": "SECRET", "SECRET": "x"})
    api.annotate(study, [api.Note(trial_id=trial_id, time_s=0, text="SECRET")])
    api.export_study(study, out := tmp_path / "out", format="maps", include_private=include_private)
    assert b"SECRET" not in all_bytes(out)
    assert not (out / "trials.csv").exists()
    assert json.loads((out / "salscope.json").read_bytes())["trials"] == []


@pytest.mark.parametrize("format", ["table", "bids"])
def test_a_rehearsal_stays_out_unless_it_is_wanted(study, record, tmp_path, messages, format):
    record(study, "person", "a")
    record(study, "rehearsal", "a", simulated=True)
    assert api.export_study(study, tmp_path / "1", format=format) == 1
    assert b"rehearsal" not in all_bytes(tmp_path / "1")
    assert "1 trial of simulated viewers. --include-simulated" in messages[0]
    assert api.export_study(study, tmp_path / "2", format=format, include_simulated=True) == 2
    assert api.export_study(study, tmp_path / "3", format=format, participants=["rehearsal"]) == 1
    study.save_settings(study.analysis.changed(mix_simulated=True))
    assert api.export_study(study, tmp_path / "4", format=format) == 2


def test_factors_are_public_and_the_rest_is_listed(study, record, tmp_path, salscope, rows_of):
    record(study, "p", "a")
    study.set_fields("p", {"Task": "search", "condition": "dark", "age": "30", "glasses": "no"})

    def exported(name):
        result = salscope("export", study.folder, "--format", "table", "--out", tmp_path / name)
        return list(rows_of(tmp_path / name / "participants.csv")[0])[2:], result.stderr

    columns, told = exported("first")
    assert columns == ["Task", "condition", "age"]
    assert "private: glasses." in told
    assert "left out: glasses." in (tmp_path / "first/README.md").read_text("utf-8")
    salscope("annotate", "field", study.folder, "glasses", "--public")
    salscope("annotate", "field", study.folder, "p", "age", "31", "--private")
    assert exported("second")[0] == ["Task", "condition", "glasses"]
    api.import_dataset(tmp_path / "back", tmp_path / "second")
    with api.Study(tmp_path / "back") as back:
        assert api.field_privacy(back) == {"Task": True, "condition": True, "glasses": True}


def test_bids_takes_its_task_from_the_field(study, record, tmp_path):
    for who in "pq":
        record(study, who, "a")
    study.set_fields("p", {"task": "visual search"})
    api.export_study(study, tmp_path / "out", format="bids")
    sidecars = sorted(tmp_path.glob("out/sub-*/*/motion/*_motion.json"))
    assert [path.name.split("_")[2] for path in sidecars] == ["task-visualsearch", "task-freeview"]
    assert json.loads(sidecars[0].read_bytes())["TaskName"] == "visual search"
    api.mark_field(study, "task", public=False)
    api.export_study(study, tmp_path / "private", format="bids")
    assert b"search" not in all_bytes(tmp_path / "private")


def test_standing_exclusions_leave_without_reasons_or_absent_people(study, record, tmp_path):
    for who, stimulus in [("SECRET", "a"), ("p", "a"), ("p", "b")]:
        record(study, who, stimulus)
    for who in ("SECRET", "p"):
        api.exclude(study, api.trials_of(study, who), "SECRET")
    api.include(study, api.trials_of(study, "p", "a"))
    api.export_study(study, tmp_path / "out", format="table")
    assert b"SECRET" not in all_bytes(tmp_path / "out")
    api.import_dataset(tmp_path / "back", tmp_path / "out")
    with api.Study(tmp_path / "back") as back:
        assert [each.participant for each in api.annotations(back, StandingExclusion)] == ["p"]
        assert [each.name for each in api.scenes_of(back)] == ["a"]


@pytest.mark.skipif(sys.platform == "win32", reason="no file can have these names there")
@pytest.mark.parametrize("format", WRITERS)
def test_every_file_name_is_valid_on_windows(tmp_path, write_panoramas, record, format):
    names = ["CON", "aux.1", "x\\y", "x_y", 'what?"', "end.", "com1", "readme"]
    with api.new_study(tmp_path / "s", write_panoramas(tmp_path / "images", names, 64)) as study:
        for name in names:
            record(study, "NUL", name, rate_hz=10, seconds=1)
        api.export_study(study, out := tmp_path / "out", format=format)
    forbidden = re.compile(r'[<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
    assert [path.name for path in out.rglob("*") if forbidden.search(path.name)] == []
    if format != "maps":
        api.import_dataset(tmp_path / "back", out, format=format.replace("parquet", "table"))
        with api.Study(tmp_path / "back") as back:
            assert sorted(each.stimulus for each in back.trials()) == sorted(names)


def test_a_manifest_cannot_name_a_file_outside_the_study(study, record, tmp_path):
    record(study, "p", "a")
    api.export_study(study, out := tmp_path / "out", format="table")
    text = (out / "salscope.json").read_text("utf-8")
    (out / "salscope.json").write_text(text.replace('"name": "a"', '"name": "../a"'), "utf-8")
    with pytest.raises(SalScopeError, match="is damaged"):
        api.import_dataset(tmp_path / "back", out)


def test_the_samples_outlive_a_lost_stimulus(study, record, tmp_path):
    record(study, "p", "a")
    shutil.rmtree(study.folder / "stimuli")
    with pytest.raises(SalScopeError, match=r"Cannot read .*a\.png"):
        api.export_study(study, tmp_path / "out", format="table")
    assert api.export_study(study, tmp_path / "out", format="table", images=False) == 1
