"""The settings that every trainable model has. Its own settings class extends them."""

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import Field

from ...capture.settings import Settings
from ...capture.stimuli.kinds import Kind

if TYPE_CHECKING:
    from torch import Tensor

    from ..predictors.priors import Prior
    from ..predictors.protocol import Predictor
    from .learner import Job, Learner


class TrainingSettings(Settings):
    """Import torch inside `learner` and `predictor` only: forms and `--help` load these classes."""

    kind: ClassVar[Kind] = "panorama"  # what the model is made for; `lifting` does the rest
    cycles_per_minute: ClassVar[float]  # a pace that two CPU cores keep with time to spare

    minutes: float = Field(
        10.0,
        ge=0,
        le=1_000_000,
        title="Minutes",
        description="Training ends within this many minutes, with a usable model. 0 sets no limit.",
    )
    cycles: int = Field(
        0,
        ge=0,
        le=100_000_000,
        title="Cycles",
        description="Length of the schedule. 0 takes it from the minutes.",
    )
    seed: int = Field(
        0,
        ge=0,
        lt=2**31,
        title="Seed",
        description="On a CPU, the same seed gives the same model.",
    )
    validation_share: float = Field(
        1 / 6,
        ge=0,
        le=0.5,
        title="Validation share",
        description="Share of the training scenes that is set aside to choose the best checkpoint. "
        "0 keeps the last one.",
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", title="Device", description="Where to train. auto takes CUDA when it is present."
    )

    @property
    def builds_on_shipped_photos(self) -> bool:
        """Whether a run of flat pictures starts out knowing the photos that `default` saw."""
        return False

    def planned_cycles(self) -> int:
        """The schedule's length. It does not depend on the machine, so that runs repeat."""
        minutes = self.minutes or type(self).model_fields["minutes"].default
        return self.cycles or max(2, round(minutes * self.cycles_per_minute))

    @abstractmethod
    def learner(self, job: "Job") -> "Learner":
        """A learner with fresh weights. torch's generator is already seeded."""

    @abstractmethod
    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        """The predictor for a saved state of `Learner.model`."""
