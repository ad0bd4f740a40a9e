"""What every predictor is asked, and what it answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Protocol, Self

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.stimuli.medium import Medium
from ...capture.surfaces.sphere import SPHERE
from ...capture.trace import Trace
from ..attention.conventions import usual_width_px
from ..attention.scenes import Scene
from ..attention.starts import common_start_deg

MOST_VIEWERS = 10_000
MOST_SECONDS = 600


@dataclass(frozen=True)
class Viewing:
    """The conditions to predict for. What is None is left to the model."""

    sigma_deg: float = 10.3  # on the sphere
    width_px: int = 1024
    start_deg: tuple[float, float] | None = (0.0, 0.0)  # None: each viewer at a random longitude
    viewers: int | None = None
    duration_s: float | None = None
    seed: int = 0  # applied afresh to each stimulus
    sigma_px: float | None = None  # on a flat picture
    moment_s: float | None = None  # for a video's frame: how long people have watched by then

    def __post_init__(self) -> None:
        SPHERE.check_sigma(self.sigma_deg)
        if self.start_deg and not (abs(self.start_deg[0]) <= 360 and abs(self.start_deg[1]) <= 90):
            raise SalScopeError(f"{self.start_deg} is no longitude and latitude to start from.")
        if self.viewers is not None and not 1 <= self.viewers <= MOST_VIEWERS:
            raise SalScopeError(f"Viewers must be from 1 to {MOST_VIEWERS}, not {self.viewers}.")
        if self.duration_s is not None and not 0 < self.duration_s <= MOST_SECONDS:
            raise SalScopeError(
                f"Seconds must be above 0 and at most {MOST_SECONDS}, not {self.duration_s:g}."
            )
        if not 0 <= self.seed < 2**31:
            raise SalScopeError(f"The seed must be from 0 to {2**31 - 1}, not {self.seed}.")

    @classmethod
    def for_medium(
        cls,
        medium: Medium,
        width_px: int | None = None,
        sigma_deg: float | None = None,
        **others: Any,
    ) -> Self:
        """With the usual width for its kind, and σ in its own unit."""
        surface = medium.surface
        if sigma_deg is not None and others.get(f"sigma_{surface.unit}") is None:
            others[f"sigma_{surface.unit}"] = surface.length_of(sigma_deg)
        usual_px = usual_width_px(medium.kind, medium.size_px[0])
        return cls(width_px=usual_px if width_px is None else width_px, **others)

    @classmethod
    def like(cls, scene: Scene, width_px: int, seed: int = 0) -> Self:
        """With the σ, the start and the duration that a scene's viewers had."""
        people = scene.traces()
        duration_s = min(median([trace.duration_s for trace in people] or [0]), MOST_SECONDS)
        viewing = cls(width_px=width_px, start_deg=common_start_deg(people), seed=seed)
        sigma: dict[str, Any] = {f"sigma_{scene.surface.unit}": scene.sigma}
        return replace(viewing, duration_s=duration_s or None, **sigma)


@dataclass(frozen=True, eq=False)
class Prediction:
    """A levelled map at the asked width for each of `step_times_s`. A video's may be streamed."""

    maps: Iterable[Array]
    traces: Sequence[Trace] = ()  # from models that simulate viewers

    @property
    def map(self) -> Array:
        """A still's only one."""
        return next(iter(self.maps))


class Predictor(Protocol):
    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction: ...
