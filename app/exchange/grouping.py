"""Bringing each trial's rows together, in whatever order they come, in bounded memory."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.study.records import natural_key
from ...model.sheets.reading import Block

SHORTEST_RUN = 100  # of one trial's rows, on average, that go to disk as they come
FEWEST_IN_TURN = 10  # rows. Shorter trials may miss each other by chance
HELD_BYTES = 1 << 25  # of mixed samples, before they are sorted and go to disk
# What tells trials apart, and how many values each may take in one file.
MOST_LABELS = {
    "participant": 1 << 18,
    "stimulus": 1 << 16,
    "trial": 1 << 22,
    "status": 4,
    "simulated": 4,
    "signal": 4,
}

Labels = tuple[Array, list[str]] | str  # codes and what they stand for, or one label for all rows
Key = tuple[str, ...]  # in the order of MOST_LABELS


@dataclass
class _Part:
    """One file's rows of one trial."""

    origin: str
    place: tuple[int, int]  # the file's number, and the line
    kind: np.dtype
    start_s: float = math.inf
    end_s: float = -math.inf
    runs: list[tuple[int, int]] = field(default_factory=list)  # offset and length, in bytes


class RowGrouper:
    def __init__(self, spill: BinaryIO) -> None:
        self._spill = spill
        self._parts: dict[Key, dict[Path, _Part]] = {}
        self._held: list[tuple[Array, Array, Array]] = []  # groups, lines, samples
        self._path, self._kind = Path(), np.dtype(np.void)
        self._files = 0
        self._spellings: dict[str, str] = {}
        self._codes: dict[str, dict[str, int]] = {}

    def add(self, block: Block, labels: Mapping[str, Labels], samples: Array) -> None:
        """`samples` has a record for each of the block's rows."""
        if block.path != self._path or samples.dtype != self._kind:
            self._flush()
            self._path, self._kind = block.path, samples.dtype
            self._files += 1
            self._codes = {name: {} for name in MOST_LABELS}
        groups, stride = np.zeros(len(block), np.int64), 1
        for name, most in reversed(MOST_LABELS.items()):
            given, known = labels.get(name, ""), self._codes[name]
            codes, texts = (0, [given]) if isinstance(given, str) else given
            if name == "stimulus":  # file names know no letter case
                texts = [self._spellings.setdefault(text.casefold(), text) for text in texts]
            lookup = np.array([known.setdefault(text, len(known)) for text in texts]) * stride
            if len(known) > most:
                raise SalScopeError(f"{block.path} has over {most:,} values of {name}.")
            if lookup.any():
                groups += lookup.take(codes)
            stride *= most
        records = samples.view(f"V{samples.itemsize}")  # which copy faster than their fields
        starts = _run_starts(groups)
        if len(starts) * SHORTEST_RUN <= len(groups):
            self._write(records, starts, groups[starts], block.lines[starts])
            return
        self._held.append((groups, block.lines, records))
        if sum(each.nbytes for *_, each in self._held) > HELD_BYTES:
            self._flush()

    def keys(self) -> list[Key]:
        self._flush()
        return sorted(self._parts, key=self._rank)

    def in_turn(self) -> set[str]:
        """Who has several trials that never share a time, as on a clock that ran on."""
        self._flush()
        trials: dict[str, dict[Key, list[_Part]]] = defaultdict(lambda: defaultdict(list))
        for key, parts in self._parts.items():
            trials[key[0]][key[1:3]] += parts.values()
        return {who for who, own in trials.items() if _follow_each_other(list(own.values()))}

    def _rank(self, key: Key) -> tuple[object, ...]:
        """Each person's trials as they were shown: by their numbers, or else as they stand."""
        participant, stimulus, label, *_ = key
        if any(map(str.isdecimal, label)) or not label:
            return participant, natural_key(label), stimulus, (0, 0), key
        return participant, "", stimulus, next(iter(self._parts[key].values())).place, key

    def take(self, key: Key) -> tuple[str, Array]:
        """Where a trial's rows start, and its samples. A file's copy adds none."""
        parts = list(self._parts.pop(key).values())
        for part in parts:
            if part.kind != parts[0].kind:
                raise SalScopeError(f"{part.origin} has other columns than {parts[0].origin}.")
        contents = [b"".join(map(self._read, part.runs)) for part in parts]
        distinct = [at for at, each in enumerate(contents) if each not in contents[:at]]
        if len(distinct) > 1:
            _require_in_turn(key, [(parts[at], contents[at]) for at in distinct])
        samples = np.frombuffer(b"".join(contents[at] for at in distinct), parts[0].kind)
        return parts[0].origin, samples

    def _read(self, run: tuple[int, int]) -> bytes:
        self._spill.seek(run[0])
        return self._spill.read(run[1])

    def _flush(self) -> None:
        if not self._held:
            return
        groups, lines, samples = map(np.concatenate, zip(*self._held, strict=True))
        self._held.clear()
        order = np.argsort(groups, kind="stable")
        starts = _run_starts(groups[order])
        self._write(samples.take(order), starts, groups[order[starts]], lines[order[starts]])

    def _write(self, records: Array, starts: Array, groups: Array, lines: Array) -> None:
        """Runs of records, each with its start, its group and its first line."""
        size, offset = records.itemsize, self._spill.tell()
        self._spill.write(records.data)
        codes = np.unravel_index(groups, tuple(MOST_LABELS.values()))
        labels = [
            np.array(list(known), object)[each]
            for known, each in zip(self._codes.values(), codes, strict=True)
        ]
        lengths = np.diff(starts, append=len(records))
        runs = zip((offset + starts * size).tolist(), (lengths * size).tolist(), strict=True)
        time_s = records.view(self._kind)["time_s"]
        spans_s = zip(
            *(e.reduceat(time_s, starts).tolist() for e in (np.minimum, np.maximum)), strict=True
        )
        keys = zip(*labels, strict=True)
        for key, line, run, (start_s, end_s) in zip(keys, lines, runs, spans_s, strict=True):
            parts = self._parts.setdefault(key, {})
            if self._path not in parts:
                parts[self._path] = _Part(
                    f"{self._path}, line {line}", (self._files, line), self._kind
                )
            (part := parts[self._path]).runs.append(run)
            part.start_s, part.end_s = min(part.start_s, start_s), max(part.end_s, end_s)


