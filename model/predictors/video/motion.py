"""What moves in a clip."""

from collections.abc import Iterator, Sequence
from itertools import islice

import cv2
import numpy as np

from ....capture.arrays import Array
from ....capture.stimuli.medium import Frame, Medium

GAP_S = 1 / 12  # between the frames that flow is taken from, whatever the frame rate
COARSEST_PX = 12
WINDOW_SIGMA_PX = 2.5
DAMPING = 1e-4  # keeps flow at zero where there is no texture


def moments(
    clip: Medium, time_s: Array, size_px: tuple[int, int], count: int, depth: bool
) -> Iterator[list[Frame]]:
    """For each time, `count` frames `GAP_S` apart. The last is the one on show then."""
    wanted_s = (time_s[:, None] - GAP_S * np.arange(count)[::-1]).ravel()
    frames = clip.frames(wanted_s, size_px, depth=depth)
    return (list(islice(frames, count)) for _ in time_s)


def relative_depth(depth_m: Array) -> Array:
    """The logarithm of depth over the frame's median. Holes are neither near nor far: 0."""
    is_known = ~np.isnan(depth_m)
    if not is_known.any():
        return np.zeros_like(depth_m)
    return np.asarray(np.nan_to_num(np.log(depth_m / np.median(depth_m[is_known]))))


def flow_px(before: Frame, now: Frame) -> Array:
    """How far each pixel has come, height × width × 2, by Lucas and Kanade from coarse to fine.

    All colours count, and depth as a fourth channel wherever both frames know it.
    """
    images = [frame.pixels.astype(np.float32) / 255 for frame in (before, now)]
    trust = np.ones_like(images[0])
    if before.depth_m is not None and now.depth_m is not None:
        depths = [np.nan_to_num(np.log(each)) / 2 for each in (before.depth_m, now.depth_m)]
        images = [np.dstack(pair) for pair in zip(images, depths, strict=True)]
        is_known = ~np.isnan(before.depth_m + now.depth_m)
        trust = np.dstack([trust, cv2.erode(is_known.astype(np.float32), np.ones((5, 5)))])
    return _refined([*images, trust])


def _refined(images: Sequence[Array]) -> Array:
    before, now, trust = images
    height, width = now.shape[:2]
    flow: Array = np.zeros((height, width, 2), np.float32)
    if min(height, width) >= 2 * COARSEST_PX:
        flow = 2 * cv2.resize(_refined([cv2.pyrDown(each) for each in images]), (width, height))
    trust = (trust > 0.999).astype(np.float32)
    dx, dy = (cv2.Sobel(now, -1, *order, scale=1 / 8) * trust for order in ((1, 0), (0, 1)))
    xx, xy, yy = _around(dx, dx) + DAMPING, _around(dx, dy), _around(dy, dy) + DAMPING
    for _ in range(2):
        error = warped(before, flow) - now
        x, y = _around(dx, error), _around(dy, error)
        step = np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None]
        flow = cv2.medianBlur(flow + step.clip(-1.5, 1.5), 3)
    return flow


def warped(before: Array, flow: Array) -> Array:
    """An earlier image, moved along the flow."""
    places = np.indices(flow.shape[:2], np.float32)[::-1] - flow.transpose(2, 0, 1)
    border = cv2.BORDER_REPLICATE
    return np.asarray(cv2.remap(before, places[0], places[1], cv2.INTER_LINEAR, borderMode=border))


def _around(one: Array, other: Array) -> Array:
    return np.asarray(
        cv2.GaussianBlur(np.einsum("yxc,yxc->yx", one, other), (0, 0), WINDOW_SIGMA_PX)
    )
