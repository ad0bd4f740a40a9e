"""What a design would do in a study, before anyone is recorded: its faults, steps and balance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import SalScopeError, listed
from ..experiment.conditions import comparisons, is_met, names_in_text
from ..experiment.experiment import Experiment, at_step, in_block
from ..experiment.parts import AnyPart
from ..render.card import Card
from ..study.dealing import group_for, group_sizes
from ..study.designs import design_for, design_of
from ..study.records import Participant
from ..study.sessions import Design
from ..study.store import Study
from .prompts import DOT_S as CHECK_DOT_S
from .prompts import READING_S
from .sequence import SEEN, Sequencer
from .steps import Check, Prompt, Question, Rest, Step, Viewing, gist_of

NO_TARGET = "There is no target region"
DOT_S, ANSWER_S, REST_S, LETTERS_PER_S = 3.0, 2.0, 30.0, 15.0  # guesses, for a session's length


@dataclass(frozen=True)
class Preview:
    participant: str
    group: dict[str, str]
    days: list[list[Step]]
    minutes: list[float]  # of each day, if every trial runs to its end
    balance: list[tuple[dict[str, str], int]]  # each group, and how many people it has

    @property
    def duration(self) -> str:
        return f"about {' + '.join(str(max(1, round(each))) for each in self.minutes)} min"

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"day": day, "step": number} | step_row(step)
            for day, steps in enumerate(self.days, 1)
            for number, step in enumerate(steps, 1)
        ]


def preview(
    study: Study, participant: str = "P01", experiment: Experiment | None = None
) -> Preview:
    """Anyone's steps, new or known: by their design, or by an experiment that is not yet saved."""
    design = design_of(study, experiment) if experiment else design_for(study, participant)
    group = group_for(study, design, Participant(participant))
    days = Sequencer(study, design, participant, group, "real").days()
    minutes = [length_s(steps, design.protocol.seconds) / 60 for steps in days]
    return Preview(participant, group, days, minutes, group_sizes(study, design))


def design_faults(study: Study, experiment: Experiment | None = None) -> list[str]:
    """Why some group could not be recorded. Each names its block, its step and the cause."""
    design = design_of(study, experiment) if experiment else design_for(study)
    return faults_of(study, design)


def faults_of(study: Study, design: Design) -> list[str]:
    faults: list[str] = []
    for group in design.experiment.groups():
        try:
            _check_conditions(design)
            sequencer = Sequencer(study, design, "", group, "real")
            sequencer.days()
            faults += [
                f"{where}: {NO_TARGET} on {listed(dict.fromkeys(names))}. Draw one on each."
                for where, names in sequencer.lacking.items()
            ]
        except SalScopeError as fault:
            faults.append(str(fault))
    return list(dict.fromkeys(faults))


def sample_card(study: Study, part: AnyPart, factors: Mapping[str, str]) -> Card:
    """A step's first card, for the first group and stimulus that it applies to."""
    design = design_for(study)
    groups, stimuli = design.experiment.groups(), [*design.fields.values()] or [{}]
    cases = ({SEEN: "new", **own, **group, **factors} for group in groups for own in stimuli)
    values = next((each for each in cases if is_met(part.only, each)), None)
    if values is None:
        raise SalScopeError(f"Nothing has {part.only}.")
    step = Sequencer(study, design, "", groups[0], "real").cards(part, values)[0]
    assert isinstance(step, Prompt)
    return step.card


def step_row(step: Step) -> dict[str, Any]:
    return {
        "block": step.block_name,
        "kind": step.kind,
        "shows": gist_of(step.kind, step.details()),
    }


def length_s(steps: Sequence[Step], still_s: float) -> float:
    return sum(_length_s(step, still_s) for step in steps)


def _length_s(step: Step, still_s: float) -> float:
    if isinstance(step, Viewing):
        if not step.stimulus.is_moving:
            return DOT_S + (step.show.seconds or still_s)
        return DOT_S + min(step.stimulus.medium.duration_s, step.show.seconds or float("inf"))
    if isinstance(step, Check):
        return READING_S + 5 * CHECK_DOT_S
    if not isinstance(step, Prompt) or isinstance(step, Rest):
        return getattr(step, "seconds", None) or REST_S
    if isinstance(step, Question) and (step.viewing or step.questionnaire):
        return 2 * ANSWER_S  # it is soon known by heart
    return step.seconds or ANSWER_S + len(step.card.text) / LETTERS_PER_S


def _check_conditions(design: Design) -> None:
    """A misspelt level would silently leave a step out for everyone."""
    experiment = design.experiment
    levels = {SEEN: {"old", "new"}}
    for values in (
        *experiment.groups(),
        *design.fields.values(),
        *(block.factors for block in experiment.blocks),
    ):
        for name, value in values.items():
            levels.setdefault(name, set()).add(value.casefold())

    def check(condition: str) -> None:
        for name, _, value in comparisons(condition):
            if name in levels and not names_in_text(value) and value.casefold() not in levels[name]:
                raise SalScopeError(f"Nothing has {name}={value}.")

    for block in experiment.blocks:
        with in_block(block.name):
            check(block.only)
            check(block.stimuli)
            for number, step in enumerate(block.steps, 1):
                with at_step(number):
                    check(step.only)
