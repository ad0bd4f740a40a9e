"""What researchers add to a study. Recorded samples stay as they are."""

import json
from collections.abc import Iterable
from typing import Annotated, Literal, Self, TypeVar
from uuid import uuid4

from pydantic import Field, StringConstraints, model_validator

from ..errors import SalScopeError, listed
from ..settings import Settings
from .records import Trial
from .store import Study

Shape = Literal["circle", "box", "polygon"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
MOST_CORNERS = 1000


class Annotation(Settings):
    id: str = Field(default_factory=lambda: uuid4().hex)


class Region(Annotation):
    """A circle is its centre and a point on its rim. A box runs from its first corner to the right,
    across the seam if need be, to its second. A polygon's corners are joined by great circles.
    """

    stimulus: str
    name: Words = Field(title="A region's name")
    shape: Shape
    points_deg: tuple[tuple[float, float], ...] = Field(max_length=MOST_CORNERS)
    colour: str = Field("#56b4e9", pattern="^#[0-9a-fA-F]{6}$", title="A region's colour")

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if self.shape == "polygon" and len(self.points_deg) < 3:
            raise SalScopeError("A polygon needs at least three corners.")
        if self.shape != "polygon" and len(self.points_deg) != 2:
            raise SalScopeError(f"A {self.shape} needs two points.")
        if any(abs(lat_deg) > 90 for _, lat_deg in self.points_deg):
            raise SalScopeError(f"Region {self.name} has a latitude beyond ±90°.")
        return self


class Tag(Annotation):
    stimulus: str
    text: Words = Field(title="A tag")


class Note(Annotation):
    trial_id: int
    time_s: float = Field(ge=0, title="A note's time")
    text: Words = Field(title="A note")


class Exclusion(Annotation):
    """Keeps a trial out of maps, scores, training and exports until it is removed."""

    trial_id: int
    reason: Words = Field(title="An exclusion's reason")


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
        "INSERT INTO annotations VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json"
    )
    with study.transaction():
        for each in remove:
            if each.id not in added:
                study.query("DELETE FROM annotations WHERE id = ?", each.id)
        for each in added.values():
            _check_subject(study, each)
            study.query(upsert, each.id, type(each).__name__, each.model_dump_json())


def _check_subject(study: Study, annotation: Annotation) -> None:
    for field, table, key in (("stimulus", "stimuli", "name"), ("trial_id", "trials", "id")):
        value = getattr(annotation, field, None)
        if value is not None and not study.query(f"SELECT 1 FROM {table} WHERE {key} = ?", value):
            raise SalScopeError(f"The study has no {field.removesuffix('_id')} {value}.")


def trials_of(study: Study, participant: str | None, stimulus: str | None) -> list[Trial]:
    """The real trials of a participant, of a stimulus, or of both. There must be some."""
    theirs = study.trials(stimulus, participant=participant)
    trials = [trial for trial in theirs if trial.purpose == "real"]
    if not trials:
        named = {"participant": participant, "stimulus": stimulus}
        which = listed(f"{key} {value}" for key, value in named.items() if value)
        raise SalScopeError(f"The study has no trials of {which or 'anyone'}.")
    return trials


def new_exclusions(study: Study, reasons: dict[int, str]) -> list[Exclusion]:
    """For those of these trial IDs that have none yet."""
    excluded = {each.trial_id for each in annotations(study, Exclusion)}
    return [
        Exclusion(trial_id=id_, reason=why) for id_, why in reasons.items() if id_ not in excluded
    ]


def exclude(study: Study, trials: Iterable[Trial], reason: str) -> int:
    """Returns how many were not excluded before."""
    exclusions = new_exclusions(study, {trial.id: reason for trial in trials})
    annotate(study, exclusions)
    return len(exclusions)


def include(study: Study, trials: Iterable[Trial]) -> int:
    """Take back these trials' exclusions. Returns how many there were."""
    ids = {trial.id for trial in trials}
    exclusions = [each for each in annotations(study, Exclusion) if each.trial_id in ids]
    annotate(study, remove=exclusions)
    return len(exclusions)
