"""The settings of the clip models that learn. No torch is imported until one is asked for."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field, model_validator

from ....capture.stimuli.kinds import Kind
from ...training.common import TrainingSettings

if TYPE_CHECKING:
    from torch import Tensor

    from ...training.learner import Job, Learner
    from ..priors import Prior
    from ..protocol import Predictor

READING_SHARE = 0.6  # of the time limit, at most
MACHINES = 8  # the baseline's support vector machines, one for each cycle
PAPER_EPOCHS = 400


class ClipSettings(TrainingSettings):
    kind: ClassVar[Kind] = "clip"
    usual_cycles: ClassVar[int] = 0  # if set, spare time does not lengthen the schedule

    @model_validator(mode="before")
    @classmethod
    def _with_usual_cycles(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {**values, "cycles": values.get("cycles") or cls.usual_cycles}

    @property
    def reading_limit_s(self) -> float:
        return self.minutes * 60 * READING_SHARE


class BaselineSettings(ClipSettings):
    depth: ClassVar[bool] = False
    usual_cycles: ClassVar[int] = MACHINES

    def planned_cycles(self) -> int:
        return min(self.cycles, MACHINES)

    def learner(self, job: "Job") -> "Learner":
        from .baseline import BaselineLearner

        return BaselineLearner(job, self)

    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        from .baseline import Transitions

        model = Transitions(self.depth)
        model.load_state_dict(weights)
        return model


class DepthBaselineSettings(BaselineSettings):
    depth: ClassVar[bool] = True


class NetworkSettings(ClipSettings):
    depth: ClassVar[bool] = False
    cycles_per_minute: ClassVar[float] = 30

    minutes: float = Field(
        2.0,
        ge=0,
        le=1_000_000,
        title="Minutes",
        description=TrainingSettings.model_fields["minutes"].description,
    )
    preset: Literal["quick", "paper"] = Field(
        "quick",
        title="Preset",
        description="quick suits a CPU. paper is the schedule of the model's paper, with no time "
        "limit unless minutes are given.",
    )

    @model_validator(mode="before")
    @classmethod
    def _paper_takes_its_time(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"minutes": 0, **values} if values.get("preset") == "paper" else values

    def planned_cycles(self) -> int:
        is_paper = self.preset == "paper" and not self.cycles
        return PAPER_EPOCHS if is_paper else super().planned_cycles()

    def learner(self, job: "Job") -> "Learner":
        from .network_learner import NetworkLearner

        return NetworkLearner(job, self)

    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        from .network import GenerativeNetwork

        model = GenerativeNetwork(self.depth)
        model.load_state_dict(weights)
        return model


class DepthNetworkSettings(NetworkSettings):
    depth: ClassVar[bool] = True


class VideoPlusSettings(ClipSettings):
    usual_cycles: ClassVar[int] = 24

    use_depth: bool = Field(
        True, title="Use depth", description="For video-plus: learn from depth where there is any."
    )

    @property
    def builds_on_shipped_photos(self) -> bool:
        return True

    def planned_cycles(self) -> int:
        return self.cycles

    def learner(self, job: "Job") -> "Learner":
        from .plus_learner import VideoPlusLearner

        return VideoPlusLearner(job, self)

    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        from .plus import VideoPlus

        model = VideoPlus()
        model.load_state_dict(weights)
        return model


TRAINABLE_ON_CLIPS: dict[str, type[TrainingSettings]] = {
    "video-plus": VideoPlusSettings,
    "video-net": NetworkSettings,
    "video-net-depth": DepthNetworkSettings,
    "video-baseline": BaselineSettings,
    "video-baseline-depth": DepthBaselineSettings,
}
