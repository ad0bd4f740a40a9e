"""Sittings of participants, what they answered, and the versions of the design that they ran on."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from ..experiment.experiment import Experiment, free_viewing
from .ledger import Ledger
from .protocol import Protocol
from .records import utc_now


@dataclass(frozen=True)
class Design:
    protocol: Protocol
    days: list[list[str]]  # the stimuli of each; empty where that is not known
    experiment: Experiment = field(default_factory=free_viewing)
    fields: dict[str, dict[str, str]] = field(default_factory=dict)  # of stimuli, that it uses


@dataclass(frozen=True)
class Rig:
    device: str
    model: str = ""
    screen_cm: tuple[float, float, float] | None = None  # width, height and distance


@dataclass(frozen=True)
class Session:
    id: int
    participant: str
    rig: Rig
    design: Design
    started_utc: str
    pilot: bool = False
    group: dict[str, str] = field(default_factory=dict)  # their level of each factor


@dataclass(frozen=True)
class Response:
    session_id: int
    question: str
    value: str | None  # None if it was passed over
    block: int | None = None  # from 1
    trial_id: int | None = None  # the one that it follows
    response_time_s: float | None = None
    # Or PT12.5S, from its session's start, if it was imported without dates
    at_utc: str = field(default_factory=utc_now, compare=False)


_adapter = cache(TypeAdapter)  # each takes 10 ms to make
# A design is fixed by its first real trial of a person, and not by a pilot or a rehearsal.
_IN_EARNEST = (
    "EXISTS (SELECT 1 FROM trials WHERE session_id = sessions.id AND purpose = 'real' "
    "AND source != 'simulated')"
)


def start_session(
    study: Ledger,
    participant: str,
    rig: Rig,
    design: Design,
    started_utc: str | None = None,
    *,
    pilot: bool = False,
    group: Mapping[str, str] | None = None,
) -> int:
    return study.insert(
        "sessions",
        participant=participant,
        rig=_adapter(Rig).dump_json(rig).decode(),
        design=_adapter(Design).dump_json(design).decode(),
        started_utc=utc_now() if started_utc is None else started_utc,
        pilot=pilot,
        levels=json.dumps(group or {}),
    )


def sessions(study: Ledger, participant: str | None = None) -> list[Session]:
    rows = study.query(
        "SELECT id, participant, rig, design, started_utc, pilot, levels FROM sessions "
        "WHERE participant = ifnull(?, participant) ORDER BY id",
        participant,
    )
    rig_in, design_in = _adapter(Rig).validate_json, cache(_adapter(Design).validate_json)
    return [
        Session(id_, who, rig_in(rig), design_in(design), started, bool(pilot), json.loads(levels))
        for id_, who, rig, design, started, pilot, levels in rows
    ]


def design_versions(study: Ledger, participant: str | None = None) -> list[Design]:
    """Those that people were recorded on, or that one was. The first is version 1."""
    rows = study.query(
        f"SELECT design FROM sessions WHERE {_IN_EARNEST} AND participant = ifnull(?, participant) "
        "GROUP BY design ORDER BY min(id)",
        participant,
    )
    designs = [_adapter(Design).validate_json(text) for (text,) in rows]
    return [each for place, each in enumerate(designs) if each not in designs[:place]]


def add_steps(study: Ledger, session_id: int, steps: Sequence[tuple[str, dict[str, Any]]]) -> None:
    """Each is its kind and its details."""
    for number, (kind, details) in enumerate(steps, 1):
        study.insert(
            "steps", session_id=session_id, number=number, kind=kind, details=json.dumps(details)
        )


def steps_of(study: Ledger, session_id: int) -> list[tuple[str, dict[str, Any]]]:
    select = "SELECT kind, details FROM steps WHERE session_id = ? ORDER BY number"
    return [(kind, json.loads(details)) for kind, details in study.query(select, session_id)]


def add_response(study: Ledger, response: Response) -> None:
    study.insert("responses", **vars(response))


def responses(study: Ledger, participant: str | None = None) -> list[Response]:
    select = (
        f"SELECT {', '.join(Response.__dataclass_fields__)} FROM responses WHERE session_id IN "
        "(SELECT id FROM sessions WHERE participant = ifnull(?, participant)) ORDER BY id"
    )
    return [Response(*row) for row in study.query(select, participant)]
