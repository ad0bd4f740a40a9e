"""The study's events, newest first."""

from collections.abc import Sequence
from datetime import datetime

from .....capture.study.records import Event
from ...messages import in_window_words
from ...widgets.table import Column, Table

COLUMNS = (Column("message", "Event"), Column("who", "Participant"), Column("time", "Time"))
MOST_ROWS = 1000


class Log(Table):
    def __init__(self) -> None:
        super().__init__("Trials, faults and your notes appear here.")
        self._events: list[dict[str, str | None]] = []

    def show_events(self, events: Sequence[Event]) -> None:
        """In the order in which they were stored, which their times cannot always tell."""
        self._events = [_row(event) for event in reversed(events[-MOST_ROWS:])]
        self.show_rows(COLUMNS, self._events)

    def add_event(self, event: Event) -> None:
        self._events = [_row(event), *self._events][:MOST_ROWS]
        self.show_rows(COLUMNS, self._events)


def _row(event: Event) -> dict[str, str | None]:
    kind = f"{event.kind.title()}: " if event.kind in ("note", "comfort") else ""
    return {
        "message": kind + event.message if kind else in_window_words(event.message),
        "who": event.participant,
        "time": f"{datetime.fromisoformat(event.at_utc).astimezone():%Y-%m-%d %H:%M:%S}",
    }
