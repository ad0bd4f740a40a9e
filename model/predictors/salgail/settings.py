"""SalGAIL's settings. No torch is imported until a learner or a predictor is asked for."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, model_validator

from ...training.common import TrainingSettings

if TYPE_CHECKING:
    from torch import Tensor

    from ...training.learner import Job, Learner
    from ..priors import Prior
    from ..protocol import Predictor

MOST_STREAMS = 64
PAPER_CYCLES = 50_000
QUICK_CYCLES = 50  # more do not help


class SalGailSettings(TrainingSettings):
    cycles_per_minute: ClassVar[float] = 30

    preset: Literal["quick", "paper"] = Field(
        "quick",
        title="Preset",
        description="quick starts from what photos teach, and learns in a minute or two. paper "
        "follows the paper's Algorithm 1 from random weights, and needs days.",
    )
    reward: Literal["learned", "hand-designed", "none"] = Field(
        "learned",
        title="Reward",
        description="learned is SalGAIL's discriminator. hand-designed is the reward of DHP. "
        "none only clones: the supervised baseline.",
    )
    streams: int = Field(
        0,
        ge=0,
        le=MOST_STREAMS,
        title="Streams",
        description="Number of viewing styles that the policy learns. 0 gives one per participant.",
    )
    front_centre: bool = Field(
        True,
        title="Front-centre map",
        description="Blend the front-centre map into predictions, by a weight fitted on scenes "
        "that were left out. Without it, a run never falls back on the prior.",
    )
    fixation_weight: float = Field(
        1.0,
        ge=0,
        le=10,
        title="Fixation reward",
        description="In the quick preset, the weight of the reward for fixating where people do "
        "and the agents do not yet. 0 leaves the paper's reward alone.",
    )
    exploration: float = Field(
        0.01,
        ge=0,
        le=1,
        title="Exploration ε",
        description="Share of the agents' steps in training that are taken at random.",
    )
    learning_rate_scale: float = Field(
        1.0,
        gt=0,
        le=100,
        title="Learning rate scale",
        description="Multiplies the preset's learning rates.",
    )

    @model_validator(mode="before")
    @classmethod
    def _paper_has_no_time_limit(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"minutes": 0, **values} if values.get("preset") == "paper" else values

    def planned_cycles(self) -> int:
        if self.preset == "paper":
            return self.cycles or PAPER_CYCLES
        return self.cycles or min(super().planned_cycles(), QUICK_CYCLES)

    def learner(self, job: "Job") -> "Learner":
        from .paper import PaperLearner
        from .quick.learner import QuickLearner

        return PaperLearner(job, self) if self.preset == "paper" else QuickLearner(job, self)

    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        from .networks import Agent
        from .predictor import PaperSalGail
        from .quick.team import QuickSalGail, Team

        if "tastes" in weights:
            return QuickSalGail(Team.of(weights), prior)
        return PaperSalGail(Agent.of(weights), prior)
