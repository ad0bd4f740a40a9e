"""A crash leaves a log, and the next start says where."""

import subprocess
import sys

import pytest

from salscope.app.crashes import crash_folder, log_exception
from salscope.app.system_report import anonymous

CRASHING = """
import faulthandler, threading
from salscope.app.cli import info, main
info.info.callback = lambda **_: {}
main.main()
"""


@pytest.fixture(autouse=True)
def own_crash_folder(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "settings"))


@pytest.mark.parametrize(
    ("crash", "logged"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("threading.Thread(target=lambda: 1 / 0).start()", "ZeroDivisionError"),
        ("faulthandler._sigsegv()", "in <lambda>"),
    ],
)
def test_the_next_command_says_where_the_log_is_once(study, salscope, crash, logged):
    command = [sys.executable, "-c", CRASHING.format(crash), "info", study.folder]
    subprocess.run(command, capture_output=True)
    notice = salscope("info", study.folder).stderr
    assert not salscope("info", study.folder).stderr
    (log,) = crash_folder().iterdir()
    assert str(log) in notice
    assert logged in log.read_text(encoding="utf-8")
    assert "numpy" in log.read_text(encoding="utf-8")


def test_a_refusal_is_no_crash(salscope, tmp_path):
    salscope("info", tmp_path / "nothing", fails=True)
    assert list(crash_folder().iterdir()) == []


def test_the_window_says_where_the_log_is(window, qtbot, monkeypatch):
    from salscope.app.gui.launch import report_crashes

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    log_exception(KeyError("of the last run"))
    report_crashes(window)
    qtbot.waitUntil(window.banner.isVisible)
    assert str(crash_folder()) in window.banner.message.text()

    log_exception(KeyError("of a job"))
    window.shell.failed.emit("It ended.")
    assert window.banner.message.text().startswith("It ended. A log")

    sys.excepthook(KeyError, KeyError("of a handler"), None)
    assert "of a handler" in max(crash_folder().glob("*.log")).read_text(encoding="utf-8")
    assert str(crash_folder()) in window.banner.message.text()


@pytest.mark.parametrize(
    ("path", "left"),
    [
        (r"C:\Users\Ann O'Lee\AppData\a.py", r"C:\Users\USER\AppData\a.py"),
        (r"'C:\\USERS\\ANNOLE~1\\a.py'", r"'C:\\USERS\\USER\\a.py'"),
        ("/home/änn/study", "/home/USER/study"),
        ("/data/a.lee/study", "/data/USER/study"),
    ],
)
def test_no_path_names_the_user(monkeypatch, path, left):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "/people/a.lee")
    assert anonymous(path) == left
