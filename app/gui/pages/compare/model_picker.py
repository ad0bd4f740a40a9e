"""The menu in which models are ticked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from ...shell import Shell
from ...widgets.basics import button, row

MOST_MODELS = 3


class ModelPicker(QWidget):
    changed = Signal()

    def __init__(self, shell: Shell, on_offer: Callable[[], dict[str, str]]) -> None:
        super().__init__()
        self.models: list[str] = []
        self._shell, self._on_offer = shell, on_offer
        self._brought: dict[str, str] = {}  # they stay in the menu when they are unticked
        self.button = button("Models", "brain", tip=f"Choose up to {MOST_MODELS} predictors")
        self._menu = QMenu(self.button)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.button.setMenu(self._menu)
        self.setLayout(row(self.button))

    def titles(self) -> dict[str, str]:
        return {model: Path(model).name for model in self.models} | self._brought | self._on_offer()

    def choose(self, model: str) -> None:
        """Add a model, which may push out the oldest; or take it away again."""
        if model not in self.models:
            self.models[:] = [*self.models, model][-MOST_MODELS:]
        elif len(self.models) > 1:
            self.models.remove(model)
        self.changed.emit()

    def _fill_menu(self) -> None:
        self._menu.clear()
        for model, name in self.titles().items():
            item = self._menu.addAction(name.replace("&", "&&"), partial(self.choose, model))
            item.setCheckable(True)
            item.setChecked(model in self.models)
        self._menu.addSeparator()
        self._menu.addAction("A run or a folder of maps…", self._ask_folder)
        self._menu.addAction("Your own Python file…", self._ask_code)

    def _ask_folder(self) -> None:
        if folder := self._shell.ask_folder("A run, or a folder of maps"):
            self._bring(folder, folder.name)

    def _ask_code(self) -> None:
        title = "A Python file that defines “model”. It will be run"
        if name := QFileDialog.getOpenFileName(self, title, "", "Python (*.py)")[0]:
            self._bring(Path(name), Path(name).stem)

    def _bring(self, path: Path, title: str) -> None:
        self._brought[str(path)] = title
        if str(path) not in self.models:
            self.choose(str(path))
