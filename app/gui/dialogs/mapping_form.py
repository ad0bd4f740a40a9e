"""The fields of a `Mapping`, of which only those show that the other answers call for."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from ....capture.errors import SalScopeError, listed
from ....capture.settings import FieldDescription, describe_fields
from ...exchange.mapping import NEEDS, PICTURE_UNITS, Direction, Mapping
from ..widgets.basics import STRETCH, card, column, plain_tip

FIELDS = {field.name: field for field in describe_fields(Mapping)}
GROUPS = {
    "Who and what": "has_header participant_column stimulus_column stimulus file_pattern",
    "When": "time_column time_unit running_clock",
    "Where": "direction horizontal_column horizontal vertical_column vertical angle_unit width_px "
    "height_px "
    "x_column y_column z_column w_column axes",
    "More": "signal frame roll_column roll valid_column valid_from on_stimulus_column "
    "duration_column duration_unit trial_column ignored_stimuli turn_deg",
}
OF_A_DIRECTION = {name for names in NEEDS.values() for name in names}
REQUIRED = {"time_column", "time_unit", "roll", *OF_A_DIRECTION}
HINTS = {"file_pattern": "{participant}_{stimulus}", "ignored_stimuli": "calibration*"}
HINTS |= {"turn_deg": "0°", "valid_from": "1"}
# Fields that matter only once another has a value.
FOLLOWS = {"roll": "roll_column", "valid_from": "valid_column", "duration_unit": "duration_column"}


class MappingForm(QWidget):
    changed = Signal()

    def __init__(self, stimuli: list[str]) -> None:
        super().__init__()
        self.inputs = {name: self._input_for(field) for name, field in FIELDS.items()}
        self._offer("stimulus", {name: name for name in stimuli})
        self.eyes: tuple[Direction, ...] = ()  # of a mapping that was loaded
        self._forms: dict[str, QFormLayout] = {}
        cards = []
        for title, names in GROUPS.items():
            form = QFormLayout()
            form.setVerticalSpacing(4)
            for name in names.split():
                form.addRow(FIELDS[name].title, self.inputs[name])
                form.labelForField(self.inputs[name]).setMinimumWidth(96)
                self._forms[name] = form
            cards.append(card(form, title=title))
        self.setLayout(layout := column(*cards, STRETCH))
        layout.setContentsMargins(0, 0, 6, 0)  # clear of the scroll bar
        self._show_relevant()

    def offer_columns(self, titles: dict[str, str]) -> None:
        """The table's columns: what the mapping calls each, and what the user sees."""
        for name in FIELDS:
            if name.endswith("_column"):
                self._offer(name, titles)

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
            widget.setText("" if value is None else str(value))
        else:
            if value is not None and widget.findData(value) < 0:  # the preview will say so
                widget.addItem(value, value)
            widget.setCurrentIndex(max(widget.findData(value), 0))

    def mapping(self) -> Mapping:
        """Raises while something is missing."""
        values = {name: self.value(name) for name in FIELDS if self._is_relevant(name)}
        if missing := [name for name in values if name in REQUIRED and values[name] is None]:
            raise SalScopeError(f"Still to choose: {listed(FIELDS[n].title for n in missing)}.")
        given = {name: value for name, value in values.items() if value is not None}
        return Mapping(**given, eyes=self.eyes)

    def _is_relevant(self, name: str) -> bool:
        if name in OF_A_DIRECTION:
            return name in NEEDS[self.value("direction")]
        if name in FOLLOWS:
            return bool(self.value(FOLLOWS[name]))
        if name == "frame":
            return bool(self.value("signal") == "eye")
        if name in ("width_px", "height_px"):
            return self._is_relevant("angle_unit") and self.value("angle_unit") in PICTURE_UNITS
        return name != "stimulus" or not self.value("stimulus_column")

    def _show_relevant(self) -> None:
        for name, form in self._forms.items():
            form.setRowVisible(self.inputs[name], self._is_relevant(name))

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
            widget = QComboBox()
            widget.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            if field.default is None:
                widget.addItem("Choose…" if field.name in REQUIRED else "None", None)
            for choice in field.choices:
                widget.addItem(choice, choice)
            widget.currentIndexChanged.connect(self._note_change)
        else:
            widget = QLineEdit()
            widget.setPlaceholderText(HINTS.get(field.name, ""))
            widget.textChanged.connect(self._note_change)
        widget.setAccessibleName(field.title)
        widget.setToolTip(plain_tip(field.description))
        return widget

    def _offer(self, name: str, titles: dict[str, str]) -> None:
        widget = self.inputs[name]
        assert isinstance(widget, QComboBox)
        widget.blockSignals(True)
        widget.setCurrentIndex(0)
        widget.model().removeRows(1, widget.count() - 1)
        for value, title in titles.items():
            widget.addItem(title, value)
        widget.blockSignals(False)
