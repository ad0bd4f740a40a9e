"""What researchers add to a study. Recorded samples stay as they are."""

import json
from collections.abc import Iterable
from typing import Annotated, Self, TypeVar
from uuid import uuid4

from pydantic import Field, StringConstraints, model_validator

from ..errors import SalScopeError
from ..settings import Settings
from ..trace import GIVEN_FIXATIONS
from .store import Study

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Annotation(Settings):
    id: str = Field(default_factory=lambda: uuid4().hex)

    def check_against(self, study: Study) -> None:
        """Refuse to be about something that the study lacks."""
        for field, table, key in (("stimulus", "stimuli", "name"), ("trial_id", "trials", "id")):
            value = getattr(self, field, None)
            select = f"SELECT 1 FROM {table} WHERE {key} = ?"
            if value is not None and not study.query(select, value):
                raise SalScopeError(f"The study has no {field.removesuffix('_id')} {value}.")

    def check_times(self, study: Study) -> None:
        """Refuse to be about a time that its stimulus or its trial never reaches."""


class Tag(Annotation):
    stimulus: str
    text: Words = Field(title="A tag")


class Note(Annotation):
    """On a moment of a trial, or with `end_s`, a label for a stretch of it."""

    trial_id: int
    time_s: float = Field(ge=0, title="A note's time")
    text: Words = Field(title="A note")
    end_s: float | None = Field(None, title="A label's end")

    @model_validator(mode="after")
    def _check_stretch(self) -> Self:
        if self.end_s is not None and self.end_s <= self.time_s:
            raise SalScopeError(
                f"A label must end after it starts, unlike {self.time_s:g} to {self.end_s:g} s."
            )
        return self

    def check_times(self, study: Study) -> None:
        if self.end_s is None:
            return
        trials = study.trials_where("id = ?", self.trial_id)
        signals = (*GIVEN_FIXATIONS, *GIVEN_FIXATIONS.values())
        ends_s = [each.end_s for signal in signals for each in study.traces(trials, signal) if each]
        if ends_s and self.time_s >= max(ends_s):
            raise SalScopeError(
                f"A label cannot start at {self.time_s:g} s: the trial of {trials[0].participant} "
                f"on {trials[0].stimulus} lasts {max(ends_s):.1f} s."
            )


A = TypeVar("A", bound=Annotation)


def annotations(study: Study, kind: type[A]) -> list[A]:
    rows = study.query("SELECT json FROM annotations WHERE kind = ? ORDER BY rowid", kind.__name__)
    return [kind(**json.loads(text)) for (text,) in rows]


def annotate(
    study: Study,
    add: Iterable[Annotation] = (),
    remove: Iterable[Annotation] = (),
    *,
    restoring: bool = False,
) -> None:
    """Store and remove annotations in one step. One with a stored one's `id` takes its place.

    With `restoring`, they were in a study before, and their times are taken as they are.
    """
    added = {each.id: each for each in add}
    upsert = (
        "INSERT INTO annotations (id, kind, json) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET json = excluded.json"
    )
    with study.transaction():
        for each in remove:
            if each.id not in added:
                study.query("DELETE FROM annotations WHERE id = ?", each.id)
        for each in added.values():
            each.check_against(study)
            if not restoring:
                each.check_times(study)
            study.query(upsert, each.id, type(each).__name__, each.model_dump_json())
