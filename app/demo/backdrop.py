"""What goes all the way round: sky, ridges, ground and water."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ...capture.arrays import Array
from .canvas import HEIGHT, WIDTH, Canvas, Paint, direction, pixel_directions, ramp
from .sheet import facing

_COARSE = 4  # Soft things are worked out on a grid this much coarser than the canvas.


@cache
def _dome() -> Array:
    """Directions of the coarse grid's upper half."""
    columns, rows = (np.arange(_COARSE / 2, size, _COARSE) for size in (WIDTH, HEIGHT / 2))
    return pixel_directions(columns, rows).astype(np.float32)


def _noise(rng: np.random.Generator, scale: tuple[float, float], roughness: float) -> Array:
    """Noise of unit spread, as it looks on a gently domed ceiling that reaches the horizon."""
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(256), np.fft.fftfreq(256))) * 256
    spectrum = np.fft.rfft2(rng.normal(size=(256, 256))) * (frequency + 3) ** (roughness - 3)
    tile = np.fft.irfft2(spectrum * (frequency > 1)).astype(np.float32)
    x, y, z = np.moveaxis(_dome(), -1, 0)
    across, along = x * scale[0] / (y + 0.1), z * scale[1] / (y + 0.1)
    return np.asarray(
        cv2.remap(tile / tile.std(), across, along, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
    )


def _enlarged(image: Array, width: int, height: int) -> Array:
    """Resize with the left and right edges joined."""
    margin = width // image.shape[1]
    padded = cv2.copyMakeBorder(image, 0, 0, 1, 1, cv2.BORDER_WRAP)
    return np.asarray(cv2.resize(padded, (width + 2 * margin, height))[:, margin:-margin])


class Dome:
    """Soft light over the sky, or over the ground. Angles count away from the horizon."""

    def __init__(self, canvas: Canvas, stops: dict[float, str]) -> None:
        self.canvas = canvas
        self.rays = _dome()
        self.angle_deg = np.degrees(np.arcsin(self.rays[:, :1, 1]))
        by_height = {np.sin(np.radians(angle)): colour for angle, colour in stops.items()}
        colours = cv2.GaussianBlur(ramp(by_height, self.rays[:, :1, 1]), (1, 0), 0, sigmaY=4)
        self.colours = cv2.repeat(colours, 1, self.rays.shape[1])

    def wash(self, colour: Paint, opacity: Array) -> "Dome":
        """Lay colour over the dome. A gradient runs from the pole to the horizon."""
        stops: dict[float, str] = dict(enumerate([colour] if isinstance(colour, str) else colour))
        column = ramp(stops, (1 - self.angle_deg / 90) * (len(stops) - 1))
        share = np.asarray(opacity.clip(0, 1), np.float32)
        ink = cv2.repeat(column, 1, self.rays.shape[1])
        self.colours = cv2.blendLinear(ink, self.colours, share, 1 - share)
        return self

    def halo(
        self, longitude_deg: float, angle_deg: float, radius_deg: float, colour: str, opacity: float
    ) -> "Dome":
        """Light round a point, spread along the horizon as low sunlight is."""
        x, y, z = np.moveaxis(self.rays - direction(longitude_deg, angle_deg).astype("f4"), -1, 0)
        away = np.sqrt(x**2 + 3 * y**2 + z**2) / float(np.radians(radius_deg))
        return self.wash(colour, opacity * np.exp(-(away**1.4)))

    def noise(self, scale: tuple[float, float], roughness: float = 1.0) -> Array:
        return _noise(self.canvas.rng, scale, roughness)

    def mottle(
        self,
        colour: Paint,
        opacity: float,
        *,
        scale: tuple[float, float] = (20, 62),
        above: float = 0.0,
        softness: float = 1.8,
    ) -> "Dome":
        """Wisps of cloud or patches of ground, wherever noise exceeds `above`."""
        share = ((self.noise(scale) - above) / softness).clip(0, 1)
        fade = np.interp(self.angle_deg, (0, 12, 30, 60), (0, 1, 1, 0.3)).astype(np.float32)
        return self.wash(colour, share**2 * (3 - 2 * share) * fade * opacity)

    def as_sky(self) -> None:
        """Paint the upper half. The horizon's haze runs on below it, behind any valleys."""
        self.canvas.pixels[: HEIGHT // 2] = self._pixels(WIDTH, HEIGHT // 2)
        self.canvas.pixels[HEIGHT // 2 :] = self.canvas.pixels[HEIGHT // 2 - 1]

    def as_ground(self, skyline: "Ridge | None" = None) -> None:
        """Paint the lower half, or only what is below a ridge."""
        ground, pixels = self.canvas.pixels[HEIGHT // 2 :], self._pixels(WIDTH, HEIGHT // 2)
        if skyline is None:
            cv2.flip(pixels, 0, ground)
            return
        shore_rows = -skyline.latitude_at((np.arange(WIDTH) + 0.5) / WIDTH * 360 - 180) / 180
        below = np.arange(HEIGHT // 2, dtype="i2")[:, None] >= (shore_rows * HEIGHT).astype("i2")
        cv2.copyTo(cv2.flip(pixels, 0), below.view(np.uint8), ground)

    def as_water(self, mirror: float, ripple: float = 1.0) -> None:
        """Paint the lower half as water that reflects everything painted above the horizon."""
        width, height = WIDTH // 2, HEIGHT // 4
        swell = np.sin(np.radians(self.angle_deg * 2)) * 9 + 1
        waves = _enlarged(self.noise((70, 260), 1.9) * swell * ripple * 0.7, width, height)
        columns, rows = np.arange(width, dtype="f4"), np.arange(height, dtype="f4")[:, None]
        above = self.canvas.pixels[: HEIGHT // 2]
        reflection = cv2.remap(
            cv2.resize(above, (width, height), interpolation=cv2.INTER_AREA),
            columns + waves * 0.6,
            (rows + waves).clip(0, height - 1),
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_WRAP,
        )
        share = cv2.repeat(mirror * (rows / height) ** 2.2, 1, width)
        water = cv2.blendLinear(reflection, self._pixels(width, height), share, 1 - share)
        self.canvas.pixels[HEIGHT // 2 :] = _enlarged(cv2.flip(water, 0), WIDTH, HEIGHT // 2)

    def _pixels(self, width: int, height: int) -> Array:
        return _enlarged(cv2.convertScaleAbs(self.colours), width, height)


class Ridge:
    """A random skyline that closes on itself. `humps` is about how many go round."""

    def __init__(
        self, canvas: Canvas, latitude_deg: float, swing_deg: float, humps: int, rough: float = 0.0
    ) -> None:
        self.canvas = canvas
        self.longitudes_deg = np.arange(720) / 2 - 180
        waves = np.arange(361) / humps
        weights = np.exp(-(waves**2)) + rough / (1 + waves**1.7)
        weights[:2] = 0
        profile = np.fft.irfft(weights * np.exp(2j * np.pi * canvas.rng.random(361)))
        self.latitudes_deg = latitude_deg + swing_deg * profile / np.abs(profile).max()

    def latitude_at(self, longitude_deg: ArrayLike) -> Array:
        at = np.asarray(longitude_deg)
        return np.asarray(np.interp(at, self.longitudes_deg, self.latitudes_deg, period=360))

    def fill(self, paint: Paint, foot_deg: float) -> "Ridge":
        """Paint from the skyline down to a latitude."""
        longitudes = np.append(self.longitudes_deg, 180)
        crest = direction(longitudes, np.maximum(self.latitude_at(longitudes), foot_deg))
        foot = direction(longitudes[::-1], foot_deg)
        self.canvas.fill(np.concatenate([crest, foot])[None], paint)
        return self


def stars(canvas: Canvas, count: int) -> None:
    rng = canvas.rng
    for colour, share, size_deg in (("#7f8fc4", 1, 0.03), ("#cdd8ff", 0.25, 0.07)):
        latitudes = np.degrees(np.arcsin(rng.uniform(0.1, 1, int(count * share))))
        sheets = facing(canvas, rng.uniform(-180, 180, len(latitudes)), latitudes, size_deg)
        sheets.shape("-1,0 0,1 1,0 0,-1", colour)
    bright = facing(canvas, rng.uniform(-180, 180, 30), rng.uniform(12, 70, 30), 0.13)
    bright.shape("-4,0 -.7,.7 0,4 .7,.7 4,0 .7,-.7 0,-4 -.7,-.7", "#fff6e0")
