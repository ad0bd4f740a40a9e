"""A stimulus with what people did on it: the unit of maps, training and evaluation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Generic, Self, TypeVar

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.stimuli.fingerprint import Fingerprint
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.records import Split, Stimulus, Trial
from ...capture.study.results import watched
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from .fixations import Detector, Fixations, pooled_fixations
from .maps import fixation_map

LATEST_FIRST_SAMPLE_S = 3.0

M = TypeVar("M", bound=Medium)


@dataclass(frozen=True, eq=False)
class Watched(Generic[M]):
    """`traces()` reads from the study on each call, so a list of all scenes costs no memory."""

    medium: M
    fingerprint: Fingerprint
    traces: Callable[[], Sequence[Trace]]
    detector: Detector
    _: KW_ONLY
    category: str = ""
    split: Split = "train"
    simulated: bool = False  # whether any of its viewers is

    @property
    def name(self) -> str:
        return self.medium.name

    def in_memory(self) -> Self:
        """With its traces read once, so that any thread can use it."""
        traces = self.traces()
        return replace(self, traces=lambda: traces)


@dataclass(frozen=True, eq=False)
class Scene(Watched[Panorama]):
    sigma_deg: float

    @property
    def panorama(self) -> Panorama:
        return self.medium

    def fixations(self) -> Fixations:
        return pooled_fixations(self.traces(), self.detector)

    def map(self, width_px: int, sigma_deg: float | None = None) -> Array:
        """The true map, at the study's σ unless another is given."""
        sigma_deg = self.sigma_deg if sigma_deg is None else sigma_deg
        return fixation_map(self.fixations(), sigma_deg, width_px)


def scenes_of(
    study: Study, signal: Signal = "head", stimuli: Iterable[Stimulus] | None = None
) -> list[Scene]:
    """The stimuli, or those given, with trials that count. Keep the study open while in use."""
    study.require_kind("panorama")
    if signal == "eye" and not study.has_samples("eye"):
        raise SalScopeError(f"{study.folder} holds no eye gaze, only head direction.")
    if signal == "head" and study.has_samples("eye") and not study.has_samples("head"):
        raise SalScopeError(
            f"{study.folder} holds no head direction, only eye gaze. Choose that with "
            "--signal eye. Training needs head direction."
        )
    analysis = study.analysis
    return [
        Scene(
            Panorama(stimulus.path),
            stimulus.fingerprint,
            partial(_read_traces, study, trials, signal),
            Detector.of(analysis, signal),
            analysis.sigma_deg_for(signal),
            category=stimulus.category,
            split=stimulus.split,
            simulated=simulated,
        )
        for stimulus, trials, simulated in watched(study, signal, stimuli)
    ]


def require_scenes(study: Study, signal: Signal = "head") -> list[Scene]:
    """`scenes_of`, for work that has nothing to do without them."""
    if scenes := scenes_of(study, signal):
        return scenes
    raise no_trials(study)


def no_trials(study: Study) -> SalScopeError:
    if annotations(study, Exclusion):
        return SalScopeError(
            f"No trials of {study.folder} count. `salscope include` takes exclusions back."
        )
    return SalScopeError(f"{study.folder} has no complete trials yet. Record or import some first.")


def _read_traces(study: Study, trials: Callable[[], list[Trial]], signal: Signal) -> list[Trace]:
    traces = (study.trace(trial, signal) for trial in trials())
    return [_from_onset(trace) for trace in traces if len(trace.time_s)]


def _from_onset(trace: Trace) -> Trace:
    """An imported clock may run on between trials. Such a trial starts at its first sample."""
    if abs(trace.time_s[0]) <= LATEST_FIRST_SAMPLE_S:
        return trace
    return replace(trace, time_s=trace.time_s - trace.time_s[0])
