"""What every format's reader is given, and what it yields."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import Screen
from ...capture.stimuli.finding import Projection
from ...capture.study.records import Status, natural_key
from ...capture.trace import Trace
from ...model.sheets.files import SUFFIXES
from ...model.sheets.records import JSON_SUFFIXES
from .mapping import Mapping
from .stimulus_files import StimulusFiles

HeadOrEye = Literal["head", "eye"]

ASIDE = ("readme", "license", "licence")  # files that are no recordings
PREFIX_ADVICE = "If they are other people, set their IDs apart with a prefix: --prefix lab2-"


@dataclass(frozen=True)
class Request:
    sources: Sequence[Path]
    stimuli: StimulusFiles
    screen: Screen  # the study's
    is_ours: bool = False  # an export of SalScope's, whose manifest says what its labels mean
    mapping: Mapping | None = None
    screen_px: tuple[int, int] | None = None  # of the one that flat stimuli were shown on
    signal: HeadOrEye | None = None  # of a table's rows that do not say
    format: str = "table"

    def files(self, *suffixes: str) -> list[Path]:
        return files_in(self.sources, *suffixes)


@dataclass(frozen=True)
class ImportedTrial:
    """Its times are the source's own. Only `clocks` says where on them it starts."""

    stimulus: str
    traces: list[Trace]  # of one participant, one for each signal
    origin: str  # where it stands in the source, for messages
    label: str = ""  # the source's own name for the trial
    projection: Projection = "equirectangular"  # what its positions are on
    onset_s: float | None = None  # if the source states it
    is_on_running_clock: bool = False  # if the source is known to have one
    is_in_turn: bool = False  # no two of its participant's trials share a time
    simulated: bool = False
    status: Status = "complete"
    channels: dict[str, Array | None] = field(default_factory=dict)  # beside the traces
    fields: dict[str, str] = field(default_factory=dict)  # of the participant
    has_stock_id: bool = False  # one that the source's program gives out anew in each project
    needs_head: bool = False  # its gaze is in the frame of a head that the study has

    @property
    def participant(self) -> str:
        return self.traces[0].participant


def files_in(sources: Sequence[Path], *suffixes: str) -> list[Path]:
    """The sources that are files, and those of these kinds under the ones that are folders."""
    found = []
    for source in sources:
        files = list(_files_under(source, suffixes)) if source.is_dir() else [source]
        if not files:
            raise SalScopeError(f"{source} holds no {' or '.join(suffixes)} files.")
        found += sorted(files, key=lambda file: (natural_key(str(file.with_suffix(""))), file))
    return list(dict.fromkeys(found))


def tables_in(sources: Sequence[Path]) -> list[Path]:
    """A folder's JSON files count if it has no other tables, unless they are mappings."""
    found = files_in(sources, *SUFFIXES, *JSON_SUFFIXES)
    tables = [f for f in found if f in sources or f.suffix.lower() not in JSON_SUFFIXES]
    return tables or [f for f in found if b'"time_column"' not in f.read_bytes()] or found


def require_one_folder_each(paths: Iterable[Path], participant_of: Callable[[Path], str]) -> None:
    """Where a name is all that identifies a participant, it holds only within its folder."""
    folders: dict[str, Path] = {}
    for path in paths:
        name, folder = participant_of(path), path.resolve().parent
        if (other := folders.setdefault(name, folder)) != folder:
            raise SalScopeError(
                f"Both {other} and {folder} have a participant {name}. Import one folder at a "
                f"time. {PREFIX_ADVICE}"
            )


def _files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Without hidden files, the lock files of office programs, and read-me files."""
    for path in folder.rglob("*"):
        parts = [part.lower() for part in path.relative_to(folder).parts]
        is_hidden = any(part.startswith((".", "~$")) for part in parts)
        is_aside = is_hidden or path.stem.lower() in ASIDE
        if parts[-1].endswith(suffixes) and not is_aside and path.is_file():
            yield path
