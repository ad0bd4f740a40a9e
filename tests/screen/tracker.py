"""A stand-in for Gazepoint Control, on a free port of this computer."""

import json
import re
import socket
import time
from contextlib import suppress
from threading import Event, Lock, Thread

import numpy as np

from salscope.capture.devices.base import FIVE_DOTS


def recorded_lines(shared_data):
    """What a real tracker sent."""
    with (shared_data / "native" / "opengaze_conversation.jsonl").open() as file:
        sent = [each["data"] for each in map(json.loads, file) if each["sender"] == "server"]
    return "".join(sent).splitlines(keepends=True)


def calibration_result(offset):
    dots = (
        f'CALX{n}="{x}" CALY{n}="{y}" '
        + " ".join(f'{e}X{n}="{x + offset}" {e}Y{n}="{y}" {e}V{n}="1"' for e in "LR")
        for n, (x, y) in enumerate(FIVE_DOTS, 1)
    )
    return f'<CAL ID="CALIB_RESULT" {" ".join(dots)} />\r\n'


class Tracker:
    """Serves one client, in pieces of random length. It reports `replay`, or else `gaze`."""

    def __init__(self, lines=None, refuses=(), screen=(0, 0, 1920, 1080)):
        self.gaze, self.requests, self._lines, self._refuses = (0.5, 0.5), [], lines, refuses
        self.replay, self._screen = [], screen
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(60)
        self.address = "{}:{}".format(*self._server.getsockname())
        self._rng, self._lock, self._gone = np.random.default_rng(0), Lock(), Event()
        Thread(target=self._serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()
        self._server.close()

    def drop(self):
        self._gone.set()
        with suppress(AttributeError, OSError):
            self._client.shutdown(socket.SHUT_RDWR)

    def send(self, text):
        data = text.encode()
        with self._lock, suppress(OSError):
            while data:
                size = self._rng.integers(1, 200)
                self._client.sendall(data[:size])
                data = data[size:]

    def _serve(self):
        with suppress(OSError):
            self._client, _ = self._server.accept()
            self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with self._client, self._client.makefile() as requests:
                for line in requests:
                    self._answer(re.search(r'ID="(\w+)"', line)[1], 'STATE="1"' in line)

    def _answer(self, name, is_on):
        self.requests.append((name, is_on))
        if name == "CALIBRATE_RESULT_SUMMARY":
            self.send(f'<ACK ID="{name}" AVE_ERROR="19.2" VALID_POINTS="5" />\r\n')
            return
        if name == "SCREEN_SIZE" and name not in self._refuses:
            self.send(
                '<ACK ID="{}" X="{}" Y="{}" WIDTH="{}" HEIGHT="{}" />\r\n'.format(
                    name, *self._screen
                )
            )
            return
        self.send(f'<{"NACK" if name in self._refuses else "ACK"} ID="{name}" />\r\n')
        if (name, is_on) == ("CALIBRATE_START", True):
            lines = self._lines or [calibration_result(0.01)]
            self.send("".join(line for line in lines if line.startswith("<CAL")))
        elif (name, is_on) == ("ENABLE_SEND_DATA", True):
            Thread(target=self._stream, daemon=True).start()

    def _stream(self):
        while not self._gone.wait(1 / 60):
            if self.replay:
                self.send(self.replay.pop(0))
                continue
            (x, y), time_s = self.gaze, 700 + time.perf_counter()
            self.send(f'<REC TIME="{time_s:.5f}" BPOGX="{x}" BPOGY="{y}" BPOGV="1" />\r\n')
