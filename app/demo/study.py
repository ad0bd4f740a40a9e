"""Making the demo study."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from ...capture.arrays import Array, Pixels
from ...capture.devices.simulated_gaze import fixate
from ...capture.devices.simulated_viewer import look_around
from ...capture.reporting import track
from ...capture.stimuli.finding import medium_at
from ...capture.stimuli.medium import Medium
from ...capture.study.catalogue import add_stimuli
from ...capture.study.records import Participant
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from . import video
from .photos import draw_photos
from .scenes import SCENES

VIEWERS = 24
HEAD_RATE_HZ, EYE_RATE_HZ = 30, 60
PHOTO_SECONDS = 5
EYE_SCATTER_PX, EYE_NOISE_PX = 8, 1.5  # of each fixation around its target, and of each sample


class _Watched(NamedTuple):
    medium: Medium
    category: str
    signal: Signal
    time_s: Array
    paths: Array  # viewers × times × 2


def write_demo(folder: str | PathLike[str]) -> None:
    """Make a new study at `folder`: drawn panoramas, photos and a 360° video, each seen by all
    of its simulated viewers.
    """
    rng = np.random.default_rng(0)
    with Study.creating(Path(folder)) as study, TemporaryDirectory() as scratch:
        watched = [
            *_panoramas(Path(scratch), study.protocol.seconds, rng),
            *_photos(Path(scratch), rng),
            _video(Path(scratch), rng),
        ]
        # Apart, so that the held-out stimuli are drawn from the panoramas, which Train starts on.
        for some in (watched[: len(SCENES)], watched[len(SCENES) :]):
            categories = {each.medium.name: each.category for each in some}
            add_stimuli(study, [each.medium for each in some], categories)
        for viewer in range(VIEWERS):
            study.add_participant(Participant(name := f"simulated-{viewer + 1:02}", simulated=True))
            for medium, _, signal, time_s, paths in watched:
                trace = Trace(name, time_s, paths[viewer], signal, surface=medium.surface)
                study.add_trial(medium.name, [trace], source="simulated")


def _panoramas(folder: Path, seconds: float, rng: np.random.Generator) -> Iterator[_Watched]:
    for scene in track(SCENES, "Drawing panoramas"):
        pixels = scene.draw()
        paths_deg = look_around(
            pixels,
            viewers=VIEWERS,
            duration_s=seconds,
            rate_hz=HEAD_RATE_HZ,
            start_deg=(0, 0),
            rng=rng,
        )
        medium = medium_at(_saved(pixels, folder, scene.name), "panorama")
        time_s = np.arange(paths_deg.shape[1]) / HEAD_RATE_HZ
        yield _Watched(medium, scene.category, "head", time_s, paths_deg)


def _photos(folder: Path, rng: np.random.Generator) -> Iterator[_Watched]:
    time_s = np.arange(PHOTO_SECONDS * EYE_RATE_HZ) / EYE_RATE_HZ
    for name, pixels in track(draw_photos().items(), "Drawing photos"):
        medium, paths_px = medium_at(_saved(pixels, folder, name), "photo"), []
        for _ in range(VIEWERS):
            onsets_s, places = fixate(medium, PHOTO_SECONDS, rng)
            points_px = rng.normal(medium.surface.to_points(places), EYE_SCATTER_PX)
            paths_px.append(points_px[onsets_s.searchsorted(time_s, "right") - 1])
        yield _Watched(medium, "Meadow", "eye", time_s, rng.normal(paths_px, EYE_NOISE_PX))


def _video(folder: Path, rng: np.random.Generator) -> _Watched:
    video.write_video(path := folder / f"{video.NAME}.mp4")
    time_s = np.arange(video.SECONDS * HEAD_RATE_HZ + 1) / HEAD_RATE_HZ
    paths_deg = video.follow_movers(time_s, VIEWERS, rng)
    return _Watched(medium_at(path, "360-video"), "Sea", "head", time_s, paths_deg)


def _saved(pixels: Pixels, folder: Path, name: str) -> Path:
    Image.fromarray(pixels).save(path := folder / f"{name}.jpg", quality=96, subsampling="4:4:4")
    return path
