"""The study's stimuli as thumbnails: a grid, or a strip."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import ceil
from pathlib import Path
from statistics import median

from PySide6.QtCore import (
    QObject,
    QRectF,
    QSize,
    QSizeF,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPainterPath, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from ....capture.errors import SalScopeError
from ....capture.stimuli.kinds import KINDS, Kind
from ....capture.stimuli.playback import still
from ....capture.study.annotations import Tag, annotations
from ....capture.study.records import Stimulus
from ...state.workspace import Workspace
from ..theme import colours
from .basics import plain_tip
from .mark_painter import paint_tag
from .table import Index

THUMBNAIL_WIDTH_PX = 480
THUMBNAIL_TIME_S = 0.5  # of a video: past a fade-in, and still quick to reach
LEAST_TILE_WIDTH_PX = 230
CAPTION_HEIGHT_PX = 50
STRIP_HEIGHT_PX, NAME_HEIGHT_PX = 52, 16


class Thumbnails(QObject):
    """Decoded in the background, when they are first painted."""

    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.problems: dict[Path, str] = {}
        self._images: dict[Path, QImage | None] = {}
        self._asked: list[Stimulus] = []
        self._thread = ThreadPoolExecutor(1)

    def get(self, stimulus: Stimulus) -> QImage | None:
        if (path := stimulus.path) not in self._images:
            self._images[path] = None
            self._asked.append(stimulus)
            self._thread.submit(self._load_newest)
        return self._images[path]

    def clear(self) -> None:
        self._asked.clear()
        self._images.clear()
        self.problems.clear()

    def _load_newest(self) -> None:
        """What was asked for last is what is on the screen now."""
        with suppress(IndexError, RuntimeError):  # cleared, or the window has closed
            stimulus = self._asked.pop()
            try:
                pixels = still(stimulus.medium, THUMBNAIL_WIDTH_PX, THUMBNAIL_TIME_S)
                height, width, _ = pixels.shape
                image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
                self._images[stimulus.path] = image.copy()
            except SalScopeError as error:
                self.problems[stimulus.path] = str(error)
            self.arrived.emit()


class StimulusList(QListView):
    """Follows the workspace's selected stimulus, and sets it."""

    def __init__(self, workspace: Workspace, thumbnails: Thumbnails, *, strip: bool) -> None:
        super().__init__()
        self._workspace, self._is_strip = workspace, strip
        self._names = QStringListModel(self)
        self._tags: dict[str, list[str]] = {}
        self.aspect = 2.0  # of each tile's picture
        self.setModel(self._names)
        self.setItemDelegate(_Tile(self, thumbnails, captioned=not strip))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(not strip)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        if strip:
            self.setFixedHeight(STRIP_HEIGHT_PX + NAME_HEIGHT_PX + 18)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        thumbnails.arrived.connect(self.viewport().update)
        self.selectionModel().currentChanged.connect(lambda now: workspace.select(now.data()))
        workspace.selected.connect(self._follow)

    def refresh(self, search: str = "") -> None:
        """Show those whose name, category or tags hold `search`."""
        self._tags = defaultdict(list)
        for tag in annotations(self._workspace.study, Tag):
            self._tags[tag.stimulus].append(f"#{tag.text}")
        self._names.setStringList(
            [
                name
                for name, each in self._workspace.stimuli.items()
                if not search
                or search.casefold() in f"{name} {self.detail(each)} {each.split}".casefold()
            ]
        )
        aspects = [each.width_px / each.height_px for each in self._workspace.stimuli.values()]
        self.aspect = min(max(median(aspects or [2]), 1), 2)
        self._fit_tiles()
        self._follow()

    @property
    def kinds(self) -> list[Kind]:
        return self._workspace.kinds

    def stimulus_at(self, index: Index) -> Stimulus | None:
        return self._workspace.stimuli.get(index.data())

    def detail(self, stimulus: Stimulus) -> str:
        awaits_trials = not stimulus.is_practice and stimulus.name not in self._workspace.scenes
        trials = "no trials yet" if awaits_trials else ""
        size = f"{stimulus.width_px}×{stimulus.height_px}"
        tags = self._tags.get(stimulus.name, [])
        kind = KINDS[stimulus.kind].noun if len(self.kinds) > 1 else ""
        return " · ".join(filter(None, [kind, stimulus.category, *tags, trials, size]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tiles()
        super().resizeEvent(event)

    def _fit_tiles(self) -> None:
        """As large as shows all of the study's stimuli at once."""
        if self._is_strip:
            picture = QSize(round(STRIP_HEIGHT_PX * self.aspect), STRIP_HEIGHT_PX)
            self.setGridSize(picture + QSize(8, 8 + NAME_HEIGHT_PX))
            return
        room_px, count = self.width() - 14, len(self._workspace.stimuli)
        most_columns = max(1, room_px // LEAST_TILE_WIDTH_PX)
        for columns in range(max(1, room_px // THUMBNAIL_WIDTH_PX), most_columns + 1):
            size = QSize(
                room_px // columns, int(room_px / columns / self.aspect) + CAPTION_HEIGHT_PX
            )
            if ceil(count / columns) * size.height() <= self.height():
                break
        self.setGridSize(size)

    def _follow(self) -> None:
        if self._workspace.stimulus in (names := self._names.stringList()):
            self.setCurrentIndex(self._names.index(names.index(self._workspace.stimulus)))


class _Tile(QStyledItemDelegate):
    def __init__(self, view: StimulusList, thumbnails: Thumbnails, *, captioned: bool) -> None:
        super().__init__(view)
        self._view, self._thumbnails, self._is_captioned = view, thumbnails, captioned

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.gridSize()

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if stimulus := self._view.stimulus_at(index):
            held_out = "\nHeld out from training" if stimulus.split == "test" else ""
            tip = plain_tip(f"{stimulus.name}\n{self._view.detail(stimulus)}{held_out}")
            QToolTip.showText(event.globalPos(), tip, view)
        return stimulus is not None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (stimulus := self._view.stimulus_at(index)):
            return
        theme, path = colours(), stimulus.path
        frame = QRectF(option.rect).adjusted(4, 4, -4, -4)
        frame.setHeight(frame.width() / self._view.aspect)
        rounded = QPainterPath()
        rounded.addRoundedRect(frame, 7, 7)
        painter.save()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.fillPath(rounded, QColor(theme.field))
        if image := self._thumbnails.get(stimulus):
            painter.setClipPath(rounded)
            whole = QRectF(frame)
            whole.setSize(
                QSizeF(image.size()).scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            whole.moveCenter(frame.center())
            painter.drawImage(whole, image)
            painter.setClipping(False)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.strokePath(rounded, QPen(QColor(theme.accent), 3))
        if stimulus.is_moving and len(self._view.kinds) > 1:
            paint_tag(painter, "▶", frame.bottomLeft(), frame)
        problem = self._thumbnails.problems.get(path)
        if problem:
            paint_tag(painter, "Cannot be read", frame.center(), frame, QColor(theme.danger))
        if self._is_captioned:
            if stimulus.split == "test":
                paint_tag(painter, "Test", frame.topRight(), frame)
            detail = problem or self._view.detail(stimulus)
            lines = ((stimulus.name, theme.text), (detail, theme.muted))
            for number, (text, colour) in enumerate(lines):
                painter.setPen(QColor(colour))
                text = option.fontMetrics.elidedText(
                    text, Qt.TextElideMode.ElideRight, int(frame.width())
                )
                painter.drawText(int(frame.x()) + 2, int(frame.bottom()) + 19 + 17 * number, text)
        else:
            self._paint_name(painter, option, stimulus.name)
        painter.restore()

    def _paint_name(self, painter: QPainter, option: QStyleOptionViewItem, name: str) -> None:
        font, theme = painter.font(), colours()
        font.setPixelSize(11)
        painter.setFont(font)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(QColor(theme.text if is_selected else theme.muted))
        box = option.rect.adjusted(4, option.rect.height() - NAME_HEIGHT_PX - 2, -4, -2)
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
