import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from salscope.app.gui.pages.explore.copy_dialog import CopyDialog
from salscope.app.gui.pages.explore.figure_dialog import FigureDialog
from salscope.app.gui.widgets.timeline_track import ticks
from salscope.capture.study.annotations import Note, Tag, annotations
from salscope.capture.study.exclusions import StandingExclusion, exclude, trials_of
from salscope.capture.study.quality_rules import QualityRules
from salscope.capture.study.records import Event
from salscope.capture.study.regions import Region
from salscope.capture.study.results import counted_trials
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of


@pytest.fixture
def tab(window, user, viewed_study):
    window.open_study(viewed_study.folder)
    tab = user.go_to("Explore").stimulus
    user.wait_until(lambda: tab.stage.view.heats and tab.stage.view.pixels is not None)
    return tab


def at(tab, *point_deg):
    return tab.stage.view.position_of(point_deg).toPoint()


def wait_for_peak(user, tab, expected):
    user.wait_until(
        lambda: (
            tab.stage.view.heats
            and peak_of(SPHERE, tab.stage.view.heats[0].levels) == pytest.approx(expected, abs=1)
        )
    )


def holds(study, *points_deg):
    (region,) = annotations(study, Region)
    return region.area_at(0, SPHERE).contains(np.array(points_deg, float)).tolist()


def test_the_map_follows_viewers_window_and_sliders(tab, user):
    viewers, track = tab.viewers.list, tab.stage.timeline.track
    user.click(viewers.viewport(), viewers.visualItemRect(viewers.item(2)).center())
    wait_for_peak(user, tab, (90, 30))
    wide = (tab.stage.view.heats[0].levels > 0.5).sum()
    tab.viewers.sigma.handle.setValue(50)
    user.wait_until(lambda: (tab.stage.view.heats[0].levels > 0.5).sum() < wide / 3)
    user.drag(track, QPoint(int(track.x_of(6)), 14), QPoint(int(track.x_of(1)), 14))
    wait_for_peak(user, tab, (0, 0))


def test_the_difference_of_two_groups(tab, user, qtbot):
    qtbot.keyClicks(tab.viewers.group, "side=L")
    qtbot.keyClicks(tab.viewers.minus, "side=R")
    user.wait_until(lambda: tab.stage.view.heats[0].levels.min() < -0.5)
    tab.stage.legend.opacity.setValue(100)
    assert user.colour_at(tab.stage.view, (-90, 0)) == pytest.approx((255, 190, 70), abs=8)
    assert user.colour_at(tab.stage.view, (90, 30)) == pytest.approx((70, 190, 255), abs=8)


def test_riding_along_in_a_replay(tab, user):
    tab.viewers.choose(["R1"])
    user.click(tab.stage.mode.buttons["ride"])
    user.click(tab.stage.timeline.track, QPoint(int(tab.stage.timeline.track.x_of(1.5)), 14))
    viewpoint = tab.stage.view.viewpoint
    user.wait_until(lambda: viewpoint.centre_deg == pytest.approx((45, 15), abs=1.5))
    user.click(tab.stage.timeline.play)
    user.wait_until(lambda: tab.stage.player.moment.time_s > 2)
    assert viewpoint.centre_deg == pytest.approx((90, 30), abs=0.01)


def test_a_box_across_the_seam_is_drawn_reshaped_and_undone(tab, user, window, viewed_study):
    user.click(tab.stage.editor.tools.buttons["box"])
    beyond_the_edge = at(tab, 179, -20) + (at(tab, 21, 0) - at(tab, 0, 0))
    user.drag(tab.stage.view, at(tab, 160, 20), beyond_the_edge)
    assert holds(viewed_study, (180, 0), (-165, 0), (-150, 0), (0, 0)) == [True, True, False, False]
    user.drag(tab.stage.view, at(tab, -160, -20), at(tab, -140, -20))
    assert holds(viewed_study, (165, 0), (-150, 0), (0, 0)) == [True, True, False]
    window.undo.trigger()
    assert holds(viewed_study, (-150, 0)) == [False]
    window.undo.trigger()
    assert annotations(viewed_study, Region) == []
    window.redo.trigger()
    assert holds(viewed_study, (180, 0)) == [True]


def test_a_polygon_around_the_pole_is_drawn_from_inside(tab, user, qtbot, viewed_study):
    user.click(tab.stage.mode.buttons["inside"])
    tab.stage.view.viewpoint.look_at(0, 90)
    user.click(tab.stage.editor.tools.buttons["polygon"])
    for lon_deg in (0, 120, -120, 0):
        user.click(tab.stage.view, at(tab, lon_deg, 65))
    assert holds(viewed_study, (33, 90), (0, 70), (60, 70), (0, -90)) == [True, True, False, False]
    qtbot.keyClick(tab.stage.view, Qt.Key.Key_Delete)
    assert annotations(viewed_study, Region) == []


