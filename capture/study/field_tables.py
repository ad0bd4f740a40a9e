"""The participants' and the stimuli's fields, changed many at a time.

Each change is kept whole or not at all, and returns the change that takes it back.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from ..errors import SalScopeError, listed
from .annotations import annotate, annotations
from .designs import announcing_new_version
from .factors import StimulusFields
from .records import Participant, named_fields, require_usable_id
from .sessions import sessions
from .store import Study
from .withdrawn import Withdrawn

Fields = Mapping[str, str]  # an empty value removes a field
Changes = Mapping[str, Fields | None]  # by ID or name


def edit_participants(study: Study, changes: Changes) -> Changes:
    """A new ID adds a participant. None removes one who has not been recorded."""
    back: dict[str, Fields | None] = {}
    with study.transaction():
        known = {each.name: each.fields for each in study.participants()}
        groups = {each.participant: each.group for each in sessions(study) if not each.pilot}
        folded = {name.casefold(): name for name in known}
        for name, fields in changes.items():
            if fields is None:
                _remove(study, name)
                back[name] = known[name]
                continue
            if name not in known:
                require_usable_id(name, [folded.setdefault(name.casefold(), name)])
                study.add_participant(Participant(name))
                back[name] = None
            if new := _differing(known.get(name, {}), fields):
                _require_same_group(name, groups.get(name, {}), new)
                study.set_fields(name, {field: value or None for field, value in new.items()})
                back.setdefault(name, {field: known.get(name, {}).get(field, "") for field in new})
    return back


def edit_stimuli(study: Study, changes: Changes) -> Changes:
    """Their fields alone."""
    back, rows = {}, []
    with study.transaction(), announcing_new_version(study):
        stored = {each.stimulus: each for each in annotations(study, StimulusFields)}
        for name, fields in changes.items():
            row = stored.get(name) or StimulusFields(stimulus=name, fields={})
            row.check_against(study)
            if new := _differing(row.fields, fields or {}):
                back[name] = {field: row.fields.get(field, "") for field in new}
                rows.append(row.changed(fields={k: v for k, v in (row.fields | new).items() if v}))
        annotate(study, rows)
    return back


def free_ids(study: Study, letter: str = "P") -> Iterator[str]:
    """P01, P02 and so on, without those that are taken or withdrawn."""
    taken, withdrawn = {each.name.upper() for each in study.participants()}, Withdrawn(study)
    names = (f"{letter}{number:02}" for number in count(1))
    return (name for name in names if name not in taken and not withdrawn.knows(name))


def waiting_participants(study: Study) -> list[str]:
    """Those who are listed and have not been recorded."""
    rows = study.query(
        "SELECT name FROM participants WHERE NOT simulated AND name NOT IN (SELECT participant "
        "FROM sessions UNION SELECT participant FROM trials) ORDER BY rowid"
    )
    return [name for (name,) in rows]


def parse_fields(texts: Iterable[str]) -> dict[str, str]:
    """Each is written as NAME=VALUE."""
    fields = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise SalScopeError(f"{text!r} is no field: write NAME=VALUE, such as age=24.")
        fields[name.strip()] = value.strip()
    return fields


def _differing(stored: Fields, wanted: Fields) -> dict[str, str]:
    given = {name: value.strip() for name, value in named_fields(wanted).items()}
    return {name: value for name, value in given.items() if value != stored.get(name, "")}


def _require_same_group(name: str, group: Fields, new: Fields) -> None:
    left = [f"{k}={v}" for k, v in group.items() if new.get(k, v).casefold() != v.casefold()]
    if left:
        raise SalScopeError(f"{name} has begun with {listed(left)}, and keeps it.")


def _remove(study: Study, name: str) -> None:
    study.require_participant(name)
    for table in ("sessions", "trials", "events"):
        if study.query(f"SELECT 1 FROM {table} WHERE participant = ? LIMIT 1", name):
            raise SalScopeError(f"{name} has been recorded. To erase their data, withdraw them.")
    study.query("DELETE FROM participants WHERE name = ?", name)
