"""What the window shows before a study is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from .theme import colours, icon
from .widgets.basics import (
    STRETCH,
    Action,
    column,
    heading,
    label,
    picture,
    plain_tip,
    row,
    shrinking,
    tool,
    widget_of,
)

PURPOSE = "Record, map, predict and compare where people look in images and videos, 360° or flat."
PLACE_WIDTH_PX = 380


class Welcome(QWidget):
    def __init__(
        self,
        actions: dict[str, tuple[str, Action]],
        open_study: Callable[[Path], object],
        open_manual: Action,
    ) -> None:
        """`actions` maps each tile's text to its icon and what it does."""
        super().__init__()
        self._open_study = open_study
        self.tiles = {text: _tile(text, *how) for text, how in actions.items()}
        self._recent_heading, self._recent = heading("Recent studies"), column(spacing=0)
        self.manual = tool(
            "book-open-outline", "It needs no network (F1)", open_manual, text="Manual"
        )
        content = column(
            STRETCH,
            row(
                picture("panorama-sphere", 44, colours().accent),
                label("SalScope", "hero"),
                STRETCH,
                self.manual,
                spacing=12,
            ),
            label(PURPOSE, "muted"),
            row(*self.tiles.values(), spacing=14),
            label(
                "You can also drop a study, a folder of stimuli, a table of recordings "
                "or a single image or video on this window.",
                "muted",
                wrap=True,
            ),
            self._recent_heading,
            self._recent,
            STRETCH,
            spacing=18,
        )
        self.setLayout(row(STRETCH, content, STRETCH))

    def show_recent(self, folders: Sequence[Path]) -> None:
        while (item := self._recent.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        self._recent_heading.setVisible(bool(folders))
        for folder in folders:
            opening = partial(self._open_study, folder)
            name = folder.name.replace("&", "&&")
            study = tool("folder-outline", plain_tip(str(folder)), opening, text=name)
            place = label(role="muted")
            middle = Qt.TextElideMode.ElideMiddle
            place.setText(
                place.fontMetrics().elidedText(str(folder.parent), middle, PLACE_WIDTH_PX)
            )
            self._recent.addWidget(widget_of(row(study, STRETCH, shrinking(place))))


def _tile(text: str, icon_name: str, action: Action) -> QToolButton:
    tile = tool(icon_name, "", action, text=text)
    tile.setProperty("role", "tile")
    tile.setIcon(icon(icon_name, colours().accent))
    tile.setIconSize(QSize(44, 44))
    tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    return tile
