"""Simulated gaze, for what the recordings lack: long saccades, long rests and perfect stillness."""

import numpy as np

from .....capture.arrays import Array
from ..events import EyeEvent, runs
from .lund import Recording

RATE_HZ = 500


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def direction(rng: np.random.Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def simulated(rng: np.random.Generator, duration_s: float, is_ideal: bool = False) -> Recording:
    """Positions are worked out as complex numbers: longitude + i × latitude."""
    count = round(duration_s * RATE_HZ)
    has_pursuit = rng.random() < 0.35
    rest_s, size_deg = log_uniform(rng, 0.2, 1.2), log_uniform(rng, 3, 20)
    drift_deg_per_s = 0 if is_ideal else log_uniform(rng, 0.1, 1.5)
    is_instant = is_ideal and rng.random() < 0.6
    steps: list[Array] = []
    events: list[int] = []
    while len(events) < 2 * count:
        is_pursuit = has_pursuit and rng.random() < 0.7
        samples = round(RATE_HZ * (0.08 + 0.15 * is_pursuit + rest_s * rng.gamma(2, 0.4)))
        deg_per_s = log_uniform(rng, 4, 30) if is_pursuit else drift_deg_per_s * rng.random()
        bend = np.exp(1j * rng.normal(0, 0.7 * (not is_ideal)) * np.arange(samples) / RATE_HZ)
        steps.append(deg_per_s / RATE_HZ * direction(rng) * bend)
        events += [EyeEvent.PURSUIT if is_pursuit else EyeEvent.FIXATION] * samples
        if is_pursuit and rng.random() < 0.2:
            continue
        amplitude_deg = float(np.clip(size_deg * rng.lognormal(0, 0.7), 0.7, 70))
        path = np.arange(2.0) if is_instant else _saccade(rng, amplitude_deg, not is_ideal)
        heading = direction(rng)
        if amplitude_deg > 15:  # mostly sideways, to stay clear of the poles
            heading = np.exp(1j * rng.normal(0, 0.25)) * rng.choice([-1, 1])
        steps.append(np.diff(path) * amplitude_deg * heading)
        events += [EyeEvent.SACCADE] * (len(path) - 1)
    kept = slice(start := int(rng.integers(count)), start + count)
    path = np.cumsum(np.concatenate(steps)[kept])
    points_deg = np.column_stack([path.real, path.imag])
    labels = np.array([events[kept]], np.int8)
    return Recording("", "simulated", np.arange(count) / RATE_HZ, points_deg, labels)


def head_slip(count: int, rng: np.random.Generator) -> Array:
    """What is left of head turns in gaze, when the eye's signal is a little weak or late."""
    head = np.zeros(count, complex)
    for _ in range(rng.integers(1, 4)):
        duration_s = rng.uniform(0.5, 1.5)
        phase = (np.arange(count) - rng.integers(count)) / RATE_HZ / duration_s + 0.5
        head += duration_s * rng.uniform(10, 45) * direction(rng) * _smooth_step(phase.clip(0, 1))
    late_s = rng.normal(0, 0.013)
    return np.asarray(head * rng.normal(0, 0.025) + np.gradient(head) * RATE_HZ * late_s)


def add_pursuit(path: Array, labels: Array, rng: np.random.Generator) -> None:
    """A few fixations in a row follow a target instead."""
    starts, stops = runs((labels == EyeEvent.FIXATION).any(axis=0))
    first = rng.integers(max(len(starts), 1))
    steps = np.zeros(len(path), complex)
    step = log_uniform(rng, 3.5, 15) / RATE_HZ * direction(rng)
    for start, stop in np.column_stack([starts, stops])[first : first + rng.integers(1, 4)]:
        steps[start:stop] = step * log_uniform(rng, 0.8, 1.25) * np.exp(1j * rng.normal(0, 0.3))
    path += np.cumsum(steps)
    labels[(labels == EyeEvent.FIXATION) & (steps != 0)] = EyeEvent.PURSUIT


def add_blink(path: Array, labels: Array, rng: np.random.Generator) -> None:
    """The lid drags the pupil's centre aside as it closes, hides it, and lets it return slowly."""
    closing, closed, opening = (
        round(log_uniform(rng, *range_s) * RATE_HZ)
        for range_s in ((0.04, 0.13), (0.02, 0.25), (0.07, 0.35))
    )
    down, up = np.linspace(0, 1, closing), np.linspace(1, 0, opening)
    overshoot = rng.uniform(0, 0.2) * np.sin(np.pi * up) ** 2
    drag = np.concatenate(
        [
            down ** rng.uniform(2, 4) * np.exp(1j * rng.normal(0, 0.5) * down),
            np.full(closed, np.nan),
            (up ** rng.uniform(1.5, 3.5) - overshoot) * np.exp(1j * rng.normal(0, 0.5) * up),
        ]
    )
    start = rng.integers(len(path))
    drag = drag[: len(path) - start]
    path[start : start + len(drag)] += drag * log_uniform(rng, 5, 25) * direction(rng)
    labels[:, start : start + len(drag)] = EyeEvent.BLINK


def _smooth_step(phase: Array) -> Array:
    """From 0 to 1 with the least jerk."""
    return np.asarray(phase**3 * (10 - 15 * phase + 6 * phase**2))


def _saccade(rng: np.random.Generator, amplitude_deg: float, wobbles: bool) -> Array:
    """The share of the way covered at each sample. Its duration follows the main sequence."""
    duration_s = (0.021 + 0.0022 * amplitude_deg) * rng.uniform(0.85, 1.25)
    phase = np.linspace(0, 1, round(duration_s * RATE_HZ) + 1)
    path = _smooth_step(phase)
    if not wobbles or rng.random() < 0.15:
        return path
    phase = np.linspace(0, 1, round(rng.uniform(0.01, 0.035) * RATE_HZ))
    size = min(rng.uniform(0.2, 1.2) / amplitude_deg, 0.3)
    return np.concatenate([path, 1 + size * np.sin(2 * np.pi * phase) * (1 - phase)])
