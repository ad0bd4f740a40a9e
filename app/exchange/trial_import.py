"""Storing the trials that a reader yields. Those that the study has are passed over."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.medium import Medium
from ...capture.study import imports
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import StandingExclusion
from ...capture.study.records import Participant, Trial
from ...capture.study.withdrawn import Withdrawn, digest_of
from ...capture.wording import counted
from .clocks import onset_of
from .dataset import PREFIX_ADVICE, ImportedTrial
from .fit_check import FitCheck
from .import_summary import ImportSummary
from .known_trials import LABEL, KnownTrials
from .manifest import Manifest, TrialEntry
from .stimulus_files import StimulusFiles, projection_of


class TrialImporter:
    """Give `add` each trial, and then call `finish`."""

    def __init__(
        self,
        files: StimulusFiles,
        manifest: Manifest | None,
        summary: ImportSummary,
        import_id: int,
    ) -> None:
        self._study, self._files, self._manifest = files.study, files, manifest
        self._summary, self._format, self._import_id = summary, summary.format, import_id
        self._withdrawn = Withdrawn(files.study)
        self._has_standing_exclusions = bool(annotations(files.study, StandingExclusion))
        self._earlier_people = {each.name: each for each in files.study.participants()}
        self._fit = FitCheck()
        self._known = KnownTrials(
            files.study, import_id, self._fit, is_merge=self._format == "study"
        )
        self._people: dict[str, Participant] = {}  # as the source describes them
        self._stock_ids: set[str] = set()
        self.left_out: set[str] = set()  # the source's IDs of those who have withdrawn
        self.unknown: dict[str, str] = {}  # stimuli without a file, and where they stand
        self.trial_ids: dict[int, int] = {}  # the study's, by the manifest's
        self.still_lengths_s: list[float] = []  # of the new trials
        self.has_positions = False

    @property
    def count(self) -> int:
        """Of the new trials."""
        return sum(map(len, self._known.added.values()))

    def add(self, trial: ImportedTrial) -> None:
        entry = self._manifest.entry_for(trial) if self._manifest else None
        person = self._person(trial, entry)
        if self._has_withdrawn(person.name, trial, entry):
            return
        given = (entry or trial).stimulus
        if not (claimed := self._files.claim(given, trial.projection)):
            self.unknown.setdefault(given, trial.origin)
            return
        stimulus, medium = claimed
        trial = _on_surface(trial, medium)
        if entry and trial.onset_s is None and self._manifest and self._manifest.is_settled(entry):
            trial = replace(trial, onset_s=0.0)
        if trial.needs_head:
            trial = self._known.in_world((person.name, stimulus), trial)
        self._summary.add(person.name, stimulus, medium, trial.traces)
        self.has_positions = self.has_positions or any(t.tracked.any() for t in trial.traces)
        self._note(person, trial)
        trial_id = self._known.id_of((person.name, stimulus), trial, entry, medium)
        if trial_id is None:
            trial_id = self._store(person.name, stimulus, trial, entry, medium)
        if entry:
            self.trial_ids.setdefault(entry.id, trial_id)

    def finish(self) -> None:
        """Refuse clashing IDs and gaze that does not fit. Then say what was done unasked."""
        clashes = self._known.clashes
        namesakes = {name for (name, _), ids in self._known.added.items() if ids}
        namesakes &= self._earlier_people.keys() - self._known.matched.values()
        if self._format == "study" and (names := sorted({*namesakes, *clashes})):
            raise SalScopeError(
                f"Both studies have a participant {listed(names, 30)}. {PREFIX_ADVICE}"
            )
        if clashes:
            raise SalScopeError(
                f"The study already has other samples of participant {listed(clashes, 30)}, "
                f"such as {next(iter(clashes.values()))}. {PREFIX_ADVICE}"
            )
        if names := sorted(namesakes & self._stock_ids):
            raise SalScopeError(
                f"The study already has a participant {listed(names, 30)}, and each {self._format} "
                f"project gives out that name anew. {PREFIX_ADVICE}"
            )
        self._fit.require_fit()
        for text in [*self._add_fields(), *self._remarks(sorted(namesakes))]:
            report("message", text=text)

    def _person(self, trial: ImportedTrial, entry: TrialEntry | None) -> Participant:
        known = entry and self._manifest and self._manifest.people.get(entry.participant)
        if known:
            return replace(known, name=self._files.prefix + known.name)
        return Participant(self._files.prefix + trial.participant, trial.simulated, trial.fields)

    def _has_withdrawn(self, name: str, trial: ImportedTrial, entry: TrialEntry | None) -> bool:
        if not self._withdrawn:
            return False
        if (source_id := (entry or trial).participant) in self.left_out:
            return True
        digests: Iterable[str] = (digest_of(t.points) for t in trial.traces if len(t.points))
        if entry and entry.samples_sha256:
            digests = [entry.samples_sha256]
        if not (self._withdrawn.has_id(name) or self._withdrawn.has_samples(source_id, digests)):
            return False
        if name in self._people:  # some of their trials are stored by now
            raise SalScopeError(
                f"{source_id} ({trial.origin}) has withdrawn from this study. Take their trials "
                "out of the source."
            )
        self.left_out.add(source_id)
        return True

    def _note(self, person: Participant, trial: ImportedTrial) -> None:
        known = self._people.get(person.name)
        if not known or known.simulated != person.simulated:
            self._study.add_participant(person)  # which refuses a simulated namesake
            self._people[person.name] = person
        if trial.has_stock_id:
            self._stock_ids.add(person.name)

    def _add_fields(self) -> list[str]:
        """Those that the study's own participants lack. Returns a remark on those that differ."""
        differing = []
        for name in sorted(self._people.keys() & self._earlier_people.keys()):
            own = self._earlier_people[name].fields
            for field, value in self._people[name].fields.items():
                if field not in own:
                    imports.add_field(self._study, self._import_id, name, field, value)
                elif own[field] != value:
                    differing.append(f"{field} of {name}")
        return [f"The study keeps its own {listed(differing)}."] if differing else []

    def _store(
        self,
        participant: str,
        stimulus: str,
        trial: ImportedTrial,
        entry: TrialEntry | None,
        medium: Medium,
    ) -> int:
        study, onset_s = self._study, onset_of(trial, medium)
        if entry:  # another study's imports cannot be taken back here
            details = {k: v for k, v in entry.details.items() if imports.EARLIER_STATUS not in k}
            facts = entry.source, entry.purpose, entry.status, details
        else:
            facts = self._format, "real", trial.status, {LABEL: trial.label} if trial.label else {}
        record = Trial(0, participant, stimulus, *facts, onset_s=onset_s)
        trial_id = imports.add_trial(study, record, may_be_excluded=self._has_standing_exclusions)
        for trace in trial.traces:
            if len(trace.time_s):
                study.append_trace(trial_id, trace)
        for channel, samples in trial.channels.items():
            if samples is not None and len(samples):
                study.append_samples(trial_id, channel, samples)
        if onset_s and trial.onset_s is None:
            self._known.moved.append(f"{participant} on {stimulus}, at {onset_s:.10g} s")
        if not entry:
            self._fit.add(trial, medium, onset_s)
        if not medium.is_moving:
            self.still_lengths_s.append(max(each.end_s for each in trial.traces) - onset_s)
        self._known.added[participant, stimulus].append(trial_id)
        return trial_id

    def _remarks(self, namesakes: list[str]) -> list[str]:
        remarks = []
        if self.left_out:
            who = counted(len(self.left_out), "participant")
            remarks.append(
                f"Left out, as they have withdrawn from this study: {who}. Another person with "
                "such an ID needs a --prefix."
            )
        if self._known.moved:
            remarks.append(
                f"On a running clock, and moved to start at their first sample: "
                f"{counted(len(self._known.moved), 'trial')}, such as {self._known.moved[0]}."
            )
        if self._known.joined:
            remarks.append(
                f"Added a signal to {counted(self._known.joined, 'trial')} of the study."
            )
        if self._known.restated:
            changed = counted(self._known.restated, "trial")
            remarks.append(f"Took over the later status, such as redone, of {changed}.")
        repeats = [
            f"{who} on {what}" for (who, what), ids in self._known.added.items() if len(ids) > 1
        ]
        if repeats and not self._manifest:
            remarks.append(f"Shown more than once to one person: {listed(repeats, 5)}.")
        people = list(self._earlier_people | self._people)
        uses = Counter(name.casefold() for name in people)
        if alike := [n for n in people if uses[n.casefold()] > 1 and n not in self._earlier_people]:
            remarks.append(
                f"These IDs differ from others only in letter case: {listed(alike)}. They count "
                "as different people."
            )
        if namesakes:
            remarks.append(
                f"The study already had a participant {listed(namesakes)}: they got more trials."
            )
        return remarks


def _on_surface(trial: ImportedTrial, medium: Medium) -> ImportedTrial:
    surface = medium.surface
    if projection_of(surface) != trial.projection:
        raise SalScopeError(
            f"{trial.origin}: these positions are on {trial.projection} pictures, but "
            f"{medium.name} is {projection_of(surface)}, and needs {' and '.join(surface.columns)}."
        )
    if surface == trial.traces[0].surface:
        return trial
    return replace(trial, traces=[replace(trace, surface=surface) for trace in trial.traces])
