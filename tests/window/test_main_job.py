"""A first-time user's way through the window, with real clicks."""

import csv
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from salscope.app.gui.widgets.settings_form import SettingsForm
from salscope.capture.errors import SalScopeError
from salscope.capture.study.protocol import Protocol
from salscope.model.attention.maps import peak_deg


def answer_dialog(user, fill):
    """Fill in the dialog that is about to open, and press its main button."""

    def answer():
        dialog = QApplication.activeModalWidget()
        try:
            fill(dialog)
            user.click(next(each for each in dialog.findChildren(QPushButton) if each.isDefault()))
        finally:
            if dialog.isVisible():
                dialog.reject()

    QTimer.singleShot(200, answer)


def type_into(user, line, text):
    line.selectAll()
    user.qtbot.keyClicks(line, str(text))
    user.qtbot.keyClick(line, Qt.Key.Key_Tab)


def test_from_import_to_figure_region_table_and_report(window, user, shared_data, tmp_path):
    def fill(dialog):
        type_into(user, dialog.sources.line, shared_data / "avtrack360")
        type_into(user, dialog.study.line, tmp_path / "study")

    answer_dialog(user, fill)
    user.click(window.welcome.tiles["Import recordings"])
    user.wait_for_jobs()
    assert "48 participants · 768 complete trials" in window.pages["Study"].summary.text()

    tab = user.go_to("Explore").stimulus
    index = tab.strip.model().index(list(window.workspace.stimuli).index("14"), 0)
    tab.strip.scrollTo(index)
    user.click(tab.strip.viewport(), tab.strip.visualRect(index).center())
    user.wait_until(lambda: tab.view.heats and tab.view.pixels is not None)
    assert peak_deg(tab.view.heats[0].levels) == pytest.approx((-150, -4), abs=3)
    user.click(tab.editor.tools.buttons["circle"])
    user.drag(tab.view, *(tab.view.position_of(each).toPoint() for each in [(-150, -4), (-120, 0)]))

    user.save_as(tab.export, "Figure…", tmp_path / "figure.pdf")
    user.save_as(tab.export, "Region table…", tmp_path / "regions.csv")
    user.save_as(tab.export, "Report…", tmp_path / "report.html")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    row = next(csv.DictReader((tmp_path / "regions.csv").read_text().splitlines()))
    assert (row["stimulus"], row["viewers"]) == ("14", "48")
    assert float(row["true_share"]) > 0.4
    assert (tmp_path / "report.html").read_text("utf-8").count("Heat map of") == 16


def test_from_training_to_comparison_and_export(window, user, qtbot, avtrack_folder, tmp_path):
    window.open_study(shutil.copytree(avtrack_folder, tmp_path / "study"))
    train = user.go_to("Train")
    train.model.setCurrentText("salgail")
    type_into(user, train.forms["salgail"].inputs["cycles"], 3)
    user.click(train.start)
    user.wait_for_jobs()
    assert train.curves.points["validation_cc"][0][-1] == 3
    assert train.view.heats

    user.click(train.compare)
    compare = window.pages["Compare"]
    user.wait_for_jobs()
    user.wait_until(lambda: "CC" in compare.panels.panels[1].title)
    held_out = [name for name, each in window.workspace.stimuli.items() if each.split == "test"]
    assert compare.summary["stimuli"] == held_out
    assert [row["note"] for row in compare.scores.images.rows[3:]] == ["trained on"] * 13
    assert all(panel.map(0).any() and panel.marks(0.5) for panel in compare.panels.panels)

    truth, predicted = compare.panels.views[:2]
    user.click(compare.panels.view_switch.buttons["inside"])
    user.drag(truth, QPoint(300, 100), QPoint(100, 100))
    assert predicted.viewpoint.centre_deg[0] > 20
    user.click(compare.panels.mode.buttons["difference"])
    assert truth.heats[0].signed
    assert np.abs(truth.heats[0].levels).max() == pytest.approx(1)

    table = compare.scores.images
    user.click(table.viewport(), table.visualRect(table.model().index(3, 0)).center())
    user.wait_until(lambda: "a training image" in compare.panels.panels[1].title)
    user.save_as(compare.export, "Overall table…", tmp_path / "scores.tex")
    assert "human split-half" in (tmp_path / "scores.tex").read_text()

    answer_dialog(user, lambda dialog: type_into(user, dialog.out.line, tmp_path / "dataset"))
    user.pick(user.go_to("Study").export.menu(), "Dataset…")
    user.wait_for_jobs()
    assert (tmp_path / "dataset" / "samples.csv").stat().st_size > 5_000_000


