"""How long work tells whoever started it how it is going, and learns that it should stop."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any, TypeVar

T = TypeVar("T")
Listener = Callable[[str, dict[str, Any]], None]

DISCONNECTED = "disconnected"  # the last order from a program that started us, once it is gone

_listeners: list[Listener] = []
_stop = Event()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Pass every event reported inside the block to `listener(event, fields)`."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
        if not _listeners:
            _stop.clear()


def report(event: str, /, **fields: Any) -> None:
    """Announce an event with JSON-ready fields.

    Every interface shows `progress` (label, done, total) and `message` (text). A `lasting`
    message says what was left out or taken for something else, and is logged if nobody listens.
    """
    if fields.get("lasting") and not _listeners:
        logging.getLogger("salscope").warning(fields["text"])
    for listener in _listeners:
        listener(event, fields)


def track(items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items, reporting progress."""
    for done, item in enumerate(items):
        report("progress", label=label, done=done, total=len(items))
        yield item
    report("progress", label=label, done=len(items), total=len(items))


def request_stop() -> None:
    """Ask running work to end at its next good moment and keep what it has."""
    _stop.set()


def stop_requested() -> bool:
    return _stop.is_set()
