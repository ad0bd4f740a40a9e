"""The settings of photo-plus. No torch is imported until a learner or a predictor is asked for."""

from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

from ....capture.stimuli.kinds import Kind
from ...training.common import TrainingSettings

if TYPE_CHECKING:
    from torch import Tensor

    from ...training.learner import Job, Learner
    from ..priors import Prior
    from ..protocol import Predictor

FRESH_CYCLES, FURTHER_CYCLES = 100, 24


class PhotoPlusSettings(TrainingSettings):
    kind: ClassVar[Kind] = "photo"

    from_scratch: bool = Field(
        False,
        title="From scratch",
        description="For photo-plus: start from random weights, and not from the shipped ones.",
    )

    @property
    def builds_on_shipped_photos(self) -> bool:
        return not self.from_scratch

    def planned_cycles(self) -> int:
        return self.cycles or (FRESH_CYCLES if self.from_scratch else FURTHER_CYCLES)

    def learner(self, job: "Job") -> "Learner":
        from .learner import PhotoPlusLearner

        return PhotoPlusLearner(job, self)

    def predictor(self, weights: "dict[str, Tensor]", prior: "Prior") -> "Predictor":
        from .predictor import PhotoPlus

        model = PhotoPlus()
        model.load_state_dict(weights)
        return model
