"""The operator's buttons. Each sends one of the recorder's orders."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from .....capture.experiment.parts import MOST_OPTIONS
from .....capture.render.card import Card
from ...widgets.basics import button, plain_tip, row, widget_of

# order: (text, icon, tooltip)
ORDERS = {
    "press": ("Press", "gesture-tap", "Press for the participant, if they face the dot (Space)"),
    "pause": ("Pause", "pause", "Pause now. A running trial is shown again afterwards."),
    "resume": ("Resume", "play", "Go back to the dot"),
    "skip": ("Skip", "skip-next-outline", "Leave this trial or question out for this participant"),
    "redo": ("Redo", "restore", "Show this stimulus again or, at the dot, the one before"),
    "recentre": ("Recentre", "target", "Move the dot to where the participant faces"),
    "calibrate": ("Calibrate", "target", "Run the five-dot calibration, or its check, again"),
    "stop": ("Stop", "stop", "End now. Recording this participant again goes on from here."),
}


class Controls(QWidget):
    ordered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {order: self._button(order, *look) for order, look in ORDERS.items()}
        self._options: tuple[str, ...] = ()
        self.options = [self._option_button(number) for number in range(MOST_OPTIONS)]
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self.answering = widget_of(self._grid)  # the page places it
        self.answering.setToolTip("Give the answer that the participant says, here or by its key")
        self.note = QLineEdit()
        self.note.setPlaceholderText("A note on this moment")
        self.note.returnPressed.connect(self._send_note)
        self.buttons["note"] = button("Note", "note-edit-outline", self._send_note)
        *moves, stop, note = self.buttons.values()
        self.setLayout(row(*moves, (self.note, 1), note, stop))
        QShortcut(QKeySequence("Space"), self, self.buttons["press"].click, autoRepeat=False)
        for key in "0123456789":
            order = partial(self.ordered.emit, f"rate {key}")
            QShortcut(QKeySequence(key), self.answering, order, autoRepeat=False)
        self.suit(is_at_screen=False)
        self.follow(None)

    def suit(self, *, is_at_screen: bool, tracks_eyes: bool = False) -> None:
        self.buttons["recentre"].setHidden(is_at_screen)
        self.buttons["calibrate"].setHidden(not (is_at_screen or tracks_eyes))

    def follow(self, screen: str | None, card: Card | None = None) -> None:
        """Offer what makes sense on the participant's screen; nothing without one."""
        self.setEnabled(screen is not None)
        self.buttons["press"].setEnabled(screen in ("facing", "rest", "message", "miscalibrated"))
        self.buttons["recentre"].setEnabled(screen != "picture")
        self.buttons["calibrate"].setEnabled(screen not in ("picture", "calibration", "check"))
        self.buttons["pause"].setVisible(screen != "pause")
        self.buttons["resume"].setVisible(screen == "pause")
        if (options := card.options if card else ()) != self._options:
            self._offer(options)
        self.answering.setVisible(bool(options))

    def _offer(self, options: tuple[str, ...]) -> None:
        self._options = options
        columns = 4 if all(len(each) <= 3 for each in options) else 1 + (len(options) > 3)
        for widget in self.options:
            self._grid.removeWidget(widget)
            widget.hide()
        for number, (widget, option) in enumerate(zip(self.options, options, strict=False)):
            widget.setText(option.replace("&", "&&"))
            widget.setToolTip(plain_tip(option))
            self._grid.addWidget(widget, *divmod(number, columns))
            widget.show()

    def _option_button(self, number: int) -> QPushButton:
        widget = button("", "", lambda: self.ordered.emit(f"rate {self._options[number]}"))
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return widget

    def _button(self, order: str, text: str, icon_name: str = "", tip: str = "") -> QPushButton:
        widget = button(text, icon_name, lambda: self.ordered.emit(order), tip=tip)
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # so that Space never skips or stops
        return widget

    def _send_note(self) -> None:
        self.ordered.emit(" ".join(["note", *self.note.text().splitlines()]))
        self.note.clear()
        self.setFocus()  # Space is the participant's press again
