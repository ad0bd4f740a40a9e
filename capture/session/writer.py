"""Takes a session's records to the store on a thread of its own, so that frames never wait."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ..errors import SalScopeError, explained
from ..study.channels import CHANNELS
from ..study.records import Event, Status
from ..study.sessions import Design, Rig, start_session
from ..study.store import Study
from .plan import Step, Visit

COMMIT_EVERY_S = 0.1
RESERVE_BYTES = 2**20  # given back when the disk fills, to close the trial and say why


class Begin(NamedTuple):
    step: Step
    details: dict[str, Any]


class Samples(NamedTuple):
    """Of the running trial. Each row has the fields of the channel's type."""

    channel: str
    rows: Sequence[tuple[Any, ...]]


class End(NamedTuple):
    step: Step
    status: Status
    details: dict[str, Any]


Record = Begin | Samples | End | Event


class Writer:
    """Stores records in the order in which they were put. It never leaves one out and goes on."""

    def __init__(self, folder: Path, visit: Visit, source: str) -> None:
        self._folder, self._visit, self._source = folder, visit, source
        self._reserve = folder / "recording.reserve"
        self._records: deque[Record] = deque()
        self._due, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="writer")
        self._trial_id: int | None = None
        self._session_id: int | None = None
        self.failure: Exception | None = None

    def put(self, record: Record) -> None:
        self._records.append(record)
        if not isinstance(record, Samples):
            self._due.set()

    def __enter__(self) -> Self:
        try:
            with explained(f"Cannot record into {self._folder}", OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed
        except SalScopeError:
            self._reserve.unlink(missing_ok=True)
            raise
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._due.set()
        self._thread.join()
        self._reserve.unlink(missing_ok=True)

    def _run(self) -> None:
        try:
            with Study(self._folder) as study:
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
        if any(isinstance(record, End) for record in batch):
            with suppress(SalScopeError):  # a full disk shows in a later commit
                study.sync()

    def _commit(self, study: Study, batch: list[Record]) -> None:
        trial_id, visit = self._trial_id, self._visit
        if self._session_id is None:
            design = Design(visit.protocol, visit.days)
            screen_cm = astuple(visit.protocol.screen) if study.kind == "clip" else None
            rig = Rig(self._source, screen_cm=screen_cm)
            self._session_id = start_session(study, visit.participant, rig, design)
        with study.transaction():
            for record in _joined(batch):
                trial_id = self._store(study, record, trial_id)
        self._trial_id = trial_id

    def _store(self, study: Study, record: Record, trial_id: int | None) -> int | None:
        """Returns the trial that is running afterwards."""
        visit = self._visit
        match record:
            case Begin(step, details):
                step.trial_id = study.start_trial(
                    visit.participant,
                    step.stimulus.name,
                    self._source,
                    step.purpose,
                    self._session_id,
                    **details,
                )
                return step.trial_id
            case End(step, status, details):
                assert step.trial_id is not None
                study.join_chunks(step.trial_id)
                study.end_trial(step.trial_id, status, **details)
                return None
            case Samples(channel, rows):
                assert trial_id is not None
                study.append_samples(trial_id, channel, np.array(rows, CHANNELS[channel]))
            case Event():
                study.add_event(replace(record, participant=visit.participant, trial_id=trial_id))
        return trial_id


def _joined(batch: list[Record]) -> Iterator[Record]:
    """With each unbroken run of samples as one record for each channel."""
    channels = defaultdict[str, list[tuple[Any, ...]]](list)
    for record in batch:
        if isinstance(record, Samples):
            channels[record.channel] += record.rows
        else:
            yield from starmap(Samples, channels.items())
            channels.clear()
            yield record
    yield from starmap(Samples, channels.items())
