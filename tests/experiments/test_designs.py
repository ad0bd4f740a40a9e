"""Design files, orders and groups."""

import json
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from salscope.app import api
from salscope.capture.experiment.files import TEMPLATES
from salscope.capture.experiment.orders import kept_apart, latin_row
from salscope.capture.session.plan import next_visit
from salscope.capture.study.sessions import design_versions

from ..recording.sitting import sitting

SHOW = {"kind": "stimulus"}


@pytest.mark.parametrize("count", range(2, 9))
def test_a_latin_square_balances_places_and_neighbours(count):
    rows = [latin_row(range(count), row) for row in range(count * (1 + count % 2))]
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(neighbours)) == (count**2, count * (count - 1))
    assert {*places.values()} == {*neighbours.values()} == {1 + count % 2}


def test_kinds_are_kept_apart_whenever_they_can_be():
    rng = np.random.default_rng(0)
    for _ in range(300):
        kinds = dict(enumerate(rng.choice([*"aabc"], rng.integers(1, 12)).tolist()))
        if 2 * max(Counter(kinds.values()).values()) > len(kinds) + 1:
            with pytest.raises(api.SalScopeError, match="in a row"):
                kept_apart([*kinds], kinds)
        else:
            order = kept_apart([*kinds], kinds)
            assert sorted(order) == [*kinds]
            assert all(kinds[a] != kinds[b] for a, b in pairwise(order))


@pytest.mark.parametrize("template", TEMPLATES)
def test_each_template_survives_its_file_and_a_rehearsal(
    designed, draw_targets, tmp_path, template
):
    study = designed(template, days=2)
    draw_targets(study)
    api.save_design(study, tmp_path / "copy.toml")
    other = designed(tmp_path / "copy.toml")
    assert (other.experiment, other.protocol) == (study.experiment, study.protocol)
    rows = api.rehearse(study)
    assert [row["trials"] for row in rows] == {"search": [4, 4], "memory": [6, 6]}.get(
        template, [4]
    )
    assert not study.trials() and not study.participants()


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ('{kind = "stimulus"}, {kind = "quiz"}', "Block B: Step 2: Its kind must be"),
        ('{kind = "stimulus", secs = 2}', "Step 1: There is no setting secs"),
        ('{kind = "stimulus"}, {kind = "question", name = "q"}', "Step 2: It needs .* options"),
        ('{kind = "question", name = "q", options = [1, 2]}, {kind = "stimulus"}', "Step 1: Put"),
        ('{kind = "stimulus", dwell_s = 1}', "Step 1: A dwell needs a target"),
        ('{kind = "text", text = "Hello"}', "No block shows a stimulus"),
        ('{kind = "text", picture = "none.png"}, {kind = "stimulus"}', "none.png"),
        ('{kind = "questionnaire", file = "none.toml"}', "none.toml"),
        ("{kind = ", "Cannot read .* line"),
    ],
)
def test_a_faulty_file_is_refused_with_its_step(designed, tmp_path, steps, message):
    study = designed("rating")
    before, path = study.experiment, tmp_path / "design.toml"
    path.write_text(f'[[blocks]]\nname = "B"\nsteps = [{steps}]\n')
    with pytest.raises(api.SalScopeError, match=message):
        api.use_design(study, path)
    assert study.experiment == before


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"kind": "text", "text": "{colour}"}, SHOW], "Step 1: For .: There is no .* colour"),
        ([{"kind": "text", "text": "x", "only": "task=serch"}, SHOW], "Step 1: Nothing has"),
        ([SHOW | {"only": "task=free"}], "0 stimulus steps apply to . task=search"),
        ([SHOW | {"target": "key", "dwell_s": 1}], "Step 1: There is no target region on"),
        ([SHOW, {"kind": "question", "name": "q", "options": [1, 2], "correct": "3"}], "Step 2"),
    ],
)
def test_nobody_is_recorded_while_any_group_has_a_fault(designed, steps, message):
    study = designed(steps, between={"task": ["free", "search"]})
    with pytest.raises(api.SalScopeError, match=f"Block Main: {message}"):
        api.record(study, "P1", "desktop", fields={"task": "free"})
    assert not study.participants()


