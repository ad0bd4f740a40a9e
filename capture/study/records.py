"""What a study holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..errors import SalScopeError

if TYPE_CHECKING:  # they load NumPy
    from ..stimuli.fingerprint import Fingerprint
    from ..stimuli.kinds import Kind

Split = Literal["train", "test"]
Status = Literal["running", "complete", "interrupted", "skipped", "redone"]
Purpose = Literal["real", "practice", "pilot"]


def natural_key(name: str) -> str:
    """Sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def named_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """A participant's fields, without blanks around their names."""
    named = {name.strip(): value for name, value in fields.items()}
    if "" in named:
        raise SalScopeError("A participant's field needs a name, such as age.")
    return named


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class Stimulus:
    name: str
    path: Path
    kind: "Kind"
    sha256: str
    width_px: int
    height_px: int
    category: str
    split: Split
    fingerprint: "Fingerprint" = field(repr=False)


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


@dataclass(frozen=True)
class Event:
    """Something that happened during a recording."""

    kind: str
    message: str
    participant: str | None = None
    trial_id: int | None = None
    time_s: float | None = None  # since the trial's onset
    at_utc: str = field(default_factory=utc_now, compare=False)
