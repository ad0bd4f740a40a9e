"""How the window tells of errors, of running work and of its results."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QToolButton, QWidget

from ...jobs.process import Job
from .basics import label, plain_tip, row, shrinking, tool


class Banner(QFrame):
    """The latest error, above the page. It never blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = shrinking(label(wrap=True))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row((self.message, 1), tool("close", "Dismiss", self.hide), margin=8))
        self.hide()

    def show_error(self, text: str) -> None:
        self.message.setText(text)
        self.show()


class OpenButton(QToolButton):
    """Opens what was last written, in the program that the system has for it."""

    def __init__(self) -> None:
        super().__init__()
        self._url = QUrl()
        self.setProperty("role", "link")
        self.clicked.connect(lambda: QDesktopServices.openUrl(self._url))
        self.hide()

    def offer(self, path: Path) -> None:
        self._url = QUrl.fromLocalFile(path)
        name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 260)
        self.setText(f"Open {name}".replace("&", "&&"))
        self.setToolTip(plain_tip(str(path)))
        self.show()


class JobProgress(QWidget):
    """A job's place in the status bar, for as long as it runs."""

    def __init__(self, status_bar: QStatusBar, job: Job, title: str) -> None:
        super().__init__()
        self._status_bar, self._title = status_bar, title
        self._lasting: list[str] = []
        self._text, self._bar = label(title), QProgressBar()
        self._bar.setFixedWidth(160)
        self._bar.setRange(0, 0)
        cancel = tool("close", "Cancel", job.cancel)
        cancel.setFixedSize(20, 20)
        self.setLayout(row(self._text, self._bar, cancel))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(16, 0, 4, 0)
        status_bar.clearMessage()
        status_bar.addPermanentWidget(self)
        job.reported.connect(self._show)
        job.ended.connect(self._end)

    def _end(self) -> None:
        if self._lasting:  # until the next message
            self._status_bar.showMessage(" ".join(self._lasting))
            self._status_bar.setToolTip(plain_tip("\n".join(self._lasting)))
        self.deleteLater()

    def _show(self, event: str, fields: dict[str, Any]) -> None:
        if event == "message" and fields.get("lasting"):
            self._lasting.append(fields["text"])
        elif event == "message":
            self._status_bar.showMessage(fields["text"], 20_000)
        elif event == "progress" and fields["total"]:
            self._text.setText(f"{self._title}: {fields['label'].lower()}")
            self._bar.setRange(0, 1000)
            self._bar.setValue(int(1000 * fields["done"] / fields["total"]))
