"""Remembering what each import added to a study, and taking it back."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..errors import SalScopeError
from ..reporting import report
from ..trace import Trace
from ..wording import counted
from .ledger import EXCLUDE_IF_COVERED
from .records import Status, Trial, utc_now
from .removal import set_files_aside
from .schema import IMPORTED_TABLES
from .store import Study

_TRIALS = "(SELECT id FROM trials WHERE import_id = ?1)"
EARLIER_STATUS = "status_before_import_"  # with its ID: a detail of a trial that it changed
_EARLIER = f"json_extract(details, '$.{EARLIER_STATUS}' || {{}})"


@dataclass(frozen=True)
class Import:
    """It keeps no file names, since those are often participants' IDs."""

    id: int
    format: str
    at_utc: str
    participants: int  # whose trials it added, or added to
    trials: int

    def __str__(self) -> str:
        what = f"{counted(self.trials, 'trial')} of {counted(self.participants, 'participant')}"
        return f"{self.format}, {self.at_utc[:16].replace('T', ' ')} UTC: {what}"


def list_imports(study: Study) -> list[Import]:
    """Those that can be taken back, the latest last."""
    rows = study.query(
        "SELECT imports.id, format, at_utc, count(DISTINCT participant), count(trials.id) "
        "FROM imports LEFT JOIN trials ON import_id = imports.id OR trials.id IN "
        "(SELECT trial_id FROM imported_signals WHERE import_id = imports.id) "
        f"OR {_EARLIER.format('imports.id')} NOT NULL "
        "GROUP BY imports.id ORDER BY imports.id"
    )
    return [Import(*row) for row in rows]


@contextmanager
def importing(study: Study, format: str, prefix: str) -> Iterator[int]:
    """Within a transaction, mark all that the block adds as one import, whose ID it yields."""
    import_id = study.insert("imports", format=format, prefix=prefix, at_utc=utc_now())
    last_rows = {
        t: study.query(f"SELECT ifnull(max(rowid), 0) FROM {t}")[0][0] for t in IMPORTED_TABLES
    }
    yield import_id
    for table, last in last_rows.items():
        study.query(f"UPDATE {table} SET import_id = ? WHERE rowid > ?", import_id, last)
    tables = (*IMPORTED_TABLES, "imported_signals", "imported_fields")
    changes = [f"{t} WHERE import_id = ?" for t in tables]
    changes.append(f"trials WHERE {_EARLIER.format('?')} NOT NULL")
    if not any(study.query(f"SELECT 1 FROM {rows} LIMIT 1", import_id) for rows in changes):
        study.query("DELETE FROM imports WHERE id = ?", import_id)


def add_trial(study: Study, trial: Trial, *, may_be_excluded: bool) -> int:
    """In one step, under a new ID. `may_be_excluded` if the study has standing exclusions."""
    row = vars(trial) | {"id": None, "details": json.dumps(trial.details)}
    trial_id = study.insert("trials", **row)
    if may_be_excluded and trial.purpose == "real":
        study.query(EXCLUDE_IF_COVERED, trial_id, trial.participant, trial.stimulus)
    return trial_id


def _set_onset(study: Study, trial_id: int, onset_s: float) -> None:
    study.query("UPDATE trials SET onset_s = ? WHERE id = ?", onset_s, trial_id)


def add_signal(study: Study, import_id: int, trial: Trial, trace: Trace, onset_s: float) -> None:
    """To a trial that the study had before the import."""
    study.append_trace(trial.id, trace)
    _set_onset(study, trial.id, onset_s)
    study.insert(
        "imported_signals",
        import_id=import_id,
        trial_id=trial.id,
        channel=trace.signal,
        earlier_onset_s=trial.onset_s,
    )


def change_status(study: Study, import_id: int, trial: Trial, status: Status) -> None:
    """Of a trial that the study had before the import."""
    study.end_trial(trial.id, status, **{f"{EARLIER_STATUS}{import_id}": trial.status})


def add_field(study: Study, import_id: int, participant: str, name: str, value: str) -> None:
    """To a participant that the study had before the import."""
    study.set_fields(participant, {name: value})
    study.insert(
        "imported_fields", import_id=import_id, participant=participant, name=name, value=value
    )


