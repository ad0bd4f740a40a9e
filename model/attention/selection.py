"""Some of the viewers, over some of the time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from operator import sub

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.study.records import natural_key
from ...capture.wording import counted
from .groups import holds
from .scenes import Scene

MOST_NAMED = 3


@dataclass(frozen=True)
class Selection:
    """What is None is as the study has it: everyone, at its σ and by its detector."""

    group: Collection[str] | None = None
    minus: Collection[str] | None = None  # a second group, whose map is subtracted
    start_s: float = 0
    end_s: float = inf
    sigma_deg: float | None = None
    threshold_deg_per_s: float | None = None  # asks for I-VT
    sigma_px: float | None = None  # on flat pictures, where it goes before `sigma_deg`

    def __post_init__(self) -> None:
        if not self.start_s < self.end_s:
            raise SalScopeError(f"No time lies from {self.start_s:g} s to {self.end_s:g} s.")
        if self.threshold_deg_per_s is not None and not self.threshold_deg_per_s > 0:
            raise SalScopeError("The speed threshold must be above 0°/s.")

    def of(self, scene: Scene) -> Scene:
        """The scene as the first group saw it in that time."""
        sigmas = {"deg": None, "px": self.sigma_px}
        if (sigma := sigmas[scene.surface.unit]) is None and self.sigma_deg is not None:
            sigma = scene.surface.length_of(self.sigma_deg)
        if sigma is not None:
            scene.surface.check_sigma(sigma)
        everyone, group = scene.traces, self.group
        detector = scene.detector.with_threshold(self.threshold_deg_per_s)
        sigma, window_s = sigma or scene.sigma, (self.start_s or -inf, self.end_s)
        if (group, detector, sigma, window_s) == (
            None,
            scene.detector,
            scene.sigma,
            scene.window_s,
        ):
            return scene  # with the fixations that it has kept
        return replace(
            scene,
            traces=lambda: [t for t in everyone() if holds(group, t.participant, t.trial_id)],
            detector=detector,
            sigma=sigma,
            window_s=window_s,
        )

    def sides(self) -> list["Selection"]:
        """Each group by itself."""
        first = replace(self, minus=None)
        return [first] if self.minus is None else [first, replace(first, group=self.minus)]

    def map(self, scene: Scene, width_px: int) -> Array:
        """The group's map over all that time; with `minus`, the difference of both groups'."""
        first, *second = (side.of(scene).map(width_px) for side in self.sides())
        return first - second[0] if second else first

    def maps_at(self, scene: Scene, time_s: Array, width_px: int) -> Iterator[Array]:
        """`map` for each moment of a video, which pools what lies around it whatever the window."""
        whole = replace(self, start_s=0, end_s=inf) if scene.is_moving else self
        first, *second = (side.of(scene).maps_at(time_s, width_px) for side in whole.sides())
        return map(sub, first, second[0]) if second else first

    def times_among(self, time_s: Array, scene: Scene) -> Array:
        """Those of a video's that lie in the window. A still's one map stands for any time."""
        kept = time_s[(time_s >= self.start_s) & (time_s <= self.end_s)]
        if scene.is_moving and not len(kept):
            raise SalScopeError(
                f"{scene.name} has no map in that time: it lasts {scene.medium.duration_s:g} s."
            )
        return kept if scene.is_moving else time_s

    @property
    def group_name(self) -> str:
        if self.group is None:
            return "everyone"
        texts = getattr(self.group, "texts", ()) or sorted(self.group, key=natural_key)
        return listed(texts, MOST_NAMED)

    def describe(self, scene: Scene) -> str:
        """Who, when and σ."""
        traces, groups = scene.traces(), []
        for side in self.sides():
            count = counted(
                len(
                    {t.participant for t in traces if holds(side.group, t.participant, t.trial_id)}
                ),
                "viewer",
            )
            groups.append(count if side.group is None else f"{side.group_name} ({count})")
        return ", ".join([" minus ".join(groups), *self._when(), self._sigma(scene)])

    def caption(self, scenes: Sequence[Scene]) -> str:
        """The groups, the time, the signal and σ, for a result of many scenes."""
        groups = " minus ".join(side.group_name for side in self.sides())
        signals = listed(sorted({scene.signal for scene in scenes}))
        sigmas = listed(sorted({self._sigma(scene) for scene in scenes}), MOST_NAMED)
        return ", ".join([groups, *self._when(), signals, sigmas])

    def _when(self) -> list[str]:
        if self.end_s - self.start_s < BRIEF_S:
            return [f"at {self.start_s:.2f} s"]
        if self.end_s < inf:
            return [f"{self.start_s:.3g}–{self.end_s:.3g} s"]
        return [f"from {self.start_s:.3g} s"] if self.start_s else []

    def _sigma(self, scene: Scene) -> str:
        return f"σ {self.of(scene).sigma:.3g}{scene.surface.unit_sign}"


EVERYONE = Selection()
BRIEF_S = 0.1  # a shorter window is one moment
