"""A `salscope` command as a child process, so that the window never waits and never loads torch."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

CANCEL_PATIENCE_MS = 5000


class Job(QObject):
    """Starts at once. Exactly one of `succeeded`, `failed` and `cancelled` precedes `ended`."""

    reported = Signal(str, object)  # an event's name and fields
    succeeded = Signal()
    failed = Signal(str)  # the command's own message
    cancelled = Signal()
    ended = Signal()

    def __init__(self, arguments: Sequence[object], parent: QObject) -> None:
        super().__init__(parent)
        self.is_running, self.is_stopping = True, False
        self.last: dict[str, dict[str, Any]] = {}  # the latest fields of each event
        self._name, self._is_cancelled = arguments[0], False
        self._process = QProcess(self)
        self._process.readyReadStandardOutput.connect(self._read_events)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._note_error)
        # -P: a user's own model.py in the working folder must not shadow anything.
        command = ["-P", "-m", "salscope.app", "--events", *map(str, arguments)]
        self._process.start(sys.executable, command)

    def order(self, line: str) -> None:
        if self.is_running:
            self._process.write(line.encode() + b"\n")

    def stop(self) -> None:
        """End at the next good moment, keeping what is done."""
        self.is_stopping = True
        self.order("stop")

    def cancel(self) -> None:
        """End now, as Ctrl+C would. Nothing more is reported."""
        if self.is_running:
            self._is_cancelled = True
            self.order("cancel")
            QTimer.singleShot(CANCEL_PATIENCE_MS, self._process, self._process.kill)

    def wait(self, timeout_ms: int = CANCEL_PATIENCE_MS) -> None:
        """For when the window closes."""
        if self.is_running and not self._process.waitForFinished(timeout_ms):
            self._process.kill()
            self._process.waitForFinished()

    def _read_events(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data())
            if line.startswith(b'{"event"') and not self._is_cancelled:  # drivers print too
                fields = json.loads(line)
                event = fields.pop("event")
                self.last[event] = fields
                self.reported.emit(event, fields)

    def _note_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            QTimer.singleShot(0, self, lambda: self._finish(1, QProcess.ExitStatus.CrashExit))

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        self._read_events()
        self.is_running = False
        if self._is_cancelled:
            self.cancelled.emit()
        elif code == 0 and status == QProcess.ExitStatus.NormalExit:
            self.succeeded.emit()
        else:
            self.failed.emit(self._complaint())
        self.ended.emit()

    def _complaint(self) -> str:
        text = "\n" + bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        if "\nError: " in text:
            return text.partition("\nError: ")[2].strip()
        last_words = text.strip().rpartition("\n")[2]
        cause = f" ({last_words})" if last_words else ""
        return (
            f"The “{self._name}” command ended without warning{cause}. "
            "What was saved is safe. Start it again to go on."
        )
