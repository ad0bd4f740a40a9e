"""A sortable table of plain rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from ..theme import colours
from .basics import plain_tip

Row = dict[str, Any]  # a true "muted" grays the row
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT_PX = 24
MEASURED_ROWS, WIDEST_TEXT_PX = 30, 240
TYPING_WIDTH_PX = 150
FILLER_CLAIM_PX = 130  # text up to this width is never cut short


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    number_format: str | Callable[[Any], str] | None = None  # None for text
    tip: str = ""
    fills: bool = False  # takes the spare width, which otherwise goes to the first column
    is_editable: bool = False

    def text(self, row: Row) -> str:
        value = row.get(self.key)
        if value is None:
            return "" if self.number_format is None else "–"
        if callable(self.number_format):
            return self.number_format(value)
        return format(value, self.number_format or "")

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.number_format else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


class _Rows(QAbstractTableModel):
    typed = Signal(int, str, str)  # a row's number, a column's key and the text

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return column.text(row)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return column.alignment
        if role == Qt.ItemDataRole.ToolTipRole and column.number_format is None:
            return plain_tip(column.text(row)) if column.text(row) else None
        if role == Qt.ItemDataRole.ForegroundRole and row.get("muted"):
            return QColor(colours().muted)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_editable = index.isValid() and self.columns[index.column()].is_editable
        return (
            super().flags(index) | Qt.ItemFlag.ItemIsEditable
            if is_editable
            else super().flags(index)
        )

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        """Its owner stores it, and shows the rows again."""
        if self.flags(index) & Qt.ItemFlag.ItemIsEditable:
            self.typed.emit(index.row(), self.columns[index.column()].key, value)
        return False

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        column = self.columns[section]
        answers: dict[int, Any] = {
            Qt.ItemDataRole.DisplayRole: column.title,
            Qt.ItemDataRole.ToolTipRole: plain_tip(column.tip or column.title),
            Qt.ItemDataRole.TextAlignmentRole: column.alignment,
        }
        return answers.get(role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Rows without a value come last either way."""
        if 0 <= column < len(self.columns):
            key, descending = self.columns[column].key, order == Qt.SortOrder.DescendingOrder
            valued = [row for row in self.rows if row.get(key) is not None]
            self.beginResetModel()
            self.rows = sorted(valued, key=lambda row: row[key], reverse=descending) + [
                row for row in self.rows if row.get(key) is None
            ]
            self.endResetModel()


class Table(QTableView):
    chosen = Signal(object)  # the row that the user moved to
    edited = Signal(object, str, str)  # the rows that it is meant for, a column's key and the text

    def __init__(self, hint: str = "", *, wrap: bool = False) -> None:
        """`hint` shows while there are no rows."""
        super().__init__()
        self._rows, self._hint = _Rows(), hint
        self._filler, self._filler_width_px = 0, 0
        self.setModel(self._rows)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(wrap)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT_PX)
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT_PX)
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setResizeContentsPrecision(MEASURED_ROWS)
        header.setMinimumSectionSize(44)
        header.setMaximumSectionSize(2000)
        header.setHighlightSections(False)
        self.setSortingEnabled(True)
        self._rows.typed.connect(self._pass_on)
        self.selectionModel().selectionChanged.connect(
            lambda: None if self.current is None else self.chosen.emit(self.current)
        )

    @property
    def rows(self) -> list[Row]:
        return self._rows.rows

    @property
    def current(self) -> Row | None:
        selected = self.selectionModel().selectedRows()
        return self.rows[selected[0].row()] if selected else None

    @property
    def selected(self) -> list[Row]:
        return [self.rows[index.row()] for index in self.selectionModel().selectedRows()]

    @contextmanager
    def keeping_selection(self, key: str) -> Iterator[None]:
        """Round `show_rows`, for rows that this key tells apart."""
        chosen, current = {row[key] for row in self.selected}, self.currentIndex()
        row_number, column, scrolled = (
            current.row(),
            current.column(),
            self.verticalScrollBar().value(),
        )
        yield
        selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for number, row in enumerate(self.rows):
            if row[key] in chosen:
                selection.select(index := self._rows.index(number, 0), index)
        self.selectionModel().setCurrentIndex(self._rows.index(row_number, column), flags.NoUpdate)
        self.selectionModel().select(selection, flags.Select | flags.Rows)
        self.verticalScrollBar().setValue(scrolled)

    def _pass_on(self, number: int, key: str, text: str) -> None:
        row, selected = self.rows[number], self.selected
        self.edited.emit(selected if row in selected else [row], key, text)

    def show_rows(self, columns: Sequence[Column], rows: Sequence[Row]) -> None:
        """In the order that the user chose, if they did."""
        self._rows.beginResetModel()
        self._rows.columns, self._rows.rows = columns, list(rows)
        self._rows.endResetModel()
        header = self.horizontalHeader()
        self._rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.resizeColumnsToContents()
        if len(rows) > MEASURED_ROWS:
            self._widen_text_columns()
        for place, each in enumerate(columns):
            if each.is_editable:
                self.setColumnWidth(place, max(self.columnWidth(place), TYPING_WIDTH_PX))
        self._filler = next((place for place, each in enumerate(columns) if each.fills), 0)
        self._filler_width_px = min(self.columnWidth(self._filler), FILLER_CLAIM_PX)
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                layout = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(12, 0, -12, 0), layout, self._hint)

    def _widen_text_columns(self) -> None:
        """Qt measures only the first rows, and the longest text may come later."""
        for place, each in enumerate(self._rows.columns):
            if each.number_format is None:
                texts = {each.text(row) for row in self.rows}
                longest_px = max(map(self.fontMetrics().horizontalAdvance, texts))
                wanted_px = min(longest_px + 20, WIDEST_TEXT_PX)
                self.setColumnWidth(place, max(self.columnWidth(place), wanted_px))

    def _share_width(self) -> None:
        others_px = self.horizontalHeader().length() - self.columnWidth(self._filler)
        spare_px = self.viewport().width() - others_px
        self.setColumnWidth(self._filler, max(self._filler_width_px, spare_px))
        if self.wordWrap():
            self.resizeRowsToContents()

    def select(self, key: str, value: object) -> None:
        """Highlight the first row with this value, without `chosen`."""
        self.blockSignals(True)
        self.clearSelection()
        for number, row in enumerate(self.rows):
            if row.get(key) == value:
                self.selectRow(number)
                break
        self.blockSignals(False)
