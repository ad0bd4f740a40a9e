"""Agreement between a detector and the coders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .....capture.arrays import Array
from ..events import EyeEvent, is_looking, runs
from .lund import Recording

LOSS_S = 0.04


@dataclass(frozen=True)
class Tracker:
    """A simulated tracker, worse than the one that made the recordings."""

    rate_hz: float
    noise_deg: float  # the standard deviation on each axis
    is_pink: bool = False  # power falls as 1/f above 1 Hz
    losses_per_s: float = 0

    def recorded(self, source: Recording, rng: np.random.Generator) -> Recording:
        stride = max(source.rate_hz / self.rate_hz, 1)
        kept = np.arange(0, len(source.time_s) - 1, stride).round().astype(np.intp)
        noise = rng.normal(size=(len(kept), 2))
        if self.is_pink:
            gains = np.maximum(np.fft.rfftfreq(len(kept), 1 / self.rate_hz), 1)[:, None] ** -0.5
            noise = np.fft.irfft(np.fft.rfft(noise, axis=0) * gains, len(kept), axis=0)
            noise /= noise.std()
        points_deg = source.points_deg[kept] + noise * self.noise_deg
        for start in rng.integers(
            len(kept), size=int(self.losses_per_s * len(kept) / self.rate_hz)
        ):
            points_deg[start : start + round(LOSS_S * self.rate_hz)] = np.nan
        return replace(
            source, time_s=source.time_s[kept], points_deg=points_deg, labels=source.labels[:, kept]
        )


QUALITIES = {
    "as recorded": None,
    "120 Hz, 0.5°": Tracker(120, 0.5),
    "60 Hz, 1°": Tracker(60, 1.0),
    "30 Hz, 0.5°": Tracker(30, 0.5),
    "120 Hz, 0.5° pink": Tracker(120, 0.5, is_pink=True),
    "120 Hz, 0.5°, gaps": Tracker(120, 0.5, losses_per_s=2.5),
}


def at_quality(recordings: Sequence[Recording], quality: str, draws: int = 5) -> list[Recording]:
    """Each recording as that tracker would give it, with several draws of the noise."""
    if (tracker := QUALITIES[quality]) is None:
        return list(recordings)
    rng = np.random.default_rng(0)
    return [tracker.recorded(each, rng) for _ in range(draws) for each in recordings]


def kappa(a: Array, b: Array) -> float:
    """Cohen's κ of two series of yes and no."""
    by_chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
    return float(((a == b).mean() - by_chance) / (1 - by_chance)) if by_chance < 1 else 1.0


def agreement(recordings: Sequence[Recording], found: Sequence[Array]) -> dict[str, float]:
    """κ of each event against the rest over all samples, as a mean over the coders.

    `count` is the number of fixations found for each that the coders marked. `looking` is the κ of
    fixation and pursuit together, which maps are made of.
    """
    ours, theirs = np.concatenate(found), np.concatenate([x.labels for x in recordings], axis=1)
    scores = {
        event.name.lower(): float(np.mean([kappa(ours == event, x == event) for x in theirs]))
        for event in EyeEvent
        if event != EyeEvent.LOST
    }
    scores["looking"] = float(np.mean([kappa(is_looking(ours), is_looking(x)) for x in theirs]))
    marked = sum(_fixation_count(x) / len(each.labels) for each in recordings for x in each.labels)
    return scores | {"count": sum(map(_fixation_count, found)) / marked}


def _fixation_count(events: Array) -> int:
    return len(runs(events == EyeEvent.FIXATION)[0])
