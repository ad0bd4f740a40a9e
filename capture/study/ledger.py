"""A study's settings, participants, trials and events. Reading them needs no NumPy."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..errors import SalScopeError
from ..settings import Settings
from ..stimuli.kinds import KINDS, Kind
from . import locks
from .analysis import Analysis
from .database import Database
from .protocol import Protocol
from .records import Event, Participant, Purpose, Status, Trial, named_fields
from .withdrawn import Withdrawn

if TYPE_CHECKING:
    from ..experiment.experiment import Experiment

LOCK = "recording.lock"
EXCLUDE_IF_COVERED = """
    INSERT OR REPLACE INTO annotations (id, kind, json)
    SELECT 'excluded ' || ?1, 'Exclusion',
        json_object('id', 'excluded ' || ?1, 'trial_id', ?1,
            'reason', json_extract(json, '$.reason'))
    FROM annotations WHERE kind = 'StandingExclusion'
        AND ifnull(json_extract(json, '$.participant'), ?2) = ?2
        AND ifnull(json_extract(json, '$.stimulus'), ?3) = ?3
"""


class Ledger(Database):
    """All of a study but its stimuli and samples."""

    @property
    def kinds(self) -> list[Kind]:
        """Of its stimuli."""
        stored = {kind for (kind,) in self.query("SELECT DISTINCT kind FROM stimuli")}
        return [kind for kind in KINDS if kind in stored]

    def has_samples(self, channel: str, kinds: Collection[Kind] = KINDS) -> bool:
        """On any stimulus of these kinds."""
        select = (
            "SELECT 1 FROM samples WHERE channel = ? AND (SELECT kind FROM trials JOIN stimuli "
            f"ON name = stimulus WHERE id = trial_id) IN ({', '.join('?' * len(kinds))}) LIMIT 1"
        )
        return bool(self.query(select, channel, *kinds))

    def trials_with(self, channels: Collection[str]) -> set[int]:
        """The IDs of the trials that have samples in any of these channels."""
        select = "SELECT DISTINCT trial_id FROM samples WHERE channel = ?"
        return {id_ for channel in channels for (id_,) in self.query(select, channel)}

    # Settings

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self._settings("Protocol"))

    @property
    def analysis(self) -> Analysis:
        return Analysis(**self._settings("Analysis"))

    @property
    def experiment(self) -> "Experiment":
        from ..experiment.experiment import Experiment, free_viewing

        is_stored = self.query("SELECT 1 FROM settings WHERE name = 'Experiment'")
        return Experiment(**self._settings("Experiment")) if is_stored else free_viewing()

    def save_settings(self, settings: Settings) -> None:
        """Store a `Protocol`, an `Analysis` or an `Experiment`."""
        row = (type(settings).__name__, settings.model_dump_json())
        self.query("INSERT OR REPLACE INTO settings (name, json) VALUES (?, ?)", *row)

    def _settings(self, name: str) -> Any:
        return json.loads(self.query("SELECT json FROM settings WHERE name = ?", name)[0][0])

    # Participants

    def participants(self) -> list[Participant]:
        rows = self.query("SELECT name, simulated, fields FROM participants ORDER BY rowid")
        return [Participant(name, bool(flag), json.loads(fields)) for name, flag, fields in rows]

    def add_participant(self, participant: Participant) -> None:
        """Add a new participant. A known one stays as they are."""
        self.check_participant(participant)
        row = (participant.name, participant.simulated, json.dumps(participant.fields))
        self.query(
            "INSERT OR IGNORE INTO participants (name, simulated, fields) VALUES (?, ?, ?)", *row
        )

    def check_participant(self, participant: Participant) -> None:
        """Refuse to let a simulated viewer and a person share an ID, or a withdrawn one return."""
        if Withdrawn(self).has_id(participant.name):
            raise SalScopeError(
                f"{participant.name} has withdrawn from this study. Use another ID."
            )
        known = self.query("SELECT simulated FROM participants WHERE name = ?", participant.name)
        if known and known[0][0] != participant.simulated:
            nature = "a simulated viewer" if known[0][0] else "a real person"
            raise SalScopeError(f"{participant.name} is {nature} in this study. Use another ID.")

    def require_participant(self, name: str) -> None:
        if not self.query("SELECT 1 FROM participants WHERE name = ?", name):
            raise SalScopeError(f"The study has no participant {name}.")

    def set_fields(self, participant: str, fields: Mapping[str, str | None]) -> None:
        """Add or change some of a participant's optional fields. None removes one."""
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
        rows = self.query(
            "SELECT id, participant, stimulus, source, purpose, status, details, session_id, "
            f"onset_s FROM trials WHERE {condition} ORDER BY id",
            *values,
        )
        return [
            Trial(
                id_,
                who,
                what,
                source,
                purpose,
                self.true_status(status),
                json.loads(details),
                *rest,
            )
            for id_, who, what, source, purpose, status, details, *rest in rows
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
        session_id: int | None = None,
        **details: Any,
    ) -> int:
        """A standing exclusion of its participant or its stimulus covers it at once."""
        trial_id = self.insert(
            "trials",
            participant=participant,
            stimulus=stimulus,
            source=source,
            purpose=purpose,
            status="running",
            details=json.dumps(details),
            session_id=session_id,
        )
        if purpose == "real":
            self.query(EXCLUDE_IF_COVERED, trial_id, participant, stimulus)
        return trial_id

    def end_trial(self, trial_id: int, status: Status, **details: Any) -> None:
        update = "UPDATE trials SET status = ?, details = json_patch(details, ?) WHERE id = ?"
        self.query(update, status, json.dumps(details), trial_id)

    # Events

    def events(self) -> list[Event]:
        columns = ", ".join(Event.__dataclass_fields__)
        return [Event(*row) for row in self.query(f"SELECT {columns} FROM events ORDER BY id")]

    def add_event(self, event: Event) -> None:
        self.insert("events", **vars(event))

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
