from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog

from salscope.app.exchange.exporting import export_study
from salscope.app.exchange.mapping import Mapping
from salscope.app.exchange.recognising import likely_format
from salscope.app.gui.dialogs.export_dialog import ExportDialog
from salscope.app.gui.dialogs.import_dialog import ImportDialog
from salscope.app.gui.dialogs.mapping_dialog import MappingDialog

from ..window.conftest import user

__all__ = ["user"]

LEFT = Qt.MouseButton.LeftButton
ANSWERS = {
    "time_unit": "ms",
    "horizontal_column": "Yaw",
    "vertical_column": "Pitch",
    "angle_unit": "degrees",
    "horizontal": "right from centre",
    "vertical": "down from horizon",
}


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "home"))


@pytest.fixture
def table(tmp_path):
    rows = [f"007;b;{100 * n};{80 + n},0;-30\n" for n in range(20)]
    (tmp_path / "log.csv").write_text("".join(["My log\nSubject;Scene;Time;Yaw;Pitch\n", *rows]))
    return tmp_path / "log.csv"


def answer(qtbot, dialog):
    for name, value in ANSWERS.items():
        dialog.form.set_value(name, value)
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=30_000)


def test_the_mapping_dialog_guesses_no_axes_and_previews_on_the_image(qtbot, table, images):
    qtbot.addWidget(dialog := MappingDialog(None, [table], {"b": images / "b.png"}))
    with qtbot.waitExposed(dialog):
        dialog.show()
    assert not dialog.use_button.isEnabled()
    assert [dialog.form.value(name) for name in ANSWERS] == [None] * len(ANSWERS)
    assert "Time unit" in dialog.status.text()
    answer(qtbot, dialog)
    qtbot.waitUntil(lambda: dialog.view.pixels is not None, timeout=30_000)
    assert "1 trial, of about 1.9 s at 10 Hz" in dialog.status.text()

    def colour_at(point_deg):
        return dialog.view.grabFramebuffer().pixelColor(
            dialog.view.position_of(point_deg).toPoint()
        )

    start = dialog.view.marks[-1].colour
    assert colour_at((80, 30)).name() == start != colour_at((-80, 30)).name()
    dialog.form.set_value("horizontal", "left from centre")
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=30_000)
    assert colour_at((-80, 30)).name() == start != colour_at((80, 30)).name()
    dialog.form.set_value("angle_unit", "radians")
    qtbot.waitUntil(dialog.problem.isVisible, timeout=30_000)
    assert "line 3: Pitch '-30' lies beyond the pole" in dialog.problem.text()
    assert not dialog.use_button.isEnabled()


def test_a_mapping_is_saved_and_shown_again(qtbot, table, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "m.json"), ""))
    qtbot.addWidget(first := MappingDialog(None, [table], {}))
    answer(qtbot, first)
    qtbot.mouseClick(first.save_button, LEFT)
    qtbot.addWidget(second := MappingDialog(None, [table], {}))
    second.show_mapping(Mapping.load(tmp_path / "m.json"))
    assert second.mapping() == first.mapping()


def test_an_unknown_table_is_imported_through_a_mapping(qtbot, salscope, table, images, traces_in):
    qtbot.addWidget(dialog := ImportDialog(None, None, [table]))
    dialog.stimuli.set_paths([images])

    def map_columns():
        mapper = QApplication.activeModalWidget()
        try:
            answer(qtbot, mapper)
        finally:
            mapper.accept()

    QTimer.singleShot(0, map_columns)
    qtbot.mouseClick(dialog.go, LEFT)  # which asks for the mapping first
    with qtbot.waitSignal(dialog.accepted):
        qtbot.mouseClick(dialog.go, LEFT)
    salscope(*dialog.arguments())
    np.testing.assert_allclose(traces_in(dialog.study.path)["007", "b"][1], [0.1, 81, 30])


def test_the_import_dialog_stays_open_on_a_missing_source(qtbot, study):
    qtbot.addWidget(dialog := ImportDialog(None, study.folder, [Path("nowhere.csv")]))
    with qtbot.assertNotEmitted(dialog.accepted):
        qtbot.mouseClick(dialog.go, LEFT)
    assert "nowhere.csv does not exist" in dialog.problem.text()


