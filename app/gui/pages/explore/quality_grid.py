"""The participant × stimulus grid."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLayout,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from .....model.attention.quality import TrialQuality
from ...theme import colours
from ...widgets.basics import label, plain_tip, row
from ...widgets.table import ROOT, Column, Index

MEASURES = (
    Column(
        "lost_share", "Lost tracking", ".1%", "The time with nothing on the picture, blinks apart"
    ),
    Column("precision_deg", "Precision", "{:.2f}°".format, "The RMS step of gaze in fixations"),
    Column("data_loss_share", "Data loss", ".1%", "The time without gaze, blinks included"),
    Column("longest_gap_s", "Longest gap", "{:.2f} s".format),
    Column("calibration_error_deg", "Calibration error", "{:.1f}°".format),
    Column("dropped_frames", "Dropped frames", "d", "Late ones too"),
    Column("start_error_deg", "Start from the dot", "{:.0f}°".format),
    Column("longest_frozen_s", "Longest frozen", "{:.1f} s".format),
    Column("coverage_deg", "Longitude covered", "{:.0f}°".format),
)
VERDICTS = (Column("flags", "Flagged", fills=True), Column("excluded", "Excluded"))


def _looks() -> dict[str, tuple[str, str]]:
    """State → its sign and colour. The signs serve those who cannot tell the colours apart."""
    theme = colours()
    return {
        "good": ("", theme.good),
        "flagged": ("!", theme.warning),
        "excluded": ("×", theme.muted),
    }


def key() -> QLayout:
    items = [label(f"{sign or '■'} {state}") for state, (sign, _) in _looks().items()]
    for item, (_, colour) in zip(items, _looks().values(), strict=True):
        item.setStyleSheet(f"color: {colour}")
    return row(*items, spacing=14)


def describe(trial: TrialQuality) -> str:
    values = trial.row()
    lines = [
        f"{each.title}: {each.text(values)}" for each in MEASURES if values[each.key] is not None
    ]
    lines += [f"{each.title}: {values[each.key]}" for each in VERDICTS if values[each.key]]
    return "\n".join([f"{trial.participant} on {trial.stimulus}", *lines])


class _Cells(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.people: Sequence[str] = ()
        self.stimuli: Sequence[str] = ()
        self.trials: dict[tuple[str, str], list[TrialQuality]] = {}

    def at(self, index: Index) -> list[TrialQuality]:
        return self.trials.get((self.people[index.row()], self.stimuli[index.column()]), [])

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.people)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.stimuli)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip("\n\n".join(map(describe, self.at(index))) or "No complete trial")
        return None

    def headerData(
        self, section: int, way: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        name = (self.people if way == Qt.Orientation.Vertical else self.stimuli)[section]
        answers: dict[int, str] = {
            Qt.ItemDataRole.DisplayRole: name,
            Qt.ItemDataRole.ToolTipRole: plain_tip(name),
        }
        return answers.get(role)


class _Cell(QStyledItemDelegate):
    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        trials, box = self._cells.at(index), QRectF(option.rect).adjusted(2, 2, -2, -2)
        kept = [each for each in trials if not each.excluded]
        state = "excluded" if not kept else "flagged" if any(t.flags for t in kept) else "good"
        sign, colour = _looks()[state] if trials else ("", colours().line)
        fill = QColor(colour)
        fill.setAlphaF(0.9 if sign == "!" else 0.28)
        is_chosen = option.state & QStyle.StateFlag.State_Selected
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours().accent), 2) if is_chosen else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(colours().panel if sign == "!" else colours().text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, sign)


class _Names(QHeaderView):
    """Names that are too long for their columns stand upright."""

    def __init__(self, cells: _Cells) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells, self.longest_px = cells, 0
        self.setSectionsClickable(True)

    def _is_upright(self) -> bool:
        return self.longest_px > self.defaultSectionSize()

    def sizeHint(self) -> QSize:
        return (
            QSize(0, min(self.longest_px, 130) + 10) if self._is_upright() else super().sizeHint()
        )

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        if not self._is_upright():
            super().paintSection(painter, box, section)
            return
        name, room_px = self._cells.stimuli[section], box.height() - 6
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room_px)
        painter.translate(box.bottomLeft())
        painter.rotate(-90)
        painter.setPen(QColor(colours().muted))
        painter.drawText(QRect(4, 0, room_px, box.width()), Qt.AlignmentFlag.AlignVCenter, name)


class QualityGrid(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells()
        self._names = _Names(self._cells)
        self.setHorizontalHeader(self._names)
        self.setModel(self._cells)
        self.setItemDelegate(_Cell(self._cells))
        self.setShowGrid(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setDefaultSectionSize(23)
        self.verticalHeader().setMaximumWidth(160)
        self._pressed: QHeaderView | None = None  # the header by which the selection was made
        for header in (self.verticalHeader(), self._names):
            header.viewport().installEventFilter(self)

    def show_trials(
        self, people: Sequence[str], stimuli: Sequence[str], trials: Sequence[TrialQuality]
    ) -> None:
        """The selection stays if the rows and columns do."""
        cells = self._cells
        cells.trials = defaultdict(list)
        for each in trials:
            cells.trials[each.participant, each.stimulus].append(each)
        if (people, stimuli) != (cells.people, cells.stimuli):
            cells.beginResetModel()
            cells.people, cells.stimuli = people, stimuli
            cells.endResetModel()
        self._names.longest_px = max(map(self.fontMetrics().horizontalAdvance, stimuli), default=0)
        self._fit_columns()
        self.viewport().update()

    def chosen(self) -> list[TrialQuality]:
        return [each for index in self.selectedIndexes() for each in self._cells.at(index)]

    def chosen_wholly(self) -> list[tuple[str | None, str | None]]:
        """A participant or a stimulus, for each row or column that was chosen by its name."""
        cells, selection = self._cells, self.selectionModel()
        if self._pressed is self._names:
            return [(None, cells.stimuli[each.column()]) for each in selection.selectedColumns()]
        if self._pressed:
            return [(cells.people[each.row()], None) for each in selection.selectedRows()]
        return []

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        header = watched.parent()
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(header, QHeaderView):
            self._pressed = header
        return super().eventFilter(watched, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        super().mousePressEvent(event)

    def selectAll(self) -> None:
        self._pressed = None
        super().selectAll()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        width = self.viewport().width() // max(1, len(self._cells.stimuli))
        self.horizontalHeader().setDefaultSectionSize(min(max(width, 24), 240))
        self.updateGeometries()
