"""A figure's size and title, beside a preview that the same command draws."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTemporaryDir, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QGridLayout,
    QLineEdit,
    QSpinBox,
)

from ....jobs.process import Job
from ....reports.figure_sizes import DPI_RANGE, SIDE_RANGE_CM, USUAL_DPI, WIDTHS_CM
from ....reports.kinds import FIGURE_KINDS
from ...shell import Shell
from ...widgets.basics import STRETCH, button, card, column, label, row, shrinking
from ...widgets.fitted_picture import show_fitted

PREVIEW_PX = (680, 460)


class FigureDialog(QDialog):
    def __init__(self, shell: Shell, name: str, flags: Sequence[str]) -> None:
        """`flags` are those of `figures` that choose one figure."""
        super().__init__(shell.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Save a figure")
        self._shell, self._name, self._flags = shell, name, flags
        self._job: Job | None = None
        self._scratch, self._settled = QTemporaryDir(), QTimer(self, singleShot=True, interval=400)
        self.title = QLineEdit(placeholderText="What it shows")
        self.title.setToolTip("A single space gives a map no title")
        self.use = QComboBox()
        self.use.addItems([*WIDTHS_CM])
        self.width_cm, self.height_cm = (QDoubleSpinBox(suffix=" cm", decimals=1) for _ in range(2))
        self.width_cm.setRange(*SIDE_RANGE_CM)
        self.height_cm.setRange(0, SIDE_RANGE_CM[1])
        self.height_cm.setSpecialValueText("As fits")
        self.height_cm.setToolTip("0 fits the height to the width")
        self.dpi = QSpinBox(suffix=" dpi", minimum=DPI_RANGE[0], maximum=DPI_RANGE[1])
        self.dpi.setValue(USUAL_DPI)
        self.preview, self._about = label(role="muted", wrap=True), shrinking(label(role="muted"))
        self.preview.setFixedSize(*PREVIEW_PX)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.go = button("Save…", action=self._save, primary=True)
        self.go.setDefault(True)
        form, fields = (
            QGridLayout(),
            (self.title, self.use, self.width_cm, self.height_cm, self.dpi),
        )
        for line, text in enumerate(("Title", "For", "Width", "Height", "Resolution")):
            form.addWidget(label(text), line, 0)
            form.addWidget(fields[line], line, 1)
        advice = label("Text is 9 points at any size. Save as PNG, SVG or PDF.", "muted", wrap=True)
        parts = row(card(self.preview), card(form, advice, STRETCH, width=280))
        buttons = row((self._about, 1), button("Cancel", action=self.reject), self.go)
        self.setLayout(column(label(self.windowTitle(), "title"), parts, buttons, margin=16))
        self.use.currentTextChanged.connect(lambda use: self.width_cm.setValue(WIDTHS_CM[use]))
        self.width_cm.setValue(WIDTHS_CM[self.use.currentText()])
        for changed in (
            self.title.textChanged,
            self.width_cm.valueChanged,
            self.height_cm.valueChanged,
        ):
            changed.connect(lambda: self._settled.start())
        self._settled.timeout.connect(self._draw)
        self.finished.connect(self._cancel)
        self._draw()

    def _command(self) -> list[str]:
        sides_cm = filter(None, (self.width_cm.value(), self.height_cm.value()))
        title = [f"--title={self.title.text().strip()}"] if self.title.text() else []
        return [*self._flags, f"--size-cm={','.join(map(str, sides_cm))}", *title]

    def _draw(self) -> None:
        self._cancel()
        self._about.setText("Drawing the preview…")
        out = Path(self._scratch.filePath("preview.png"))
        dpi = min(
            PREVIEW_PX[0] * self.devicePixelRatioF() * 2.54 / self.width_cm.value(), DPI_RANGE[1]
        )
        flags = [*self._shell.study_arguments(), *self._command(), f"--dpi={dpi}", "--out", out]
        job = self._job = self._shell.run(["figures", *flags], failing=self._show_problem)
        job.succeeded.connect(lambda: self._show(out, dpi))

    def _show(self, path: Path, dpi: float) -> None:
        self._job, picture = None, QPixmap()
        picture.loadFromData(path.read_bytes())
        width_cm, height_cm = (side / dpi * 2.54 for side in (picture.width(), picture.height()))
        self._about.setText(f"{width_cm:.1f} × {height_cm:.1f} cm")
        show_fitted(picture, self.preview)

    def _show_problem(self, text: str) -> None:
        self._job = None
        self._about.clear()
        self.preview.setText(text)

    def _cancel(self) -> None:
        self._settled.stop()
        job, self._job = self._job, None
        if job:
            job.cancel()

    def _save(self) -> None:
        if out := self._shell.ask_new_file("Save the figure", self._name, FIGURE_KINDS):
            self._shell.write(
                out, ["figures", *self._command(), f"--dpi={self.dpi.value()}"], "Figure"
            )
            self.accept()
