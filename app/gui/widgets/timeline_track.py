"""The bar of a timeline: its ticks, time window, notes, labels and keyframes."""

from math import inf
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from ..theme import colours

if TYPE_CHECKING:
    from .timeline import Timeline

MARGIN_PX = 8
GRIP_REACH_PX = 9
TRACK_Y_PX = 22
ARROWS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
ARROW_STEP_S = 0.04
TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)
LEAST_TICK_GAP_PX = 56
KEYFRAME_DROP_PX = 7  # under the track's middle
DIAMOND = QPolygonF([QPointF(0, -5), QPointF(5, 0), QPointF(0, 5), QPointF(-5, 0)])


def ticks(duration_s: float, width_px: int) -> list[tuple[float, str]]:
    """Round times with their texts, and a bare tick half-way between each two."""
    fitting = (each for each in TICK_STEPS_S if each * width_px >= LEAST_TICK_GAP_PX * duration_s)
    step_s = next(fitting, duration_s)
    times_s = [
        round(half * step_s / 2, 2) for half in range(int(2 * duration_s / step_s + 1e-6) + 1)
    ]
    texts = (f"{t:g} s" if step_s < 30 else f"{t // 60:.0f}:{t % 60:02.0f}" for t in times_s)
    return [
        (t, "" if n % 2 else text) for n, (t, text) in enumerate(zip(times_s, texts, strict=True))
    ]


class Track(QWidget):
    def __init__(self, timeline: "Timeline") -> None:
        super().__init__()
        self._timeline, self._held = timeline, "time"
        self.setMinimumSize(120, 2 * TRACK_Y_PX)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # or Space would go on typing in some box
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            "Click to go to a moment, and step with ← and →. Drag the ends to map a time window."
            if timeline.has_window
            else "Click to go to a moment."
        )

    def x_of(self, time_s: float) -> float:
        return MARGIN_PX + (self.width() - 2 * MARGIN_PX) * time_s / self._timeline.duration_s

    def paintEvent(self, event: QPaintEvent) -> None:
        line, theme, y = self._timeline, colours(), TRACK_Y_PX
        left, right = self.x_of(line.start_s), self.x_of(line.last_s)
        bars = [(QRectF(MARGIN_PX, y - 2, self.width() - 2 * MARGIN_PX, 4), theme.line)]
        if line.has_window:
            bars.append((QRectF(left, y - 2, right - left, 4), theme.accent))
            bars += [(QRectF(x - 3, y - 9, 6, 18), theme.accent) for x in (left, right)]
        bars += [(QRectF(self.x_of(pin) - 2, y - 12, 4, 7), theme.warning) for pin in line.pins_s]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            self._paint_ticks(painter)
            self._paint_stretches(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            for box, colour in bars:
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(box, 2, 2)
            if line.time_s is not None:
                painter.setBrush(QColor(theme.text))
                painter.drawEllipse(QPointF(self.x_of(line.time_s), y), 6, 6)
            painter.setBrush(QColor(theme.good))
            painter.setPen(QColor(theme.window))
            for time_s in line.keyframes_s:
                painter.drawPolygon(DIAMOND.translated(self.x_of(time_s), y + KEYFRAME_DROP_PX))

    def _paint_ticks(self, painter: QPainter) -> None:
        theme, top = colours(), TRACK_Y_PX + 2
        for time_s, text in ticks(self._timeline.duration_s, self.width() - 2 * MARGIN_PX):
            x = round(self.x_of(time_s))
            painter.fillRect(x, top, 1, 7 if text else 4, QColor(theme.faint))
            width_px = painter.fontMetrics().horizontalAdvance(text)
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                min(max(x - width_px // 2, 0), self.width() - width_px), top + 19, text
            )

    def _paint_stretches(self, painter: QPainter) -> None:
        theme, line = colours(), self._timeline
        tint = QColor(theme.warning)
        tint.setAlpha(70)
        for start_s, end_s, text in line.stretches:
            left, right = (self.x_of(min(each, line.duration_s)) for each in (start_s, end_s))
            box = QRectF(left, TRACK_Y_PX - 18, max(right - left, 2), 14)
            painter.fillRect(box, tint)
            painter.setPen(QColor(theme.text))
            text = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(box.width())
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line, x = self._timeline, event.position().x()
        reach = {"start": abs(self.x_of(line.start_s) - x), "end": abs(self.x_of(line.last_s) - x)}
        nearest = min(reach, key=reach.__getitem__)
        self._held = nearest if line.has_window and reach[nearest] < GRIP_REACH_PX else "time"
        if event.position().y() > TRACK_Y_PX + 2 and self._keyframe_near(x) is not None:
            self._held = "keyframe"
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
            line.seek(keyframe_s if self._held == "keyframe" and keyframe_s is not None else time_s)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step through time, or with Shift from keyframe to keyframe."""
        line, way = self._timeline, ARROWS.get(event.key())
        if way is None:
            super().keyPressEvent(event)
            return
        line.pause()
        now_s = line.time_s or 0
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            ahead = (each for each in line.keyframes_s[::way] if way * (each - now_s) > 0)
            line.seek(next(ahead, now_s))
        else:
            line.seek(min(max(now_s + way * ARROW_STEP_S, 0), line.duration_s))

    def _keyframe_near(self, x: float) -> float | None:
        apart_px = {each: abs(self.x_of(each) - x) for each in self._timeline.keyframes_s}
        near = [each for each, px in apart_px.items() if px < GRIP_REACH_PX]
        return min(near, key=apart_px.__getitem__, default=None)
