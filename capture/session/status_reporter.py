"""Tells the operator how a session goes, from a thread that may block without harm."""

import threading
from collections import deque
from typing import Any, Self

from ..reporting import report
from ..study.records import Event

PERIOD_S = 1 / 30


class StatusReporter:
    """Reports every event, but only the newest status: a frozen listener builds no backlog."""

    def __init__(self) -> None:
        self.status: dict[str, Any] = {}
        self.events: deque[Event] = deque(maxlen=1000)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="status")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        closing, done = False, None
        while not closing:
            closing = self._closing.wait(PERIOD_S)
            status = self.status
            try:
                while self.events:
                    event = self.events.popleft()
                    report("message", text=event.message, kind=event.kind)
                if status:
                    report("status", **status)
                    if done != status["done"]:
                        done = status["done"]
                        report("progress", label="Trials", done=done, total=status["total"])
            except OSError:  # nobody listens any more
                return
