"""Maps of one stimulus side by side, with one camera and one timeline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ....capture.surfaces.surface import Surface
from .basics import Choice, column, row, tool
from .legend import Legend
from .medium_player import Cover, MediumPlayer
from .stimulus_view import Heat, StimulusView, Viewpoint
from .timeline import Timeline
from .view_switch import view_switch

MAP_WIDTH_PX = 512
MOST_PANELS = 4
GAP_PX = 6


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    cover: Cover = field(default_factory=Cover)


class MapPanels(QWidget):
    """Its owner places `mode`, `shared_scale` and `view_switch`."""

    def __init__(self, most_panels: int = MOST_PANELS, *, can_ride: bool = False) -> None:
        super().__init__()
        self.panels: Sequence[Panel] = ()
        self.player, self._resting_s = MediumPlayer(self), 0.0
        viewpoint = Viewpoint()
        self.views = [StimulusView(viewpoint) for _ in range(most_panels)]
        self._stage = _Stage(self.views)
        self.view_switch = view_switch(viewpoint, can_ride=can_ride)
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
        self.shared_scale = tool(
            "link-variant",
            "One colour scale for all maps. Otherwise each runs up to its own peak.",
            text="Shared scale",
            checked=False,
        )
        self.timeline, self.legend = Timeline(has_window=False), Legend()
        controls = row((self.timeline, 1), self.legend, spacing=16)
        self.column = column((self._stage, 1), controls, spacing=4)
        self.setLayout(self.column)
        self.player.arrived.connect(self._arrange)
        self.mode.changed.connect(self._arrange)
        self.view_switch.changed.connect(self._arrange)
        self.shared_scale.toggled.connect(self._arrange)
        self.timeline.moved.connect(self._seek)
        for view in self.views:
            self.legend.opacity_changed.connect(view.set_heat_opacity)

    @property
    def time_s(self) -> float:
        """Of the frame on show."""
        return self._resting_s if self.timeline.time_s is None else self.timeline.time_s

    def show_panels(self, medium: Medium, duration_s: float, panels: Sequence[Panel]) -> None:
        """The first is what the others are held against. The medium must have been read."""
        self.panels, self._resting_s = panels, medium.duration_s / 2
        self.timeline.set_duration(duration_s)
        self.view_switch.setVisible(medium.surface.surrounds)
        self.player.open(medium)
        self._seek()

    def figure_flags(self) -> list[str]:
        """Those that give a figure what is seen."""
        self.timeline.pause()
        view = self.views[0]
        flags = [*view.figure_flags(), f"--opacity={view.heat_opacity}", f"--at-s={self.time_s}"]
        if self.shared_scale.isChecked():
            flags.append("--shared-scale")
        if self.mode.value == "difference":
            flags.append("--difference")
        return flags

    def _seek(self) -> None:
        covers = [each.cover for each in self.panels]
        is_video = self._resting_s > 0
        self.player.seek(self.time_s if is_video else self.timeline.time_s, *covers)

    def _arrange(self) -> None:
        if not (moment := self.player.moment):
            return
        mode = self.mode.value
        numbers = range(0 if mode == "beside" else 1, len(self.panels))
        maps = [None if each is None else _sized(each, moment.surface) for each in moment.maps]
        shown = [_maps_of_view(mode, maps[0], maps[number]) for number in numbers]
        peaks = [_peak(each) for some in shown for each in some]
        highest, is_shared = max(peaks, default=0), self.shared_scale.isChecked() or len(peaks) < 2
        ends = ("Truth", "Prediction") if mode == "difference" else None
        self.legend.show_scale(highest if is_shared else None, ends)
        rider, riding = moment.covers[0].rider, []
        if rider and self.view_switch.value == "ride":
            riding = [self.views[0].viewpoint.ride_with(rider, moment.time_s or 0)]
        for view, number, some in zip(self.views, numbers, shown, strict=False):
            titles = [self.panels[number].title]
            if mode == "swipe":
                titles.insert(0, self.panels[0].title)
            if not is_shared:
                for place, each in enumerate(some):
                    titles[place] += f" · peak {_peak(each):.1f}×"
            view.show_pixels(moment.frame.pixels, moment.surface)
            view.show_heat(
                *(Heat.of(each, bool(ends), highest if is_shared else None) for each in some)
            )
            view.show_marks([] if self.timeline.time_s is None else moment.marks[number])
            view.show_captions(*titles, *(riding if number == 0 else []))
        self._stage.show_first(len(numbers))


class _Stage(QWidget):
    """Lays the views out in the grid that makes them largest."""

    def __init__(self, views: Sequence[StimulusView]) -> None:
        super().__init__()
        self.setMinimumHeight(200)
        self._views = views
        for view in views:
            view.setParent(self)
        self.show_first(0)

    def show_first(self, count: int) -> None:
        self._count = count
        for number, view in enumerate(self._views):
            view.setVisible(number < count)
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        room_x, room_y = self.width() + GAP_PX, self.height() + GAP_PX
        aspect = self._views[0].aspect
        grids = [(across, -(-self._count // across)) for across in range(1, self._count + 1)]
        across, down = max(
            grids, key=lambda g: min(room_x / g[0], aspect * room_y / g[1]), default=(1, 1)
        )
        height = room_y // down
        width = min(room_x // across, round(aspect * (height - GAP_PX)) + GAP_PX)
        left = (room_x - across * width) // 2
        for number, view in enumerate(self._views):
            line, place = divmod(number, across)
            view.setGeometry(left + place * width, line * height, width - GAP_PX, height - GAP_PX)


def _maps_of_view(mode: str, truth: Array | None, own: Array | None) -> list[Array]:
    if mode == "difference":
        return [] if truth is None or own is None else [own - truth]
    return [each for each in ((truth, own) if mode == "swipe" else (own,)) if each is not None]


def _peak(density: Array) -> float:
    return float(np.abs(density).max())


def _sized(density: Array, surface: Surface) -> Array:
    size_px = surface.size_at(MAP_WIDTH_PX)
    return np.asarray(cv2.resize(density, size_px, interpolation=cv2.INTER_CUBIC))
