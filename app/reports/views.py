"""The sphere's picture as a camera inside it sees it."""

import cv2
import numpy as np

from ...capture.arrays import Pixels
from ...capture.geometry.sphere import to_pixels
from ...capture.render.camera import Camera


def seen_through(camera: Camera, pixels: Pixels, longer_side_px: int) -> Pixels:
    left, bottom, right, top = camera.tangents
    sides = np.array([right - left, top - bottom])
    size_px = np.rint(sides * (longer_side_px / sides.max())).astype(int)
    places = np.stack(np.meshgrid(*((np.arange(side) + 0.5) / side for side in size_px)), axis=-1)
    sources = to_pixels(camera.to_points_deg(places), pixels.shape[1]).astype(np.float32)
    columns, rows = sources[..., 0], sources[..., 1].clip(0, len(pixels) - 1)
    view = cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return np.asarray(view, np.uint8)
