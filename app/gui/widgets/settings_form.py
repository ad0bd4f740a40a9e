"""A form for any class of settings."""

from collections.abc import Collection
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QLocale, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from ....capture.errors import SalScopeError
from ....capture.settings import FieldDescription, Settings, describe_fields
from ....capture.stimuli.kinds import Kind
from ....capture.study.relevance import irrelevant
from .basics import label, plain_tip

S = TypeVar("S", bound=Settings)

UNITS = {
    "deg_per_s": "°/s",
    "per_s": "/s",
    "deg": "°",
    "s": "s",
    "seconds": "s",
    "px": "px",
    "cm": "cm",
    "percent": "%",
    "every": "trials",
}


class WheelGuard(QObject):
    """Scrolling past a choice must not change it."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


class _Signals(QWidget):
    edited = Signal()


class SettingsForm(_Signals, Generic[S]):
    """`edited` follows each change by the user that leaves the settings valid."""

    def __init__(self, settings: S, only: Collection[str] | None = None) -> None:
        super().__init__()
        self._shown = settings
        self._fields = [
            f for f in describe_fields(type(settings)) if only is None or f.name in only
        ]
        self.inputs: dict[str, QWidget] = {}
        self._lines: dict[str, tuple[QWidget, ...]] = {}
        self._problem = label(role="problem", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(0, 1)
        for line, field in enumerate(self._fields):
            title, self.inputs[field.name] = label(field.title), self._input_for(field)
            unit = unit_of(field.name)
            self._lines[field.name] = title, self.inputs[field.name], label(unit, "muted")
            for place, widget in enumerate(self._lines[field.name]):
                widget.setToolTip(plain_tip(field.description))
                grid.addWidget(widget, line, place)
        grid.addWidget(self._problem, len(self._fields), 0, 1, 3)
        self.show_settings(settings)

    def settings(self) -> S:
        """Raises if something typed is not valid."""
        return self._shown.changed(**{field.name: self._value(field) for field in self._fields})

    def show_settings(self, settings: S) -> None:
        self._shown = settings
        self._problem.hide()
        for name, widget in self.inputs.items():
            value = getattr(settings, name)
            if isinstance(widget, QCheckBox):
                widget.setChecked(bool(value))
            elif isinstance(widget, QComboBox):
                widget.setCurrentText(value or "")
            elif isinstance(widget, QLineEdit):
                widget.setText(as_text(value))

    def suit(self, kinds: Collection[Kind]) -> None:
        """Hide what means nothing for these kinds of stimulus."""
        for name, widgets in self._lines.items():
            for widget in widgets:
                widget.setHidden(name in irrelevant(kinds))

    def _input_for(self, field: FieldDescription) -> QWidget:
        widget: QCheckBox | QComboBox | QLineEdit
        if field.kind is bool:
            widget = QCheckBox()
            widget.clicked.connect(self._check)
        elif field.choices:
            widget = QComboBox()
            widget.addItems(["", *field.choices] if field.optional else field.choices)
            widget.activated.connect(self._check)
            widget.installEventFilter(WheelGuard(widget))
        else:
            widget = QLineEdit()
            widget.setPlaceholderText("automatic" if field.optional else "")
            widget.editingFinished.connect(self._check)
            if field.kind is not str:
                widget.setAlignment(Qt.AlignmentFlag.AlignRight)
        widget.setFixedSize(104, 27)
        widget.setAccessibleName(field.title)
        return widget

    def _value(self, field: FieldDescription) -> Any:
        widget = self.inputs[field.name]
        if isinstance(widget, QCheckBox):
            return widget.isChecked()
        text = widget.currentText() if isinstance(widget, QComboBox) else widget.property("text")
        if text == as_text(shown := getattr(self._shown, field.name)):
            return shown  # with the digits that the text leaves out
        return typed_value(field, text)

    def _check(self) -> None:
        try:
            settings = self.settings()
        except SalScopeError as error:
            self._problem.setText(str(error))
            self._problem.show()
        else:
            self._problem.hide()
            if settings != self._shown:
                self._shown = settings
                self.edited.emit()


def unit_of(name: str) -> str:
    return next((unit for end, unit in UNITS.items() if f"_{name}".endswith(f"_{end}")), "")


def typed_value(field: FieldDescription, text: str) -> str | None:
    """As a class of settings takes it."""
    text = text.strip().replace(",", ".") if field.kind is float else text.strip()
    return None if field.optional and not text else text


def as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.{3 if abs(value) < 1 else 6}g}".replace(".", QLocale().decimalPoint())
    return "" if value is None else str(value)
