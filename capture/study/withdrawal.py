"""Removing a participant's data for good, and flagging the models that learned from it."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import get_args
from uuid import uuid4

from ..errors import SalScopeError, explained, listed
from ..folders import SCRATCH, clear_scratch
from ..reporting import report
from ..trace import Signal
from .annotations import Annotation, annotate, annotations
from .database import BACKUP
from .results import counted_trials
from .store import Study
from .withdrawn import Withdrawn, digest_of

WITHDRAWN_FLAG = "WITHDRAWN.txt"
WITHDRAWN_NOTICE = "It learned from a participant who has since withdrawn. Train it again."
RUN_RECORD, RUN_MARK = "run.json", "run.id"  # the mark tells a run wherever its folder goes
EXPORT_MANIFEST = "salscope.json"


class TrainedRun(Annotation):
    """A run folder that was trained on this study; relative, if it lies inside the study."""

    folder: str
    participants: tuple[str, ...]
    mark: str = ""  # runs from before there were marks have none
    has_withdrawn_data: bool = False


def counted_participants(study: Study) -> set[str]:
    """Those whom a model learns from if it reads the study now."""
    return {trial.participant for trial in counted_trials(study)}


def register_run(study: Study, run_folder: Path, names: set[str], *, resumed: bool = False) -> None:
    """Remember who a run learns from, so that it can be flagged if one of them withdraws."""
    folder, home = run_folder.resolve(), study.folder.resolve()
    place = folder.relative_to(home).as_posix() if folder.is_relative_to(home) else str(folder)
    if not (mark := _mark_of(folder)):
        (folder / RUN_MARK).write_text(mark := uuid4().hex)
    with study.transaction():
        kept = names & {each.name for each in study.participants()}
        is_spoilt = kept != names  # withdrawn while the run was reading them
        earlier = [
            each
            for each in annotations(study, TrainedRun)
            if each.mark == mark or (resumed and not each.mark and each.folder == place)
        ]
        for each in earlier:  # it has learned from those excluded since
            kept.update(each.participants)
            is_spoilt = is_spoilt or each.has_withdrawn_data
        run = TrainedRun(
            folder=place, participants=sorted(kept), mark=mark, has_withdrawn_data=is_spoilt
        )
        annotate(study, [run], earlier)
        if is_spoilt:
            _flag(folder)


def is_flagged(run_folder: Path) -> bool:
    return (run_folder / WITHDRAWN_FLAG).exists()


def withdraw(study: Study, participant: str) -> list[Path]:
    """Erase a participant with their trials, answers and notes. Returns the runs that it flagged.

    This cannot be undone. It does not reach finished exports, or copies of the study.
    """
    runs = [each for each in annotations(study, TrainedRun) if participant in each.participants]
    if not runs:  # else their import may have been taken back since
        study.require_participant(participant)
    with study.recording():  # nobody records meanwhile
        # Files first: after a kill, the participant is still there to be withdrawn again.
        _erase_backups(study, participant)
        _erase_leftovers(study)
        flagged = _flag_runs(study, runs)
        study.query("PRAGMA secure_delete = ON")
        with study.transaction():
            _remember(study, participant)
            _erase_rows(study, participant)
            for run in runs:
                others = [name for name in run.participants if name != participant]
                annotate(study, [run.changed(participants=others, has_withdrawn_data=True)])
        _name_exports(study, participant)
        # Earlier edits left copies of rows in free pages and in the log.
        study.query("VACUUM")
        if study.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise SalScopeError(
                f"{participant} is withdrawn, but another program is reading the study, so its "
                "file still holds their data. Close that program and open the study once more."
            )
    return flagged


def _remember(study: Study, participant: str) -> None:
    """By their samples too, under this ID and the one that they had before an import's prefix."""
    select = (
        "SELECT DISTINCT prefix FROM imports JOIN trials ON import_id = imports.id "
        "WHERE participant = ?"
    )
    prefixes = [prefix for (prefix,) in study.query(select, participant)]
    names = {participant, *map(participant.removeprefix, prefixes)}
    digests = [
        digest_of(samples["point"])
        for trial in study.trials(participant=participant)
        for signal in get_args(Signal)
        if len(samples := study.samples(trial.id, signal))
    ]
    Withdrawn(study).remember(participant, [(name, each) for name in names for each in digests])


