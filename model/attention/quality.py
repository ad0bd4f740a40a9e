"""Rules that point at doubtful trials. They flag; the researcher excludes."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ...capture.arrays import as_pairs
from ...capture.geometry.sphere import distance_deg
from ...capture.parallel import spread
from ...capture.study.annotations import annotate, annotations
from ...capture.study.exclusions import Exclusion, new_exclusions
from ...capture.study.quality_rules import QualityRules
from ...capture.study.records import Trial
from ...capture.study.store import Study
from ...capture.trace import GIVEN_FIXATIONS, Trace
from .detection import eye_events, tracked_samples
from .eye_events import precision_deg
from .speeds import runs_of
from .starts import common_start_deg

WHOLE_DEGREE_PATIENCE = 5  # a still head repeats its values for longer when they are rounded
BLINK_S = 0.4  # a shorter gap in gaze is a blink or a saccade, and is not lost


@dataclass(frozen=True)
class TrialQuality:
    trial_id: int
    participant: str
    stimulus: str
    lost_share: float  # of the trial's time; like gap and freeze, the worse of head and gaze
    longest_gap_s: float
    start_error_deg: float | None  # None where viewers had no common start
    longest_frozen_s: float
    coverage_deg: float | None  # of longitude, on the sphere
    flags: list[str]
    excluded: str | None  # the reason
    calibration_error_deg: float | None = None  # where SalScope calibrated
    precision_deg: float | None = None  # of gaze: the RMS step between samples in fixations
    data_loss_share: float | None = None  # of gaze: the time without it, blinks included
    dropped_frames: int | None = None  # or late, where SalScope recorded

    def row(self) -> dict[str, Any]:
        row = vars(self).copy()
        del row["flags"], row["excluded"]
        return row | {"flags": ", ".join(self.flags), "excluded": self.excluded or ""}


def check_quality(study: Study, rules: QualityRules | None = None) -> list[TrialQuality]:
    """Every complete, real trial, excluded or not. Without `rules`, the study's apply."""
    rules = rules or quality_rules(study)
    reasons = {each.trial_id: each.reason for each in annotations(study, Exclusion)}
    by_stimulus, cut_short, second_tries = defaultdict(list), set(), set()
    for trial in study.trials_where("purpose = 'real'"):
        if trial.status == "complete":
            by_stimulus[trial.stimulus].append(trial)
            if (trial.participant, trial.stimulus) in cut_short:
                second_tries.add(trial.id)
        elif trial.details.get("showing") != 0:
            cut_short.add((trial.participant, trial.stimulus))
    checked, stimuli = [], {each.name: each for each in study.stimuli()}

    def read(name: str) -> _Viewings:
        video_s = stimuli[name].medium.duration_s if stimuli[name].is_moving else None
        trials = by_stimulus[name]
        return _Viewings(trials, _heads_and_eyes(study, trials), video_s, rules)

    for found in chain.from_iterable(spread(_Viewings.check, by_stimulus, "Checking trials", read)):
        if rules.flag_second_tries and found.trial_id in second_tries:
            found.flags.append("second try")
        checked.append(replace(found, excluded=reasons.get(found.trial_id)))
    return checked


def quality_rules(study: Study) -> QualityRules:
    return next(iter(annotations(study, QualityRules)), QualityRules())


def exclusions_by_rule(study: Study, checked: list[TrialQuality]) -> list[Exclusion]:
    return new_exclusions(
        study, {each.trial_id: ", ".join(each.flags) for each in checked if each.flags}
    )


def exclude_flagged(study: Study) -> int:
    """Exclude the trials that a rule flags, with the rule as the reason. Returns how many."""
    exclusions = exclusions_by_rule(study, check_quality(study))
    annotate(study, exclusions)
    return len(exclusions)


class _Viewings(NamedTuple):
    """The trials of one stimulus."""

    trials: list[Trial]
    signals: list[list[Trace]]
    video_s: float | None
    rules: QualityRules

    def check(self) -> list[TrialQuality]:
        start_deg = common_start_deg([traces[0] for traces in self.signals])
        return [
            _check(trial, traces, self.video_s, start_deg, self.rules)
            for trial, traces in zip(self.trials, self.signals, strict=True)
        ]


