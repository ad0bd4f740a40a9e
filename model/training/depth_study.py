"""A simulated study of RGBD clips in which only depth tells the target from its twin.

Two discs of one look and size drift over a wall, and viewers follow the near one or the far one.
A model that does not use depth can do no better than to bet on both.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import av
import cv2
import numpy as np

from ...capture.arrays import Array
from ...capture.study.catalogue import add_images
from ...capture.study.records import Participant
from ...capture.study.store import Study
from ...capture.trace import Trace

SIZE_PX = (160, 120)
RATE_HZ = 12
RADIUS_PX = 11
NEAR_MM, FAR_MM, WALL_MM = (1000, 1500), (2300, 3000), (4500, 5500)
HOLE_SHARE = 0.05
FIXATION_FRAMES, SCATTER_PX = 3, 4.0


def write_twin_study(
    folder: Path,
    target: Literal["near", "far"],
    clips: int = 24,
    viewers: int = 12,
    seconds: float = 4,
    seed: int = 0,
) -> None:
    rng = np.random.default_rng(seed)
    time_s = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    paths = {f"twins-{seed}-{number + 1}": _paths(time_s, rng) for number in range(clips)}
    with TemporaryDirectory() as scratch, Study.creating(folder) as study:
        for name, centres in paths.items():
            write_rgbd(Path(scratch, f"{name}.mkv"), *_render(centres, rng))
        add_images(study, scratch)
        for participant in (f"simulated-{number + 1}" for number in range(viewers)):
            study.add_participant(Participant(participant, simulated=True))
            for name, centres in paths.items():
                followed = centres[::FIXATION_FRAMES, int(target == "far")]
                points, onset_s = rng.normal(followed, SCATTER_PX), time_s[::FIXATION_FRAMES]
                lasting_s = np.full(len(points), FIXATION_FRAMES / RATE_HZ)
                trace = Trace(participant, onset_s, points, "fixation", lasting_s)
                study.add_trial(name, [trace], "simulated")


def write_rgbd(path: Path, colour: Sequence[Array], depth_mm: Sequence[Array]) -> None:
    """One lossless Matroska file with both streams."""
    with av.open(path, "w") as container:
        height, width = colour[0].shape[:2]
        streams = [
            container.add_stream("ffv1", RATE_HZ, width=width, height=height, pix_fmt=layout)
            for layout in ("bgr0", "gray16le")
        ]
        for pictures in zip(colour, depth_mm, strict=True):
            for stream, picture, layout in zip(
                streams, pictures, ("rgb24", "gray16le"), strict=True
            ):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, layout)))
        for stream in streams:
            container.mux(stream.encode())


def _paths(time_s: Array, rng: np.random.Generator) -> Array:
    """Time × (near, far) × (x, y). They never touch, as one would hide the other."""
    while True:
        angles = (
            rng.uniform(0, 2 * np.pi, (2, 2)) + rng.uniform(0.4, 1, (2, 2)) * time_s[:, None, None]
        )
        centres = np.multiply(SIZE_PX, 0.5 + 0.35 * np.sin(angles))
        if np.hypot(*(centres[:, 0] - centres[:, 1]).T).min() > 3.5 * RADIUS_PX:
            return np.asarray(centres)


def _render(centres: Array, rng: np.random.Generator) -> tuple[list[Array], list[Array]]:
    wall = cv2.resize(rng.normal(rng.uniform(70, 110, 3), 14, (9, 12, 3)), SIZE_PX).clip(0, 255)
    wall_mm = cv2.resize(rng.uniform(*WALL_MM, (2, 2)), SIZE_PX)
    paint = rng.permutation([240, 40, rng.uniform(40, 240)]).tolist()
    distances_mm = [rng.uniform(*NEAR_MM), rng.uniform(*FAR_MM)]
    colour, depth = [], []
    for both in centres.round().astype(int).tolist():
        colour.append(wall.astype(np.uint8))
        depth.append(wall_mm.astype(np.uint16))
        for centre, distance_mm in zip(both, distances_mm, strict=True):
            cv2.circle(colour[-1], centre, RADIUS_PX, paint, cv2.FILLED)
            cv2.circle(depth[-1], centre, RADIUS_PX, distance_mm, cv2.FILLED)
        depth[-1][np.kron(rng.random((30, 40)) < HOLE_SHARE, np.ones((4, 4), bool))] = 0
    return colour, depth
