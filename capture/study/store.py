"""A study: one movable folder with an SQLite file and the stimuli."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Self

import numpy as np

from ..arrays import Array, as_pairs
from ..errors import SalScopeError
from ..folders import is_vacant, staged
from ..stimuli.fingerprint import Fingerprint
from ..trace import Signal, Trace
from .analysis import Analysis
from .channels import CHANNELS
from .database import STIMULI, create_database
from .ledger import Ledger
from .protocol import Protocol
from .records import Status, Stimulus, Trial, natural_key


class Study(Ledger):
    """An open study. Each thread opens its own; any number can read while one writes."""

    @classmethod
    @contextmanager
    def creating(cls, folder: Path, protocol: Protocol | None = None) -> Iterator[Self]:
        """Yield a new study to fill. It appears at `folder` only if the block succeeds."""
        if not is_vacant(folder):
            raise SalScopeError(f"{folder} already exists. A new study needs an empty folder.")
        with staged(folder) as scratch:
            create_database(scratch)
            (scratch / STIMULI).mkdir()
            with cls(scratch) as study:
                study.query("PRAGMA journal_mode = DELETE")  # WAL would write a large import twice
                with study.transaction():
                    study.save_settings(protocol or Protocol())
                    study.save_settings(Analysis())
                    yield study
                study.query("PRAGMA journal_mode = WAL")

    # Stimuli

    def stimuli(self) -> list[Stimulus]:
        """By name, with 2 before 10."""
        home = self.folder / STIMULI
        stimuli = [
            Stimulus(name, home / file, *rest, Fingerprint(fingerprint))  # type: ignore[call-arg]
            for name, file, *rest, fingerprint in self.query("SELECT * FROM stimuli ORDER BY rowid")
        ]
        return sorted(stimuli, key=lambda each: natural_key(each.name))

    def add_stimulus(self, stimulus: Stimulus) -> None:
        """Only its record. `catalogue.add_stimuli` checks and copies its files."""
        name, path, *rest, _ = astuple(stimulus)
        self._insert("stimuli", name, path.name, *rest, stimulus.fingerprint.data)

    # Samples

    def samples(self, trial_id: int, channel: str) -> Array:
        select = "SELECT data FROM samples WHERE channel = ? AND trial_id = ? ORDER BY id"
        chunks = [data for (data,) in self.query(select, channel, trial_id)]
        return np.frombuffer(b"".join(chunks), CHANNELS[channel])

    def trace(self, trial: Trial, signal: Signal = "head") -> Trace:
        samples = self.samples(trial.id, signal)
        lasting_s = samples["lasting_s"] if signal == "fixation" else None
        return Trace(trial.participant, samples["time_s"], samples["point"], signal, lasting_s)

    def append_samples(self, trial_id: int, channel: str, samples: Array) -> None:
        """Add a chunk, of the channel's type in `CHANNELS`."""
        data = samples.astype(CHANNELS[channel], casting="equiv", copy=False).tobytes()
        self._insert("samples", None, trial_id, channel, data)

    def join_chunks(self, trial_id: int) -> None:
        """Keep each of a trial's channels as one chunk, which is smaller and quicker to read."""
        with self.transaction():
            for channel in CHANNELS:
                if len(samples := self.samples(trial_id, channel)):
                    delete = "DELETE FROM samples WHERE channel = ? AND trial_id = ?"
                    self.query(delete, channel, trial_id)
                    self.append_samples(trial_id, channel, samples)

    def append_trace(self, trial_id: int, trace: Trace) -> None:
        samples = np.empty(len(trace.time_s), CHANNELS[trace.signal])
        samples["time_s"] = trace.time_s
        as_pairs(samples["point"])[:] = as_pairs(trace.points)
        if trace.lasting_s is not None:
            samples["lasting_s"] = trace.lasting_s
        self.append_samples(trial_id, trace.signal, samples)

    def add_trial(
        self, stimulus: str, traces: Sequence[Trace], source: str, status: Status = "complete"
    ) -> int:
        """Store a whole trial of a known participant: one trace for each signal."""
        with self.transaction():
            trial_id = self.start_trial(traces[0].participant, stimulus, source)
            for trace in traces:
                self.append_trace(trial_id, trace)
            self.end_trial(trial_id, status)
        return trial_id
