"""Marks, painted with Qt."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....model.attention.marks import Label, Line, Mark, Projection, places_of, strokes

TAG_MARGIN_PX = 8
TAG_COLOUR = QColor(12, 14, 18, 190)


def paint_marks(
    painter: QPainter, marks: Sequence[Mark], frame: QRectF, projection: Projection
) -> None:
    origin, size = np.array([frame.x(), frame.y()]), np.array([frame.width(), frame.height()])
    for mark in marks:
        colour = QColor(mark.colour)
        if isinstance(mark, Label):
            x, y = origin + size * places_of(mark.point, projection)
            if frame.contains(QPointF(x, y)) and not np.isnan(x):
                paint_tag(painter, mark.text, QPointF(x, y - 14), frame, colour)
            continue
        colour.setAlphaF(mark.opacity)
        if isinstance(mark, Line):
            painter.setPen(QPen(colour, mark.width_px))
            for stroke in strokes(mark.points, projection):
                painter.drawPolyline([QPointF(x, y) for x, y in (origin + size * stroke).tolist()])
        else:
            painter.setPen(QPen(QColor(0, 0, 0, colour.alpha() // 2), 1))
            painter.setBrush(colour)
            centres = origin + size * places_of(mark.points, projection)
            for (x, y), radius in zip(centres.tolist(), mark.radii_px.tolist(), strict=True):
                if not np.isnan(x):
                    painter.drawEllipse(QPointF(x, y), radius, radius)
            _paint_numbers(painter, mark.legible_numbers(centres))


def _paint_numbers(painter: QPainter, numbers: Sequence[tuple[str, float, float]]) -> None:
    painter.save()
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QColor("black"))
    for text, x, y in numbers:
        painter.drawText(QRectF(x - 20, y - 10, 40, 20), Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()


def paint_key(painter: QPainter, entries: Sequence[tuple[str, str | None]], frame: QRectF) -> None:
    """Names after their colours, or remarks without, along the bottom of the frame."""
    metrics, room_px = painter.fontMetrics(), frame.width() - 2 * TAG_MARGIN_PX - 8
    texts = [text if colour is None else f"● {text}" for text, colour in entries]
    widths_px = [metrics.horizontalAdvance(each) + 12 for each in texts]
    shrink = min(room_px / sum(widths_px), 1)
    box = QRectF(0, 0, sum(widths_px) * shrink + 4, metrics.height() + 6)
    box.moveBottomLeft(frame.bottomLeft() + QPointF(TAG_MARGIN_PX, -TAG_MARGIN_PX))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(TAG_COLOUR)
    painter.drawRoundedRect(box, 6, 6)
    box.translate(8, 0)
    for text, (_, colour), width_px in zip(texts, entries, widths_px, strict=True):
        painter.setPen(QColor(colour or "white"))
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(width_px * shrink) - 6)
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
        box.translate(width_px * shrink, 0)


def paint_tag(
    painter: QPainter, text: str, centre: QPointF, frame: QRectF, colour: QColor | None = None
) -> None:
    """Text on a dark pill, moved so that it lies inside the frame."""
    room = frame.adjusted(TAG_MARGIN_PX, TAG_MARGIN_PX, -TAG_MARGIN_PX, -TAG_MARGIN_PX)
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, int(room.width()) - 16)
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 16, metrics.height() + 6)
    box.moveCenter(centre)
    box.moveLeft(max(room.left(), min(box.left(), room.right() - box.width())))
    box.moveTop(max(room.top(), min(box.top(), room.bottom() - box.height())))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(TAG_COLOUR)
    painter.drawRoundedRect(box, 6, 6)
    painter.setPen(colour or QColor("white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
