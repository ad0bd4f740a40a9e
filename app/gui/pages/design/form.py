"""The form of a design, a block or a step. It passes on whatever is typed, valid or not."""

from pathlib import PurePath
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from .....capture.experiment.parts import Part, Show
from .....capture.settings import FieldDescription, Settings, describe_fields
from ....state.outline import Piece
from ...widgets.basics import (
    STRETCH,
    button,
    heading,
    label,
    menu_button,
    plain_tip,
    row,
    tool,
    widget_of,
)
from ...widgets.settings_form import WheelGuard, as_text, typed_value, unit_of
from .lists import LISTS
from .rows_editor import RowsEditor

SCALES = {f"1 to {top}": [*map(str, range(1, top + 1))] for top in (5, 7, 9)} | {
    "0 to 10": [*map(str, range(11))],
    "Yes or no": ["yes", "no"],
}
TEXT_HEIGHT_PX, NUMBER_WIDTH_PX = 96, 96


class PieceForm(QWidget):
    typed = Signal(str, object)  # a field's title, and the values that it now gives
    replaced = Signal(str, object)  # the same, where the form must be built anew
    picture_wanted = Signal()

    def __init__(self, kind: type[Settings], piece: Piece) -> None:
        super().__init__()
        self.inputs: dict[str, Any] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 8, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        plain = {field.name: field for field in describe_fields(kind) if field.name != "kind"}
        timing = list(Part.model_fields) if issubclass(kind, Part) else []
        for name in sorted(kind.model_fields, key=lambda name: name != "name"):
            if name in plain and name not in timing:
                self._add_plain(plain[name], piece[name])
            elif name in LISTS:
                self._add_list(name, piece)
        if timing:
            self._add_heading("When")
        for name in timing[: 1 if kind is Show else None]:  # a stimulus is in every trial
            self._add_plain(plain[name], piece[name])

    def _add_heading(self, title: str, *beside: QWidget) -> None:
        line = row(heading(title), STRETCH, *beside)
        line.setContentsMargins(0, 12, 0, 0)
        self._form.addRow(line)

    def _add_list(self, name: str, piece: Piece) -> None:
        listing = LISTS[name]
        editor = self.inputs[name] = RowsEditor(listing.widths, listing.rows_of(piece))
        editor.edited.connect(
            lambda: self.typed.emit(listing.title, listing.values_of(editor.rows()))
        )
        self._add_heading(listing.title, *([self._scale_button()] if name == "options" else []))
        if listing.advice:
            self._form.addRow(label(listing.advice, "muted", wrap=True))
        self._form.addRow(editor)

    def _scale_button(self) -> QWidget:
        def use(options: list[str]) -> Any:
            return lambda: self.replaced.emit("Options", {"options": options, "labels": []})

        self.scales = menu_button("Scale", "menu-down", {k: use(v) for k, v in SCALES.items()})
        return self.scales

    def _add_plain(self, field: FieldDescription, value: Any) -> None:
        widget = self.inputs[field.name] = self._input_for(field, value)
        widget.setAccessibleName(field.title)
        title = label(field.title)
        for each in (title, widget) if field.description else ():
            each.setToolTip(plain_tip(field.description))
        if field.name == "text":
            self._form.addRow(widget)
        elif field.kind in (int, float):
            widget.setFixedWidth(NUMBER_WIDTH_PX)
            self._form.addRow(title, row(widget, label(unit_of(field.name), "muted"), STRETCH))
        else:
            self._form.addRow(title, widget)

    def _input_for(self, field: FieldDescription, value: Any) -> QWidget:
        def send(new: object) -> None:
            self.typed.emit(field.title, {field.name: new})

        if field.name == "picture":
            return self._picture_input(field, value)
        if field.name == "text":
            text = QPlainTextEdit(tabChangesFocus=True, placeholderText=field.description)
            text.setPlainText(value)
            text.setFixedHeight(TEXT_HEIGHT_PX)
            text.textChanged.connect(lambda: send(text.toPlainText()))
            return text
        if field.kind is bool:
            box = QCheckBox()
            box.setChecked(value)
            box.toggled.connect(send)
            return box
        if field.choices:
            choice = QComboBox()
            choice.addItems(field.choices)
            choice.setCurrentText(value)
            choice.textActivated.connect(send)
            choice.installEventFilter(WheelGuard(choice))
            return choice
        line = QLineEdit(as_text(value))
        line.setPlaceholderText("none" if field.optional else field.description)
        line.textEdited.connect(lambda text: send(typed_value(field, text)))
        if field.kind is not str:
            line.setAlignment(Qt.AlignmentFlag.AlignRight)
        return line

    def _picture_input(self, field: FieldDescription, path: str) -> QWidget:
        name = self.fontMetrics().elidedText(PurePath(path).name, Qt.TextElideMode.ElideMiddle, 130)
        self.choose_picture = button(
            name.replace("&", "&&") or "Choose…", "image-outline", self.picture_wanted.emit
        )
        clear = tool(
            "close", "No picture", lambda: self.replaced.emit(field.title, {"picture": ""})
        )
        return widget_of(row(self.choose_picture, *([clear] if path else []), STRETCH))
