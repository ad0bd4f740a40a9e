"""The kinds of step that a design can hold. Each drives its table in the file and its form."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from ..errors import SalScopeError, explained, listed
from ..settings import Settings

MOST_LETTERS = 800  # that one card shows at a size which a headset can resolve
MOST_OPTIONS = 11
CONSENT, COMFORT, FOUND, PRESSED = "consent", "comfort", "found", "pressed"
CHECK = "calibration_error_deg"  # this and those above name the answers that SalScope stores

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]


class Piece(Settings):
    """Of a design file, where `options = [1, 2]` means the same as with quotes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Part(Piece):
    only: str = Field(
        "", title="Only if", description="Such as task=search. Join conditions with “and”."
    )
    once: bool = Field(
        False,
        title="Once in the block",
        description="Not in each trial: first if it is above the stimulus, and last if below.",
    )
    every: int = Field(
        1, ge=1, le=10_000, title="Every", description="3 runs it in every third trial alone."
    )


class _Worded(Part):
    text: str = Field(
        "", title="Text", description="In any script. {name} stands for a factor or a field."
    )

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if len(self.text) > MOST_LETTERS:
            raise SalScopeError(
                f"Over {MOST_LETTERS} letters would be too small to read. Use several text steps."
            )
        return self


class Text(_Worded):
    kind: Literal["text"] = "text"
    picture: str = Field("", title="Picture", description="An image file to show above the text.")
    seconds: float | None = Field(
        None, gt=0, le=3600, title="Seconds", description="Without them, a press goes on."
    )

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if not (self.text.strip() or self.picture or self.seconds):
            raise SalScopeError("It needs a text, a picture or some seconds.")
        return self


class Rest(_Worded):
    kind: Literal["rest"] = "rest"
    text: str = Field("Take a rest.\nPress when you are ready to go on.", title="Text")
    seconds: float | None = Field(
        None, gt=0, le=3600, title="Seconds", description="Without them, a press goes on."
    )


class Consent(_Worded):
    kind: Literal["consent"] = "consent"
    text: str = Field("Do you agree to take part?", min_length=1, title="Text")
    agree: Name = Field("I agree", title="Agreeing answer")
    decline: Name = Field("I do not agree", title="Declining answer")


class Recentre(_Worded):
    kind: Literal["recentre"] = "recentre"
    text: str = Field("Face straight ahead, then press.", title="Text")


class Check(_Worded):
    kind: Literal["check"] = "check"
    text: str = Field("Look at each dot as it appears.", title="Text")


class Show(Part):
    kind: Literal["stimulus"] = "stimulus"
    seconds: float | None = Field(
        None,
        gt=0,
        le=3600,
        title="Seconds",
        description="At most. Without them, the viewing time, or a video's length.",
    )
    ends_on_press: bool = Field(False, title="A press ends it")
    target: str = Field(
        "",
        title="Target",
        description="A region's name. {target} is that field of the stimulus, or its first region.",
    )
    dwell_s: float | None = Field(
        None, gt=0, le=60, title="Dwell", description="Seconds on the target that end the trial."
    )
    margin_deg: float = Field(
        2.0, ge=0, le=45, title="Margin", description="Degrees round the target that count too."
    )

    @model_validator(mode="after")
    def _check_ending(self) -> Self:
        if self.dwell_s and not self.target:
            raise SalScopeError("A dwell needs a target.")
        if self.target and not (self.dwell_s or self.ends_on_press):
            raise SalScopeError("A target needs a press or a dwell that ends the trial.")
        if self.once or self.every > 1:
            raise SalScopeError("A stimulus shows in each trial, so it takes no once or every.")
        return self


class _Scale(_Worded):
    name: Name = Field(title="Name", description="Of its column in the tables.")
    options: tuple[Name, ...] = Field(title="Options", description="The answers that are stored.")
    labels: tuple[str, ...] = Field(
        (), title="Labels", description="One for each option, or two for the ends of the scale."
    )

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if not 2 <= len(self.options) <= MOST_OPTIONS:
            raise SalScopeError(f"It needs 2 to {MOST_OPTIONS} options.")
        if len(self.labels) not in (0, 2, len(self.options)):
            raise SalScopeError("It needs a label for each option, two for the ends, or none.")
        if self.name in (CONSENT, COMFORT, FOUND, PRESSED, CHECK):
            raise SalScopeError(f"SalScope uses the name {self.name} itself. Choose another.")
        require_distinct("options", self.options)
        return self

    def label_of_each(self) -> tuple[str, ...]:
        return label_of_each(self.options, self.labels)


class Question(_Scale):
    kind: Literal["question"] = "question"
    correct: str = Field(
        "", title="Correct answer", description="An option, or a field such as {seen}."
    )


class Item(Piece):
    name: Name
    text: str = Field(min_length=1, max_length=MOST_LETTERS // 2)
    reversed: bool = False  # in scores


class Score(Piece):
    name: Name
    items: tuple[Name, ...] = Field(min_length=1)
    weight: float = 1.0  # of their sum


class Questionnaire(_Scale):
    kind: Literal["questionnaire"] = "questionnaire"
    items: tuple[Item, ...] = Field(min_length=1, max_length=500, title="Items")
    scores: tuple[Score, ...] = ()

    @model_validator(mode="after")
    def _check_scores(self) -> Self:
        require_distinct(
            "items and scores",
            [each.name for each in self.items] + [each.name for each in self.scores],
        )
        scored = {name for score in self.scores for name in score.items}
        if unknown := sorted(scored - {item.name for item in self.items}):
            raise SalScopeError(f"A score counts {listed(unknown)}, and there is no such item.")
        with explained("Scores need options that are numbers", ValueError):
            if self.scores and not all(isfinite(float(each)) for each in self.options):
                raise ValueError("one is not finite")
        return self

    def full_name(self, part: Item | Score) -> str:
        return f"{self.name}.{part.name}"

    def scores_of(self, answers: Mapping[str, str | None]) -> dict[str, str]:
        """Both by full names. A score is left out if one of its items was passed over."""
        points = {}
        for item in self.items if self.scores else ():
            if (answer := answers.get(self.full_name(item))) is not None:
                mirrored = self.options[-1 - self.options.index(answer)]
                points[item.name] = float(mirrored if item.reversed else answer)
        return {
            self.full_name(score): f"{score.weight * sum(map(points.__getitem__, score.items)):g}"
            for score in self.scores
            if points.keys() >= {*score.items}
        }


AnyPart = Text | Consent | Recentre | Show | Question | Questionnaire | Rest | Check
PARTS: dict[str, type[AnyPart]] = {
    "text": Text,
    "consent": Consent,
    "recentre": Recentre,
    "stimulus": Show,
    "question": Question,
    "questionnaire": Questionnaire,
    "rest": Rest,
    "check": Check,
}


def label_of_each(options: Sequence[str], labels: Sequence[str]) -> tuple[str, ...]:
    """Two labels are those of the scale's ends."""
    if len(labels) == len(options) or not labels:
        return tuple(labels)
    return labels[0], *[""] * (len(options) - 2), labels[1]


def require_distinct(what: str, names: Iterable[str]) -> None:
    if twice := [name for name, n in Counter(map(str.casefold, names)).items() if n > 1]:
        raise SalScopeError(f"Two {what} are named {listed(twice)}.")
