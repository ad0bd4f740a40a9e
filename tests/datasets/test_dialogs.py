from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from salscope.app.exchange.exporting import export_study
from salscope.app.exchange.mapping import Mapping
from salscope.app.exchange.mapping_preview import Previewer
from salscope.app.exchange.recognising import likely_format
from salscope.app.gui.dialogs.export_dialog import ExportDialog
from salscope.app.gui.dialogs.import_dialog import ImportDialog
from salscope.app.gui.dialogs.import_review import ImportReview
from salscope.app.gui.dialogs.mapping_dialog import MappingDialog
from salscope.capture.stimuli.kinds import KINDS
from salscope.model.attention.marks import Spots

from ..window.conftest import user

__all__ = ["user"]

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "home"))


@pytest.fixture
def table(tmp_path):
    rows = [f"007;b;{100 * n};{80 + n},0;-30\n" for n in range(20)]
    (tmp_path / "log.csv").write_text("".join(["My log\nSubject;Scene;Time;Yaw;Pitch\n", *rows]))
    return tmp_path / "log.csv"


def settled(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog._loader.is_busy, timeout=60_000)
    return dialog


def mapper(qtbot, table, *places, **options):
    qtbot.addWidget(dialog := MappingDialog(None, Previewer([table], places, **options)))
    return settled(qtbot, dialog)


def starts(dialog):
    """Where the drawn traces start."""
    return [mark.points[0] for mark in dialog.view.marks if isinstance(mark, Spots)]


def reviewed(qtbot, dialog):
    def find():
        return next((e for e in dialog.findChildren(ImportReview) if e.go.isEnabled()), None)

    qtbot.waitUntil(lambda: bool(find() or dialog.problem.text()), timeout=120_000)
    assert not dialog.problem.text()
    return find()


def test_the_mapping_dialog_proposes_and_follows_each_answer(qtbot, table, images):
    dialog = mapper(qtbot, table, images)
    with qtbot.waitExposed(dialog):
        dialog.show()
    assert "Time is taken to be in ms, for 10 Hz" in dialog.status.text()
    assert dialog.facts.rows["People"] == "1: 007"
    assert dialog.facts.rows["Head"] == "20 samples at 10 Hz, 0.0% lost"

    def colour_at(point_deg):
        return dialog.view.grabFramebuffer().pixelColor(
            dialog.view.position_of(point_deg).toPoint()
        )

    start = dialog.view.marks[-1].colour
    assert colour_at((80, 30)).name() == start != colour_at((-80, 30)).name()
    dialog.form.head.set_value("horizontal", "left from centre")
    settled(qtbot, dialog)
    assert colour_at((-80, 30)).name() == start != colour_at((80, 30)).name()
    dialog.form.head.set_value("angle_unit", "radians")
    assert "line 3: Pitch '-30' lies beyond the pole" in settled(qtbot, dialog).problem.text()
    assert not dialog.use_button.isEnabled()
    dialog.form.head.set_value("angle_unit", None)
    assert dialog.status.text() == "Still to choose: Unit."


@pytest.mark.parametrize("kind", KINDS)
def test_the_mapping_dialog_serves_every_kind(qtbot, stimuli, tmp_path, kind):
    is_flat = KINDS[kind].surface == "plane"
    header = "User,Media,Time (ms)," + ("Gaze X,Gaze Y" if is_flat else "Longitude,Latitude")
    rows = [f"élève,{kind},{20 * n},{40 + n},25" for n in range(20)]
    (tmp_path / "t.csv").write_text("\n".join([header, *rows]), "mac-roman")
    projection = "flat" if kind == "clip" else None  # which is 2:1
    dialog = mapper(qtbot, tmp_path / "t.csv", stimuli, projection=projection, encoding="mac-roman")
    assert dialog.facts.rows["People"] == "1: élève"
    assert dialog.facts.rows["First trials"] == f"1, on 1 stimulus ({kind})"
    assert dialog.view.surface.name == KINDS[kind].surface
    np.testing.assert_allclose(starts(dialog), [[40, 25]], atol=1e-3)


def test_head_and_gaze_are_mapped_in_one_pass(qtbot, images, tmp_path, monkeypatch):
    rows = [f"p;b;{n / 50};(0, 110, 0);(0.5, 0, 0.866)" for n in range(20)]
    header = "Subject;Scene;Time;HeadRotation;GazeDirection"
    (table := tmp_path / "t.csv").write_text("\n".join([header, *rows]))
    dialog = mapper(qtbot, table, images)
    assert dialog.form.contents.currentText() == "Head and gaze"
    np.testing.assert_allclose(starts(dialog), [[110, 0], [140, 0]], atol=0.01)
    dialog.form.eyes[0].set_value("frame", "world")
    assert "80° off the head" in settled(qtbot, dialog).problem.text()
    np.testing.assert_allclose(starts(dialog), [[110, 0], [30, 0]], atol=0.01)

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "m.json"), ""))
    qtbot.mouseClick(dialog.save_button, LEFT)
    saved = Mapping.load(tmp_path / "m.json")
    qtbot.addWidget(second := MappingDialog(None, Previewer([table]), saved))
    assert settled(qtbot, second).mapping() == dialog.mapping()
    assert saved.eyes[0].frame == "world"
    assert second.problem.text() == "There is no file for the stimulus b."


def test_an_unknown_table_is_mapped_and_shown_before_it_is_stored(
    qtbot, salscope, table, images, traces_in
):
    qtbot.addWidget(dialog := ImportDialog(None, None, [table]))
    dialog.stimuli.set_paths([images])
    qtbot.mouseClick(dialog.go, LEFT)  # which asks for the mapping first
    qtbot.waitUntil(lambda: bool(dialog.findChild(MappingDialog)), timeout=60_000)
    settled(qtbot, dialog.findChild(MappingDialog)).use_button.click()
    review = reviewed(qtbot, dialog)
    assert review.facts.rows["Length"] == "1.9 s"
    assert not review.picture.pixmap().isNull()
    assert not dialog.study.path.exists()
    with qtbot.waitSignal(dialog.accepted):
        review.go.click()
    salscope(*dialog.arguments())
    np.testing.assert_allclose(traces_in(dialog.study.path)["007", "b"][1], [0.1, 81, 30])


def test_going_back_stops_the_dry_run(qtbot, table):
    qtbot.addWidget(dialog := ImportDialog(None, None, [table]))
    review = ImportReview(dialog, ["import", str(table.parent / "s"), str(table)])
    with qtbot.waitSignal(review.job.cancelled, timeout=60_000):
        review.reject()


def test_the_import_dialog_stays_open_on_a_missing_source(qtbot, study):
    qtbot.addWidget(dialog := ImportDialog(None, study.folder, [Path("nowhere.csv")]))
    with qtbot.assertNotEmitted(dialog.accepted):
        qtbot.mouseClick(dialog.go, LEFT)
        qtbot.waitUntil(lambda: bool(dialog.problem.text()), timeout=60_000)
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
    review = reviewed(user.qtbot, dialog)
    assert review.facts.rows["Gaze"].startswith("2 samples")
    assert len(study.trials()) == 1
    review.go.click()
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
