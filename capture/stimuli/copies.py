"""New files made of an image: fitted to the sphere, or free of metadata."""

import re
from pathlib import Path

from .layout import FIT_LAYOUTS, FRONT_HALF, STEREO_XMP, Eye, Fit, stated_layout
from .panorama import Panorama, on_sphere
from .photo import Photo
from .picture import GRAY, Picture, VipsImage, reading, save

_JPEG_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # those with a length, and the end
_JPEG_METADATA = {*range(0xE0, 0xF0), 0xFE} - {0xEE}  # Adobe's segment names the colour space


def fitted(panorama: Panorama, fit: Fit | None, folder: Path) -> Panorama:
    """The panorama itself or, if its shape needs `fit`, a copy in `folder` that does not."""
    picture = panorama.picture
    with reading(panorama.path):
        if fit is None:
            return panorama
        layout = FIT_LAYOUTS.get(fit)
        is_half = bool(layout and layout.width == FRONT_HALF.width)  # which is often 2:1 too
        if stated_layout(picture.size_px, picture.xmp) and (panorama.is_tagged or not is_half):
            return panorama
        is_stereo = bool(layout and layout.is_stereo)
        return Panorama(_saved(_fit(picture, fit), picture, folder / panorama.name, is_stereo))


def without_bars(panorama: Panorama, bar_share: float, folder: Path) -> Panorama:
    """A letterboxed frame's picture, cut out and scaled to 2:1."""
    width = panorama.picture.size_px[0]
    framed_px = round(width // 2 / (1 - 2 * bar_share))
    with reading(panorama.path):
        frame = panorama.picture.scaled(width, framed_px)
        picture = frame.gravity("centre", width, width // 2)
        return Panorama(_saved(picture, panorama.picture, folder / panorama.name))


def anonymous_copy(still: Panorama | Photo, folder: Path, name: str) -> Path:
    """The same pixels, upright and whole, without the camera's, place's or author's metadata."""
    picture, layout = still.picture, still.layout
    with reading(still.path):
        if layout and not layout.is_stereo and layout != stated_layout(picture.size_px, b""):
            size_px = still.size_at(still.size_px[0] // 2 * 2)
            return _saved(on_sphere(picture, layout, size_px, "left"), picture, folder / name)
        if still.is_stereo or picture.is_cmyk or not picture.is_jpeg or picture.orientation != 1:
            return _saved(picture.scaled(*picture.size_px), picture, folder / name, still.is_stereo)
        data = _without_metadata(still.path.read_bytes())
    (path := folder / f"{name}.jpg").write_bytes(data)
    return path


def _fit(picture: Picture, fit: Fit) -> VipsImage:
    width, height = picture.size_px
    if fit == "pad":
        half_px = max((width + 1) // 2, height)
        whole = picture.scaled(width, height)
        return whole.gravity("centre", 2 * half_px, half_px, background=GRAY)
    layout = FIT_LAYOUTS[fit]
    half_px = max(1, int(width / layout.tiles[0] / layout.width) // 2)
    eyes: tuple[Eye, Eye] = ("left", "right")
    left, right = (on_sphere(picture, layout, (2 * half_px, half_px), eye) for eye in eyes)
    return left.join(right, "vertical") if layout.is_stereo else left


def _saved(image: VipsImage, source: Picture, stem: Path, is_stereo: bool = False) -> Path:
    path = Path(f"{stem}.jpg" if source.is_jpeg else f"{stem}.png")
    save(image, path, STEREO_XMP if is_stereo else b"")
    return path


def _without_metadata(jpeg: bytes) -> bytes:
    """Drop those segments, and all that follows the image, without compressing it again."""
    kept, start, position = [], 0, 2
    while (marker := _JPEG_MARKER.search(jpeg, position)) and marker[1] != b"\xd9":
        position = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        if marker[1][0] in _JPEG_METADATA:
            kept.append(jpeg[start : marker.start()])
            start = position
    return b"".join([*kept, jpeg[start : marker.end() if marker else None]])
