"""One study with a stimulus of each kind, in which a bright disc draws everyone's eyes."""

import av
import numpy as np
import pytest
from PIL import Image

from salscope.app import api
from salscope.capture.study.records import Participant

SIZES_PX = {"panorama": (256, 128), "photo": (160, 120), "360-video": (256, 128), "clip": (160, 96)}
SECONDS, RATE = 3, 10


def disc_at(kind, time_s):
    """Its place. In a video it moves to the right: on the sphere, across the seam."""
    start, speed = {"panorama": (0.75, 0), "photo": (0.25, 0), "360-video": (0.85, 0.1)}.get(
        kind, (0.2, 0.2)
    )
    return np.stack(np.broadcast_arrays((start + speed * np.asarray(time_s)) % 1, 0.4), axis=-1)


def picture(kind, time_s):
    width, height = SIZES_PX[kind]
    x, y = disc_at(kind, time_s) * (width, height)
    rows, columns = np.indices((height, width)) + 0.5
    across = (columns - x + width / 2) % width - width / 2
    inside = np.hypot(across, rows - y) < 9
    backdrop = (40 + 30 * list(SIZES_PX).index(kind), 70, 90)
    return np.where(inside[..., None], (255, 60, 40), backdrop).astype(np.uint8)


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder, paths = tmp_path_factory.mktemp("kinds"), {}
    for kind in ("panorama", "photo"):
        Image.fromarray(picture(kind, 0)).save(paths.setdefault(kind, folder / f"{kind}.png"))
    for kind in ("360-video", "clip"):
        with av.open(paths.setdefault(kind, folder / f"{kind}.mp4"), "w") as movie:
            stream = movie.add_stream("h264", RATE)
            stream.codec_context.width, stream.codec_context.height = SIZES_PX[kind]
            for number in range(SECONDS * RATE):
                frame = av.VideoFrame.from_ndarray(picture(kind, number / RATE), "rgb24")
                movie.mux(stream.encode(frame))
            movie.mux(stream.encode())
    return paths


@pytest.fixture
def mixed(tmp_path, files):
    """Each stimulus is named after its kind. Six people follow the disc, each a little off."""
    with api.new_study(tmp_path / "mixed", files["panorama"]) as study:
        api.add_images(study, files["photo"], files["clip"], projection="flat")
        api.add_images(study, files["360-video"], projection="equirectangular")
        rng, onsets_s = np.random.default_rng(0), np.arange(0, SECONDS, 0.25)
        for number in range(6):
            study.add_participant(Participant(name := f"P{number}"))
            for kind in SIZES_PX:
                surface = study.surface(kind)
                places = disc_at(kind, onsets_s + 0.125) + rng.normal(0, 0.004, 2)
                signal = "head_fixation" if surface.surrounds else "fixation"
                points, lasting_s = surface.to_points(places), np.full(len(places), 0.25)
                trace = api.Trace(name, onsets_s, points, signal, lasting_s, surface)
                study.add_trial(kind, [trace], "table")
        yield study


@pytest.fixture(scope="session")
def disc():
    return disc_at