def test_a_circle_is_named_moved_and_measured(tab, user, qtbot, viewed_study):
    user.click(tab.stage.editor.tools.buttons["circle"])
    user.drag(tab.stage.view, at(tab, 0, 0), at(tab, 20, 0))
    qtbot.keyClicks(tab.regions.name, "Left\r")
    user.drag(tab.stage.view, at(tab, 0, 8), at(tab, -90, 8))
    assert annotations(viewed_study, Region)[0].name == "Left"
    user.wait_until(lambda: user.measured(tab, "Viewers") == ["50%"])
    qtbot.keyClicks(tab.regions.model, "uniform")
    user.wait_until(lambda: user.measured(tab, "Predicted") in (["2.9%"], ["3.0%"], ["3.1%"]))


def test_both_groups_are_measured_by_name_in_their_window(tab, user, qtbot, tmp_path):
    user.click(tab.stage.editor.tools.buttons["circle"])
    user.drag(tab.stage.view, at(tab, -90, 0), at(tab, -85, 0))
    qtbot.keyClicks(tab.viewers.group, "side=L")
    qtbot.keyClicks(tab.viewers.minus, "side=R")
    tab.stage.timeline.set_window(3, 5)
    user.wait_until(lambda: user.measured(tab, "Dwell") == ["2.0 s", "0.0 s"])
    titles = [each.title.text() for each in tab.regions.groups]
    assert titles == ["side=L (2 viewers), 3–5 s", "side=R (2 viewers), 3–5 s"]
    user.save_as(tab.export, "Region table…", tmp_path / "regions.csv")
    rows = csv.DictReader((tmp_path / "regions.csv").read_text().splitlines())
    found = {(row["group"], float(row["from_s"]), float(row["to_s"])) for row in rows}
    assert found == {("side=L", 3, 5), ("side=R", 3, 5)}


def test_tags_and_notes_are_saved_at_once(tab, user, qtbot, window, viewed_study):
    user.pick_tab(tab.panels, "Notes")
    qtbot.keyClicks(tab.notes.tags, "crowd, night\r")
    tab.stage.timeline.seek(2.5)
    qtbot.keyClicks(tab.notes.text, "turns away\r")
    assert [tag.text for tag in annotations(viewed_study, Tag)] == ["crowd", "night"]
    assert [(n.time_s, n.text) for n in annotations(viewed_study, Note)] == [(2.5, "turns away")]
    window.undo.trigger()
    window.undo.trigger()
    assert annotations(viewed_study, Tag) == annotations(viewed_study, Note) == []


def test_a_stretch_of_a_viewers_time_gets_a_label(tab, user, qtbot, window, viewed_study):
    user.pick_tab(tab.panels, "Notes")
    tab.viewers.choose(["R1"])
    user.click(tab.notes.kind.buttons["label"])
    tab.stage.timeline.set_window(1, 2)
    qtbot.keyClicks(tab.notes.text, "turning\r")
    (trial,) = viewed_study.trials("a", participant="R1")
    (label,) = annotations(viewed_study, Note)
    assert (label.trial_id, label.time_s, label.end_s) == (trial.id, 1, 2)
    assert tab.stage.timeline.stretches == [(1, 2, "turning")]
    tab.viewers.choose(["L1"])
    assert tab.stage.timeline.stretches == []


def test_a_stills_map_moves_in_a_replay_and_paths_have_a_key_and_numbers(tab, user):
    stage = tab.stage
    tab.viewers.choose(["R1"])
    for time_s, peak in ((0, (0, 0)), (4, (90, 30))):
        stage.timeline.seek(time_s)
        wait_for_peak(user, tab, peak)
    stage.timeline.stop()
    user.click(stage.layers["fixations"])
    stage.timeline.set_window(3, 6)
    user.wait_until(lambda: [getattr(each, "numbers", 0) for each in stage.view.marks] == [[2]])
    assert stage.view.key == (("R1", stage.view.marks[0].colour),)


def test_ticks_are_round_and_apart():
    assert [text for _, text in ticks(22, 300) if text] == ["0 s", "5 s", "10 s", "15 s", "20 s"]
    assert ticks(130, 200)[2:5] == [(60, "1:00"), (90, ""), (120, "2:00")]


def test_a_region_is_copied_to_other_stimuli_and_undone(tab, user, window, viewed_study):
    user.click(tab.stage.editor.tools.buttons["circle"])
    user.drag(tab.stage.view, at(tab, 0, 0), at(tab, 20, 0))
    user.click(tab.regions.copy)
    dialog = user.dialog(CopyDialog)
    assert not dialog.go.isEnabled()
    dialog.targets.selectAll()
    user.click(dialog.go)
    assert [each.stimulus for each in annotations(viewed_study, Region)] == ["a", "b", "c"]
    window.undo.trigger()
    assert len(annotations(viewed_study, Region)) == 1


