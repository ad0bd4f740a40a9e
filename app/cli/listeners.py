"""Showing a command's events: in a terminal, or to the program that started it."""

import _thread
import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any, TextIO

import click

from ...capture.reporting import DISCONNECTED, listening, request_stop

orders: SimpleQueue[str] = SimpleQueue()  # lines from the starting program, for a command to take
LONGEST_BACKLOG = 30


@contextmanager
def terminal_listener() -> Iterator[None]:
    """Progress bars and messages, on standard error."""
    bars: dict[str, Any] = {}

    def show(event: str, fields: dict[str, Any]) -> None:
        if event == "message":
            for bar in bars.values():
                bar.clear()
            click.echo(fields["text"], err=True)
        elif event == "progress" and sys.stderr.isatty():
            from tqdm import tqdm

            label = fields["label"]
            if label not in bars:
                layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
                bars[label] = tqdm(
                    desc=label, total=fields["total"], leave=False, bar_format=layout
                )
            bars[label].update(fields["done"] - bars[label].n)
            if fields["done"] >= fields["total"]:
                bars.pop(label).close()

    try:
        with listening(show):
            yield
    finally:
        for bar in bars.values():
            bar.close()


@contextmanager
def pipe_listener() -> Iterator[None]:
    """One JSON line per event on standard output. A slow reader never holds up the work.

    The order `stop` ends work that can keep what it has, and `cancel` acts as Ctrl+C.
    """
    lines: SimpleQueue[str | None] = SimpleQueue()
    writer = Thread(target=_write_lines, args=(lines, sys.stdout), daemon=True)
    writer.start()
    # A program that a script started in the background inherits a deafness to Ctrl+C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _take_orders(last=DISCONNECTED)

    def send(event: str, fields: dict[str, Any]) -> None:
        if event != "status" or lines.qsize() < LONGEST_BACKLOG:  # a later status says it all
            lines.put(json.dumps({"event": event, **fields}))

    try:
        with listening(send), redirect_stdout(sys.stderr):
            yield
    finally:
        lines.put(None)
        writer.join()


def take_typed_orders() -> bool:
    """Take orders from the terminal, if there is one. Returns whether there is."""
    if is_terminal := sys.stdin is not None and sys.stdin.isatty():
        _take_orders()
    return is_terminal


def _take_orders(last: str | None = None) -> None:
    """Start passing the lines of standard input to `orders`, and `last` when it closes."""
    Thread(target=_read_orders, args=(_take_standard_input(), last), daemon=True).start()


def _write_lines(lines: SimpleQueue[str | None], pipe: TextIO) -> None:
    for line in iter(lines.get, None):
        with suppress(OSError):  # the reader is gone
            print(line, file=pipe, flush=True)


def _take_standard_input() -> int:
    """Move it to another descriptor: on Windows, a waiting read of 0 blocks the loading of DLLs."""
    descriptor = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return descriptor


def _read_orders(descriptor: int, last: str | None) -> None:
    with os.fdopen(descriptor, encoding="utf-8", errors="replace") as pipe:
        for order in map(str.strip, pipe):
            if order == "stop":
                request_stop()
            elif order == "cancel":
                _thread.interrupt_main()
            orders.put(order)
    if last:
        orders.put(last)