def test_a_new_study_says_what_to_do_next(window, user, write_panoramas, tmp_path):
    images = write_panoramas(tmp_path / "images", "ab")
    answer_dialog(user, lambda dialog: type_into(user, dialog.images.line, images))
    user.click(window.welcome.tiles["New study"])
    user.wait_for_jobs()
    assert list(window.workspace.stimuli) == ["a", "b"]
    type_into(user, window.pages["Study"].protocol.inputs["seconds"], 7.5)
    window.pages["Study"].protocol.inputs["seconds"].editingFinished.emit()
    assert window.workspace.study.protocol.seconds == 7.5
    for name in ("Explore", "Train", "Compare"):
        shown = [
            each.text() for each in user.go_to(name).findChildren(QPushButton) if each.isVisible()
        ]
        assert shown == ["Record", "Import…"]


def test_a_failure_is_shown_and_the_open_study_stays(window, qtbot, study, tmp_path):
    window.open_study(study.folder)
    with pytest.raises(SalScopeError, match="no study"):
        window.open_study(tmp_path)
    (tmp_path / "broken.jpg").write_text("no image")
    window.shell.actions.add_images([tmp_path / "broken.jpg"])
    qtbot.waitUntil(window.banner.isVisible, timeout=60_000)
    assert "broken.jpg" in window.banner.message.text()
    assert len(window.workspace.study.stimuli()) == 3


@pytest.mark.parametrize(
    ("file", "action"),
    [
        ("LICENSE.txt", "new_study"),
        ("head.csv", "import_recordings"),
        ("Head_rotation/1.json", "import_recordings"),
    ],
)
def test_a_dropped_folder_is_stimuli_or_recordings(
    window, write_panoramas, tmp_path, monkeypatch, file, action
):
    folder, taken = write_panoramas(tmp_path / "dropped", "a"), []
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_text("text")
    for name in ("new_study", "import_recordings"):
        monkeypatch.setattr(window.shell.actions, name, lambda _, name=name: taken.append(name))
    window.shell.actions.take_dropped([folder])
    assert taken == [action]


def test_a_decimal_comma_is_a_decimal_point(qtbot, request):
    QLocale.setDefault(QLocale("fr_FR"))
    request.addfinalizer(lambda: QLocale.setDefault(QLocale.system()))
    form = SettingsForm(Protocol(seconds=2.5))
    assert form.inputs["seconds"].text() == "2,5"
    form.inputs["seconds"].setText("1,5")
    assert form.settings().seconds == 1.5


def test_the_window_starts_without_torch():
    pages = "; ".join(
        f"import salscope.app.gui.pages.{name}"
        for name in ("study", "record", "explore", "train", "compare")
    )
    code = f"import sys, salscope.app.gui.launch; {pages}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_first_paint_waits_for_no_heavy_library():
    heavy = "{'av', 'cv2', 'matplotlib', 'OpenGL', 'pyarrow', 'pyqtgraph', 'pyvips'}"
    code = f"import sys, salscope.app.gui.launch; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_pages_are_built_ahead_of_their_first_visit(user, window):
    window.preload_pages()
    user.wait_until(lambda: window.pages.keys() == window.rail.keys())
    assert window.welcome.isVisible()
