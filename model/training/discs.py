"""A simulated study with a known answer: viewers stop at red discs, and pass all others by.

It shows whether a model learns from the image, since no place is more likely to hold a red disc.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from ...capture.arrays import Array, Pixels
from ...capture.geometry.sphere import distance_deg, pixel_grid_deg, wrap_lon_deg
from ...capture.stimuli.finding import find_media
from ...capture.study.catalogue import add_stimuli
from ...capture.study.records import Participant
from ...capture.study.store import Study
from ...capture.trace import Trace

WIDTH_PX = 512
RED = (225, 40, 40)
OTHER_COLOURS = ((40, 190, 60), (50, 90, 230), (235, 205, 40), (235, 235, 235))
TARGETS, DISTRACTORS = 3, 6
RADIUS_DEG = 7.0
NOTICE_DEG = 50.0
RATE_HZ = 10


def write_disc_study(
    folder: Path, scenes: int, viewers: int = 30, seconds: float = 22, seed: int = 0
) -> None:
    rng = np.random.default_rng(seed)
    layouts = {f"discs-{seed}-{number + 1}": random_layout(rng) for number in range(scenes)}
    names = [f"simulated-{number + 1}" for number in range(viewers)]
    with TemporaryDirectory() as images, Study.creating(folder) as study:
        for name, layout in layouts.items():
            Image.fromarray(draw(layout, rng)).save(Path(images, f"{name}.png"))
        add_stimuli(study, find_media([Path(images)]))
        for participant in names:
            study.add_participant(Participant(participant, simulated=True))
            for name, layout in layouts.items():
                trace = Trace(participant, *_look_around(layout[:TARGETS], seconds, rng))
                study.add_trial(name, [trace], "simulated")


def random_layout(rng: np.random.Generator) -> Array:
    """The centres of discs that do not touch. The first are the red ones."""
    while True:
        centres_deg = rng.uniform((-180, -25), (180, 25), (TARGETS + DISTRACTORS, 2))
        apart_deg = distance_deg(centres_deg[:, None], centres_deg)
        if (apart_deg < 3 * RADIUS_DEG).sum() == len(centres_deg):
            return centres_deg


def draw(layout: Array, rng: np.random.Generator) -> Pixels:
    """The discs before a blotchy sky and ground."""
    grid_deg = pixel_grid_deg(WIDTH_PX)
    blotches = np.tile(rng.normal(0, 12, (12, 24, 3)), (1, 3, 1))  # tiled, to leave no seam
    pixels = cv2.resize(blotches, (3 * WIDTH_PX, WIDTH_PX // 2))[:, WIDTH_PX:-WIDTH_PX]
    pixels = pixels + rng.uniform(90, 130, 3) + 30 * np.tanh(grid_deg[..., 1:] / 20)
    colours = [RED] * TARGETS + list(rng.choice(OTHER_COLOURS, len(layout) - TARGETS))
    for centre_deg, colour in zip(layout, colours, strict=True):
        pixels[distance_deg(grid_deg, centre_deg) < RADIUS_DEG] = colour
    return np.asarray(pixels.clip(0, 255), np.uint8)


def _look_around(
    targets_deg: Array, seconds: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Sweep along the horizon, now and then turning back, and stop at each red disc in sight."""
    point, heading, left = np.zeros(2), rng.choice([-1, 1]), -1
    step_deg, count = rng.uniform(40, 60) / RATE_HZ, round(seconds * RATE_HZ) + 1
    path = [point] * int(rng.integers(2, 6))
    while len(path) < count:
        offsets = wrap_lon_deg(targets_deg - point)
        away_deg = np.hypot(*offsets.T)
        away_deg[np.arange(len(offsets)) == left] = np.inf
        nearest = int(away_deg.argmin())
        if away_deg[nearest] < step_deg:
            point, left = point + offsets[nearest] + rng.normal(0, 2, 2), nearest
            path += [point] * int(rng.uniform(1.5, 4) * RATE_HZ)
            continue
        if away_deg[nearest] < NOTICE_DEG and offsets[nearest, 0] * heading > -15:
            course = offsets[nearest]
        else:
            heading *= -1 if rng.random() < 0.01 else 1
            course = np.array([heading, rng.normal(0, 0.3) - point[1] / 30])
        point = point + course * (step_deg / np.hypot(*course))
        path.append(point)
    return np.arange(count) / RATE_HZ, wrap_lon_deg(path[:count])
