"""Decoding image files in strips, so that memory follows the size asked for, not the file's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Pixels
from ..errors import SalScopeError, reason_of

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
MOST_SIZE_PX = (32768, 16384)
GRAY = 128  # behind transparent pixels, and around a partial panorama
LOADERS = ("jpegload_source", "pngload_source", "tiffload_source", "webpload_source")

VipsImage = Any


@cache
def _vips() -> Any:
    """Loaded on first use, as most commands decode nothing."""
    import pyvips

    pyvips.cache_set_max(0)  # it would keep files open, and miss that one has changed
    pyvips.block_untrusted_set(True)
    return pyvips


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Word whatever is wrong with an image file."""
    try:
        yield
    except _vips().Error as error:
        reason = "it is truncated or damaged, or no JPEG, PNG, TIFF or WebP file"
        raise SalScopeError(f"Cannot read the image {path}: {reason}.") from error
    except (OSError, ValueError) as error:
        raise SalScopeError(f"Cannot read the image {path}: {reason_of(error)}.") from error


@dataclass(frozen=True)
class Picture:
    """An image file of any shape, as its header describes it."""

    path: Path
    size_px: tuple[int, int]  # upright
    is_jpeg: bool
    is_cmyk: bool
    orientation: int  # EXIF's; 1 is upright
    xmp: bytes

    @classmethod
    def at(cls, path: Path) -> "Picture":
        with reading(path):
            path.open("rb").close()  # for the system's own word on a missing or locked file
            image = _load(path)
            if (loader := image.get("vips-loader")) not in LOADERS:
                raise ValueError("it is no JPEG, PNG, TIFF or WebP file")
            if image.width * image.height > MOST_SIZE_PX[0] * MOST_SIZE_PX[1]:
                limit = "{}×{}".format(*MOST_SIZE_PX)
                raise ValueError(f"{image.width}×{image.height} pixels are over the limit, {limit}")
            upright = image.autorot()
            return cls(
                path,
                (upright.width, upright.height),
                loader == LOADERS[0],
                image.interpretation == "cmyk",
                _field(image, "orientation", 1),
                _field(image, "xmp-data", b""),
            )

    def scaled(self, width_px: int, height_px: int) -> VipsImage:
        """Upright 8-bit RGB of this size. It decodes when it is used, once and from the top."""
        spare = min(self.size_px[0] / width_px, self.size_px[1] / height_px)
        shrink = max(step for step in (1, 2, 4, 8) if step <= spare or step == 1)
        image = _rgb(_load(self.path, **({"shrink": shrink} if self.is_jpeg else {})))
        if self.orientation > 4:  # it lies on its side
            width_px, height_px = height_px, width_px
        if (image.width, image.height) != (width_px, height_px):
            image = _resized(image, width_px, height_px)
        return image if self.orientation == 1 else image.copy_memory().autorot()


def images_under(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
            yield path


def to_pixels(image: VipsImage) -> Pixels:
    """Without the second copy that `numpy()` makes."""
    flat = np.frombuffer(image.write_to_memory(), np.uint8)
    return flat.reshape(image.height, image.width, 3)


def save(image: VipsImage, path: Path, xmp: bytes = b"") -> None:
    """As JPEG or PNG, by the suffix, with no metadata but `xmp`."""
    if xmp:
        image = image.copy()
        image.set_type(_vips().GValue.blob_type, "xmp-data", xmp)
    options = {"Q": 95} if path.suffix == ".jpg" else {"compression": 3}
    target = _vips().Target.new_to_file(str(path))
    image.write_to_target(target, path.suffix, keep="xmp" if xmp else "none", **options)


def _load(path: Path, **options: int) -> VipsImage:
    source = _vips().Source.new_from_file(str(path))  # a name would be searched for [options]
    return _vips().Image.new_from_source(
        source, "", access="sequential", fail_on="error", **options
    )


def _field(image: VipsImage, name: str, default: Any) -> Any:
    return image.get(name) if image.get_typeof(name) else default


def _rgb(image: VipsImage) -> VipsImage:
    if image.format not in ("uchar", "ushort"):
        raise ValueError("its pixels are not 8 or 16 bits deep")
    if image.interpretation == "cmyk" and not image.get_typeof("icc-profile-data"):
        paper = 1 - image / (255 if image.format == "uchar" else 65535)  # what no ink covers
        return (paper[:3] * paper[3] * 255).rint().cast("uchar").copy(interpretation="srgb")
    image = image.colourspace("srgb")
    return image[:4].flatten(background=GRAY) if image.bands > 3 else image


def _resized(image: VipsImage, width_px: int, height_px: int) -> VipsImage:
    scales = width_px / image.width, height_px / image.height
    if max(scales) <= 1:
        return image.resize(scales[0], vscale=scales[1], kernel="cubic")
    # When it enlarges, `resize` moves the picture by half a pixel.
    image = image.resize(min(scales[0], 1), vscale=min(scales[1], 1), kernel="cubic")
    across, down = width_px / image.width, height_px / image.height
    return image.affine(
        [across, 0, 0, down],
        interpolate=_vips().Interpolate.new("bicubic"),
        idx=0.5,
        idy=0.5,
        odx=-0.5,
        ody=-0.5,
        oarea=[0, 0, width_px, height_px],
        extend="copy",
    )
