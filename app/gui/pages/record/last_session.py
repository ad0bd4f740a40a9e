"""Where the study's latest recording ended, so that the page can offer to go on."""

from dataclasses import dataclass

from .....capture.errors import SalScopeError
from .....capture.session.plan import next_visit
from .....capture.study.store import Study


@dataclass(frozen=True)
class LastSession:
    participant: str
    device: str
    is_pilot: bool
    is_unfinished: bool  # its day has trials to go


def last_session(study: Study) -> LastSession | None:
    people = [each.participant for each in study.events() if each.kind == "session_started"]
    if not (people and people[-1] and (trials := study.trials(participant=people[-1]))):
        return None
    trial = trials[-1]
    try:
        visit = next_visit(study, trial.participant, pilot=trial.purpose == "pilot")
    except SalScopeError:  # the page says what is wrong with the design
        return None
    is_same_day = any(each.stimulus.name == trial.stimulus for each in visit.viewings)
    is_known = trial.purpose != "practice"  # practice does not tell a pilot from a real session
    return LastSession(
        trial.participant,
        trial.source,
        is_pilot=trial.purpose == "pilot",
        is_unfinished=is_known and is_same_day and bool(visit.steps),
    )
