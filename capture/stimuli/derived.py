"""One medium seen as another kind, so that a model of that kind can look at it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ..arrays import Array, Pixels
from ..geometry.viewports import Viewports
from ..surfaces.plane import Plane
from ..surfaces.surface import Size, Surface
from .fingerprint import Fingerprint
from .layout import Eye
from .medium import Medium

VIEW_PX = 288
VIEWED_WIDTH_PX = 1024  # of the sphere's picture that views are cut from


@dataclass(frozen=True)
class _Derived(Medium):
    source: Medium

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def surface(self) -> Surface:
        return self.source.surface

    @property
    def size_px(self) -> Size:
        return self.source.size_px

    @property
    def fingerprint(self) -> Fingerprint:
        return self.source.fingerprint


@dataclass(frozen=True)
class Snapshot(_Derived):
    """A video's frame, as a still."""

    at_s: float

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        return repeat(next(self.source.frames([self.at_s], size_px, eye=eye)).pixels)


@dataclass(frozen=True)
class Held(_Derived):
    """A still, as a video in which nothing moves."""

    lasting_s: float
    is_moving = True

    @property
    def duration_s(self) -> float:
        return self.lasting_s

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        return repeat(next(self.source.frames(None, size_px, eye=eye)).pixels)


@dataclass(frozen=True)
class View(_Derived):
    """What a headset shows of a sphere in one direction, as a flat picture."""

    centre_deg: tuple[float, float]

    @property
    def is_moving(self) -> bool:  # type: ignore[override]
        return self.source.is_moving

    @property
    def surface(self) -> Surface:
        return Plane(self.size_px)

    @property
    def size_px(self) -> Size:
        return VIEW_PX, VIEW_PX

    @property
    def time_s(self) -> Array:
        return self.source.time_s

    @property
    def duration_s(self) -> float:
        return self.source.duration_s

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        import cv2

        whole_px = self.source.size_at(VIEWED_WIDTH_PX)
        for frame in self.source.frames(self.time_s[list(indices)], whole_px, eye=eye):
            (view,) = Viewports(frame.pixels, VIEW_PX).at(np.array(self.centre_deg))
            yield np.asarray(cv2.resize(view, size_px, interpolation=cv2.INTER_AREA), np.uint8)
