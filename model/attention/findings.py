"""How people looked, over a whole study: section 4 of the SalGAIL paper, and homogeneity."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any, Self
from zlib import crc32

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.parallel import spread
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...capture.wording import counted
from .agreement import ENOUGH_RELIABILITY, FEWEST_VIEWERS, Agreement, viewers_needed
from .detection import Detector
from .movement import STEP_EDGES_DEG as STEP_EDGES_DEG
from .movement import STEP_S, Movement
from .scenes import Scene, require_scenes
from .selection import EVERYONE, Selection

GRID_CELLS = 80  # each way: 4.5° × 2.25° on the sphere


@dataclass(frozen=True)
class Findings:
    """Plain lists and numbers, ready for JSON. Times are summed over all viewers and stimuli."""

    simulated: bool
    viewers: int  # of the typical stimulus
    group_sizes: list[int]
    agreement_cc: list[float]  # between two groups of each size
    random_cc: list[float]  # between a group and as many random fixations
    grid_s: list[list[float]]  # fixation time by place on the picture, from the top left
    speed_edges_deg_per_s: list[float]
    fixation_speeds_s: list[float]  # time between those edges; the last bin has no upper end
    saccade_speeds_s: list[float]
    step_shares: dict[str, list[float]]  # viewer → moving time's shares by STEP_EDGES_DEG
    mean_step_deg: dict[str, float]  # viewer → movement in STEP_S while moving
    # Of each stimulus. None where it has too few viewers to tell.
    viewers_of: dict[str, int]
    viewers_needed_for: dict[str, int | None]
    homogeneity: dict[str, float | None]
    on_sphere: bool  # all of them
    all_moving: bool
    about: str = ""  # whom and what they are of

    def viewers_needed(self, reliability: float = ENOUGH_RELIABILITY) -> int | None:
        """The group size at which two groups' maps of a typical stimulus agree this well."""
        return viewers_needed(self.agreement_cc, reliability)

    def falling_short(self) -> list[str]:
        """The stimuli with fewer viewers than they need, or too few to tell."""
        needs = self.viewers_needed_for
        return [name for name, count in self.viewers_of.items() if count < (needs[name] or np.inf)]

    def ranking(self) -> dict[str, float]:
        """The stimuli that have a homogeneity, from the highest."""
        known = [(name, q) for name, q in self.homogeneity.items() if q is not None]
        return dict(sorted(known, key=lambda each: -each[1]))

    def verdict(self) -> str:
        """Whether the study has enough participants, in words."""
        sentences = [self._sufficiency(), self._homogeneity()]
        return " ".join(filter(None, sentences))

    def agreement_rows(self) -> list[dict[str, Any]]:
        """By group size; of videos, by stimulus."""
        if self.all_moving:
            return self.stimulus_rows()
        columns = zip(self.group_sizes, self.agreement_cc, self.random_cc, strict=True)
        return [
            {"group_size": size, "cc": cc, "random_cc": random, "simulated": self.simulated}
            for size, cc, random in columns
        ]

    def stimulus_rows(self) -> list[dict[str, Any]]:
        return [
            {"stimulus": name, "homogeneity_q": q, "simulated": self.simulated}
            | {"viewers": self.viewers_of[name], "viewers_needed": self.viewers_needed_for[name]}
            for name, q in self.homogeneity.items()
        ]

    def summary(self) -> dict[str, Any]:
        answers = {"viewers_needed": self.viewers_needed(), "falling_short": self.falling_short()}
        return vars(self) | answers

    @classmethod
    def from_summary(cls, summary: dict[str, Any]) -> Self:
        return cls(**{name: summary[name] for name in cls.__dataclass_fields__})

    def _sufficiency(self) -> str:
        noun = "simulated viewer" if self.simulated else "viewer"
        if len(self.group_sizes) < FEWEST_VIEWERS // 2:
            return (
                f"There are too few {noun}s to measure their agreement: "
                f"that takes {FEWEST_VIEWERS} for a stimulus."
            )
        text = f"Two groups of {self.group_sizes[-1]} agree at CC {self.agreement_cc[-1]:.2f}. "
        if needed := self.viewers_needed():
            text += (
                f"A typical map that repeats at CC {ENOUGH_RELIABILITY} takes about "
                f"{counted(needed, noun)}. "
            )
        if not (short := self.falling_short()):
            return f"{text}Every stimulus has enough."
        details = (
            f"{name} ({self.viewers_of[name]} of about {need})"
            if (need := self.viewers_needed_for[name])
            else f"{name} (only {self.viewers_of[name]})"
            for name in sorted(short, key=self.viewers_of.__getitem__)
        )
        lacking = counted(len(short), "stimulus")
        return f"{text}More viewers are needed for {lacking}: {listed(details, 5)}."

    def _homogeneity(self) -> str:
        if not (self.all_moving and (ranking := self.ranking())):
            return ""
        best, *others = ranking
        text = (
            "Half the viewers match the other half with a homogeneity Q of "
            f"{fmean(ranking.values()):.3f}, the mean of {counted(len(ranking), 'video')}; "
            "1 is full agreement."
        )
        for worst in others[-1:]:
            text += f" It is highest on {best} ({ranking[best]:.3f})"
            text += f" and lowest on {worst} ({ranking[worst]:.3f})."
        return text


