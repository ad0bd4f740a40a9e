"""Some fields of a `Mapping`, of which only those show that the other answers call for."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from ....capture.settings import FieldDescription, describe_fields
from ...exchange.mapping import NEEDS, PICTURE_UNITS, Mapping
from ..widgets.basics import card, column, heading, plain_tip

FIELDS = {field.name: field for field in describe_fields(Mapping)}
OF_A_DIRECTION = {name for names in NEEDS.values() for name in names}
REQUIRED = {"time_column", "time_unit", "roll", *OF_A_DIRECTION}
# What a field without a value stands for.
HINTS = {
    "participant_column": "From the file's name",
    "stimulus": "From the file's name",
    "file_pattern": "{participant}_{stimulus}",
    "ignored_stimuli": "calibration*",
    "duration_unit": "As the time",
    "frame": "As its columns' names say",
    "width_px": "The picture's own",
    "height_px": "The picture's own",
    "turn_deg": "0°",
    "valid_from": "1",
}
# Fields that matter only once another has a value.
FOLLOWS = {"roll": "roll_column", "valid_from": "valid_column", "duration_unit": "duration_column"}
LABEL_WIDTH_PX = 92


class MappingCard(QWidget):
    changed = Signal()

    def __init__(self, title: str, names: str) -> None:
        super().__init__()
        self.title, self.rows = heading(title), QFormLayout()
        self.inputs = {name: self._input_for(FIELDS[name]) for name in names.split()}
        self.rows.setVerticalSpacing(2)
        for name, widget in self.inputs.items():
            self.rows.addRow(FIELDS[name].title, widget)
            self.rows.labelForField(widget).setMinimumWidth(LABEL_WIDTH_PX)
        self.setLayout(column(card(self.title, self.rows)))
        self._show_relevant()

    def values(self) -> dict[str, Any]:
        """Those that matter, and have been given."""
        values = {name: self.value(name) for name in self.inputs if self._is_relevant(name)}
        return {name: value for name, value in values.items() if value is not None}

    def missing(self) -> list[str]:
        """The titles of what is still to choose."""
        needed = (name for name in self.inputs if name in REQUIRED and self._is_relevant(name))
        return [FIELDS[name].title for name in needed if self.value(name) is None]

    def value(self, name: str) -> Any:
        widget = self.inputs[name]
        if isinstance(widget, QCheckBox):
            return widget.isChecked()
        if isinstance(widget, QComboBox):
            return widget.currentData()
        text = widget.text().strip()
        return (text.replace(",", ".") if FIELDS[name].kind is float else text) or None

    def set_value(self, name: str, value: Any) -> None:
        widget = self.inputs[name]
        if isinstance(widget, QCheckBox):
            widget.setChecked(bool(value))
        elif isinstance(widget, QLineEdit):
            widget.setText("" if value == FIELDS[name].default else str(value))
        else:
            if value is not None and widget.findData(value) < 0:  # the preview will say so
                widget.addItem(value, value)
            widget.setCurrentIndex(max(widget.findData(value), 0))

    def show_values(self, values: dict[str, Any]) -> None:
        """Fields that are not among them get their defaults."""
        for name in self.inputs:
            self.set_value(name, values.get(name, FIELDS[name].default))

    def offer(self, name: str, titles: dict[str, str]) -> None:
        """A field's choices: what the mapping calls each, and what the user sees."""
        widget = self.inputs[name]
        assert isinstance(widget, QComboBox)
        with QSignalBlocker(widget):
            widget.setCurrentIndex(0)
            widget.model().removeRows(1, widget.count() - 1)
            for value, title in titles.items():
                widget.addItem(title, value)
        widget.view().setMinimumWidth(min(widget.view().sizeHintForColumn(0) + 32, 480))
        self._show_relevant()

    def _is_relevant(self, name: str) -> bool:
        if name in OF_A_DIRECTION:
            return name in NEEDS[self.value("direction")]
        if name in FOLLOWS:
            return self._is_relevant(FOLLOWS[name]) and bool(self.value(FOLLOWS[name]))
        if name in ("width_px", "height_px", "frame", "roll_column"):
            is_angles = self.value("direction") == "angles"
            is_on_picture = is_angles and self.value("angle_unit") in PICTURE_UNITS
            if name.endswith("_px"):
                return is_on_picture
            return not is_on_picture and (is_angles or name == "frame")
        return name != "stimulus" or not self.value("stimulus_column")

    def _show_relevant(self) -> None:
        for name, widget in self.inputs.items():
            self.rows.setRowVisible(widget, self._is_relevant(name))

    def _note_change(self) -> None:
        self._show_relevant()
        self.changed.emit()

    def _input_for(self, field: FieldDescription) -> QCheckBox | QComboBox | QLineEdit:
        widget: QCheckBox | QComboBox | QLineEdit
        if field.kind is bool:
            widget = QCheckBox()
            widget.setChecked(field.default)
            widget.toggled.connect(self._note_change)
        elif field.choices or field.name.endswith(("_column", "stimulus")):
            widget = narrow_choice()
            if field.default is None:
                widget.addItem(
                    "Choose…" if field.name in REQUIRED else HINTS.get(field.name, "None")
                )
            for choice in field.choices:
                widget.addItem("angles, or x and y" if choice == "angles" else choice, choice)
            widget.currentIndexChanged.connect(self._note_change)
        else:
            widget = QLineEdit(placeholderText=HINTS.get(field.name, ""))
            widget.textChanged.connect(self._note_change)
        widget.setAccessibleName(field.title)
        widget.setToolTip(plain_tip(field.description))
        return widget


def narrow_choice() -> QComboBox:
    """A long heading must not widen the form."""
    widget = QComboBox()
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return widget
