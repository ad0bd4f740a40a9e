"""Flat sheets placed in space, with a pen for ordinary two-dimensional drawing."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array
from .canvas import Canvas, Paint, bounds, direction, mix, pixel_directions, project, rgb

EYE_M = 1.6  # above the ground
_UP = np.array([0.0, 1.0, 0.0])
_GLOW_SAMPLES = 96


def points(outline: str | ArrayLike) -> Array:
    """Points written as `"x,y x,y …"`, or given as an array."""
    if isinstance(outline, str):
        return np.array(outline.replace(",", " ").split(), float).reshape(-1, 2)
    return np.asarray(outline, float)


def xy(x: ArrayLike, y: ArrayLike) -> Array:
    return np.stack(np.broadcast_arrays(x, y), -1).astype(float)


def rounded(outline: str | ArrayLike) -> Array:
    """A closed outline with its corners cut round. A point given twice stays sharp."""
    corners = points(outline)
    for _ in range(3):
        following = np.roll(corners, -1, axis=0)
        corners = np.hstack([3 * corners + following, corners + 3 * following]).reshape(-1, 2) / 4
    return corners


def bend(outline: str | ArrayLike, count: int = 16) -> Array:
    """Points along the curve from the first of three points to the last, drawn to the second."""
    start, pull, end = points(outline)
    done = np.linspace(0, 1, count)[:, None]
    return np.asarray((1 - done) ** 2 * start + 2 * done * (1 - done) * pull + done**2 * end)


@dataclass(frozen=True, eq=False)
class Sheet:
    """One plane, or many: what is drawn appears on each. Vectors are (planes, 3)."""

    canvas: Canvas
    origin: Array
    right: Array
    up: Array
    tint: tuple[str, float] = ("#000000", 0.0)
    opacity: float = 1.0

    def at(
        self, x: ArrayLike, y: ArrayLike, scale: ArrayLike = 1.0, turn_deg: ArrayLike = 0.0
    ) -> "Sheet":
        """Moved, scaled and turned anticlockwise. Arrays make several copies of each plane."""
        x, y, scale, turn = (
            value.reshape(-1, 1, 1)
            for value in np.broadcast_arrays(x, y, scale, np.radians(turn_deg))
        )
        origin = self.origin + x * self.right + y * self.up
        right = scale * (np.cos(turn) * self.right + np.sin(turn) * self.up)
        up = scale * (np.cos(turn) * self.up - np.sin(turn) * self.right)
        return replace(
            self, origin=origin.reshape(-1, 3), right=right.reshape(-1, 3), up=up.reshape(-1, 3)
        )

    def stretched(self, across: float, upwards: float = 1.0) -> "Sheet":
        return replace(self, right=self.right * across, up=self.up * upwards)

    def tinted(self, colour: str, share: float, opacity: float = 1.0) -> "Sheet":
        """The same plane seen through haze, dusk or water."""
        return replace(self, tint=(colour, share), opacity=opacity)

    def shape(self, outline: str | ArrayLike, paint: Paint, opacity: float = 1.0) -> None:
        """Fill a polygon, or an array of them."""
        if self.tint[1] and isinstance(paint, str):
            paint = mix(paint, *self.tint)
        elif self.tint[1]:
            paint = tuple(mix(colour, *self.tint) for colour in paint)
        self.canvas.fill(self._in_space(points(outline)), paint, opacity * self.opacity)

    def rect(
        self,
        left: ArrayLike,
        bottom: ArrayLike,
        width: ArrayLike,
        height: ArrayLike,
        paint: Paint,
        opacity: float = 1.0,
    ) -> None:
        corners = points("0,0 1,0 1,1 0,1") * xy(width, height)[..., None, :]
        self.shape(xy(left, bottom)[..., None, :] + corners, paint, opacity)

    def oval(
        self,
        x: ArrayLike,
        y: ArrayLike,
        radius_x: ArrayLike,
        radius_y: ArrayLike,
        paint: Paint,
        opacity: float = 1.0,
    ) -> None:
        corners = _CIRCLE * xy(radius_x, radius_y)[..., None, :]
        self.shape(xy(x, y)[..., None, :] + corners, paint, opacity)

    def disc(
        self, x: ArrayLike, y: ArrayLike, radius: ArrayLike, paint: Paint, opacity: float = 1.0
    ) -> None:
        self.oval(x, y, radius, radius, paint, opacity)

    def line(
        self, path: str | ArrayLike, width: ArrayLike, paint: Paint, opacity: float = 1.0
    ) -> None:
        """Stroke a path, or an array of them. `width` may differ from point to point."""
        centre = points(path)
        heading = np.gradient(centre, axis=-2)
        side = heading[..., ::-1] * (1, -1) / np.linalg.norm(heading, axis=-1, keepdims=True)
        side = side * np.asarray(width)[..., None] / 2
        outline = np.concatenate([centre + side, (centre - side)[..., ::-1, :]], axis=-2)
        self.shape(outline, paint, opacity)

    def glow(self, x: float, y: float, radius: float, colour: str, strength: float) -> None:
        """Add light that fades out at `radius`. A negative strength casts a soft shadow."""
        spot = self.at(x, y, radius)
        for corners, *axes in zip(
            spot._in_space(_CIRCLE), spot.right, spot.up, spot.origin, strict=True
        ):
            left, top, width, height = bounds(project(corners[None]))
            grid = (np.arange(_GLOW_SAMPLES) + 0.5) / _GLOW_SAMPLES
            rays = pixel_directions(left + grid * width, top + grid * height)
            u, v, depth = np.moveaxis(rays @ np.linalg.inv(axes), -1, 0)
            fade = (1 - np.hypot(u, v) / np.maximum(depth, 1e-9)).clip(0) ** 2.2
            light = (fade[..., None] * rgb(colour) * abs(strength) * self.opacity).clip(0, 255)
            light = cv2.resize(light.round().astype(np.uint8), (width, height))
            for window, columns in self.canvas.windows(left, top, width, height):
                (cv2.add if strength > 0 else cv2.subtract)(window, light[:, columns], window)

    def _in_space(self, outlines: Array) -> Array:
        flat = outlines.reshape(1, -1, outlines.shape[-2], 2)
        origin, right, up = (axis[:, None, None] for axis in (self.origin, self.right, self.up))
        corners = origin + flat[..., :1] * right + flat[..., 1:] * up
        return np.asarray(corners.reshape(-1, outlines.shape[-2], 3))


_CIRCLE = xy(np.cos(np.arange(40) * np.pi / 20), np.sin(np.arange(40) * np.pi / 20))


def upright(
    canvas: Canvas, longitude_deg: ArrayLike, latitude_deg: ArrayLike, unit_deg: ArrayLike
) -> Sheet:
    """Vertical sheets that face the viewer, for things that stand at the given directions."""
    longitude, latitude, unit = map(
        np.ravel, np.broadcast_arrays(longitude_deg, latitude_deg, np.radians(unit_deg))
    )
    right = direction(longitude + 90, 0) * unit[:, None]
    return Sheet(canvas, direction(longitude, latitude), right, _UP * unit[:, None])


def facing(
    canvas: Canvas, longitude_deg: ArrayLike, latitude_deg: ArrayLike, unit_deg: ArrayLike
) -> Sheet:
    """Sheets square to the line of sight, for things that are round from every side."""
    sheet = upright(canvas, longitude_deg, latitude_deg, unit_deg)
    return replace(sheet, up=np.cross(sheet.right, sheet.origin))


def level(canvas: Canvas, height_m: float = 0.0, longitude_deg: float = 0.0) -> Sheet:
    """The ground, or a plane above it, in metres. Its y runs towards a longitude."""
    right, ahead = direction([longitude_deg + 90, longitude_deg], 0)
    return Sheet(canvas, _UP[None] * (height_m - EYE_M), right[None], ahead[None])


def wall(canvas: Canvas, longitude_deg: float, distance_m: float) -> Sheet:
    """A wall on the ground, in metres, that is nearest to the viewer at a longitude."""
    return replace(level(canvas, 0, longitude_deg).at(0, distance_m), up=_UP[None])


def standing(canvas: Canvas, x_m: ArrayLike, y_m: ArrayLike, height_m: float) -> Sheet:
    """Upright sheets at places on the ground: x is to the right, y towards the image centre."""
    distance_m = np.hypot(x_m, y_m)
    return upright(
        canvas,
        np.degrees(np.arctan2(x_m, y_m)),
        -np.degrees(np.arctan2(EYE_M, distance_m)),
        np.degrees(height_m / np.hypot(distance_m, EYE_M)),
    )
