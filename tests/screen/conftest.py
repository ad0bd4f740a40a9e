from fractions import Fraction

import av
import numpy as np
import pytest

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.records import Participant
from salscope.capture.trace import Trace

from ..window.conftest import user

__all__ = ["user"]

SIZE_PX = (160, 120)


@pytest.fixture(scope="session")
def write_clips():
    """Write 4:3 clips at 10 Hz: gray that brightens by 8 each frame, under a band of their own."""

    def write(folder, names, seconds=2):
        folder.mkdir(exist_ok=True)
        for name in names:
            band = np.random.default_rng(list(name.encode())).integers(0, 256, (1, 8, 3))
            with av.open(folder / f"{name}.mp4", "w") as container:
                stream = container.add_stream("libx264", Fraction(10))
                stream.codec_context.width, stream.codec_context.height = SIZE_PX
                for number in range(round(10 * seconds)):
                    pixels = np.full((*SIZE_PX[::-1], 3), min(40 + 8 * number, 230), np.uint8)
                    pixels[:20] = band.repeat(20, axis=1)
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
                container.mux(stream.encode())
        return folder

    return write


@pytest.fixture
def clip_study(tmp_path, write_clips):
    """An open study of the clips `a`, `b` and `c`, of two seconds each. No trials."""
    with new_study(tmp_path / "study", write_clips(tmp_path / "clips", "abc")) as study:
        yield study


@pytest.fixture
def watched_study(clip_study):
    """Four viewers fixate (40, 60) for a second and then (120, 90); on `c`, each their own."""
    for number in range(4):
        clip_study.add_participant(Participant(name := f"P{number}"))
        for clip in "abc":
            points = [(20 + 40 * number, 30)] * 2 if clip == "c" else [(40, 60), (120, 90)]
            trace = Trace(name, [0, 1], points, "fixation", np.ones(2))
            clip_study.add_trial(clip, [trace], "table")
    return clip_study
