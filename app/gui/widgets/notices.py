"""How the window tells of errors, of running work and of its results."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QToolButton, QWidget

from ...jobs.process import Job
from ..messages import in_window_words
from ..theme import colours
from .basics import label, message, picture, plain_tip, row, scrolling, shrinking, tool

BANNER_WIDTH_PX, BANNER_GAP_PX = 720, 20
BESIDE_TEXT_PX, AROUND_TEXT_PX = 110, 24  # what the banner's icons and margins take


class Banner(QFrame):
    """The latest error. It floats over the foot of the page, which neither moves nor blocks."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self.setProperty("role", "banner")
        self.message = shrinking(message(role=""))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sign = picture("alert-circle-outline", 22, colours().danger)
        closing = tool("close", "Dismiss", self.hide)
        self.setLayout(row(sign, (scrolling(self.message), 1), closing, spacing=10, margin=10))
        over.installEventFilter(self)
        self.hide()

    def show_error(self, text: str) -> None:
        self.message.setText(text)
        self.show()
        self.raise_()
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        return False

    def _place(self) -> None:
        """A text that would cover more than a third of the page scrolls."""
        room = self._over.size()
        width_px = min(BANNER_WIDTH_PX, room.width() - 2 * BANNER_GAP_PX)
        text_px = self.message.heightForWidth(width_px - BESIDE_TEXT_PX)
        height_px = min(max(text_px, 28) + AROUND_TEXT_PX, room.height() // 3)
        left, top = (room.width() - width_px) // 2, room.height() - height_px - BANNER_GAP_PX
        self.setGeometry(left, top, width_px, height_px)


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
            self._lasting.append(in_window_words(fields["text"]))
        elif event == "message":
            self._status_bar.showMessage(in_window_words(fields["text"]), 20_000)
        elif event == "progress" and fields["total"]:
            self._text.setText(f"{self._title}: {fields['label'].lower()}")
            self._bar.setRange(0, 1000)
            self._bar.setValue(int(1000 * fields["done"] / fields["total"]))
