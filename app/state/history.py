"""Undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass

from psygnal import Signal


@dataclass(frozen=True)
class Edit:
    label: str  # a noun, such as "removal of beach"
    do: Callable[[], object]
    undo: Callable[[], object]


class History:
    """An edit that fails stays where it was."""

    changed = Signal()
    stepped = Signal(str)  # what was undone or redone, as a sentence

    def __init__(self) -> None:
        self.done: list[Edit] = []
        self.undone: list[Edit] = []

    def apply(self, edit: Edit, *, joins: bool = False) -> None:
        """With `joins`, it takes the place of a last edit with its label, as in typing."""
        edit.do()
        if joins and self.done and self.done[-1].label == edit.label:
            edit = Edit(edit.label, edit.do, self.done.pop().undo)
        self.record(edit)

    def record(self, edit: Edit) -> None:
        """One that is done already."""
        self.done.append(edit)
        self.undone.clear()
        self.changed.emit()

    def undo(self) -> None:
        if self.done:
            self.done[-1].undo()
            self.undone.append(self.done.pop())
            self.changed.emit()
            self.stepped.emit(f"Undid the {self.undone[-1].label}.")

    def redo(self) -> None:
        if self.undone:
            self.undone[-1].do()
            self.done.append(self.undone.pop())
            self.changed.emit()
            self.stepped.emit(f"Redid the {self.done[-1].label}.")

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()
        self.changed.emit()
