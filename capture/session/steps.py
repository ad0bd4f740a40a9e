"""What a session is made of. It stores its steps before it walks them."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ..devices.base import Phase
from ..study.records import Purpose, Stimulus


@dataclass(eq=False)
class Step:
    kind: ClassVar[str]  # as it is stored
    phase: ClassVar[Phase]  # that it begins in
    block: int | None = None  # from 1, counted over all days. Practice is in none

    def details(self) -> dict[str, Any]:
        return {"block": self.block}


@dataclass(eq=False, kw_only=True)
class Viewing(Step):
    """One stimulus, for as many trials as it takes."""

    kind, phase = "stimulus", "dot"
    stimulus: Stimulus
    purpose: Purpose
    start_lon_deg: float
    showings: int  # how often the participant has seen it
    done: bool  # in an earlier session
    trial_id: int | None  # of its latest trial in an earlier session

    def details(self) -> dict[str, Any]:
        return super().details() | {
            "stimulus": self.stimulus.name,
            "purpose": self.purpose,
            "start_lon_deg": self.start_lon_deg,
        }


class Calibration(Step):
    kind, phase = "calibration", "calibration"


class Rest(Step):
    kind, phase = "rest", "rest"


class Rating(Step):
    kind, phase = "question", "rating"
    question = "comfort"
    answers = ("1", "2", "3", "4", "5")

    def details(self) -> dict[str, Any]:
        return super().details() | {"question": self.question}
