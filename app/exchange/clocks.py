"""Where on its source's clock a trial starts. That is settled here, once, for all its signals.

Samples are stored with the times that they came with, beside the trial's onset.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...capture.errors import SalScopeError
from ...capture.stimuli.medium import Medium
from ...capture.trace import Trace
from .dataset import ImportedTrial

LATEST_START_S = 10  # a trial that starts later, and later than it lasts, is on a running clock


class Span(NamedTuple):
    start_s: float
    end_s: float

    def __str__(self) -> str:
        return f"from {self.start_s:.10g} s to {self.end_s:.10g} s"

    def shifted(self, by_s: float) -> "Span":
        return Span(self.start_s + by_s, self.end_s + by_s)

    def is_near(self, other: "Span") -> bool:
        return max(self.start_s - other.end_s, other.start_s - self.end_s) <= LATEST_START_S

    def overlaps(self, other: "Span") -> bool:
        return self.start_s <= other.end_s and other.start_s <= self.end_s


def spans_of(traces: Iterable[Trace]) -> list[Span]:
    return [Span(float(each.time_s[0]), each.end_s) for each in traces if len(each.time_s)]


def whole(spans: list[Span]) -> Span:
    if len(spans) == 1:
        return spans[0]
    starts_s, ends_s = zip(*spans or [Span(0, 0)], strict=True)
    return Span(min(starts_s), max(ends_s))


def onset_of(trial: ImportedTrial, medium: Medium, stored: Iterable[Span] = ()) -> float:
    """`stored` are the spans of the signals that the study has of this trial already."""
    if trial.onset_s is not None:
        return trial.onset_s
    spans = [*stored, *spans_of(trial.traces)]
    if apart := [each for each in spans[1:] if not each.is_near(spans[0])]:
        raise SalScopeError(
            f"{trial.origin}: one signal of {trial.participant} on {trial.stimulus} runs "
            f"{spans[0]}, and another {apart[0]}. A trial's signals need one clock."
        )
    start_s, end_s = span = whole(spans)
    is_on_video = medium.is_moving and span.overlaps(Span(0, medium.duration_s))
    is_late = abs(start_s) > max(LATEST_START_S, end_s - start_s)
    if trial.is_on_running_clock or (is_late and not is_on_video):
        return start_s
    if medium.is_moving and not is_on_video:
        raise SalScopeError(
            f"{trial.origin}: this trial runs {span}, but {medium.name} lasts "
            f"{medium.duration_s:.3g} s. Times must be seconds from its first frame."
        )
    return 0.0
