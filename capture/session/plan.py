"""Who sees what on which day, and where a participant stands. All of it follows from the seed."""

from collections import Counter
from dataclasses import dataclass

from ..study.designs import design_for, draw
from ..study.protocol import Protocol
from ..study.records import Purpose, Stimulus, Trial
from ..study.store import Study


@dataclass
class Step:
    """One stimulus in a participant's day."""

    stimulus: Stimulus
    purpose: Purpose
    start_lon_deg: float
    showings: int  # how often the participant has seen it
    done: bool
    trial_id: int | None = None  # of its latest trial


@dataclass(frozen=True)
class Visit:
    """One day of one participant."""

    participant: str
    protocol: Protocol
    days: list[list[str]]
    day: int  # from 1
    steps: list[Step]

    @property
    def remaining(self) -> list[Step]:
        return [step for step in self.steps if not step.done]


def next_visit(study: Study, participant: str, *, pilot: bool = False) -> Visit:
    """The first day that the participant has not finished, or else their last."""
    design = design_for(study, participant)
    protocol, days = design.protocol, design.days
    stimuli = {each.name: each for each in study.stimuli()}
    trials = study.trials(participant=participant)
    showings = Counter(trial.stimulus for trial in trials if _was_shown(trial))
    done = {(t.stimulus, t.purpose): t.id for t in trials if t.status in ("complete", "skipped")}

    def steps(names: list[str], purpose: Purpose) -> list[Step]:
        return [
            Step(
                stimuli[name],
                purpose,
                _start_lon_deg(protocol, participant, name),
                showings[name],
                (name, purpose) in done,
                done.get((name, purpose)),
            )
            for name in sorted(names, key=lambda name: draw(protocol.seed, participant, name))
        ]

    plan = [steps(names, "pilot" if pilot else "real") for names in days]
    day = next((i for i, each in enumerate(plan) if not all(s.done for s in each)), len(plan) - 1)
    practice = [name for name, each in stimuli.items() if day == 0 and each.is_practice]
    return Visit(participant, protocol, days, day + 1, steps(practice, "practice") + plan[day])


def _start_lon_deg(protocol: Protocol, participant: str, name: str) -> float:
    tenths = draw(protocol.seed, "start", participant, name) % 3600 - 1800
    return tenths / 10 if protocol.random_start else 0.0


def _was_shown(trial: Trial) -> bool:
    return trial.details.get("showing") != 0
