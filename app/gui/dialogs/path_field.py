"""A line for a path, with buttons that browse for one."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ....capture.errors import SalScopeError
from ....capture.folders import is_vacant
from ..widgets.basics import button, row


class PathField(QWidget):
    """Holds a folder, or with `files` also one or several files."""

    changed = Signal()
    chosen = Signal()  # by browsing

    def __init__(self, hint: str, *, files: bool = False) -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=hint)
        self.line.setMinimumWidth(320)
        self._several: list[Path] = []
        self.line.textEdited.connect(self._several.clear)
        self.line.textChanged.connect(self.changed)
        buttons = [button("Files…", action=self._ask_files)] if files else []
        self.setLayout(row(self.line, *buttons, button("Folder…", action=self._ask_folder)))

    @property
    def path(self) -> Path | None:
        return next(iter(self.paths()), None)

    def paths(self) -> list[Path]:
        """Absolute, so that none reads as an option on a command line."""
        text = self.line.text().strip().strip('"')  # Windows copies paths with quotes
        return [path.expanduser().absolute() for path in self._several or [Path(text)] if text]

    def set_paths(self, paths: Sequence[Path]) -> None:
        self._several[:] = paths if len(paths) > 1 else []
        self.line.setText(", ".join(p.name if self._several else str(p) for p in paths))

    def propose(self, wish: Path) -> None:
        """Enter `wish`, or the first vacant one of `wish-2`, `wish-3`, …, unless the user chose."""
        if not self.line.isModified():
            numbered = (wish.with_name(f"{wish.name}-{number}") for number in count(2))
            self.set_paths([next(filter(is_vacant, chain([wish], numbered)))])

    def _ask_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Choose files", self._start())[0]:
            self.set_paths([Path(name) for name in names])

    def _ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a folder", self._start()):
            self.set_paths([Path(name)])
            self.line.setModified(True)  # as if typed: no proposal replaces it
            self.chosen.emit()

    def _start(self) -> str:
        return str(self.path.parent if self.path else Path.home())


class StudyFolderField(PathField):
    def __init__(self) -> None:
        super().__init__("A new or empty folder")

    def vacant_folder(self) -> Path:
        if not (self.path and is_vacant(self.path)):
            raise SalScopeError("Choose a new or empty folder for the study.")
        return self.path
