"""A study's groups and answers, summed up. Each person counts once in every mean."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import isfinite
from statistics import fmean, median

from ...capture.errors import listed
from ...capture.experiment.experiment import ORDER_ROW
from ...capture.experiment.parts import Questionnaire
from ...capture.study.factors import counted_responses, trial_factors
from ...capture.study.fields import FACTORS, field_privacy
from ...capture.study.records import Trial, natural_key
from ...capture.study.sessions import Response, sessions
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.metrics.intervals import mean_interval
from .tables import Row
from .tidy import tidy_table

QUOTED = "“{}”".format
MOST_VALUES = 8  # a factor with more makes no groups
MEASURES = {
    "fixation_count": "Fixations",
    "mean_fixation_s": "Their length, s",
    "mean_saccade_deg": "Saccade, °",
    "explored_share": "Share explored",
}


class GroupSummary:
    """Of these trials. Private fields are left out unless they are asked for."""

    def __init__(
        self, study: Study, trials: Sequence[Trial], include_private: bool = False
    ) -> None:
        self._study, self._trials = study, trials
        privacy = field_privacy(study)
        private = [
            name for name, is_public in privacy.items() if not (is_public or include_private)
        ]
        factors = trial_factors(study, with_answers=False, private_fields=[*private, ORDER_ROW])
        self._groups: dict[str, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for trial in trials:
            for name, value in factors[trial.id].items():
                self._groups[name][value].append(trial)
        self._of_people = [name for name in self._groups if name in privacy]
        self._answers = [
            (who, each) for who, each in counted_responses(study, trials) if each.value is not None
        ]

    def conditions(self) -> list[str]:
        """The factors that an experimenter set, as opposed to those that people came with."""
        planned = {name for trial in self._trials for name in trial.details.get("factors", {})}
        return [n for n in self._few() if n in planned or n.casefold() in FACTORS]

    def values_of(self, name: str) -> list[str]:
        return sorted(self._groups[name], key=natural_key)

    def sentences(self) -> list[str]:
        """Who took part, by each of their fields, and what they were asked."""
        parts = []
        for name in self._of_people:
            values = {t.participant: v for v, own in self._groups[name].items() for t in own}
            numbers = _numbers(values.values())
            if numbers and len(set(numbers)) > 2:
                low, high, mean = min(numbers), max(numbers), fmean(numbers)
                parts.append(f"By {name}, they ranged from {low:g} to {high:g} (mean {mean:.3g}).")
            elif name in self._few():
                parts.append(f"By {name}, they were {_tally(values.values())}.")
        if asked := dict.fromkeys(each.question.partition(".")[0] for _, each in self._answers):
            parts.append(f"They gave answers to {listed(map(QUOTED, asked), len(asked))}.")
        return parts

    def measure_rows(self, signal: Signal | None) -> list[Row]:
        if not self._few():
            return []
        table = tidy_table(self._study, "trials", signal=signal)
        measured = {row["trial"]: row for row in table.select(["trial", *MEASURES]).to_pylist()}
        return [
            {"Group": title, "People": len({t.participant for t in own}), "Trials": len(own)}
            | {
                heading: _mean_text((t.participant, measured[t.id][key]) for t in own)
                for key, heading in MEASURES.items()
            }
            for title, own in self._titled(self._few()).items()
        ]

    def answer_rows(self) -> list[Row]:
        """Of everyone, and in each of the `conditions`. Scores stand for their items."""
        scored = {
            step.full_name(item)
            for session in sessions(self._study)
            for block in session.design.experiment.blocks
            for step in block.steps
            if isinstance(step, Questionnaire) and step.scores
            for item in step.items
        }
        groups = {"everyone": self._trials, **self._titled(self.conditions())}
        found: dict[str, dict[str, list[tuple[str, Response]]]] = defaultdict(dict)
        for title, trials in groups.items():
            ids, people = {t.id for t in trials}, {t.participant for t in trials}
            is_of_people = all(t.id in ids for t in self._trials if t.participant in people)
            for who, each in self._answers:
                if each.trial_id in ids or (
                    each.trial_id is None and is_of_people and who in people
                ):
                    found[each.question].setdefault(title, []).append((who, each))
        return [
            {"Question": question, "Group": title} | _answer_cells(answers)
            for question, by_group in found.items()
            if question not in scored
            for title, answers in by_group.items()
        ]

    def _few(self) -> list[str]:
        return [name for name, values in self._groups.items() if 2 <= len(values) <= MOST_VALUES]

    def _titled(self, names: Iterable[str]) -> dict[str, list[Trial]]:
        return {f"{n}={v}": self._groups[n][v] for n in names for v in self.values_of(n)}


def _answer_cells(answers: Sequence[tuple[str, Response]]) -> Row:
    people, values = [who for who, _ in answers], [each.value or "" for _, each in answers]
    if numbers := _numbers(values):
        summary = _mean_text(zip(people, numbers, strict=True))
    else:
        summary = _tally(values) if len(set(values)) <= MOST_VALUES else None
    times_s = [each.response_time_s for _, each in answers if each.response_time_s is not None]
    return {
        "Answer": summary,
        "People": len(set(people)),
        "Answers": len(answers),
        "Median time": f"{median(times_s):.2f} s" if times_s else None,
    }


def _numbers(texts: Iterable[str]) -> list[float]:
    """Empty unless all are numbers."""
    try:
        numbers = [*map(float, texts)]
    except ValueError:
        return []
    return numbers if all(map(isfinite, numbers)) else []


def _tally(values: Iterable[str]) -> str:
    counts = Counter(values)
    return listed(f"{value} ({counts[value]})" for value in sorted(counts, key=natural_key))


def _mean_text(values: Iterable[tuple[str, float | None]]) -> str | None:
    """The mean of each person's mean, with its 95% interval."""
    by_person = defaultdict(list)
    for who, value in values:
        if value is not None:
            by_person[who].append(value)
    if not (means := [*map(fmean, by_person.values())]):
        return None
    low, high = mean_interval(means)
    return f"{fmean(means):.3g}" + (f" ({low:.3g} to {high:.3g})" if low < high else "")
