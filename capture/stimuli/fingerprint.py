"""Knowing a picture again after it was renamed, resized, re-encoded or cut."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from PIL import Image

from ..arrays import Array, Pixels
from .timeline import brightness, overlap, passes_through

FINGERPRINT_WIDTH_PX = 64
SHAPE = (FINGERPRINT_WIDTH_PX // 2, FINGERPRINT_WIDTH_PX, 3)
OUTLINE_BYTES = 8 * 4 * 3
TOLERANCE_RANGE = (6, 16)  # in levels of 255, from a featureless picture to a vivid one
EDGE_ALLOWANCE = 0.15  # of the local contrast: resampling errs most at edges


@dataclass(frozen=True)
class Fingerprint:
    """A 64×32 RGB thumbnail and a video's timeline, as bytes."""

    data: bytes
    timeline: bytes = b""

    @classmethod
    def of(cls, pixels: Pixels, timeline: bytes = b"") -> "Fingerprint":
        size_px = (SHAPE[1], SHAPE[0])
        thumbnail = Image.fromarray(pixels).resize(size_px, Image.Resampling.BILINEAR)
        return cls(thumbnail.tobytes(), timeline)

    def is_among(self, others: Iterable["Fingerprint"]) -> bool:
        """Whether one of the others shows the same picture."""
        return self.find_in(others) is not None

    def is_seen_in(self, others: Iterable["Fingerprint"]) -> bool:
        """Like `is_among`, but a still and a video that has it as a frame count too."""
        others = list(others)
        pairs = ((self, other) if self.timeline else (other, self) for other in others)
        return self.is_among(others) or any(
            passes_through(video.timeline, still._brightness)
            for video, still in pairs
            if video.timeline and not still.timeline
        )

    def find_in(self, others: Iterable["Fingerprint"]) -> int | None:
        """The place of the first that shows the same picture."""
        others = list(others)
        mine = np.frombuffer(self._outline, np.uint8).astype(np.int16)
        theirs = np.frombuffer(b"".join(other._outline for other in others), np.uint8)
        apart = np.abs(theirs.reshape(-1, len(mine)) - mine).max(axis=1)
        alike = np.flatnonzero(apart <= TOLERANCE_RANGE[1]).tolist()
        same = (at for at in alike if self._matches(others[at], apart[at]))
        videos = enumerate(others) if self.timeline else ()
        cuts = (at for at, other in videos if overlap(self.timeline, other.timeline))
        return next(chain(same, cuts), None)

    def summary(self) -> "Fingerprint":
        """Just 8×4 mean colours: no picture, so it may be published, but blind to small things."""
        return Fingerprint(self._outline, self.timeline)

    def _matches(self, other: "Fingerprint", outlines_apart: int) -> bool:
        if OUTLINE_BYTES in (len(self.data), len(other.data)):
            return outlines_apart <= TOLERANCE_RANGE[0]
        # A bound on each cell, not on their mean, keeps apart scenes that share a backdrop.
        tolerance = np.minimum(self._tolerance, other._tolerance)
        return bool((np.abs(self._cells() - other._cells()) <= tolerance).all())

    def _cells(self) -> Array:
        return np.frombuffer(self.data, np.uint8).reshape(SHAPE).astype(np.int16)

    @cached_property
    def _outline(self) -> bytes:
        """8×4 mean colours, which rule out most other pictures at once."""
        if len(self.data) == OUTLINE_BYTES:
            return self.data
        blocks = self._cells().reshape(4, SHAPE[0] // 4, 8, SHAPE[1] // 8, 3)
        return bytes(blocks.mean(axis=(1, 3)).astype(np.uint8).tobytes())

    @cached_property
    def _brightness(self) -> Array:
        return brightness(np.frombuffer(self._outline, np.uint8).reshape(4, 8, 3)) + 0.5

    @cached_property
    def _tolerance(self) -> Array:
        padded = np.pad(self._cells(), ((1, 1), (1, 1), (0, 0)), mode="edge")
        height, width, _ = SHAPE
        around = [padded[y : y + height, x : x + width] for y, x in np.ndindex(3, 3)]
        contrast = np.ptp(around, axis=0).max(axis=-1, keepdims=True)
        base = min(TOLERANCE_RANGE[0] + 0.25 * contrast.max(), TOLERANCE_RANGE[1])
        return np.asarray(base + EDGE_ALLOWANCE * contrast, np.uint8)
