"""Telling whether a study has an imported trial already, or another signal of it."""

from collections import defaultdict
from dataclasses import replace
from typing import get_args

import numpy as np

from ...capture.geometry.sphere import to_vectors
from ...capture.stimuli.medium import Medium
from ...capture.study import imports
from ...capture.study.records import Trial
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from .clocks import Span, onset_of, spans_of, whole
from .dataset import ImportedTrial
from .manifest import TrialEntry
from .traces import FitCheck, time_order

LABEL = "source_trial"  # the detail that keeps a source's own name for a trial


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

    def id_of(
        self, pair: tuple[str, str], trial: ImportedTrial, entry: TrialEntry | None, medium: Medium
    ) -> int | None:
        """Of the stored trial that this is, or adds a signal to, or clashes with."""
        unmatched = [each for each in self._earlier[pair] if each.id not in self.matched]
        for each in unmatched:
            if self._holds(each, trial.traces):
                self.matched[each.id] = each.participant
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
        shift_s, onset_s = 0.0, stored.onset_s
        if trial.onset_s is not None:
            shift_s = stored.onset_s - trial.onset_s
        elif not whole(spans).is_near(span) and whole(spans).is_near(span.shifted(onset_s)):
            shift_s = stored.onset_s  # its times count from the onset, as an export's do
        else:
            is_running = trial.is_on_running_clock or bool(onset_s and span.start_s >= onset_s)
            onset_s = onset_of(replace(trial, is_on_running_clock=is_running), medium, spans)
        if onset_s != stored.onset_s:
            self.moved.append(f"{stored.participant} on {stored.stimulus}, at {onset_s:.10g} s")
        for trace in (each for each in lacking if len(each.time_s)):
            shifted = replace(trace, time_s=trace.time_s + shift_s)
            imports.add_signal(self._study, self._import_id, stored, shifted, onset_s)
        self._fit.add(trial, medium, onset_s - shift_s)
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
