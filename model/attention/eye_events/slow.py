"""Gaze under 20 Hz, where a saccade is over between two samples and shows only as a jump."""

import numpy as np

from ....capture.arrays import Array
from .events import EyeEvent
from .gaze import Gaze, length

SLOW_INTERVAL_S = 0.051
JUMP_RANGE_DEG = (1.0, 4.0)  # a jump is four times a quiet step, within these bounds
PURSUIT_RANGE_DEG_PER_S = (4.0, 40.0)


def slow_events(gaze: Gaze) -> Array:
    """The event of each tracked sample. The first one after a jump stands for the saccade."""
    steps = np.diff(gaze.vectors_deg, prepend=gaze.vectors_deg[:, :1])
    steps_deg = length(steps)
    jump_deg = np.clip(4 * np.quantile(steps_deg[1:], 0.25), *JUMP_RANGE_DEG)
    events = np.where(steps_deg > jump_deg, EyeEvent.SACCADE, EyeEvent.FIXATION).astype(np.int8)

    # Pursuit is three steps in a row that are much alike.
    least_deg, most_deg = np.multiply(PURSUIT_RANGE_DEG_PER_S, gaze.interval_s)
    is_alike = length(np.diff(steps)) < 0.5 * steps_deg[1:]
    is_alike &= (steps_deg[1:] > least_deg) & (steps_deg[1:] < most_deg)
    middles = np.flatnonzero(is_alike[:-1] & is_alike[1:]) + 1
    events[np.concatenate([middles - 1, middles, middles + 1])] = EyeEvent.PURSUIT
    return events
