"""Orders of stimuli and blocks."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import TypeVar

from ..errors import SalScopeError

T = TypeVar("T")


def draw(*key: object) -> int:
    """A 64-bit random number that is the same for a key on every machine and in every version."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8])


def latin_row(items: Sequence[T], row: int) -> list[T]:
    """Of Williams's square, in which each item follows each other one equally often.

    It has as many rows as items, or twice as many if their number is odd. They count from 0.
    """
    count = len(items)
    zigzag = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    order = [items[(step + row) % count] for step in zigzag]
    return order[::-1] if count % 2 and row // count % 2 else order


def kept_apart(names: Sequence[str], kinds: Mapping[str, str]) -> list[str]:
    """As near to their order as can be, with no two of a kind in a row."""
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for place, name in enumerate(names):
        waiting[kinds[name]].append(place)
    for kind, count in Counter(kinds[name] for name in names).items():
        if 2 * count > len(names) + 1:
            raise SalScopeError(
                f"{count} of its {len(names)} stimuli are {kind or 'without that field'}, "
                "so two of them must come in a row."
            )
    order, last = [], None
    for left in range(len(names), 0, -1):
        free = [kind for kind, places in waiting.items() if places and kind != last]
        pressing = [kind for kind in free if 2 * len(waiting[kind]) > left]
        last = min(pressing or free, key=lambda kind: waiting[kind][0])
        order.append(names[waiting[last].popleft()])
    return order
