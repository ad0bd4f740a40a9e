"""A study's findings, whichever kind of stimulus it has."""

from dataclasses import asdict, dataclass
from math import isnan
from statistics import fmean
from typing import Any

from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.clip_scenes import require_clip_scenes
from ...model.attention.findings import Findings, find
from ...model.evaluation.clip_scores import homogeneity


@dataclass(frozen=True)
class ClipFindings:
    simulated: bool
    homogeneity: dict[str, float | None]  # each clip's Q; None with fewer than two viewers

    def ranking(self) -> dict[str, float]:
        """The clips that have a Q, from the highest."""
        known = [(name, q) for name, q in self.homogeneity.items() if q is not None]
        return dict(sorted(known, key=lambda each: -each[1]))

    def verdict(self) -> str:
        if not (ranking := self.ranking()):
            return "There are too few viewers of each clip to measure their agreement."
        best, *others = ranking
        extremes = "".join(
            f" It is highest on {best} ({ranking[best]:.3f}) and lowest on {worst} "
            f"({ranking[worst]:.3f})."
            for worst in others[-1:]
        )
        return (
            f"Half the {'simulated ' * self.simulated}viewers match the other half with a "
            f"homogeneity Q of {fmean(ranking.values()):.3f}, the mean of {len(ranking)} "
            f"clip{'s' * bool(others)}; 1 is full agreement.{extremes}"
        )

    def agreement_rows(self) -> list[dict[str, Any]]:
        return [
            {"stimulus": name, "homogeneity_q": q, "simulated": self.simulated}
            for name, q in self.homogeneity.items()
        ]

    def summary(self) -> dict[str, Any]:
        return asdict(self)


AnyFindings = Findings | ClipFindings


def findings_of(study: Study, signal: Signal = "head") -> AnyFindings:
    if study.kind == "panorama":
        return find(study, signal)
    return ClipFindings(
        any(scene.simulated for scene in require_clip_scenes(study)),
        {name: None if isnan(q) else q for name, q in homogeneity(study).items()},
    )


def from_summary(summary: dict[str, Any]) -> AnyFindings:
    kind = ClipFindings if "homogeneity" in summary else Findings
    return kind(**{name: summary[name] for name in kind.__dataclass_fields__})
