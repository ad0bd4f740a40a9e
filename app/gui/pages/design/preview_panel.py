"""The chosen step as a participant sees it, and one participant's steps."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from .....capture.arrays import Pixels
from .....capture.render.signs import GRAY
from .....capture.session.preview import Preview
from .....capture.wording import as_fields, counted
from ...widgets.basics import card, column, heading, label, row, shrinking
from ...widgets.table import Column, Table

COLUMNS = (
    Column("step", "#", "d"),
    Column("block", "Block"),
    Column("shows", "Shows", fills=True),
)


class CardView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def show_pixels(self, pixels: Pixels | None) -> None:
        self.image = QImage()
        if pixels is not None:
            height, width, _ = pixels.shape
            layout = QImage.Format.Format_RGB888
            self.image = QImage(pixels.tobytes(), width, height, 3 * width, layout).copy()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, self.width() * 9 // 16)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(*GRAY))
            if not self.image.isNull():
                size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
                target = QRectF(0, 0, size.width(), size.height())
                target.moveCenter(QRectF(self.rect()).center())
                smooth = Qt.TransformationMode.SmoothTransformation
                sharp = self.image.scaled(size * self.devicePixelRatioF(), mode=smooth)
                painter.drawImage(target, sharp)


class PreviewPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.card, self.steps = CardView(), Table()
        self.participant = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.participant.setCompleter(None)  # type: ignore[arg-type]  # or P1 would become P10
        self.participant.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.participant.setToolTip("Any ID, new or known")
        self.about = shrinking(label(wrap=True))
        self.balance = shrinking(label(role="muted", wrap=True))
        self.steps.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        whose = row(heading("Steps of"), (self.participant, 1))
        listing = card(whose, self.about, (self.steps, 1), self.balance)
        seen = card((self.card, 1), title="The participant sees")
        self.setLayout(column(seen, (listing, 1), spacing=12))

    def offer(self, names: list[str]) -> None:
        typed = self.participant.currentText()
        self.participant.blockSignals(True)
        self.participant.clear()
        self.participant.addItems(names)
        self.participant.setEditText(typed or names[0])
        self.participant.blockSignals(False)

    def show_preview(self, preview: Preview | None, why_not: str) -> None:
        rows = preview.rows() if preview else []
        days = [Column("day", "Day", "d")] if preview and len(preview.days) > 1 else []
        self.steps.show_rows([*days, *COLUMNS], rows)
        self.about.setText(_about(preview) if preview else why_not)
        self.balance.setText(balance_text(preview.balance) if preview else "")
        self.balance.setVisible(bool(self.balance.text()))


def balance_text(sizes: list[tuple[dict[str, str], int]]) -> str:
    groups = [f"{size} with {as_fields(group)}" for group, size in sizes if group]
    return f"Participants: {' · '.join(groups)}" if groups else ""


def _about(preview: Preview) -> str:
    steps = counted(sum(map(len, preview.days)), "step")
    return " · ".join(filter(None, [as_fields(preview.group), steps, preview.duration]))
