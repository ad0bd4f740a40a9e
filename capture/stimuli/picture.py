"""Decoding image files in strips, so that memory follows the size asked for, not the file's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Pixels
from ..errors import SalScopeError, reason_of
from .colour import Colours

FORMATS = "JPEG, PNG, TIFF, WebP, AVIF or HEIC"
SUFFIXES = (
    *(".avif", ".heic", ".heif", ".hif", ".jfif", ".jpe"),
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp"),
)
MOST_SIZE_PX = (32768, 16384)
GRAY = 128  # behind transparent pixels, and around a partial panorama
LOADERS = tuple(f"{name}load_source" for name in ("jpeg", "png", "tiff", "webp", "heif"))
SRGB_WITHIN_LEVELS = 2  # makers' sRGB profiles differ by this much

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
        reason = f"it is truncated or damaged, or no {FORMATS} file"
        raise SalScopeError(f"Cannot read the image {path}: {reason}.") from error
    except (OSError, ValueError, EOFError, RuntimeError) as error:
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
    is_hevc: bool
    has_other_profile: bool  # than sRGB's
    colours: Colours | None  # by a HEIC's or an AVIF's tags, if it has no profile

    @classmethod
    def at(cls, path: Path) -> "Picture":
        with reading(path):
            path.open("rb").close()  # for the system's own word on a missing or locked file
            image = _load(path)
            if (loader := image.get("vips-loader")) not in LOADERS:
                raise ValueError(f"it is no {FORMATS} file")
            if image.width * image.height > MOST_SIZE_PX[0] * MOST_SIZE_PX[1]:
                limit = "{}×{}".format(*MOST_SIZE_PX)
                raise ValueError(f"{image.width}×{image.height} pixels are over the limit, {limit}")
            upright, profile = image.autorot(), _field(image, "icc-profile-data", b"")
            return cls(
                path,
                (upright.width, upright.height),
                loader == LOADERS[0],
                image.interpretation == "cmyk",
                _field(image, "orientation", 1),
                _field(image, "xmp-data", b""),
                _field(image, "heif-compression", "") == "hevc",
                bool(profile) and (image.interpretation == "cmyk" or not _is_srgb(profile)),
                _tagged_colours(path) if loader == LOADERS[-1] and not profile else None,
            )

    def scaled(self, width_px: int, height_px: int) -> VipsImage:
        """Upright 8-bit RGB of this size. It decodes when it is used, once and from the top."""
        spare = min(self.size_px[0] / width_px, self.size_px[1] / height_px)
        shrink = max(step for step in (1, 2, 4, 8) if step <= spare or step == 1)
        image = _load(self.path, **({"shrink": shrink} if self.is_jpeg else {}))
        image = _rgb(
            _hevc_pixels(self.path, image) if self.is_hevc else image, self.has_other_profile
        )
        if self.orientation > 4:  # it lies on its side
            width_px, height_px = height_px, width_px
        if (image.width, image.height) != (width_px, height_px):
            image = _resized(image, width_px, height_px)
        image = image if self.orientation == 1 else image.copy_memory().autorot()
        return from_pixels(self.colours.to_srgb(to_pixels(image))) if self.colours else image


def images_under(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
            yield path


def to_pixels(image: VipsImage) -> Pixels:
    """Without the second copy that `numpy()` makes."""
    flat = np.frombuffer(image.write_to_memory(), np.uint8)
    return flat.reshape(image.height, image.width, 3)


def from_pixels(pixels: Pixels) -> VipsImage:
    return _vips().Image.new_from_array(pixels, interpretation="srgb")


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


def _hevc_pixels(path: Path, header: VipsImage) -> VipsImage:
    """libvips's wheels read a HEIC's header, but hold no decoder for it."""
    from pillow_heif import open_heif

    image = from_pixels(np.asarray(open_heif(path)))
    return _with_profile(image, _field(header, "icc-profile-data", b""))


def _tagged_colours(path: Path) -> Colours | None:
    from pillow_heif import open_heif

    tags = open_heif(path).info.get("nclx_profile")
    return (
        Colours.tagged(tags["color_primaries"], tags["transfer_characteristics"]) if tags else None
    )


def _with_profile(image: VipsImage, profile: bytes) -> VipsImage:
    if profile:
        image = image.copy()
        image.set_type(_vips().GValue.blob_type, "icc-profile-data", profile)
    return image


@lru_cache(32)
def _is_srgb(profile: bytes) -> bool:
    """Whether converting would change nothing, so that it need not be done."""
    colours = (np.indices((6, 6, 6)).reshape(3, 6, -1).T * 51).astype(np.uint8)
    image = from_pixels(colours)
    if profile[16:20] == b"GRAY":
        colours, image = colours[..., :1], image[0].copy(interpretation="b-w")
    shown = to_pixels(_rgb(_with_profile(image, profile), converts=True))
    return bool(np.abs(shown.astype(int) - colours).max() <= SRGB_WITHIN_LEVELS)


def _rgb(image: VipsImage, converts: bool) -> VipsImage:
    if image.format not in ("uchar", "ushort"):
        raise ValueError("its pixels are not 8 or 16 bits deep")
    if image.interpretation == "cmyk" and not image.get_typeof("icc-profile-data"):
        paper = 1 - image / (255 if image.format == "uchar" else 65535)  # what no ink covers
        return (paper[:3] * paper[3] * 255).rint().cast("uchar").copy(interpretation="srgb")
    if converts and image.interpretation != "cmyk":  # whose profile `colourspace` applies
        image = image.icc_transform("srgb", embedded=True, intent="relative", depth=8)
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
