"""`salscope.json`: what a study knows of its trials beside their samples."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from ...capture.errors import SalScopeError
from ...capture.experiment.parts import CONSENT
from ...capture.stimuli.kinds import KINDS, Kind
from ...capture.stimuli.layout import Layout
from ...capture.study.analysis import Analysis
from ...capture.study.annotations import Note, Tag, annotations
from ...capture.study.exclusions import Exclusion, StandingExclusion
from ...capture.study.factors import StimulusFields, is_about_trial
from ...capture.study.fields import FieldPrivacy
from ...capture.study.protocol import Protocol
from ...capture.study.records import Event, Participant, Purpose, Split, Status, Trial
from ...capture.study.regions import Region
from ...capture.study.sessions import Design, Rig, responses, sessions, steps_of
from ...capture.study.store import Study
from ...model.sheets.reading import tidy

if TYPE_CHECKING:
    from .dataset import ImportedTrial

VERSION = 2
UNSTATED_REASON = "Excluded in the exported study"
FILE, CHECKSUMS = "salscope.json", "SHA256SUMS"
# What an export holds unless it is asked for private data too.
PUBLIC_DETAILS = (
    "day",
    "showing",
    "duration_s",
    "start_lon_deg",
    "start_error_deg",
    "calibration_error_deg",
    "dropped_frames",
    "late_frames",
    "block",
    "repeat",
    "factors",
    "ended_by",
    "lost_s",
    "shown_size_px",
)


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)  # most imports have no manifest


class StimulusEntry(_Part):
    name: str
    category: str
    split: Split
    file: str | None = None  # from the manifest's folder
    kind: Kind | None = None
    width_px: int | None = None
    height_px: int | None = None
    layout: Layout | None = None  # of a 360° video

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        """It becomes the name of a file inside the study."""
        if not name or "\0" in name or Path(f"{name}.png").stem != name:
            raise SalScopeError(f"No file on this system can be named {name}.")
        return name


class SessionEntry(_Part):
    id: int
    participant: str
    rig: Rig
    design: Design
    started_utc: str = ""
    pilot: bool = False
    group: dict[str, str] = {}
    steps: list[tuple[str, dict[str, Any]]] = []


class ResponseEntry(_Part):
    session_id: int
    question: str
    value: str | None
    block: int | None
    trial_id: int | None
    response_time_s: float | None
    at_utc: str
    time_s: float | None  # since its session began

    @property
    def stored_time(self) -> str:
        """Without its date, an ISO 8601 duration from the start of its session."""
        return self.at_utc or ("" if self.time_s is None else f"PT{self.time_s}S")

    @property
    def is_about_trial(self) -> bool:
        return is_about_trial(self.question, self.trial_id)


class TrialEntry(_Part):
    id: int
    participant: str
    stimulus: str
    source: str
    purpose: Purpose
    status: Status
    details: dict[str, Any]
    participant_label: str  # what the format's files call them
    stimulus_label: str
    session: int | None = None
    samples_sha256: str | None = None  # of its points as the study has them, if the format rounds


class Manifest(_Part):
    format: str = "study"
    version: int = 1
    kind: Kind  # of the first stimulus
    protocol: Protocol
    analysis: Analysis
    stimuli: list[StimulusEntry]
    participants: list[Participant]
    trials: list[TrialEntry]
    events: list[Event]
    regions: list[Region]
    tags: list[Tag]
    notes: list[Note]
    exclusions: list[Exclusion]
    standing_exclusions: list[StandingExclusion] = []
    sessions: list[SessionEntry] = []
    responses: list[ResponseEntry] = []
    field_privacy: list[FieldPrivacy] = []
    stimulus_fields: list[StimulusFields] = []

    @property
    def read_as(self) -> str:
        """The format that imports its export."""
        return "table" if self.format == "parquet" else self.format

    @cached_property
    def people(self) -> dict[str, Participant]:
        return {each.name: each for each in self.participants}

    def entry_for(self, trial: "ImportedTrial") -> TrialEntry | None:
        return self._by_labels.get((tidy(trial.participant), tidy(trial.stimulus), trial.label))

    def is_settled(self, entry: TrialEntry) -> bool:
        """Whether its times surely count from its onset. Version 1 kept some imports' clocks."""
        return self.version > 1 or entry.session is not None or KINDS[self.kind].is_moving

    @cached_property
    def _by_labels(self) -> dict[tuple[str, str, str], TrialEntry]:
        """By what the files call them. Without a trial's label, the first."""
        return {
            (tidy(entry.participant_label), tidy(entry.stimulus_label), label): entry
            for entry in reversed(self.trials)
            for label in ("", str(entry.id))
        }

    @classmethod
    def of(
        cls, study: Study, trials: Sequence[Trial], stimuli: set[str], people: set[str]
    ) -> "Manifest":
        """Everything about these trials, stimuli and participants, private or not."""
        ids = {None, *(each.id for each in trials)}
        chosen = [each for each in study.stimuli() if each.name in stimuli]
        sittings = {each.id: each for each in sessions(study) if each.participant in people}
        return cls(
            version=VERSION,
            kind=chosen[0].kind if chosen else "panorama",
            protocol=study.protocol,
            analysis=study.analysis,
            stimuli=[StimulusEntry(**vars(each) | {"file": None}) for each in chosen],
            participants=[each for each in study.participants() if each.name in people],
            trials=[
                TrialEntry(
                    **vars(each),
                    participant_label=each.participant,
                    stimulus_label=each.stimulus,
                    session=each.session_id,
                )
                for each in trials
            ],
            events=[e for e in study.events() if e.participant in people and e.trial_id in ids],
            regions=[each for each in annotations(study, Region) if each.stimulus in stimuli],
            tags=[each for each in annotations(study, Tag) if each.stimulus in stimuli],
            notes=[each for each in annotations(study, Note) if each.trial_id in ids],
            exclusions=[each for each in annotations(study, Exclusion) if each.trial_id in ids],
            standing_exclusions=[
                each
                for each in annotations(study, StandingExclusion)
                if each.participant in (None, *people)
            ],
            sessions=[
                SessionEntry(**vars(each), steps=steps_of(study, each.id))
                for each in sittings.values()
            ],
            responses=[
                ResponseEntry(
                    **vars(each)
                    | {"trial_id": each.trial_id if each.trial_id in ids else None}
                    | _when(each.at_utc, sittings[each.session_id].started_utc)
                )
                for each in responses(study)
                if each.session_id in sittings
                and (each.trial_id in ids or not is_about_trial(each.question, each.trial_id))
            ],
            field_privacy=annotations(study, FieldPrivacy),
            stimulus_fields=[
                each for each in annotations(study, StimulusFields) if each.stimulus in stimuli
            ],
        )

    def drop_other_sessions(self) -> None:
        """Keep those with one of its trials, or with an answer that follows one."""
        ids = {each.session for each in self.trials}
        ids |= {each.session_id for each in self.responses if each.trial_id}
        self.sessions = [each for each in self.sessions if each.id in ids]
        self.responses = [each for each in self.responses if each.session_id in ids]

    def drop_private(self, private_fields: Collection[str]) -> None:
        """Keep only what is known to hold no date, device, path, consent or free text."""
        for trial in self.trials:
            trial.details = {k: v for k, v in trial.details.items() if k in PUBLIC_DETAILS}
        self.participants = [
            replace(each, fields={k: v for k, v in each.fields.items() if k not in private_fields})
            for each in self.participants
        ]
        self.events = [
            replace(each, message=each.message if each.kind == "comfort" else "", at_utc="")
            for each in self.events
            if each.kind != "note"
        ]
        self.notes = []
        self.field_privacy = [each for each in self.field_privacy if each.is_public]
        self.standing_exclusions = [
            each.changed(reason=UNSTATED_REASON) for each in self.standing_exclusions
        ]
        for session in self.sessions:
            session.started_utc, session.rig = "", replace(session.rig, model="")
        self.responses = [each for each in self.responses if each.question != CONSENT]
        for response in self.responses:
            response.at_utc = ""

    def drop_individuals(self) -> None:
        self.participants, self.trials, self.sessions, self.responses = [], [], [], []
        self.events, self.notes, self.field_privacy = [], [], []
        self.exclusions, self.standing_exclusions = [], []

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        try:
            manifest = cls.model_validate_json((folder / FILE).read_bytes())
        except (ValidationError, SalScopeError) as error:
            raise SalScopeError(
                f"{folder / FILE} is damaged, or from a later version of SalScope. Without it, "
                "the samples can still be imported."
            ) from error
        if manifest.version == 1:
            manifest._upgrade()
        return manifest

    def _upgrade(self) -> None:
        """Version 1 had one kind and one protocol, and a day for each trial that it recorded."""
        for stimulus in self.stimuli:
            stimulus.kind = self.kind
        screen, design = self.protocol.screen, Design(self.protocol, [])
        screen_cm = screen.width_cm, screen.height_cm, screen.distance_cm
        sittings: dict[tuple[str, str, int], int] = {}
        for trial in (each for each in self.trials if "day" in each.details):
            sitting = trial.participant, trial.source, trial.details["day"]
            trial.session = sittings.setdefault(sitting, len(sittings) + 1)
        for (participant, device, _), id_ in sittings.items():
            rig = Rig(device, screen_cm=screen_cm if KINDS[self.kind].surface == "plane" else None)
            self.sessions.append(
                SessionEntry(id=id_, participant=participant, rig=rig, design=design)
            )


def _when(stored_time: str, started_utc: str) -> dict[str, Any]:
    """The reverse of `ResponseEntry.stored_time`."""
    if stored_time.startswith("PT"):
        return {"at_utc": "", "time_s": float(stored_time[2:-1])}
    return {"time_s": seconds_between(started_utc, stored_time)}


def seconds_between(start_utc: str, end_utc: str) -> float | None:
    """None if either is unknown."""
    if not (start_utc and end_utc):
        return None
    return (datetime.fromisoformat(end_utc) - datetime.fromisoformat(start_utc)).total_seconds()


def export_folder_of(source: Path) -> Path | None:
    """The export that wrote a file or folder, if one did. Others may merely lie inside it."""
    source = source.resolve()
    for folder in (source, *source.parents):
        if (folder / FILE).is_file():
            listing = folder / CHECKSUMS
            if folder == source or not listing.is_file():
                return folder if folder in (source, source.parent) else None
            entry = f"  {source.relative_to(folder).as_posix()}".encode()
            return (
                folder if re.search(re.escape(entry) + rb"[/\r\n]", listing.read_bytes()) else None
            )
    return None
