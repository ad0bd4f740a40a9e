"""What the Help menu shows beside the manual."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QWidget

from ..crashes import crash_folder
from .theme import colours
from .welcome import PURPOSE
from .widgets.basics import STRETCH, Item, button, card, column, label, picture, row

# The menus list their own keys.
PAGE_KEYS = {
    "Design": {
        "Move a step": "Alt+Up, Alt+Down",
        "Duplicate a step": "Ctrl+D",
        "Remove a step, or empty cells": "Delete",
    },
    "Record": {"Press for the participant": "Space", "Answer for them": "0 to 9"},
    "Explore": {
        "Play or pause": "Space",
        "Step along the timeline": "Left, Right",
        "Close a polygon": "Enter",
        "Stop drawing": "Esc",
        "Remove a region": "Delete",
    },
}


def show_shortcuts(parent: QWidget, menus: Mapping[str, QMenu]) -> None:
    of_menus = [
        _key_card(title, {each.objectName(): _keys(each) for each in menu.actions() if _keys(each)})
        for title, menu in menus.items()
    ]
    of_pages = [_key_card(*each) for each in PAGE_KEYS.items()]
    columns = [column(*cards) for cards in (of_menus[:2], of_menus[2:], of_pages)]
    _open(parent, "Keyboard shortcuts", label("Keyboard shortcuts", "title"), row(*columns))


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    name = column(label("SalScope", "title"), label(f"Version {version('salscope')}", "muted"))
    top = row(picture("panorama-sphere", 56, colours().accent), name, STRETCH, spacing=14)
    _open(parent, "About SalScope", top, label(PURPOSE))


def open_log_folder() -> None:
    crash_folder().mkdir(parents=True, exist_ok=True)
    show_folder(crash_folder())


def show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder.resolve()))


def _keys(action: QAction) -> str:
    native = QKeySequence.SequenceFormat.NativeText
    return ", ".join(each.toString(native) for each in action.shortcuts())


def _key_card(title: str, keys: Mapping[str, str]) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(24)
    for line, (what, key) in enumerate(keys.items()):
        grid.addWidget(label(what), line, 0)
        grid.addWidget(label(key, "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
    return card(grid, STRETCH, title=title)


def _open(parent: QWidget, title: str, *parts: Item) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    closing = row(STRETCH, button("Close", action=dialog.reject))
    dialog.setLayout(column(*parts, closing, spacing=12, margin=16))
    dialog.open()