def test_an_import_goes_into_a_new_study_once_the_open_one_has_recordings(
    qtbot, study, record, table
):
    qtbot.addWidget(empty := ImportDialog(None, study.folder, [study.folder / "stimuli"]))
    assert empty.arguments()[1] == str(study.folder)
    record(study, "p", "a")
    qtbot.addWidget(dialog := ImportDialog(None, study.folder, [study.folder / "stimuli"]))
    assert dialog.arguments()[1] == str(dialog.study.path) != str(study.folder)
    assert dialog.into_open.text() == "The open study, study, with 1 participant"
    dialog.into_open.click()
    assert dialog.arguments()[1] == str(study.folder)
    assert not dialog.study.isEnabled()


def test_the_window_imports_and_takes_it_back(user, study, record, tmp_path, monkeypatch):
    record(study, "own", "a")
    user.window.open_study(study.folder)
    (table := tmp_path / "t.csv").write_text(
        "participant,stimulus,time_s,lon_deg,lat_deg\nother,a,0,1,2\nother,a,0.1,1,2"
    )
    user.window.shell.actions.import_recordings([table])
    dialog = user.window.findChild(ImportDialog)
    dialog.into_open.click()
    dialog.signal.setCurrentIndex(dialog.signal.findData("eye"))
    dialog.go.click()
    user.wait_for_jobs()
    assert [each.name for each in user.window.workspace.participants] == ["other", "own"]
    assert study.trials_with(["eye"]) == {2}
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked: (asked[3][0], True))
    user.window.shell.actions.take_back_import()
    user.wait_for_jobs()
    assert [each.name for each in user.window.workspace.participants] == ["own"]


def test_the_export_dialog_marks_fields_and_names_what_a_format_cannot_hold(
    qtbot, salscope, mixed_study
):
    mixed_study.set_fields("P1", {"task": "search", "glasses": "no"})
    qtbot.addWidget(dialog := ExportDialog(None, mixed_study.folder))
    assert dialog.fields.ticked() == ["group", "task"]
    dialog.fields.tick(["glasses"])
    dialog.go.click()
    salscope(*dialog.arguments())
    header = (dialog.out.path / "participants.csv").read_text().splitlines()[0]
    assert header == "participant,simulated,glasses"
    dialog.format.setCurrentIndex(dialog.format.findData("toolbox"))
    assert dialog.summary.text() == "4 trials to export"


def test_formats_are_recognised(shared_data, study, record, tmp_path):
    record(study, "p", "a")
    export_study(study, tmp_path / "out", format="aoi")
    expected = {
        study.folder: "study",
        tmp_path / "out": "aoi",
        shared_data / "avtrack360": "avtrack360",
        shared_data / "abreu2017/head.csv.gz": "table",
        shared_data / "native/salient360_toolbox_raw.csv": "toolbox",
        shared_data / "native/vrgaze_raw.txt": "vrgaze",
        shared_data / "native/gazepoint_all_gaze.csv": "gazepoint",
        shared_data / "native/tobii_prolab.tsv": "tobii",
        shared_data / "native/omniattention_uv.csv": "other",
    }
    assert {source: likely_format(source) for source in expected} == expected


def test_a_rehearsal_is_not_ticked_for_export(qtbot, study, add_path):
    for who in ("P10", "S01", "P2"):
        add_path(study, who, "a", (0, 0, 0), (1, 0, 0), simulated=who == "S01")
    qtbot.addWidget(dialog := ExportDialog(None, study.folder))
    assert list(dialog.lists["participant"].items) == ["P2", "P10", "S01"]
    assert dialog.arguments()[-2:] == ["--participant=P10", "--participant=P2"]


def test_the_export_dialog_exports_what_is_ticked(qtbot, salscope, study, record):
    for who, stimulus, day in [("-p", "a", 1), ("-p", "b", 2), ("q", "a", 2), ("r", "c", 2)]:
        record(study, who, stimulus, day=day)
    qtbot.addWidget(dialog := ExportDialog(None, study.folder))
    assert dialog.summary.text() == "4 trials to export"
    dialog.lists["participant"].all.click()
    assert not dialog.go.isEnabled()
    dialog.lists["participant"].tick(["-p", "q"])
    dialog.lists["session"].tick(["2"])
    assert dialog.summary.text() == "2 trials to export"
    salscope(*dialog.arguments())
    lines = (dialog.out.paths()[0] / "trials.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["2", "3"]
    with qtbot.assertNotEmitted(dialog.accepted):
        qtbot.mouseClick(dialog.go, LEFT)
    assert "already holds" in dialog.problem.text()
