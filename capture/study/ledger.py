"""A study's settings, participants, trials and events. Reading them needs no NumPy."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from ..errors import SalScopeError
from ..settings import Settings
from . import locks
from .analysis import Analysis
from .database import Database
from .protocol import Protocol
from .records import Event, Participant, Purpose, Status, Trial, named_fields

if TYPE_CHECKING:
    from ..stimuli.kinds import Kind

LOCK = "recording.lock"


class Ledger(Database):
    """All of a study but its stimuli and samples."""

    @property
    def kind(self) -> "Kind":
        """What all its stimuli are."""
        return (
            "clip" if self.query("SELECT kind FROM stimuli LIMIT 1") == [("clip",)] else "panorama"
        )

    def require_kind(self, kind: "Kind") -> None:
        if self.kind != kind:
            raise SalScopeError(
                f"This is for {kind}s, and {self.folder} is a study of {self.kind}s."
            )

    def has_samples(self, channel: str) -> bool:
        return bool(self.query("SELECT 1 FROM samples WHERE channel = ? LIMIT 1", channel))

    # Settings

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self._settings("Protocol"))

    @property
    def analysis(self) -> Analysis:
        return Analysis(**self._settings("Analysis"))

    def save_settings(self, settings: Settings) -> None:
        """Store a `Protocol` or an `Analysis`."""
        if isinstance(settings, Protocol) and self.protocol_is_frozen and settings != self.protocol:
            raise SalScopeError(
                "The protocol froze at the first real trial, so that everyone gets the same one. "
                "Make a new study to run another."
            )
        row = (type(settings).__name__, settings.model_dump_json())
        self.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", *row)

    @property
    def protocol_is_frozen(self) -> bool:
        return bool(self.frozen_days())

    def frozen_days(self) -> list[list[str]]:
        """The stimuli of each day, once the protocol has frozen. Empty until then."""
        rows = self.query("SELECT json FROM settings WHERE name = 'Days'")
        return json.loads(rows[0][0]) if rows else []

    def freeze(self, protocol: Protocol, days: list[list[str]]) -> None:
        """Fix the protocol that the first real trial ran on, and the stimuli of each day."""
        self.save_settings(protocol)
        self.query("INSERT OR IGNORE INTO settings VALUES ('Days', ?)", json.dumps(days))

    def _settings(self, name: str) -> Any:
        return json.loads(self.query("SELECT json FROM settings WHERE name = ?", name)[0][0])

    # Participants

    def participants(self) -> list[Participant]:
        return [
            Participant(name, bool(simulated), json.loads(fields))
            for name, simulated, fields in self.query("SELECT * FROM participants ORDER BY rowid")
        ]

    def add_participant(self, participant: Participant) -> None:
        """Add a new participant. A known one stays as they are."""
        self.check_participant(participant)
        row = (participant.name, participant.simulated, json.dumps(participant.fields))
        self.query("INSERT OR IGNORE INTO participants VALUES (?, ?, ?)", *row)

    def check_participant(self, participant: Participant) -> None:
        """Refuse to let a simulated viewer and a person share an ID."""
        known = self.query("SELECT simulated FROM participants WHERE name = ?", participant.name)
        if known and known[0][0] != participant.simulated:
            nature = "a simulated viewer" if known[0][0] else "a real person"
            raise SalScopeError(f"{participant.name} is {nature} in this study. Use another ID.")

    def require_participant(self, name: str) -> None:
        if not self.query("SELECT 1 FROM participants WHERE name = ?", name):
            raise SalScopeError(f"The study has no participant {name}.")

    def set_fields(self, participant: str, fields: dict[str, str]) -> None:
        """Add or change some of a participant's optional fields."""
        self.require_participant(participant)
        update = "UPDATE participants SET fields = json_patch(fields, ?) WHERE name = ?"
        self.query(update, json.dumps(named_fields(fields)), participant)

    # Trials

    def trials(self, stimulus: str | None = None, *, participant: str | None = None) -> list[Trial]:
        """All trials, or some. One whose recorder has died reads as interrupted."""
        given = {"stimulus": stimulus, "participant": participant}
        wanted = {column: value for column, value in given.items() if value is not None}
        condition = " AND ".join(f"{column} = ?" for column in wanted) or "TRUE"
        return self.trials_where(condition, *wanted.values())

    def trials_where(self, condition: str, *values: Any) -> list[Trial]:
        """Those that meet a condition in SQL."""
        rows = self.query(f"SELECT * FROM trials WHERE {condition} ORDER BY id", *values)
        return [
            Trial(*head, self.true_status(status), json.loads(details))  # type: ignore[call-arg]
            for *head, status, details in rows
        ]

    def true_status(self, stored: Status) -> Status:
        """A recorder that dies leaves its trial stored as running."""
        return "interrupted" if stored == "running" and not self.is_being_recorded() else stored

    def start_trial(
        self,
        participant: str,
        stimulus: str,
        source: str,
        purpose: Purpose = "real",
        **details: Any,
    ) -> int:
        row = (participant, stimulus, source, purpose, "running", json.dumps(details))
        return self._insert("trials", None, *row)

    def end_trial(self, trial_id: int, status: Status, **details: Any) -> None:
        update = "UPDATE trials SET status = ?, details = json_patch(details, ?) WHERE id = ?"
        self.query(update, status, json.dumps(details), trial_id)

    # Events

    def events(self) -> list[Event]:
        return [Event(*row[1:]) for row in self.query("SELECT * FROM events ORDER BY id")]

    def add_event(self, event: Event) -> None:
        self._insert("events", None, *astuple(event))

    # Recording

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Be the study's only recorder. Trials that a dead one left running are interrupted."""
        with locks.acquire(self.folder / LOCK, f"{self.folder} is already being recorded."):
            with self.transaction():
                self._close_dead_recording()
            yield

    def is_being_recorded(self) -> bool:
        return locks.is_held(self.folder / LOCK)

    def _close_dead_recording(self) -> None:
        interrupted = self.query(
            "UPDATE trials SET status = 'interrupted' WHERE status = 'running' RETURNING id"
        )
        last = self.query(
            "SELECT kind, participant FROM events WHERE kind IN "
            "('session_started', 'session_ended', 'recorder_killed') ORDER BY id DESC LIMIT 1"
        )
        if last and last[0][0] == "session_started":
            message = "The recorder ended without warning. Finished trials are safe."
            trial_id = interrupted[0][0] if interrupted else None
            self.add_event(Event("recorder_killed", message, last[0][1], trial_id))
