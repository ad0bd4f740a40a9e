"""What the readers of gaze on a screen share."""

import re

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.trace import Trace


def parse_screen_px(text: str) -> tuple[int, int]:
    if size := re.fullmatch(r"\s*([1-9]\d{1,4})\s*[xX×]\s*([1-9]\d{1,4})\s*", text):
        return int(size[1]), int(size[2])
    raise SalScopeError(f"{text!r} is no screen resolution, such as 1920x1080.")


def without_placeholders(points: Array) -> Array:
    """Trackers write lost gaze as a pair such as (0, 0), (−1, −1) or (9999, 9999)."""
    pairs = np.flatnonzero(points[:, 0] == points[:, 1])
    values = points[pairs, 0]
    is_code = ((values <= 0) & (values == values.round())) | (np.abs(values) >= 9999)
    if len(lost := pairs[is_code]):
        points = points.copy()
        points[lost] = np.nan
    return points


def fixation_trace(participant: str, onset_s: Array, points: Array, lasting_s: Array) -> Trace:
    order = np.argsort(onset_s, kind="stable")
    order = order[~np.isnan(onset_s + lasting_s + points.sum(axis=1))[order]]
    return Trace(participant, onset_s[order], points[order], "fixation", lasting_s[order])
