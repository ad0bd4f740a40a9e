"""Rules that point at doubtful trials. They flag; the researcher excludes."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.screen import is_inside
from ...capture.geometry.sphere import distance_deg
from ...capture.reporting import track
from ...capture.stimuli.clip import Clip
from ...capture.study.annotations import annotate, annotations
from ...capture.study.exclusions import Exclusion, new_exclusions
from ...capture.study.quality_rules import QualityRules
from ...capture.study.records import Trial
from ...capture.study.store import Study
from ...capture.trace import Trace
from .fixations import gaps, runs_of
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
    coverage_deg: float | None  # of longitude, on a panorama
    flags: list[str]
    excluded: str | None  # the reason
    calibration_error_deg: float | None = None  # where SalScope calibrated, for a clip

    def row(self) -> dict[str, Any]:
        row = asdict(self)
        del row["flags"], row["excluded"]
        del row["coverage_deg" if self.coverage_deg is None else "calibration_error_deg"]
        return row | {"flags": ", ".join(self.flags), "excluded": self.excluded or ""}


def check_quality(study: Study, rules: QualityRules | None = None) -> list[TrialQuality]:
    """Every complete, real trial, excluded or not. Without `rules`, the study's apply."""
    rules = rules or quality_rules(study)
    reasons = {each.trial_id: each.reason for each in annotations(study, Exclusion)}
    by_stimulus = defaultdict(list)
    for trial in study.trials_where("status = 'complete' AND purpose = 'real'"):
        by_stimulus[trial.stimulus].append(trial)
    checked, stimuli = [], {each.name: each for each in study.stimuli()}
    for name, trials in track(by_stimulus.items(), "Checking trials"):
        if stimuli[name].kind == "clip":
            clip = Clip(stimuli[name].path)
            checked += [_check_on_clip(study, t, clip, rules, reasons.get(t.id)) for t in trials]
            continue
        signals = [_head_and_eye(study, trial) for trial in trials]
        start_deg = common_start_deg([traces[0] for traces in signals])
        for trial, traces in zip(trials, signals, strict=True):
            checked.append(_check(trial, traces, start_deg, rules, reasons.get(trial.id)))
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


class _Tracking(NamedTuple):
    """How well one signal was followed through a trial."""

    lost_share: float
    longest_gap_s: float
    longest_frozen_s: float
    broken: tuple[bool, bool, bool]  # the rules on those three

    @classmethod
    def of(
        cls, trace: Trace, gaps_s: Array, duration_s: float, rules: QualityRules, patience: int = 1
    ) -> "_Tracking":
        blink_s = 0 if trace.signal == "head" else BLINK_S
        lost_share = float(gaps_s[gaps_s > blink_s].sum() / duration_s) if duration_s else 1.0
        gap_s = float(gaps_s.max(initial=0))
        is_still = (np.diff(trace.points, axis=0) == 0).all(axis=1) & (trace.signal != "fixation")
        frozen_s = float(_lengths_s(trace, is_still).max(initial=0))
        broken = (
            lost_share > rules.most_lost_percent / 100,
            gap_s > rules.longest_gap_s + blink_s,
            frozen_s > rules.longest_frozen_s * patience,
        )
        return cls(lost_share, gap_s, frozen_s, broken)


def _head_and_eye(study: Study, trial: Trial) -> list[Trace]:
    """Those that the trial holds, or else an empty trace."""
    head, eye = study.trace(trial, "head"), study.trace(trial, "eye")
    return [trace for trace in (head, eye) if len(trace.time_s)] or [head]


def _check(
    trial: Trial,
    traces: list[Trace],
    start_deg: tuple[float, float] | None,
    rules: QualityRules,
    excluded: str | None,
) -> TrialQuality:
    """The first trace says where the trial starts, how long it lasts and how far it turns."""
    first, points = traces[0], traces[0].points[traces[0].tracked]
    tracking = [_on_panorama(trace, first.duration_s, rules) for trace in traces]
    start_error_deg = trial.details.get("start_error_deg")
    if start_error_deg is None and start_deg and len(points):
        start_error_deg = float(distance_deg(points[0], start_deg))
    turned_deg = np.unwrap(points[:, 0], period=360)
    coverage_deg = min(float(np.ptp(turned_deg)), 360.0) if len(points) else 0.0
    is_lost, has_gap, is_frozen = tracking[0].broken
    broken = {
        "lost tracking": is_lost,
        "gap": has_gap,
        "off-dot start": (start_error_deg or 0) > rules.most_start_error_deg,
        "frozen pose": is_frozen,
        "low coverage": coverage_deg < rules.least_coverage_deg,
    }
    for gaze in tracking[1:]:
        broken |= zip(("lost gaze", "gap in gaze", "frozen gaze"), gaze.broken, strict=True)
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
        excluded,
    )


def _on_panorama(trace: Trace, duration_s: float, rules: QualityRules) -> _Tracking:
    """A trace that is shorter than its trial has lost the rest."""
    duration_s = max(duration_s, trace.duration_s)
    gaps_s = np.append(_lengths_s(trace, gaps(trace)), duration_s - trace.duration_s)
    points = trace.points[trace.tracked]
    patience = WHOLE_DEGREE_PATIENCE if (points == points.round()).all() else 1
    return _Tracking.of(trace, gaps_s, duration_s, rules, patience)


def _check_on_clip(
    study: Study, trial: Trial, clip: Clip, rules: QualityRules, excluded: str | None
) -> TrialQuality:
    """Lost is the clip's time, blinks apart, in which no gaze lies on the picture."""
    samples = study.trace(trial, "eye")
    trace = samples if len(samples.time_s) else study.trace(trial, "fixation")
    is_seen = is_inside(trace.points, clip.size_px)
    lasting_s = 0 if trace.lasting_s is None else trace.lasting_s
    seen_until_s = np.maximum.accumulate(np.append(0, (trace.time_s + lasting_s)[is_seen]))
    gaps_s = np.append(trace.time_s[is_seen], np.inf).clip(max=clip.duration_s) - seen_until_s
    gaze = _Tracking.of(trace, gaps_s, clip.duration_s, rules)
    start_deg, calibration_deg = map(
        trial.details.get, ("start_error_deg", "calibration_error_deg")
    )
    is_lost, has_gap, is_frozen = gaze.broken
    broken = {
        "lost tracking": is_lost,
        "gap": has_gap,
        "off-dot start": (start_deg or 0) > rules.most_start_error_deg,
        "frozen gaze": is_frozen and trial.source != "desktop",
        "poor calibration": (calibration_deg or 0) > rules.most_calibration_error_deg,
    }
    return TrialQuality(
        trial.id,
        trial.participant,
        trial.stimulus,
        gaze.lost_share,
        gaze.longest_gap_s,
        start_deg,
        gaze.longest_frozen_s,
        None,
        [name for name, is_broken in broken.items() if is_broken],
        excluded,
        calibration_deg,
    )


def _lengths_s(trace: Trace, intervals: Array) -> Array:
    """Of each unbroken run of true intervals."""
    first, last = runs_of(intervals).T
    return np.asarray(trace.time_s[last] - trace.time_s[first])
