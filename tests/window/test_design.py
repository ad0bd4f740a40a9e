"""The Design page, and what a design adds to the Record page."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QPlainTextEdit

from salscope.app import api
from salscope.app.gui.dialogs.new_study_dialog import NewStudyDialog
from salscope.app.gui.pages.design.page import RehearsalDialog
from salscope.capture.experiment.files import TEMPLATES
from salscope.capture.study.designs import design_for
from salscope.capture.study.sessions import Rig, start_session

TARGET_DEG = (-130, 25)


class Designer:
    def __init__(self, user):
        self.user, self.page = user, user.go_to("Design")
        self.editor = self.page.editor

    def choose(self, *place):
        tree = self.editor.tree
        self.user.click(tree.viewport(), tree.visualItemRect(tree.lines[place]).center())

    def type(self, widget, text):
        widget.selectAll()
        self.user.qtbot.keyClick(widget, Qt.Key.Key_Backspace)
        is_long = isinstance(widget, QPlainTextEdit)
        self.user.qtbot.keyClicks(widget, text.replace("\n", "\r") if is_long else text)

    def fill(self, **texts):
        for name, text in texts.items():
            self.type(self.editor.form.inputs[name], str(text))

    def add(self, what, **texts):
        self.user.pick(self.editor.add.menu(), what)
        self.fill(**texts)

    def press(self, tool):
        self.user.click(self.editor.tools[tool])

    def faults(self):
        self.editor.save_typed()
        self.user.wait_until(lambda: not self.editor.inspector.is_busy)
        return self.editor.faults.text() if self.editor.faults.isVisible() else ""


@pytest.fixture
def designer(window, user, study):
    window.open_study(study.folder)
    return Designer(user)


def test_a_search_is_built_by_clicking_and_its_effect_is_found(window, user, designer, study):
    search, _ = api.read_design("search")
    welcome, trials = (block.steps for block in search.blocks)
    editor, page = designer.editor, designer.page
    designer.fill(title="Search")
    for cell, text in zip(
        editor.form.inputs["between"].cells[0], ("task", "free, search"), strict=True
    ):
        designer.type(cell, text)
    designer.choose(0)
    designer.press("remove")  # the practice
    designer.fill(name="Trials")
    designer.choose(0, 0)
    designer.fill(only="task=free")
    designer.press("duplicate")
    designer.fill(
        only="task=search", target="{target}", dwell_s="1,5", margin_deg=trials[2].margin_deg
    )
    box = editor.form.inputs["ends_on_press"]
    user.qtbot.keyClick(box, Qt.Key.Key_Space)
    designer.add("Text", text="Find: {target}", seconds=2, only="task=search")
    designer.press("up")
    designer.press("up")
    designer.add("Block of texts", name="Welcome")
    designer.press("up")
    designer.choose(0, 0)
    designer.press("remove")
    designer.add("Consent", text=welcome[0].text)
    designer.add("Recentre")
    for step in welcome[2:]:
        designer.add("Text", text=step.text, only=step.only)
    assert "Block Trials: Step 3: There is no target region" in designer.faults()
    assert "no target region" in editor.tree.lines[1, 2].toolTip(0)
    assert study.experiment == search

    record = user.go_to("Record")
    user.wait_until(lambda: "no target region" in record.faults.text())
    assert not record.start.isEnabled()
    user.go_to("Design")
    user.click(editor.draw)
    view = page.targets.stage.view
    for name in "abc":
        user.wait_until(lambda: view.pixels is not None)
        assert window.workspace.stimulus == name
        user.drag(view, *(view.position_of(each).toPoint() for each in (TARGET_DEG, (-115, 25))))
        user.qtbot.keyClicks(page.targets.name, f"key {name}\r")
    user.pick_tab(page.tabs, "Steps")
    assert designer.faults() == ""
    window.workspace.save_settings(study.protocol.changed(seconds=5))
    user.click(page.rehearse)
    rehearsal = user.dialog(RehearsalDialog)
    assert [(row["group"], row["trials"]) for row in rehearsal.table.rows] == [
        ("task=free", 3),
        ("task=search", 3),
    ]
    assert study.trials() == []
    user.click(rehearsal.record)

    record.setup.device.setCurrentIndex(record.setup.device.findData("simulated"))
    user.qtbot.keyClicks(record.setup.fields, "task=search\r")
    course, flags = record.course, record.setup.flags
    assert course.group.text() == "task=search"
    assert "Find: key b" in [row["shows"] for row in course.steps.rows]
    record.setup.flags = lambda: [*flags(), "--fast"]
    user.click(record.start)
    user.wait_for_jobs()
    assert [row["answer"].split(":")[0] for row in course.answers.rows] == [
        *["found"] * 3,
        "consent",
    ]
    assert "3 complete trials" in course.summary.text()
    for number in range(2, 15):
        api.record(study, f"S{number:02}", "simulated", fast=True)

    rows = api.tidy_table(study, "trials").to_pylist()
    assert Counter(row["task"] for row in rows) == {"free": 21, "search": 21}
    assert all(row["simulated"] for row in rows)
    assert {row["found"] for row in rows if row["task"] == "free"} == {None}
    assert np.mean([row["found"] for row in rows if row["task"] == "search"]) > 0.6
    bins = api.tidy_table(study, "regions").to_pylist()
    free, seeking = (
        np.mean([row["dwell_share"] or 0 for row in bins if row["task"] == task])
        for task in ("free", "search")
    )
    assert seeking > 3 * free
    clusters = api.contrast(study, "task", permutations=500).rows()
    best = min((row for row in clusters if "search" in row["more_in"]), key=lambda r: r["p_value"])
    assert best["p_adjusted"] < 0.05
    assert (best["lon_deg"], best["lat_deg"]) == pytest.approx(TARGET_DEG, abs=15)


def test_an_unfinished_design_is_kept_and_never_runs(window, user, designer, study):
    before = study.experiment
    designer.choose(1, 0)
    designer.fill(dwell_s=2)
    window.close_study()  # at once, while the typing is not saved yet
    window.open_study(study.folder, "Design")
    assert "Block Viewing: Step 1: A dwell needs a target." in designer.faults()
    assert study.experiment == before
    record = user.go_to("Record")
    user.wait_until(lambda: "unfinished changes" in record.faults.text())
    user.go_to("Design").editor.tree.setFocus()
    designer.choose(1, 0)
    designer.fill(target="door")
    designer.faults()
    step = study.experiment.blocks[1].steps[0]
    assert (step.dwell_s, step.target) == (2, "door")
    window.undo.trigger()
    assert study.experiment == before
    assert [designer.editor.form.inputs[name].text() for name in ("dwell_s", "target")] == ["2", ""]


def test_every_template_shows_in_forms_unchanged_and_is_undone(window, user, designer, study):
    before, editor = study.experiment, designer.editor
    for name, action in zip(TEMPLATES, designer.page.templates.menu().actions(), strict=True):
        action.trigger()
        wanted = api.read_design(name)[0]
        user.wait_until(lambda wanted=wanted: study.experiment == wanted)
        for place in list(editor.tree.lines):
            editor.tree.setCurrentItem(editor.tree.lines[place])
            for field in {"between", "within", "factors", "items", "scores"} & {
                *editor.form.inputs
            }:
                editor.form.inputs[field].edited.emit()
        editor.save_typed()
        assert study.experiment == wanted
    while window.workspace.history.done:
        window.undo.trigger()
    assert study.experiment == before


def test_a_question_and_a_picture_show_as_cards_and_travel_in_a_file(
    window, user, designer, study, tmp_path, monkeypatch
):
    editor, card = designer.editor, designer.editor.preview.card
    designer.choose(1, 0)
    designer.add("Question", text="<b>Nice?</b>")
    user.pick(editor.form.scales.menu(), "Yes or no")
    designer.type(editor.form.inputs["options"].cells[-1][0], "well, maybe")
    assert designer.faults() == ""
    assert study.experiment.blocks[1].steps[1].options == ("yes", "no", "well, maybe")
    assert [row["shows"] for row in editor.preview.steps.rows][1::2] == ["<b>Nice?</b>"] * 3

    Image.new("RGB", (16, 9), "red").save(picture := tmp_path / "red.png")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(picture), ""))
    designer.add("Text")
    user.click(editor.form.choose_picture)
    user.wait_until(lambda: not card.image.isNull() and card.image.pixelColor(480, 200) == "red")
    saved, out = study.experiment, tmp_path / "mine.toml"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(out), ""))
    user.click(designer.page.save)
    designer.press("remove")
    window.workspace.save_settings(study.protocol.changed(seconds=9))
    user.click(designer.page.open)
    user.wait_until(lambda: study.experiment == saved)
    assert study.protocol.seconds == 1
    window.undo.trigger()
    assert (study.protocol.seconds, len(study.experiment.blocks[1].steps)) == (9, 2)


def test_a_change_after_recording_says_that_it_starts_a_version(window, designer, study):
    study.add_participant(api.Participant("P01"))
    session = start_session(study, "P01", Rig("desktop"), design_for(study))
    study.end_trial(study.start_trial("P01", "a", "desktop", session_id=session), "skipped")
    window.workspace.reload()
    assert "A change starts a new version" in designer.page.version.text()
    designer.add("Rest")
    assert "This starts version 2" in window.statusBar().currentMessage()
    assert "This is version 2" in designer.page.version.text()


def test_participants_are_imported_edited_together_and_dealt(
    window, user, designer, study, tmp_path, monkeypatch
):
    def column(field):
        return [each.fields.get(field) for each in study.participants()]

    api.use_design(study, "search")
    tab, sheet = designer.page.participants, tmp_path / "people.csv"
    sheet.write_text("ID;Age\nA;21\nB;22\nC;23\nD;24\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(sheet), ""))
    user.pick_tab(designer.page.tabs, "Participants")
    user.click(tab.sheet)
    user.wait_until(lambda: len(tab.table.rows) == 4)
    for row, keys in enumerate((Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier)):
        cell = tab.table.visualRect(tab.table.model().index(row, 1)).center()
        user.qtbot.mouseClick(tab.table.viewport(), Qt.MouseButton.LeftButton, keys, cell)
    user.qtbot.keyClick(tab.table, "f")
    user.qtbot.keyClicks(tab.table.focusWidget(), "ree\r")
    user.wait_until(lambda: column("task") == ["free", "free", None, None])
    assert [row["name"] for row in tab.table.selected] == ["A", "B"]
    tab.table.clearSelection()
    user.click(tab.deal)
    user.wait_until(lambda: column("task") == ["free", "free", "search", "search"])
    assert user.go_to("Record").setup.name == "A"
    for _ in range(2):
        window.undo.trigger()
    assert (column("task"), column("age")) == ([None] * 4, ["21", "22", "23", "24"])
    window.undo.trigger()
    assert study.participants() == []

    user.pick_tab(user.go_to("Design").tabs, "Stimuli")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("light = day", True))
    user.click(designer.page.stimuli.set_field)
    assert api.stimulus_fields(study) == {name: {"light": "day"} for name in "abc"}
    window.undo.trigger()
    assert api.stimulus_fields(study) == {name: {} for name in "abc"}


def test_a_template_is_chosen_for_a_new_study_and_the_operator_follows_it(
    window, user, write_panoramas, tmp_path
):
    window.shell.actions.new_study(write_panoramas(tmp_path / "images", "ab"))
    dialog = user.dialog(NewStudyDialog)
    user.wait_until(dialog.content.text)
    user.qtbot.keyClicks(dialog.design, "Rating")
    user.click(dialog.go)
    user.wait_until(lambda: window.workspace.is_open)
    assert window.pages["Design"].title.text() == "Rating"

    record = user.go_to("Record")
    record.setup.device.setCurrentIndex(record.setup.device.findData("simulated"))
    user.click(record.start)
    steps, options = record.course.steps, record.controls.options

    def marks_the_item_on_show():
        offered = [each.text() for each in options if each.isVisible()]
        if offered != ["0", "1", "2", "3"] or not steps.current:
            return False
        card = record.job.last["status"]["card"] or {"text": ""}
        return card["text"].endswith(f"\n{steps.current['shows']}")

    user.wait_until(marks_the_item_on_show)
    record.wind_up()