def test_a_figure_gets_a_size_a_title_and_a_preview(tab, user, monkeypatch, tmp_path):
    user.pick(tab.export.menu(), "Figure…")
    dialog, out = user.dialog(FigureDialog), tmp_path / "a.svg"
    user.wait_until(lambda: not dialog.preview.pixmap().isNull())
    dialog.title.setText("-Gaze on {stimulus}")
    dialog.width_cm.setValue(12.7)
    dialog.height_cm.setValue(12.7)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    user.click(dialog.go)
    user.wait_for_jobs()
    assert 'width="360pt" height="360pt"' in out.read_text("utf-8")
    assert "-Gaze on a" in out.read_text("utf-8")


def test_notes_follow_the_viewer_and_list_the_operators(tab, window, viewed_study):
    (trial,) = viewed_study.trials("a", participant="R2")
    viewed_study.add_event(Event("note", "a sneeze", "R2", trial.id, 1.5))
    window.workspace.reload()
    assert [(r["text"], r["who"], r["time_s"]) for r in tab.notes.table.rows] == [
        ("a sneeze", "R2", 1.5)
    ]
    tab.viewers.choose(["R1"])
    assert tab.notes.trial.currentText() == "R1"


def test_an_exclusion_in_the_grid_changes_the_map(tab, user, qtbot, window):
    page = window.pages["Explore"]
    user.pick_tab(page.tabs, "Quality")
    user.wait_for_jobs()
    header = page.quality.grid.verticalHeader()
    user.click(header.viewport(), QPoint(5, header.sectionViewportPosition(2) + 10))
    user.click(page.quality.exclude)
    assert page.quality.reason_wanted.isVisible()
    qtbot.keyClicks(page.quality.reason, "unwell\r")
    assert page.quality.summary.text().endswith("3 excluded")
    user.pick_tab(page.tabs, "Stimulus")
    wait_for_peak(user, tab, (-90, 0))
    assert len(tab.scene.traces()) == 3
    assert [bool(tab.viewers.list.item(n).toolTip()) for n in range(4)] == [
        False,
        False,
        True,
        False,
    ]
    window.undo.trigger()
    assert len(tab.scene.traces()) == 4


@pytest.mark.parametrize(
    ("pressed", "still_counted"),
    [("row", {("X", "a")}), ("column", {("R1", "b")}), ("cell", {("X", "a"), ("R1", "b")})],
)
def test_a_whole_row_or_column_covers_later_trials(
    window, user, qtbot, study, add_path, pressed, still_counted
):
    add_path(study, "R1", "a", (0, 0, 0), (1, 50, 0))
    window.open_study(study.folder, "Explore")
    page = window.pages["Explore"]
    user.pick_tab(page.tabs, "Quality")
    user.wait_for_jobs()
    grid = page.quality.grid
    parts = {"row": grid.verticalHeader(), "column": grid.horizontalHeader(), "cell": grid}
    user.click(parts[pressed].viewport(), QPoint(12, 10))
    assert ("later" in page.quality.details.text()) == (pressed != "cell")
    qtbot.keyClicks(page.quality.reason, "unwell\r")
    for later in (("R1", "b"), ("X", "a")):
        add_path(study, *later, (0, 0, 0), (1, 50, 0))
    assert {(each.participant, each.stimulus) for each in counted_trials(study)} == still_counted
    user.click(page.quality.include)
    assert len(counted_trials(study)) == 3
    assert not annotations(study, StandingExclusion)


def test_findings_answer_whether_there_are_enough_viewers(tab, user, window):
    page = window.pages["Explore"]
    user.pick_tab(page.tabs, "Findings")
    user.wait_until(lambda: not page.findings.charts.pixmap().isNull())
    assert "too few" in page.findings.verdict.text()


def test_a_group_follows_its_field(tab, qtbot, window):
    qtbot.keyClicks(tab.viewers.group, "side=L")
    window.workspace.set_field("R1", "side", "L")
    assert tab.selection().group == {"L1", "L2", "R1"}


def test_eye_gaze_alone_is_shown(window, user, study, add_path):
    add_path(study, "p", "a", (0, 40, 10), (2, 40, 10), signal="eye")
    window.open_study(study.folder)
    wait_for_peak(user, user.go_to("Explore").stimulus, (40, 10))


def test_the_grid_follows_a_rule_that_is_undone_at_once(tab, user, window):
    page = window.pages["Explore"]
    user.pick_tab(page.tabs, "Quality")
    user.wait_for_jobs()
    window.workspace.annotate("rule change", [QualityRules(least_coverage_deg=300)])
    window.undo.trigger()
    user.wait_for_jobs()
    window.workspace.reload()
    assert page.quality.summary.text().startswith("12 trials")


def test_compare_drops_a_stimulus_whose_trials_are_excluded(tab, user, window, viewed_study):
    compare = user.go_to("Compare")
    user.wait_until(lambda: compare.panels.panels)
    gone = window.workspace.stimulus
    exclude(viewed_study, trials_of(viewed_study, None, gone), "wrong image")
    window.workspace.reload()
    assert window.workspace.scene
    user.wait_until(lambda: compare.panels.panels[0].title != f"{gone}: truth")
