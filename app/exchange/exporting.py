"""Writing a study as a dataset: whole, or not at all."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import get_args

from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged
from ...capture.parallel import threaded
from ...capture.reporting import report
from ...capture.study.annotations import annotations
from ...capture.study.credits import credits_of
from ...capture.study.exclusions import StandingExclusion
from ...capture.study.fields import field_privacy
from ...capture.study.records import Trial
from ...capture.study.sessions import sessions as sessions_of
from ...capture.study.store import Study
from ...capture.study.withdrawn import digest_of
from ...capture.trace import Signal
from ...model.sheets.writing import beside, write_records
from .export_choice import Choice
from .export_contents import Export
from .export_readme import readme_of
from .formats import WRITERS, format_module
from .manifest import CHECKSUMS, FILE, Manifest

README = "README.md"
HASHED_BYTES, REPORTED_BYTES = 1 << 18, 1 << 25  # at a time; one file may be gigabytes


def export_study(
    study: Study,
    out: str | PathLike[str],
    *,
    format: str,
    participants: Collection[str] = (),
    sessions: Collection[int] = (),
    stimuli: Collection[str] = (),
    include_interrupted: bool = False,
    include_simulated: bool = False,
    include_private: bool = False,
    images: bool = True,
    title: str | None = None,
    authors: Sequence[str] = (),
    licence: str | None = None,
) -> int:
    """Write into the folder `out`, where no file is overwritten. Returns the number of trials.

    `participants`, `sessions` (days, from 1) and `stimuli` narrow the choice. `include_private`
    adds dates, device names, notes, consent and the private fields. `images` adds the stimuli's
    files. The title, authors and licence are the study's stored `Credits` unless they are given.
    """
    module, writer = format_module(format, WRITERS), WRITERS[format]
    check_vacancy(Path(out))
    choice = Choice(format, participants, sessions, stimuli, include_interrupted, include_simulated)
    trials = choice.trials(study)
    manifest = _manifest(study, trials, format, with_unseen=writer.is_complete and not stimuli)
    private_fields = [] if include_private else _private_fields(study, manifest)
    if not include_private:
        manifest.drop_private(private_fields)
    given = {"title": title, "authors": authors, "licence": licence}
    credits = credits_of(study).changed(**{name: value for name, value in given.items() if value})
    export = Export(study, trials, manifest, images, private_fields, credits)
    for stimulus in export.stimuli.values():
        if images or stimulus.path.exists():  # the samples outlive a lost file
            _ = stimulus.medium  # which refuses a changed one
    with staged(Path(out)) as folder:
        module.write(export, folder)
        text = readme_of(export, module.README, include_private)
        (folder / README).write_bytes(text.encode())
        if writer.has_individuals:
            _write_trials(export, folder / "trials.csv")
        else:
            manifest.drop_individuals()
        if not writer.is_complete:
            _note_digests(export)
        (folder / FILE).write_bytes(manifest.model_dump_json(indent=1).encode())
        _write_checksums(folder)
    if private_fields and writer.has_individuals:
        report(
            "message",
            text=f"Left out, as these fields are private: {listed(private_fields, 30)}. "
            "`salscope annotate field STUDY NAME --public` makes one public.",
        )
    return len(trials)


def check_vacancy(out: Path) -> None:
    """Refuse at once a folder that is sure to be refused once the work is done."""
    if taken := [name for name in (README, FILE, CHECKSUMS) if (out / name).exists()]:
        raise SalScopeError(f"{out} already holds {listed(taken)}. Choose another folder.")


def _manifest(study: Study, trials: list[Trial], format: str, *, with_unseen: bool) -> Manifest:
    """`with_unseen` adds the stimuli of these trials' designs, so that the days stay whole."""
    stimuli = {trial.stimulus for trial in trials}
    if with_unseen:
        ids = {trial.session_id for trial in trials}
        days = (day for each in sessions_of(study) if each.id in ids for day in each.design.days)
        excluded = {each.stimulus for each in annotations(study, StandingExclusion)}
        stimuli |= set().union(*days) - excluded
    manifest = Manifest.of(study, trials, stimuli, {trial.participant for trial in trials})
    manifest.format = format
    manifest.drop_other_sessions()
    for entry in manifest.trials:  # exported poses are on the image's axes already
        entry.details.pop("turn_deg", None)
    return manifest


def _private_fields(study: Study, manifest: Manifest) -> list[str]:
    used = {name for each in manifest.participants for name in each.fields}
    return [name for name, public in field_privacy(study).items() if name in used and not public]


def _note_digests(export: Export) -> None:
    """The format changes the samples, by which a study would know someone who has withdrawn."""
    for entry in export.manifest.trials:
        signal = next(each for each in get_args(Signal) if entry.id in export.holding[each])
        entry.samples_sha256 = digest_of(export.study.samples(entry.id, signal)["point"])


def _write_trials(export: Export, path: Path) -> None:
    records = []
    for entry in export.manifest.trials:
        own = entry.model_dump(exclude={"id", "details", "purpose", "session", "samples_sha256"})
        own["simulated"] = entry.participant in export.simulated
        details = {name: value for name, value in entry.details.items() if name != "factors"}
        record = {"trial": entry.id, **own, **details, "session": entry.session}
        records.append(beside(record, export.factors[entry.id]))
    write_records(path, (), records)


def _write_checksums(folder: Path) -> None:
    sizes = {path: path.stat().st_size for path in sorted(folder.rglob("*")) if path.is_file()}
    lines, done, total = [], 0, sum(sizes.values())
    small = threaded(_digest, (path for path, size in sizes.items() if size <= REPORTED_BYTES))

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if done == total or done % REPORTED_BYTES < count:
            report("progress", label="Writing checksums", done=done, total=total)

    with closing(small):
        for path, size in sizes.items():
            if size <= REPORTED_BYTES:
                digest = next(small)
                advance(size)
            else:
                digest = _digest(path, advance)
            lines.append(f"{digest}  {path.relative_to(folder).as_posix()}\n")
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def _digest(path: Path, advance: Callable[[int], None] = lambda _: None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(HASHED_BYTES):
            digest.update(chunk)
            advance(len(chunk))
    return digest.hexdigest()
