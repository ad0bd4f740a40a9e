"""LSL's markers against the stored onsets, and what a listener costs a frame. For Linux, as root.

python -m benchmarks.markers [timing frames]

The viewer is simulated, at 90 Hz. The listener is a real inlet, on a network of loopback alone.
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.recording.driver import recording
from tests.streams.lab import Listener, closed_network

from .own_work import summary
from .recording import make_study

STREAMS = ("Head", "Gaze", "Markers")


def streaming_study(folder, count, seconds, **protocol):
    study = make_study(folder, count, 256, seconds)
    study.save_settings(study.protocol.changed(**{"lsl": True, "eye_gaze": True} | protocol))
    return study


def timing(folder):
    study, arrivals_s = streaming_study(folder, 100, 0.2), []
    with recording(study) as child:
        listener = Listener("Markers")
        while child.process.poll() is None:
            arrivals_s += [time.perf_counter()] * (len(listener.pull()) - len(arrivals_s))
            time.sleep(0.0005)
        child.finish()
    onsets_s = np.array([trial.details["onset_monotonic_s"] for trial in study.trials()])
    offsets_s = onsets_s + [trial.details["duration_s"] for trial in study.trials()]
    for kind, stored_s in {"onset": onsets_s, "offset": offsets_s}.items():
        chosen = [n for n, marker in enumerate(listener.markers()) if marker.startswith(kind)]
        errors_ms = 1000 * np.abs(np.take(listener.times_s, chosen) - stored_s)
        delays_ms = 1000 * (np.take(arrivals_s, chosen) - stored_s)
        print(
            f"{kind}: {len(chosen)} of {len(stored_s)} came; stamps off by {errors_ms.max():.4f} "
            f"ms at most (limit 1 ms); arrival after {np.median(delays_ms):.1f} ms in the median, "
            f"{delays_ms.max():.1f} ms at most"
        )


def frames(folder):
    """The cases take turns, so that other work on the computer weighs on all alike."""
    for name in ("tcp_rmem", "tcp_wmem"):  # of our namespace: a stalled connection fills at once
        Path("/proc/sys/net/ipv4", name).write_text("4096 4096 4096")
    cases = ("LSL off", "no listener", "live listener", "stalled listener")
    work_s, dropped = {case: [] for case in cases}, dict.fromkeys(cases, 0)
    entry = ("-m", "benchmarks.recording", "timed", times := folder / "times.npy")
    for case in cases * 3:
        wait_s = 60 if case in cases[2:] else 0
        study = streaming_study(folder, 1, 10, lsl=case != "LSL off", lsl_wait_s=wait_s)
        with recording(study, entry=entry) as child:
            if wait_s:
                finish_with_listener(child, stalls=case == "stalled listener")
            else:
                child.finish()
        work_s[case] += list(np.load(times))
        dropped[case] += sum(trial.details["dropped_frames"] for trial in study.trials())
    for case in cases:
        print(f"{case}: {summary(work_s[case])}; {dropped[case]} dropped")


def finish_with_listener(child, *, stalls):
    command = [sys.executable, "-m", "benchmarks.markers", "listen"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as listener:
        try:
            assert listener.stdout.readline()
            if stalls:
                listener.send_signal(signal.SIGSTOP)
            child.finish()
        finally:
            listener.kill()


def listen():
    listeners = [Listener(name) for name in STREAMS]
    print("joined", flush=True)
    for _ in range(1000):
        time.sleep(0.1)
        for listener in listeners:
            listener.pull()


if __name__ == "__main__":
    if sys.argv[1:] == ["listen"]:
        sys.exit(listen())
    with closed_network() as is_apart, tempfile.TemporaryDirectory() as scratch:
        if not is_apart:
            sys.exit("This needs a network namespace. Run it as root, or under: unshare -r")
        for name in sys.argv[1:] or ["timing", "frames"]:
            globals()[name](Path(scratch))
