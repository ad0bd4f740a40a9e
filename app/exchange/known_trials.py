"""Telling whether a study has an imported trial already, or another signal of it."""

from collections import defaultdict
from dataclasses import replace
from typing import get_args

import numpy as np

from ...capture.errors import SalScopeError
from ...capture.geometry.sphere import to_vectors
from ...capture.stimuli.medium import Medium
from ...capture.study import imports
from ...capture.study.records import Status, Trial
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from .axes import pose_columns
from .clocks import Span, onset_of, spans_of, whole
from .dataset import ImportedTrial
from .fit_check import FitCheck
from .head_frame import turned_by
from .manifest import TrialEntry
from .traces import time_order

LABEL = "source_trial"  # the detail that keeps a source's own name for a trial
HEAD_AND_GAZE: tuple[Signal, ...] = ("head", "eye", "fixation")
STATUS_ORDER = ("running", "interrupted", "complete", "skipped", "redone")  # it never goes back


class KnownTrials:
    """Those from before an import and those that it has added, by participant and stimulus."""

    def __init__(self, study: Study, import_id: int, fit: FitCheck, *, is_merge: bool) -> None:
        self._study, self._import_id, self._fit, self._is_merge = study, import_id, fit, is_merge
        self._earlier: dict[tuple[str, str], list[Trial]] = defaultdict(list)
        for each in study.trials():
            self._earlier[each.participant, each.stimulus].append(each)
        self.added: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.matched: dict[int, str] = {}  # earlier trials that the source has too, and whose
        self.clashes: dict[str, str] = {}  # an example for each participant
        self.moved: list[str] = []  # trials whose onset the import has set
        self.joined = 0  # trials that have gained a signal
        self.restated = 0  # trials whose status the source has changed

    def id_of(
        self, pair: tuple[str, str], trial: ImportedTrial, entry: TrialEntry | None, medium: Medium
    ) -> int | None:
        """Of the stored trial that this is, or adds a signal to, or clashes with."""
        unmatched = [each for each in self._earlier[pair] if each.id not in self.matched]
        for each in unmatched:
            if self._holds(each, trial.traces):
                self.matched[each.id] = each.participant
                if entry and self._is_merge:
                    self._take_status(each, entry.status)
                return each.id
        if not entry and (self.added[pair] or self._earlier[pair]):  # a file's second copy?
            for each in self._study.trials(pair[1], participant=pair[0]):
                if self._holds(each, trial.traces):
                    return each.id
        rivals = [each for each in unmatched if (each.status, each.purpose) == ("complete", "real")]
        if not rivals or (entry or trial).status != "complete":
            return None
        if entry and entry.purpose != "real":
            return None
        stored = self._same_showing(rivals, trial)
        if stored and self._join(stored, trial, medium):
            self.matched[stored.id] = stored.participant
            return stored.id
        self.clashes.setdefault(pair[0], f"{pair[0]} on {pair[1]} ({trial.origin})")
        return rivals[0].id

    def in_world(self, pair: tuple[str, str], trial: ImportedTrial) -> ImportedTrial:
        """Gaze in the head's frame, turned by the head that the study has of that showing."""
        heads = {t.id: self._study.raw_trace(t, "head") for t in self._earlier[pair]}
        stored = self._same_showing(
            [t for t in self._earlier[pair] if len(heads[t.id].time_s)], trial
        )
        if not stored:
            raise SalScopeError(
                f"{trial.origin}: this gaze is in the head's frame, and neither its file nor the "
                f"study has the head of {pair[0]} on {pair[1]}. Import that first. If gaze counts "
                'from the stimulus\'s centre, say so in a mapping: "frame": "world".'
            )
        head, poses = heads[stored.id], self._study.samples(stored.id, "pose")
        turns = None
        if len(poses) == len(head.time_s):
            turns = pose_columns(poses, stored.details.get("turn_deg", 0.0))[:, :4]
        shift_s, (own,) = self._shift_s(stored, trial), spans_of([head])
        if not own.overlaps(span := whole(spans_of(trial.traces)).shifted(shift_s or 0)):
            raise SalScopeError(
                f"{trial.origin}: the gaze of {pair[0]} on {pair[1]} runs {span}, and the head "
                f"{own}. A trial's signals need one clock."
            )
        head = replace(head, time_s=head.time_s - (shift_s or 0))
        return replace(trial, traces=[turned_by(each, head, turns) for each in trial.traces])

    def _take_status(self, stored: Trial, status: Status) -> None:
        if STATUS_ORDER.index(status) > STATUS_ORDER.index(stored.status):
            imports.change_status(self._study, self._import_id, stored, status)
            self.restated += 1

    def _shift_s(self, stored: Trial, trial: ImportedTrial) -> float | None:
        """What puts a trial's times on a stored one's clock, if they count from its onset."""
        if trial.onset_s is not None:
            return stored.onset_s - trial.onset_s
        own, span = whole(self._spans(stored)), whole(spans_of(trial.traces))
        is_from_onset = not own.is_near(span) and own.is_near(span.shifted(stored.onset_s))
        return stored.onset_s if is_from_onset else None

    def _holds(self, stored: Trial, traces: list[Trace]) -> bool:
        return all(_is_same(self._study.raw_trace(stored, t.signal), t, stored) for t in traces)

    def _same_showing(self, rivals: list[Trial], trial: ImportedTrial) -> Trial | None:
        """Among several, by the source's label, or else by the time that they share."""
        if trial.label and (named := [t for t in rivals if t.details.get(LABEL) == trial.label]):
            return named[0]
        if len(rivals) > 1:
            span = whole(spans_of(trial.traces))
            rivals = [each for each in rivals if whole(self._spans(each)).overlaps(span)]
        return rivals[0] if len(rivals) == 1 else None

    def _spans(self, stored: Trial) -> list[Span]:
        return spans_of(self._study.raw_trace(stored, signal) for signal in get_args(Signal))

    def _join(self, stored: Trial, trial: ImportedTrial, medium: Medium) -> bool:
        """Add the signals that a stored trial lacks, as when head and eye come in two files."""
        lacking = [t for t in trial.traces if not len(self._study.samples(stored.id, t.signal))]
        shared = [trace for trace in trial.traces if trace not in lacking]
        if not self._holds(stored, shared) or (self._is_merge and not shared):
            return False  # in two studies, an ID alone does not make one person
        spans, span = self._spans(stored), whole(spans_of(trial.traces))
        shift_s, onset_s = self._shift_s(stored, trial), stored.onset_s
        if shift_s is None:
            shift_s = 0.0
            is_running = trial.is_on_running_clock or bool(onset_s and span.start_s >= onset_s)
            onset_s = onset_of(replace(trial, is_on_running_clock=is_running), medium, spans)
        if onset_s != stored.onset_s:
            self.moved.append(f"{stored.participant} on {stored.stimulus}, at {onset_s:.10g} s")
        for trace in (each for each in lacking if len(each.time_s)):
            shifted = replace(trace, time_s=trace.time_s + shift_s)
            imports.add_signal(self._study, self._import_id, stored, shifted, onset_s)
        self._fit.add(trial, medium, onset_s - shift_s)
        if medium.surface.surrounds and not shared:
            head, *gazes = (self._study.raw_trace(stored, s) for s in HEAD_AND_GAZE)
            for gaze in gazes:
                self._fit.reach.add(head, gaze, stored.stimulus, trial.origin)
        self.joined += 1
        return True


def _is_same(stored: Trace, given: Trace, trial: Trial) -> bool:
    """To within what a format's rounding and its origin of time change."""
    if len(stored.time_s) != len(given.time_s) or not len(stored.time_s):
        return len(stored.time_s) == len(given.time_s)
    orders = [time_order(each.time_s, each.points) for each in (stored, given)]
    drift_s = np.ptp(stored.time_s[orders[0]] - given.time_s[orders[1]])
    if drift_s > 1e-5 and trial.session_id is None:  # a recording's export counts by its frames
        return False
    vectors = [
        to_vectors(given.surface.to_degrees(each.points[order]))
        for each, order in zip((stored, given), orders, strict=True)
    ]
    return bool(np.allclose(vectors[0], vectors[1], rtol=0, atol=1e-4, equal_nan=True))
