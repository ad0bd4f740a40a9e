"""A study: one movable folder with an SQLite file and the stimuli."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from ..arrays import Array, as_pairs
from ..errors import SalScopeError
from ..folders import is_vacant, staged
from ..geometry.screen import Screen
from ..stimuli.fingerprint import Fingerprint
from ..stimuli.kinds import KINDS
from ..stimuli.layout import Layout
from ..surfaces.plane import Plane
from ..surfaces.sphere import SPHERE
from ..surfaces.surface import Surface
from ..trace import Signal, Trace
from .analysis import Analysis
from .channels import CHANNELS, in_video_time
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
        rows = self.query(
            "SELECT name, file, kind, sha256, width_px, height_px, category, split, fingerprint, "
            "timeline, layout FROM stimuli ORDER BY rowid"
        )
        home = self.folder / STIMULI
        stimuli = [
            Stimulus(  # type: ignore[call-arg]
                name,
                home / file,
                *rest,
                Fingerprint(thumbnail, timeline or b""),
                layout and Layout(**json.loads(layout)),
            )
            for name, file, *rest, thumbnail, timeline, layout in rows
        ]
        return sorted(stimuli, key=lambda each: natural_key(each.name))

    def add_stimulus(self, stimulus: Stimulus) -> None:
        """Only its record. `catalogue.add_stimuli` checks and copies its files."""
        plain = ("name", "kind", "sha256", "width_px", "height_px", "category", "split")
        self.insert(
            "stimuli",
            **{column: getattr(stimulus, column) for column in plain},
            file=stimulus.path.name,
            fingerprint=stimulus.fingerprint.data,
            timeline=stimulus.fingerprint.timeline,
            layout=stimulus.layout and json.dumps(asdict(stimulus.layout)),
        )

    def surface(self, stimulus: str, session_id: int | None = None) -> Surface:
        """A plane has that session's screen, or else its first session's or a stated one."""
        select = "SELECT kind, width_px, height_px FROM stimuli WHERE name = ?"
        if not (rows := self.query(select, stimulus)):
            raise SalScopeError(f"The study has no stimulus {stimulus}.")
        [(kind, width_px, height_px)] = rows
        if KINDS[kind].surface == SPHERE.name:
            return SPHERE
        select = (
            "SELECT json_extract(rig, '$.screen_cm') AS sides FROM sessions WHERE sides NOT NULL "
            "AND id = ifnull(?, (SELECT min(session_id) FROM trials WHERE stimulus = ?))"
        )
        if rows := self.query(select, session_id, stimulus):
            return Plane((width_px, height_px), Screen(*json.loads(rows[0][0])))
        screen = self.protocol.screen
        return Plane((width_px, height_px), None if screen == Protocol().screen else screen)

    # Samples

    def samples(self, trial_id: int, channel: str) -> Array:
        select = "SELECT data FROM samples WHERE channel = ? AND trial_id = ? ORDER BY id"
        chunks = [data for (data,) in self.query(select, channel, trial_id)]
        return np.frombuffer(b"".join(chunks), CHANNELS[channel])

    def trace(self, trial: Trial, signal: Signal = "head") -> Trace:
        """Time counts from the onset. On a video it is that of the frame which was on show."""
        surface = self.surface(trial.stimulus, trial.session_id)
        return self._trace(trial, signal, self.samples(trial.id, signal), surface)

    def traces(self, trials: Sequence[Trial], *signals: Signal) -> Iterator[Trace | None]:
        """Of each trial, the `trace` of the first of these signals that it holds."""
        surface_of, stored = cache(self.surface), [s for s in signals if self.has_samples(s)]
        for trial in trials:
            found = ((each, self.samples(trial.id, each)) for each in stored)
            held = next(((signal, rows) for signal, rows in found if len(rows)), None)
            yield held and self._trace(trial, *held, surface_of(trial.stimulus, trial.session_id))

    def _trace(self, trial: Trial, signal: Signal, samples: Array, surface: Surface) -> Trace:
        time_s = samples["time_s"]
        time_s = (time_s - trial.onset_s).round(9) if trial.onset_s else time_s
        lasting_s = samples["lasting_s"] if "lasting_s" in (samples.dtype.names or ()) else None
        if trial.session_id and len(frames := self.samples(trial.id, "frames")):
            onsets_s = in_video_time(time_s, frames)
            if lasting_s is not None and onsets_s is not time_s:
                lasting_s = in_video_time(time_s + lasting_s, frames) - onsets_s
            time_s = onsets_s
        return Trace(
            trial.participant, time_s, samples["point"], signal, lasting_s, surface, trial.id
        )

    def raw_trace(self, trial: Trial, signal: Signal) -> Trace:
        """As it is stored: on the clock of its source, and not yet on its surface."""
        samples = self.samples(trial.id, signal)
        lasting_s = samples["lasting_s"] if "lasting_s" in (samples.dtype.names or ()) else None
        return Trace(trial.participant, samples["time_s"], samples["point"], signal, lasting_s)

    def append_samples(self, trial_id: int, channel: str, samples: Array) -> None:
        """Add a chunk, of the channel's type in `CHANNELS`."""
        data = samples.astype(CHANNELS[channel], casting="equiv", copy=False).tobytes()
        self.insert("samples", trial_id=trial_id, channel=channel, data=data)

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
