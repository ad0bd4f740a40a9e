"""Small parts from which the pages are laid out."""

import html
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from ..messages import in_window_words
from ..theme import colours, icon

Action = Callable[[], object]
L = TypeVar("L", bound=QLabel)
STRETCH = None
Item = QWidget | QLayout | None | tuple[QWidget | QLayout, int]  # a pair has a stretch factor


def row(*items: Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margin)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margin)


def _box(way: QBoxLayout.Direction, items: Sequence[Item], spacing: int, margin: int) -> QBoxLayout:
    layout = QBoxLayout(way)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


def widget_of(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*items: Item, title: str = "", width: int | None = None) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(*([heading(title)] if title else []), *items, margin=12))
    if width:
        frame.setFixedWidth(width)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


class Message(QLabel):
    """Shows what a command says, in the window's words."""

    def __init__(self, text: str = "") -> None:
        super().__init__(in_window_words(text))
        self.fields: Mapping[str, str] = {}  # the titles of the controls at hand, by flag

    def setText(self, text: str) -> None:
        super().setText(in_window_words(text, self.fields))


def message(text: str = "", role: str = "problem") -> Message:
    return _styled(Message(text), role, wrap=True)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Always plain text. Roles: title, hero, heading, muted, badge, problem."""
    return _styled(Message(text) if role == "problem" else QLabel(text), role, wrap=wrap)


def _styled(widget: L, role: str, *, wrap: bool) -> L:
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if role == "badge":
        widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return widget


def shrinking(widget: L) -> L:
    """For users' text: a long name must not widen the window."""
    widget.setMinimumWidth(1)
    return widget


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading")


def picture(icon_name: str, size_px: int, colour: str | None = None) -> QLabel:
    widget = QLabel()
    widget.setPixmap(icon(icon_name, colour).pixmap(size_px))
    return widget


def plain_tip(text: str) -> str:
    """A tooltip in which users' text stays text."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def ask(parent: QWidget, question: str) -> bool:
    """Yes or no, with no as the default."""
    answers = QMessageBox.StandardButton
    box = QMessageBox(parent)
    box.setWindowTitle("SalScope")
    box.setIconPixmap(icon("help-circle-outline", colours().accent).pixmap(36))
    box.setText(plain_tip(question))
    box.setStandardButtons(answers.Yes | answers.No)
    box.setDefaultButton(answers.No)
    box.finished.connect(box.deleteLater)
    return box.exec() == answers.Yes


def button(
    text: str,
    icon_name: str = "",
    action: Action | None = None,
    *,
    primary: bool = False,
    tip: str = "",
) -> QPushButton:
    widget = QPushButton(text)
    widget.setAutoDefault(False)
    widget.setToolTip(tip)
    widget.setProperty("role", "primary" if primary else "")
    if icon_name:
        widget.setIcon(icon(icon_name, colours().on_accent if primary else None))
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def menu_button(text: str, icon_name: str, actions: Mapping[str, Action]) -> QPushButton:
    widget = button(text, icon_name)
    menu = QMenu(widget)
    for name, action in actions.items():
        menu.addAction(name, action)
    widget.setMenu(menu)
    return widget


def tool(
    icon_name: str,
    tip: str,
    action: Action | None = None,
    *,
    text: str = "",
    checked: bool | None = None,
) -> QToolButton:
    """A flat button; one that toggles, if `checked` is given."""
    widget = QToolButton()
    widget.setIcon(icon(icon_name))
    widget.setIconSize(QSize(18, 18))
    widget.setToolTip(tip)
    widget.setAccessibleName(text or tip)
    widget.setText(text)
    if text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setCheckable(checked is not None)
    widget.setChecked(bool(checked))
    if action:
        widget.clicked.connect(lambda: action())
    return widget


class Choice(QWidget):
    """A row of buttons of which one is down."""

    changed = Signal(str)

    def __init__(self, options: dict[str, QToolButton]) -> None:
        super().__init__()
        self.buttons = options
        self._group = QButtonGroup(self)
        for each in options.values():
            each.setCheckable(True)
            self._group.addButton(each)
        next(iter(options.values())).setChecked(True)
        self._group.buttonToggled.connect(
            lambda _, is_down: self.changed.emit(self.value) if is_down else None
        )
        self.setLayout(row(*options.values(), spacing=2))

    @property
    def value(self) -> str:
        return next(name for name, each in self.buttons.items() if each.isChecked())

    def choose(self, name: str) -> None:
        self.buttons[name].setChecked(True)


class Slider(QWidget):
    """With a title and its value above it."""

    changed = Signal()

    def __init__(
        self, title: str, unit: str, low: float, high: float, step: float, tip: str
    ) -> None:
        super().__init__()
        self._value = low
        self.handle = QSlider(Qt.Orientation.Horizontal)
        self.set_range(unit, low, high, step)
        self.handle.setAccessibleName(title)
        self.handle.valueChanged.connect(self._follow_handle)
        self._reading = label(role="muted")
        self.setToolTip(tip)
        self.setLayout(column(row(label(title), STRETCH, self._reading), self.handle, spacing=0))

    @property
    def value(self) -> float:
        return self._value

    def set_range(self, unit: str, low: float, high: float, step: float) -> None:
        self._unit, self._step = unit, step
        with QSignalBlocker(self.handle):
            self.handle.setRange(ceil(low / step), round(high / step))

    def set_value(self, value: float) -> None:
        """Exactly, even between steps or beyond the ends, and without a signal."""
        with QSignalBlocker(self.handle):
            self.handle.setValue(round(value / self._step))
        self._value = value
        self._reading.setText(f"{round(value, 1):g}{self._unit}")

    def _follow_handle(self, steps: int) -> None:
        self.set_value(round(steps * self._step, 6))
        self.changed.emit()


class Hint(QWidget):
    """Stands in for content that is not there yet, and says what to do next."""

    def __init__(self, icon_name: str, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        sign = picture(icon_name, 56)
        self.title, self.text = label(title, "title"), message(text, "muted")
        for each in (sign, self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(STRETCH, *buttons, STRETCH)
        self.setLayout(column(STRETCH, sign, self.title, self.text, actions, STRETCH, spacing=12))