class _Tracking(NamedTuple):
    """How well one signal was followed through a trial."""

    lost_share: float
    missing_share: float  # with blinks
    longest_gap_s: float
    longest_frozen_s: float
    broken: tuple[bool, bool, bool]  # the rules on loss, gaps and freezing

    @classmethod
    def of(cls, trace: Trace, start_s: float, end_s: float, rules: QualityRules) -> "_Tracking":
        """Lost is the time, blinks apart, in which nothing lies on the picture."""
        stays = tracked_samples(trace)
        if not (is_seen := trace.surface.contains(stays.points)).all():
            stays = stays[is_seen]
        onsets_s = stays.time_s.clip(start_s, end_s)
        ends_s = (stays.time_s + stays.duration_s).clip(start_s, end_s)
        seen_until_s = np.maximum.accumulate(np.append(start_s, ends_s))
        gaps_s = np.append(onsets_s, end_s) - seen_until_s
        gaps_s = gaps_s[gaps_s > 1e-10].round(9)
        blink_s, duration_s = BLINK_S if trace.is_gaze else 0, end_s - start_s
        lost_share, missing_share = (
            float(gaps_s[gaps_s > least_s].sum() / duration_s) if duration_s else 1.0
            for least_s in (blink_s, 0)
        )
        gap_s, frozen_s = float(gaps_s.max(initial=0)), _longest_frozen_s(trace)
        is_rounded = trace.surface.surrounds and (stays.points == stays.points.round()).all()
        broken = (
            lost_share > rules.most_lost_percent / 100,
            gap_s > rules.longest_gap_s + blink_s,
            frozen_s > rules.longest_frozen_s * (WHOLE_DEGREE_PATIENCE if is_rounded else 1),
        )
        return cls(lost_share, missing_share, gap_s, frozen_s, broken)


def _heads_and_eyes(study: Study, trials: list[Trial]) -> list[list[Trace]]:
    """The samples of each that a trial holds, or else its fixations. At least an empty trace."""
    heads, eyes = (study.traces(trials, *signals) for signals in GIVEN_FIXATIONS.items())
    return [
        [trace for trace in both if trace] or [study.trace(trial, "head")]
        for trial, *both in zip(trials, heads, eyes, strict=True)
    ]


def _check(
    trial: Trial,
    traces: list[Trace],
    video_s: float | None,
    start_deg: tuple[float, float] | None,
    rules: QualityRules,
) -> TrialQuality:
    """The first trace says where the trial starts and how far it turns."""
    first, details = traces[0], trial.details
    if is_cut := "ended_by" in details:  # by a press, a dwell or the design's limit
        video_s = video_s and details["duration_s"]
    start_s = 0 if video_s else min(float(next(iter(trace.time_s), 0)) for trace in traces)
    end_s = video_s or max(trace.end_s for trace in traces)
    # Beside a signal that tells, a list of fixations does not say that the time between is lost.
    judged = [first, *(trace for trace in traces[1:] if trace.lasting_s is None)]
    tracking = [_Tracking.of(trace, start_s, end_s, rules) for trace in judged]
    points, coverage_deg = first.points.compress(first.tracked, axis=0), None
    start_error_deg, calibration_deg = map(
        details.get, ("start_error_deg", "calibration_error_deg")
    )
    if start_error_deg is None and start_deg and len(points):
        start_error_deg = float(distance_deg(points[0], start_deg))
    if first.surface.surrounds:
        lon_deg = points[:, 0].copy()
        lon_deg[1:] -= 360 * np.rint((lon_deg[1:] - lon_deg[:-1]) / 360).cumsum()  # over the seam
        coverage_deg = min(float(np.ptp(lon_deg)), 360.0) if len(points) else 0.0
    dropped = details.get("dropped_frames")
    if dropped is not None:
        dropped += details.get("late_frames", 0)

    is_lost, has_gap, is_frozen = tracking[0].broken
    is_mouse = trial.source == "desktop" and first.is_gaze  # which may well lie still
    broken = {
        "lost tracking": is_lost,
        "gap": has_gap,
        "off-dot start": (start_error_deg or 0) > rules.most_start_error_deg,
        "frozen gaze" if first.is_gaze else "frozen pose": is_frozen and not is_mouse,
        "low coverage": not is_cut
        and coverage_deg is not None
        and coverage_deg < rules.least_coverage_deg,
        "poor calibration": (calibration_deg or 0) > rules.most_calibration_error_deg,
        "headset off": details.get("unworn_s", 0) > rules.longest_gap_s,
        "dropped frames": (dropped or 0)
        > rules.most_dropped_per_s * details.get("duration_s", end_s - start_s),
    }
    for gaze in tracking[1:]:
        broken |= zip(("lost gaze", "gap in gaze", "frozen gaze"), gaze.broken, strict=True)
    eyes = traces[-1].in_degrees() if traces[-1].signal == "eye" else None
    return TrialQuality(
        trial.id,
        trial.participant,
        trial.stimulus,
        max(each.lost_share for each in tracking),
        max(each.longest_gap_s for each in tracking),
        start_error_deg,
        max(each.longest_frozen_s for each in tracking),
        coverage_deg,
        [name for name, is_broken in broken.items() if is_broken],
        None,
        calibration_deg,
        precision_deg(eyes.time_s, eyes.points, eye_events(traces[-1])) if eyes else None,
        tracking[-1].missing_share if eyes else None,
        dropped,
    )


def _longest_frozen_s(trace: Trace) -> float:
    if trace.lasting_s is not None:
        return 0.0
    pairs = as_pairs(trace.points)[:, 0]
    first, last = runs_of(pairs[1:] == pairs[:-1]).T
    return float((trace.time_s[last] - trace.time_s[first]).max(initial=0))
