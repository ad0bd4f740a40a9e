"""What a study holds."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from ..errors import SalScopeError
from ..stimuli.kinds import KINDS, Kind

if TYPE_CHECKING:  # they load NumPy
    from ..stimuli.fingerprint import Fingerprint
    from ..stimuli.layout import Layout
    from ..stimuli.medium import Medium

PRACTICE = "practice"  # the category of the stimuli that practice trials show
LONGEST_ID = 64

T = TypeVar("T")
Split = Literal["train", "test"]
Status = Literal["running", "complete", "interrupted", "skipped", "redone"]
Purpose = Literal["real", "practice", "pilot"]


def natural_key(name: str) -> str:
    """Sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def require_usable_id(name: str, known: Collection[str]) -> None:
    """A new participant's may not differ from a known one by letter case alone."""
    if not (0 < len(name) <= LONGEST_ID and name.isprintable() and name == name.strip()):
        raise SalScopeError(
            f"{name!r} is no participant ID: use 1 to {LONGEST_ID} visible characters, like P01."
        )
    for other in () if name in known else known:
        if other.casefold() == name.casefold():
            raise SalScopeError(f"The study has a participant {other}. Use that ID, or a new one.")


def named_fields(fields: Mapping[str, T]) -> dict[str, T]:
    """A participant's fields, without blanks around their names."""
    named = {name.strip(): value for name, value in fields.items()}
    if "" in named:
        raise SalScopeError("A field needs a name, such as age.")
    return named


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class Stimulus:
    name: str
    path: Path
    kind: Kind
    sha256: str
    width_px: int
    height_px: int
    category: str
    split: Split
    fingerprint: "Fingerprint" = field(repr=False)
    layout: "Layout | None" = None  # of a 360° video

    @property
    def is_moving(self) -> bool:
        return KINDS[self.kind].is_moving

    @property
    def is_flat(self) -> bool:
        return KINDS[self.kind].surface == "plane"

    @property
    def is_practice(self) -> bool:
        return self.category.casefold() == PRACTICE

    @cached_property
    def medium(self) -> "Medium":
        """Its pictures. A file that has changed since it joined the study is refused."""
        from ..stimuli.finding import as_stored
        from .integrity import require_unchanged

        require_unchanged(medium := as_stored(self), self.sha256)
        return medium


@dataclass(frozen=True)
class Participant:
    name: str  # a pseudonym
    simulated: bool = False
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """One showing of one stimulus to one participant."""

    id: int
    participant: str
    stimulus: str
    source: str  # the device that recorded it, or the format that it was imported from
    purpose: Purpose
    status: Status
    details: dict[str, Any]
    session_id: int | None = None  # None if it was not recorded by SalScope
    onset_s: float = 0.0  # on the clock of its raw samples


@dataclass(frozen=True)
class Event:
    """Something that happened during a recording."""

    kind: str
    message: str
    participant: str | None = None
    trial_id: int | None = None
    time_s: float | None = None  # since the trial's onset
    at_utc: str = field(default_factory=utc_now, compare=False)
