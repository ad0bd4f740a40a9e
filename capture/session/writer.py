"""Takes a session's records to the store on a thread of its own, so that frames never wait."""

import os
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from threading import Event as Signal
from threading import Thread
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import Array
from ..devices.base import Frame
from ..errors import SalScopeError, explained
from ..study.channels import POINT, POSE
from ..study.records import Event, Status
from ..study.store import Study
from .plan import Step, Visit

COMMIT_EVERY_S = 0.1
RESERVE_BYTES = 2**20  # given back when the disk fills, to close the trial and say why


class Begin(NamedTuple):
    step: Step
    details: dict[str, Any]


class Sample(NamedTuple):
    time_s: float  # since the onset
    frame: Frame
    head_deg: tuple[float, float]
    eye_deg: tuple[float, float] | None


class Chunk(NamedTuple):
    """Samples of the running trial that are ready to store."""

    channel: str
    samples: Array


class End(NamedTuple):
    step: Step
    status: Status
    details: dict[str, Any]


Record = Begin | Sample | Chunk | End | Event


class Writer:
    """Stores records in the order in which they were put. It never leaves one out and goes on."""

    def __init__(self, folder: Path, visit: Visit, source: str) -> None:
        self._folder, self._visit, self._source = folder, visit, source
        self._reserve = folder / "recording.reserve"
        self._records: deque[Record] = deque()
        self._due, self._closing = Signal(), False
        self._thread = Thread(target=self._run, name="writer")
        self._trial_id: int | None = None
        self.failure: Exception | None = None

    def put(self, record: Record) -> None:
        self._records.append(record)
        if not isinstance(record, Sample | Chunk):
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
        trial_id = self._trial_id
        with study.transaction():
            for are_samples, records in groupby(batch, lambda each: isinstance(each, Sample)):
                if are_samples:
                    assert trial_id is not None
                    _append(study, trial_id, list(records))  # type: ignore[arg-type]
                else:
                    for record in records:
                        trial_id = self._store(study, record, trial_id)
        self._trial_id = trial_id

    def _store(self, study: Study, record: Record, trial_id: int | None) -> int | None:
        """Returns the trial that is running afterwards."""
        visit = self._visit
        match record:
            case Begin(step, details):
                if step.purpose == "real" and self._source != "simulated":
                    study.freeze(visit.protocol, visit.days)
                step.trial_id = study.start_trial(
                    visit.participant, step.stimulus.name, self._source, step.purpose, **details
                )
                return step.trial_id
            case End(step, status, details):
                assert step.trial_id is not None
                study.join_chunks(step.trial_id)
                study.end_trial(step.trial_id, status, **details)
                return None
            case Chunk(channel, samples):
                assert trial_id is not None
                study.append_samples(trial_id, channel, samples)
            case Event():
                study.add_event(replace(record, participant=visit.participant, trial_id=trial_id))
        return trial_id


def _append(study: Study, trial_id: int, samples: list[Sample]) -> None:
    poses = [(time_s, *frame[1:5]) for time_s, frame, _, _ in samples]
    study.append_samples(trial_id, "pose", np.array(poses, POSE))
    study.append_samples(
        trial_id, "head", np.array([(each.time_s, each.head_deg) for each in samples], POINT)
    )
    if eyes := [(each.time_s, each.eye_deg) for each in samples if each.eye_deg]:
        study.append_samples(trial_id, "eye", np.array(eyes, POINT))
