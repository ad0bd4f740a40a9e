"""The truth and the predictions, with linked cameras and one colour scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from .....capture.arrays import Array
from .....capture.stimuli.clip import Clip
from .....capture.stimuli.medium import Medium
from .....model.attention.marks import Mark, Sheet
from ...widgets.basics import Choice, column, row, tool
from ...widgets.clip_player import ClipPlayer
from ...widgets.legend import Legend
from ...widgets.stimulus_view import Heat, StimulusView, Viewpoint
from ...widgets.timeline import Timeline
from ...widgets.view_switch import view_switch
from .score_plot import ScorePlot

MAP_WIDTH_PX = 512
MOST_PANELS = 4
GAP_PX = 6


@dataclass(frozen=True, eq=False)
class Panel:
    """Its map and its marks, at a time."""

    title: str
    map: Callable[[float], Array] | None = None  # None while it is on its way
    marks: Callable[[float], Sequence[Mark]] = lambda _: ()


class Panels(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panels: Sequence[Panel] = ()
        self._shown: Sequence[Panel] = ()
        self.player = ClipPlayer(self)
        viewpoint = Viewpoint()
        self._stage = _Stage(viewpoint)
        self.views = self._stage.views
        self.view_switch = view_switch(viewpoint)
        self.mode = Choice(
            {
                "beside": tool(
                    "view-grid-outline", "The truth beside each prediction", text="Side by side"
                ),
                "swipe": tool("compare", "Drag between truth and prediction", text="Swipe"),
                "difference": tool(
                    "plus-minus-variant", "Prediction minus truth", text="Difference"
                ),
            }
        )
        self.timeline, self.legend = Timeline(has_window=False), Legend()
        self.score_plot = ScorePlot(self.timeline)
        controls = row((self.timeline, 1), self.legend, spacing=16)
        self.setLayout(column((self._stage, 1), self.score_plot, controls, spacing=4))
        self.player.arrived.connect(self._arrange)
        self.mode.changed.connect(self._arrange)
        self.timeline.moved.connect(self._replay)
        for view in self.views:
            self.legend.opacity_changed.connect(view.set_heat_opacity)

    def show_panels(self, medium: Medium, duration_s: float, panels: Sequence[Panel]) -> None:
        """The first panel is the truth."""
        self._path, self.panels = medium.path, panels
        self.timeline.set_duration(duration_s)
        self.player.open(medium if isinstance(medium, Clip) else None)
        self._arrange()
        self._replay()

    def _arrange(self) -> None:
        reel, frame = self.player.reel, self.player.frame
        if not self.panels or (reel and not frame):
            return
        mode, (truth, *others) = self.mode.value, self.panels
        time_s = frame.time_s if frame else 0.0
        self._shown = self.panels if mode == "beside" else others
        sized = {each: _sized(each.map(time_s)) for each in self.panels if each.map}
        maps: list[list[Array]] = []
        for panel in self._shown:
            pair = [sized[each] for each in (truth, panel) if each in sized]
            ways = {
                "beside": pair[1:],
                "swipe": pair,
                "difference": [p - pair[0] for p in pair[1:]],
            }
            maps.append(ways[mode])
        peak = max((float(np.abs(each).max()) for some in maps for each in some), default=0) or 1
        self.legend.show_scale(peak, ("Truth", "Prediction") if mode == "difference" else None)
        for view, panel, some in zip(self.views, self._shown, maps, strict=False):
            if reel and frame:
                view.show_pixels(frame.pixels, Sheet(reel.clip.size_px))
            else:
                view.show_file(self._path)
            view.show_heat(*(Heat(each / peak, mode == "difference") for each in some))
            view.show_captions(*[truth.title] * (mode == "swipe"), panel.title)
        self._stage.show_first(len(self._shown), self.views[0].aspect if frame else 2)
        self.score_plot.cursor_line.setPos(time_s)
        self._mark(frame.time_s if frame else self.timeline.time_s)

    def _replay(self) -> None:
        time_s = self.timeline.time_s
        if self.player.reel:  # its maps and marks wait for their frame
            self.player.seek(self.timeline.duration_s / 2 if time_s is None else time_s)
        else:
            self._mark(time_s)

    def _mark(self, time_s: float | None) -> None:
        for view, panel in zip(self.views, self._shown, strict=False):
            view.show_marks([] if time_s is None else panel.marks(time_s))


class _Stage(QWidget):
    """Lays the views out in the grid that makes them largest."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        super().__init__()
        self.setMinimumHeight(200)
        self._aspect = 2.0
        self.views = [StimulusView(viewpoint) for _ in range(MOST_PANELS)]
        for view in self.views:
            view.setParent(self)
        self.show_first(0)

    def show_first(self, count: int, aspect: float = 2) -> None:
        self._count, self._aspect = count, aspect
        for number, view in enumerate(self.views):
            view.setVisible(number < count)
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        room_x, room_y = self.width() + GAP_PX, self.height() + GAP_PX
        grids = [(across, -(-self._count // across)) for across in range(1, self._count + 1)]
        across, down = max(
            grids, key=lambda g: min(room_x / g[0], self._aspect * room_y / g[1]), default=(1, 1)
        )
        height = room_y // down
        width = min(room_x // across, round(self._aspect * (height - GAP_PX)) + GAP_PX)
        left = (room_x - across * width) // 2
        for number, view in enumerate(self.views):
            line, place = divmod(number, across)
            view.setGeometry(left + place * width, line * height, width - GAP_PX, height - GAP_PX)


def _sized(density: Array) -> Array:
    size_px = (MAP_WIDTH_PX, MAP_WIDTH_PX // 2)
    return np.asarray(cv2.resize(density, size_px, interpolation=cv2.INTER_CUBIC))
