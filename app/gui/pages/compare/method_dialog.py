"""How Compare scores: on which stimuli, and how fixations count."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from .....capture.errors import SalScopeError
from .....model.evaluation.variants import VARIANTS, Variant
from ...dialogs.command_dialog import CommandDialog
from ...widgets.basics import button, label, row, widget_of

UNSEEN, COUNTED, LISTED = range(3)
WAYS = ("Those that a model has not seen", "All, in random folds", "All, in the folds of a table")
USUAL_FOLDS = 4


@dataclass(frozen=True)
class Method:
    folds: int | Path | None = None
    minutes: float | None = None  # of each training; None for the model's own limit
    variant: Variant = "duration"

    @property
    def title(self) -> str:
        if isinstance(self.folds, int):
            return f"{self.folds} folds"
        return "Folds" if self.folds else "Unseen"

    def flags(self) -> list[str]:
        given = {"folds": self.folds, "minutes": self.minutes, "variant": self.variant}
        return [f"--{name}={value}" for name, value in given.items() if value]


class MethodDialog(CommandDialog):
    def __init__(self, parent: QWidget, method: Method, stimuli: int) -> None:
        super().__init__(parent, "How to score", "Score")
        self._stimuli = stimuli
        self.way, self.variant = QComboBox(), QComboBox()
        self.way.addItems(WAYS)
        for name, text in VARIANTS.items():
            self.variant.addItem(text, name)
        self.variant.setCurrentIndex(self.variant.findData(method.variant))
        self.count = QSpinBox(minimum=2, maximum=max(stimuli, 2), value=USUAL_FOLDS)
        self.table = QLineEdit(placeholderText="With the columns stimulus and fold")
        self.minutes = QDoubleSpinBox(decimals=1, maximum=10_000, suffix=" min")
        self.minutes.setSpecialValueText("The model's own limit")
        self.minutes.setValue(method.minutes or 0)
        if isinstance(method.folds, int):
            self.count.setValue(method.folds)
            self.way.setCurrentIndex(COUNTED)
        elif method.folds:
            self.table.setText(str(method.folds))
            self.way.setCurrentIndex(LISTED)
        self._browser = widget_of(row(self.table, button("File…", action=self._ask_table)))
        form = QFormLayout()
        form.addRow("Stimuli", self.way)
        form.addRow("Folds", self.count)
        form.addRow("Table", self._browser)
        form.addRow("Each training", self.minutes)
        form.addRow("Fixations", self.variant)
        remark = "With folds, a model that learns is trained anew for each."
        self.lay_out(form, remark=label(remark, "muted"))
        self.way.currentIndexChanged.connect(self._enable)
        self._enable()

    def method(self) -> Method:
        way, variant = self.way.currentIndex(), self.variant.currentData()
        if way == UNSEEN:
            return Method(variant=variant)
        table = Path(self.table.text().strip().strip('"')).expanduser().absolute()
        if way == LISTED and not table.is_file():
            raise SalScopeError("Choose a table with the columns stimulus and fold.")
        if self._stimuli < 2:
            raise SalScopeError("Folds need trials on two stimuli or more.")
        folds = table if way == LISTED else self.count.value()
        return Method(folds, self.minutes.value() or None, variant)

    def arguments(self) -> list[str]:
        return self.method().flags()

    def _enable(self) -> None:
        way = self.way.currentIndex()
        self.count.setEnabled(way == COUNTED)
        self._browser.setEnabled(way == LISTED)
        self.minutes.setEnabled(way != UNSEEN)

    def _ask_table(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "A table of folds")[0]:
            self.table.setText(name)