def find(study: Study, signal: Signal | None = None, selection: Selection = EVERYONE) -> Findings:
    """Of one group: a selection's `minus` is refused."""
    if selection.minus is not None:
        raise SalScopeError(
            "Findings are of one group at a time. `salscope contrast` compares two."
        )
    scenes = [selection.of(scene) for scene in require_scenes(study, signal)]
    measure = partial(Finding.on, first=scenes[0].detector)
    return summed_up(scenes, spread(measure, scenes, "Measuring", Scene.in_memory), selection)


@dataclass(frozen=True, eq=False)
class Finding:
    """One stimulus's part in the findings."""

    viewers: int
    grid_s: Array
    movement: Movement
    agreement: Agreement | None

    @classmethod
    def on(cls, scene: Scene, first: Detector) -> Self | None:
        """None if nobody saw it. The first stimulus's detector sets the bins of speed for all."""
        if not scene.traces():
            return None
        movement, looks = Movement.on(scene, first.threshold_deg_per_s), scene.fixations()
        by_time = replace(looks, per_s=None).shares((GRID_CELLS, GRID_CELLS))
        viewers = np.count_nonzero(np.bincount(looks.owners))
        rng = np.random.default_rng(crc32(scene.name.encode()))  # whichever others there are
        agreement = Agreement.of(scene, movement.fixations, rng) if viewers >= 2 else None
        return cls(int(viewers), by_time * looks.duration_s.sum(), movement, agreement)


def summed_up(
    scenes: Sequence[Scene], parts: Iterable[Finding | None], selection: Selection = EVERYONE
) -> Findings:
    grid_s, counts, agreements = np.zeros((GRID_CELLS, GRID_CELLS)), {}, {}
    movement = Movement(scenes[0].detector.threshold_deg_per_s)
    for scene, part in zip(scenes, parts, strict=True):
        if part:
            grid_s += part.grid_s
            movement.add(part.movement)
            counts[scene.name] = part.viewers
            if part.agreement:
                agreements[scene.name] = part.agreement
    if not counts:
        raise SalScopeError(f"No trials count for {selection.group_name}.")

    # Every point of the curve is a mean over the same stimuli: those that reach the usual size.
    curves = [each.curves for each in agreements.values()]
    largest = int(np.median([each.shape[1] for each in curves])) if curves else 0
    usable = [each[:, :largest] for each in curves if each.shape[1] >= largest]
    agreement_cc, random_cc = np.mean(usable, axis=0).tolist() if usable else ([], [])
    needs = {name: viewers_needed(each.curves[0].tolist()) for name, each in agreements.items()}
    return Findings(
        any(scene.simulated for scene in scenes),
        int(np.median(list(counts.values()))),
        list(range(1, largest + 1)),
        agreement_cc,
        random_cc,
        grid_s.tolist(),
        movement.speed_edges.tolist(),
        movement.speeds_s[0].tolist(),
        movement.speeds_s[1].tolist(),
        {name: (s / s.sum()).tolist() for name, s in movement.steps_s.items() if s.any()},
        {name: float(STEP_S * deg / s) for name, (deg, s) in movement.moved.items() if s},
        counts,
        {name: needs.get(name) for name in counts},
        {name: agreements[name].homogeneity if name in agreements else None for name in counts},
        all(scene.surface.surrounds for scene in scenes),
        all(scene.is_moving for scene in scenes),
        selection.caption(scenes),
    )
