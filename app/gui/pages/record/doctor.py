"""`salscope doctor`, in the window."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QLabel, QProgressBar, QWidget

from ....checks import report_name
from ....crashes import crash_notice
from ....jobs.process import Job
from ...theme import colours, icon
from ...widgets.basics import STRETCH, button, column, label, row, scrolling, widget_of
from ...widgets.notices import OpenButton


class DoctorDialog(QDialog):
    """Checks the set-up at once, and offers a test of `device`."""

    def __init__(self, parent: QWidget, arguments: Sequence[object], device: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check the set-up")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 520)
        self.checks: list[dict[str, Any]] = []
        self._list, self._busy = column(spacing=12), QProgressBar(maximum=0)
        self.message = label("One VR runtime is enough.", "muted", wrap=True)
        self.directions = button(
            "Direction test",
            "compass-outline",
            lambda: self._test("--directions", device),
            tip="Face two labelled directions",
        )
        self.self_test = button(
            "Test the headset",
            "virtual-reality",
            lambda: self._test_headset(device),
            primary=True,
            tip="Someone wears it for a minute. The report holds nothing about them.",
        )
        self.press = button("Press", "gesture-tap", lambda: self.job.order("press"))
        self.resume = button("Resume", "play", lambda: self.job.order("resume"))
        self.stop = button("Stop", "stop", lambda: self.job.stop())
        self.report, self._report_path = OpenButton(), Path()
        tests = self.self_test, self.directions, self.press, self.resume, self.stop
        actions = row(*tests, STRETCH, button("Close", "", self.reject))
        found = scrolling(widget_of(column(self._list, STRETCH)))
        self._bar = found.verticalScrollBar()
        notes = self._busy, self.message, row(self.report, STRETCH)
        self.setLayout(column((found, 1), *notes, actions, margin=16))
        self._run(arguments)

    def done(self, result: int) -> None:
        self.job.cancel()
        self.job.wait(1000)
        super().done(result)

    def _run(self, arguments: Sequence[object]) -> None:
        self.job = Job(["doctor", *arguments], self)
        self.job.reported.connect(self._show)
        self.job.failed.connect(lambda text: self.message.setText(f"{text} {crash_notice()}"))
        self.job.ended.connect(lambda: self._set_busy(False))
        self._set_busy(True)

    def _test(self, *arguments: object) -> None:
        self._run(arguments)
        self.job.succeeded.connect(lambda: self.message.setText("The test passed."))
        self._bar.rangeChanged.connect(lambda _, end: self._bar.setValue(end))
        self.press.show()
        self.stop.show()

    def _test_headset(self, device: str) -> None:
        home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        Path(home).mkdir(parents=True, exist_ok=True)
        self._report_path = Path(home, report_name())
        self._test("--headset", device, "--out", self._report_path)

    def _set_busy(self, is_busy: bool) -> None:
        self._busy.setVisible(is_busy)
        for each in (self.self_test, self.directions):
            each.setEnabled(not is_busy)
        for each in (self.press, self.resume, self.stop):
            each.hide()

    def _show(self, event: str, fields: dict[str, Any]) -> None:
        if event == "status":
            self.resume.setVisible(fields["screen"] == "pause")
        elif event == "message" and fields.get("kind") == "saved":
            self.report.offer(self._report_path)
        elif event == "message":
            self.message.setText(fields["text"])
        elif event == "check":
            self.checks.append(fields)
            good, bad = ("check-circle", colours().good), ("alert-circle", colours().warning)
            mark = QLabel(pixmap=icon(*(good if fields["passed"] else bad)).pixmap(22))
            text = label(fields["text"], "muted", wrap=True)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            words = column(label(fields["name"]), text, spacing=0)
            self._list.addLayout(row(column(mark, STRETCH), (words, 1), spacing=10))
