"""Groups, their test and the tidy tables, in Explore."""

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog


@pytest.fixture
def explore(window, user, rated_study):
    window.open_study(rated_study.folder)
    page = user.go_to("Explore")
    user.wait_until(lambda: page.stimulus.stage.view.heats)
    return page


def rows_in(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_clusters_are_outlined_only_where_groups_differ(explore, user, qtbot, tmp_path):
    tab, stage = explore.stimulus, explore.stimulus.stage
    qtbot.keyClicks(tab.viewers.group, "task=search")
    qtbot.keyClicks(tab.viewers.minus, "Everyone else")
    assert "Testing" in stage.about.text()
    user.wait_until(lambda: "outlined" in stage.about.text() and stage.player.moment.marks[0])
    user.click(stage.layers["clusters"])
    user.wait_until(lambda: not stage.player.moment.marks[0])
    user.click(stage.layers["clusters"])
    tab.workspace.select("b")
    user.wait_until(lambda: "no significant difference" in stage.about.text())

    user.save_as(tab.export, "Test of the two groups…", out := tmp_path / "contrast.csv")
    assert {row["stimulus"] for row in rows_in(out) if float(row["p_adjusted"]) < 0.05} == {"a"}


def test_a_typed_condition_selects_trials_for_the_map_and_the_tables(
    explore, user, qtbot, monkeypatch, tmp_path
):
    tab, out = explore.stimulus, tmp_path / "trials.csv"
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("rating>=7 and light=day", True))
    qtbot.keyClick(tab.viewers.group, Qt.Key.Key_End)
    assert "rating>=7 and light=day (3 viewers)" in tab.stage.about.text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    user.pick(tab.tables, "Each trial, with its measures and its quality…")
    user.wait_for_jobs()
    assert [(row["stimulus"], row["rating"]) for row in rows_in(out)] == [("a", n) for n in "789"]


def test_findings_are_of_the_chosen_group(explore, user, qtbot):
    user.pick_tab(explore.tabs, "Findings")
    qtbot.keyClicks(explore.findings.group, "age>=26")
    user.wait_until(lambda: (found := explore.findings.findings) and "age>=26" in found.about)
    assert explore.findings.findings.viewers == 6
