"""Training examples: short stretches of labelled gaze, as many kinds of tracker would give them."""

from dataclasses import dataclass, replace

import numpy as np

from .....capture.arrays import Array
from ..events import EyeEvent, runs
from ..features import FEATURE_COUNT, STEP_S, features, grid_s
from ..gaze import Gaze
from ..network import NEAR_SACCADE, OUTPUT_COUNT
from .lund import Recording
from .simulation import (
    RATE_HZ,
    add_blink,
    add_pursuit,
    direction,
    head_slip,
    log_uniform,
    simulated,
)

STEPS = 384  # of the grid, in one example
SAMPLES = round(STEPS * STEP_S * RATE_HZ)
SHARES = {
    "image": 0.52,
    "stilled": 0.16,
    "video": 0.14,
    "dots": 0.03,
    "simulated": 0.1,
    "ideal": 0.05,
}
RATES_HZ = (20, 30, 30, 50, 60, 60, 60, 72, 90, 120, 120, 120, 150, 200, 250, 300, 500, 500, 500)
OUTPUTS = (EyeEvent.FIXATION, EyeEvent.SACCADE, EyeEvent.PURSUIT, EyeEvent.BLINK)
NEAR_S = 0.02


@dataclass(frozen=True, eq=False)
class Examples:
    people: Array
    features: Array  # examples × STEPS × FEATURE_COUNT
    targets: Array  # examples × STEPS × OUTPUT_COUNT; all 0 where nothing is known


