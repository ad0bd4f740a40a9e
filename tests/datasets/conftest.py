import csv
import hashlib
import json
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from salscope.app.exchange.importing import import_dataset
from salscope.capture.devices.poses import quaternion_facing
from salscope.capture.geometry.sphere import wrap_lon_deg
from salscope.capture.reporting import listening
from salscope.capture.stimuli.kinds import KINDS
from salscope.capture.study.channels import POSE
from salscope.capture.study.records import Participant
from salscope.capture.study.store import Study
from salscope.capture.trace import Trace

from ..screen.conftest import write_clips

__all__ = ["write_clips"]


@pytest.fixture
def messages():
    """All that the user is told during the test."""
    told = []
    with listening(lambda event, fields: event == "message" and told.append(fields["text"])):
        yield told


@pytest.fixture(scope="session")
def rows_of():
    def read(path, **options):
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, **options))

    return read


@pytest.fixture(scope="session")
def bids_errors():
    def validate(folder):
        validator = Path(sysconfig.get_path("scripts"), "bids-validator-deno")
        command = [validator, folder, "--format", "json", "--max-rows", "-1"]
        issues = json.loads(subprocess.run(command, capture_output=True).stdout)["issues"]["issues"]
        return [each for each in issues if each["severity"] == "error"]

    return validate


@pytest.fixture(scope="session")
def stimuli(tmp_path_factory, write_panoramas, write_clips):
    """A file for each kind, which is named after it. Videos last 8 s, and none says what it is."""
    folder = write_panoramas(tmp_path_factory.mktemp("stimuli"), ["panorama", "photo"], 160)
    Image.open(folder / "photo.png").resize((160, 120)).save(folder / "photo.png")
    return write_clips(folder, ["360-video", "clip"], seconds=8)


@pytest.fixture(scope="session")
def write_trials():
    """Write a plain table. A trial is its participant, its kind of stimulus and its times.

    Each participant has a path of their own, which rests for half a second at a time.
    """

    def write(path, *trials, **constants):
        rows = []
        for who, kind, times_s, *extras in trials:
            x, y = ("x_px", "y_px") if KINDS[kind].surface == "plane" else ("lon_deg", "lat_deg")
            stops = np.random.default_rng(list(who.encode())).integers(10, 80, (100, 2))
            for time_s in times_s:
                across, down = stops[int((time_s - times_s[0]) * 2) % 100]
                row = {"participant": who, "stimulus": kind, "time_s": round(time_s, 6)}
                rows.append(row | {x: across, y: down} | constants | dict(*extras))
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
        return path

    return write


@pytest.fixture
def mixed_study(tmp_path, stimuli, write_trials):
    """An open study of all four kinds. P1 has samples on each, and P2 a list of eye fixations."""
    samples = [("P1", kind, np.arange(150) / 50, {"group": "old"}) for kind in KINDS]
    listed = {"duration_s": 0.4, "signal": "eye", "group": "young"}
    fixations = [("P2", kind, np.arange(6) / 2, listed) for kind in KINDS]
    heads = [("P2", kind, np.arange(30) / 10) for kind in ("panorama", "360-video")]
    tables = [write_trials(tmp_path / "1.csv", *samples), write_trials(tmp_path / "2.csv", *heads)]
    tables.append(write_trials(tmp_path / "3.csv", *fixations))
    import_dataset(tmp_path / "mixed", *tables, stimuli=stimuli)
    with Study(tmp_path / "mixed") as study:
        yield study


@pytest.fixture(scope="session")
def images(tmp_path_factory, write_panoramas):
    return write_panoramas(tmp_path_factory.mktemp("images"), "abc", 64)


@pytest.fixture(scope="session")
def traces_in():
    """A study's rows of time, longitude and latitude, by participant and stimulus."""

    def read(folder, signal="head"):
        with Study(folder) as study:
            traces = {(t.participant, t.stimulus): study.trace(t, signal) for t in study.trials()}
        return {key: np.column_stack([t.time_s, t.points]) for key, t in traces.items()}

    return read


@pytest.fixture
def imported(tmp_path, images, traces_in):
    """Import a file, written from text or bytes, into a new study. Returns its traces."""
    count = iter(range(1000))

    def run(content, name="data.csv", signal="head", **options):
        folder = tmp_path / f"import{next(count)}"
        (path := folder / name).parent.mkdir(parents=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        import_dataset(folder / "study", path, **{"stimuli": images, **options})
        return traces_in(folder / "study", signal)

    return run


@pytest.fixture(scope="session")
def contents():
    """Every file under a folder with its hash, to show that nothing changed."""

    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    return read


@pytest.fixture(scope="session")
def record():
    """Store a trial as the recorder would: a viewer who rests on one place after another."""

    def run(
        study,
        participant,
        stimulus,
        *,
        seed=0,
        rate_hz=90,
        seconds=4,
        eye=False,
        lost=False,
        status="complete",
        purpose="real",
        simulated=False,
        turn_deg=40.0,
        **details,
    ):
        rng = np.random.default_rng(seed)
        time_s = np.arange(round(seconds * rate_hz)) / rate_hz
        stops = np.repeat(rng.uniform((-250, -85), (250, 85), (seconds, 2)), 2, axis=0)
        moments_s = np.arange(seconds).repeat(2) + np.tile([0, 0.6], seconds)
        points = np.column_stack([np.interp(time_s, moments_s, axis) for axis in stops.T])
        points += rng.normal(0, 0.02, points.shape)
        points[:, 0] = wrap_lon_deg(points[:, 0])
        poses = np.zeros(len(time_s), POSE)
        poses["time_s"], poses["valid"], poses["position_m"] = time_s, True, (0.0, 1.6, -1.0)
        poses["quaternion_xyzw"] = [quaternion_facing(lon - turn_deg, lat) for lon, lat in points]
        if lost:
            points[5:9], poses["valid"][5:9] = np.nan, False
        traces = [Trace(participant, time_s, points)]
        if eye:
            gaze = np.column_stack([wrap_lon_deg(points[:, 0] + 9), 0.9 * points[:, 1]])
            gaze[-3:] = np.nan
            traces.append(Trace(participant, time_s, gaze, "eye"))
        study.add_participant(Participant(participant, simulated))
        trial_id = study.add_trial(stimulus, traces, "openxr", status)
        study.append_samples(trial_id, "pose", poses)
        study.end_trial(trial_id, status, turn_deg=turn_deg, duration_s=seconds, **details)
        study.query("UPDATE trials SET purpose = ? WHERE id = ?", purpose, trial_id)
        return trial_id

    return run
