"""A sheet of participants or of stimuli: a row for each, with a column for each field."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import ClassVar

from ...capture.errors import SalScopeError, explained, listed
from ...capture.study.factors import stimulus_fields
from ...capture.study.field_tables import Changes
from ...capture.study.records import require_usable_id
from ...capture.study.store import Study
from .files import Header, plain_name
from .reading import FORMULA_GUARD, MISSING, read_table, tidy
from .text import Found, NumberedRows

# Headings of the column that says whose row it is, the likeliest first.
PARTICIPANT = ("participant", "participant_id", "subject", "subject_id", "id", "pid", "code")
STIMULUS = ("stimulus", "file", "filename", "file_name", "image", "video", "name", "id")
SUMMARIES = ("total", "sum", "mean", "average")
KEY = "the ID"
NO_VALUE = {*MISSING} - {"none"}  # which is an answer, as in glasses=none


@dataclass(frozen=True)
class _EveryColumn(Header):
    """The header is the first row that has one of `required`."""

    separators: ClassVar[str] = "\t;|,"  # a space would find a header in a title

    def find(self, path: Path, rows: NumberedRows) -> Found:
        for number, cells in rows:
            plain = [plain_name(cell) for cell in cells]
            if key := next((name for name in self.required if name in plain), None):
                names = [self.spelling(cell) for cell in cells]
                if twice := sorted({name for name in names if name and names.count(name) > 1}):
                    raise SalScopeError(f"{path} has more than one column {listed(twice)}.")
                names[plain.index(key)] = KEY
                return Found(number + 1, len(cells), {n: at for at, n in enumerate(names) if n})
        raise SalScopeError(
            f"{path} has no column that says whose row it is. "
            f"Name one of them {' or '.join(self.required[:2])}."
        )


def read_participants(study: Study, sheet: str | PathLike[str], id_column: str = "") -> Changes:
    """What `edit_participants` takes. IDs and headings match known ones in any letter case."""
    people = study.participants()
    known = {each.name.casefold(): each.name for each in people}

    def identify(text: str) -> str:
        require_usable_id(text, ())
        if plain_name(text) in SUMMARIES and text.casefold() not in known:
            raise SalScopeError(f"“{text}” is a summary, and no participant. Delete that row.")
        return known.setdefault(text.casefold(), text)

    fields = [*(name for each in people for name in each.fields), *study.experiment.between]
    return _read(Path(sheet), [id_column] if id_column else PARTICIPANT, identify, fields)


def read_stimulus_fields(study: Study, sheet: str | PathLike[str], id_column: str = "") -> Changes:
    """What `edit_stimuli` takes. A row gives a stimulus's name, or its file's."""
    stated = stimulus_fields(study)
    known = {tidy(name).casefold(): name for name in stated}

    def identify(text: str) -> str:
        for name in (text, PureWindowsPath(text).stem):  # which splits at either slash
            if name.casefold() in known:
                return known[name.casefold()]
        raise SalScopeError(f"The study has no stimulus {text}.")

    fields = [*(name for own in stated.values() for name in own), *study.experiment.names_used()]
    return _read(Path(sheet), [id_column] if id_column else STIMULUS, identify, fields)


def _read(
    path: Path, keys: Sequence[str], identify: Callable[[str], str], fields: Iterable[str]
) -> Changes:
    """An empty cell changes nothing. A new field's name is in lower case."""
    known = {name.casefold(): name for name in fields}

    def spelling(heading: str) -> str:
        name = FORMULA_GUARD.sub("", tidy(heading))
        return known.get(name.casefold(), name.lower())

    table = read_table(path, _EveryColumn([*map(plain_name, keys)], spelling=spelling))
    columns = {name: table.texts(name) for name in table.columns if name != KEY}
    codes, ids = table.labels(KEY)
    rows: dict[str, dict[str, str]] = {}
    for row, code in enumerate(codes):
        with explained(table.origin(row), SalScopeError):
            if (name := identify(ids[code])) in rows:
                raise SalScopeError(f"{name} has a row already.")
        cells = {field: column[row] for field, column in columns.items()}
        rows[name] = {k: value for k, value in cells.items() if value.casefold() not in NO_VALUE}
    return rows
