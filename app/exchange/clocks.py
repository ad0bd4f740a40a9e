"""Where on its source's clock a trial starts. That is settled here, once, for all its signals.

Samples are stored with the times that they came with, beside the trial's onset.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.stimuli.medium import Medium
from ...capture.trace import Trace
from .dataset import ImportedTrial

LATEST_START_S = 10  # a trial that starts later, and later than it lasts, is on a running clock
LIKE_LENGTH, LATEST_SHARE = 0.1, 0.25  # so is one as long as its video that starts later into it
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ticks": 1e7, "ns": 1e9}
# The years 2000 to 2060 in steps of 100 ns, since the year 1 in .NET and since 1601 in Windows.
DATES_IN_TICKS = ((6.308e17, 6.498e17), (1.259e17, 1.449e17))


def are_ticks(stamps: Array) -> bool:
    """No other unit of any usual clock gives numbers of this size."""
    return any(first < stamps[0] < last for first, last in DATES_IN_TICKS)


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
    if not start_s and not medium.is_moving:
        return 0.0
    is_on_video = medium.is_moving and span.overlaps(Span(0, medium.duration_s))
    is_late = abs(start_s) > max(LATEST_START_S, end_s - start_s)
    is_past_video = end_s > (1 + LIKE_LENGTH) * medium.duration_s  # as on any still
    if trial.is_in_turn and start_s > 0 and is_past_video:
        return start_s
    is_whole_video = abs(end_s - start_s - medium.duration_s) <= LIKE_LENGTH * medium.duration_s
    is_shifted = medium.is_moving and is_whole_video and start_s > LATEST_SHARE * medium.duration_s
    if trial.is_on_running_clock or is_shifted or (is_late and not is_on_video):
        return start_s
    if medium.is_moving and not is_on_video:
        raise SalScopeError(
            f"{trial.origin}: this trial runs {span}, but {medium.name} lasts "
            f"{medium.duration_s:.3g} s. Times must be seconds from its first frame. If its "
            "clock ran on, import it through a mapping with running_clock."
        )
    return 0.0
