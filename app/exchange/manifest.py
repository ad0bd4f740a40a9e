"""`salscope.json`: all that a study knows besides its samples, in every export.

It lets an import restore what a format has no place for: names, settings, who is simulated.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from ...capture.errors import SalScopeError
from ...capture.stimuli.kinds import Kind
from ...capture.study.analysis import Analysis
from ...capture.study.annotations import Note, Tag, annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.protocol import Protocol
from ...capture.study.records import Event, Participant, Purpose, Split, Status, Trial
from ...capture.study.regions import Region
from ...capture.study.store import Study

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
    "lost_s",
    "shown_size_px",
)
PUBLIC_FIELDS = ("age", "sex", "gender", "handedness", "vision", "group")


class StimulusEntry(BaseModel):
    name: Annotated[str, Field(pattern=r"^[^/\\\x00]+$")]  # it becomes a file's name
    category: str
    split: Split
    file: str | None = None  # from the manifest's folder


class TrialEntry(BaseModel):
    id: int
    participant: str
    stimulus: str
    source: str
    purpose: Purpose
    status: Status
    details: dict[str, Any]
    participant_label: str  # what the format's files call them
    stimulus_label: str


class Manifest(BaseModel):
    format: str = "study"
    kind: Kind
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

    @property
    def read_as(self) -> str:
        """The format that imports its export."""
        return "table" if self.format == "parquet" else self.format

    @classmethod
    def of(cls, study: Study, trials: Sequence[Trial], stimuli: set[str]) -> "Manifest":
        """Everything about these trials and stimuli, private or not."""
        ids, people = {each.id for each in trials}, {each.participant for each in trials}
        return cls(
            kind=study.kind,
            protocol=study.protocol,
            analysis=study.analysis,
            stimuli=[
                StimulusEntry(name=each.name, category=each.category, split=each.split)
                for each in study.stimuli()
                if each.name in stimuli
            ],
            participants=[each for each in study.participants() if each.name in people],
            trials=[
                TrialEntry(**vars(t), participant_label=t.participant, stimulus_label=t.stimulus)
                for t in trials
            ],
            events=[
                each
                for each in study.events()
                if each.participant in people and (each.trial_id is None or each.trial_id in ids)
            ],
            regions=[each for each in annotations(study, Region) if each.stimulus in stimuli],
            tags=[each for each in annotations(study, Tag) if each.stimulus in stimuli],
            notes=[each for each in annotations(study, Note) if each.trial_id in ids],
            exclusions=[each for each in annotations(study, Exclusion) if each.trial_id in ids],
        )

    def drop_private(self) -> None:
        """Keep only what is known to hold no date, device, path or free text of the operator's."""
        for trial in self.trials:
            trial.details = {k: v for k, v in trial.details.items() if k in PUBLIC_DETAILS}
        self.participants = [
            Participant(
                each.name,
                each.simulated,
                {k: v for k, v in each.fields.items() if k.casefold() in PUBLIC_FIELDS},
            )
            for each in self.participants
        ]
        self.events = [
            Event(
                e.kind, e.message * (e.kind == "comfort"), e.participant, e.trial_id, e.time_s, ""
            )
            for e in self.events
            if e.kind != "note"
        ]
        self.notes = []

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        try:
            return cls.model_validate_json((folder / FILE).read_bytes())
        except (ValidationError, SalScopeError) as error:
            raise SalScopeError(
                f"{folder / FILE} is damaged, or from a later version of SalScope. Without it, "
                "the samples can still be imported."
            ) from error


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
