"""A stimulus with what people did on it: the unit of maps, training and evaluation."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from math import inf
from typing import Self

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.stimuli.fingerprint import Fingerprint
from ...capture.stimuli.kinds import KINDS, Kind, kind_with
from ...capture.stimuli.medium import Medium
from ...capture.study.analysis import Analysis
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.records import Split, Stimulus, Trial
from ...capture.study.results import watched
from ...capture.study.store import Study
from ...capture.surfaces.surface import Surface
from ...capture.trace import GIVEN_FIXATIONS, Signal, Trace
from .conventions import CONVENTIONS, Conventions, step_times_s, usual_sigma
from .detection import Detector, looks
from .fixations import Fixations


@dataclass(frozen=True, eq=False)
class Scene:
    """`traces()` reads from the study on each call, so a list of all scenes costs no memory.

    Each trace holds the fixations that came with its trial, or else the samples.
    """

    name: str
    surface: Surface
    is_moving: bool
    open_medium: Callable[[], Medium]
    fingerprint: Fingerprint
    traces: Callable[[], Sequence[Trace]]
    detector: Detector
    sigma: float  # in the surface's unit
    _: KW_ONLY
    signal: Signal = "head"
    category: str = ""
    split: Split = "train"
    simulated: bool = False  # whether any of its viewers is
    window_s: tuple[float, float] = (-inf, inf)  # only this time counts
    is_in_memory: bool = False

    @property
    def medium(self) -> Medium:
        return self.open_medium()

    panorama = medium

    @property
    def kind(self) -> Kind:
        return kind_with(self.surface.name, self.is_moving)

    @property
    def conventions(self) -> Conventions:
        return CONVENTIONS[self.kind]

    @property
    def scoring_width_px(self) -> int:
        return self.surface.scoring_width_px(self.sigma)

    def in_memory(self) -> Self:
        """With its traces read once, so that any thread can use it, and its fixations are kept."""
        if self.is_in_memory:
            return self
        traces = self.traces()
        return replace(self, traces=lambda: traces, is_in_memory=True)

    def by_person(self) -> dict[str, list[Trace]]:
        people = defaultdict(list)
        for trace in self.traces():
            people[trace.participant].append(trace)
        return people

    def fixations(self) -> Fixations:
        """Everyone's looks, weighted so that all count alike however long or often they saw it.

        On a video they count alike at each moment, and on a still over their trials. `owners` are
        places in `by_person`.
        """
        return self._kept_fixations if self.is_in_memory else self._pooled_fixations()

    @cached_property
    def _kept_fixations(self) -> Fixations:
        return self._pooled_fixations()

    def _pooled_fixations(self) -> Fixations:
        start_s, end_s = self.window_s
        parts, per_s, owners = [], [], []
        for owner, traces in enumerate(self.by_person().values()):
            lengths_s = {t: min(t.end_s, end_s) - max(t.time_s[0], start_s) for t in traces}
            kept = [trace for trace, length_s in lengths_s.items() if length_s > 0]
            parts += [looks(trace, self.detector) for trace in kept]
            per_s += [1 / len(kept) / (1 if self.is_moving else lengths_s[each]) for each in kept]
            owners += [owner] * len(kept)
        counts = [len(part) for part in parts]
        pooled = replace(
            Fixations.joined(parts, self.surface),
            per_s=np.repeat(per_s, counts),
            people=np.repeat(np.array(owners, int), counts),
        )
        if self.is_moving:
            start_s, end_s = max(start_s, 0), min(end_s, self.medium.duration_s)
        return pooled.between(start_s, end_s)

    def steps_s(self) -> Array:
        return step_times_s(self.medium) if self.is_moving else np.zeros(1)

    def moments(self, fixations: Fixations, time_s: Array) -> Iterator[Fixations]:
        """What the map of each time is made of. A still has one map for all its time."""
        if self.is_moving:
            return fixations.around(time_s, self.conventions.reach_s)
        return (fixations for _ in time_s)

    def maps_at(self, time_s: Array, width_px: int) -> Iterator[Array]:
        return (each.map(self.sigma, width_px) for each in self.moments(self.fixations(), time_s))

    def map(self, width_px: int, sigma_deg: float | None = None) -> Array:
        """The true map over all its time, at the study's σ unless another is given."""
        sigma = self.sigma if sigma_deg is None else self.surface.length_of(sigma_deg)
        return self.fixations().map(sigma, width_px)


