"""Replay controls, with a time window."""

from collections.abc import Sequence
from math import inf

from PySide6.QtCore import QElapsedTimer, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QComboBox, QWidget

from ..theme import colours, icon
from .basics import label, row, tool

SPEEDS = (0.25, 0.5, 1, 2, 4)
FRAME_MS = 25
MARGIN_PX = 8
GRIP_REACH_PX = 9
KEYFRAME_DROP_PX = 10  # under the track's middle
DIAMOND = QPolygonF([QPointF(0, -5), QPointF(5, 0), QPointF(0, 5), QPointF(-5, 0)])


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
        self.keyframes_s: Sequence[float] = ()
        self.track = _Track(self)
        self.play = tool("play", "Replay (Space)", self.toggle)
        self.play.setShortcut("Space")
        self._stop = tool("stop", "End the replay", self.stop)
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

    def pause(self) -> None:
        self._ticker.stop()
        self.play.setIcon(icon("play"))

    def stop(self) -> None:
        self.pause()
        self.seek(None)

    def reset(self) -> None:
        """Without a signal."""
        self.pause()
        self.time_s, self.start_s, self.end_s = None, 0.0, inf
        self._show()

    def _advance(self) -> None:
        self.seek(min((self.time_s or 0) + self._clock.restart() / 1000 * self.speed, self.last_s))
        if self.time_s == self.last_s or not self.isVisible():
            self.pause()

    def _show(self) -> None:
        window = f"{self.start_s:.1f}–{self.last_s:.1f} s"
        self._reading.setText(window if self.time_s is None else f"{self.time_s:.1f} s")
        self._stop.setEnabled(self.time_s is not None)
        self.track.update()


class _Track(QWidget):
    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self._timeline, self._held = timeline, "time"
        self.setMinimumSize(120, 30)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # or Space would go on typing in some box
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            "Click to go to a moment. Drag the ends to map a time window."
            if timeline.has_window
            else "Click to go to a moment."
        )

    def x_of(self, time_s: float) -> float:
        return MARGIN_PX + (self.width() - 2 * MARGIN_PX) * time_s / self._timeline.duration_s

    def paintEvent(self, event: QPaintEvent) -> None:
        line, theme, y = self._timeline, colours(), self.height() / 2
        left, right = self.x_of(line.start_s), self.x_of(line.last_s)
        bars = [(QRectF(MARGIN_PX, y - 2, self.width() - 2 * MARGIN_PX, 4), theme.line)]
        if line.has_window:
            bars.append((QRectF(left, y - 2, right - left, 4), theme.accent))
            bars += [(QRectF(x - 3, y - 9, 6, 18), theme.accent) for x in (left, right)]
        bars += [(QRectF(self.x_of(pin) - 2, y - 12, 4, 7), theme.warning) for pin in line.pins_s]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for box, colour in bars:
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(box, 2, 2)
            if line.time_s is not None:
                painter.setBrush(QColor(theme.text))
                painter.drawEllipse(QPointF(self.x_of(line.time_s), y), 6, 6)
            painter.setBrush(QColor(theme.good))
            for time_s in line.keyframes_s:
                painter.drawPolygon(DIAMOND.translated(self.x_of(time_s), y + KEYFRAME_DROP_PX))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line, x = self._timeline, event.position().x()
        reach = {"start": abs(self.x_of(line.start_s) - x), "end": abs(self.x_of(line.last_s) - x)}
        nearest = min(reach, key=reach.__getitem__)
        self._held = nearest if line.has_window and reach[nearest] < GRIP_REACH_PX else "time"
        if event.position().y() > self.height() / 2 + 4 and self._keyframe_near(x) is not None:
            self._held = "time"
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        line = self._timeline
        share = (event.position().x() - MARGIN_PX) / (self.width() - 2 * MARGIN_PX)
        time_s = min(max(share, 0), 1) * line.duration_s
        if self._held == "start":
            line.set_window(max(0, round(min(time_s, line.last_s - 0.2), 1)), line.end_s)
        elif self._held == "end":
            line.set_window(
                line.start_s, inf if share >= 1 else round(max(time_s, line.start_s + 0.2), 1)
            )
        else:
            keyframe_s = self._keyframe_near(event.position().x())
            line.seek(time_s if keyframe_s is None else keyframe_s)

    def _keyframe_near(self, x: float) -> float | None:
        apart_px = {each: abs(self.x_of(each) - x) for each in self._timeline.keyframes_s}
        near = [each for each, px in apart_px.items() if px < GRIP_REACH_PX]
        return min(near, key=apart_px.__getitem__, default=None)
