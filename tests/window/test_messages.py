import ast
import re
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from salscope.app.gui.messages import IN_THE_WINDOW, in_window_words
from salscope.app.gui.widgets.basics import ask

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Choose its unit (--gaze-unit).", "Choose its unit."),
        ("Too slow. Make copies, or with `salscope prepare --lighter`.", "Too slow. Make copies."),
        ("They cannot be pooled: use --stimulus.", "They cannot be pooled."),
        ("It stopped. Add --new-flag to go on. All is kept.", "It stopped. All is kept."),
        ("--sigma-deg is too wide.", "“sigma deg” is too wide."),
        ("Invalid value for '--seed': too high.", "Invalid value for “seed”: too high."),
        ("None found. Give their folder: --stimuli.", "None found. Give their folder: “Stimuli”."),
        (
            "No trials count. `salscope include` takes exclusions back.",
            "No trials count. “Include again”, on Explore's Quality tab, takes exclusions back.",
        ),
    ],
)
def test_advice_for_a_terminal_is_reworded_or_left_out(said, shown):
    assert in_window_words(said, {"--stimuli": "Stimuli"}) == shown


@pytest.mark.parametrize(
    "name", ["a--b.jpg", "--help.png", "/data/--old/x", "C:\\my --old\\x", "'--x'", "--stimuli.csv"]
)
def test_users_text_is_left_alone(name):
    said = f"Cannot read {name} today. Mend {name} first."
    assert in_window_words(said, {"--stimuli": "Stimuli"}) == said


def test_no_message_in_the_source_reaches_the_window_with_a_flag():
    texts = [
        node.value
        for layer in ("app/exchange", "app/reports", "app/cli", "model", "capture")
        for path in (ROOT / layer).rglob("*.py")
        if re.search("--|`salscope", source := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    typed = re.compile(r"(^|[ (`])--[a-z]|`salscope .*`")
    quoting = [text for text in texts if " " in text and typed.search(text)]
    assert len(quoting) > 30
    assert [text for text in quoting if typed.search(in_window_words(text))] == []
    assert [each for each in IN_THE_WINDOW if not any(each in text for text in texts)] == []


def test_an_error_moves_nothing_and_stays_inside_the_window(window, qapp):
    before = window.welcome.geometry(), window.size()
    for said in ("It failed. Add --resume to go on.", "A long complaint. " * 400):
        window.shell.failed.emit(said)
        qapp.processEvents()
        assert window.banner.isVisible()
        assert "--" not in window.banner.message.text()
        assert (window.welcome.geometry(), window.size()) == before
        assert window.banner.parent().rect().contains(window.banner.geometry())
        assert window.banner.height() <= window.height() / 3


@pytest.mark.parametrize("answer", ["Yes", "No"])
def test_a_question_gives_the_answer_that_was_clicked(window, answer):
    def click():
        QApplication.activeModalWidget().button(QMessageBox.StandardButton[answer]).click()

    QTimer.singleShot(0, click)
    assert ask(window, "Go on?") == (answer == "Yes")
