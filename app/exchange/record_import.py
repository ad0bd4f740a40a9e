"""Storing what a manifest knows beside the samples, as far as the study lacks it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar
from uuid import uuid4

from ...capture.errors import listed
from ...capture.reporting import report
from ...capture.study import sessions
from ...capture.study.annotations import Annotation, Note, Tag, annotate, annotations
from ...capture.study.exclusions import StandingExclusion, new_exclusions
from ...capture.study.factors import StimulusFields
from ...capture.study.fields import FieldPrivacy
from ...capture.study.records import Event
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.wording import counted
from .manifest import Manifest, SessionEntry

T = TypeVar("T")


@dataclass(frozen=True)
class RecordImporter:
    """Each of its dictionaries gives the study's name or ID for the manifest's."""

    study: Study
    manifest: Manifest
    people: dict[str, str]
    stimuli: dict[str, str]
    trial_ids: dict[int, int]

    def add_all(self) -> None:
        self._add_responses(self._add_sessions())
        self._add_events()
        self._add_marks()
        self._add_stimulus_fields()
        self._add_notes()
        self._add_exclusions()

    def _add_sessions(self) -> dict[int, int]:
        """A session is known by its trials, or else by who it was and when it began."""
        stored = {trial.id: trial.session_id for trial in self.study.trials()}
        by_start = {(s.participant, s.started_utc): s.id for s in sessions.sessions(self.study)}
        trial_ids: dict[int | None, list[int]] = {}
        for entry in self.manifest.trials:
            if entry.id in self.trial_ids:
                trial_ids.setdefault(entry.session, []).append(self.trial_ids[entry.id])
        for answer in self.manifest.responses:  # a session may hold nothing but a late rating
            if answer.trial_id in self.trial_ids and answer.session_id not in trial_ids:
                trial_ids[answer.session_id] = [self.trial_ids[answer.trial_id]]
        session_ids = {}
        for each in self.manifest.sessions:
            own, name = trial_ids.get(each.id, []), self.people.get(each.participant)
            if not name or not (own or each.started_utc):
                continue
            known = [stored[id_] for id_ in own]
            known.append(by_start.get((name, each.started_utc)) if each.started_utc else None)
            session_ids[each.id] = next(filter(None, known), None) or self._add_session(each, name)
            update = "UPDATE trials SET session_id = ifnull(session_id, ?) WHERE id = ?"
            for trial_id in own:
                self.study.query(update, session_ids[each.id], trial_id)
        return session_ids

    def _add_session(self, entry: SessionEntry, participant: str) -> int:
        def renamed(name: str) -> str:
            return self.stimuli.get(name, name)

        design = replace(entry.design, days=[[*map(renamed, day)] for day in entry.design.days])
        design = replace(design, fields={renamed(n): own for n, own in design.fields.items()})
        id_ = sessions.start_session(
            self.study,
            participant,
            entry.rig,
            design,
            entry.started_utc,
            pilot=entry.pilot,
            group=entry.group,
        )
        steps = [
            (kind, {k: renamed(v) if k == "stimulus" else v for k, v in details.items()})
            for kind, details in entry.steps
        ]
        sessions.add_steps(self.study, id_, steps)
        return id_

    def _add_responses(self, session_ids: dict[int, int]) -> None:
        given = [
            sessions.Response(
                **each.model_dump(exclude={"session_id", "trial_id", "time_s", "at_utc"}),
                at_utc=each.stored_time,
                session_id=session_ids[each.session_id],
                trial_id=self._trial_id(each.trial_id),
            )
            for each in self.manifest.responses
            if each.session_id in session_ids
        ]
        known = sessions.responses(self.study)
        for each in _lacking(given, known, lambda response: replace(response, trial_id=None)):
            sessions.add_response(self.study, each)

    def _add_events(self) -> None:
        def key(event: Event) -> Event:
            return replace(event, message="")  # which an export may have left out

        given = [
            replace(e, participant=self.people[e.participant], trial_id=self._trial_id(e.trial_id))
            for e in self.manifest.events
            if e.participant in self.people and (e.trial_id is None or e.trial_id in self.trial_ids)
        ]
        for each in _lacking(given, self.study.events(), key):
            self.study.add_event(each)

    def _add_marks(self) -> None:
        marks: list[Region | Tag] = [*self.manifest.regions, *self.manifest.tags]
        given: list[Annotation] = [
            each.changed(stimulus=self.stimuli[each.stimulus])
            for each in marks
            if each.stimulus in self.stimuli
        ]
        given += self.manifest.field_privacy
        kinds: list[type[Annotation]] = [Region, Tag, FieldPrivacy]
        known = {each.id: each for kind in kinds for each in annotations(self.study, kind)}
        annotate(self.study, [each for each in given if each.id not in known], restoring=True)
        changed = [each for each in given if known.get(each.id, each) != each]
        if names := [each.name for each in changed if isinstance(each, Region)]:
            report("message", text=f"The study keeps its own shape of the region {listed(names)}.")

    def _add_stimulus_fields(self) -> None:
        """A stimulus that has fields keeps its own."""
        known = {each.stimulus: each.fields for each in annotations(self.study, StimulusFields)}
        given = {
            self.stimuli[each.stimulus]: each.fields
            for each in self.manifest.stimulus_fields
            if each.stimulus in self.stimuli
        }
        new = [StimulusFields(stimulus=n, fields=own) for n, own in given.items() if n not in known]
        annotate(self.study, new)
        if names := [n for n, own in given.items() if own.items() - known.get(n, own).items()]:
            report("message", text=f"The study keeps its own fields of {listed(names)}.")

    def _add_notes(self) -> None:
        given = [
            each.changed(id=uuid4().hex, trial_id=self.trial_ids[each.trial_id])
            for each in self.manifest.notes
            if each.trial_id in self.trial_ids
        ]
        known = annotations(self.study, Note)
        new = _lacking(given, known, lambda n: (n.trial_id, n.time_s, n.end_s, n.text))
        annotate(self.study, new, restoring=True)

    def _add_exclusions(self) -> None:
        """A standing one also covers the study's trials of which the source knows nothing."""
        reasons = {
            self.trial_ids[each.trial_id]: each.reason
            for each in self.manifest.exclusions
            if each.trial_id in self.trial_ids
        }
        given = [
            StandingExclusion(
                participant=self.people.get(each.participant or ""),
                stimulus=self.stimuli.get(each.stimulus or ""),
                reason=each.reason,
            )
            for each in self.manifest.standing_exclusions
            if each.participant in (None, *self.people) and each.stimulus in (None, *self.stimuli)
        ]
        known = annotations(self.study, StandingExclusion)
        standing = _lacking(given, known, lambda each: (each.participant, each.stimulus))
        shared = set(self.trial_ids.values())
        for each in standing:
            for trial in self.study.trials(each.stimulus, participant=each.participant):
                if trial.purpose == "real" and trial.id not in shared:
                    reasons[trial.id] = each.reason
        annotate(self.study, [*standing, *(added := new_exclusions(self.study, reasons))])
        if added:
            report("message", text=f"The source's exclusions cover {counted(len(added), 'trial')}.")

    def _trial_id(self, given: int | None) -> int | None:
        return None if given is None else self.trial_ids.get(given)


def _lacking(given: Iterable[T], known: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """The given ones that remain once each known one has stood for one of its like."""
    spare, lacking = Counter(map(key, known)), []
    for each in given:
        spare[key(each)] -= 1
        if spare[key(each)] < 0:
            lacking.append(each)
    return lacking
