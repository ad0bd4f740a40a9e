"""The bundle as a lab gets it: its launchers, what it holds, and the main job."""

import ctypes
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import distributions

import numpy as np
import pytest

from salscope.capture import parallel
from salscope.model.training.runs import Run

from ..recording.driver import outcomes, wait_until

WM_CLOSE = 0x10
DIALOG = "#32770"  # the window class of a message box

# Sends Ctrl+C to its own console, as the keyboard would, once a file has content.
PRESS_CTRL_C = """
import ctypes, os, signal, subprocess, sys, time
ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
child = subprocess.Popen(sys.argv[2:], stderr=sys.stderr)
signal.signal(signal.SIGINT, lambda *_: None)
while child.poll() is None and not (os.path.exists(sys.argv[1]) and os.path.getsize(sys.argv[1])):
    time.sleep(0.1)
os.kill(0, signal.CTRL_C_EVENT)
sys.exit(child.wait())
"""


@contextmanager
def started(*words):
    process = subprocess.Popen(list(map(str, words)))
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def window_named(title, kind=None):
    return wait_until(lambda: ctypes.windll.user32.FindWindowW(kind, title))


def test_the_main_job(command, shared_data, tmp_path):
    source, lab, run = shared_data / "avtrack360", tmp_path / "lab", tmp_path / "run"
    command("import", lab, source, "--format", "avtrack360")
    info = json.loads(command("info", lab, "--json").stdout)
    assert (info["participants"], info["stimuli"], info["trials"]["complete"]) == (48, 16, 768)

    command("maps", lab, "--out", tmp_path / "maps", "--width", 360)
    density = np.load(tmp_path / "maps" / "14.npy")
    row, column = np.unravel_index(density.argmax(), density.shape)
    assert (column - 179.5, 89.5 - row) == pytest.approx((-150, -4), abs=3)

    command("train", lab, "--model", "salgail", "--out", run, "--cycles", 2, "--minutes", 0)
    scores = json.loads(command("evaluate", lab, "--model", run, "--json").stdout)
    assert scores["models"][str(run)]["cc"] > 0.3

    command("report", lab, "--out", tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8").count("Heat map of") == 16
    command("export", lab, "--format", "bids", "--out", tmp_path / "dataset")
    assert len(list((tmp_path / "dataset").glob("sub-*"))) == 48


def test_it_predicts_with_its_own_backbone(command, bundle, write_panoramas, tmp_path):
    assert str(bundle) in command("backbone").stderr
    images = write_panoramas(tmp_path / "in", ["Straße 1"])
    command("predict", "default", images / "*.png", "--out", tmp_path / "out", "--viewers", 3)
    density = np.load(tmp_path / "out" / "Straße 1.npy")
    assert density.shape == (512, 1024)
    assert 0 <= density.min() < density.max() / 2


def test_another_python_on_the_pc_does_not_disturb_it(command, study, tmp_path):
    users = tmp_path / "Python" / f"Python3{sys.version_info.minor}" / "site-packages"
    users.mkdir(parents=True)
    for path in (tmp_path / "click.py", users / "other.pth"):
        path.write_text("import os; os._exit(9)")
    places = dict.fromkeys(("PYTHONPATH", "PYTHONHOME", "APPDATA"), str(tmp_path))
    info = command("info", study.folder, "--json", cwd=tmp_path, env=os.environ | places)
    assert json.loads(info.stdout)["stimuli"] == 3


def test_a_double_click_opens_the_window(bundle, study):
    with started(bundle / "Open SalScope.exe", study.folder) as app:
        ctypes.windll.user32.PostMessageW(window_named("study – SalScope"), WM_CLOSE, 0, 0)
        assert app.wait(60) == 0


def test_a_failed_start_is_told_in_a_box(bundle):
    with started(bundle / "Open SalScope.exe", "--no-such-option") as app:
        ctypes.windll.user32.PostMessageW(window_named("SalScope", DIALOG), WM_CLOSE, 0, 0)
        assert app.wait(60) == 2


def test_killing_the_command_ends_its_recording(bundle, command, study):
    command("set", study.folder, "--seconds", 600)
    who = ("--participant", "P1", "--device", "simulated")
    with started(bundle / "salscope.exe", "record", study.folder, *who):
        wait_until(lambda: len(study.samples(1, "head")))
        assert "already being" in command("record", study.folder, *who, fails=True).stderr
    wait_until(lambda: not study.is_being_recorded())
    assert outcomes(study) == [("interrupted", 1)]


def test_ctrl_c_stops_training_and_keeps_it(bundle, viewed_study, tmp_path):
    run = tmp_path / "run"
    train = ["train", viewed_study.folder, "--model", "salgail", "--out", run, "--minutes", "9"]
    words = [sys.executable, "-c", PRESS_CTRL_C, run / "history.jsonl", bundle / "salscope.exe"]
    result = subprocess.run(
        [*words, *train], capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW
    )
    assert result.returncode == 0, result.stderr
    assert b"Add --resume to go on" in result.stderr
    assert Run(run).best


def test_work_spreads_over_processes(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_WORKERS_S", -1)
    results = list(parallel.spread(lambda n: (n * n, os.getpid()), range(8), "Squaring"))
    assert [square for square, _ in results] == [0, 1, 4, 9, 16, 25, 36, 49]
    assert results[-1][1] != os.getpid()


def test_every_package_has_its_licence(bundle):
    text = (bundle / "THIRD-PARTY-LICENCES.txt").read_text("utf-8")
    sections = text.split("=" * 100 + "\n")[1:]
    terms = dict(zip(map(str.strip, sections[::2]), map(str.strip, sections[1::2]), strict=True))
    packages = distributions(path=[str(bundle / "python" / "Lib" / "site-packages")])
    titles = [f"{each.name} {each.version}" for each in packages if each.name != "salscope"]
    assert len(titles) > 30
    assert [title for title in titles if not terms[title]] == []
    assert "PYTHON SOFTWARE FOUNDATION" in terms[f"python {sys.version.split()[0]}"]
    for promised in (
        "GNU GENERAL PUBLIC LICENSE Version 3",
        "GNU LESSER GENERAL PUBLIC LICENSE Version 3",
        "Apache License Version 2.0",
        "SIL OPEN FONT LICENSE Version 1.1",
    ):
        assert promised in " ".join(text.split())


def test_its_names_fit_windows(bundle):
    """docs/windows.md leaves 100 of the 260 characters for the folder that it lies in."""
    names = [str(path.relative_to(bundle)).lower() for path in bundle.rglob("*")]
    assert len(max(names, key=len)) < 159
    assert len(set(names)) == len(names)
