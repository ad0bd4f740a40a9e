"""The Windows builds of both VR bindings and their loaders."""

import os
from pathlib import Path

import numpy as np
import pytest

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol

from ..recording.driver import outcomes, recording
from ..recording.rigs import StandIn


def test_openvr_records_a_trial(write_panoramas, tmp_path):
    rig = StandIn(Path(os.environ["STAND_IN_RUNTIME"]), tmp_path)
    images = write_panoramas(tmp_path / "images", "a")
    with new_study(tmp_path / "study", images, Protocol(seconds=3)) as study:
        with recording(study, rig) as child:
            child.start_trial()
            rig.face(90, 30)
            child.until(lambda: np.ptp(rig.eyes(), axis=(1, 2)).min() > 20)  # no gray screen
            child.press_through(lambda: rig.face(*(0, 0) if is_waiting(child) else (90, 30)))
        assert outcomes(study)[-1][0] == "complete"
        assert study.trace(study.trials()[-1]).points[-1] == pytest.approx((90, 30), abs=0.01)


def is_waiting(child):
    return child.status["time_s"] is None


def test_openxr_loads_and_asks_for_a_runtime(command, study):
    """pyopenxr from 1.1.6302 on does not load without Visual Studio."""
    flags = ("--participant", "P1", "--device", "openxr")
    assert "No OpenXR runtime" in command("record", study.folder, *flags, fails=True).stderr
