"""New files made of an image: fitted to the sphere, or free of metadata."""

import re
from functools import partial
from pathlib import Path

from .layout import FIT_LAYOUTS, STEREO_XMP, Fit, Layout, stated_layout, stated_tilt_deg
from .lookalikes import layout_by_look
from .panorama import Panorama, levelled, on_sphere
from .photo import Photo
from .picture import GRAY, Picture, VipsImage, reading, save

_JPEG_MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # those with a length, and the end
_JPEG_METADATA = {*range(0xE0, 0xF0), 0xFE} - {0xEE}  # Adobe's segment names the colour space


def fitted(panorama: Panorama, fit: Fit | None, folder: Path) -> Panorama:
    """The panorama itself or, if it must be fitted or levelled, such a copy in `folder`."""
    picture = panorama.picture
    with reading(panorama.path):
        if fit == "pad" and not stated_layout(picture.size_px, picture.xmp):
            layout = Layout().tilted(*stated_tilt_deg(picture.xmp))
            image = levelled(_padded(picture), layout)
        else:
            told = _unstated_layout(panorama, fit)
            layout = told.tilted(*stated_tilt_deg(picture.xmp)) if told else panorama.layout
            if not (told or layout.is_warped):
                return panorama
            image = _both_eyes(picture, layout)
        copy = _saved(image, picture, folder / panorama.name, layout.is_stereo)
    return Panorama(copy, is_settled=True)


def without_bars(panorama: Panorama, bar_share: float, folder: Path) -> Panorama:
    """A letterboxed frame's picture, cut out and scaled to 2:1."""
    width = panorama.picture.size_px[0]
    framed_px = round(width // 2 / (1 - 2 * bar_share))
    with reading(panorama.path):
        frame = panorama.picture.scaled(width, framed_px)
        picture = frame.gravity("centre", width, width // 2)
        return Panorama(_saved(picture, panorama.picture, folder / panorama.name))


def anonymous_copy(still: Panorama | Photo, folder: Path, name: str) -> Path:
    """The same pixels, upright, whole and sRGB, without the camera's, place's or author's tags."""
    picture, layout = still.picture, still.layout
    with reading(still.path):
        if layout and layout.is_warped:
            return _saved(_both_eyes(picture, layout), picture, folder / name, still.is_stereo)
        if layout and not layout.is_stereo and layout != stated_layout(picture.size_px, b""):
            size_px = still.size_at(still.size_px[0] // 2 * 2)
            return _saved(on_sphere(picture, layout, size_px, "left"), picture, folder / name)
        needs_metadata = picture.is_cmyk or picture.has_other_profile or picture.orientation != 1
        if still.is_stereo or needs_metadata or not picture.is_jpeg:
            return _saved(picture.scaled(*picture.size_px), picture, folder / name, still.is_stereo)
        data = _without_metadata(still.path.read_bytes())
    (path := folder / f"{name}.jpg").write_bytes(data)
    return path


def _unstated_layout(panorama: Panorama, fit: Fit | None) -> Layout | None:
    """By `fit` or its content. None where its tags say how it lies, or its shape rightly does."""
    if not stated_layout(panorama.picture.size_px, panorama.picture.xmp):
        return FIT_LAYOUTS[fit] if fit else None
    if panorama.is_tagged:
        return None
    if fit in ("180", "180-side-by-side"):  # which are often 2:1 too
        return FIT_LAYOUTS[fit]
    return None if panorama.is_settled else layout_by_look(panorama.look, fit, panorama.path)


def _padded(picture: Picture) -> VipsImage:
    width, height = picture.size_px
    half_px = max((width + 1) // 2, height)
    return picture.scaled(width, height).gravity("centre", 2 * half_px, half_px, background=GRAY)


def _both_eyes(picture: Picture, layout: Layout) -> VipsImage:
    half_px = max(1, int(picture.size_px[0] / layout.tiles[0] / layout.width) // 2)
    eye = partial(on_sphere, picture, layout, (2 * half_px, half_px))
    return eye("left").join(eye("right"), "vertical") if layout.is_stereo else eye("left")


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
