"""Replay controls, with a time window."""

from collections.abc import Sequence
from math import inf

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from ..theme import icon
from .basics import label, row, tool
from .timeline_track import Track

SPEEDS = (0.25, 0.5, 1, 2, 4)
FRAME_MS = 25


class Timeline(QWidget):
    """`time_s` is None while no replay is under way."""

    moved = Signal()
    window_changed = Signal()

    def __init__(self, *, has_window: bool = True) -> None:
        super().__init__()
        self.has_window = has_window
        self.duration_s, self.start_s, self.end_s = 1.0, 0.0, inf
        self.time_s: float | None = None
        self.pins_s: Sequence[float] = ()  # of notes
        self.stretches: Sequence[tuple[float, float, str]] = ()  # labels, from start to end
        self.keyframes_s: Sequence[float] = ()
        self.track = Track(self)
        self.play = tool("play", "Replay (Space)", self.toggle, text="Play")
        self.play.setMinimumWidth(self.play.sizeHint().width() + 12)  # room for “Pause”
        self._name_play("Play")
        self._stop = tool("stop", "End the replay", self.stop, text="Stop")
        self._speeds = QComboBox()
        self._speeds.addItems([f"{speed:g}×" for speed in SPEEDS])
        self._speeds.setCurrentIndex(SPEEDS.index(1))
        self._speeds.setToolTip("Replay speed, in multiples of real time")
        self._reading = label(role="muted")
        self._reading.setFixedWidth(92)
        self._reading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._clock, self._ticker = QElapsedTimer(), QTimer(self, interval=FRAME_MS)
        self._ticker.timeout.connect(self._advance)
        self.setLayout(
            row(self.play, self._stop, (self.track, 1), self._reading, self._speeds, spacing=2)
        )

    @property
    def speed(self) -> float:
        return SPEEDS[self._speeds.currentIndex()]

    @property
    def last_s(self) -> float:
        return min(self.end_s, self.duration_s)

    def set_duration(self, duration_s: float) -> None:
        self.duration_s = max(duration_s, 0.1)
        if self.start_s >= self.duration_s:
            self.start_s, self.end_s = 0.0, inf
        if self.time_s is not None:
            self.time_s = min(self.time_s, self.duration_s)
        self._show()

    def set_window(self, start_s: float, end_s: float) -> None:
        self.start_s, self.end_s = start_s, inf if end_s >= self.duration_s else end_s
        self._show()
        self.window_changed.emit()

    def seek(self, time_s: float | None) -> None:
        self.time_s = time_s
        self._show()
        self.moved.emit()

    def toggle(self) -> None:
        if self._ticker.isActive():
            self.pause()
            return
        if self.time_s is None or not self.start_s <= self.time_s < self.last_s:
            self.seek(self.start_s)
        self._clock.start()
        self._ticker.start()
        self.play.setIcon(icon("pause"))
        self._name_play("Pause")

    def pause(self) -> None:
        self._ticker.stop()
        self.play.setIcon(icon("play"))
        self._name_play("Play")

    def stop(self) -> None:
        self.pause()
        self.seek(None)

    def reset(self) -> None:
        """Without a signal."""
        self.pause()
        self.time_s, self.start_s, self.end_s = None, 0.0, inf
        self._show()

    def _name_play(self, text: str) -> None:
        self.play.setText(text)
        self.play.setShortcut("Space")  # which a new text clears

    def _advance(self) -> None:
        self.seek(min((self.time_s or 0) + self._clock.restart() / 1000 * self.speed, self.last_s))
        if self.time_s == self.last_s or not self.isVisible():
            self.pause()

    def _show(self) -> None:
        window = f"{self.start_s:.1f}–{self.last_s:.1f} s"
        self._reading.setText(window if self.time_s is None else f"{self.time_s:.1f} s")
        self._stop.setEnabled(self.time_s is not None)
        self.track.update()
