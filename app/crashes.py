"""A crash leaves a log, and the next start says where."""

import faulthandler
import os
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import click

# A running program's file for a native fault, a log, and the mark of one that nobody was told of.
RUNNING, LOG, UNTOLD = ".running", ".log", ".untold"
ABANDONED_AFTER_S = 30 * 24 * 3600


def crash_folder() -> Path:
    return Path(click.get_app_dir("SalScope"), "crashes")


@contextmanager
def crashes_logged() -> Iterator[None]:
    """Log a native fault, and an exception that ends the block or another thread."""
    with ExitStack() as cleanup:
        with suppress(OSError):  # nobody is kept from working for want of a log
            crash_folder().mkdir(parents=True, exist_ok=True)
            running = crash_folder() / f"{_name()}{RUNNING}"
            cleanup.enter_context(suppress(OSError))
            cleanup.callback(running.unlink)
            faulthandler.enable(cleanup.enter_context(running.open("w")))
            cleanup.callback(faulthandler.disable)
        threading.excepthook = _log_thread
        try:
            yield
        except BrokenPipeError:  # whoever started us is gone
            raise
        except Exception as error:
            log_exception(error)
            raise


def log_exception(error: BaseException) -> None:
    with suppress(OSError):
        _save(_name(), "".join(traceback.format_exception(error)))


def crash_notice() -> str:
    """Says where the logs lie that nobody has been told of. Each is told once."""
    logs = []
    for path in crash_folder().glob(f"*{RUNNING}"):
        with suppress(OSError):  # on Windows, that of a running program cannot be removed
            stack = path.read_text(errors="replace")
            if stack or time.time() - path.stat().st_mtime > ABANDONED_AFTER_S:
                path.unlink()
            if stack:
                _save(path.stem, stack)
    for mark in sorted(crash_folder().glob(f"*{UNTOLD}")):
        with suppress(OSError):
            mark.unlink()
            logs.append(mark.with_suffix(LOG))
    if not logs:
        return ""
    others = f", beside {len(logs) - 1} more" if len(logs) > 1 else ""
    return f"A log of SalScope's last crash is in {logs[-1]}{others}. Please send it to us."


def _name() -> str:
    return f"crash-{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}"


def _save(name: str, stack: str) -> None:
    from .system_report import anonymous, describe_system

    (log := crash_folder() / f"{name}{LOG}").parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", errors="replace") as file:
        print(anonymous(f"{describe_system()}\n\n{stack}"), file=file)
    log.with_suffix(UNTOLD).touch()


def _log_thread(fault: threading.ExceptHookArgs) -> None:
    if isinstance(fault.exc_value, Exception):
        log_exception(fault.exc_value)
    threading.__excepthook__(fault)