def make_examples(recordings: list[Recording], count: int, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    inputs = np.zeros((count, STEPS, FEATURE_COUNT), np.float16)
    targets = np.zeros((count, STEPS, OUTPUT_COUNT), np.float16)
    people: list[str] = []
    recordings = recordings + [_stilled(each) for each in recordings if each.condition == "video"]
    while len(people) < count:
        condition = rng.choice(list(SHARES), p=list(SHARES.values()))
        sources = [each for each in recordings if each.condition == condition]
        if not sources:
            source = simulated(rng, 1.5 * STEPS * STEP_S, is_ideal=condition == "ideal")
        else:
            source = sources[rng.integers(len(sources))]
        path, labels = _stretch(source, rng)
        if condition == "image" and rng.random() < 0.2:
            add_pursuit(path, labels, rng)
        if rng.random() < (0.05 if sources else 0.6):
            path += head_slip(len(path), rng)
        if rng.random() < 0.25:
            add_blink(path, labels, rng)
        kept, time_s, points_deg = _tracked(path, rng, 0.2 if condition == "ideal" else 1.6)
        gaze = Gaze.of(time_s, points_deg)
        if gaze.is_tracked.mean() < 0.4:
            continue
        places = (kept[0] + grid_s(gaze)[:STEPS] * RATE_HZ).round().astype(np.intp)
        inputs[len(people), : len(places)] = features(gaze).T[:STEPS]
        targets[len(people), : len(places)] = _targets(labels).take(places, 1, mode="clip").T
        people.append(source.person)
    return Examples(np.array(people), inputs, targets)


def _stilled(source: Recording) -> Recording:
    """With its pursuit taken out, so that more people's saccades lie between fixations."""
    points_deg, labels = source.points_deg, source.labels
    steps_deg = np.zeros_like(points_deg)
    for start, stop in np.column_stack(runs((labels == EyeEvent.PURSUIT).any(axis=0))):
        steps_deg[start:stop] = (points_deg[stop - 1] - points_deg[start]) / (stop - start)
    return replace(
        source,
        condition="stilled",
        points_deg=points_deg - np.nan_to_num(steps_deg).cumsum(axis=0),
        labels=np.where(labels == EyeEvent.PURSUIT, EyeEvent.FIXATION, labels),
    )


def _stretch(source: Recording, rng: np.random.Generator) -> tuple[Array, Array]:
    """A complex path at RATE_HZ and its labels, faster or slower and larger or smaller."""
    path, labels = source.points_deg @ [1, 1j], source.labels
    stride = source.rate_hz / RATE_HZ * log_uniform(rng, 0.9, 1.11)
    if source.condition in ("image", "stilled") and rng.random() < 0.85:
        return _spliced(path, labels, stride, rng)
    count = min(SAMPLES, int((len(path) - 1) / stride))
    places = rng.uniform(0, len(path) - 1 - stride * (count - 1)) + stride * np.arange(count)
    nearest = places.round().astype(np.intp)
    path = np.interp(places, np.arange(len(path)), path)
    if source.condition != "simulated":
        path *= log_uniform(rng, 0.75, 1.4)
    return path - np.nanmean([*path[::8], 0]), labels[:, nearest]


def _spliced(
    path: Array, labels: Array, stride: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Pieces from the middle of one fixation to the next, shuffled, reshaped and turned."""
    starts, stops = runs((labels == EyeEvent.FIXATION).all(axis=0) & np.isfinite(path))
    cuts = ((starts + stops) // 2)[stops - starts > 30 * stride]
    samples = np.arange(len(path))
    pieces: list[Array] = []
    nearest, end = [], 0j
    while sum(map(len, pieces)) < 1.2 * SAMPLES:
        number = rng.integers(len(cuts) - 1)
        size = log_uniform(rng, 0.55, 1.7)  # a larger saccade is a little longer
        step = stride * log_uniform(rng, 0.87, 1.15) / size**0.2
        places = np.arange(cuts[number], cuts[number + 1], step)
        piece = _reshaped(np.interp(places, samples, path) - path[cuts[number]], rng)
        pieces.append(end + piece * direction(rng) * size)
        nearest.append(places.round().astype(np.intp))
        end = pieces[-1][np.isfinite(piece)][-1]
    kept = slice(start := int(rng.integers(SAMPLES // 5)), start + SAMPLES)
    path = np.concatenate(pieces)[kept]
    return path - np.nanmean([*path[::8], 0]), labels[:, np.concatenate(nearest)[kept]]


def _reshaped(piece: Array, rng: np.random.Generator) -> Array:
    """A saccade that starts at 0, with more or less of a curve and of a wobble at its end."""
    if not abs(piece[-1]) > 0:
        return piece
    shares = piece / piece[-1]
    near_end = (4 * shares.real - 3).clip(0, 1)
    wobble = (shares.real - 1) * near_end * (log_uniform(rng, 0.55, 1.6) - 1)
    curve = shares.imag * log_uniform(rng, 0.5, 1.6)
    return np.asarray((shares.real + wobble + 1j * curve) * piece[-1])


def _tracked(
    path: Array, rng: np.random.Generator, most_noise_deg: float
) -> tuple[Array, Array, Array]:
    """Which samples some tracker takes, and the times and points that it reports."""
    rate_hz = min(rng.choice(RATES_HZ) * rng.uniform(0.96, 1.04), RATE_HZ)
    stride = RATE_HZ / rate_hz
    kept = np.arange(rng.uniform(0, stride), len(path) - 1, stride).round().astype(np.intp)
    path, time_s = path[kept], kept / RATE_HZ
    if rng.random() < (0.4 if rate_hz > 220 or most_noise_deg < 1 else 0.85):
        share = log_uniform(rng, 0.01, 0.25) if rng.random() < 0.25 else log_uniform(rng, 0.2, 1)
        path = path + _noise(len(path), rate_hz, rng) * share * most_noise_deg
    if rng.random() < 0.1:  # stray samples
        strays = rng.integers(len(path), size=rng.integers(1, 5))
        path[strays] += _white(len(strays), rng) * log_uniform(rng, 0.3, 2.5)
    if rng.random() < 0.04 and rate_hz > 55:  # asked more often than it has news
        path = path[(np.arange(len(path)) // (hold := rng.uniform(1.1, 3)) * hold).astype(np.intp)]
    if rng.random() < 0.15:
        time_s = np.sort(time_s + rng.normal(0, rng.uniform(0, 0.25) / rate_hz, len(path)))
    if rng.random() < 0.2:
        for _ in range(rng.integers(1, 5)):
            start = rng.integers(len(path))
            path[start : start + 1 + int(log_uniform(rng, 0.004, 0.4) * rate_hz)] = np.nan
    if rng.random() < 0.08:
        path[rng.random(len(path)) < rng.uniform(0, 0.3)] = np.nan
    return kept, time_s, np.column_stack([path.real, path.imag.clip(-89, 89)])


def _white(count: int, rng: np.random.Generator) -> Array:
    return np.asarray(rng.normal(size=count) + 1j * rng.normal(size=count))


def _noise(count: int, rate_hz: float, rng: np.random.Generator) -> Array:
    """White, filtered or pink; perhaps stronger on one axis, or at some times."""
    noise, kind = _white(count, rng), rng.random()
    if kind < 0.4:
        hz = np.abs(np.fft.fftfreq(count, 1 / rate_hz))
        if kind < 0.22:
            gains = 1 / np.hypot(1, hz / (rate_hz * log_uniform(rng, 0.05, 0.4)))
        else:
            gains = np.maximum(hz, 1) ** -rng.uniform(0.1, 0.6)
        noise = np.fft.ifft(noise * gains) * np.sqrt(count / np.mean(gains**2))
    if rng.random() < 0.3:
        noise = (noise.real + 1j * noise.imag * rng.uniform(0.4, 1)) * direction(rng)
    if rng.random() < 0.25:
        noise *= np.exp(np.interp(np.linspace(0, 5, count), range(6), rng.normal(0, 0.4, 6)))
    return noise


def _targets(labels: Array) -> Array:
    """The share of the coders who gave each label: OUTPUT_COUNT × samples."""
    targets = np.zeros((OUTPUT_COUNT, labels.shape[1]))
    targets[:NEAR_SACCADE] = [(labels == event).mean(axis=0) for event in OUTPUTS]
    window = np.ones(2 * round(NEAR_S * RATE_HZ) + 1)
    is_near = [np.convolve(each == EyeEvent.SACCADE, window, "same") > 0 for each in labels]
    targets[NEAR_SACCADE] = np.mean(is_near, axis=0)
    return targets
