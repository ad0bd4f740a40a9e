import numpy as np
import pytest
from PIL import Image

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.records import Participant
from salscope.capture.trace import Trace


@pytest.fixture
def photo_study(tmp_path):
    """Four 160×120 photos with a white spot, near which six drawn viewers fixate five times."""
    rng, folder = np.random.default_rng(0), tmp_path / "photos"
    folder.mkdir()
    spots = {"a": (12, 30), "b": (120, 40), "c": (60, 90), "d": (140, 108)}
    for name, (x, y) in spots.items():
        pixels = np.full((120, 160, 3), 10, np.uint8)
        pixels[y - 10 : y + 10, x - 10 : x + 10] = 255
        Image.fromarray(pixels).save(folder / f"{name}.png")
    with new_study(tmp_path / "photo study", folder) as study:
        for viewer in "pqrstu":
            study.add_participant(Participant(viewer))
            for name, spot in spots.items():
                points = rng.normal(spot, 9, (5, 2)).clip(0, (159, 119))
                lasting_s = rng.uniform(0.1, 0.5, 5)
                trace = Trace(viewer, np.arange(5) / 2, points, "fixation", lasting_s)
                study.add_trial(name, [trace], "table")
        yield study
