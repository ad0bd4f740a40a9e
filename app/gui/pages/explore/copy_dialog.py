"""Copying regions to other stimuli."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget

from .....model.annotation.copying import copy_regions, others_like
from ...shell import Shell
from ...widgets.basics import STRETCH, button, card, column, label, row
from .region_editor import RegionEditor


class CopyDialog(QDialog):
    def __init__(self, shell: Shell, editor: RegionEditor) -> None:
        super().__init__(shell.window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Copy regions")
        self._shell, self._regions = shell, [*editor.regions.values()]
        self._at_s, workspace = editor.time_s or 0, shell.workspace
        self.regions = _several_of(each.name for each in self._regions)
        self.targets = _several_of(others_like(workspace.study, workspace.stimulus))
        self.search = QLineEdit(placeholderText="Part of a name, or a category")
        self.go = button("Copy", action=self._copy, primary=True)
        self.go.setDefault(True)
        advice = (
            "Each copy keeps its place in the picture. A still gets a region as it is on show."
            if self.targets.count()
            else "The study has no other stimulus to take them: flat and 360° ones do not mix."
        )
        finding = row((self.search, 1), button("All", action=self._select_shown))
        lists = row(
            (card(self.regions, title="Regions"), 2),
            (card(finding, self.targets, title="To those that you click"), 3),
        )
        buttons = row(STRETCH, button("Cancel", action=self.reject), self.go)
        title = label(self.windowTitle(), "title")
        self.setLayout(
            column(title, (lists, 1), label(advice, "muted", wrap=True), buttons, margin=16)
        )
        self.resize(600, 460)
        self.search.textChanged.connect(self._filter)
        for each in (self.regions, self.targets):
            each.itemSelectionChanged.connect(self._follow_choice)
        self.regions.setCurrentRow(self._regions.index(editor.selected or self._regions[0]))

    def _filter(self, text: str) -> None:
        for item in map(self.targets.item, range(self.targets.count())):
            stimulus = self._shell.workspace.stimuli[item.text()]
            item.setHidden(text.casefold() not in f"{stimulus.name} {stimulus.category}".casefold())

    def _select_shown(self) -> None:
        for item in map(self.targets.item, range(self.targets.count())):
            item.setSelected(not item.isHidden())

    def _follow_choice(self) -> None:
        count = len(self.targets.selectedItems()) if self.regions.selectedItems() else 0
        self.go.setEnabled(count > 0)
        self.go.setText(f"Copy to {count}" if count else "Copy")

    def _copy(self) -> None:
        workspace = self._shell.workspace
        regions = [self._regions[each.row()] for each in self.regions.selectedIndexes()]
        targets = [each.text() for each in self.targets.selectedItems()]
        self.accept()
        copies = copy_regions(workspace.study, regions, targets, self._at_s)
        if copies.regions:
            workspace.annotate("copying of regions", copies.regions)
        self._shell.told.emit(copies.describe())


def _several_of(names: Iterable[str]) -> QListWidget:
    listing = QListWidget()
    listing.ensurePolished()  # or its rows are measured without their padding
    listing.addItems([*names])
    listing.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
    return listing
