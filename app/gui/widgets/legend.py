"""The heat map's colour scale, with its opacity."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QSlider, QWidget

from ....capture.render.colours import heat_colours
from .basics import label, row

NAME_WIDTH_PX = 110


class Legend(QWidget):
    opacity_changed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._low, self._high, self._bar = label(role="muted"), label(role="muted"), QLabel()
        self._bar.setFixedSize(110, 9)
        self._high.setMinimumWidth(self._high.fontMetrics().horizontalAdvance("00.0× average"))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(0, 100)
        self.opacity.setValue(70)
        self.opacity.setFixedWidth(80)
        self.opacity.setToolTip("Opacity of the heat map, from 0 to 100%")
        self.opacity.valueChanged.connect(lambda percent: self.opacity_changed.emit(percent / 100))
        self.setToolTip("The density of attention, in multiples of the stimulus's average")
        self.setLayout(
            row(self._low, self._bar, self._high, label("  Opacity", "muted"), self.opacity)
        )
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.show_scale(1)

    def show_scale(self, peak: float | None, ends: tuple[str, str] | None = None) -> None:
        """None if each map has its own peak. `ends` name what is larger on each side of 0."""
        ramp = heat_colours(signed=ends is not None).tobytes()
        image = QImage(ramp, 256, 1, QImage.Format.Format_RGB888).scaled(self._bar.size())
        self._bar.setPixmap(QPixmap.fromImage(image))
        texts = ["0", "each map's peak" if peak is None else f"{peak:.1f}× average"]
        if ends:
            elided = self.fontMetrics().elidedText
            names = (elided(each, Qt.TextElideMode.ElideRight, NAME_WIDTH_PX) for each in ends)
            texts = [name if peak is None else f"{name} +{peak:.1f}×" for name in names]
        self._low.setText(texts[0])
        self._high.setText(texts[1])
