"""A study's SQLite file: making it, opening it and changing it whole or not at all."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..errors import SalScopeError, explained
from .schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

DATABASE = "study.sqlite"
STIMULI = "stimuli"  # the folder beside it


def create_database(folder: Path) -> None:
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        db.executescript(SCHEMA)


class Database:
    """Each thread opens its own; any number can read while one writes."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if self.folder.name == DATABASE:
            self.folder = self.folder.parent
        if not self.folder.exists():
            raise SalScopeError(f"There is no study at {self.folder}: it does not exist.")
        if not (self.folder / DATABASE).is_file():
            raise SalScopeError(f"{self.folder} is no study: a study is a folder with {DATABASE}.")
        with ExitStack() as unless_valid, self._explained():
            self._db = sqlite3.connect(self.folder / DATABASE, timeout=30, isolation_level=None)
            unless_valid.callback(self.close)
            self._check_format()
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

    def _insert(self, table: str, *values: Any) -> int:
        marks = ", ".join("?" * len(values))
        with self._explained():
            return self._db.execute(f"INSERT INTO {table} VALUES ({marks})", values).lastrowid or 0

    def _explained(self) -> AbstractContextManager[None]:
        return explained(f"Cannot use the study {self.folder}", sqlite3.Error)

    def _check_format(self) -> None:
        if self.query("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise SalScopeError(f"{self.folder} is no study: SalScope did not write its database.")
        if (version := self.query("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            raise SalScopeError(
                f"{self.folder} has format version {version}, and this SalScope reads up to "
                f"{FORMAT_VERSION}. Update SalScope to open it."
            )