def _erase_rows(study: Study, participant: str) -> None:
    theirs = "(SELECT id FROM trials WHERE participant = ?1)"
    sittings = "(SELECT id FROM sessions WHERE participant = ?1)"
    for rows in (
        f"annotations WHERE json_extract(json, '$.trial_id') IN {theirs}",
        "annotations WHERE json_extract(json, '$.participant') = ?1",
        f"responses WHERE session_id IN {sittings}",
        f"steps WHERE session_id IN {sittings}",
        f"events WHERE participant = ?1 OR trial_id IN {theirs}",
        f"samples WHERE trial_id IN {theirs}",
        "trials WHERE participant = ?1",
        "sessions WHERE participant = ?1",
        "participants WHERE name = ?1",
    ):
        study.query(f"DELETE FROM {rows}", participant)


def _erase_backups(study: Study, participant: str) -> None:
    """Those from before an upgrade, whole or unfinished, unless they are known to lack them."""
    whole = Path(BACKUP.format("[0-9]"))
    for path in [*study.folder.glob(whole.name), *study.folder.glob(f"{whole.stem}.part")]:
        with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as backup:
            select = "SELECT 1 FROM participants WHERE name = ?"
            if path.suffix != ".part" and not backup.execute(select, (participant,)).fetchall():
                continue
        with explained(f"Cannot erase the backup {path}", OSError):
            for ending in ("-wal", "-shm", "-journal", ""):
                path.with_name(path.name + ending).unlink(missing_ok=True)
        report("message", text=f"Erased the backup {path}, which held them too.")


def _erase_leftovers(study: Study) -> None:
    """What killed exports left in the study's folder, or beside it."""
    home = study.folder.resolve()
    clear_scratch(home.parent)
    for folder in {path.parent for path in home.rglob(f"{SCRATCH}*")}:
        if busy := clear_scratch(folder):
            raise SalScopeError(
                f"{listed(busy)} may hold their data, and is in use or cannot be erased. Withdraw "
                "once the export or other work there has ended."
            )


def _name_exports(study: Study, participant: str) -> None:
    home, holding = study.folder.resolve(), []
    for path in [*home.rglob(EXPORT_MANIFEST), *home.parent.glob(f"*/{EXPORT_MANIFEST}")]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            people = json.loads(path.read_bytes())["participants"]
            if any(each["name"] == participant for each in people):
                holding.append(path.parent)
    if holding:
        text = f"These exports have a participant {participant}: {listed(holding, 30)}."
        report("message", text=f"{text} Where that is this person, delete them or export anew.")


def _flag_runs(study: Study, runs: list[TrainedRun]) -> list[Path]:
    """Wherever they lie in the study, or beside the place where they were trained."""
    found: set[Path] = set()
    inside = {path.parent for path in study.folder.rglob(RUN_RECORD)} if runs else set()
    places = {study.folder / each.folder for each in annotations(study, TrainedRun)}
    for run in runs:
        place = study.folder / run.folder
        if run.mark:
            beside = {path.parent for path in place.parent.glob(f"*/{RUN_MARK}")}
            own = {each for each in inside | beside | {place} if _mark_of(each) == run.mark}
        elif place.is_dir():
            own = {place}
        else:  # any run that the study does not know may be this one
            own = {each for each in inside - places if not _mark_of(each)}
        if not own:
            report(
                "message",
                text=f"The run {place} learned from them, but cannot be found. If it was moved "
                "or shared, stop using it.",
            )
        found |= own
    for folder in found:
        try:
            _flag(folder)
        except OSError:
            report("message", text=f"The run {folder} is read-only, so it got no flag. Delete it.")
    return sorted(filter(is_flagged, found))


def _mark_of(run_folder: Path) -> str:
    with suppress(OSError, ValueError):
        return (run_folder / RUN_MARK).read_text().strip()
    return ""


def _flag(run_folder: Path) -> None:
    (run_folder / WITHDRAWN_FLAG).write_text(WITHDRAWN_NOTICE + "\n")
