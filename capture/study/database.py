"""A study's SQLite file: making it, opening it and changing it whole or not at all."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..errors import SalScopeError, explained
from ..renaming import rename
from .schema import APPLICATION_ID, FORMAT_VERSION, migrate

DATABASE = "study.sqlite"
STIMULI = "stimuli"  # the folder beside it
BACKUP = "study.format-{}.sqlite"  # as it was before it was brought to the latest format


def create_database(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as db, db:
        db.execute("BEGIN")
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        migrate(db, 0)


class Database:
    """Each thread opens its own; any number can read while one writes."""

    def __init__(self, folder: str | PathLike[str], *, read_only: bool = False) -> None:
        self.folder = Path(folder)
        if self.folder.name == DATABASE:
            self.folder = self.folder.parent
        if not self.folder.exists():
            raise SalScopeError(f"There is no study at {self.folder}: it does not exist.")
        if not (self.folder / DATABASE).is_file():
            raise SalScopeError(f"{self.folder} is no study: a study is a folder with {DATABASE}.")
        path = self.folder / DATABASE
        may_write = os.access(path, os.W_OK) and os.access(self.folder, os.W_OK)
        self.is_read_only = read_only or not may_write
        with ExitStack() as unless_valid, self._explained():
            self._db = _connect(_read_only_address(path) if self.is_read_only else path)
            unless_valid.callback(self.close)
            if (version := self._version()) < FORMAT_VERSION and self.is_read_only:
                self._upgrade_in_memory(version)
            elif version < FORMAT_VERSION:
                self._upgrade()
            self._db.execute("PRAGMA foreign_keys = ON")
            unless_valid.pop_all()

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all that the block writes, or none. Blocks may nest."""
        if self._db.in_transaction:
            yield
            return
        self.query("BEGIN IMMEDIATE")
        self._on_rollback = ExitStack()
        with self._on_rollback:
            self._on_rollback.callback(self._db.rollback)
            yield
            self.query("COMMIT")
            self._on_rollback.pop_all()

    def on_rollback(self, undo: Callable[[], object]) -> None:
        """Within a transaction: take back what was done beside the database, if it fails."""
        self._on_rollback.callback(undo)

    def defer_syncing(self) -> None:
        """Commit without waiting for the disk. That survives a kill; `sync` survives a blackout."""
        self.query("PRAGMA synchronous = NORMAL")

    def sync(self) -> None:
        self.query("PRAGMA wal_checkpoint(PASSIVE)")

    def query(self, sql: str, *values: Any) -> list[Any]:
        """For this package's modules."""
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    def insert(self, table: str, **row: Any) -> int:
        """For this package's modules. Returns the row's ID."""
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        with self._explained():
            return self._db.execute(insert, tuple(row.values())).lastrowid or 0

    def _explained(self) -> AbstractContextManager[None]:
        return explained(f"Cannot use the study {self.folder}", sqlite3.Error)

    def _version(self) -> int:
        if self.query("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise SalScopeError(f"{self.folder} is no study: SalScope did not write its database.")
        if (version := self.query("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise SalScopeError(
                f"{self.folder} has format version {version}, and this SalScope reads up to "
                f"{FORMAT_VERSION}. Update SalScope to open it."
            )
        return int(version)

    def _upgrade(self) -> None:
        """In one transaction, so that a kill leaves the study as it was."""
        with self.transaction(), explained(f"Cannot upgrade the study {self.folder}", OSError):
            if (version := self._version()) == FORMAT_VERSION:  # another program was quicker
                return
            backup = self.folder / BACKUP.format(version)
            (unfinished := backup.with_suffix(".part")).unlink(missing_ok=True)
            with closing(_connect(self.folder / DATABASE)) as reader:
                reader.execute("VACUUM INTO ?", (str(unfinished),))
            rename(unfinished, backup)
            migrate(self._db, version)

    def _upgrade_in_memory(self, version: int) -> None:
        """A copy of all but the samples, which are read where they lie."""
        self._db.close()
        self._db = db = _connect("file::memory:")
        db.execute("ATTACH ? AS stored", (_read_only_address(self.folder / DATABASE),))
        parts = "SELECT type, name, sql FROM stored.sqlite_master WHERE tbl_name != 'samples'"
        for kind, name, sql in db.execute(f"{parts} AND sql IS NOT NULL").fetchall():
            db.execute(sql)
            if kind == "table":
                db.execute(f"INSERT INTO main.{name} SELECT * FROM stored.{name} ORDER BY rowid")
        migrate(db, version)
        db.execute("PRAGMA query_only = ON")


def _connect(place: Path | str) -> sqlite3.Connection:
    """To a file, or to an address."""
    return sqlite3.connect(place, timeout=30, isolation_level=None, uri=isinstance(place, str))


def _read_only_address(path: Path) -> str:
    """Without a log beside it, SQLite would need to make one unless it is told that none writes."""
    from urllib.request import pathname2url  # slow to load, and seldom needed

    has_log = path.with_name(f"{path.name}-wal").exists()
    return f"file:{pathname2url(str(path.resolve()))}?mode=ro&immutable={int(not has_log)}"
