"""Paints cards with Qt, which shapes any script and finds a font for it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QImageReader, QPainter

from ..arrays import Pixels
from .card import OPTIONS_TOP, Box, Card
from .signs import GRAY

SIZE_PX = (1920, 1080)  # in a headset, where that is about three times what a Vive resolves
TEXT_SIZE, LABEL_SIZE = 1 / 16, 1 / 24  # of the height: 2.3° and 1.5° in a headset
INK, OPTION = QColor("black"), QColor(225, 225, 225)
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def paint_card(card: Card, size_px: tuple[int, int] = SIZE_PX) -> Pixels:
    """On the gray that is shown between stimuli, so that it has no edge."""
    image = QImage(*size_px, QImage.Format.Format_RGBX8888)
    image.fill(QColor(*GRAY))
    with QPainter(image) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        top, bottom = 0.06, OPTIONS_TOP - 0.06 if card.options else 0.94
        if card.picture:
            split = 0.68 if card.text else bottom
            _draw_picture(painter, str(card.picture), (0.06, top, 0.88, split - top))
            top = split
        _write(painter, card.text, (0.08, top, 0.84, bottom - top), TEXT_SIZE)
        for number, (left, top, width, height) in enumerate(card.boxes()):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(OPTION)
            painter.drawRoundedRect(_rect(painter, (left + 0.005, top, width - 0.01, height)), 9, 9)
            inside = (left + 0.01, top, width - 0.02, height)
            _write(painter, card.options[number], inside, TEXT_SIZE)
            label = card.labels[number] if card.labels else ""
            reach = width if all(card.labels) else min(2.2 * width, 0.19)
            under = (left + (width - reach) / 2, top + height, reach, 0.13)
            _write(
                painter, label or ("" if card.has_digits else f"{number + 1}"), under, LABEL_SIZE
            )
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(size_px[1], size_px[0], 4)
    return rows[..., :3].copy()


def _rect(painter: QPainter, box: Box) -> QRectF:
    width, height = painter.device().width(), painter.device().height()
    return QRectF(box[0] * width, box[1] * height, box[2] * width, box[3] * height)


def _write(painter: QPainter, text: str, box: Box, size: float) -> None:
    """As large as `size`, or as fits."""
    rect, font = _rect(painter, box), QFont()
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    painter.setPen(INK)
    for share in np.geomspace(1, 0.25, 16):
        font.setPixelSize(max(1, round(share * size * painter.device().height())))
        painter.setFont(font)
        needed = painter.boundingRect(rect, CENTRED, text)
        if needed.width() <= rect.width() and needed.height() <= rect.height():
            break
    painter.drawText(rect, CENTRED, text)


def _draw_picture(painter: QPainter, path: str, box: Box) -> None:
    reader, room = QImageReader(path), _rect(painter, box)
    reader.setAutoTransform(True)
    picture = reader.read().scaled(
        room.size().toSize(),
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    target = QRectF(picture.rect())
    target.moveCenter(room.center())
    painter.drawImage(target, picture)
