"""The demo's 360° video: boats and a balloon circle the viewer, who follows one or another."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array, Pixels
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.reporting import track
from .backdrop import Dome, Ridge
from .canvas import Canvas
from .props import nature, things
from .sheet import Sheet, facing, upright

NAME, SECONDS, FRAMES_PER_S = "regatta", 8, 20
SIZE_PX = (1536, 768)
MEAN_STAY_S = 3.0  # with one mover
HEAD_LAG_S, FASTEST_TURN_DEG_PER_S = 0.3, 110

# Version 1 of Google's Spherical Video specification: XML in a box of the track
SPHERICAL_UUID = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")
SPHERICAL_XML = (
    b'<rdf:SphericalVideo xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    b'xmlns:GSpherical="http://ns.google.com/videos/1.0/spherical/">'
    b"<GSpherical:Spherical>true</GSpherical:Spherical>"
    b"<GSpherical:Stitched>true</GSpherical:Stitched>"
    b"<GSpherical:StitchingSoftware>SalScope</GSpherical:StitchingSoftware>"
    b"<GSpherical:ProjectionType>equirectangular</GSpherical:ProjectionType>"
    b"</rdf:SphericalVideo>"
)


@dataclass(frozen=True)
class Mover:
    paint: Callable[[Sheet], None]
    foot_deg: float  # the latitude that it stands at
    height_deg: float
    start_deg: float
    speed_deg_per_s: float

    def centre_deg(self, time_s: ArrayLike) -> Array:
        lon_deg = self.start_deg + self.speed_deg_per_s * np.asarray(time_s)
        return np.stack(np.broadcast_arrays(lon_deg, self.foot_deg + self.height_deg / 2), axis=-1)


MOVERS = (
    Mover(lambda sheet: things.balloon(sheet, ("#e5483b", "#fff0d8")), 8, 26, 130, 11),
    Mover(lambda sheet: things.sailboat(sheet, "#ffd23d", "#ffffff", "#1f3f80"), -5, 18, -50, -8),
    Mover(lambda sheet: things.sailboat(sheet, "#ffffff", "#ff4f6b", "#c8303e"), -12, 30, -15, 12),
)


def write_video(path: Path) -> None:
    """As MP4, with metadata that says that it shows the sphere."""
    with av.open(path, "w") as movie:
        stream = movie.add_stream("h264", FRAMES_PER_S, {"preset": "veryfast", "crf": "20"})
        stream.codec_context.width, stream.codec_context.height = SIZE_PX
        stream.codec_context.gop_size = FRAMES_PER_S
        for pixels in _frames():
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        movie.mux(stream.encode())
    path.write_bytes(_tagged_as_spherical(path.read_bytes()))


def follow_movers(time_s: Array, viewers: int, rng: np.random.Generator) -> Array:
    """Head directions (viewers × times × 2). All start at the centre, and prefer what is near."""
    centres_deg = np.stack([mover.centre_deg(time_s) for mover in MOVERS], axis=1)
    step_s, paths_deg = time_s[1] - time_s[0], np.zeros((viewers, len(time_s), 2))
    offsets_deg = rng.normal(0, 3.5, (viewers, 2))
    followed, leaves_s = np.zeros(viewers, int), np.zeros(viewers)
    for step in range(1, len(time_s)):
        heads_deg = paths_deg[:, step - 1]
        apart_deg = wrap_lon_deg(centres_deg[step] + (offsets_deg - heads_deg)[:, None])
        for viewer in np.flatnonzero(leaves_s <= time_s[step]):
            odds = np.exp(-np.abs(apart_deg[viewer, :, 0]) / 120)
            followed[viewer] = rng.choice(len(MOVERS), p=odds / odds.sum())
            leaves_s[viewer] += rng.gamma(4, MEAN_STAY_S / 4)
        speeds = apart_deg[np.arange(viewers), followed] / HEAD_LAG_S
        speeds = speeds.clip(-FASTEST_TURN_DEG_PER_S, FASTEST_TURN_DEG_PER_S)
        paths_deg[:, step] = heads_deg + step_s * speeds
    return np.asarray(wrap_lon_deg(paths_deg))


def _frames() -> Iterator[Pixels]:
    """To circle the viewer is to slide along the picture, so each mover is drawn only once."""
    _bay(canvas := Canvas(seed=0))
    backdrop, sprites = _shrunk(canvas), [_sprite(mover) for mover in MOVERS]
    for number in track(range(SECONDS * FRAMES_PER_S), "Drawing a video"):
        frame = backdrop.copy()
        for mover, (rows, columns, colours, clearness) in zip(MOVERS, sprites, strict=True):
            shift_px = round(mover.centre_deg(number / FRAMES_PER_S)[0] / 360 * SIZE_PX[0])
            at = rows, (columns + shift_px) % SIZE_PX[0]
            frame[at] = (colours + clearness * frame[at]).clip(0, 255)
        yield frame


def _sprite(mover: Mover) -> tuple[Array, Array, Array, Array]:
    """Its pixels at longitude 0: rows, columns, colours, and how much shows through each."""
    pictures = []
    for level in (0, 255):
        canvas = Canvas(seed=0)
        canvas.pixels[:] = level
        sheet = upright(canvas, 0, mover.foot_deg, mover.height_deg)
        mover.paint(sheet.stretched(np.sign(mover.speed_deg_per_s)))
        pictures.append(_shrunk(canvas))
    on_black, on_white = pictures
    clearness = cv2.subtract(on_white, on_black)
    rows, columns = np.nonzero(clearness[..., 0] < 255)
    return rows, columns, on_black[rows, columns], clearness[rows, columns] / 255


def _shrunk(canvas: Canvas) -> Pixels:
    return np.asarray(cv2.resize(canvas.finished(), SIZE_PX, interpolation=cv2.INTER_LINEAR))


def _bay(canvas: Canvas) -> None:
    Dome(canvas, {0: "#eef9fb", 10: "#b3e0f5", 38: "#5ab0ee", 90: "#2f80d8"}).as_sky()
    nature.sun(facing(canvas, -120, 38, 3), "#fffbe8", "#ffe9b0")
    nature.clouds(canvas, 12, (3, 26), ("#ffffff", "#cfe8f8"))
    Ridge(canvas, 3, 4, 12, 0.5).fill(("#86a8c4", "#b5d3dc"), 0)
    Dome(canvas, {0: "#3a93c9", 12: "#2381bd", 50: "#1767a6", 90: "#125490"}).as_water(0.4)


def _tagged_as_spherical(mp4: bytes) -> bytes:
    """Its index comes last, so a box can join the track without moving any frame."""
    payload = SPHERICAL_UUID + SPHERICAL_XML
    box = struct.pack(">I4s", 8 + len(payload), b"uuid") + payload
    data, start = bytearray(mp4), 0
    for kind in (b"moov", b"trak"):
        while (header := struct.unpack_from(">I4s", data, start))[1] != kind:
            start += header[0]
        struct.pack_into(">I", data, start, header[0] + len(box))
        end, start = start + header[0], start + 8
    return bytes(data[:end] + box + data[end:])
