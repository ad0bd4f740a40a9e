"""Fetches a medium's frames in the background, with what lies over each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from ....capture.arrays import Array
from ....capture.stimuli.medium import Frame, Medium
from ....capture.stimuli.playback import Reel
from ....capture.surfaces.surface import Surface
from ....model.attention.marks import Mark, Viewer
from ...jobs.background import Paced
from .stimulus_view import WIDEST_PX

WIDEST_VIDEO_PX = 1920


@dataclass(frozen=True, eq=False)
class Cover:
    """A map and marks at any time of a replay, or outside one for None. Asked on a thread."""

    map: Callable[[float | None], Array | None] = lambda _: None
    marks: Callable[[float | None], Sequence[Mark]] = lambda _: ()
    ends: tuple[str, str] | None = None  # if its map is a difference: who is below 0, and who above
    rider: Viewer | None = None  # whom one can ride along with


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame, with a map and marks from each cover."""

    time_s: float | None
    frame: Frame
    surface: Surface
    covers: Sequence[Cover]
    maps: Sequence[Array | None]
    marks: Sequence[Sequence[Mark]]


class MediumPlayer(QObject):
    """Moments that it is too slow for are left out, so that a replay keeps its pace."""

    arrived = Signal()  # `moment` is new

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reel: Reel | None = None
        self.moment: Moment | None = None
        self._source: tuple[Medium | None, bool] = None, False
        self._reader = Paced(self)

    def open(self, medium: Medium | None, *, depth: bool = False) -> None:
        """What is on its way is dropped. The same medium is not decoded anew."""
        self.drop()
        if (medium, depth) != self._source:
            self._source = medium, depth
            width_px = WIDEST_VIDEO_PX if medium and medium.is_moving else WIDEST_PX
            self.reel = Reel(medium, width_px, depth=depth) if medium else None

    def drop(self) -> None:
        self._reader.drop()
        self.moment = None

    def seek(self, time_s: float | None, *covers: Cover, resting_s: float = 0) -> None:
        """Outside a replay, the frame is the one at `resting_s`."""
        if self.reel:
            self._reader.submit(partial(_moment, self.reel, time_s, resting_s, covers), self._take)

    def _take(self, moment: Moment) -> None:
        self.moment = moment
        self.arrived.emit()


def _moment(reel: Reel, time_s: float | None, resting_s: float, covers: Sequence[Cover]) -> Moment:
    return Moment(
        time_s,
        reel.at(resting_s if time_s is None else time_s),
        reel.clip.surface,
        covers,
        [each.map(time_s) for each in covers],
        [each.marks(time_s) for each in covers],
    )
