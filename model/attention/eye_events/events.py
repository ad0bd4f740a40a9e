"""What the eyes do, and runs of samples in which they do it."""

from enum import IntEnum

import numpy as np

from ....capture.arrays import Array


class EyeEvent(IntEnum):
    LOST = 0
    FIXATION = 1
    SACCADE = 2  # with the wobble after it
    PURSUIT = 3
    BLINK = 4


def is_looking(events: Array) -> Array:
    return np.asarray((events == EyeEvent.FIXATION) | (events == EyeEvent.PURSUIT))


def runs(is_in: Array) -> tuple[Array, Array]:
    """Where each unbroken run of true values starts, and where it stops (one past its last)."""
    padded = np.concatenate([[False], is_in, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


def covered(starts: Array, stops: Array, count: int) -> Array:
    """Which of `count` values lie in these runs, which are in order and do not overlap."""
    edges = np.concatenate([[0], np.column_stack([starts, stops]).ravel(), [count]])
    return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
