"""Boolean map saliency (Zhang and Sclaroff): what is surrounded stands out."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from ....capture.arrays import Array, Pixels
from ....capture.geometry.sphere import solid_angle_shares
from ....capture.surfaces.sphere import SPHERE
from ...attention.maps import blurred_map

WIDTH_PX = 400  # the lengths below are for images this wide
THRESHOLDS = 32  # for each channel: a step of 8 in 256
WHITENING_FLOOR = 50.0  # added to the colours' variances, in 8-bit CIELAB units
REGION_DILATION_PX = 7
FINAL_DILATION_PX = 9
BLUR_PX = 9


def flat_saliency(pixels: Pixels) -> Array:
    """BMS of an image `WIDTH_PX` wide, at the same size."""
    attention = _attention(pixels, _surrounded, _dilated, np.ones(len(pixels)))
    return np.asarray(cv2.GaussianBlur(attention, (0, 0), BLUR_PX))


def sphere_saliency(pixels: Pixels) -> Array:
    """BMS360 of a panorama `WIDTH_PX` wide, at the same size, before the equator prior."""
    row_areas = solid_angle_shares(WIDTH_PX)[:, 0]
    attention = _attention(pixels, _surrounded_for_any_seam, _dilated_over_seam, row_areas)
    return blurred_map(SPHERE, attention, BLUR_PX * 360 / WIDTH_PX, WIDTH_PX)


def _attention(
    pixels: Pixels,
    surrounded: Callable[[Array], Array],
    dilated: Callable[[Array, int], Array],
    row_areas: Array,
) -> Array:
    """The sum of all surrounded regions. Each map has unit L2 norm, so small regions count most."""
    total = np.zeros(pixels.shape[:2], np.float32)
    for boolean_map in _boolean_maps(pixels):
        regions = dilated(surrounded(boolean_map), REGION_DILATION_PX)
        if area := np.count_nonzero(regions, axis=1) @ row_areas:
            total += regions / np.sqrt(area, dtype=np.float32)
    return dilated(total, FINAL_DILATION_PX)


def _boolean_maps(pixels: Pixels) -> Iterator[Array]:
    """Each whitened colour channel cut at evenly spaced levels, and the inverse of each cut."""
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(np.float64)
    variances, axes = np.linalg.eigh(np.cov(lab.T))
    whitened = lab @ (axes / np.sqrt(variances + WHITENING_FLOOR)) @ axes.T
    for channel in whitened.T.astype(np.float32, order="C").reshape(3, *pixels.shape[:2]):
        channel = cv2.medianBlur(channel, 3)
        for level in np.linspace(channel.min(), channel.max(), THRESHOLDS + 2)[1:-1]:
            above = channel > level
            yield above.view(np.uint8)
            yield (~above).view(np.uint8)


def _surrounded(boolean_map: Array) -> Array:
    """1 in the regions that touch no border."""
    count, labels = cv2.connectedComponents(boolean_map)
    inside = np.ones(count, np.float32)
    inside[np.concatenate([[0], labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = 0
    return np.asarray(inside[np.asarray(labels)])


def _surrounded_for_any_seam(boolean_map: Array) -> Array:
    """For each region that touches no pole, the share of longitudes where a seam would miss it.

    In two copies side by side, every region that does not go all the way round appears whole.
    """
    width = boolean_map.shape[1]
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(np.tile(boolean_map, 2))
    missed = (1 - boxes[:, cv2.CC_STAT_WIDTH] / width).clip(0).astype(np.float32)
    missed[np.concatenate([[0], labels[0], labels[-1]])] = 0
    return np.asarray(np.minimum(*np.hsplit(missed[labels], 2)))


def _dilated(image: Array, radius_px: int) -> Array:
    return np.asarray(cv2.dilate(image, np.ones((2 * radius_px + 1,) * 2, np.uint8)))


def _dilated_over_seam(image: Array, radius_px: int) -> Array:
    padded = cv2.copyMakeBorder(image, 0, 0, radius_px, radius_px, cv2.BORDER_WRAP)
    return _dilated(padded, radius_px)[:, radius_px:-radius_px]
