"""How a design's lists are laid out as rows to type in, and read back from them."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .....capture.experiment.parts import label_of_each
from ....state.outline import Piece
from .rows_editor import TICK

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Listing:
    title: str
    advice: str
    widths: dict[str, int]
    rows_of: Callable[[Piece], Rows]
    values_of: Callable[[Rows], Piece]


def _joined(words: Sequence[str]) -> str:
    quoted = ('"{}"'.format(w.replace('"', '""')) if {",", '"'} & {*w} else w for w in words)
    return ", ".join(quoted)


def _split(text: str) -> list[str]:
    words = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [word.strip() for word in words if word.strip()]


def _factors(key: str, title: str, advice: str) -> Listing:
    def values_of(rows: Rows) -> Piece:
        levels: dict[str, list[str]] = {}
        for name, text in rows:
            levels.setdefault(name, []).extend(_split(text))
        return {key: levels}

    return Listing(
        title,
        advice,
        {"Factor": 2, "Levels, with commas": 3},
        lambda piece: [(name, _joined(levels)) for name, levels in piece[key].items()],
        values_of,
    )


def _options_as_rows(piece: Piece) -> Rows:
    labels = label_of_each(piece["options"], piece["labels"]) or [""] * len(piece["options"])
    return list(zip(piece["options"], labels, strict=True))


def _options_from(rows: Rows) -> Piece:
    labels = [label for _, label in rows]
    return {"options": [option for option, _ in rows], "labels": labels if any(labels) else []}


LISTS = {
    "between": _factors(
        "between",
        "Between participants",
        "Such as task, with the levels free, search. People are dealt to them in balance. "
        "Give a step “Only if” task=search to show it to one group.",
    ),
    "within": _factors(
        "within",
        "Dealt to stimuli",
        "Such as list, with the levels A, B. Give a block the stimuli list=A. "
        "To set levels yourself, use the Stimuli tab.",
    ),
    "factors": Listing(
        "Factors of its trials",
        "Such as phase and test. Each becomes a column of the tables.",
        {"Factor": 1, "Level": 1},
        lambda piece: list(piece["factors"].items()),
        lambda rows: {"factors": {name: level for name, level in rows}},  # noqa: C416
    ),
    "options": Listing("Options", "", {"Answer": 2, "Label": 3}, _options_as_rows, _options_from),
    "items": Listing(
        "Items",
        "A tick reverses an item in scores.",
        {"Name": 2, "Text": 4, "Reversed": TICK},
        lambda piece: [(each["name"], each["text"], each["reversed"]) for each in piece["items"]],
        lambda rows: {"items": [{"name": n, "text": t, "reversed": r} for n, t, r in rows]},
    ),
    "scores": Listing(
        "Scores",
        "Each is the sum of its items, times its weight.",
        {"Name": 3, "Items, with commas": 6, "Weight": 2},
        lambda piece: [(s["name"], _joined(s["items"]), s["weight"]) for s in piece["scores"]],
        lambda rows: {
            "scores": [
                {"name": name, "items": _split(items), "weight": weight.replace(",", ".") or 1}
                for name, items, weight in rows
            ]
        },
    ),
}
