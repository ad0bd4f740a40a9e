"""A picture in a label, as large as fits."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel


def show_fitted(picture: QPixmap, place: QLabel) -> None:
    """With all the screen's pixels, however dense they are."""
    ratio = place.devicePixelRatioF()
    fitted = picture.scaled(
        place.size() * ratio,
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    fitted.setDevicePixelRatio(ratio)
    place.setPixmap(fitted)
