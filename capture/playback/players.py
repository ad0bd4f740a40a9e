"""A player hands the frame loop the picture that is due, and never makes it wait."""

from bisect import bisect_left, bisect_right
from typing import Any

from ..stimuli.clip import Clip
from ..study.channels import LATE_S
from .decoding import decode
from .planes import Planes
from .read_ahead import ReadAhead
from .sound import Sound
from .soundtrack import Vector

AHEAD_BYTES = 300_000_000
AHEAD_FRAMES = (4, 24)  # at least, and at most


class Player:
    """Of a still, which is the simplest. Each is good for one showing."""

    late_frames = 0

    def __init__(self, picture: Planes, duration_s: float) -> None:
        self.picture, self.duration_s = picture, duration_s

    def position_s(self, at_s: float, onset_s: float) -> float:
        """How far it has played by then. Until this is 0, the picture has to wait."""
        return at_s - onset_s

    def advance(self, position_s: float) -> None:
        """Make `picture` the one that is due, or the newest that there is."""

    def confirm(self, at_s: float, onset_s: float) -> tuple[float, int, float] | None:
        """Say that `picture` has lit up. Returns a row of the `frames` channel, if it is new."""
        return None

    def turn(self, right: Vector) -> None:
        """Say where the right ear points."""

    def details(self) -> dict[str, Any]:
        """What the trial stores of how it played."""
        return {}

    def stop(self) -> None:
        """At once."""

    def close(self) -> None:
        """Stop, and wait until its files are free."""


class VideoPlayer(Player):
    """Frames follow the sound, if there is any. Those that are decoded too late are left out."""

    def __init__(
        self,
        clip: Clip,
        most_side_px: int,
        sound: Sound | None = None,
        *,
        lighter_copy: Clip | None = None,
        real_time: bool = True,
    ) -> None:
        """Waits until the decoders are ahead. Unless in `real_time`, so does each frame."""
        frames = decode(lighter_copy or clip, most_side_px)
        super().__init__(next(frames), clip.duration_s)
        self._times_s: list[float] = clip.time_s.tolist()
        self._sound, self._is_real_time, self._is_copy = sound, real_time, bool(lighter_copy)
        self._lit, self._position_s = -1, 0.0
        fewest, most = AHEAD_FRAMES
        ahead = max(fewest, min(AHEAD_BYTES // self.picture.size_bytes, most))
        self._frames = ReadAhead(frames, ahead)
        self._frames.fill()
        if sound:
            sound.blocks.fill()

    def position_s(self, at_s: float, onset_s: float) -> float:
        return self._sound.position_s(at_s) if self._sound else at_s - onset_s

    def advance(self, position_s: float) -> None:
        frames, due = self._frames, bisect_right(self._times_s, position_s) - 1
        while self.picture.number < due:
            if not (frames.ready or self._is_real_time):
                frames.fill()
            if not frames.ready or frames.ready[0].number > due:
                break
            self.picture = frames.take()
        if frames.failure:
            raise frames.failure

    def confirm(self, at_s: float, onset_s: float) -> tuple[float, int, float] | None:
        number, self._position_s = self.picture.number, self.position_s(at_s, onset_s)
        if number == self._lit:
            return None
        self.late_frames += self._overdue(number + 1)
        self._lit = number
        return at_s - onset_s, number, self._times_s[number]

    def turn(self, right: Vector) -> None:
        if self._sound:
            self._sound.right = right

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {
            "late_frames": self.late_frames + self._overdue(len(self._times_s)),
            "lighter_copy": self._is_copy,
        }
        if self._sound:
            details |= {"sound": self._sound.track.name, "sound_gaps": self._sound.gaps}
        return details

    def stop(self) -> None:
        self._frames.stop()
        if self._sound:
            self._sound.stop()

    def close(self) -> None:
        self.stop()
        self._frames.join()
        if self._sound:
            self._sound.blocks.join()

    def _overdue(self, end: int) -> int:
        """How many frames before `end` have waited for too long since the last one lit up."""
        overdue = bisect_left(self._times_s, self._position_s - LATE_S)
        return max(0, min(overdue, end) - self._lit - 1)
