"""Writing a study as a dataset: whole, or not at all."""

import hashlib
from collections.abc import Collection
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from types import ModuleType

from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged
from ...capture.reporting import report
from ...capture.settings import describe_fields
from ...capture.study.records import Trial
from ...capture.study.results import counted_trials, kept_trials
from ...capture.study.store import Study
from ...model.sheets.writing import write_records
from .export_contents import Export, session_of
from .formats import FOR_CLIPS, OF_THE_HEAD, WITH_STATUS, WRITERS, format_module
from .manifest import CHECKSUMS, FILE, Manifest

README = "README.md"
HASHED_BYTES, REPORTED_BYTES = 1 << 18, 1 << 25  # at a time; one file may be gigabytes
AXES = {
    "panorama": """\
Longitude runs from −180° to 180° and grows to the right. Latitude runs from −90° to 90° and grows
upwards. (0°, 0°) is the centre of the equirectangular image. Time counts from the image's onset.
Vectors have x right, y up and z back, so that −z faces the image's centre. Lengths are in metres.
A fixation is a stretch of time in which great-circle speed stays under the threshold. A map is a
sum of Gaussians in great-circle distance, weighted by time, in density per solid angle.
""",
    "clip": """\
Positions are in the clip's pixels from its top left: x grows to the right, and y downwards. Time is
in seconds from the clip's first frame.
""",
}
OTHER_FILES = f"""\
## Other files
- `trials.csv`: each trial, with the labels that the files above use for its participant and
  stimulus. In tables, text that a spreadsheet would run as a formula has a leading apostrophe.
- `{FILE}`: the settings below, and all else that SalScope needs to import this dataset.
- `{CHECKSUMS}`: check with `sha256sum -c {CHECKSUMS}`.
"""


def export_study(
    study: Study,
    out: str | PathLike[str],
    *,
    format: str,
    participants: Collection[str] = (),
    sessions: Collection[int] = (),
    stimuli: Collection[str] = (),
    include_interrupted: bool = False,
    include_private: bool = False,
    images: bool = True,
) -> int:
    """Write into the folder `out`, where no file is overwritten. Returns the number of trials.

    `participants`, `sessions` (days, from 1) and `stimuli` narrow the choice. `include_private`
    adds dates, device names, notes and all participant fields.
    """
    writer = format_module(format, WRITERS)
    if format not in FOR_CLIPS:
        study.require_kind("panorama")
    if include_interrupted and format not in WITH_STATUS:
        raise SalScopeError(f"The format {format} cannot mark interrupted trials. Export a table.")
    check_vacancy(Path(out))
    trials = exportable_trials(study, format, include_interrupted)
    trials = _chosen(study, trials, participants, sessions, stimuli)
    if format in OF_THE_HEAD:
        trials = _with_heads(study, trials, format)
    manifest = Manifest.of(
        study, trials, {t.stimulus for t in trials}, {t.participant for t in trials}
    )
    manifest.format = format
    for entry in manifest.trials:  # exported poses are on the image's axes already
        entry.details.pop("turn_deg", None)
    if not include_private:
        manifest.drop_private()
    export = Export(study, trials, manifest, images)
    with staged(Path(out)) as folder:
        writer.write(export, folder)
        _write_trials(export, folder / "trials.csv")
        (folder / FILE).write_bytes(manifest.model_dump_json(indent=1).encode())
        (folder / README).write_bytes(_readme(export, writer, include_private).encode())
        _write_checksums(folder)
    return len(trials)


def check_vacancy(out: Path) -> None:
    """Refuse at once a folder that is sure to be refused once the work is done."""
    if taken := [name for name in (README, FILE, CHECKSUMS) if (out / name).exists()]:
        raise SalScopeError(f"{out} already holds {listed(taken)}. Choose another folder.")


