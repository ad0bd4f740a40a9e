"""What every format's reader is given, and what it yields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.geometry.screen import Screen
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.medium import Medium
from ...capture.study.protocol import Protocol
from ...capture.study.records import Status
from ...capture.trace import Trace
from .mapping import Mapping


@dataclass(frozen=True)
class Request:
    sources: Sequence[Path]
    stimuli: dict[str, Medium] = field(default_factory=dict)  # those at hand, by name
    kind: Kind = "panorama"
    is_ours: bool = False  # an export of SalScope's, whose manifest says what its labels mean
    mapping: Mapping | None = None
    screen: Screen = field(default_factory=lambda: Protocol().screen)  # the study's
    screen_px: tuple[int, int] | None = None  # of the one that the clips were shown on

    def files(self, *suffixes: str) -> list[Path]:
        """The sources that are files, and those of these kinds under the ones that are folders."""
        found = []
        for source in self.sources:
            files = list(files_under(source, suffixes)) if source.is_dir() else [source]
            if not files:
                raise SalScopeError(f"{source} holds no {' or '.join(suffixes)} files.")
            found += sorted(files, key=lambda file: (file.parent, len(file.name), file.name))
        return list(dict.fromkeys(found))


@dataclass(frozen=True)
class ImportedTrial:
    stimulus: str
    traces: list[Trace]  # of one participant, one for each signal
    origin: str  # where it stands in the source, for messages
    label: str = ""  # the source's own name for the trial
    simulated: bool = False
    status: Status = "complete"
    poses: Array | None = None

    @property
    def participant(self) -> str:
        return self.traces[0].participant


def files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Without hidden files, the lock files of office programs, and read-me files."""
    for path in folder.rglob("*"):
        parts = [part.lower() for part in path.relative_to(folder).parts]
        is_hidden = any(part.startswith((".", "~$")) for part in parts)
        is_aside = is_hidden or path.stem.lower() in ("readme", "license", "licence")
        if parts[-1].endswith(suffixes) and not is_aside and path.is_file():
            yield path
