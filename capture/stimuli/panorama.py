"""The one loader of 360° images, so that headset, overlay and model see the same pixels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from ..arrays import Pixels
from ..errors import SalScopeError, listed
from .fingerprint import FINGERPRINT_WIDTH_PX, Fingerprint
from .layout import Layout, has_aspect, stated_layout
from .picture import GRAY, Picture, VipsImage, reading, to_pixels

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
STEREO_MISMATCH = 0.3  # of a half's variance; unrelated halves differ by 2

Eye = Literal["left", "right"]


@dataclass(frozen=True)
class Panorama:
    """An equirectangular image file. Nothing is read until it is asked for."""

    path: Path

    def __post_init__(self) -> None:
        if isinstance(self.path, str):  # as scripts write it
            object.__setattr__(self, "path", Path(self.path))

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def picture(self) -> Picture:
        return Picture.at(self.path)

    @cached_property
    def layout(self) -> Layout:
        with reading(self.path):
            if layout := stated_layout(self.picture.size_px, self.picture.xmp):
                return layout
            if has_aspect(self.picture.size_px, 1) and self._has_twin_halves():
                return Layout(is_stereo=True)
        raise SalScopeError(
            "{} is {}×{}, but a whole panorama is twice as wide as it is high. Pad or crop it, or "
            "say how it lies on the sphere when you add it to a study: "
            "--fit pad, stretch, top-bottom or side-by-side.".format(
                self.path, *self.picture.size_px
            )
        )

    @property
    def is_stereo(self) -> bool:
        return self.layout.is_stereo

    @property
    def size_px(self) -> tuple[int, int]:
        """Width and height of the whole sphere for one eye, at the file's resolution."""
        (width, height), layout = self.picture.size_px, self.layout
        return round(width / layout.width), round(height / layout.height / (1 + layout.is_stereo))

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """Reads the whole file, so it also finds a truncated one."""
        if self.is_stereo:
            self.pixels(FINGERPRINT_WIDTH_PX, "right")
        return Fingerprint.of(self.pixels(min(8 * FINGERPRINT_WIDTH_PX, max(self.size_px[0], 2))))

    def check(self) -> None:
        """Refuse a damaged or misshapen file."""
        _ = self.fingerprint

    def pixels(self, width_px: int, eye: Eye = "left") -> Pixels:
        """Upright RGB at `width_px` × `width_px`/2, gray where the image shows nothing."""
        with reading(self.path):
            return to_pixels(self.sphere(width_px, eye))

    def sphere(self, width_px: int, eye: Eye = "left") -> VipsImage:
        """`pixels`, not yet decoded."""
        layout, height_px = self.layout, width_px // 2
        if layout.is_stereo:
            both = self.picture.scaled(width_px, 2 * height_px)
            return both.crop(0, height_px * (eye == "right"), width_px, height_px)
        part = self.picture.scaled(
            max(1, round(layout.width * width_px)), max(1, round(layout.height * height_px))
        )
        if layout == Layout():
            return part
        top_px = min(round(layout.top * height_px), height_px - part.height)
        whole = part.embed(0, top_px, width_px, height_px, background=GRAY)
        return whole.wrap(x=round(layout.left * width_px), y=0)

    def _has_twin_halves(self) -> bool:
        """Whether the top and bottom halves show one scene, as two eyes would."""
        top, bottom = to_pixels(self.picture.scaled(64, 64)).reshape(2, 32, 64, 3).astype(float)
        return bool(np.mean((top - bottom) ** 2) < STEREO_MISMATCH * top.var(axis=(0, 1)).mean())


def require_own_names(named: Sequence[tuple[str, Path]]) -> None:
    uses = Counter(name.casefold() for name, _ in named)
    if clashes := [path for name, path in named if uses[name.casefold()] > 1]:
        raise SalScopeError(f"Each stimulus needs a name of its own. Rename {listed(clashes)}.")


def images_under(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
            yield path
