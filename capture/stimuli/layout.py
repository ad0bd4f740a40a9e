"""Where a file's pixels lie on the sphere, by its metadata or its shape."""

import math
import re
import struct
from dataclasses import dataclass, replace
from typing import Literal

Eye = Literal["left", "right"]
Stereo = Literal["mono", "top-bottom", "side-by-side"]
Fit = Literal["pad", "stretch", "top-bottom", "side-by-side", "180", "180-side-by-side"]
FITS: dict[Fit, str] = {
    "pad": "Part of the sphere: centre it, and fill the rest with gray",
    "stretch": "The whole sphere: stretch it to 2:1",
    "top-bottom": "Stereo, with the left eye on top",
    "side-by-side": "Stereo, with the left eye on the left",
    "180": "The front half of the sphere",
    "180-side-by-side": "The front half in stereo, with the left eye on the left",
}

ASPECT_TOLERANCE = 0.01
LEAST_TILT_DEG = 0.1  # less is not worth resampling
STEREO_XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:GSpherical="http://ns.google.com/videos/1.0/spherical/" '
    b'GSpherical:StereoMode="top-bottom"/></rdf:RDF></x:xmpmeta>'
)
_TAG = re.compile(rb"""(?:GPano|GSpherical):(\w+)\s*(?:=\s*["']|>)\s*([\w.+-]+)""")


@dataclass(frozen=True)
class Layout:
    """The box that one eye's picture covers, as shares of the whole equirectangular image."""

    left: float = 0.0
    top: float = 0.0
    width: float = 1.0
    height: float = 1.0
    stereo: Stereo = "mono"
    right_eye_first: bool = False  # on top, or on the left
    pitch_deg: float = 0.0  # of the camera: how far the picture's centre is above the horizon
    roll_deg: float = 0.0  # of the camera, clockwise
    lens_deg: float = 0.0  # the angle of view, if it is two fisheye circles

    @property
    def is_warped(self) -> bool:
        """Whether cutting and scaling are not enough to make it level and equirectangular."""
        return bool(self.pitch_deg or self.roll_deg or self.lens_deg)

    def tilted(self, pitch_deg: float, roll_deg: float) -> "Layout":
        if not math.isfinite(tilt_deg := math.hypot(pitch_deg, math.remainder(roll_deg, 360))):
            raise ValueError("its pitch or roll is no number")
        if tilt_deg < LEAST_TILT_DEG:
            return self
        return replace(self, pitch_deg=pitch_deg, roll_deg=roll_deg)

    @property
    def is_stereo(self) -> bool:
        return self.stereo != "mono"

    @property
    def tiles(self) -> tuple[int, int]:
        """How many eyes' pictures the file holds across, and down."""
        return 1 + (self.stereo == "side-by-side"), 1 + (self.stereo == "top-bottom")

    def tile_of(self, eye: Eye) -> tuple[int, int]:
        """The column and the row of an eye's picture."""
        across, down = self.tiles
        return (across - 1, down - 1) if (eye == "right") != self.right_eye_first else (0, 0)

    def box_px(self, size_px: tuple[int, int]) -> tuple[int, int, int, int]:
        """Left, top, width and height of an eye's picture in a whole image of this size."""
        width, height = size_px
        across, down = max(1, round(self.width * width)), max(1, round(self.height * height))
        return round(self.left * width), min(round(self.top * height), height - down), across, down


FRONT_HALF = Layout(left=0.25, width=0.5)
FIT_LAYOUTS: dict[Fit, Layout] = {
    "stretch": Layout(),
    "top-bottom": Layout(stereo="top-bottom"),
    "side-by-side": Layout(stereo="side-by-side"),
    "180": FRONT_HALF,
    "180-side-by-side": replace(FRONT_HALF, stereo="side-by-side"),
}


def has_aspect(size_px: tuple[float, float], aspect: float) -> bool:
    """To within a percent, or the pixel that rounding costs a small image."""
    width, height = size_px
    return abs(width / aspect - height) <= max(ASPECT_TOLERANCE * height, 0.5)


def is_tagged(xmp: bytes) -> bool:
    return bool(_TAG.search(xmp))


def video_layout(spherical: bytes, stereo: bytes) -> Layout:
    """From FFmpeg's AVSphericalMapping and AVStereo3D, which it fills from any kind of tag."""
    projection, _yaw, pitch, roll, *bounds = struct.unpack_from("=4i4I", spherical)
    left, top, right, bottom = (each / 2**32 for each in bounds)
    part = Layout(left, top, 1 - left - right, 1 - top - bottom)
    if not (layout := {0: Layout(), 2: part, 3: FRONT_HALF}.get(projection)):
        raise ValueError("its projection is not equirectangular")
    layout = layout.tilted(pitch / 2**16, roll / 2**16)
    packing, flags = struct.unpack_from("=2i", stereo) if stereo else (0, 0)
    modes: dict[int, Stereo] = {1: "side-by-side", 2: "top-bottom"}
    return replace(layout, stereo=modes.get(packing, "mono"), right_eye_first=bool(flags & 1))


def stated_layout(size_px: tuple[int, int], xmp: bytes) -> Layout | None:
    """What the metadata says, or a whole sphere for a 2:1 image. None if neither settles it."""
    tags = _tags(xmp)
    if (projection := tags.get("ProjectionType", "equirectangular").lower()) != "equirectangular":
        raise ValueError(f"its projection is {projection}, not equirectangular")
    if tags.get("StereoMode") == "top-bottom":
        return Layout(stereo="top-bottom")
    return _crop(size_px, tags) or (Layout() if has_aspect(size_px, 2) else None)


def stated_tilt_deg(xmp: bytes) -> tuple[float, float]:
    """GPano's pitch and roll. Its heading only says where north is."""
    tags = _tags(xmp)
    return float(tags.get("PosePitchDegrees", 0)), float(tags.get("PoseRollDegrees", 0))


def _tags(xmp: bytes) -> dict[str, str]:
    return {name.decode(): value.decode() for name, value in _TAG.findall(xmp)}


def _crop(size_px: tuple[int, int], tags: dict[str, str]) -> Layout | None:
    """GPano's cropped area. It outlasts resizing, but not a change of the image's shape."""
    if "FullPanoWidthPixels" not in tags:
        return None
    full_width = float(tags["FullPanoWidthPixels"])
    full_height = float(tags.get("FullPanoHeightPixels", full_width / 2))
    width = float(tags.get("CroppedAreaImageWidthPixels", size_px[0]))
    height = float(tags.get("CroppedAreaImageHeightPixels", size_px[1]))
    if not (0 < width <= full_width + 1 and 0 < height <= full_height + 1):
        return None
    left = float(tags.get("CroppedAreaLeftPixels", (full_width - width) / 2))
    top = float(tags.get("CroppedAreaTopPixels", (full_height - height) / 2))
    if not (has_aspect(size_px, width / height) and 0 <= top <= full_height - height + 1):
        return None
    return Layout(
        left / full_width % 1,
        top / full_height,
        min(width / full_width, 1),
        min(height / full_height, 1),
    )
