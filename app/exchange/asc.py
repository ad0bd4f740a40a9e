"""The lines of an EyeLink `.asc` file, as SR Research's edf2asc writes them. Times are in ms."""

import re
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...model.sheets.encodings import text_lines

MESSAGE = re.compile(r"MSG\s+([\d.,]+)\s+(?:([+-]?\d+)\s+(?=\S))?(.*)")


@dataclass(frozen=True)
class Message:
    time_ms: float
    text: str
    line: int


@dataclass
class Asc:
    samples: Array  # time, and x and y of the left eye and of the right
    fixations: dict[str, Array]  # by eye: start, duration, x and y
    messages: list[Message] = field(default_factory=list)  # in the file's order
    recordings: list[tuple[int, float, float]] = field(default_factory=list)  # line, start, end


def read_asc(path: Path) -> Asc:
    asc, samples, eyes = Asc(np.empty(0), {}), array("d"), ["RIGHT"]
    fixations: dict[str, list[list[float]]] = {}
    number, line = 0, ""
    try:
        for number, line in enumerate(text_lines(path), 1):
            if not line.endswith("\n") and _is_open(asc) and not line.startswith("END"):
                break  # the file was cut off
            kind, *cells = line.replace(",", ".").split() or [""]  # as some languages write them
            if kind[:1].isdecimal() and _is_open(asc):
                first = _place(cells[:2])
                pair = first + _place(cells[3:5]) if len(eyes) > 1 else first * 2
                samples.extend([float(kind), *pair])
            elif kind == "MSG" and (found := MESSAGE.match(line.strip())):
                # An offset says how long before the message its event took place.
                time_ms = float(cells[0]) - int(found[2] or 0)
                asc.messages.append(Message(time_ms, found[3], number))
            elif kind == "EFIX":
                row = [float(cells[1]), float(cells[3]), *_place(cells[4:6])]
                fixations.setdefault(cells[0], []).append(row)
            elif kind == "START":
                asc.recordings.append((number, float(cells[0]), np.inf))
            elif kind == "END" and asc.recordings:
                asc.recordings[-1] = *asc.recordings[-1][:2], float(cells[0])
            if kind in ("START", "SAMPLES"):
                eyes = [each for each in cells if each in ("LEFT", "RIGHT")]
            if kind in ("SAMPLES", "EVENTS") and cells[0] != "GAZE":
                raise SalScopeError(
                    f"{path} holds {cells[0]} positions. Convert it again with gaze on the screen: "
                    "edf2asc -sg."
                )
    except (ValueError, IndexError):
        raise SalScopeError(f"{path}, line {number} is damaged: {line.strip()[:80]!r}.") from None
    if not asc.recordings:
        raise SalScopeError(f"{path} has no START of a recording. Convert it with its events.")
    asc.samples = np.array(samples).reshape(-1, 5)
    asc.samples = asc.samples[np.argsort(asc.samples[:, 0], kind="stable")]
    asc.fixations = {eye: np.array(rows) for eye, rows in fixations.items()}
    return asc


def _is_open(asc: Asc) -> bool:
    """Outside a recording, lines of numbers belong to a calibration."""
    return bool(asc.recordings) and asc.recordings[-1][2] == np.inf


def _place(cells: list[str]) -> list[float]:
    x, y = cells
    return [np.nan, np.nan] if "." in cells else [float(x), float(y)]
