"""What researchers add to a study. Recorded samples stay as they are."""

import json
from collections.abc import Iterable
from typing import Annotated, TypeVar
from uuid import uuid4

from pydantic import Field, StringConstraints

from ..errors import SalScopeError
from ..settings import Settings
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


class Tag(Annotation):
    stimulus: str
    text: Words = Field(title="A tag")


class Note(Annotation):
    trial_id: int
    time_s: float = Field(ge=0, title="A note's time")
    text: Words = Field(title="A note")


A = TypeVar("A", bound=Annotation)


def annotations(study: Study, kind: type[A]) -> list[A]:
    rows = study.query("SELECT json FROM annotations WHERE kind = ? ORDER BY rowid", kind.__name__)
    return [kind(**json.loads(text)) for (text,) in rows]


def annotate(
    study: Study, add: Iterable[Annotation] = (), remove: Iterable[Annotation] = ()
) -> None:
    """Store and remove annotations in one step. One with a stored one's `id` takes its place."""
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
            study.query(upsert, each.id, type(each).__name__, each.model_dump_json())
