"""A training's figures over its cycles."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QWidget

from ..theme import colours
from .basics import STRETCH, column, label, row, shrinking

NO_FIGURES = {"step", "progress", "elapsed_s"}
VALIDATION, BASELINE = "Validation CC", "prior_cc"
NAMES = {"validation_cc": "Model", BASELINE: "Prior"}
MOST_DOTS = 30
TIPS = {
    VALIDATION: "How well the maps match people's, on stimuli that the model does not learn from. "
    "It should rise above the prior, which ignores the picture",
    "Loss": "The error that training lowers",
    "Reward": "How human the discriminator finds the model's viewers",
    "Accuracy": "A discriminator at 0.5 cannot tell the model's viewers from people",
    "Entropy": "How much the model's viewers vary in their moves",
}


def plain_plot() -> Any:
    theme = colours()
    plot = pyqtgraph.PlotWidget(background=theme.panel, enableMenu=False)
    plot.setMinimumSize(90, 80)
    plot.setMouseEnabled(x=False, y=False)
    plot.hideButtons()
    plot.getPlotItem().setContentsMargins(0, 8, 8, 0)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.line)
        axis.setTextPen(theme.muted)
        axis.setStyle(maxTextLevel=0, maxTickLevel=0)
    return plot


def axis_title(figure: str) -> str:
    """The last word of its name says what it measures. Those of one measure share a chart."""
    if figure in NAMES:
        return VALIDATION
    return figure.rpartition("_")[2].capitalize()


def _in_words(figure: str) -> str:
    return NAMES.get(figure) or figure.replace("_", " ").capitalize()


class Chart(QWidget):
    """Curves over the cycles, under their key."""

    def __init__(self, title: str) -> None:
        super().__init__()
        theme = colours()
        self.plot, self._key = plain_plot(), row(spacing=10)
        self.lines: dict[str, Any] = {}
        self._colours = cycle([theme.accent, theme.warning, theme.good, theme.danger])
        small = self.font()
        small.setPixelSize(10)
        for side, text in (("left", title), ("bottom", "Cycle")):
            axis = self.plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(text, **{"color": theme.muted, "font-size": "11px"})
            axis.setTickFont(small)
        self.setToolTip(TIPS.get(title, ""))
        self.setLayout(column(row(STRETCH, self._key, STRETCH), (self.plot, 1), spacing=0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.plot.getAxis("bottom").setTickDensity(0.7 if self.width() < 240 else 1)

    def draw(self, figure: str, steps: list[int], values: list[float], last_step: int) -> None:
        if figure not in self.lines:
            self._add_line(figure)
        has_dots = len(steps) <= MOST_DOTS and (figure != BASELINE or len(steps) == 1)
        self.lines[figure].setData(steps, values, symbol="o" if has_dots else None)
        self.plot.setXRange(0, max(last_step, 10))

    def _add_line(self, figure: str) -> None:
        is_baseline = figure == BASELINE
        colour = colours().muted if is_baseline else next(self._colours)
        dashes = Qt.PenStyle.DashLine if is_baseline else Qt.PenStyle.SolidLine
        pen = pyqtgraph.mkPen(colour, width=1.6, style=dashes)
        dots = {"symbolSize": 5, "symbolBrush": colour, "symbolPen": None}
        self.lines[figure] = self.plot.plot(pen=pen, antialias=True, autoDownsample=True, **dots)
        entry = shrinking(label(f"{'– –' if is_baseline else '—'} {_in_words(figure)}"))
        entry.setStyleSheet(f"color: {colour}; font-size: 11px; font-weight: 600")
        self._key.addWidget(entry)


class Curves(QWidget):
    """A chart for each figure that the learner has reported, and a note on what is missing."""

    def __init__(self) -> None:
        super().__init__()
        self.points: dict[str, tuple[list[int], list[float]]] = {}
        self.charts: dict[str, Chart] = {}
        self.note = label(role="muted", wrap=True)
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._row = row((self.note, 1))
        self.setLayout(self._row)
        self.setMinimumHeight(130)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._draw_anew)

    def show_history(self, history: Sequence[dict[str, Any]], note: str) -> None:
        """`note` stands in for the validation's chart, until there is one."""
        self.points = {}
        self.note.setText(note)
        self._draw_anew()
        self.add(*history)

    def add(self, *cycles: dict[str, Any]) -> None:
        for each in cycles:
            for figure, value in each.items():
                if isinstance(value, int | float) and figure not in NO_FIGURES:
                    steps, values = self.points.setdefault(figure, ([], []))
                    steps.append(each["step"])
                    values.append(value)
        self._draw()

    def _draw_anew(self) -> None:
        while self.charts:
            chart = self.charts.popitem()[1]
            chart.hide()
            chart.deleteLater()
        self._draw()

    def _draw(self) -> None:
        last_step = max((steps[-1] for steps, _ in self.points.values()), default=0)
        for figure, (steps, values) in self.points.items():
            if (title := axis_title(figure)) not in self.charts:
                self.charts[title] = Chart(title)
                self._row.insertWidget(0 if title == VALIDATION else -1, self.charts[title], 1)
            self.charts[title].draw(figure, steps, values, last_step)
        self.note.setVisible(VALIDATION not in self.charts)
