"""How a design refers to factors and fields: `task=search` in a condition, `{target}` in a text."""

import re
from collections.abc import Iterator, Mapping

from ..errors import SalScopeError, listed

PLACEHOLDER = re.compile(r"\{(\w[^{}\n]*)\}")
COMPARISON = re.compile(r"\s*([^=]+?)\s*(!?=)\s*(.*?)\s*", re.DOTALL)
Values = Mapping[str, str]


def filled(text: str, values: Values) -> str:
    return PLACEHOLDER.sub(lambda found: value_of(found[1], values), text)


def is_met(condition: str, values: Values) -> bool:
    """An empty one always is. Letter case does not matter in values."""
    outcomes = [
        (value_of(name, values).casefold() == filled(wanted, values).casefold()) == (sign == "=")
        for name, sign, wanted in comparisons(condition)
    ]
    return all(outcomes)


def value_of(name: str, values: Values) -> str:
    if name not in values:
        known = f" There is {listed(sorted(values))}." if values else ""
        raise SalScopeError(f"There is no factor or field {name} here.{known}")
    return values[name]


def comparisons(condition: str) -> Iterator[tuple[str, str, str]]:
    """Each is a name, `=` or `!=`, and a value."""
    for text in condition.split(" and ") if condition.strip() else ():
        if not (found := COMPARISON.fullmatch(text)):
            raise SalScopeError(f"“{text}” is no condition. Write it as task=search or list!=A.")
        yield found[1], found[2], found[3]


def names_in_text(text: str) -> list[str]:
    return PLACEHOLDER.findall(text)


def names_in_condition(condition: str) -> list[str]:
    parts = map(COMPARISON.fullmatch, condition.split(" and "))
    return [*(found[1] for found in parts if found), *names_in_text(condition)]
