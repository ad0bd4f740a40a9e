"""Stimuli as pictures to look at: a clip at any moment, in colour or as depth."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Array, Pixels
from .medium import Frame, Medium

SKIP_WITHIN_FRAMES = 60  # further ahead, starting anew is quicker
UNKNOWN_DEPTH_RGB = (20, 50, 90)


class Reel:
    """Quickest while time moves on. For one thread at a time."""

    def __init__(self, clip: Medium, most_width_px: int, *, depth: bool = False) -> None:
        self.clip, self._most_width_px, self._shows_depth = clip, most_width_px, depth
        self._frames: Iterator[Frame] | None = None
        self._index = 0
        self._wanted: list[int] = []  # the number of the next frame: none between is converted

    def at(self, time_s: float) -> Frame:
        """The frame on show then. As depth, near is bright and what is unknown is blue."""
        clip, index = self.clip, int(self.clip.frames_at(time_s))
        frames, self._frames = self._frames, None  # after an error, start anew
        if frames is None or not 0 <= index - self._index <= SKIP_WITHIN_FRAMES:
            size_px = clip.size_at(_width_px(clip, self._most_width_px))
            numbers = iter(self._wanted.pop, -1)
            frames, self._index = clip.frames_numbered(numbers, size_px, self._shows_depth), -1
        if index != self._index:
            self._wanted.append(index)
            self._frame = next(frames)
        self._frames, self._index, frame = frames, index, self._frame
        if frame.depth_m is None:
            return frame
        return Frame(frame.time_s, _shaded(frame.depth_m, self.depth_range_m))

    @cached_property
    def depth_range_m(self) -> tuple[float, float]:
        """One for the whole clip, so that a distance keeps its shade."""
        clip = self.clip
        frames = clip.frames(np.linspace(0, clip.duration_s, 5), clip.size_at(64), depth=True)
        depths_m = np.array([frame.depth_m for frame in frames])
        known_m = depths_m[~np.isnan(depths_m)]
        near_m, far_m = np.percentile(known_m, [1, 99]) if len(known_m) else (1, 1)
        return float(near_m), float(max(far_m, 1.1 * near_m))


def still(medium: Medium, most_width_px: int, time_s: float | None = None) -> Pixels:
    """One frame: the middle one, unless a time is given."""
    time_s = medium.duration_s / 2 if time_s is None else time_s
    return medium.pixels(_width_px(medium, most_width_px), time_s=time_s)


def _width_px(medium: Medium, most_width_px: int) -> int:
    return min(max(2, medium.size_px[0] // 2 * 2), most_width_px)


def _shaded(depth_m: Array, range_m: tuple[float, float]) -> Pixels:
    grays = np.interp(np.log(depth_m), np.log(range_m), (255, 30))[..., None]
    return np.where(np.isnan(grays), UNKNOWN_DEPTH_RGB, grays).astype(np.uint8)
