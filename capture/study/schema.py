"""The layout of a study's SQLite file."""

APPLICATION_ID = int.from_bytes(b"SalS")
FORMAT_VERSION = 1

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
PRAGMA journal_mode = WAL;
BEGIN;

CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE stimuli (
    name TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    kind TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    width_px INTEGER NOT NULL,
    height_px INTEGER NOT NULL,
    category TEXT NOT NULL,
    split TEXT NOT NULL,
    fingerprint BLOB NOT NULL
);

CREATE TABLE participants (name TEXT PRIMARY KEY, simulated INTEGER NOT NULL, fields TEXT NOT NULL);

CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    participant TEXT NOT NULL REFERENCES participants,
    stimulus TEXT NOT NULL REFERENCES stimuli,
    source TEXT NOT NULL,
    purpose TEXT NOT NULL,
    status TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX trials_by_stimulus ON trials (stimulus, participant);

CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES trials,
    channel TEXT NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX samples_by_trial ON samples (channel, trial_id);
CREATE TRIGGER samples_never_change BEFORE UPDATE ON samples
BEGIN SELECT RAISE(ABORT, 'raw samples are never changed'); END;

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    participant TEXT REFERENCES participants,
    trial_id INTEGER REFERENCES trials,
    time_s REAL,
    at_utc TEXT NOT NULL
);

-- Regions, tags, notes, exclusions: what researchers add, apart from what was recorded.
CREATE TABLE annotations (id TEXT PRIMARY KEY, kind TEXT NOT NULL, json TEXT NOT NULL);

COMMIT;
"""
