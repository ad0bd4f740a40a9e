"""Removing a participant's data for good, and flagging the models that learned from it."""

from pathlib import Path

from ..errors import SalScopeError
from .annotations import Annotation, annotate, annotations
from .results import counted_trials
from .store import Study

WITHDRAWN_FLAG = "WITHDRAWN.txt"
WITHDRAWN_NOTICE = "It learned from a participant who has since withdrawn. Train it again."


class TrainedRun(Annotation):
    """A run folder that was trained on this study; relative, if it lies inside the study."""

    folder: str
    participants: tuple[str, ...]


def counted_participants(study: Study) -> set[str]:
    """Those whom a model learns from if it reads the study now."""
    return {trial.participant for trial in counted_trials(study)}


def register_run(study: Study, run_folder: Path, names: set[str], *, resumed: bool = False) -> None:
    """Remember who a run learns from, so that it can be flagged if one of them withdraws."""
    folder, home = run_folder.resolve(), study.folder.resolve()
    place = folder.relative_to(home).as_posix() if folder.is_relative_to(home) else str(folder)
    with study.transaction():
        kept = names & {each.name for each in study.participants()}
        if kept != names:  # withdrawn while the run was reading them
            _flag(folder)
        for earlier in annotations(study, TrainedRun):
            if resumed and earlier.folder == place:  # it has learned from those excluded since
                kept.update(earlier.participants)
        annotate(study, [TrainedRun(id=f"run {place}", folder=place, participants=sorted(kept))])


def _flag(run_folder: Path) -> None:
    (run_folder / WITHDRAWN_FLAG).write_text(WITHDRAWN_NOTICE + "\n")


def is_flagged(run_folder: Path) -> bool:
    return (run_folder / WITHDRAWN_FLAG).exists()


def withdraw(study: Study, participant: str) -> list[Path]:
    """Erase a participant with their trials, events and notes. Returns the runs that it flagged.

    This cannot be undone, and does not reach exports or copies of the study.
    """
    study.require_participant(participant)
    theirs = "(SELECT id FROM trials WHERE participant = ?1)"
    sittings = "(SELECT id FROM sessions WHERE participant = ?1)"
    flagged = []
    with study.recording():  # nobody records meanwhile
        study.query("PRAGMA secure_delete = ON")
        with study.transaction():
            for run in annotations(study, TrainedRun):
                if participant in run.participants:
                    others = [name for name in run.participants if name != participant]
                    annotate(study, [run.changed(participants=others)])
                    if (folder := study.folder / run.folder).is_dir():
                        _flag(folder)
                        flagged.append(folder)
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
        # Earlier edits left copies of rows in free pages and in the log.
        study.query("VACUUM")
        if study.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise SalScopeError(
                f"{participant} is withdrawn, but another program is reading the study, so its "
                "file still holds their data. Close that program and open the study once more."
            )
    return flagged
