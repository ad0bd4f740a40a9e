"""Who sees what on which day, and where a participant stands. All of it follows from the seed."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from ..errors import listed
from ..study.designs import design_for, draw
from ..study.protocol import Protocol
from ..study.records import Purpose, Stimulus, Trial
from ..study.sessions import design_versions, responses
from ..study.store import Study
from .steps import Rating, Rest, Step, Viewing


@dataclass(frozen=True)
class Visit:
    """One day of one participant."""

    participant: str
    protocol: Protocol
    days: list[list[str]]
    day: int  # from 1
    viewings: list[Viewing]  # all of that day
    steps: list[Step]  # that are left of it
    all_flat: bool  # the stimuli of every day

    @property
    def remaining(self) -> list[Viewing]:
        return [viewing for viewing in self.viewings if not viewing.done]


def next_visit(study: Study, participant: str, *, pilot: bool = False) -> Visit:
    """The first day that the participant has not finished, or else their last."""
    design = design_for(study, participant)
    protocol, days = design.protocol, design.days
    stimuli = {each.name: each for each in study.stimuli()}
    trials = study.trials(participant=participant)
    showings = Counter(trial.stimulus for trial in trials if _was_shown(trial))
    latest = {(trial.stimulus, trial.purpose): trial.id for trial in trials}
    done = {(t.stimulus, t.purpose) for t in trials if t.status in ("complete", "skipped")}

    def viewings(names: list[str], purpose: Purpose) -> list[Viewing]:
        return [
            Viewing(
                stimulus=stimuli[name],
                purpose=purpose,
                start_lon_deg=_start_lon_deg(protocol, participant, stimuli[name]),
                showings=showings[name],
                done=(name, purpose) in done,
                trial_id=latest.get((name, purpose)),
            )
            for name in sorted(names, key=lambda name: draw(protocol.seed, participant, name))
        ]

    purpose: Purpose = "pilot" if pilot else "real"
    plan = [viewings(names, purpose) for names in days]
    _number_blocks(plan, protocol.rest_every)
    day = next((i for i, each in enumerate(plan) if not all(v.done for v in each)), len(plan) - 1)
    practice = viewings([name for name, each in stimuli.items() if each.is_practice], "practice")
    if any(viewing.done for viewing in plan[0]):  # practice that was added since comes too late
        practice = [viewing for viewing in practice if viewing.trial_id]
    today = plan[day] if day else practice + plan[day]
    own = {trial.id for trial in trials if trial.purpose == purpose}
    rated = {each.block for each in responses(study) if each.trial_id in own}
    all_flat = all(viewing.stimulus.is_flat for each in (practice, *plan) for viewing in each)
    steps = _steps_left(today, protocol, rated)
    return Visit(participant, protocol, days, day + 1, today, steps, all_flat)


def left_out(study: Study, participant: str | None = None) -> str:
    """Says which stimuli are never shown to this participant, or to some, as they came too late."""
    names = [each.name for each in study.stimuli() if not each.is_practice]
    versions = design_versions(study, participant)
    shown = [set().union(*version.days) for version in versions if version.days]
    if not (late := [name for name in names if any(name not in each for each in shown)]):
        return ""
    who = participant or "whoever had begun by then"
    return f"Added after recording began, and not shown to {who}: {listed(late)}."


def _number_blocks(plan: list[list[Viewing]], rest_every: int) -> None:
    """A rest ends a block, and so does the end of a day."""
    block = 0
    for day in plan:
        for place, viewing in enumerate(day):
            if place % (rest_every or len(day)) == 0:
                block += 1
            viewing.block = block


def _steps_left(today: list[Viewing], protocol: Protocol, rated: set[int | None]) -> list[Step]:
    """Whoever was cut short at a rating is asked when they go on."""
    steps: list[Step] = []
    for block, viewings in groupby(today, lambda viewing: viewing.block):
        to_go = [viewing for viewing in viewings if not viewing.done]
        if not any(isinstance(step, Viewing) for step in steps) and not to_go:
            steps.clear()
        steps += to_go
        if block and protocol.comfort_rating and block not in rated:
            steps.append(Rating(block))
        if block and to_go and block != today[-1].block:
            steps.append(Rest(block))
    return steps if any(isinstance(step, Viewing) for step in steps) else []


def _start_lon_deg(protocol: Protocol, participant: str, stimulus: Stimulus) -> float:
    tenths = draw(protocol.seed, "start", participant, stimulus.name) % 3600 - 1800
    return tenths / 10 if protocol.random_start and not stimulus.is_flat else 0.0


def _was_shown(trial: Trial) -> bool:
    return trial.details.get("showing") != 0
