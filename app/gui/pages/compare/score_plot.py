"""Each predictor's score over a video's time, with the replay's place in it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from .....model.attention.conventions import STEPS_PER_S
from .....model.attention.marks import COLOURS
from ...theme import colours
from ...widgets.basics import STRETCH, column, label, row, shrinking
from ...widgets.curves import plain_plot
from ...widgets.timeline import Timeline

HEIGHT_PX = 104
KEY_WIDTH_PX = 170
MODEL_COLOURS = (COLOURS[3], COLOURS[1], COLOURS[4])


class ScorePlot(QWidget):
    """Click it to go to that moment."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self._timeline, self.plot = timeline, plain_plot()
        self.plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self.plot.setYRange(0, 1)
        self.plot.setToolTip("The score over the video's seconds. Click to go to a moment.")
        self._title = label(role="heading")
        self.cursor_line = pyqtgraph.InfiniteLine(pen=colours().text)
        self._key = [shrinking(label()) for _ in range(len(MODEL_COLOURS) + 2)]
        for each in self._key:
            each.setFixedWidth(KEY_WIDTH_PX)
        self.setFixedHeight(HEIGHT_PX)
        self.setLayout(
            row(
                (self.plot, 1),
                column(self._title, *self._key, STRETCH, spacing=1),
            )
        )
        self.plot.scene().sigMouseClicked.connect(self._seek)

    def show_scores(
        self,
        heading: str,
        models: Mapping[str, Sequence[float | None]],
        references: Mapping[str, Sequence[float | None]],
    ) -> None:
        """By name, one score for each step. The references are people, then the prior."""
        self._title.setText(heading)
        theme = colours()
        looks = [(colour, Qt.PenStyle.SolidLine, "━") for colour in MODEL_COLOURS[: len(models)]]
        looks += [(colour, Qt.PenStyle.DashLine, "╍") for colour in (theme.accent, theme.muted)]
        self.plot.clear()
        self.plot.addItem(self.cursor_line)
        self.plot.setXRange(0, self._timeline.duration_s, padding=0)
        for each in self._key:
            each.hide()
        curves = [*models.items(), *references.items()]
        for (name, scores), (colour, style, sign), key in zip(
            curves, looks, self._key, strict=False
        ):
            pen = pyqtgraph.mkPen(colour, width=1.6, style=style)
            time_s = np.arange(len(scores)) / STEPS_PER_S
            self.plot.plot(
                time_s, np.array(scores, float), pen=pen, connect="finite", antialias=True
            )
            key.setText(f"{sign} {name}")
            key.setStyleSheet(f"color: {colour}")
            key.show()

    def _seek(self, click: Any) -> None:
        time_s = self.plot.getViewBox().mapSceneToView(click.scenePos()).x()
        self._timeline.seek(float(np.clip(time_s, 0, self._timeline.duration_s)))
