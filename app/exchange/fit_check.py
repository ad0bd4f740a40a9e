"""Refusing trials that cannot be true of eyes and heads on their stimuli."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import ArrayLike

from ...capture.errors import SalScopeError
from ...capture.reporting import report
from ...capture.stimuli.medium import Medium
from ...capture.trace import Trace
from .dataset import ImportedTrial
from .head_frame import ReachCheck

LONGEST_USUAL_FIXATION_S = 20
FEWEST_TO_FIT = 10  # rows on a stimulus, from which their units are judged
IN_SECONDS = "duration_s must be in seconds, not in milliseconds"
SPARSE_S = 0.15  # samples that lie further apart may be a list of fixations


class FitCheck:
    """Refuses positions and times that would leave a stimulus's maps empty, or wrong."""

    def __init__(self) -> None:
        self.reach = ReachCheck()
        self._counts: dict[tuple[Medium, str], Counter[str]] = defaultdict(Counter)
        self._origins: dict[Medium, str] = {}
        self._restless: list[tuple[int, str]] = []  # sparse traces without a fixation: rows, origin
        self._may_rest, self._is_even = False, True
        self._early: dict[str, str] = {}  # by stimulus: an origin, while no trial reaches its onset

    def add(self, trial: ImportedTrial, medium: Medium, onset_s: float) -> None:
        length_s = medium.duration_s
        for trace in trial.traces:
            self._note_rest(trace, trial.origin)
            if len(trial.traces) > 1 and trace.signal == "head" and trace.surface.surrounds:
                for gaze in (each for each in trial.traces if each.is_gaze):
                    self.reach.add(trace, gaze, trial.stimulus, trial.origin)
            if trace.end_s >= onset_s:
                self._early[trial.stimulus] = ""
            elif len(trace.time_s) >= FEWEST_TO_FIT:
                self._early.setdefault(trial.stimulus, trial.origin)
            if trace.lasting_s is None and trace.surface.surrounds and not medium.is_moving:
                continue  # `check_trace` and `Extent` have judged it
            self._origins.setdefault(medium, trial.origin)
            counts = self._counts[medium, trace.signal]
            counts["rows"] += len(trace.time_s)
            if medium.is_moving:
                counts["untimely"] += _count(
                    np.abs(trace.time_s - onset_s - length_s / 2) > length_s + 5
                )
            if trace.lasting_s is not None:
                most_s = max(LONGEST_USUAL_FIXATION_S, length_s)
                counts["endless"] += _count(trace.lasting_s > most_s)
                counts["instant"] += _count(trace.lasting_s == 0)
                if len(steps_s := np.diff(trace.time_s)):
                    counts["apart"] += _count(steps_s > 100 * trace.lasting_s[:-1].clip(0.2))
            if not medium.surface.surrounds:
                counts["tracked"] += _count(trace.tracked)
                counts["outside"] += _count(trace.tracked & ~medium.surface.contains(trace.points))
                counts["tiny"] += _count((np.abs(trace.points) <= 1).all(axis=1))

    def require_fit(self) -> None:
        for (medium, _), counts in self._counts.items():
            if counts["rows"] >= FEWEST_TO_FIT and (fault := _misfit(medium, counts)):
                raise SalScopeError(
                    f"The samples do not fit {medium.name} ({self._origins[medium]}): {fault}."
                )
        for stimulus, origin in self._early.items():
            if origin:
                raise SalScopeError(
                    f"{origin}: all samples on {stimulus} come before its onset. Time must count "
                    "from there."
                )
        total = sum(self._counts.values(), Counter[str]())
        if total["rows"] and total["rows"] == total["outside"]:
            medium, origin = next(iter(self._origins.items()))
            raise SalScopeError(f"{origin}: no position lies on its picture: {_size_of(medium)}.")
        if 1 < total["rows"] == total["endless"]:
            raise SalScopeError(f"{next(iter(self._origins.values()))}: {IN_SECONDS}.")
        if not self._may_rest and sum(rows for rows, _ in self._restless) >= FEWEST_TO_FIT:
            text = (
                f"{self._restless[0][1]}: these rows lie too far apart to hold a fixation, so "
                "every map would be empty. If each is a fixation, give its duration: duration_s "
                "in a plain table, or duration_column in a mapping."
            )
            if not self._is_even:
                raise SalScopeError(text)
            report("message", text=text, lasting=True)  # they may be a slow logger's samples
        self.reach.require_reach()

    def _note_rest(self, trace: Trace, origin: str) -> None:
        """Rows that are few and always on the move may be no samples."""
        if self._may_rest or len(trace.time_s) < 3:
            return
        steps_s = np.diff(trace.time_s)
        usual_s = np.sort(steps_s)[len(steps_s) // 2]
        if trace.lasting_s is None and usual_s > SPARSE_S:
            from ...model.attention.detection import HEAD, fixation_events

            if not len(fixation_events(trace.in_degrees(), HEAD).time_s):
                self._restless.append((len(trace.time_s), origin))
                self._is_even &= bool(np.ptp(steps_s) <= usual_s / 4)
                return
        self._may_rest = True


def _count(flags: ArrayLike) -> int:
    return int(np.count_nonzero(flags))


def _size_of(medium: Medium) -> str:
    return "x_px and y_px must be its own pixels, and it is {}×{}".format(*medium.size_px)


def _misfit(medium: Medium, counts: Counter[str]) -> str | None:
    if counts["untimely"] > 0.8 * counts["rows"]:
        return (
            f"time_s must be seconds from the first frame, and it lasts {medium.duration_s:.1f} s"
        )
    if counts["instant"] == counts["rows"]:
        return "every fixation lasts 0 s, as if durations had been rounded"
    if counts["endless"] > counts["rows"] / 2:
        return IN_SECONDS
    if counts["apart"] > counts["rows"] / 2:
        return "time_s must be in seconds, not in milliseconds"
    if max(counts["tiny"], counts["outside"]) > counts["tracked"] / 2:
        return _size_of(medium)
    return None