def test_people_are_dealt_in_balance_around_those_set_by_hand(designed):
    blocks = [{"name": "Main", "order": "latin", "steps": [SHOW]}]
    study = designed(blocks, between={"task": ["free", "search"], "hand": ["left", "right"]})
    for number in range(16):
        study.add_participant(api.Participant(f"P{number}"))
    for name in ("P0", "P1", "P2"):
        study.set_fields(name, {"task": "Free", "hand": "left"})
    api.deal_participants(study)
    people = study.participants()
    assert [size for _, size in api.preview(study).balance] == [4] * 4
    assert people[0].fields["task"] == "Free"
    in_group = [each.name for each in people if each.fields["hand"] == "right"]
    firsts = Counter(next_visit(study, name).viewings[0].stimulus.name for name in in_group)
    assert firsts == dict.fromkeys("abcd", 2)


def test_memory_lists_are_counterbalanced_and_both_showings_count(designed):
    study = designed("memory", "abcdef", seconds=0.3)
    for name in ("S1", "S2"):
        api.record(study, name, "simulated", fast=True)
    rows = api.tidy_table(study, "trials").to_pylist()
    studied = Counter(row["stimulus"] for row in rows if row["phase"] == "study")
    assert studied == dict.fromkeys("abcdef", 1)
    tested = [row for row in rows if row["phase"] == "test"]
    assert len(tested) == 12
    for row in tested:
        assert (row["seen"] == "old") == (row["list"] == row["studied"])
        assert row["recognition_correct"] == (row["recognition"] == row["seen"])


def test_whoever_has_begun_keeps_their_design_and_their_group(designed):
    study = designed([SHOW], between={"task": ["free", "search"]})
    with sitting(study) as person:
        person.view()
    before = next_visit(study, "P1")
    other = {"free": "search", "search": "free"}[before.group["task"]]
    study.set_fields("P1", {"task": other})
    api.use_design(study, "rating")
    after = next_visit(study, "P1")
    assert (after.group, [s.title for s in after.steps]) == (
        before.group,
        [s.title for s in before.steps],
    )
    with pytest.raises(api.SalScopeError, match="has begun with"):
        next_visit(study, "P1", fields={"task": other})
    assert next_visit(study, "P2").steps[0].kind == "consent"
    assert len(design_versions(study)) == 1


def test_a_picture_travels_with_its_design(designed, tmp_path):
    Image.new("RGB", (8, 8), "red").save(tmp_path / "cue.png")
    study = designed([{"kind": "text", "picture": str(tmp_path / "cue.png")}, SHOW])
    (tmp_path / "cue.png").unlink()
    api.save_design(study, tmp_path / "copy.toml")
    assert str(tmp_path) not in (tmp_path / "copy.toml").read_text("utf-8")
    other = designed(tmp_path / "copy.toml")
    picture = next_visit(other, "P1").steps[0].card.picture
    assert picture.is_relative_to(other.folder)
    assert Image.open(picture).getpixel((0, 0)) == (255, 0, 0)


def test_the_commands_make_list_and_record_a_design(salscope, write_panoramas, tmp_path):
    images, folder = write_panoramas(tmp_path / "images", "ab"), tmp_path / "study"
    salscope("new", folder, "--stimuli", images, "--design", "search", "--seconds", "1")
    assert "no target region" in salscope("design", folder, fails=True).stderr
    listing = json.loads(salscope("design", folder, "--use", "rating", "--json").stdout)
    kinds = Counter(step["kind"] for step in listing["steps"])
    assert (kinds["stimulus"], kinds["question"]) == (2, 2 + 2 * 16)
    salscope("record", folder, "--participant", "S1", "--device", "simulated", "--fast")
    with api.Study(folder) as study:
        answers = {each.question: each.value for each in api.responses(study)}
    assert answers["consent"] == "yes" and "sickness_after.total" in answers


def test_the_manual_s_files_are_read(designed, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
    design, questionnaire = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "mood.toml").write_text(questionnaire, "utf-8-sig")
    step = '[[blocks.steps]]\nkind = "questionnaire"\nfile = "mood.toml"\nonce = true\n'
    (tmp_path / "design.toml").write_text(f"{design}\n{step}", "utf-8")
    study = designed(tmp_path / "design.toml", "a")
    api.record(study, "S1", "simulated", fast=True)
    answers = {each.question: float(each.value) for each in api.responses(study)}
    assert answers["mood.ease"] == (answers["mood.calm"] + 4 - answers["mood.tense"]) / 2
