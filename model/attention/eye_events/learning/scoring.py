"""Agreement between a detector and the coders."""

from collections.abc import Sequence

import numpy as np

from .....capture.arrays import Array
from ..events import EyeEvent, runs
from .lund import Recording

QUALITIES = {"as recorded": None, "120 Hz, 0.5°": (120, 0.5), "60 Hz, 1°": (60, 1.0)}


def at_quality(recordings: Sequence[Recording], quality: str, draws: int = 5) -> list[Recording]:
    """Each recording as a worse tracker would give it, with several draws of the noise."""
    if (rate_and_noise := QUALITIES[quality]) is None:
        return list(recordings)
    rng = np.random.default_rng(0)
    return [each.degraded(*rate_and_noise, rng) for _ in range(draws) for each in recordings]


def kappa(a: Array, b: Array) -> float:
    """Cohen's κ of two series of yes and no."""
    by_chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
    return float(((a == b).mean() - by_chance) / (1 - by_chance)) if by_chance < 1 else 1.0


def agreement(recordings: Sequence[Recording], found: Sequence[Array]) -> dict[str, float]:
    """κ of each event against the rest over all samples, as a mean over the coders.

    `count` is the number of fixations found for each that the coders marked.
    """
    ours, theirs = np.concatenate(found), np.concatenate([x.labels for x in recordings], axis=1)
    scores = {
        event.name.lower(): float(np.mean([kappa(ours == event, x == event) for x in theirs]))
        for event in EyeEvent
        if event != EyeEvent.LOST
    }
    marked = sum(_fixation_count(x) / len(each.labels) for each in recordings for x in each.labels)
    return scores | {"count": sum(map(_fixation_count, found)) / marked}


def _fixation_count(events: Array) -> int:
    return len(runs(events == EyeEvent.FIXATION)[0])
