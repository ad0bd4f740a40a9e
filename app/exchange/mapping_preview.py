"""Trying mappings on the top of a table, quickly enough to follow each of a person's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from ...capture.arrays import Pixels
from ...capture.errors import SalScopeError, listed
from ...capture.geometry.screen import Screen
from ...capture.stimuli.finding import Projection, open_media
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.medium import Medium
from ...capture.study.protocol import Protocol
from ...capture.trace import Trace
from ...model.sheets.encodings import encoded_as
from ...model.sheets.files import first_rows
from .clocks import onset_of
from .dataset import ImportedTrial, tables_in
from .fit_check import FitCheck
from .glance import glance_at, split_header
from .import_picture import picture_of
from .import_summary import ImportSummary
from .mapped import MappedReader
from .mapped_columns import blocks_of
from .mapping import Mapping
from .proposing import Proposal, propose_mapping
from .stimulus_files import key_of, matching_key, stimuli_in

MOST_FILES, MOST_BLOCKS = 8, 2


@dataclass(frozen=True)
class TableTop:
    name: str
    headings: list[str]  # none if it has no header
    rows: list[list[str]]
    columns: list[str]  # as a mapping calls them, with each part of a cell that has several
    stimuli: list[str]
    proposal: Proposal


@dataclass
class Preview:
    summary: ImportSummary = field(default_factory=lambda: ImportSummary("table"))
    traces: dict[str, list[Trace]] = field(default_factory=dict)  # by stimulus
    doubts: list[str] = field(default_factory=list)


@dataclass
class Previewer:
    """Its methods read files, so a window calls them on a thread."""

    sources: Sequence[Path]
    places: Sequence[Path] = ()  # of stimuli
    known: dict[str, Medium] = field(default_factory=dict)  # the study's stimuli
    screen: Screen = field(default_factory=lambda: Protocol().screen)
    projection: Projection | None = None
    fit: Fit | None = None
    encoding: str | None = None
    _opened: dict[tuple[Path, Projection | None], Medium] = field(default_factory=dict)
    _pictures: dict[Medium, Pixels] = field(default_factory=dict)

    def top(self) -> TableTop:
        first = tables_in(self.sources)[0]
        with encoded_as(self.encoding):
            headings, rows = split_header(first_rows(first))
            columns = [each.name for each in glance_at(first)[0]]
            proposal = propose_mapping(first, self._names)
        return TableTop(first.name, headings, rows, columns, self._names, proposal)

    def preview(self, mapping: Mapping) -> Preview:
        """Of the top of the first few files."""
        reader = MappedReader(mapping, self._medium, self._names, self.screen)
        files = tables_in(self.sources)[:MOST_FILES]
        blocks = (b for file in files for b in islice(blocks_of(file, mapping), MOST_BLOCKS))
        with encoded_as(self.encoding):
            trials = list(reader.trials(blocks))
        if not trials:
            raise SalScopeError("There are no rows to read.")
        preview, shown = Preview(), []
        for trial in trials:
            if medium := self._medium(trial.stimulus, trial.projection):
                shown.append((trial, medium))
            preview.summary.add(trial.participant, trial.stimulus, medium, trial.traces)
            preview.traces.setdefault(trial.stimulus, []).extend(trial.traces)
        if unit := reader.extent.doubt():
            preview.doubts.append(f"These angles look like {unit}, not like degrees.")
        if unknown := [name for name in preview.traces if name not in preview.summary.stimuli]:
            preview.doubts.append(f"There is no file for the stimulus {listed(unknown, 3)}.")
        if trials[0].needs_head:
            preview.doubts.append("The study's head will turn this gaze. Here it faces ahead.")
        preview.doubts += _misfits(shown)
        return preview

    def picture(self, medium: Medium) -> Pixels:
        if medium not in self._pictures:
            self._pictures = {medium: picture_of(medium, self.fit)}
        return self._pictures[medium]

    @cached_property
    def _offered(self) -> dict[str, Path]:
        return dict(each for place in self.places for each in stimuli_in(place))

    @cached_property
    def _by_key(self) -> dict[str, Medium | Path]:
        return {key_of(name): each for name, each in (self.known | self._offered).items()}

    @property
    def _names(self) -> list[str]:
        return list(self._offered or self.known)

    def _medium(self, name: str, projection: Projection | None) -> Medium | None:
        found = self._by_key.get(matching_key(name, self._by_key) or "")
        if not isinstance(found, Path):
            return found
        key = found, self.projection or projection
        if key not in self._opened:
            fit = None if key[1] == "flat" else self.fit
            self._opened[key] = open_media([found], key[1], fit)[0]
        return self._opened[key]


def _misfits(trials: list[tuple[ImportedTrial, Medium]]) -> list[str]:
    """What an import would refuse. Here the traces are drawn all the same, as they show why."""
    check = FitCheck()
    try:
        for trial, medium in trials:
            check.add(trial, medium, onset_of(trial, medium))
        check.require_fit()
    except SalScopeError as fault:
        return [str(fault)]
    return []
