"""Fetches a clip's frames in the background, for views that show them in step."""

from PySide6.QtCore import QObject, Signal

from ....capture.stimuli.clip import Clip
from ....capture.stimuli.medium import Frame
from ....capture.stimuli.playback import Reel
from ...jobs.background import Newest

WIDEST_PX = 1920


class ClipPlayer(QObject):
    """Frames that it is too slow for are left out, so that a replay keeps its pace."""

    arrived = Signal()  # `frame` is new

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reel: Reel | None = None
        self.frame: Frame | None = None
        self._reader, self._wanted_s = Newest(self), 0.0

    def open(self, clip: Clip | None, *, depth: bool = False) -> None:
        self._reader.drop()
        self.reel, self.frame = Reel(clip, WIDEST_PX, depth=depth) if clip else None, None

    def seek(self, time_s: float) -> None:
        self._wanted_s, reel = time_s, self.reel
        if reel and not self._reader.is_busy:
            self._reader.submit(lambda: reel.at(time_s), lambda frame: self._take(frame, time_s))

    def _take(self, frame: Frame, time_s: float) -> None:
        self.frame = frame
        if self._wanted_s != time_s:
            self.seek(self._wanted_s)
        self.arrived.emit()
