"""Takes a session's records to the store on a thread of its own, so that frames never wait."""

import os
import threading
from collections import ChainMap, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import SalScopeError, explained
from ..study.channels import CHANNELS
from ..study.records import Event, Participant, Status
from ..study.sessions import Response, Rig, add_response, add_steps, start_session
from ..study.store import Study
from .plan import Visit
from .steps import Step, Viewing

COMMIT_EVERY_S = 0.1
RESERVE_BYTES = 2**20  # given back when the disk fills, to close the trial and say why


class Begin(NamedTuple):
    viewing: Viewing
    details: dict[str, Any]


# The others belong to the latest trial of their viewing.


class Samples(NamedTuple):
    viewing: Viewing
    channel: str
    rows: Sequence[tuple[Any, ...]]  # each with the fields of the channel's type


class End(NamedTuple):
    viewing: Viewing
    status: Status
    details: dict[str, Any]


class Answer(NamedTuple):
    viewing: Viewing | None  # that it follows
    question: str
    value: str | None
    block: int | None
    response_time_s: float | None
    time_s: float  # on the frames' clock
    scores: Mapping[str, str] = {}  # that follow from it, and are stored with it or not at all


class Entered(NamedTuple):
    """A step has come on show. The store has no use for it, as it holds the list of steps."""

    kind: str
    name: str
    time_s: float  # when the frame before its first lights up
    viewing: None = None


class Log(NamedTuple):
    event: Event
    viewing: Viewing | None = None


Record = Begin | Samples | End | Answer | Entered | Log
Put = Callable[[Record], None]
TrialIds = MutableMapping[Viewing | None, int | None]


class Writer:
    """Stores records in the order in which they were put. It never leaves one out and goes on."""

    def __init__(self, study: Study, visit: Visit) -> None:
        self._study, self._visit = study, visit
        self._reserve = study.folder / "recording.reserve"
        self._records: deque[Record] = deque()
        self._due, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="writer")
        self._trial_ids: TrialIds = {None: None} | {v: v.trial_id for v in visit.viewings}
        self.failure: Exception | None = None

    def start(self, person: Participant, rig: Rig, steps: Sequence[Step]) -> Self:
        """Store the participant, the session and its steps: all, or none. Enter what it returns."""
        study, visit = self._study, self._visit
        with ExitStack() as unless_started:
            unless_started.callback(self._reserve.unlink, missing_ok=True)
            with explained(f"Cannot record into {study.folder}", OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed
            with study.transaction():
                study.add_participant(person)
                study.set_fields(person.name, person.fields | visit.group)
                session_id = start_session(
                    study, person.name, rig, visit.design, pilot=visit.is_pilot, group=visit.group
                )
                add_steps(study, session_id, [(step.kind, step.details()) for step in steps])
            unless_started.pop_all()
        self._session_id, self._source = session_id, rig.device
        return self

    def put(self, record: Record) -> None:
        self._records.append(record)
        if not isinstance(record, Samples):
            self._due.set()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._due.set()
        self._thread.join()
        self._reserve.unlink(missing_ok=True)

    def _run(self) -> None:
        try:
            with Study(self._study.folder) as study:
                study.defer_syncing()
                closing = False
                while not closing:
                    self._due.wait(COMMIT_EVERY_S)
                    self._due.clear()
                    closing = self._closing
                    if batch := [self._records.popleft() for _ in range(len(self._records))]:
                        self._commit_using_reserve(study, batch)
        except Exception as failure:
            self.failure = failure

    def _commit_using_reserve(self, study: Study, batch: list[Record]) -> None:
        try:
            self._commit(study, batch)
        except SalScopeError as failure:
            self.failure = failure
            self._reserve.unlink(missing_ok=True)
            self._commit(study, batch)
        if any(isinstance(record, End | Answer) for record in batch):
            with suppress(SalScopeError):  # a full disk shows in a later commit
                study.sync()

    def _commit(self, study: Study, batch: list[Record]) -> None:
        """New IDs count only once they are committed."""
        trial_ids = ChainMap({}, self._trial_ids)
        with study.transaction():
            for record in _joined(batch):
                self._store(study, record, trial_ids)
        self._trial_ids.update(trial_ids.maps[0])

    def _store(self, study: Study, record: Record, trial_ids: TrialIds) -> None:
        who, session_id, trial_id = (
            self._visit.participant,
            self._session_id,
            trial_ids[record.viewing],
        )
        match record:
            case Begin(viewing, details):
                trial_ids[viewing] = study.start_trial(
                    who, viewing.stimulus.name, self._source, viewing.purpose, session_id, **details
                )
            case Samples(_, channel, rows):
                assert trial_id
                study.append_samples(trial_id, channel, np.array(rows, CHANNELS[channel]))
            case End(_, status, details):
                assert trial_id
                study.join_chunks(trial_id)
                study.end_trial(trial_id, status, **details)
            case Answer(_, question, value, block, took_s, _, scores):
                add_response(study, Response(session_id, question, value, block, trial_id, took_s))
                for name, score in scores.items():
                    add_response(study, Response(session_id, name, score, block, trial_id))
            case Log(event):
                study.add_event(replace(event, participant=who, trial_id=trial_id))


def _joined(batch: list[Record]) -> Iterator[Record]:
    """With each unbroken run of samples as one record for each trial and channel."""
    runs = defaultdict[tuple[Viewing, str], list[tuple[Any, ...]]](list)
    for record in [*batch, None]:
        if isinstance(record, Samples):
            runs[record.viewing, record.channel] += record.rows
            continue
        yield from (Samples(*key, rows) for key, rows in runs.items())
        runs.clear()
        if record:
            yield record
