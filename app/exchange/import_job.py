"""One import's work: offering stimuli, storing trials, and adding what a manifest knows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.finding import Projection
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.picture import FORMATS
from ...capture.study.store import Study
from ...capture.study.withdrawn import Withdrawn
from . import mapped
from .dataset import HeadOrEye, Request
from .formats import READERS, format_module
from .import_summary import ImportSummary
from .manifest import Manifest
from .mapping import Mapping
from .record_import import RecordImporter
from .stimulus_files import StimulusFiles, key_of, stimuli_in
from .traces import LONGEST_TRIAL_S
from .trial_import import TrialImporter

BATCH_TRIALS = 16  # read, then stored: each step's code stays in the processor's cache


@dataclass(frozen=True)
class ImportJob:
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
        with TemporaryDirectory() as scratch, _spare_thread() as checker:
            files = StimulusFiles(
                study,
                Path(scratch),
                self.prefix,
                self.fit,
                self.projection,
                getattr(reader, "prepare_image", None),
                manifest.stimuli if manifest else (),
                checker if self.is_kept else None,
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
                if summary.examples and summary.picture is None:
                    summary.picture = files.picture(summary.stimuli[summary.example_stimulus])
                return
            if is_new:
                _take_settings(study, manifest, importer.still_lengths_s)
            if manifest:
                _claim_unseen(files, manifest)
            checker.shutdown(cancel_futures=True)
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
                raise SalScopeError(f"{self.stimuli} holds no {FORMATS} images, and no videos.")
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


@contextmanager
def _spare_thread() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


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
