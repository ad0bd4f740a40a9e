"""Stimuli join a study as what they are, and leave it again."""

import pytest
from PIL import Image
from PySide6.QtCore import Qt

from salscope.app.gui.dialogs.new_study_dialog import NewStudyDialog
from salscope.app.gui.dialogs.projection_dialog import ProjectionDialog
from salscope.capture.study.designs import design_for
from salscope.capture.study.records import Participant
from salscope.capture.study.sessions import Rig, start_session

from ..kinds.conftest import files

__all__ = ["files"]


def kinds_in(window):
    return {name: each.kind for name, each in window.workspace.stimuli.items()}


def add(window, user, *paths):
    count = len(window.workspace.history.done)
    window.shell.actions.add_images(paths)
    user.wait_until(lambda: len(window.workspace.history.done) > count)


def test_a_new_study_takes_a_photo_as_flat_without_asking(window, user, files):
    folder = files["photo"].parent.with_name("photos")
    folder.mkdir()
    Image.open(files["photo"]).save(folder / "photo.png")
    window.shell.actions.new_study(folder)
    dialog = user.dialog(NewStudyDialog)
    user.wait_until(lambda: dialog.content.text() == "photos: 1")
    assert dialog.form.inputs["screen_width_cm"].isVisible()
    user.click(dialog.go)
    user.wait_for_jobs()
    assert kinds_in(window) == {"photo": "photo"}


def test_a_new_study_asks_only_about_the_files_in_doubt(window, user, files, tmp_path):
    window.shell.actions.new_study(files["photo"].parent)
    asked = user.dialog(ProjectionDialog)
    assert list(asked.questions) == ["256x128", "160x96", "160x120"]
    for shape, question in asked.questions.items():
        assert not asked.go.isEnabled()
        assert not question.fit.isVisible()
        user.click(question.sphere if shape == "256x128" else question.flat)
    user.click(asked.go)
    dialog = user.dialog(NewStudyDialog)
    dialog.study.set_paths([tmp_path / "study"])
    user.wait_until(dialog.content.text)
    user.click(dialog.go)
    user.wait_for_jobs()
    assert kinds_in(window) == {kind: kind for kind in files}


def test_how_an_odd_shape_lies_on_the_sphere_has_no_default(window, user, study, files):
    window.open_study(study.folder)
    window.shell.actions.add_images([files["photo"]])
    asked = user.dialog(ProjectionDialog)
    question = asked.questions["160x120"]
    user.click(question.sphere)
    assert not asked.go.isEnabled()
    question.fit.setCurrentIndex(question.fit.findData("pad"))
    user.click(asked.go)
    user.wait_until(lambda: "photo" in window.workspace.stimuli)
    added = window.workspace.stimuli["photo"]
    assert (added.kind, added.width_px, added.height_px) == ("panorama", 240, 120)


def test_undo_takes_an_added_stimulus_back_and_says_so(window, user, study, files):
    window.open_study(study.folder)
    window.workspace.save_settings(study.protocol.changed(seconds=7))
    add(window, user, files["panorama"])
    assert window.undo.text() == "&Undo addition of panorama"
    window.undo.trigger()
    assert window.statusBar().currentMessage() == "Undid the addition of panorama."
    assert ([each.name for each in study.stimuli()], study.protocol.seconds) == (["a", "b", "c"], 7)
    window.undo.trigger()
    assert window.statusBar().currentMessage() == "Undid the change of “Viewing time”."
    window.redo.trigger()
    window.redo.trigger()
    assert window.workspace.stimuli["panorama"].path.read_bytes() == files["panorama"].read_bytes()


def test_only_a_stimulus_without_trials_is_removed(window, user, qtbot, study, add_path):
    add_path(study, "p", "a", (0, 0, 0), (1, 0, 0))
    window.open_study(study.folder)
    page = window.pages["Study"]
    assert not page.remove.isEnabled()
    window.workspace.select("b")
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(page.stimuli, Qt.Key.Key_Delete)
    assert list(window.workspace.stimuli) == ["a", "c"]
    window.undo.trigger()
    assert list(window.workspace.stimuli) == ["a", "b", "c"]


@pytest.mark.parametrize("change", ["setting", "stimulus"])
def test_a_change_after_recording_starts_a_new_version(window, user, study, files, change):
    study.add_participant(Participant("P01"))
    session = start_session(study, "P01", Rig("openvr"), design_for(study))
    study.end_trial(study.start_trial("P01", "a", "openvr", session_id=session), "complete")
    window.open_study(study.folder)
    page, told = window.pages["Study"], []
    window.statusBar().messageChanged.connect(told.append)
    assert "on version 1 of the design" in page.version.text()
    if change == "setting":
        page.protocol.inputs["seconds"].setText("3")
        page.protocol.inputs["seconds"].editingFinished.emit()
    else:
        add(window, user, files["panorama"])
    assert told[-1].startswith("This starts version 2 of the design")
    assert page.version.text().startswith("This is version 2")
    window.undo.trigger()
    assert "on version 1 of the design" in page.version.text()


def test_a_closed_study_leaves_the_welcome_page(window, user, viewed_study):
    window.open_study(viewed_study.folder, "Explore")
    user.pick(window.menuBar().actions()[0].menu(), "&Close study")
    assert window.welcome.isVisible()
    assert not window.workspace.is_open
    assert not any(each.isEnabled() or each.isChecked() for each in window.rail.values())
    window.open_study(viewed_study.folder, "Explore")
    user.wait_until(lambda: window.pages["Explore"].stimulus.stage.view.heats)
