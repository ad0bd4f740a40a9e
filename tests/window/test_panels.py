from PySide6.QtWidgets import QLabel

from salscope.app.gui.widgets.curves import Curves


def test_each_figure_that_a_learner_reports_gets_a_labelled_curve(qtbot):
    qtbot.addWidget(curves := Curves())
    first = {"step": 1, "progress": 0.5, "elapsed_s": 2.0, "stage": "fitting"}
    curves.show_history([first | {"loss": 3.0, "step_size": 7.0}], "No check yet")
    assert list(curves.charts) == ["Loss", "Size"]
    assert (curves.note.text(), curves.note.isHidden()) == ("No check yet", False)

    curves.add({"step": 2, "cloning_loss": 1.0, "validation_cc": 0.6, "prior_cc": 0.5})
    assert curves.note.isHidden()
    keys = {
        title: [each.text().strip("—– ") for each in chart.findChildren(QLabel)]
        for title, chart in curves.charts.items()
    }
    assert keys["Loss"] == ["Loss", "Cloning loss"]
    assert keys["Validation CC"] == ["Model", "Prior"]
    chart = curves.charts["Size"]
    assert [each.tolist() for each in chart.lines["step_size"].getData()] == [[1], [7]]
    assert chart.plot.getAxis("left").labelText == "Size"
    assert chart.plot.getAxis("bottom").labelText == "Cycle"

    curves.show_history([], "No run")
    assert not curves.charts
    assert not curves.note.isHidden()


def test_the_study_pages_settings_fit_a_small_screen(window, user, study, qapp):
    window.resize(1366, 700)
    window.open_study(study.folder)
    page = window.pages["Study"]
    for title in ("Protocol", "Analysis"):
        user.pick_tab(page.tabs, title)
        qapp.processEvents()
        assert page.tabs.currentWidget().verticalScrollBar().maximum() == 0