def records_of(columns: Mapping[str, Array]) -> Array:
    """A record for each of the times. A column of several numbers is stored as float32."""
    kind = [(name, "<f4" if v.ndim > 1 else "<f8", v.shape[1:]) for name, v in columns.items()]
    samples = np.empty(len(columns["time_s"]), kind)
    for name, values in columns.items():
        for target, column in zip(*map(np.atleast_2d, (samples[name].T, values.T)), strict=True):
            target[:] = column  # several times faster than all at once
    return samples


def _follow_each_other(trials: list[list[_Part]]) -> bool:
    spans_s = sorted((min(p.start_s for p in t), max(p.end_s for p in t)) for t in trials)
    if len(trials) < 2 or any(start_s < end_s for (_, end_s), (start_s, _) in pairwise(spans_s)):
        return False
    rows = (sum(size // p.kind.itemsize for p in t for _, size in p.runs) for t in trials)
    return 2 * sum(count >= FEWEST_IN_TURN for count in rows) > len(trials)


def _require_in_turn(key: Key, parts: list[tuple[_Part, bytes]]) -> None:
    """Several files may each hold a stretch of a trial, but not the same one."""
    times_s = [(np.frombuffer(data, part.kind)["time_s"], part.origin) for part, data in parts]
    spans = sorted((each.min(), each.max(), origin) for each, origin in times_s)
    for (_, end_s, first), (start_s, _, second) in pairwise(spans):
        if start_s < end_s:
            raise SalScopeError(
                f"{first} and {second} hold different samples of {key[0]} on {key[1]} at the same "
                "time. Import two people's files one at a time with a --prefix, and tell two "
                "showings apart with a column named trial."
            )


def _run_starts(values: Array) -> Array:
    return np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
