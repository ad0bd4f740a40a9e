"""A source of pictures on a surface. A still is the simplest: it has one frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Pixels
from ..errors import SalScopeError
from ..surfaces.surface import Size, Surface
from .fingerprint import Fingerprint
from .kinds import Kind, kind_with
from .layout import Eye, Layout

SAME_TIME_S = 1e-3  # Matroska rounds time stamps to this


@dataclass(frozen=True, eq=False)
class Frame:
    time_s: float
    pixels: Pixels
    depth_m: Array | None = None  # float32, NaN where it is unknown


@dataclass(frozen=True)
class Medium(ABC):
    """Nothing is read until it is asked for. Time counts from the first frame."""

    path: Path
    is_moving: ClassVar[bool] = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", Path(self.path))  # scripts write text

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def kind(self) -> Kind:
        return kind_with(self.surface.name, self.is_moving)

    @property
    @abstractmethod
    def surface(self) -> Surface: ...

    @property
    def layout(self) -> Layout | None:
        """Where the file's pixels lie on the sphere. A flat picture has none."""
        return None

    @property
    def is_stereo(self) -> bool:
        return bool(self.layout and self.layout.is_stereo)

    @property
    @abstractmethod
    def size_px(self) -> Size:
        """Of the whole surface for one eye, at the file's resolution."""

    @property
    def time_s(self) -> Array:
        """When each frame appears."""
        return np.zeros(1)

    @property
    def duration_s(self) -> float:
        """0 for a still, which shows for as long as a study says."""
        return 0.0

    @property
    def has_depth(self) -> bool:
        return False

    @property
    def files(self) -> list[Path]:
        """All that it is made of."""
        return [self.path]

    @property
    @abstractmethod
    def fingerprint(self) -> Fingerprint:
        """Reads all of it, so it also finds damage."""

    def check(self) -> None:
        """Refuse a damaged or misshapen file."""
        _ = self.fingerprint

    def size_at(self, width_px: int) -> Size:
        return self.surface.size_at(width_px)

    def size_with_diagonal(self, diagonal_px: float) -> Size:
        return self.size_at(max(1, round(diagonal_px * self.size_px[0] / np.hypot(*self.size_px))))

    def frames_at(self, time_s: ArrayLike) -> Array:
        """The number of the frame on show at each of these times."""
        later = np.searchsorted(self.time_s, np.add(time_s, SAME_TIME_S), "right")
        return np.asarray(np.maximum(later - 1, 0))

    def frames(
        self,
        time_s: ArrayLike | None = None,
        size_px: Size | None = None,
        *,
        depth: bool = False,
        eye: Eye = "left",
    ) -> Iterator[Frame]:
        """The frames on show at these times, or all; quickest if the times rise."""
        indices = np.arange(len(self.time_s)) if time_s is None else self.frames_at(time_s)
        return self.frames_numbered(indices.tolist(), size_px or self.size_px, depth, eye)

    def frames_numbered(
        self, numbers: Iterable[int], size_px: Size, depth: bool = False, eye: Eye = "left"
    ) -> Iterator[Frame]:
        """Each number is taken only when its frame is asked for."""
        indices, for_depth, for_colour = tee(numbers, 3)
        depths = self._depths_m(for_depth, size_px) if depth else (None for _ in for_depth)
        pictures = self._pictures(for_colour, size_px, eye)
        for index, pixels, depth_m in zip(indices, pictures, depths, strict=False):
            yield Frame(float(self.time_s[index]), pixels, depth_m)

    def pixels(self, width_px: int, eye: Eye = "left", time_s: float = 0) -> Pixels:
        """Upright RGB in the surface's shape, gray where the file shows nothing."""
        return next(self.frames([time_s], self.size_at(width_px), eye=eye)).pixels

    @abstractmethod
    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]: ...

    def _depths_m(self, indices: Iterable[int], size_px: Size) -> Iterator[Array]:
        raise SalScopeError(
            f"{self.name} has no depth, and this model needs it. Put 16-bit depth beside a clip's "
            "colour (see docs/video.md), or choose a model without depth."
        )
