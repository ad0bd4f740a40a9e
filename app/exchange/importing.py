"""Taking recordings made elsewhere into a study: all of them, or nothing."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ...capture.errors import SalScopeError, listed
from ...capture.folders import is_vacant
from ...capture.reporting import report
from ...capture.stimuli.finding import medium_at
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.medium import Medium
from ...capture.study.store import Study
from . import mapped, table
from .dataset import Request
from .formats import OF_CLIPS, READERS, format_module
from .images import StimulusFiles, media_in
from .intake import Intake
from .manifest import Manifest, export_folder_of
from .mapping import Mapping
from .screen_gaze import parse_screen_px
from .traces import LONGEST_TRIAL_S

BATCH_TRIALS = 16  # read, then stored: each step's code stays in the processor's cache

Place = str | PathLike[str]


def import_dataset(
    folder: Place,
    *sources: Place,
    format: str = "table",
    stimuli: Place | None = None,
    mapping: Mapping | Place | None = None,
    prefix: str = "",
    skip_unknown: bool = False,
    fit: Fit | None = None,
    screen_px: str | None = None,
) -> int:
    """Import into the study at `folder`, making it if need be. Returns how many trials were new.

    `mapping` reads a table with other columns. `prefix` goes before every participant's ID, and
    before the name of an image that the study has another one of. `skip_unknown` leaves out the
    stimuli that have no image. `fit` is for images that are not 2:1. `screen_px`, such as
    1920x1080, is for an eye tracker's export that does not state its screen.
    """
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
    if screen_px and format not in OF_CLIPS:
        raise SalScopeError("A screen's resolution is for the formats gazepoint and tobii.")
    size_px = parse_screen_px(screen_px) if screen_px else None
    job = _Import(
        format, Path(stimuli) if stimuli else None, mapping, prefix, skip_unknown, fit, size_px
    )
    by_home = defaultdict(list)  # the folder of a study or an export; None for any other source
    for source in dict.fromkeys(map(Path, sources)):
        home = source if format == "study" else None if mapping else export_folder_of(source)
        by_home[home].append(source)
    with _open_for_writing(Path(folder)) as study:
        return sum(job.run(study, paths, home) for home, paths in by_home.items())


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
    screen_px: tuple[int, int] | None

    def run(self, study: Study, sources: list[Path], home: Path | None) -> int:
        is_merge, is_new = self.format == "study", not study.stimuli()
        reader = mapped if self.mapping else format_module(self.format, READERS)
        manifest: Manifest | None = None
        if home:
            manifest = reader.describe(home) if is_merge else self._manifest_in(home)
        kind = manifest.kind if manifest else self._kind_of(sources)
        if not is_new and (kind := kind or study.kind) != study.kind:
            raise SalScopeError(
                f"{listed(sources)} holds positions on {kind}s, but the stimuli are {study.kind}s."
            )
        with TemporaryDirectory() as scratch:
            prepare = getattr(reader, "prepare_image", None)
            files = StimulusFiles(study, Path(scratch), self.prefix, self.fit, prepare)
            for name, medium in self._on_offer(sources, kind, home, manifest):
                files.offer(name, medium)
            request = self._request(study, sources, files, kind, bool(home))
            intake = Intake(study, files, request.kind, manifest, self.format, self.prefix)
            trials = iter(reader.read(request))
            while batch := list(islice(trials, BATCH_TRIALS)):
                for trial in batch:
                    intake.take(trial)
            if manifest and is_merge:  # also those that nobody has seen yet
                for each in manifest.stimuli:
                    files.name_for(each.name)
            elif not (intake.has_stimuli or intake.unknown):
                raise SalScopeError(f"There are no samples in {listed(sources)}.")
            self._check_unknown(intake, bool(request.stimuli))
            if not (manifest or intake.has_positions):
                raise SalScopeError(f"No row of {listed(sources)} has a whole position.")
            if is_new and manifest:
                study.save_settings(manifest.protocol)
                study.save_settings(manifest.analysis)
            elif is_new and intake.durations_s and request.kind == "panorama":
                seconds = min(max(round(median(intake.durations_s)), 1), LONGEST_TRIAL_S)
                study.save_settings(study.protocol.changed(seconds=seconds))
            intake.finish(namesakes_clash=is_merge)
        return len(intake.durations_s)

    def _manifest_in(self, home: Path) -> Manifest:
        manifest = Manifest.load(home)
        if manifest.read_as not in READERS:
            raise SalScopeError(f"{home} holds only {manifest.format}, and no samples to import.")
        if manifest.read_as != self.format:
            raise SalScopeError(
                f"{home} was exported as {manifest.format}. Give --format {manifest.read_as}."
            )
        return manifest

    def _kind_of(self, sources: list[Path]) -> Kind | None:
        """None if only the stimuli can tell."""
        if self.format == "table" and not self.mapping:
            return table.kind_of(sources)
        return "clip" if self.format in OF_CLIPS else "panorama"

    def _request(
        self,
        study: Study,
        sources: list[Path],
        files: StimulusFiles,
        kind: Kind | None,
        is_ours: bool,
    ) -> Request:
        clips = {s.name: medium_at(s.path, s.kind) for s in study.stimuli() if s.kind == "clip"}
        media = clips | files.at_hand()
        if kind is None:
            kind = next(iter(media.values())).kind if media else "panorama"
        screen = study.protocol.screen
        return Request(sources, media, kind, is_ours, self.mapping, screen, self.screen_px)

    def _on_offer(
        self, sources: list[Path], kind: Kind | None, home: Path | None, manifest: Manifest | None
    ) -> Iterator[tuple[str, Medium]]:
        # An export's own images go by their stimuli's names, whatever their files are called.
        exported = {}
        if home and manifest:
            paths = {(home / e.file).resolve(): e.name for e in manifest.stimuli if e.file}
            inside = home.resolve()
            exported = {p: n for p, n in paths.items() if p.is_relative_to(inside) and p.exists()}
        if self.stimuli:
            if not (found := media_in(self.stimuli, kind)):
                wanted = {"panorama": "JPEG, PNG, TIFF or WebP images", "clip": "clips"}
                what = wanted[kind] if kind else "images or clips"
                raise SalScopeError(f"{self.stimuli} holds no {what}.")
        elif manifest:
            found = [medium_at(path, manifest.kind) for path in exported]
        else:
            found = [each for path in sources if path.is_dir() for each in media_in(path, kind)]
        return ((exported.get(each.path.resolve(), each.name), each) for each in found)

    def _check_unknown(self, intake: Intake, has_images: bool) -> None:
        if not intake.unknown:
            return
        names = listed((f"{name} ({origin})" for name, origin in intake.unknown.items()), 5)
        if self.skip_unknown and intake.has_stimuli:
            report("message", text=f"Left out for want of a file: {listed(intake.unknown, 30)}.")
            return
        advice = ", or leave these out: --skip-unknown" if has_images else ""
        raise SalScopeError(
            f"There is no file for the stimulus {names}. "
            f"Give the folder of the stimuli: --stimuli{advice}."
        )
