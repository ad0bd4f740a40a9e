"""Taking recordings made elsewhere into a study: all of them, or nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...capture.errors import SalScopeError
from ...capture.folders import is_vacant
from ...capture.reporting import report
from ...capture.stimuli.finding import Projection
from ...capture.stimuli.layout import Fit
from ...capture.study.imports import importing
from ...capture.study.store import Study
from ...model.sheets.encodings import encoded_as
from ...model.sheets.reading import stream_table
from .dataset import HeadOrEye
from .formats import OF_SCREENS, READERS, format_module
from .import_job import ImportJob
from .import_summary import ImportSummary
from .manifest import export_folder_of
from .mapping import Mapping
from .recognising import OTHER_TABLE, UNREAD, likely_format
from .screen_gaze import parse_screen_px
from .table.reading import HEADER as PLAIN_HEADER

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

    Before anything is kept, the event `understood` reports the import's summary as `text` and
    as `rows`.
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
        if path.is_file() and (advice := UNREAD.get(path.suffix.lower())):
            raise SalScopeError(f"SalScope does not read {path}. {advice}")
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
    job = ImportJob(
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
        report("understood", text=str(summary), rows=summary.rows())
        if not is_kept:
            raise _NotKeptError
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
