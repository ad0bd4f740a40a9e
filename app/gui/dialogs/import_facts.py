"""The figures of an import's summary, each beside its title."""

from PySide6.QtWidgets import QFormLayout, QWidget

from ..widgets.basics import label, shrinking


class ImportFacts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: dict[str, str] = {}
        self._form = QFormLayout(self, horizontalSpacing=14, verticalSpacing=3)
        self._form.setContentsMargins(0, 0, 0, 0)

    def show_rows(self, rows: dict[str, str]) -> None:
        self.rows = rows
        while self._form.rowCount():
            self._form.removeRow(0)
        for title, text in rows.items():
            self._form.addRow(label(title, "muted"), shrinking(label(text, wrap=True)))
