"""Taking recordings made elsewhere into a study: all of them, or nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from ...capture.errors import SalScopeError, listed
from ...capture.folders import is_vacant
from ...capture.reporting import report
from ...capture.stimuli.finding import Projection
from ...capture.stimuli.layout import Fit
from ...capture.study.imports import importing
from ...capture.study.store import Study
from ...capture.study.withdrawn import Withdrawn
from ...model.sheets.encodings import encoded_as
from ...model.sheets.reading import stream_table
from . import mapped
from .dataset import HeadOrEye, Request
from .formats import OF_SCREENS, READERS, format_module
from .import_summary import ImportSummary
from .manifest import Manifest, export_folder_of
from .mapping import Mapping
from .recognising import OTHER_TABLE, likely_format
from .record_import import RecordImporter
from .screen_gaze import parse_screen_px
from .stimulus_files import StimulusFiles, key_of, stimuli_in
from .table.reading import HEADER as PLAIN_HEADER
from .traces import LONGEST_TRIAL_S
from .trial_import import TrialImporter

BATCH_TRIALS = 16  # read, then stored: each step's code stays in the processor's cache

Place = str | PathLike[str]


def import_dataset(folder: Place, *sources: Place, **options: Any) -> int:
    """Import into the study at `folder`, making it if need be. Returns how many trials were new.

    `format` is told from the first source, unless it is given. `mapping` reads a table with other
    columns. `stimuli` is their folder. `prefix` goes before every participant's ID, and before the
    name of a stimulus that the study has another one of. `skip_unknown` leaves out the stimuli
    that have no file. `projection` and `fit` are for files whose metadata does not tell.
    `screen_px`, such as 1920x1080, is for an eye tracker's export that does not state its screen.
    `signal` is what a table's rows on the sphere hold, unless they say. `encoding` is for text
    that is not UTF-8, UTF-16 or Windows-1252.

    Before anything is kept, the event `understood` reports the import's summary as `text`.
    """
    return _import(Path(folder), sources, is_kept=True, **options).new_trials


def inspect_import(folder: Place | None, *sources: Place, **options: Any) -> ImportSummary:
    """What `import_dataset` would understand, or refuse. Nothing is stored, and no study made."""
    with TemporaryDirectory() as scratch:
        has_study = folder is not None and not is_vacant(Path(folder))
        place = Path(str(folder)) if has_study else Path(scratch, "study")
        return _import(place, sources, is_kept=False, **options)


class _NotKeptError(Exception):
    """Rolls a transaction back."""


def _import(
    folder: Path,
    sources: Sequence[Place],
    *,
    is_kept: bool,
    format: str | None = None,
    stimuli: Place | None = None,
    mapping: Mapping | Place | None = None,
    prefix: str = "",
    skip_unknown: bool = False,
    fit: Fit | None = None,
    screen_px: str | None = None,
    projection: Projection | None = None,
    signal: HeadOrEye | None = None,
    encoding: str | None = None,
) -> ImportSummary:
    with encoded_as(encoding):
        format = format or ("table" if mapping or not sources else _format_of(Path(sources[0])))
    format_module(format, READERS)
    if mapping and format != "table":
        raise SalScopeError(f"A mapping is for the format table. {format} has axes of its own.")
    if set(prefix) & set('/\\:*?"<>|'):
        raise SalScopeError(f"The prefix {prefix} has a character that no file name may have.")
    if not sources:
        raise SalScopeError("Name a file or a folder to import.")
    for path in map(Path, (*sources, *filter(None, [stimuli]))):
        if not path.exists():
            raise SalScopeError(f"{path} does not exist.")
    if mapping is not None and not isinstance(mapping, Mapping):
        mapping = Mapping.load(mapping)
    if screen_px and format not in OF_SCREENS:
        raise SalScopeError(
            "A screen's resolution is for the formats gazepoint, tobii and eyelink."
        )
    if signal not in (None, "head", "eye") or (signal and format != "table"):
        raise SalScopeError("A signal is head or eye, and is for the format table.")
    if mapping and signal:
        mapping = mapping.changed(signal=signal)
    job = _Import(
        format,
        Path(stimuli) if stimuli else None,
        mapping,
        prefix,
        skip_unknown,
        fit,
        projection,
        parse_screen_px(screen_px) if screen_px else None,
        signal,
        is_kept,
    )
    by_home = defaultdict(list)  # the folder of a study or an export; None for any other source
    for source in dict.fromkeys(map(Path, sources)):
        home = source if format == "study" else None if mapping else export_folder_of(source)
        by_home[home].append(source)
    summary = ImportSummary(format)
    with (
        suppress(_NotKeptError),
        encoded_as(encoding),
        _open_for_writing(folder) as study,
        importing(study, format, prefix) as import_id,
    ):
        for home, paths in by_home.items():
            job.run(study, import_id, paths, home, summary)
        if not is_kept:
            raise _NotKeptError
        report("understood", text=str(summary))
    return summary


def _format_of(source: Path) -> str:
    name = likely_format(source)
    if name == OTHER_TABLE:
        try:
            next(stream_table(source, PLAIN_HEADER), None)
        except SalScopeError as fault:
            advice = "Other columns need a --mapping, which --propose-mapping FILE drafts."
            raise SalScopeError(f"{fault} {advice}") from fault
    return name if name and name in READERS else "table"


@contextmanager
def _open_for_writing(folder: Path) -> Iterator[Study]:
    if is_vacant(folder):
        with Study.creating(folder) as study:
            yield study
        return
    with Study(folder) as study:
        if study.is_being_recorded():
            raise SalScopeError(f"{folder} is being recorded. Import once that has ended.")
        with study.transaction():
            yield study


@dataclass(frozen=True)
class _Import:
    format: str
    stimuli: Path | None
    mapping: Mapping | None
    prefix: str
    skip_unknown: bool
    fit: Fit | None
    projection: Projection | None
    screen_px: tuple[int, int] | None
    signal: HeadOrEye | None
    is_kept: bool

    def run(
        self,
        study: Study,
        import_id: int,
        sources: list[Path],
        home: Path | None,
        summary: ImportSummary,
    ) -> None:
        is_merge, is_new = self.format == "study", not study.stimuli()
        reader = mapped if self.mapping else format_module(self.format, READERS)
        manifest: Manifest | None = None
        if home:
            manifest = reader.describe(home) if is_merge else self._manifest_in(home)
        with TemporaryDirectory() as scratch:
            files = StimulusFiles(
                study,
                Path(scratch),
                self.prefix,
                self.fit,
                self.projection,
                getattr(reader, "prepare_image", None),
                manifest.stimuli if manifest else (),
            )
            for name, path in self._on_offer(sources, home, manifest):
                files.offer(name, path)
            screen = study.protocol.screen
            request = Request(
                sources,
                files,
                screen,
                bool(home),
                self.mapping,
                self.screen_px,
                self.signal,
                self.format,
            )
            importer, trials = (
                TrialImporter(files, manifest, summary, import_id),
                reader.read(request),
            )
            while batch := list(islice(trials, BATCH_TRIALS)):
                for trial in batch:
                    importer.add(trial)
            self._require_trials(importer, files, sources, bool(manifest))
            importer.finish()
            summary.new_trials += importer.count
            if not self.is_kept:
                return
            if is_new:
                _take_settings(study, manifest, importer.still_lengths_s)
            if manifest:
                _claim_unseen(files, manifest)
            files.add_to_study()
        if manifest:
            people = self._people(study, manifest, importer)
            RecordImporter(study, manifest, people, files.claimed, importer.trial_ids).add_all()
        if home and is_merge:
            self._learn_withdrawals(study, home)

    def _manifest_in(self, home: Path) -> Manifest:
        manifest = Manifest.load(home)
        if manifest.read_as not in READERS:
            raise SalScopeError(f"{home} holds only {manifest.format}, and no samples to import.")
        if manifest.read_as != self.format:
            raise SalScopeError(
                f"{home} was exported as {manifest.format}. Give --format {manifest.read_as}."
            )
        return manifest

    def _on_offer(
        self, sources: list[Path], home: Path | None, manifest: Manifest | None
    ) -> list[tuple[str, Path]]:
        # An export's own files go by their stimuli's names, whatever they are called.
        exported = {}
        if home and manifest:
            paths = {(home / e.file).resolve(): e.name for e in manifest.stimuli if e.file}
            inside = home.resolve()
            exported = {p: n for p, n in paths.items() if p.is_relative_to(inside) and p.exists()}
        if self.stimuli:
            if not (found := stimuli_in(self.stimuli)):
                raise SalScopeError(
                    f"{self.stimuli} holds no JPEG, PNG, TIFF or WebP images, and no videos."
                )
            found = [(exported.get(path, name), path) for name, path in found]
            given = {key_of(name) for name, _ in found}
            return found + [(n, path) for path, n in exported.items() if key_of(n) not in given]
        if manifest:
            return [(name, path) for path, name in exported.items()]
        return [each for path in sources if path.is_dir() for each in stimuli_in(path)]

    def _require_trials(
        self, importer: TrialImporter, files: StimulusFiles, sources: list[Path], is_ours: bool
    ) -> None:
        unknown = importer.unknown
        if unknown and self.skip_unknown and files.claimed:
            report("message", text=f"Left out for want of a file: {listed(unknown, 30)}.")
        elif unknown:
            names = listed((f"{name} ({origin})" for name, origin in unknown.items()), 5)
            advice = ", or leave these out: --skip-unknown" if files.names else ""
            raise SalScopeError(
                f"There is no file for the stimulus {names}. "
                f"Give the folder of the stimuli: --stimuli{advice}."
            )
        if self.format == "study" or importer.left_out:
            return
        if not files.claimed:
            raise SalScopeError(f"There are no samples in {listed(sources)}.")
        if not (is_ours or importer.has_positions):
            raise SalScopeError(f"No row of {listed(sources)} has a whole position.")

    def _people(self, study: Study, manifest: Manifest, importer: TrialImporter) -> dict[str, str]:
        """The study's ID for each of the manifest's participants who has a trial in both."""
        names = {each.participant for each in manifest.trials if each.id in importer.trial_ids}
        if self.format == "study":  # also those who have not got as far as a trial
            idle = manifest.people.keys() - {each.participant for each in manifest.trials}
            taken, withdrawn = {each.name for each in study.participants()}, Withdrawn(study)
            for name in sorted(idle):
                person = replace(manifest.people[name], name=self.prefix + name)
                is_barred = withdrawn.has_id(name) or withdrawn.has_id(person.name)
                if not is_barred and person.name not in taken:
                    study.add_participant(person)
                    names.add(name)
        return {name: self.prefix + name for name in names}

    def _learn_withdrawals(self, study: Study, other: Path) -> None:
        with Study(other) as source:
            names = Withdrawn(study).learn_from(source, shares_ids=not self.prefix)
        if names:
            text = f"{listed(names)} has withdrawn from {other}, but this study has that ID."
            report("message", text=f"{text} If it is the same person, withdraw them here too.")


def _take_settings(study: Study, manifest: Manifest | None, still_lengths_s: list[float]) -> None:
    if manifest:
        study.save_settings(manifest.protocol)
        study.save_settings(manifest.analysis)
    elif still_lengths_s:
        seconds = min(max(round(median(still_lengths_s)), 1), LONGEST_TRIAL_S)
        study.save_settings(study.protocol.changed(seconds=seconds))


def _claim_unseen(files: StimulusFiles, manifest: Manifest) -> None:
    """A design's stimuli that nobody has seen yet."""
    seen = {each.stimulus for each in manifest.trials}
    for each in manifest.stimuli:
        if each.name not in seen:
            files.claim(each.name)
