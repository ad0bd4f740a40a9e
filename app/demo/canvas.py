"""An equirectangular canvas that paints flat shapes standing in space around the viewer.

The eye is at the origin. Edges are drawn as great circles, so whatever is straight in space looks
straight from inside.
"""

from collections.abc import Iterator
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array
from ...capture.geometry.sphere import to_points_deg, to_vectors

Paint: TypeAlias = str | tuple[str, ...]
"""A colour as `#rrggbb`, or several for a gradient from a shape's top to its bottom."""

WIDTH, HEIGHT = 4096, 2048  # Twice the finished panorama, which smooths its edges.
_STEP_RAD = 0.02
_SUBPIXEL_BITS = 4


def rgb(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)


def mix(colour: str, other: str, share: float) -> str:
    """`colour`, moved towards `other` by `share`."""
    return "#" + (rgb(colour) * (1 - share) + rgb(other) * share).astype(np.uint8).tobytes().hex()


def ramp(stops: dict[float, str], positions: ArrayLike) -> Array:
    """The colours at `positions` of a gradient with the given stops."""
    places = sorted(stops)
    colours = np.array([rgb(stops[place]) for place in places])
    channels = [np.interp(np.asarray(positions), places, channel) for channel in colours.T]
    return np.stack(channels, -1).astype(np.float32)


def direction(longitude_deg: ArrayLike, latitude_deg: ArrayLike) -> Array:
    return to_vectors(np.stack(np.broadcast_arrays(longitude_deg, latitude_deg), -1))


def pixel_directions(columns: ArrayLike, rows: ArrayLike) -> Array:
    """Directions of a grid of canvas positions, measured from the canvas's top left corner."""
    return direction(
        np.asarray(columns) / WIDTH * 360 - 180, 90 - np.asarray(rows)[:, None] / HEIGHT * 180
    )


class Canvas:
    """Later shapes cover earlier ones: paint from far to near."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.pixels = np.zeros((HEIGHT, WIDTH, 3), np.uint8)

    def finished(self) -> Array:
        size = (WIDTH // 2, HEIGHT // 2)
        return np.asarray(cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA), np.uint8)

    def fill(self, corners: Array, paint: Paint, opacity: float = 1.0) -> None:
        """Fill the union of polygons, given as (polygons, corners, 3) points in space."""
        outlines = project(corners)
        if isinstance(paint, str) and opacity == 1:
            colour = rgb(paint).tolist()
            for left in (-WIDTH, 0, WIDTH):
                x = outlines[..., 0]
                showing = (x.max(1) >= left) & (x.min(1) <= left + WIDTH)
                _rasterise(self.pixels, outlines[showing] - (left, 0), colour)
            return
        left, top, width, height = bounds(outlines)
        mask = np.zeros((height, width), np.uint8)
        _rasterise(mask, outlines - (left, top), [255])
        stops = [paint] if isinstance(paint, str) else paint
        # Spaced by height on the sphere, a gradient comes to a pole without a point.
        heights = np.cos(np.linspace(top, top + height, height) * np.pi / HEIGHT)
        places = np.linspace(heights[0], heights[-1], len(stops))
        colours = ramp(dict(zip(places, stops, strict=True)), heights)
        for window, columns in self.windows(left, top, width, height):
            ink = cv2.repeat(colours.astype(np.uint8)[:, None], 1, window.shape[1])
            if opacity < 1:
                ink = cv2.addWeighted(ink, opacity, window, 1 - opacity, 0)
            cv2.copyTo(ink, mask[:, columns], window)

    def reveal(self, earlier: Array, key: str) -> None:
        """Bring back earlier pixels wherever the key colour was painted, as through a window."""
        cv2.copyTo(earlier, cv2.inRange(self.pixels, rgb(key), rgb(key)), self.pixels)

    def windows(
        self, left: int, top: int, width: int, height: int
    ) -> Iterator[tuple[Array, slice]]:
        """A box of the canvas, cut at the seam: each piece, and which columns of the box it is."""
        done = 0
        while done < width:
            start = (left + done) % WIDTH
            count = min(width - done, WIDTH - start)
            yield self.pixels[top : top + height, start : start + count], slice(done, done + count)
            done += count


def project(corners: Array) -> Array:
    """Outlines on the canvas. They run on past the seam, and round any pole that they enclose."""
    following = np.roll(corners, -1, axis=1)
    edges = following - corners
    # An edge needs the most steps where it passes closest to the axis through the poles.
    flat, flat_edges = corners[..., ::2], edges[..., ::2]
    along = -(flat * flat_edges).sum(-1) / ((flat_edges**2).sum(-1) + 1e-12)
    nearest = np.linalg.norm(flat + along.clip(0, 1)[..., None] * flat_edges, axis=-1)
    sweep = np.linalg.norm(edges, axis=-1) / (nearest + 1e-9)
    steps = np.ceil(sweep.max(0) / _STEP_RAD).clip(1, 400).astype(int)
    edge = np.repeat(np.arange(len(steps)), steps)
    done = (np.arange(len(edge)) - (np.cumsum(steps) - steps)[edge]) / steps[edge]
    points = corners[:, edge] + done[:, None] * edges[:, edge]
    lon_deg, lat_deg = to_points_deg(np.hstack([points, points[:, :1]])).transpose(2, 0, 1)

    turns = lon_deg / 360 + 0.5
    turns[:, 1:] -= np.cumsum(np.round(np.diff(turns)), axis=1)
    turns -= np.round(turns[:, :1] - turns[0, 0])
    turns -= np.floor((turns.min() + turns.max()) / 2)
    outlines = np.stack([turns * WIDTH, (0.5 - lat_deg / 180) * HEIGHT], -1)
    closing = outlines[:, [-1, 0]]
    round_pole = np.abs(turns[:, -1] - turns[:, 0]) > 0.5
    closing[round_pole, :, 1] = np.where(lat_deg[round_pole].mean(1) > 0, 0, HEIGHT)[:, None]
    return np.concatenate([outlines, closing], axis=1)


def bounds(outlines: Array) -> tuple[int, int, int, int]:
    """Left, top, width and height of the box round some outlines."""
    x, y = outlines[..., 0], outlines[..., 1]
    left, top = int(np.floor(x.min())), min(int(y.min()), HEIGHT - 1)
    width = max(int(np.ceil(x.max() - 1e-6)) - left, 1)
    if width == WIDTH + 1:  # A ring: its two ends are one column.
        width = WIDTH
    return left, top, width, min(int(y.max()) + 1, HEIGHT) - top


def _rasterise(image: Array, outlines: Array, colour: list[float]) -> None:
    for outline in np.round((outlines - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32, order="C"):
        cv2.fillPoly(image, [outline], colour, shift=_SUBPIXEL_BITS)
