"""A draft's blocks and steps as a tree."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from .....capture.study.drafts import Draft
from ....state.outline import Piece, Place
from ...theme import colours, icon
from ...widgets.basics import plain_tip

# A step's kind: its title, its icon and what it is for
KINDS = {
    "stimulus": ("Stimulus", "image-outline", "Its block runs once for each stimulus."),
    "text": ("Text", "text", "An instruction or a cue, perhaps with a picture."),
    "question": ("Question", "help-circle-outline", "A rating or a choice."),
    "questionnaire": ("Questionnaire", "format-list-checks", "Several items on one scale."),
    "consent": ("Consent", "file-sign", "Declining ends the session."),
    "rest": ("Rest", "coffee-outline", "A pause, for some seconds or until a press."),
    "recentre": ("Recentre", "target", "In a headset, sets what is straight ahead."),
    "check": ("Calibration check", "eye-check-outline", "Five dots, if the eyes are tracked."),
}
WHOLE = "Groups and factors"


class OutlineTree(QTreeWidget):
    chosen = Signal(object)  # a place

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[Place, QTreeWidgetItem] = {}
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(16)
        self.setUniformRowHeights(True)
        self.currentItemChanged.connect(self._announce)

    def show_draft(self, draft: Draft, chosen: Place, faults: Mapping[Place, str]) -> None:
        pieces: dict[Place, Piece] = {(): draft}
        for number, block in enumerate(draft["blocks"]):
            pieces[number,] = block
            pieces |= {(number, index): step for index, step in enumerate(block["steps"])}
        with QSignalBlocker(self):
            if pieces.keys() != self.lines.keys():
                self.clear()
                self.lines = {}
                for place in pieces:
                    parent = self.lines[place[:1]] if place[1:] else self.invisibleRootItem()
                    self.lines[place] = QTreeWidgetItem(parent)
                self.expandAll()
            for place, piece in pieces.items():
                self._dress(place, piece, faults.get(place, ""))
            self.setCurrentItem(self.lines[chosen])

    def _dress(self, place: Place, piece: Piece, fault: str) -> None:
        line, font = self.lines[place], self.font()
        text, icon_name = _look_of(place, piece)
        font.setBold(len(place) < 2)
        line.setFont(0, font)
        line.setText(0, " ".join(text.split()))
        line.setToolTip(0, plain_tip(fault or text))
        line.setIcon(0, icon("alert-circle", colours().danger) if fault else icon(icon_name))
        line.setData(0, Qt.ItemDataRole.ForegroundRole, QColor(colours().danger) if fault else None)

    def _announce(self, current: QTreeWidgetItem) -> None:
        self.chosen.emit(next((at for at, line in self.lines.items() if line is current), ()))


def _look_of(place: Place, piece: Piece) -> tuple[str, str]:
    """Its text and its icon."""
    if not place:
        return WHOLE, "account-group-outline"
    only = f"[{piece['only']}] " if piece["only"] else ""
    if len(place) == 1:
        repeats = any(step["kind"] == "stimulus" for step in piece["steps"])
        return f"{only}{piece['name']}", "repeat" if repeats else "folder-outline"
    title, icon_name, _ = KINDS[piece["kind"]]
    says = piece.get("name") or (piece["text"] if piece["kind"] == "text" else piece.get("target"))
    return f"{place[1] + 1}  {only}{title}{f': {says}' if says else ''}", icon_name
