"""What an import understands, from a dry run of its command, before anything is stored."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTemporaryDir, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from ...exchange.formats import READERS
from ...jobs.process import Job
from ..widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    label,
    message,
    row,
    scrolling,
    shrinking,
    widget_of,
)
from ..widgets.fitted_picture import show_fitted
from .import_facts import ImportFacts

PICTURE_PX = (720, 420)
ADVICE = "Each path starts at its dot. If none rests on what people would look at, go back."


class ImportReview(QDialog):
    """It closes by itself if the import would be refused."""

    refused = Signal(str)

    def __init__(self, parent: QWidget, arguments: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Is this right?")
        self._scratch, self._said = QTemporaryDir(), list[str]()
        self._preview = Path(self._scratch.filePath("preview.png"))
        self.facts, self.remarks = ImportFacts(), shrinking(message(role=""))
        self.remarks.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.picture, self._status = label("Reading…", "muted"), label(role="muted")
        self.picture.setFixedSize(*PICTURE_PX)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = QProgressBar(maximum=0)
        self.go = button("Import", action=self.accept, primary=True)
        self.go.setEnabled(False)
        about = scrolling(widget_of(column(self.facts, self.remarks, STRETCH, spacing=14)))
        parts = row(card(self.picture), card(about, title="Understood", width=390))
        buttons = row(self._status, STRETCH, button("Back", action=self.reject), self.go)
        title = row(
            label(self.windowTitle(), "title"), STRETCH, label("Nothing is stored yet", "muted")
        )
        self.setLayout(column(title, parts, self._bar, buttons, margin=16))
        self.job = Job([*arguments, f"--preview={self._preview}"], self)
        self.job.reported.connect(self._follow)
        self.job.succeeded.connect(self._show_result)
        self.job.failed.connect(self._refuse)
        self.finished.connect(self._end)

    def _follow(self, event: str, fields: dict[str, Any]) -> None:
        if event == "progress" and fields["total"]:
            self.picture.setText(f"{fields['label']}…")
            self._bar.setRange(0, 1000)
            self._bar.setValue(1000 * fields["done"] // fields["total"])
        elif event == "message" and not self.facts.rows:
            self._said.append(fields["text"])
        elif event == "understood":
            rows = fields["rows"]
            title = "A table" if rows["Read as"] == "table" else READERS[rows["Read as"]]
            self.facts.show_rows(rows | {"Read as": title})
            self.remarks.setText("\n\n".join(dict.fromkeys(self._said)))

    def _show_result(self) -> None:
        self._bar.hide()
        self.go.setEnabled(True)
        self.go.setDefault(True)
        self.go.setFocus()
        if not self._preview.exists():
            self.picture.setText("There are no traces to draw.")
            return
        picture = QPixmap()
        picture.loadFromData(self._preview.read_bytes())
        show_fitted(picture, self.picture)
        self._status.setText(ADVICE)

    def _refuse(self, complaint: str) -> None:
        self.reject()
        self.refused.emit(complaint)

    def _end(self) -> None:
        if self.job.is_running:  # it has a transaction to take back
            self.job.ended.connect(self.deleteLater)
            self.job.cancel()
        else:
            self.deleteLater()
