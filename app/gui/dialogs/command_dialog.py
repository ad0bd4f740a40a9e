"""A dialog whose answers become a command line."""

from collections.abc import Sequence
from typing import ClassVar

from PySide6.QtWidgets import QDialog, QLabel, QWidget

from ....capture.errors import SalScopeError
from ..widgets.basics import STRETCH, Item, button, column, label, message, row, shrinking


class CommandDialog(QDialog):
    """It stays open, and shows why, for as long as `arguments` raises."""

    FIELD_OF_FLAG: ClassVar[dict[str, str]] = {}  # for the command's complaints

    def __init__(self, parent: QWidget | None, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.problem = shrinking(message())
        self.problem.fields = self.FIELD_OF_FLAG
        self.go = button(verb, action=self.accept, primary=True)
        self.go.setDefault(True)

    def arguments(self) -> Sequence[object]:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.arguments()
        except SalScopeError as error:
            self.problem.setText(str(error))
        else:
            super().accept()

    def reopen(self, complaint: str) -> None:
        """After the command has failed: with every answer as it was."""
        self.problem.setText(complaint)
        self.open()
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def lay_out(self, *parts: Item, remark: QLabel) -> None:
        buttons = row(remark, STRETCH, button("Cancel", action=self.reject), self.go)
        title = label(self.windowTitle(), "title")
        self.setLayout(column(title, *parts, self.problem, buttons, margin=16))
