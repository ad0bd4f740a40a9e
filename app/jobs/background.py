"""Short work on a thread, of which only the newest request matters."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

T = TypeVar("T")


class Newest(QObject):
    """A request that is overtaken never starts, or its result is dropped."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._wanted: Future[Any] | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._wanted is not None

    def submit(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """`work` may only touch what it is given. `then`, or the error, comes on our own thread."""
        self.drop()
        self._wanted = self._thread.submit(work)
        self._wanted.add_done_callback(lambda future: self._announce(future, then))

    def drop(self) -> None:
        wanted, self._wanted = self._wanted, None
        if wanted:
            wanted.cancel()

    def _announce(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        with suppress(RuntimeError):  # the window has closed meanwhile
            self._finished.emit(future, then)

    def _deliver(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        if future is self._wanted:
            self._wanted = None
            then(future.result())


class Paced(QObject):
    """For requests that come in a stream, as from a slider or a replay.

    Work that has begun is delivered, and then the latest request begins. Others are left out.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Newest(self)
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None

    def submit(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        if self._worker.is_busy:
            self._waiting = work, then
        else:
            self._waiting = None
            self._worker.submit(work, lambda result: self._deliver(result, then))

    def drop(self) -> None:
        self._waiting = None
        self._worker.drop()

    def _deliver(self, result: T, then: Callable[[T], object]) -> None:
        if self._waiting:
            self.submit(*self._waiting)
        then(result)
