"""Stopping before the first cycle, when there is nothing to keep yet."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...capture.errors import SalScopeError
from ...capture.reporting import listening, stop_requested


@contextmanager
def stoppable() -> Iterator[None]:
    """A request to stop raises at the block's next report of progress, or else at its end."""
    with listening(lambda event, _: _raise_if_stopped() if event == "progress" else None):
        yield
        _raise_if_stopped()


def _raise_if_stopped() -> None:
    if stop_requested():
        raise SalScopeError("Stopped while the scenes were being read, before any training.")
