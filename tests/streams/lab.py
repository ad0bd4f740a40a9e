"""A lab that LSL cannot leave, with a real listener and a simulated tracker."""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event, Thread
from unittest.mock import patch

import pylsl

from ..recording.driver import PATIENCE_S

CLONE_NEWNET = 0x40000000
THIS_MACHINE_ONLY = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
MachineAddresses = {127.0.0.1}
ListenAddress = 127.0.0.1
[lab]
KnownPeers = {127.0.0.1}
SessionID = salscope-tests
[log]
level = -2
"""


@contextmanager
def closed_network():
    """For this thread and all that it starts. Yields whether it got a namespace of its own.

    liblsl is told to use no multicast, which is all there is without Linux's root.
    """
    with ExitStack() as cleanup:
        config = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "lsl_api.cfg"
        config.write_text(THIS_MACHINE_ONLY)
        cleanup.enter_context(patch.dict(os.environ, LSLAPICFG=str(config)))
        is_apart = False
        if sys.platform == "linux" and shutil.which("ip"):
            libc = ctypes.CDLL(None)
            home = cleanup.enter_context(Path("/proc/thread-self/ns/net").open())
            if is_apart := libc.unshare(CLONE_NEWNET) == 0:
                cleanup.callback(libc.setns, home.fileno(), CLONE_NEWNET)
                subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        yield is_apart


class Listener:
    """Joins one of SalScope's streams, as LabRecorder does."""

    def __init__(self, name):
        (found,) = pylsl.resolve_byprop("name", f"SalScope-{name}", timeout=PATIENCE_S)
        self._inlet, self.samples, self.times_s = pylsl.StreamInlet(found), [], []
        self.info = self._inlet.info(PATIENCE_S)
        self._inlet.open_stream(PATIENCE_S)

    def pull(self):
        """All samples so far. Their times are taken to the recorder's clock."""
        ahead_s = min(-time.perf_counter() + pylsl.local_clock() for _ in range(100))
        while (pulled := self._inlet.pull_sample(0.0))[0]:
            self.samples.append(pulled[0])
            self.times_s.append(pulled[1] - ahead_s)
        return self.samples

    def markers(self):
        return [marker for (marker,) in self.pull()]


class Tracker:
    """Sends `sample` at 120 Hz, unless it is None. Channels are (label, type, unit, eye)."""

    def __init__(self, name, channels, sample, kind="Gaze", stamped_late_s=0.0):
        info = pylsl.StreamInfo(name, kind, len(sample), 120, "float32", name)
        described = info.desc().append_child("channels")
        for channel in channels:
            element = described.append_child("channel")
            for field, value in zip(("label", "type", "unit", "eye"), channel, strict=True):
                element.append_child_value(field, value)
        info.desc().append_child("acquisition").append_child_value("simulated", "true")
        self.sample, self._late_s, self._closing = sample, stamped_late_s, Event()
        self._outlet, self._thread = pylsl.StreamOutlet(info), Thread(target=self._run)

    def _run(self):
        while not self._closing.wait(1 / 120):
            if sample := self.sample:
                self._outlet.push_sample(sample, pylsl.local_clock() + self._late_s)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._closing.set()
        self._thread.join()
        self._outlet = None
