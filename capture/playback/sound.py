"""A soundtrack on its way to the sound card. While it plays, it is the clock."""

from collections import deque
from math import inf
from statistics import median

import numpy as np

from ..arrays import Array
from ..errors import SalScopeError
from .read_ahead import ReadAhead
from .soundtrack import Soundtrack, Vector
from .speaker import Speaker

BLOCKS_AHEAD = 100  # about two seconds
CLOCK_READINGS = 9
PATIENCE_S = 3.0  # with a sound card that asks for nothing


class Sound:
    def __init__(self, track: Soundtrack, speaker: Speaker) -> None:
        self.track, self._speaker = track, speaker
        self.blocks = ReadAhead(track.blocks(speaker.rate_hz), BLOCKS_AHEAD)
        self.right: Vector = (1.0, 0.0, 0.0)  # where the right ear points
        self.gaps = 0  # how often the sound card ran dry
        self._last_right: Vector | None = None
        self._rest: Array = np.empty((0, 2))  # of the block that is under way
        self._played = 0
        self._starts_s: deque[float] = deque(maxlen=CLOCK_READINGS)
        self._start_s = inf  # when its first sample is heard
        self._asked_s: float | None = None

    def position_s(self, at_s: float) -> float:
        """The moment of the video that is heard then; negative before any. Asking starts it."""
        if self._asked_s is None:
            self._asked_s, self._speaker.source = at_s, self._fill
        if failure := self.blocks.failure:
            raise failure
        if self._speaker.has_failed or at_s - self._asked_s > PATIENCE_S:
            raise SalScopeError(
                "The sound device has stopped. Finished trials are safe. "
                "Connect it again, then record to go on from here."
            )
        return min(at_s - self._start_s, self._played / self._speaker.rate_hz)

    def stop(self) -> None:
        if self._asked_s is not None and self._speaker.source == self._fill:
            self._speaker.source = None
        self.blocks.stop()

    def _fill(self, out: Array, heard_s: float, ran_dry: bool) -> None:
        """On the sound card's thread. After the track's end, silence keeps the clock going."""
        is_finished, parts, count = self.blocks.is_finished, [], 0
        while count < len(out) and (len(self._rest) or self.blocks.ready):
            block = self._rest if len(self._rest) else self.blocks.take()
            part, self._rest = np.split(block, [len(out) - count])
            parts.append(part)
            count += len(part)
        if parts:
            out[:count] = self._turned(np.concatenate(parts))
        self._starts_s.append(heard_s - self._played / self._speaker.rate_hz)
        self._start_s, self._asked_s = median(self._starts_s), heard_s
        self.gaps += bool(self._played and ran_dry) or (count < len(out) and not is_finished)
        self._played += len(out) if is_finished else count

    def _turned(self, samples: Array) -> Array:
        """Fades from where the head was to where it is: a jump would click."""
        right = self.right
        before, after = (self.track.to_ears(samples, r) for r in (self._last_right or right, right))
        self._last_right = right
        return np.asarray(before + (after - before) * np.linspace(0, 1, len(samples))[:, None])
