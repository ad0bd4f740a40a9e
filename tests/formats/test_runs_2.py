"""A run on simulated viewers, as format 2 of runs stored it. Never make it anew."""

from pathlib import Path

import numpy as np

from salscope.app import api

HERE = Path(__file__).parent


def test_the_run_predicts_as_it_did_and_knows_its_scenes():
    model = api.load_model(HERE / "runs-2" / "plus")
    panorama = api.Panorama(min((HERE / "version-1" / "study" / "stimuli").iterdir()))
    predicted = model.predictor.predict(panorama, api.Viewing(width_px=32)).map
    assert np.allclose(predicted, np.load(HERE / "runs-2" / "prediction.npy"), rtol=0.01, atol=1e-3)
    assert model.simulated
    assert model.has_seen(panorama)
