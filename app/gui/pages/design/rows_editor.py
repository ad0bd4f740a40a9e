"""A short list that is typed in place. There is always an empty row to go on in."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from ...widgets.basics import column, row, tool, widget_of

TICK = 0  # the width of a column that is a check box


class RowsEditor(QWidget):
    edited = Signal()

    def __init__(self, widths: Mapping[str, int], rows: Sequence[Sequence[Any]]) -> None:
        """`widths` has each column's hint and its share of the room."""
        super().__init__()
        self._widths = widths
        self.cells: list[list[QLineEdit | QCheckBox]] = []
        self._lines = column(spacing=4)
        self.setLayout(self._lines)
        for values in (*rows, ()):
            self._add_row(values)

    def rows(self) -> list[list[Any]]:
        """Those with some text."""
        return [[*map(_value_of, cells)] for cells in self.cells if _has_text(cells)]

    def _add_row(self, values: Sequence[Any]) -> None:
        cells: list[QLineEdit | QCheckBox] = []
        for place, (hint, width) in enumerate(self._widths.items()):
            cell: QLineEdit | QCheckBox
            if width == TICK:
                cell = QCheckBox()
                cell.setChecked(bool(values and values[place]))
                cell.clicked.connect(self._follow)
            else:
                cell = QLineEdit(str(values[place]) if values else "", placeholderText=hint)
                cell.setCursorPosition(0)
                cell.textEdited.connect(self._follow)
            cell.setToolTip(hint)
            cell.setAccessibleName(hint)
            cells.append(cell)
        remove = tool("close", "Remove this row", lambda: self._remove(cells, line))
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        line = widget_of(row(*zip(cells, self._widths.values(), strict=True), remove, spacing=4))
        self._lines.addWidget(line)
        chain = [*self.cells[-1][-1:], *cells] if self.cells else []
        for first, second in pairwise(chain):
            self.setTabOrder(first, second)
        self.cells.append(cells)

    def _remove(self, cells: list[QLineEdit | QCheckBox], line: QWidget) -> None:
        if cells is not self.cells[-1]:
            self.cells.remove(cells)
            line.hide()
            line.deleteLater()
            self.edited.emit()

    def _follow(self) -> None:
        if _has_text(self.cells[-1]):
            self._add_row(())
        self.edited.emit()


def _value_of(cell: QLineEdit | QCheckBox) -> str | bool:
    return cell.isChecked() if isinstance(cell, QCheckBox) else cell.text().strip()


def _has_text(cells: Sequence[QLineEdit | QCheckBox]) -> bool:
    return any(_value_of(cell) for cell in cells if isinstance(cell, QLineEdit))
