"""Runs a decoder on a thread of its own, a fixed way ahead of whoever takes from it."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from threading import Condition, Thread
from typing import Generic, TypeVar

T = TypeVar("T")


class ReadAhead(Generic[T]):
    def __init__(self, items: Generator[T, None, None], most: int) -> None:
        self.ready: deque[T] = deque()
        self.is_finished = False  # nothing more will become ready
        self.failure: Exception | None = None
        self._most, self._is_wanted, self._change = most, True, Condition()
        self._thread = Thread(target=self._run, args=(items,), name="decoder", daemon=True)
        self._thread.start()

    def take(self) -> T:
        """The first of those that are `ready`."""
        with self._change:
            self._change.notify_all()
            return self.ready.popleft()

    def fill(self) -> None:
        """Wait until it is as far ahead as it gets."""
        with self._change:
            self._change.wait_for(lambda: self.is_finished or len(self.ready) >= self._most)

    def stop(self) -> None:
        """Without waiting for the thread, which lets go of its file soon after."""
        with self._change:
            self._is_wanted = False
            self._change.notify_all()

    def join(self) -> None:
        self._thread.join()

    def _run(self, items: Generator[T, None, None]) -> None:
        try:
            with closing(items):
                for item in items:
                    with self._change:
                        self.ready.append(item)
                        self._change.notify_all()
                        self._change.wait_for(
                            lambda: len(self.ready) < self._most or not self._is_wanted
                        )
                    if not self._is_wanted:
                        break
        except Exception as failure:
            self.failure = failure
        with self._change:
            self.is_finished = True
            self._change.notify_all()
