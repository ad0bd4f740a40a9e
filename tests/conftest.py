import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.designs import design_for
from salscope.capture.study.factors import set_stimulus_fields
from salscope.capture.study.protocol import Protocol
from salscope.capture.study.records import Participant
from salscope.capture.study.sessions import Response, Rig, add_response, start_session
from salscope.capture.trace import Trace

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """Real recordings, which lie beside the checkout and are no part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs the real recordings in {folder}")
        pytest.skip(f"the real recordings are not in {folder}")
    return folder


@pytest.fixture(scope="session")
def salscope():
    """Run the real command. It must succeed, or with `fails=True` fail without a traceback."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "salscope.app", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode != 0) == fails, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def write_panoramas():
    """Write small panoramas of smooth random colour, each unlike the others."""

    def write(folder, names, width_px=256):
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            cells = np.random.default_rng(list(name.encode())).integers(0, 256, (4, 8, 3), np.uint8)
            Image.fromarray(cells).resize((width_px, width_px // 2)).save(folder / f"{name}.png")
        return folder

    return write


@pytest.fixture
def study(tmp_path, write_panoramas):
    """An open study of three stimuli, `a`, `b` and `c`, shown for a second each. No trials."""
    images = write_panoramas(tmp_path / "images", "abc")
    with new_study(tmp_path / "study", images, Protocol(seconds=1)) as study:
        yield study


@pytest.fixture(scope="session")
def avtrack_folder(tmp_path_factory, shared_data, salscope):
    """AVTrack360 as a study. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("real") / "avtrack360"
    salscope("import", folder, shared_data / "avtrack360", "--format", "avtrack360")
    return folder


@pytest.fixture
def window(qtbot, qapp, tmp_path):
    """The real window, with settings of its own and no study open."""
    from PySide6.QtCore import QEvent, QSettings

    from salscope.app.gui.theme import apply_theme
    from salscope.app.gui.window import Window

    if not qapp.styleSheet():
        apply_theme(qapp)
    window = Window(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat))
    with qtbot.waitExposed(window):
        window.show()
    yield window
    for job in list(window.shell.jobs):
        job.cancel()
        job.wait()
    window.close()
    window.deleteLater()
    # Now, and not in whichever later test collects the garbage.
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session")
def add_path():
    """Store a trial at 10 Hz that runs straight between (time, longitude, latitude) stops."""

    def add(study, participant, stimulus, *stops, simulated=False, lost_s=(0, 0), signal="head"):
        times, lons, lats = np.array(stops, float).T
        time_s = np.arange(round(times[-1] * 10) + 1) / 10
        lon_deg = (np.interp(time_s, times, lons) + 180) % 360 - 180
        points = np.stack([lon_deg, np.interp(time_s, times, lats)], axis=-1)
        points[(time_s > lost_s[0]) & (time_s < lost_s[1])] = np.nan
        study.add_participant(Participant(participant, simulated))
        return study.add_trial(stimulus, [Trace(participant, time_s, points, signal)], "table")

    return add


@pytest.fixture
def viewed_study(study, add_path):
    """After 1 s at the centre and a turn, L1 and L2 stay 4 s at −90°, R1 and R2 at (90°, 30°)."""
    for stimulus in "abc":
        for name, end in {"L1": (-90, 0), "L2": (-90, 0), "R1": (90, 30), "R2": (90, 30)}.items():
            add_path(study, name, stimulus, (0, 0, 0), (1, 0, 0), (2, *end), (6, *end))
            study.set_fields(name, {"side": name[0]})
    return study


@pytest.fixture
def rated_study(study, add_path):
    """Twelve drawn viewers stay 1 s near the centre, turn for 1 s, and stay 4 s near 90°.

    On `a`, those who search (P0 to P5) go to the seam instead. P<n> rates each stimulus n % 9 + 1,
    after n / 4 + 1 s.
    """
    rng = np.random.default_rng(0)
    with study.transaction():
        for number in range(12):
            name, task = f"P{number}", "search" if number < 6 else "free"
            trials = []
            for stimulus in "abc":
                end = rng.normal((180 if (task, stimulus) == ("search", "a") else 90, 0), 3)
                trials.append(
                    add_path(study, name, stimulus, (0, 0, 0), (1, 0, 0), (2, *end), (6, *end))
                )
            study.set_fields(name, {"task": task, "age": str(20 + number)})
            session = start_session(study, name, Rig("desktop"), design_for(study))
            add_response(study, Response(session, "mood.calm", str(number % 4)))
            for trial in trials:
                add_response(
                    study,
                    Response(session, "rating", str(number % 9 + 1), 1, trial, number / 4 + 1),
                )
        for stimulus, light in zip("abc", ("day", "night", "night"), strict=True):
            set_stimulus_fields(study, stimulus, {"light": light})
    return study
