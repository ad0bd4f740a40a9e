"""The one loader of 360° images, so that headset, overlay and model see the same pixels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from ..arrays import Pixels
from ..errors import SalScopeError, listed
from ..surfaces.sphere import SPHERE, Sphere
from ..surfaces.surface import Size
from .fingerprint import FINGERPRINT_WIDTH_PX, Fingerprint
from .layout import FITS, Eye, Layout, has_aspect, is_tagged, stated_layout, stated_tilt_deg
from .lookalikes import Look, look_of
from .medium import Medium
from .picture import GRAY, Picture, VipsImage, from_pixels, reading, to_pixels
from .warping import MOST_WIDTH_PX, strips_of, warped

STEREO_MISMATCH = 0.3  # of a half's variance; unrelated halves differ by 2
FIT_ADVICE = f"--fit {listed(FITS)}"


@dataclass(frozen=True)
class Panorama(Medium):
    """An equirectangular image file, levelled by its tags."""

    is_settled: bool = False  # in a study: neither its tilt nor its content changes how it lies

    @cached_property
    def picture(self) -> Picture:
        return Picture.at(self.path)

    @property
    def surface(self) -> Sphere:
        return SPHERE

    @property
    def is_tagged(self) -> bool:
        """Whether its metadata says that it shows the sphere."""
        return is_tagged(self.picture.xmp)

    @property
    def is_recognised(self) -> bool:
        """Whether its metadata or its shape does."""
        return self.is_tagged or self._layout is not None

    @property
    def layout(self) -> Layout:
        if self._layout:
            return self._layout
        raise SalScopeError(
            "{} is {}×{}, but a whole panorama is twice as wide as it is high. Pad or crop it, or "
            "say how it lies on the sphere when you add it to a study: {}.".format(
                self.path, *self.picture.size_px, FIT_ADVICE
            )
        )

    @property
    def size_px(self) -> Size:
        (width, height), layout = self.picture.size_px, self.layout
        return round(width / layout.width), round(height / layout.height / layout.tiles[1])

    @property
    def fingerprint(self) -> Fingerprint:
        return self._survey[0]

    @property
    def look(self) -> Look:
        """What its content suggests."""
        return self._survey[1]

    def sphere(self, size_px: Size, eye: Eye = "left") -> VipsImage:
        """Its picture, not yet decoded."""
        return on_sphere(self.picture, self.layout, size_px, eye)

    def _pictures(self, indices: Iterable[int], size_px: Size, eye: Eye) -> Iterator[Pixels]:
        with reading(self.path):
            return repeat(to_pixels(self.sphere(size_px, eye)))

    @cached_property
    def _survey(self) -> tuple[Fingerprint, Look]:
        """Both from one decoding."""
        if self.is_stereo:
            self.pixels(FINGERPRINT_WIDTH_PX, "right")
        pixels = self.pixels(min(8 * FINGERPRINT_WIDTH_PX, max(self.size_px[0], 2)))
        return Fingerprint.of(pixels), look_of(pixels)

    @cached_property
    def _layout(self) -> Layout | None:
        with reading(self.path):
            layout = stated_layout(self.picture.size_px, self.picture.xmp)
            if not layout and has_aspect(self.picture.size_px, 1) and self._has_twin_halves():
                layout = Layout(stereo="top-bottom")
            if layout and not self.is_settled:
                return layout.tilted(*stated_tilt_deg(self.picture.xmp))
        return layout

    def _has_twin_halves(self) -> bool:
        """Whether the top and bottom halves show one scene, as two eyes would."""
        top, bottom = to_pixels(self.picture.scaled(64, 64)).reshape(2, 32, 64, 3).astype(float)
        return bool(np.mean((top - bottom) ** 2) < STEREO_MISMATCH * top.var(axis=(0, 1)).mean())


def on_sphere(picture: Picture, layout: Layout, size_px: Size, eye: Eye) -> VipsImage:
    """One eye's whole equirectangular image."""
    return levelled(_placed(picture, layout, size_px, eye), layout)


def levelled(whole: VipsImage, layout: Layout) -> VipsImage:
    """An image of the whole sphere, with the layout's tilt and lenses undone."""
    if not layout.is_warped:
        return whole
    if whole.width > MOST_WIDTH_PX:
        raise ValueError(f"it cannot be levelled at over {MOST_WIDTH_PX} pixels across")
    return from_pixels(warped(to_pixels(whole), strips_of(layout, (whole.width, whole.height))))


def _placed(picture: Picture, layout: Layout, size_px: Size, eye: Eye) -> VipsImage:
    left, top, width, height = layout.box_px(size_px)
    (across, down), (column, row) = layout.tiles, layout.tile_of(eye)
    part = picture.scaled(across * width, down * height)
    if layout.is_stereo:
        part = part.crop(column * width, row * height, width, height)
    if (width, height) == size_px and not left:
        return part
    return part.embed(0, top, *size_px, background=GRAY).wrap(x=left, y=0)
