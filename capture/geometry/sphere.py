"""Directions on the sphere and their place in an equirectangular image.

A point is (longitude, latitude) in degrees along an array's last axis. Longitude grows to the
right, latitude upwards, and (0, 0) is the image centre. Vectors have x right, y up and −z forward.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

HEADSET_FOV_DEG = 110.0


def wrap_lon_deg(lon_deg: ArrayLike) -> Array:
    """Into −180..180. Values that are already there stay exactly as they are."""
    lon = np.asarray(lon_deg)
    return np.asarray(lon - 360 * np.round(lon / 360))


def to_vectors(points_deg: ArrayLike) -> Array:
    lon, lat = np.moveaxis(np.radians(points_deg), -1, 0)
    return np.stack([np.cos(lat) * np.sin(lon), np.sin(lat), -np.cos(lat) * np.cos(lon)], axis=-1)


def to_points_deg(vectors: ArrayLike) -> Array:
    """The directions of vectors of any length."""
    x, y, z = np.moveaxis(np.asarray(vectors), -1, 0)
    radians = np.stack([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))], axis=-1)
    return np.asarray(np.degrees(radians))


def distance_deg(a_deg: ArrayLike, b_deg: ArrayLike) -> Array:
    """Great-circle distance."""
    a, b = np.asarray(a_deg), np.asarray(b_deg)
    return haversine_deg(a[..., 0] - b[..., 0], a[..., 1], b[..., 1])


def haversine_deg(lon_apart_deg: Array, a_lat_deg: Array | float, b_lat_deg: Array) -> Array:
    """Great-circle distance, in a form that stays exact for small steps in float32."""
    radian = np.pi / 180
    a_lat, b_lat = a_lat_deg * radian, b_lat_deg * radian
    across, along = np.sin(lon_apart_deg * (radian / 2)), np.sin((a_lat - b_lat) * 0.5)
    haversine = along * along + np.cos(a_lat) * np.cos(b_lat) * across * across
    return np.asarray(np.arcsin(np.sqrt(np.minimum(np.abs(haversine), 1))) * (2 / radian))


def bearing_deg(start_deg: ArrayLike, end_deg: ArrayLike) -> Array:
    """Which way to set off from start to end: 0 is up, 90 to the right."""
    lon, lat = np.moveaxis(np.radians(start_deg), -1, 0)
    end_lon, end_lat = np.moveaxis(np.radians(end_deg), -1, 0)
    right = np.cos(end_lat) * np.sin(end_lon - lon)
    up = np.cos(lat) * np.sin(end_lat) - np.sin(lat) * np.cos(end_lat) * np.cos(end_lon - lon)
    return np.asarray(np.degrees(np.arctan2(right, up)))


def to_pixels(points_deg: ArrayLike, width: int) -> Array:
    """(column, row) in a `width` × `width`/2 image, with whole numbers at pixel centres."""
    lon, lat = np.moveaxis(np.asarray(points_deg), -1, 0)
    return np.asarray(np.stack([lon + 180, 90 - lat], axis=-1) * (width / 360) - 0.5)


def pixel_numbers(points_deg: Array, width: int) -> Array:
    """The pixel that each point lies in, counted row by row."""
    columns, rows = np.floor(to_pixels(points_deg, width) + 0.5).astype(np.intp).T
    return np.asarray(np.clip(rows, 0, width // 2 - 1) * width + columns % width)


def pixel_centres_deg(width: int) -> tuple[Array, Array]:
    """The longitude of each column and the latitude of each row."""
    offsets_deg = (np.arange(width) + 0.5) * (360 / width)
    return offsets_deg - 180, 90 - offsets_deg[: width // 2]


def pixel_grid_deg(width: int) -> Array:
    """The direction of every pixel: height × width × 2."""
    return np.stack(np.meshgrid(*pixel_centres_deg(width)), axis=-1)


def solid_angle_shares(width: int) -> Array:
    """The share of the sphere that one pixel of each row covers: height × 1."""
    cosines = np.cos(np.radians(pixel_centres_deg(width)[1]))
    return np.asarray(cosines / (cosines.sum() * width))[:, None]
