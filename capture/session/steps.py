"""What a session is made of. It stores its steps before it walks them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from ..devices.base import Phase
from ..experiment import parts
from ..render.card import Card
from ..study.records import Purpose, Stimulus

if TYPE_CHECKING:
    from ..study.regions import Region


@dataclass(eq=False, kw_only=True)
class Step:
    kind: ClassVar[str]  # as it is stored
    phase: ClassVar[Phase]  # that it begins in
    block: int | None = None  # from 1, counted over all days. Practice is in none
    block_name: str = ""
    viewing: "Viewing | None" = field(default=None, repr=False)  # whose trial it is a part of

    @property
    def title(self) -> str:
        """What names it, beside its kind."""
        return ""

    def details(self) -> dict[str, Any]:
        return {"block": self.block}


@dataclass(eq=False, kw_only=True)
class Viewing(Step):
    """One stimulus, for as many trials as it takes."""

    kind, phase = "stimulus", "dot"
    stimulus: Stimulus
    purpose: Purpose
    start_lon_deg: float
    show: parts.Show
    repeat: int = 0  # how often the design has shown it before
    factors: dict[str, str] = field(default_factory=dict)
    target: "Region | None" = None
    trial: list[Step] = field(default_factory=list, repr=False)  # with its cues and questions
    showings: int = 0  # how often the participant has seen it
    done: bool = False  # in an earlier session
    trial_id: int | None = None  # of its latest trial in an earlier session

    @property
    def title(self) -> str:
        return self.stimulus.name

    def details(self) -> dict[str, Any]:
        return super().details() | {
            "stimulus": self.stimulus.name,
            "purpose": self.purpose,
            "start_lon_deg": self.start_lon_deg,
        }

    def trial_details(self) -> dict[str, Any]:
        designed = {"repeat": self.repeat, "factors": self.factors}
        return {"block": self.block} | {key: value for key, value in designed.items() if value}


class Calibration(Step):
    """The eye tracker's own."""

    kind, phase = "calibration", "calibration"


@dataclass(eq=False, kw_only=True)
class Prompt(Step):
    """A step that shows a card."""

    card: Card
    seconds: float | None = None  # after which it ends by itself

    @property
    def title(self) -> str:
        return " ".join(self.card.text.split())

    def details(self) -> dict[str, Any]:
        return super().details() | {"text": self.card.text}


class Message(Prompt):
    kind, phase = "text", "message"


class Rest(Prompt):
    kind, phase = "rest", "rest"


class Recentring(Prompt):
    kind, phase = "recentre", "message"


class Check(Prompt):
    kind, phase = "check", "check"


@dataclass(eq=False, kw_only=True)
class Question(Prompt):
    kind = "question"
    phase: ClassVar[Phase] = "question"
    name: str
    correct: str | None = None
    questionnaire: parts.Questionnaire | None = None  # that it is an item of
    answers: dict[str, str | None] = field(default_factory=dict)  # shared with its other items

    def details(self) -> dict[str, Any]:
        return super().details() | {"question": self.name}

    def value_of(self, option: int) -> str:
        return self.card.options[option]

    def scores(self, value: str | None) -> dict[str, str]:
        """Take its answer. Returns what follows from it, to be stored with it."""
        self.answers[self.name] = value
        if (whole := self.questionnaire) and self.name == whole.full_name(whole.items[-1]):
            return whole.scores_of(self.answers)
        if self.correct is None or value is None:
            return {}
        return {f"{self.name}_correct": str(int(value.casefold() == self.correct.casefold()))}


class Consent(Question):
    kind, phase = "consent", "consent"
    AGREED, DECLINED = "yes", "no"

    def value_of(self, option: int) -> str:
        return self.DECLINED if option else self.AGREED


class Comfort(Question):
    """The protocol's own, after each block. It is stored with the trial before it."""


def gist_of(kind: str, details: dict[str, Any]) -> str:
    """What a list says of a stored step. A questionnaire's item is its card's last paragraph."""
    text = details.get("stimulus") or details.get("text") or kind
    return " ".join((text.rpartition("\n\n")[2] if kind == Question.kind else text).split())
