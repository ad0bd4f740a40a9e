"""Whether a headset is worn, by its proximity sensor."""

from ..devices.base import Frame

FLICKER_S = 0.5  # a sensor may miss the face for this long while the headset is adjusted


class Wearing:
    """A sensor counts once it has seen a face: one that is broken never does."""

    def __init__(self) -> None:
        self.unworn_s = 0.0  # in all
        self._worn_s: float | None = None  # when it last was
        self._time_s, self._is_off = 0.0, False

    def notices_removal(self, frame: Frame) -> bool:
        """Call it for each frame. It is true once for each time that the headset is taken off."""
        step_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        if frame.is_worn:
            self._worn_s, self._is_off = frame.time_s, False
        if frame.is_worn is not False or self._worn_s is None:
            return False
        self.unworn_s += step_s
        was_off, self._is_off = self._is_off, frame.time_s - self._worn_s > FLICKER_S
        return self._is_off and not was_off
