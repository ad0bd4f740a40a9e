import numpy as np
import pytest
from PIL import Image

from salscope.app.exchange.map_folders import load_prediction, save_prediction
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.stimuli.photo import Photo
from salscope.capture.trace import Trace
from salscope.model.predictors.protocol import Prediction


@pytest.mark.parametrize(
    ("kind", "signal"), [(Photo, "fixation"), (Photo, "eye"), (Panorama, "eye"), (Panorama, "head")]
)
def test_kept_scanpaths_come_back(tmp_path, kind, signal):
    Image.new("RGB", (128, 64)).save(tmp_path / "a.png")
    medium, points = kind(tmp_path / "a.png"), [(10, 20), (60, 30), (100, 50)]
    lasting_s = np.array([0.2, 0.3, 0.1]) if signal == "fixation" else None
    traces = [Trace(n, [0, 0.4, 0.8], points, signal, lasting_s, medium.surface) for n in "ABC"]
    save_prediction(tmp_path, medium, Prediction([np.ones((8, 16))], traces), np.zeros(1))
    first, second = load_prediction(tmp_path, medium, 2).traces
    assert (first.participant, second.participant, first.signal) == ("A", "B", signal)
    assert np.array_equal(first.points, points)
    assert np.array_equal(first.lasting_s, lasting_s)
