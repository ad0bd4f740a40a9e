"""A connection to Gazepoint Control, in the Open Gaze API: one XML element on each line."""

import re
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from math import inf, isfinite, nan
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from ..errors import SalScopeError

USUAL_ADDRESS = "127.0.0.1:4242"
PATIENCE_S = 10.0
LONGEST_LINE_BYTES = 1 << 16
DISPENSABLE = ("CALIBRATE_RESULT_SUMMARY", "SCREEN_SIZE")  # a refusal of these is no error
CLOCK_RECORDS = 600  # few enough that the two clocks do not drift apart over them


class Message(NamedTuple):
    tag: str  # ACK, NACK, CAL or REC
    values: dict[str, str]
    arrival_s: float

    def number(self, name: str) -> float:
        """NaN if it is missing."""
        with suppress(KeyError, ValueError):
            if isfinite(value := float(self.values[name].replace(",", "."))):
                return value
        return nan

    def point(self, x: str, y: str, validity: str) -> tuple[float, float]:
        """NaN unless it is valid: invalid records repeat stale values."""
        return (self.number(x), self.number(y)) if self.values.get(validity) == "1" else (nan, nan)


class Connection:
    """Lines are read on a thread of their own, which notes when each arrives."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal() and 0 < int(port) < 2**16):
            raise SalScopeError(f"{address!r} is no tracker's address, such as {USUAL_ADDRESS}.")
        try:
            self._socket = socket.create_connection((host, int(port)), PATIENCE_S)
        except (OSError, UnicodeError) as error:
            raise SalScopeError(
                f"No eye tracker answers at {address}. Is Gazepoint Control running there?"
            ) from error
        self._socket.settimeout(None)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._address = address
        peer = self._socket.getpeername()[0]
        self.is_local = ip_address(peer).is_loopback or peer == self._socket.getsockname()[0]
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()  # None: the connection is gone
        self._reader = Thread(target=self._read, name="eye tracker")
        self._reader.start()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.join()
        self._socket.close()

    def send(self, verb: str, name: str, state: int | None = None) -> None:
        """Without waiting for the reply. If the connection is gone, `messages` says so."""
        value = "" if state is None else f' STATE="{state}"'
        with suppress(OSError):
            self._socket.sendall(f'<{verb} ID="{name}"{value} />\r\n'.encode())

    def enable(self, *names: str) -> None:
        """Wait until each is acknowledged, in whatever order."""
        for name in names:
            self.send("SET", name, 1)
        waiting, deadline_s = set(names), time.perf_counter() + PATIENCE_S
        while waiting:
            if time.perf_counter() > deadline_s:
                raise SalScopeError(f"What answers at {self._address} is no Open Gaze eye tracker.")
            waiting -= {each.values.get("ID") for each in self.messages(0.05) if each.tag == "ACK"}

    def ask(self, name: str) -> Message:
        """Wait for the reply, and drop what comes before it."""
        self.send("GET", name)
        deadline_s = time.perf_counter() + PATIENCE_S
        while time.perf_counter() < deadline_s:
            for message in self.messages(0.05):
                if message.values.get("ID") == name:
                    return message
        return Message("NACK", {}, deadline_s)

    def messages(self, wait_s: float = 0) -> Iterator[Message]:
        """What has arrived. A refusal or a dropped connection raises, after all that came first."""
        with suppress(Empty):
            message = self._inbox.get(timeout=wait_s)
            if message is None:
                raise SalScopeError(
                    f"The connection to the eye tracker at {self._address} dropped. Finished "
                    "trials are safe. Start Gazepoint Control, then record to go on from here."
                )
            while message:
                name = message.values.get("ID", "a command")
                if message.tag == "NACK" and name not in DISPENSABLE:
                    raise SalScopeError(
                        f"The eye tracker refused {name}. Is its camera plugged in?"
                    )
                yield message
                message = self._inbox.get_nowait()
            self._inbox.put(None)  # for the next call

    def _read(self) -> None:
        with suppress(OSError), self._socket.makefile("rb") as stream:
            while line := stream.readline(LONGEST_LINE_BYTES):
                if element := re.search(r"<(\w+) (.*)/>", line.decode(errors="replace")):
                    values = dict(re.findall(r'\b(\w+)="([^"]*)"', element[2]))
                    self._inbox.put(Message(element[1], values, time.perf_counter()))
        self._inbox.put(None)


class Clock:
    """Turns the tracker's time into ours. The record that came soonest was delayed the least."""

    def __init__(self) -> None:
        self._lags_s: deque[float] = deque(maxlen=CLOCK_RECORDS)
        self._latest_s = -inf

    def note(self, tracker_s: float, arrival_s: float) -> None:
        if tracker_s < self._latest_s:  # it has started anew
            self._lags_s.clear()
        self._latest_s = tracker_s
        self._lags_s.append(arrival_s - tracker_s)

    @property
    def offset_s(self) -> float:
        return min(self._lags_s, default=0.0)
