"""Storing imported trials, and what a manifest adds to them. Known ones are passed over."""

from collections import Counter, defaultdict
from dataclasses import replace
from uuid import uuid4

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.geometry.sphere import to_vectors
from ...capture.reporting import report
from ...capture.stimuli.clip import Clip
from ...capture.stimuli.kinds import Kind
from ...capture.study.annotations import Annotation, Note, Tag, annotate, annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.records import Participant, Trial
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Trace
from ...model.sheets.reading import tidy
from .dataset import ImportedTrial
from .images import StimulusFiles
from .manifest import Manifest, TrialEntry
from .screen_gaze import check_gaze_units
from .traces import time_order

PREFIX_ADVICE = "If they are other people, set their IDs apart with a prefix: --prefix lab2-"


class Intake:
    def __init__(
        self,
        study: Study,
        files: StimulusFiles,
        kind: Kind,
        manifest: Manifest | None,
        source: str,
        prefix: str,
    ) -> None:
        self._study, self._files, self._manifest = study, files, manifest
        self._kind, self._source, self._prefix = kind, source, prefix
        self._stored: dict[tuple[str, str], list[Trial]] = defaultdict(list)
        for each in study.trials():
            self._stored[each.participant, each.stimulus].append(each)
        self._earlier_people = {each.name for each in study.participants()}
        self._entries = {  # by what the source calls them; without a trial's label, the first
            (tidy(entry.participant_label), tidy(entry.stimulus_label), label): entry
            for entry in reversed(manifest.trials if manifest else [])
            for label in ("", str(entry.id))
        }
        self._people = {each.name: each for each in manifest.participants} if manifest else {}
        self._taken: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._new_ids: dict[int, int] = {}  # by the manifest's
        self._added_people: set[tuple[str, bool]] = set()
        self._recognised: set[str] = set()  # people of whom the study had one of these trials
        self._clashes: dict[str, str] = {}
        self.unknown: dict[str, str] = {}  # stimuli without an image, and where they stand
        self.durations_s: list[float] = []  # of the new trials
        self._gaze: dict[str, list[ImportedTrial]] = defaultdict(list)  # new trials on clips
        self.has_positions = False
        self.has_stimuli = False  # whether any trial, new or not, has its image or clip

    def take(self, trial: ImportedTrial) -> None:
        entry = self._entries.get((tidy(trial.participant), tidy(trial.stimulus), trial.label))
        given = entry or trial
        if (stimulus := self._files.name_for(given.stimulus)) is None:
            self.unknown.setdefault(given.stimulus, trial.origin)
            return
        self.has_stimuli = True
        self.has_positions = self.has_positions or any(t.tracked.any() for t in trial.traces)
        person = self._people.get(given.participant, Participant(trial.participant))
        name = self._prefix + person.name
        earlier = self._stored[name, stimulus]
        if any(self._is_same(each.id, trial) for each in earlier):
            self._recognised.add(name)
            return
        if not entry and any(self._is_same(id_, trial) for id_ in self._taken[name, stimulus]):
            return  # a second copy of a file
        finished = [t for t in earlier if t.status == "complete" and t.purpose == "real"]
        if finished and given.status == "complete" and (not entry or entry.purpose == "real"):
            if len(finished) > 1 or not self._complete(finished[0], trial):
                self._clashes.setdefault(name, f"{name} on {stimulus} ({trial.origin})")
            return
        if (nature := (name, person.simulated or trial.simulated)) not in self._added_people:
            self._study.add_participant(Participant(*nature, person.fields))
            self._added_people.add(nature)
        trial_id = self._store(name, stimulus, trial, entry)
        self._taken[name, stimulus].append(trial_id)
        self.durations_s.append(trial.traces[0].duration_s)
        if self._kind == "clip" and not entry:
            self._gaze[stimulus].append(trial)

    def finish(self, *, namesakes_clash: bool) -> None:
        """Refuse clashing IDs, then add the images, events and annotations."""
        joined = {name for (name, _), ids in self._taken.items() if ids} & self._earlier_people
        namesakes = sorted(joined - self._recognised)
        if namesakes_clash and (names := sorted({*namesakes, *self._clashes})):
            raise SalScopeError(
                f"Both studies have a participant {listed(names, 30)}. {PREFIX_ADVICE}"
            )
        if self._clashes:
            raise SalScopeError(
                f"The study already has other samples of participant {listed(self._clashes, 30)}, "
                f"such as {next(iter(self._clashes.values()))}. {PREFIX_ADVICE}"
            )
        if self._manifest:
            self._add_records(self._manifest)
        else:
            self._files.add_to_study(None)
        for stimulus in self._study.stimuli():
            if stimulus.name in self._gaze:
                check_gaze_units(Clip(stimulus.path), self._gaze[stimulus.name])
        people = [each.name for each in self._study.participants()]
        uses = Counter(name.casefold() for name in people)
        if alike := [n for n in people if uses[n.casefold()] > 1 and n not in self._earlier_people]:
            text = f"These IDs differ from others only in letter case: {listed(alike)}."
            report("message", text=f"{text} They count as different people.")
        if namesakes:
            text = f"The study already had a participant {listed(namesakes)}: they got more trials."
            report("message", text=text)

    def _store(
        self, name: str, stimulus: str, trial: ImportedTrial, entry: TrialEntry | None
    ) -> int:
        study = self._study
        if entry:
            trial_id = study.start_trial(name, stimulus, entry.source, entry.purpose)
            self._new_ids.setdefault(entry.id, trial_id)
        else:
            trial_id = study.start_trial(name, stimulus, self._source)
        self._append(trial_id, trial)
        study.end_trial(trial_id, (entry or trial).status, **(entry.details if entry else {}))
        return trial_id

    def _append(self, trial_id: int, trial: ImportedTrial) -> None:
        for trace in trial.traces:
            if len(trace.time_s):
                self._study.append_trace(trial_id, trace)
        if trial.poses is not None and len(trial.poses):
            self._study.append_samples(trial_id, "pose", trial.poses)

    def _complete(self, stored: Trial, trial: ImportedTrial) -> bool:
        """Add a signal that a stored trial lacks, as when head and eye come in two files."""
        lacking = [t for t in trial.traces if not len(self._study.samples(stored.id, t.signal))]
        shared = [trace for trace in trial.traces if trace not in lacking]
        if not self._is_same(stored.id, replace(trial, traces=shared)):
            return False
        self._append(stored.id, replace(trial, traces=lacking, poses=None))
        self._recognised.add(stored.participant)
        return True

    def _is_same(self, trial_id: int, trial: ImportedTrial) -> bool:
        return all(
            _is_same_trace(self._study.samples(trial_id, trace.signal), trace)
            for trace in trial.traces
        )

    def _add_records(self, manifest: Manifest) -> None:
        study, ids = self._study, self._new_ids
        marks: list[Region | Tag] = [*manifest.regions, *manifest.tags]
        known = {each.id for kind in (Region, Tag) for each in annotations(study, kind)}
        new: list[Annotation] = [
            each.changed(stimulus=name)
            for each in marks
            if each.id not in known and (name := self._files.name_for(each.stimulus))
        ]
        self._files.add_to_study(manifest)
        remarks: list[Note | Exclusion] = [*manifest.notes, *manifest.exclusions]
        for each in remarks:
            if each.trial_id in ids:  # under a new ID: a copy of the study may hold the old one
                new.append(each.changed(id=uuid4().hex, trial_id=ids[each.trial_id]))
        annotate(study, new)
        newcomers = {each.name for each in study.participants()} - self._earlier_people
        for event in manifest.events:
            name = f"{self._prefix}{event.participant}"
            if event.trial_id in ids or (event.trial_id is None and name in newcomers):
                study.add_event(
                    replace(event, participant=name, trial_id=ids.get(event.trial_id or -1))
                )


def _is_same_trace(samples: Array, trace: Trace) -> bool:
    """To within what a format's rounding and its origin of time change."""
    if len(samples) != len(trace.time_s) or not len(samples):
        return len(samples) == len(trace.time_s)
    samples = samples[time_order(samples["time_s"], samples["point"])]
    order = time_order(trace.time_s, trace.points)
    stored, given = to_vectors(samples["point"]), to_vectors(trace.points[order])
    return bool(
        np.ptp(samples["time_s"] - trace.time_s[order]) < 1e-5
        and np.allclose(stored, given, rtol=0, atol=1e-4, equal_nan=True)
    )
