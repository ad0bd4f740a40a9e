"""Kills, work per frame, a frozen window and memory, on the real recorder. For Linux.

bash .ci/rigs
xvfb-run -a -s "-screen 0 1920x1080x24" python -m benchmarks.recording [kills frames frozen memory]
"""

import atexit
import fcntl
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from salscope.capture.study.catalogue import new_study
from salscope.capture.study.protocol import Protocol
from salscope.capture.study.store import Study
from tests.recording import rigs
from tests.recording.driver import recording

from .own_work import OwnWork, summary


def make_study(folder, count, width_px, seconds):
    images = Path(tempfile.mkdtemp(dir=folder))
    for number in range(count):
        cells = np.random.default_rng(number).integers(0, 256, (32, 64, 3), np.uint8)
        Image.fromarray(cells).resize((width_px, width_px // 2)).save(images / f"{number}.jpg")
    return new_study(images.with_suffix(".study"), images, Protocol(seconds=seconds))


def stand_in(folder):
    home = Path(tempfile.mkdtemp(dir=folder))
    return rigs.StandIn(rigs.build_stand_in(home), home)


def press_through(child, each_time=lambda: None):
    while child.process.poll() is None:
        if child.status.get("screen") == "facing":
            child.order("press")
        each_time()
        time.sleep(0.02)
    child.finish()


def resident_mb(process_id):
    pages = int(Path(f"/proc/{process_id}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def kills(folder):
    """One study is killed and resumed a hundred times, from start-up to the third trial."""
    rng = np.random.default_rng(0)
    with make_study(folder, 300, 256, seconds=1) as study:
        pass
    losses_s, lost_trials, whole = [], 0, {}
    for kill in range(100):
        with recording(study) as child:
            if kill % 10:  # every tenth may fall in the start-up
                child.until(lambda: child.status)
            time.sleep(rng.uniform(0, 3))
            child.process.kill()
            killed_s = time.perf_counter()
        with Study(study.folder) as study:
            assert study.query("PRAGMA integrity_check") == [("ok",)]
            trials = study.trials()
            now = {t.id: study.samples(t.id, "pose").tobytes() for t in trials}
            assert whole.items() <= now.items(), "stored samples changed"
            complete = [trial for trial in trials if trial.status == "complete"]
            assert all(study.trace(trial).duration_s > 0.98 for trial in complete)
            lost_trials += max(0, child.status.get("done", 0) - len(complete))
            if len(now) > len(whole) and (last := trials[-1]).status == "interrupted":
                stored_s = last.details["onset_monotonic_s"] + study.trace(last).duration_s
                losses_s.append(killed_s - stored_s)
            elif child.status.get("time_s") and child.status["done"] == len(complete):
                losses_s.append(child.status["time_s"] + 1 / 30)  # before its first commit
            whole = now
    print(
        f"kills: 100, of which {len(losses_s)} in a trial; every study opened; {lost_trials} of "
        f"{len(complete)} finished trials lost; worst loss {max(losses_s):.3f} s, "
        f"median {np.median(losses_s):.3f} s"
    )


def frames(folder):
    """Three trials of 22 s, while the next 8192-pixel image is decoded and samples are stored."""
    times = folder / "times.npy"
    entry = ("-m", "benchmarks.recording", "timed", times)

    def measure(name, rig):
        study = make_study(folder, 3, 8192, seconds=22)
        with recording(study, rig, entry=entry) as child:
            press_through(child)
        print(f"frames, {name}: {summary(np.load(times))}")

    measure("simulated", None)
    measure("openvr", stand_in(folder))
    with rigs.monado() as rig:
        measure("openxr", rig)


def timed(path):
    """Run the command, and save each trial frame's time apart from waiting and the drivers."""
    from salscope.app.cli.main import main

    work = OwnWork()
    excuse = work.excuse
    if "simulated" not in sys.argv:
        work.excuse_graphics()
    if "openvr" in sys.argv:
        import openvr

        excuse(openvr.IVRCompositor, "waitGetPoses", "submit")
    if "openxr" in sys.argv:
        import xr

        excuse(xr, "wait_frame", "begin_frame", "end_frame")
        excuse(xr, *(f"{verb}_swapchain_image" for verb in ("acquire", "wait", "release")))
        # Monado answers these from its service, which is busy compositing in software.
        queries = ("poll_event", "sync_actions", "locate_space", "locate_views")
        excuse(xr, *queries, only_waiting=True)
    atexit.register(lambda: np.save(path, work.frames_s))
    main()


def frozen(folder):
    """Nobody reads the recorder's reports for a whole trial, and their pipe is full at once."""
    study = make_study(folder, 1, 2048, seconds=22)
    with recording(study, listen=False) as child:
        fcntl.fcntl(child.process.stdout, fcntl.F_SETPIPE_SZ, 4096)
        ticks_s = []  # a bare loop, to show what the machine itself drops
        while len(ticks_s) < 26 * 90:
            time.sleep(1 / 90 - time.perf_counter() % (1 / 90))
            ticks_s.append(time.perf_counter())
        child.thaw()
        child.finish()
    (trial,) = study.trials()
    times_s = study.trace(trial).time_s
    since_s = np.array(ticks_s) - trial.details["onset_monotonic_s"]
    steps = np.diff(since_s[(since_s >= 0) & (since_s <= 22)]) * 90
    print(
        f"frozen: trial {trial.status}; {len(times_s)} of {22 * 90 + 1} samples; "
        f"{trial.details['dropped_frames']} dropped; "
        f"longest step {np.diff(times_s).max() * 1000:.1f} ms; "
        f"a bare loop beside it dropped {(np.round(steps[steps > 1.8]) - 1).sum():.0f}"
    )


def memory(folder):
    """600 trials: at full length on the simulated viewer, and short but drawn through OpenVR."""
    for name, rig, flags, seconds in (
        ("simulated", None, ["--fast"], 22),
        ("openvr", stand_in(folder), [], 0.1),
    ):
        sizes_mb = {}
        with recording(make_study(folder, 600, 2048, seconds), rig, *flags) as child:

            def note(sizes_mb=sizes_mb, child=child):
                hundred = child.status.get("done", 0) // 100
                sizes_mb.setdefault(hundred, []).append(resident_mb(child.process.pid))

            press_through(child, note)
        medians = ", ".join(f"{np.median(sizes_mb[hundred]):.0f}" for hundred in range(6))
        print(f"memory, {name}: median MB in each hundred trials: {medians}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["timed"]:
        _, path = sys.argv.pop(1), sys.argv.pop(1)
        timed(path)
    for name in sys.argv[1:] or ["kills", "frames", "frozen", "memory"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[name](Path(scratch))
