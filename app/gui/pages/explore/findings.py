"""The study's findings, as the charts that are also exported."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from .....model.attention.findings import Findings
from .....model.attention.selection import Selection
from ....cli.selection import selection_flags
from ....jobs.background import Newest
from ....jobs.process import Job
from ...shell import Shell
from ...theme import Colours, colours
from ...widgets.basics import card, column, label, menu_button, row
from ..page import Page
from .figure_dialog import FigureDialog
from .group_choice import EVERYONE, GroupChoice

PX_PER_INCH = 100


class FindingsTab(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.findings: Findings | None = None
        self.verdict, self.charts = label(wrap=True), QLabel()
        self.charts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.charts.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._painter, self._settled = Newest(self), QTimer(self, singleShot=True, interval=150)
        self._settled.timeout.connect(self._draw)
        exports = {"Figure…": self._export_figure, "Agreement table…": self._export_table}
        self.group = GroupChoice(self.workspace, EVERYONE)
        self.group.setMinimumContentsLength(14)
        self.group.changed.connect(self.refresh)
        top = row(
            (self.verdict, 1), label("Of"), self.group, menu_button("Export", "export", exports)
        )
        self.setLayout(column(top, (card(self.charts), 1)))
        self.setContentsMargins(0, 8, 0, 8)

    def refresh(self) -> None:
        if job := self.newest_job:  # its findings are of the study as it was
            self.newest_job = None
            job.cancel()
        self.group.refresh()
        self.findings = None
        self._painter.drop()
        self.charts.clear()
        self.verdict.setText("Measuring…" if self.workspace.scenes else "No trials count.")
        if self.workspace.scenes:
            flags = [*self.shell.study_arguments(), *self._group_flags()]
            job = self.run_newest(["findings", *flags], "Findings")
            job.succeeded.connect(lambda: self._show(job.last["findings"]["findings"]))
            job.ended.connect(lambda: self._note_end(job))

    def _group_flags(self) -> list[str]:
        return selection_flags(Selection(self.group.group))

    def _note_end(self, job: Job) -> None:
        if job is self.newest_job and not self.findings:
            self.verdict.setText("Not measured. Press F5 to try again.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settled.start()

    def _show(self, summary: dict[str, Any]) -> None:
        self.findings = Findings.from_summary(summary)
        self.verdict.setText(self.findings.verdict())
        self._draw()

    def _draw(self) -> None:
        if findings := self.findings:
            size_in = (self.charts.width() / PX_PER_INCH, self.charts.height() / PX_PER_INCH)
            theme, dpi = colours(), PX_PER_INCH * self.devicePixelRatioF()
            self._painter.submit(lambda: _as_png(findings, size_in, dpi, theme), self._show_png)

    def _show_png(self, data: bytes) -> None:
        picture = QPixmap()
        picture.loadFromData(data)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.charts.setPixmap(picture)

    def _export_figure(self) -> None:
        FigureDialog(self.shell, "findings", ["--kind=findings", *self._group_flags()]).open()

    def _export_table(self) -> None:
        if self.findings:
            self.shell.save_table(self.findings.agreement_rows(), "agreement")


def _as_png(findings: Findings, size_in: tuple[float, float], dpi: float, theme: Colours) -> bytes:
    from ....reports.canvas import figure_style, rendered
    from ....reports.charts import findings_figure

    with figure_style(ink=theme.text, paper=theme.panel):
        return rendered(findings_figure(findings, size_in=size_in), "png", dpi)
