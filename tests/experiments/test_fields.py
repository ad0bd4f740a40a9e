"""The tables of participants and of stimuli."""

import json
from collections import Counter

import pytest

from salscope.app import api

PEOPLE = {"P01": {"age": "24", "glasses": "none"}, "P02": {"glasses": "yes, reading"}}
SHEETS = {
    "plain": b'id,age,glasses\nP01,24,none\nP02,,"yes, reading"\n',
    "excel": "\ufeffSubject list;;\r\n;;\r\nAge; Participant ID ;GLASSES;\r\n24;P01 ;none;\r\n"
    ";;;\r\nn/a;P02;yes, reading;\r\n".encode(),
    "unicode": "ID\tage\tglasses\nP01\t24\tnone\nP02\t\tyes, reading".encode("utf-16"),
}


def fields_of(study):
    return {each.name: each.fields for each in study.participants()}


@pytest.mark.parametrize("saved", SHEETS)
def test_a_sheet_reads_the_same_however_it_was_saved(study, tmp_path, saved):
    (sheet := tmp_path / "people.csv").write_bytes(SHEETS[saved])
    assert api.read_participants(study, sheet) == PEOPLE


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("id,age\nP01,24\np01,25\n", "line 3: P01 has a row already"),
        ("id,age\nP01,24\n,25\n", "line 3: the ID is empty"),
        ("id,age\nP01,24\nTotal,24\n", "line 3: “Total” is a summary"),
        ("who,age\nP01,24\n", "Name one of them participant"),
        ("id,age,Age\nP01,24,25\n", "more than one column age"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_place(study, tmp_path, text, complaint):
    (sheet := tmp_path / "people.csv").write_text(text)
    with pytest.raises(api.SalScopeError, match=complaint):
        api.read_participants(study, sheet)


def test_an_edit_returns_its_undoing_and_is_whole_or_nothing(study):
    api.edit_participants(study, PEOPLE)
    back = api.edit_participants(study, {"P01": {"age": "", "sex": "f"}, "P02": None, "P03": {}})
    assert fields_of(study) == {"P01": {"glasses": "none", "sex": "f"}, "P03": {}}
    api.edit_participants(study, back)
    with pytest.raises(api.SalScopeError, match="has a participant P02"):
        api.edit_participants(study, {"P01": {"age": "99"}, "p02": {}})
    assert fields_of(study) == PEOPLE


def test_whoever_has_begun_stays_and_keeps_their_group(designed):
    study = designed([{"kind": "stimulus"}], "a", {"task": ["free", "search"]})
    api.record(study, "S01", "simulated", fields={"task": "free"}, fast=True)
    for change, complaint in (({"task": "search"}, "keeps it"), (None, "withdraw them")):
        with pytest.raises(api.SalScopeError, match=complaint):
            api.edit_participants(study, {"S01": change})


def test_the_commands_import_edit_and_deal(designed, salscope, tmp_path):
    study, sheet = designed("search"), tmp_path / "sheet.csv"
    sheet.write_text("Who,Task,note\nA,search,=1+1\nB,search,\n")
    salscope("participants", study.folder, "--sheet", sheet, "--id-column=who")
    salscope("participants", study.folder, "--add=4", "--set=site=lab", "--deal", "--out", sheet)
    people = fields_of(study)
    assert Counter(each["task"] for each in people.values()) == {"free": 3, "search": 3}
    assert [name for name in people if "site" in people[name]] == ["P01", "P02", "P03", "P04"]
    assert "'=1+1" in sheet.read_text()
    assert api.read_participants(study, sheet) == people

    sheet.write_text("File;Light\nimages\\A.png;day\nb;night\n")
    salscope("fields", study.folder, "--sheet", sheet)
    listing = json.loads(salscope("fields", study.folder, "b", "--set=light=", "--json").stdout)
    assert listing == {"a": {"light": "day"}, "b": {}, "c": {}, "d": {}}
    sheet.write_text("stimulus,light\nc,day\ne,day\n")
    refusal = salscope("fields", study.folder, "--sheet", sheet, fails=True).stderr
    assert "line 3: The study has no stimulus e." in refusal
