"""The layout of a study's SQLite file, as the steps that lead from each format to the next.

A released step never changes. None alters `samples`, which a read-only study is read from in place.
"""

import json
import sqlite3
import struct
from collections.abc import Callable

APPLICATION_ID = int.from_bytes(b"SalS")

FORMAT_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE stimuli (
        name TEXT PRIMARY KEY,
        file TEXT NOT NULL,
        kind TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        width_px INTEGER NOT NULL,
        height_px INTEGER NOT NULL,
        category TEXT NOT NULL,
        split TEXT NOT NULL,
        fingerprint BLOB NOT NULL
    )""",
    """CREATE TABLE participants (
        name TEXT PRIMARY KEY, simulated INTEGER NOT NULL, fields TEXT NOT NULL
    )""",
    """CREATE TABLE trials (
        id INTEGER PRIMARY KEY,
        participant TEXT NOT NULL REFERENCES participants,
        stimulus TEXT NOT NULL REFERENCES stimuli,
        source TEXT NOT NULL,
        purpose TEXT NOT NULL,
        status TEXT NOT NULL,
        details TEXT NOT NULL
    )""",
    "CREATE INDEX trials_by_stimulus ON trials (stimulus, participant)",
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY,
        trial_id INTEGER NOT NULL REFERENCES trials,
        channel TEXT NOT NULL,
        data BLOB NOT NULL
    )""",
    "CREATE INDEX samples_by_trial ON samples (channel, trial_id)",
    """CREATE TRIGGER samples_never_change BEFORE UPDATE ON samples
    BEGIN SELECT RAISE(ABORT, 'raw samples are never changed'); END""",
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        message TEXT NOT NULL,
        participant TEXT REFERENCES participants,
        trial_id INTEGER REFERENCES trials,
        time_s REAL,
        at_utc TEXT NOT NULL
    )""",
    # Regions, tags, notes, exclusions: what researchers add, apart from what was recorded.
    "CREATE TABLE annotations (id TEXT PRIMARY KEY, kind TEXT NOT NULL, json TEXT NOT NULL)",
)

IMPORTED_TABLES = (
    "participants",
    "sessions",
    "trials",
    "responses",
    "events",
    "annotations",
    "stimuli",
)
FORMAT_2 = (
    # One sitting of one participant, with the rig and the design that it ran on.
    """CREATE TABLE sessions (
        id INTEGER PRIMARY KEY,
        participant TEXT NOT NULL REFERENCES participants,
        rig TEXT NOT NULL,
        design TEXT NOT NULL,
        started_utc TEXT NOT NULL,
        pilot INTEGER NOT NULL DEFAULT 0,
        levels TEXT NOT NULL DEFAULT '{}'
    )""",
    # What a session set out to do, in order.
    """CREATE TABLE steps (
        session_id INTEGER NOT NULL REFERENCES sessions,
        number INTEGER NOT NULL,
        kind TEXT NOT NULL,
        details TEXT NOT NULL,
        PRIMARY KEY (session_id, number)
    )""",
    """CREATE TABLE responses (
        id INTEGER PRIMARY KEY,
        session_id INTEGER NOT NULL REFERENCES sessions,
        question TEXT NOT NULL,
        value TEXT,
        block INTEGER,
        trial_id INTEGER REFERENCES trials,
        response_time_s REAL,
        at_utc TEXT NOT NULL
    )""",
    "ALTER TABLE trials ADD session_id INTEGER REFERENCES sessions",
    "ALTER TABLE trials ADD onset_s REAL NOT NULL DEFAULT 0",  # on its samples' clock
    "ALTER TABLE stimuli ADD layout TEXT",  # of a 360° video
    "ALTER TABLE stimuli ADD timeline BLOB",  # of a video; NULL until it has been read
    "CREATE INDEX trials_by_session ON trials (session_id)",
    "CREATE INDEX annotations_by_kind ON annotations (kind)",
    # What each import added, so that it can be taken back.
    """CREATE TABLE imports (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        format TEXT NOT NULL,
        prefix TEXT NOT NULL,
        at_utc TEXT NOT NULL
    )""",
    *(
        f"ALTER TABLE {table} ADD import_id INTEGER REFERENCES imports ON DELETE SET NULL"
        for table in IMPORTED_TABLES
    ),
    """CREATE TRIGGER edits_outlast_imports AFTER UPDATE OF json ON annotations
    BEGIN UPDATE annotations SET import_id = NULL WHERE id = new.id; END""",
    """CREATE TABLE imported_signals (
        import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        trial_id INTEGER NOT NULL REFERENCES trials ON DELETE CASCADE,
        channel TEXT NOT NULL,
        earlier_onset_s REAL NOT NULL
    )""",
    """CREATE TABLE imported_fields (
        import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
        participant TEXT NOT NULL REFERENCES participants ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL
    )""",
    # Salted hashes of the IDs and the samples of those who have withdrawn.
    """CREATE TABLE withdrawn (
        digest BLOB PRIMARY KEY, salt BLOB NOT NULL, is_of_id INTEGER NOT NULL
    )""",
)


def _to_format_1(db: sqlite3.Connection) -> None:
    for statement in FORMAT_1:
        db.execute(statement)


def _to_format_2(db: sqlite3.Connection) -> None:
    for statement in FORMAT_2:
        db.execute(statement)
    settings = {
        name: json.loads(text) for name, text in db.execute("SELECT name, json FROM settings")
    }
    if settings:
        _add_sessions(db, settings["Protocol"], settings.get("Days", []))
        _add_ratings(db)
        _settle_running_clocks(db)
        _keep_chosen_thresholds(db, settings["Analysis"])
        db.execute("DELETE FROM settings WHERE name = 'Days'")


def _add_sessions(db: sqlite3.Connection, protocol: dict[str, object], days: object) -> None:
    """One for each day that a participant was recorded on a device. Imports have no day."""
    sittings: dict[tuple[str, str, int], int | None] = {}
    screen_cm = [protocol[f"screen_{side}_cm"] for side in ("width", "height", "distance")]
    recorded = db.execute(
        "SELECT id, participant, source, json_extract(details, '$.day') AS day, kind, "
        "ifnull(json_extract(details, '$.onset_utc'), '') "
        "FROM trials JOIN stimuli ON name = stimulus WHERE day IS NOT NULL ORDER BY id"
    )
    for trial_id, participant, device, day, kind, onset_utc in recorded.fetchall():
        if (sitting := (participant, device, day)) not in sittings:
            rig = {"device": device, "screen_cm": screen_cm if kind == "clip" else None}
            design = {"protocol": protocol, "days": days}
            sittings[sitting] = db.execute(
                "INSERT INTO sessions (participant, rig, design, started_utc) VALUES (?, ?, ?, ?)",
                (participant, json.dumps(rig), json.dumps(design), onset_utc),
            ).lastrowid
        db.execute("UPDATE trials SET session_id = ? WHERE id = ?", (sittings[sitting], trial_id))
    db.execute(
        "UPDATE sessions SET pilot = 1 WHERE id IN (SELECT session_id FROM trials "
        "WHERE purpose = 'pilot' EXCEPT SELECT session_id FROM trials WHERE purpose = 'real')"
    )


def _add_ratings(db: sqlite3.Connection) -> None:
    """Format 1 kept comfort ratings as events, without their block."""
    db.execute(
        "INSERT INTO responses (session_id, question, value, at_utc) "
        "SELECT session_id, kind, nullif(message, 'not rated'), at_utc FROM ("
        "  SELECT kind, message, at_utc, (SELECT max(id) FROM sessions"
        "    WHERE participant = events.participant AND started_utc <= at_utc) AS session_id"
        "  FROM events WHERE kind = 'comfort' ORDER BY id"
        ") WHERE session_id NOT NULL"
    )


def _settle_running_clocks(db: sqlite3.Connection) -> None:
    """Format 1 kept some imports' clocks as they came, and moved them on every reading."""
    ends = db.execute(
        "SELECT trial_id, substr(data, 1, 8), substr(data, -16, 8) FROM trials "
        "JOIN stimuli ON name = stimulus JOIN samples ON trial_id = trials.id "
        "WHERE session_id IS NULL AND kind = 'panorama' AND channel IN ('head', 'eye')"
    )
    spans_s: dict[int, list[float]] = {}
    for trial_id, first, last in ends:
        spans_s.setdefault(trial_id, []).extend(struct.unpack("<2d", first + last))
    for trial_id, times_s in spans_s.items():
        if abs(onset_s := min(times_s)) > max(10, max(times_s) - onset_s):
            db.execute("UPDATE trials SET onset_s = ? WHERE id = ?", (onset_s, trial_id))


def _keep_chosen_thresholds(db: sqlite3.Connection, analysis: dict[str, object]) -> None:
    """Whoever set a threshold for the eyes meant I-VT."""
    if (analysis["eye_threshold_deg_per_s"], analysis["screen_threshold_deg_per_s"]) != (100, 30):
        chosen = json.dumps(analysis | {"eye_method": "i-vt"})
        db.execute("UPDATE settings SET json = ? WHERE name = 'Analysis'", (chosen,))


MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = (_to_format_1, _to_format_2)
FORMAT_VERSION = len(MIGRATIONS)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Within a transaction, bring a database of this format to the latest."""
    for step in MIGRATIONS[version:]:
        step(db)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
