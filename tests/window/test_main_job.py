"""A first-time user's way through the window, with real clicks."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QDesktopServices, QScreen
from PySide6.QtWidgets import QApplication, QPushButton

from salscope.app.gui.dialogs.import_review import ImportReview
from salscope.app.gui.widgets.settings_form import SettingsForm
from salscope.app.gui.window import Window
from salscope.capture.errors import SalScopeError
from salscope.capture.study.protocol import Protocol
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of


def answer_dialog(user, **texts):
    """Type into the open dialog's path fields, and press its main button."""
    dialog = QApplication.activeModalWidget()
    for name, text in texts.items():
        type_into(user, getattr(dialog, name).line, text)
    user.click(dialog.go)
    return dialog


def confirm_import(user):
    review = user.dialog(ImportReview)
    user.wait_until(review.go.isEnabled)
    user.click(review.go)
    user.wait_for_jobs()


def type_into(user, line, text):
    line.selectAll()
    user.qtbot.keyClicks(line, str(text))
    user.qtbot.keyClick(line, Qt.Key.Key_Tab)


def test_from_import_to_figure_region_table_and_report(window, user, shared_data, tmp_path):
    user.click(window.welcome.tiles["Import recordings"])
    answer_dialog(user, sources=shared_data / "avtrack360", study=tmp_path / "study")
    confirm_import(user)
    summary = window.pages["Study"].summary
    user.wait_until(lambda: "48 participants · 768 complete trials" in summary.text())

    tab = user.go_to("Explore").stimulus
    index = tab.strip.model().index(list(window.workspace.stimuli).index("14"), 0)
    tab.strip.scrollTo(index)
    user.click(tab.strip.viewport(), tab.strip.visualRect(index).center())
    user.wait_until(lambda: tab.stage.view.heats and tab.stage.view.pixels is not None)
    assert peak_of(SPHERE, tab.stage.view.heats[0].levels) == pytest.approx((-150, -4), abs=3)
    user.click(tab.stage.editor.tools.buttons["circle"])
    user.drag(
        tab.stage.view,
        *(tab.stage.view.position_of(each).toPoint() for each in [(-150, -4), (-120, 0)]),
    )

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
    assert window.statusBar().currentMessage() == f"salgail-1: {train.status.text()}"

    user.click(train.compare)
    compare = window.pages["Compare"]
    user.wait_for_jobs()
    user.wait_until(lambda: "CC" in compare.panels.panels[1].title)
    held_out = [name for name, each in window.workspace.stimuli.items() if each.split == "test"]
    assert compare.summary["stimuli"] == held_out
    assert [row["note"] for row in compare.scores.images.rows[3:]] == ["trained on"] * 13
    assert all(
        panel.cover.map(0).any() and panel.cover.marks(0.5) for panel in compare.panels.panels
    )

    truth, predicted = compare.panels.views[:2]
    user.click(compare.panels.view_switch.buttons["inside"])
    user.drag(truth, QPoint(300, 100), QPoint(100, 100))
    assert predicted.viewpoint.centre_deg[0] > 20
    user.click(compare.panels.mode.buttons["difference"])
    user.wait_until(lambda: truth.heats[0].signed)
    assert np.abs(truth.heats[0].levels).max() == pytest.approx(1)

    table = compare.scores.images
    user.click(table.viewport(), table.visualRect(table.model().index(3, 0)).center())
    user.wait_until(lambda: "trained on it" in compare.panels.panels[1].title)
    user.save_as(compare.export, "Overall table…", tmp_path / "scores.tex")
    assert "human split-half" in (tmp_path / "scores.tex").read_text()

    user.pick(user.go_to("Study").export.menu(), "Dataset…")
    answer_dialog(user, out=tmp_path / "dataset")
    user.wait_for_jobs()
    assert (tmp_path / "dataset" / "samples.csv").stat().st_size > 5_000_000


def test_a_new_study_says_what_to_do_next(window, user, write_panoramas, tmp_path):
    images = write_panoramas(tmp_path / "images", "ab")
    user.click(window.welcome.tiles["New study"])
    answer_dialog(user, images=images)
    user.wait_until(lambda: window.workspace.is_open)
    assert list(window.workspace.stimuli) == ["a", "b"]
    user.pick_tab(window.pages["Study"].tabs, "Protocol")
    type_into(user, window.pages["Study"].protocol.inputs["seconds"], 7.5)
    window.pages["Study"].protocol.inputs["seconds"].editingFinished.emit()
    assert window.workspace.study.protocol.seconds == 7.5
    for name in ("Explore", "Train", "Compare"):
        shown = [
            each.text() for each in user.go_to(name).findChildren(QPushButton) if each.isVisible()
        ]
        assert shown == ["Record", "Import…"]


def test_a_refused_import_comes_back_with_its_answers(window, user, study, tmp_path):
    rows = [f"p,{stimulus},{n / 10},{n},0" for stimulus in ("a", "unknown") for n in range(9)]
    table = tmp_path / "head.csv"
    table.write_text("\n".join(["participant,stimulus,time_s,lon_deg,lat_deg", *rows]))
    window.open_study(study.folder)
    window.shell.actions.import_recordings()
    dialog = answer_dialog(user, sources=table)
    user.wait_until(dialog.problem.text)
    assert "“Leave out stimuli that have no file”" in dialog.problem.text()
    assert "--" not in dialog.problem.text()
    dialog.skip_unknown.click()
    answer_dialog(user)
    confirm_import(user)
    summary = window.pages["Study"].summary
    user.wait_until(lambda: "1 participant · 1 complete trial" in summary.text())


def test_a_failure_is_shown_and_the_open_study_stays(window, qtbot, study, tmp_path):
    window.open_study(study.folder)
    with pytest.raises(SalScopeError, match="no study"):
        window.open_study(tmp_path)
    (tmp_path / "broken.jpg").write_text("no image")
    window.shell.actions.add_images([tmp_path / "broken.jpg"])
    qtbot.waitUntil(window.banner.isVisible, timeout=60_000)
    assert "broken.jpg" in window.banner.message.text()
    assert len(window.workspace.study.stimuli()) == 3
    window.show_page("Record")
    assert window.banner.isHidden()


def test_what_was_written_is_offered(window, user, viewed_study, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    window.open_study(viewed_study.folder, "Explore")
    user.save_as(window.pages["Explore"].stimulus.export, "Figure…", tmp_path / "a & #1.png")
    user.click(window.open_button)
    assert [Path(url.toLocalFile()) for url in opened] == [tmp_path / "a & #1.png"]


def test_the_window_fits_a_small_screen(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1366, 728))
    qtbot.addWidget(window := Window(QSettings(str(tmp_path / "ini"), QSettings.Format.IniFormat)))
    assert window.isMaximized()
    assert window.height() < 700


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


def test_pages_that_wait_do_not_enlarge_the_window(window, user):
    window.preload_pages()
    user.wait_until(lambda: len(window.pages) == len(window.rail))
    QApplication.processEvents()
    assert window.minimumSizeHint().width() <= 1200
    assert window.minimumSizeHint().height() <= 640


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
