"""A sound card to listen to: a PulseAudio of our own, reached through a file and no network."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import numpy as np

from .driver import wait_until

RATE_HZ = 44_100  # which PortAudio chooses for ALSA's default device
BLOCK = 128


class SoundCard:
    def __init__(self, folder):
        socket, settings = folder / "socket", folder / "alsa.conf"
        settings.write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        self.env = {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(settings)}
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        flags = "-n --exit-idle-time=-1 --realtime=no --high-priority=no --disable-shm"
        modules = (
            f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1",
            f"--load=module-null-sink rate={RATE_HZ} format=float32le",
        )
        options = {"env": env | self.env, "stderr": subprocess.DEVNULL}
        self._server = subprocess.Popen(["pulseaudio", *flags.split(), *modules], **options)
        wait_until(socket.exists)
        listening = f"parec --latency-msec=4 --format=float32le --rate={RATE_HZ} -d null.monitor"
        self._ear = subprocess.Popen(listening.split(), stdout=subprocess.PIPE, **options)
        self._blocks, self._listener = [], Thread(target=self._listen)
        self._listener.start()
        wait_until(lambda: self._blocks)

    def heard(self):
        """When each sample came out, on the monotonic clock, and the samples."""
        times_s, blocks = zip(*self._blocks[:], strict=True)
        return np.repeat(times_s, BLOCK), np.concatenate(blocks)

    def levels(self):
        """Left and right, just now."""
        return np.abs(np.concatenate([block for _, block in self._blocks[-8:]])).max(axis=0)

    def unplug(self):
        for process in (self._ear, self._server):
            process.kill()
            process.wait()
        self._listener.join()
        self._ear.stdout.close()

    def _listen(self):
        while len(data := self._ear.stdout.read(8 * BLOCK)) == 8 * BLOCK:
            self._blocks.append((time.perf_counter(), np.frombuffer(data, "<f4").reshape(-1, 2)))


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        card = SoundCard(Path(folder))
        try:
            yield card
        finally:
            card.unplug()
