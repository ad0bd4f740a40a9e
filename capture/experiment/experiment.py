"""An experiment: blocks of steps, and the factors that tell people and stimuli apart."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..errors import SalScopeError, explained, listed
from .conditions import names_in_condition, names_in_text
from .parts import (
    PARTS,
    AnyPart,
    Name,
    Piece,
    Question,
    Questionnaire,
    Show,
    require_distinct,
)

MOST_GROUPS = 64
ORDER_ROW = "order_row"  # the participant's field that holds their row of a Latin square
Order = Literal["random", "fixed", "latin"]
Levels = dict[Name, Annotated[tuple[Name, ...], Field(min_length=2)]]


class Block(Piece):
    """With a stimulus step it runs its steps for each stimulus, and otherwise once."""

    name: Name = Field(title="Name")
    stimuli: str = Field(
        "", title="Stimuli", description="Such as category=indoor or list={studied}; empty for all."
    )
    order: Order = Field(
        "random", title="Order", description="Random, fixed by name, or a balanced Latin square."
    )
    no_repeat: str = Field(
        "", title="No two in a row of", description="A field of the stimuli, such as category."
    )
    practice: bool = Field(
        False,
        title="Practice",
        description="Shows the practice stimuli on the first day, if there are any.",
    )
    day: Literal["each", "first", "last"] = Field(
        "each", title="Day", description="On which it runs, if the study has several."
    )
    swaps: bool = Field(
        False,
        title="Counterbalanced",
        description="Such blocks swap places between participants, by a balanced Latin square.",
    )
    only: str = Field("", title="Only if", description="Such as task=search.")
    factors: dict[Name, Name] = Field({}, title="Factors")  # of each of its trials
    steps: tuple[Annotated[AnyPart, Field(discriminator="kind")], ...] = Field(
        min_length=1, max_length=100, title="Steps"
    )

    @model_validator(mode="before")
    @classmethod
    def _place_faults(cls, values: Any) -> Any:
        if not (isinstance(values, dict) and isinstance(values.get("steps"), list | tuple)):
            return values
        steps = []
        for number, step in enumerate(values["steps"], 1):
            with at_step(number):
                steps.append(_part(step) if isinstance(step, dict) else step)
        return values | {"steps": steps}

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.no_repeat and self.order != "random":
            raise SalScopeError("Only a random order can avoid two in a row.")
        if self.practice and not self.has_trials:
            raise SalScopeError("A practice block needs a stimulus step.")
        for number, step in enumerate(self.steps[: self.first_show], 1):
            if isinstance(step, Question | Questionnaire) and self.has_trials and not step.once:
                with at_step(number):
                    raise SalScopeError("Put it below the stimulus, or ask it once in the block.")
        asked = (step for step in self.steps if isinstance(step, Question | Questionnaire))
        require_distinct("questions", (step.name for step in asked if not step.only))
        return self

    @property
    def has_trials(self) -> bool:
        return self.first_show < len(self.steps)

    @property
    def first_show(self) -> int:
        """The place of the first stimulus step, or else the end."""
        places = (place for place, step in enumerate(self.steps) if isinstance(step, Show))
        return next(places, len(self.steps))


class Experiment(Piece):
    title: str = Field("", title="Title")
    between: Levels = Field({}, title="Factors between participants")
    within: Levels = Field({}, title="Factors that are dealt to stimuli")
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=100, title="Blocks")

    @model_validator(mode="before")
    @classmethod
    def _place_faults(cls, values: Any) -> Any:
        if not (isinstance(values, dict) and isinstance(values.get("blocks"), list | tuple)):
            return values
        blocks = []
        for number, block in enumerate(values["blocks"], 1):
            if isinstance(block, dict):
                with in_block(block.get("name") or number):
                    block = Block(**block)
            blocks.append(block)
        return values | {"blocks": blocks}

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        require_distinct("blocks", (block.name for block in self.blocks))
        require_distinct("factors", [*self.between, *self.within, ORDER_ROW])
        for name, levels in (self.between | self.within).items():
            require_distinct(f"levels of {name}", levels)
        if prod(map(len, self.between.values())) > MOST_GROUPS:
            raise SalScopeError(f"The factors make over {MOST_GROUPS} groups of participants.")
        if not any(block.has_trials and not block.practice for block in self.blocks):
            raise SalScopeError("No block shows a stimulus, apart from practice.")
        return self

    @property
    def has_latin_square(self) -> bool:
        return any(block.swaps or block.order == "latin" for block in self.blocks)

    def groups(self) -> list[dict[str, str]]:
        """Each combination of the levels between participants. With none, one empty one."""
        cells = product(*self.between.values())
        return [dict(zip(self.between, cell, strict=True)) for cell in cells]

    def names_used(self) -> set[str]:
        """The factors and fields that it depends on."""
        return {*self.within, *self._names()} - {""}

    def _names(self) -> Iterator[str]:
        for block in self.blocks:
            yield block.no_repeat
            for text in (block.stimuli, block.only, *(step.only for step in block.steps)):
                yield from names_in_condition(text)
            for step in block.steps:
                for field in ("text", "target", "correct"):
                    yield from names_in_text(getattr(step, field, ""))


def in_block(name: object) -> AbstractContextManager[None]:
    return explained(f"Block {name}", SalScopeError)


def at_step(number: int) -> AbstractContextManager[None]:
    return explained(f"Step {number}", SalScopeError)


def _part(values: dict[str, Any]) -> AnyPart:
    if (kind := str(values.get("kind", "")).strip().lower()) not in PARTS:
        raise SalScopeError(f"Its kind must be one of {listed(PARTS)}.")
    return PARTS[kind](**values | {"kind": kind})


def free_viewing() -> Experiment:
    """Everyone sees every stimulus once, in an order of their own."""
    practice = Block(name="Practice", practice=True, steps=[Show()])
    return Experiment(
        title="Free viewing", blocks=[practice, Block(name="Viewing", steps=[Show()])]
    )
