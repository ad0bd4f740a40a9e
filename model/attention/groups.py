"""Groups of trials, by their participants, factors and answers."""

import operator
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from statistics import median_high

from ...capture.errors import SalScopeError, listed
from ...capture.study.factors import trial_factors
from ...capture.study.records import natural_key
from ...capture.study.store import Study

OTHERS = "others"  # as the second group: all that is not in the first
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
CONDITION = re.compile(r"(.+?)\s*(>=|<=|>|<|=)\s*(.*)", re.DOTALL)


class Group(frozenset[str]):
    """Participants, the texts that `Groups.find` finds them by, and perhaps only some trials."""

    texts: tuple[str, ...] = ()
    trials: frozenset[int] | None = None

    @classmethod
    def named(
        cls, members: Iterable[str], *texts: str, trials: Iterable[int] | None = None
    ) -> "Group":
        group = cls(members)
        group.texts, group.trials = texts, None if trials is None else frozenset(trials)
        return group


def holds(group: Collection[str] | None, participant: str, trial_id: int | None) -> bool:
    """None is everyone."""
    if isinstance(group, Group) and group.trials is not None:
        return trial_id in group.trials
    return group is None or participant in group


class Groups:
    """Those that a study has now."""

    def __init__(self, study: Study) -> None:
        select = "SELECT id, participant FROM trials WHERE purpose = 'real' AND status = 'complete'"
        self._people = {each.name for each in study.participants()}
        self._owners: dict[int, str] = dict(study.query(select))
        self._trials: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        factors = trial_factors(study)
        for trial_id in self._owners:
            for name, value in factors[trial_id].items():
                self._trials[name][value].add(trial_id)

    def values(self) -> dict[str, list[str]]:
        """Of each field, factor and question."""
        return {name: sorted(self._trials[name], key=natural_key) for name in sorted(self._trials)}

    def labels(self, most_values: int = 12) -> list[str]:
        """Groups to offer: each of a few values, and the halves of a scale of numbers.

        The many items of questionnaires come last.
        """
        labels = []
        for name, values in sorted(self.values().items(), key=lambda each: "." in each[0]):
            labels += [f"{name}={value}" for value in values if len(values) <= most_values]
            with suppress(ValueError):
                numbers = [float(v) for v in values for _ in self._trials[name][v]]
                if len(values) > 2 and (middle := median_high(numbers)) > min(numbers):
                    labels += [f"{name}<{middle:.15g}", f"{name}>={middle:.15g}"]
        return labels

    def find(self, *texts: str, first: Collection[str] | None = None) -> Group:
        """The trials that any of the texts describes: `P01,P02`, `task=search`, `rating>=7`, or
        such conditions joined by ` and `. Beside a `first` group, `others` is all the rest.
        """
        trials: set[int] = set()
        for text in texts:
            if text == OTHERS and first is not None and text not in self._people:
                trials |= self._owners.keys() - self._trials_of(first)
            else:
                trials |= self._matching(text)
        return Group.named({self._owners[each] for each in trials}, *texts, trials=trials)

    def within(self, group: Group, other: Collection[str] | None) -> Group:
        """Its trials that the other holds too. None is everyone."""
        if other is None:
            return group
        trials = {*self._trials_of(group)}.intersection(self._trials_of(other))
        wider = getattr(other, "texts", ()) or [",".join(sorted(other))]
        texts = (f"{own} and {each}" for own in group.texts for each in wider)
        return Group.named({self._owners[each] for each in trials}, *texts, trials=trials)

    def _trials_of(self, group: Collection[str]) -> Collection[int]:
        if isinstance(group, Group) and group.trials is not None:
            return group.trials
        return {trial_id for trial_id, owner in self._owners.items() if owner in group}

    def _matching(self, text: str) -> set[int]:
        if text in self._people:
            return {*self._trials_of({text})}
        if not (condition := CONDITION.fullmatch(text)):
            names = {name.strip() for name in text.split(",")}
            if unknown := sorted(names - self._people):
                raise SalScopeError(f"The study has no participant {listed(unknown)}.")
            return {*self._trials_of(names)}
        name, sign, wanted = condition.groups()
        by_value = self._trials.get(name, {})
        if sign == "=" and wanted in by_value:
            return by_value[wanted]
        if " and " in text:
            if not (both := set.intersection(*map(self._matching, text.split(" and ")))):
                raise SalScopeError(f"No trial has {text} at once.")
            return both
        found: set[int] = set()
        for value, trials in by_value.items() if sign in COMPARISONS else ():
            with suppress(ValueError):  # text is neither more nor less than a number
                found |= trials if COMPARISONS[sign](float(value), float(wanted)) else set()
        if not found:
            known = [f"{name}={value}" for value in self.values().get(name, [])]
            there_is = listed(known or self.values()) or "no field"
            raise SalScopeError(f"No participant or trial has {text}. There is {there_is}.")
        return found


def find_group(study: Study, *texts: str, first: Collection[str] | None = None) -> Group:
    """See `Groups.find`."""
    return Groups(study).find(*texts, first=first)