def undo_import(study: Study, import_id: int | None = None) -> Import:
    """Take back an import, or the latest. What later work rests on stays, such as a stimulus."""
    known = {each.id: each for each in list_imports(study)}
    if not (chosen := known.get(max(known, default=0) if import_id is None else import_id)):
        which = "" if import_id is None else f" {import_id}"
        raise SalScopeError(f"{study.folder} has no import{which} to take back.")
    with study.recording(), study.transaction():  # nobody records meanwhile
        _require_nothing_since(study, chosen.id)
        before = study.stimuli()
        _remove_additions(study, chosen.id)
        _remove_rows(study, chosen.id)
        kept = study.query("SELECT count(*) FROM stimuli WHERE import_id = ?", chosen.id)[0][0]
        study.query("DELETE FROM imports WHERE id = ?", chosen.id)
        remaining = {each.name for each in study.stimuli()}
        folder = set_files_aside(study, gone := [s for s in before if s.name not in remaining])
    if gone:
        report(
            "message", text=f"The files of {counted(len(gone), 'stimulus')} are now in {folder}."
        )
    if kept:
        report("message", text=f"Kept, as later work rests on them: {counted(kept, 'stimulus')}.")
    return chosen


def _require_nothing_since(study: Study, import_id: int) -> None:
    select = f"SELECT import_id FROM imported_signals WHERE trial_id IN {_TRIALS}"
    if later := study.query(f"{select} AND import_id != ?1", import_id):
        raise SalScopeError(f"Import {later[0][0]} added to these trials. Take that back first.")
    notes = study.query(
        "SELECT participant, stimulus FROM annotations JOIN trials ON trials.id = "
        "json_extract(json, '$.trial_id') WHERE kind = 'Note' AND trials.import_id = ?1 "
        "AND annotations.import_id IS NOT ?1",
        import_id,
    )
    if notes:
        raise SalScopeError(
            "These trials have notes that were added since, as on {} viewing {}. Remove those "
            "first.".format(*notes[0])
        )


def _remove_additions(study: Study, import_id: int) -> None:
    """Statuses, signals and fields. A field that was changed since stays."""
    study.query(
        f"UPDATE trials SET status = {_EARLIER.format('?1')}, "
        f"details = json_remove(details, '$.{EARLIER_STATUS}' || ?1) "
        f"WHERE {_EARLIER.format('?1')} NOT NULL",
        import_id,
    )
    select = "SELECT trial_id, channel, earlier_onset_s FROM imported_signals WHERE import_id = ?"
    for trial_id, channel, onset_s in study.query(select, import_id):
        study.query("DELETE FROM samples WHERE channel = ? AND trial_id = ?", channel, trial_id)
        _set_onset(study, trial_id, onset_s)
    update = (
        "UPDATE participants SET fields = json_patch(fields, json_object(?2, NULL)) "
        "WHERE name = ?1 AND EXISTS (SELECT 1 FROM json_each(fields) WHERE key = ?2 AND value = ?3)"
    )
    select = "SELECT participant, name, value FROM imported_fields WHERE import_id = ?"
    for row in study.query(select, import_id):
        study.query(update, *row)


def _remove_rows(study: Study, import_id: int) -> None:
    idle_sessions = (
        "(SELECT id FROM sessions WHERE import_id = ?1 AND id NOT IN "
        "(SELECT session_id FROM trials WHERE session_id NOT NULL))"
    )
    idle_people = (
        "(SELECT name FROM participants WHERE import_id = ?1 AND name NOT IN "
        "(SELECT participant FROM trials UNION SELECT participant FROM sessions))"
    )
    used_stimuli = (
        "(SELECT stimulus FROM trials "
        "UNION SELECT ifnull(json_extract(json, '$.stimulus'), '') FROM annotations "
        "UNION SELECT atom FROM sessions, json_tree(design, '$.days') WHERE type = 'text')"
    )
    for rows in (
        f"annotations WHERE import_id = ?1 OR json_extract(json, '$.trial_id') IN {_TRIALS}",
        f"responses WHERE import_id = ?1 OR trial_id IN {_TRIALS}",
        f"events WHERE import_id = ?1 OR trial_id IN {_TRIALS}",
        f"samples WHERE trial_id IN {_TRIALS}",
        "trials WHERE import_id = ?1",
        f"responses WHERE session_id IN {idle_sessions}",
        f"steps WHERE session_id IN {idle_sessions}",
        f"sessions WHERE id IN {idle_sessions}",
        f"annotations WHERE json_extract(json, '$.participant') IN {idle_people}",
        f"events WHERE participant IN {idle_people}",
        f"participants WHERE name IN {idle_people}",
        f"stimuli WHERE import_id = ?1 AND name NOT IN {used_stimuli}",
    ):
        study.query(f"DELETE FROM {rows}", import_id)