def exportable_trials(study: Study, format: str, include_interrupted: bool = False) -> list[Trial]:
    """A format that cannot mark simulated viewers holds just the trials that make the maps."""
    if format not in WITH_STATUS:
        return counted_trials(study)
    statuses = ("complete", "interrupted")[: 1 + include_interrupted]
    return [trial for trial in kept_trials(study) if trial.status in statuses]


def _chosen(
    study: Study,
    trials: list[Trial],
    participants: Collection[str],
    sessions: Collection[int],
    stimuli: Collection[str],
) -> list[Trial]:
    if not trials:
        raise SalScopeError(f"{study.folder} has no complete trials to export.")
    wanted: list[set[object]] = [
        {some} if some and isinstance(some, str) else set(some)
        for some in (participants, sessions, stimuli)
    ]
    facts = [(trial.participant, session_of(trial), trial.stimulus) for trial in trials]
    for place, kind in enumerate(("participant", "session", "stimulus")):
        if absent := wanted[place] - {each[place] for each in facts}:
            names = listed(sorted(map(str, absent)))
            raise SalScopeError(f"The study has no trials to export of {kind} {names}.")
    chosen = [
        trial
        for trial, own in zip(trials, facts, strict=True)
        if all(fact in some or not some for fact, some in zip(own, wanted, strict=True))
    ]
    if not chosen:
        raise SalScopeError("No trial is of these participants, sessions and stimuli at once.")
    return chosen


def _with_heads(study: Study, trials: list[Trial], format: str) -> list[Trial]:
    ids = {trial.id for trial in counted_trials(study, "head")}
    kept = [trial for trial in trials if trial.id in ids]
    if not kept:
        raise SalScopeError(
            f"There are no complete trials with head directions, which {format} needs. "
            "Export a table."
        )
    if lacking := len(trials) - len(kept):
        report("message", text=f"Trials left out for want of head directions: {lacking:,}.")
    return kept


def _write_trials(export: Export, path: Path) -> None:
    records = []
    for entry in export.manifest.trials:
        own = entry.model_dump(exclude={"id", "details", "purpose"})
        is_simulated = entry.participant in export.simulated
        records.append({"trial": entry.id, **own, "simulated": is_simulated, **entry.details})
    write_records(path, (), records)


def _readme(export: Export, writer: ModuleType, include_private: bool) -> str:
    manifest = export.manifest
    simulated = f"**Simulated viewers, who are not people: {len(export.simulated)}.**\n"
    private = (
        "This export includes dates, device names and notes. Check them before you share it.\n"
    )
    settings = [
        f"| {field.title} | {getattr(each, field.name)} | {field.description} |"
        for each in (manifest.analysis, manifest.protocol)
        for field in describe_fields(type(each))
    ]
    return "\n".join(
        [
            "# Where people look\n",
            f"Trials: {len(manifest.trials):,}. Participants: {len(manifest.participants):,}. "
            f"Stimuli: {len(manifest.stimuli):,}. Exported by SalScope {version('salscope')}.\n"
            "Practice, pilot and excluded trials are left out.\n",
            *[simulated] * bool(export.simulated),
            *[private] * include_private,
            f"## Format\n{writer.README}",
            f"## Axes and units\n{AXES[manifest.kind]}",
            OTHER_FILES,
            "## Settings\nFrom Viewing time on, they apply only to SalScope's own recordings.\n",
            "| Setting | Value | Meaning |\n|---|---|---|",
            *settings,
            "",
        ]
    )


def _write_checksums(folder: Path) -> None:
    sizes = {path: path.stat().st_size for path in sorted(folder.rglob("*")) if path.is_file()}
    lines, done, total = [], 0, sum(sizes.values())
    for path in sizes:
        digest = hashlib.sha256()
        with path.open("rb") as file:
            while chunk := file.read(HASHED_BYTES):
                digest.update(chunk)
                done += len(chunk)
                if done == total or done % REPORTED_BYTES < len(chunk):
                    report("progress", label="Writing checksums", done=done, total=total)
        lines.append(f"{digest.hexdigest()}  {path.relative_to(folder).as_posix()}\n")
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())
