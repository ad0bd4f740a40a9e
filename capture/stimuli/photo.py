"""A flat still."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from ..arrays import Pixels
from ..surfaces.plane import Plane
from ..surfaces.surface import Size
from .fingerprint import FINGERPRINT_WIDTH_PX, Fingerprint
from .layout import Eye
from .medium import Medium
from .picture import Picture, reading, to_pixels


@dataclass(frozen=True)
class Photo(Medium):
    @cached_property
    def picture(self) -> Picture:
        return Picture.at(self.path)

    @property
    def surface(self) -> Plane:
        return Plane(self.size_px)

    @property
    def size_px(self) -> Size:
        return self.picture.size_px

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self.pixels(min(4 * FINGERPRINT_WIDTH_PX, self.size_px[0])))

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        with reading(self.path):
            return repeat(to_pixels(self.picture.scaled(*size_px)))
