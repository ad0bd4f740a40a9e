"""Factors, answers and credits in exports."""

import json

import pytest

from salscope.app import api
from salscope.app.gui.dialogs.export_dialog import ExportDialog
from salscope.capture.study.designs import design_for
from salscope.capture.study.factors import stimulus_fields
from salscope.capture.study.sessions import Response, Rig, add_response, start_session


@pytest.fixture
def lab(rated_study):
    """P7 has consented, been asked twice how calm they are, and had a pilot run."""
    study, design = rated_study, design_for(rated_study)
    session = study.query("SELECT id FROM sessions WHERE participant = 'P7'")[0][0]
    add_response(study, Response(session, "consent", "I agree"))
    add_response(study, Response(session, "mood.calm", "0"))
    pilot = start_session(study, "P7", Rig("desktop"), design, pilot=True)
    add_response(study, Response(pilot, "mood.calm", "9"))
    for trial in study.trials("b"):
        study.end_trial(trial.id, "complete", factors={"task": "recall", "status": "old"})
    study.set_fields("P7", {"clinic": "SECRET"})
    api.exclude(study, api.trials_of(study, "P7", "c"), "asleep")
    return study


def test_tables_carry_factors_and_answers_but_nothing_private(lab, tmp_path, rows_of):
    api.export_study(lab, out := tmp_path / "out", format="table")
    a, b = (row for row in rows_of(out / "measures.csv") if row["participant"] == "P7")
    assert [a[name] for name in ("task", "light", "rating", "rating_time_s")] == [
        "free",
        "day",
        "8",
        "2.75",
    ]
    assert (b["task"], b["status"], b["status_factor"]) == ("recall", "complete", "old")
    assert float(a["path_deg"]) == pytest.approx(90, abs=8)
    assert [row["light"] for row in rows_of(out / "stimuli.csv")] == ["day", "night", "night"]
    answers = [row for row in rows_of(out / "responses.csv") if row["participant"] == "P7"]
    assert [(row["stimulus"], row["value"]) for row in answers] == [
        ("", "3"),
        ("a", "8"),
        ("b", "8"),
        ("", "0"),
    ]
    texts = "".join(path.read_text("utf-8") for path in out.glob("*.*"))
    assert "SECRET" not in texts
    assert "I agree" not in texts
    api.export_study(lab, out := tmp_path / "all", format="table", include_private=True)
    assert "I agree" in (out / "responses.csv").read_text("utf-8")


def test_neither_consent_nor_a_pilots_answers_are_results(lab):
    rows = api.tidy_table(lab, "responses", api.Selection({"P7"})).to_pylist()
    assert [row["value"] for row in rows if not row["stimulus"]] == ["3", "0"]


@pytest.mark.parametrize("format", ["table", "bids"])
def test_an_import_restores_them_and_can_be_taken_back(lab, tmp_path, format):
    api.export_study(lab, out := tmp_path / "out", format=format)
    api.import_dataset(tmp_path / "copy", out, format=format)
    with api.Study(tmp_path / "copy") as copy:
        assert stimulus_fields(copy) == stimulus_fields(lab)
        assert len(api.find_group(copy, "task=recall and rating>=7").trials) == 3
        api.undo_import(copy)
        assert not copy.stimuli()


def test_answers_keep_their_times_through_exports_without_dates(lab, tmp_path, rows_of):
    lab.query("UPDATE sessions SET started_utc = '2031-05-01T10:00:00.000+00:00'")
    lab.query("UPDATE responses SET at_utc = '2031-05-01T10:01:30.250+00:00'")
    api.export_study(lab, tmp_path / "first", format="table")
    api.import_dataset(tmp_path / "copy", tmp_path / "first")
    with api.Study(tmp_path / "copy") as copy:
        api.export_study(copy, tmp_path / "second", format="table", include_private=True)
    rows = rows_of(tmp_path / "second/responses.csv")
    assert {row["time_s"] for row in rows} == {"90.25"}
    assert "at_utc" not in rows[0]


def test_a_removed_stimulus_comes_back_with_its_fields(study):
    api.set_stimulus_fields(study, "a", {"light": "day"})
    removal = api.remove_stimuli(study, "a")
    api.restore_stimuli(study, removal)
    assert stimulus_fields(study)["a"] == {"light": "day"}


def test_bids_has_tasks_event_columns_phenotypes_and_credits(
    lab, salscope, qtbot, rows_of, bids_errors
):
    qtbot.addWidget(dialog := ExportDialog(None, lab.folder))
    dialog.format.setCurrentIndex(dialog.format.findData("bids"))
    qtbot.keyClicks(dialog.title, "Keys at night")
    qtbot.keyClicks(dialog.authors, "Roe, J.; Doe, A.;")
    qtbot.keyClicks(dialog.licence, "CC0-1.0")
    dialog.go.click()
    salscope(*dialog.arguments())

    out = dialog.out.path
    assert bids_errors(out) == []
    described = json.loads((out / "dataset_description.json").read_bytes())
    assert [described[key] for key in ("Name", "Authors", "License")] == [
        "Keys at night",
        ["Roe, J.", "Doe, A."],
        "CC0-1.0",
    ]
    free, recall = sorted(out.glob("sub-P7/*/*/*_events.tsv"))
    assert ("task-free_" in free.name, "task-recall_" in recall.name) == (True, True)
    (event,) = rows_of(recall, delimiter="\t")
    columns = ("factor_light", "answer_rating", "response_time_rating")
    assert [event[name] for name in columns] == ["night", "8", "2.75"]
    moods = {
        row.pop("participant_id"): row
        for row in rows_of(out / "phenotype/mood.tsv", delimiter="\t")
    }
    assert moods["sub-P7"] == {"mood_calm_1": "3", "mood_calm_2": "0"}
    assert moods["sub-P1"] == {"mood_calm_1": "1", "mood_calm_2": "n/a"}
