"""A list of the study's groups, to which the user can add conditions of their own."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QInputDialog

from .....capture.errors import SalScopeError
from .....model.attention.groups import Group
from ....state.workspace import Workspace

EVERYONE, TYPED = "Everyone", "A condition…"
EXAMPLES = "Trials by their fields, factors or answers, such as task=search and rating>=7:"


class GroupChoice(QComboBox):
    """Its first entries stand for no group, and mean what its owner makes of them."""

    changed = Signal()

    def __init__(self, workspace: Workspace, *first: str) -> None:
        super().__init__()
        self._workspace, self._first = workspace, first
        self._typed: list[str] = []
        self._before = first[0]
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItems(first)
        self.activated.connect(self._follow)
        workspace.opened.connect(self._forget)

    @property
    def group(self) -> Group | None:
        text = self.currentText()
        return None if text in (*self._first, TYPED) else self._workspace.groups.find(text)

    def refresh(self) -> None:
        """A condition that no trial meets any more is left out."""
        groups, before = self._workspace.groups, self.currentText()
        texts = groups.labels()
        for text in self._typed:
            with suppress(SalScopeError):
                texts += groups.find(text).texts
        self.clear()
        self.addItems([*self._first, *dict.fromkeys(texts), TYPED])
        self.setCurrentText(before)

    def showPopup(self) -> None:
        self._before = self.currentText()
        super().showPopup()

    def _follow(self) -> None:
        if self.currentText() == TYPED:
            self.setCurrentText(self._before)
            text, is_given = QInputDialog.getText(self, "Choose a group", EXAMPLES)
            if not (is_given and (text := text.strip())):
                return
            if not self._workspace.groups.find(text):
                raise SalScopeError(f"There is no complete trial of {text}.")
            self._typed.append(text)
            self.refresh()
            self.setCurrentText(text)
        self._before = self.currentText()
        self.changed.emit()

    def _forget(self) -> None:
        self._typed.clear()
