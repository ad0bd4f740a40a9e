"""What a viewer sees of a panorama, for many viewers at once.

Views at one latitude differ only by a shift in longitude. So where their pixels lie in the image is
worked out once for each latitude, and a view needs no trigonometry.
"""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .sphere import HEADSET_FOV_DEG, wrap_lon_deg

IMAGE_PX_PER_VIEW_PX = 4  # in the middle of a view; a finer image is scaled down to this
BLUR_STEP_PX = 1.0  # finer steps make more copies, which crowd the cache
LATITUDES_PER_VIEW_PX = 10
KEPT_PX = 8_000_000  # of the views whose places in the image are kept: 64 MB


@lru_cache(maxsize=8)
def view_rays(size_px: int, fov_deg: float) -> Array:
    """The head-space ray through each pixel of a square view: 3 × size², row by row."""
    tangents = np.tan(np.radians(fov_deg / 2)) * ((np.arange(size_px) + 0.5) * 2 / size_px - 1)
    right, up = np.meshgrid(tangents, -tangents)
    return np.stack([right, up, -np.ones_like(up)]).reshape(3, -1).astype(np.float32)


def view_places_px(lat_deg: float, size_px: int, fov_deg: float, width_px: int) -> Array:
    """Each pixel's place in a panorama, as columns right of the view's middle and as a row."""
    right, up, _ = view_rays(size_px, fov_deg).reshape(3, size_px, size_px)
    lat, up = np.radians(np.float32(lat_deg)), up[:, :1]
    height, ahead = np.sin(lat) + up * np.cos(lat), np.cos(lat) - up * np.sin(lat)
    from_pole = np.arctan2(np.sqrt(right**2 + ahead**2), height)
    places = np.stack([np.arctan2(right, ahead), from_pole]) * np.float32(width_px / (2 * np.pi))
    places[1] -= 0.5
    return np.asarray(places)


def with_poles(image: Array) -> Array:
    """Add the row that lies beyond each pole, so that interpolation crosses it."""
    beyond = np.roll(image[[0, -1]], image.shape[1] // 2, axis=1)
    return np.concatenate([beyond[:1], image, beyond[1:]])


class Viewports:
    """Upright square views of one equirectangular image, free of aliasing.

    A pixel in the middle of a wide view covers more of the image than one at its edge. So the
    image is filtered once at a few strengths, and each pixel reads the copy that suits it.
    """

    def __init__(self, image: Array, size_px: int = 84, fov_deg: float = HEADSET_FOV_DEG) -> None:
        self._size_px, self._pitch_deg = size_px, _pitch_deg(size_px, fov_deg)
        ample_px = 2 * round(IMAGE_PX_PER_VIEW_PX * 180 / self._pitch_deg)
        self._width_px = width_px = min(image.shape[1], ample_px)
        if width_px < image.shape[1]:
            image = cv2.resize(image, (width_px, width_px // 2), interpolation=cv2.INTER_AREA)
        self._places_px, copies = _atlas_layout(size_px, fov_deg, width_px)
        atlas = np.concatenate([with_poles(_blurred(image, n * BLUR_STEP_PX)) for n in copies])
        self._channels = image.shape[2:]
        # OpenCV is quickest with four channels, and when it need not wrap round the seam.
        atlas = _wrapped(atlas, width_px // 2 + 1)
        self._atlas = cv2.cvtColor(atlas, cv2.COLOR_RGB2RGBA) if self._channels == (3,) else atlas

    def at(self, centres_deg: ArrayLike) -> Array:
        """n × size × size (× channels)."""
        lon_deg, lat_deg = np.reshape(centres_deg, (-1, 2)).T
        middles_px = (wrap_lon_deg(lon_deg) + 360) * (self._width_px / 360) + 0.5
        step_deg = self._pitch_deg / LATITUDES_PER_VIEW_PX
        lat_deg = np.round(lat_deg / step_deg) * step_deg
        shape = (len(lat_deg), self._size_px, self._size_px, *self._channels)
        views, to_rgb = np.empty(shape, self._atlas.dtype), self._channels == (3,)
        for view, middle_px, lat in zip(views, middles_px.tolist(), lat_deg.tolist(), strict=True):
            columns, rows = self._places_px(lat)
            seen = cv2.remap(self._atlas, columns + middle_px, rows, cv2.INTER_LINEAR)
            view[:] = cv2.cvtColor(seen, cv2.COLOR_RGBA2RGB) if to_rgb else seen
        return views


def viewports(
    image: Array, centres_deg: ArrayLike, size_px: int = 84, fov_deg: float = HEADSET_FOV_DEG
) -> Array:
    """For views that are taken only once."""
    return Viewports(image, size_px, fov_deg).at(centres_deg)


def _pitch_deg(size_px: int, fov_deg: float) -> float:
    """What a pixel in the middle of a view spans."""
    return float(np.degrees(2 * np.tan(np.radians(fov_deg / 2)) / size_px))


@lru_cache(maxsize=2)
def _atlas_layout(
    size_px: int, fov_deg: float, width_px: int
) -> tuple[Callable[[float], tuple[Array, Array]], Array]:
    """A latitude's places in a stack of blurred copies, and the blur of each copy in steps."""
    slants = np.linalg.norm(view_rays(size_px, fov_deg), axis=0)
    spans_px = _pitch_deg(size_px, fov_deg) * width_px / 360 * slants**-1.5
    # A box's variance, less what pixels and their interpolation already blur.
    steps = np.round(np.sqrt(np.maximum(spans_px**2 / 12 - 1 / 4, 0)) / BLUR_STEP_PX)
    copies, chosen = np.unique(steps, return_inverse=True)
    first_rows = (chosen * (width_px // 2 + 2) + 1).reshape(size_px, size_px).astype(np.float32)

    @lru_cache(maxsize=KEPT_PX // size_px**2)
    def places_px(lat_deg: float) -> tuple[Array, Array]:
        columns, rows = view_places_px(lat_deg, size_px, fov_deg, width_px)
        rows += first_rows
        return columns, rows

    return places_px, copies


def _blurred(image: Array, sigma_px: float) -> Array:
    if not sigma_px:
        return image
    margin = int(4 * sigma_px) + 1
    blurred = cv2.GaussianBlur(_wrapped(image, margin), (0, 0), float(sigma_px))
    return np.asarray(blurred)[:, margin:-margin]


def _wrapped(image: Array, margin_px: int) -> Array:
    return np.asarray(cv2.copyMakeBorder(image, 0, 0, margin_px, margin_px, cv2.BORDER_WRAP))
