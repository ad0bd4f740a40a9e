"""Knowing a withdrawn participant again, from salted hashes of their ID and of their samples."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .database import Database

if TYPE_CHECKING:
    from ..arrays import Array


class Withdrawn:
    def __init__(self, study: Database) -> None:
        self._study = study
        rows = study.query("SELECT salt, digest FROM withdrawn")
        self._salts, self._digests = {salt for salt, _ in rows}, {digest for _, digest in rows}

    def __bool__(self) -> bool:
        return bool(self._digests)

    def has_id(self, name: str) -> bool:
        """In any letter case, unless that is someone who is still in the study."""
        select = "SELECT 1 FROM participants WHERE name = ?"
        return self.knows(name) and not self._study.query(select, name)

    def has_samples(self, source_id: str, digests: Iterable[str]) -> bool:
        """Whether a trace with such a `digest_of` was theirs, under their ID before any prefix."""
        return any(self.knows(source_id, each) for each in digests)

    def remember(self, name: str, samples: Iterable[tuple[str, str]]) -> None:
        """`samples` are pairs of an ID and a digest, as `has_samples` will be asked for them."""
        salt = min(self._salts, default=secrets.token_bytes(16))
        insert = "INSERT OR IGNORE INTO withdrawn (salt, digest, is_of_id) VALUES (?, ?, ?)"
        self._study.query(insert, salt, _salted(salt, name), True)
        for source_id, digest in samples:
            self._study.query(insert, salt, _salted(salt, source_id, digest), False)

    def learn_from(self, other: Database, *, shares_ids: bool) -> list[str]:
        """Take over another study's. Returns those of its withdrawn IDs that this one has."""
        select = "SELECT salt, digest, is_of_id FROM withdrawn WHERE ? OR NOT is_of_id"
        insert = "INSERT OR IGNORE INTO withdrawn (salt, digest, is_of_id) VALUES (?, ?, ?)"
        for row in other.query(select, shares_ids):
            self._study.query(insert, *row)
        theirs, names = Withdrawn(other), self._study.query("SELECT name FROM participants")
        return [name for (name,) in names if shares_ids and theirs.has_id(name)]

    def knows(self, name: str, samples: str = "") -> bool:
        """Whether this ID, or it with these samples, has withdrawn. It needs no open study."""
        return any(_salted(salt, name, samples) in self._digests for salt in self._salts)


def digest_of(points: "Array") -> str:
    """Of a trace's points, whatever their order and their clock."""
    known = points[points == points] + 0  # NaN and 0 have several spellings
    known.sort()
    return hashlib.sha256(known.tobytes()).hexdigest()


def _salted(salt: bytes, name: str, samples: str = "") -> bytes:
    return hashlib.sha256(salt + f"{name.strip().casefold()}\0{samples}".encode()).digest()
