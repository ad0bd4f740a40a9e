"""Adding, moving and removing a draft's blocks and steps, in place.

Each returns the place that should be chosen afterwards.
"""

from collections.abc import Iterable
from copy import deepcopy
from itertools import count
from typing import Any

from ...capture.experiment.experiment import Block
from ...capture.experiment.parts import PARTS
from ...capture.study.drafts import Draft

Place = tuple[int, ...]  # none for the whole, a block's index, or a block's and a step's
Piece = dict[str, Any]

SCALE = {"options": list("12345")}
STARTERS: dict[str, Piece] = {  # what a new step needs to be valid
    "text": {"text": "Press to go on."},
    "question": {"name": "rating", "text": "How much do you like this scene?"} | SCALE,
    "questionnaire": {"name": "mood", "items": [{"name": "calm", "text": "I feel calm."}]} | SCALE,
}


def piece_at(draft: Draft, place: Place) -> Piece:
    return _siblings(draft, place)[place[-1]] if place else draft


def nearest(draft: Draft, place: Place) -> Place:
    """That exists."""
    found: Place = ()
    for index in place:
        if not (pieces := _siblings(draft, (*found, 0))):
            break
        found = (*found, min(index, len(pieces) - 1))
    return found


def add_block(draft: Draft, place: Place, kind: str) -> Place:
    """Below the chosen one, with one step of this kind."""
    block = Block(name="Trials" if kind == "stimulus" else "Messages", steps=[_starter(kind)])
    return _insert(draft, (place[0] + 1 if place else len(draft["blocks"]),), _plain(block))


def add_step(draft: Draft, place: Place, kind: str, values: Piece | None = None) -> Place:
    """Below the chosen step, or else at the end of the chosen block or of the last."""
    if not draft["blocks"]:
        return (*add_block(draft, (), kind), 0)
    block = place[0] if place else len(draft["blocks"]) - 1
    index = place[1] + 1 if len(place) == 2 else len(draft["blocks"][block]["steps"])
    step = PARTS[kind](**values) if values else _starter(kind)
    return _insert(draft, (block, index), _plain(step))


def duplicate(draft: Draft, place: Place) -> Place:
    return _insert(draft, (*place[:-1], place[-1] + 1), deepcopy(piece_at(draft, place)))


def remove(draft: Draft, place: Place) -> Place:
    del _siblings(draft, place)[place[-1]]
    return nearest(draft, place)


def destination(draft: Draft, place: Place, by: int) -> Place | None:
    """One up (−1) or down (1). A step at its block's edge goes on into the next block."""
    if place and 0 <= place[-1] + by < len(_siblings(draft, place)):
        return (*place[:-1], place[-1] + by)
    if len(place) == 2 and 0 <= (block := place[0] + by) < len(draft["blocks"]):
        return block, 0 if by > 0 else len(draft["blocks"][block]["steps"])
    return None


def move(draft: Draft, place: Place, by: int) -> Place:
    target = destination(draft, place, by) or place
    _siblings(draft, target).insert(target[-1], _siblings(draft, place).pop(place[-1]))
    return target


def _siblings(draft: Draft, place: Place) -> list[Piece]:
    pieces: list[Piece] = draft["blocks"][place[0]]["steps"] if place[1:] else draft["blocks"]
    return pieces


def _starter(kind: str) -> Any:
    return PARTS[kind](**STARTERS.get(kind, {}))


def _plain(settings: Any) -> Piece:
    return dict(settings.model_dump(mode="json"))


def _insert(draft: Draft, place: Place, piece: Piece) -> Place:
    siblings = _siblings(draft, place)
    if "name" in piece:
        piece["name"] = _free_name(piece["name"], (each.get("name", "") for each in siblings))
    siblings.insert(place[-1], piece)
    return place


def _free_name(name: str, taken: Iterable[str]) -> str:
    folded = {each.casefold() for each in taken}
    names = (f"{name}{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each.casefold() not in folded)