def scenes_of(
    study: Study, signal: Signal | None = None, stimuli: Iterable[Stimulus] | None = None
) -> list[Scene]:
    """The stimuli, or those given, with trials that count. Keep the study open while in use.

    `signal` is for the sphere, where it is the head unless only the eyes were recorded. On a flat
    picture it is the eyes, wherever they were recorded.
    """
    stimuli = study.stimuli() if stimuli is None else list(stimuli)
    signal = signal or next(iter(sphere_signals(study)), "head")
    spheres = [each for each in stimuli if KINDS[each.kind].surface == "sphere"]
    planes = [each for each in stimuli if KINDS[each.kind].surface == "plane"]
    scenes, analysis = {}, study.analysis
    wanted: list[tuple[list[Stimulus], Signal]] = [(spheres, signal), (planes, "head")]
    for some, own_signal in (*wanted, (planes, "eye")):
        for stimulus, trials, simulated in watched(study, own_signal, some) if some else ():
            scene = scene_without_trials(study, stimulus, own_signal, analysis)
            traces = partial(read_traces, study, trials, own_signal)
            scenes[scene.name] = replace(scene, traces=traces, simulated=simulated)
    return [scenes[each.name] for each in stimuli if each.name in scenes]


def scene_without_trials(
    study: Study, stimulus: Stimulus, signal: Signal, analysis: Analysis | None = None
) -> Scene:
    surface, is_gaze = study.surface(stimulus.name), signal == "eye"
    analysis = analysis or study.analysis
    return Scene(
        stimulus.name,
        surface,
        stimulus.is_moving,
        lambda: stimulus.medium,
        stimulus.fingerprint,
        list,
        Detector.of(analysis, is_gaze, surface),
        usual_sigma(analysis, surface, stimulus.is_moving, is_gaze),
        signal=signal,
        category=stimulus.category,
        split=stimulus.split,
    )


def sphere_signals(study: Study) -> list[Signal]:
    """Of head and eye, those that were recorded on the sphere."""
    kinds = [kind for kind, traits in KINDS.items() if traits.surface == "sphere"]
    return [
        signal
        for signal, given in GIVEN_FIXATIONS.items()
        if study.has_samples(signal, kinds) or study.has_samples(given, kinds)
    ]


def require_scenes(
    study: Study, signal: Signal | None = None, stimuli: Iterable[Stimulus] | None = None
) -> list[Scene]:
    """`scenes_of`, for work that has nothing to do without them."""
    if signal and (recorded := sphere_signals(study)) and signal not in recorded:
        raise SalScopeError(
            f"{study.folder} holds no eye gaze on the sphere, only head direction."
            if signal == "eye"
            else f"{study.folder} holds no head direction, only eye gaze. Choose that with "
            "--signal eye. Training on the sphere needs head direction."
        )
    if scenes := scenes_of(study, signal, stimuli):
        return scenes
    if annotations(study, Exclusion):
        raise SalScopeError(
            f"No trials of {study.folder} count. `salscope include` takes exclusions back."
        )
    raise SalScopeError(f"{study.folder} has no complete trials yet. Record or import some first.")


def named_among(scenes: Sequence[Scene], names: Sequence[str]) -> list[Scene]:
    """These scenes, or all if no name is given."""
    by_name = {scene.name: scene for scene in scenes}
    if unknown := [name for name in names if name not in by_name]:
        raise SalScopeError(
            f"No trials count for a stimulus {listed(unknown)}. There are {listed(by_name)}."
        )
    return [by_name[name] for name in names or by_name]


def read_traces(study: Study, trials: Callable[[], list[Trial]], signal: Signal) -> list[Trace]:
    return [each for each in study.traces(trials(), GIVEN_FIXATIONS[signal], signal) if each]
