"""Which of a visit's steps an apparatus runs."""

from ..experiment import parts
from ..render.card import Card
from .apparatus import Apparatus
from .plan import Visit
from .steps import Calibration, Check, Consent, Recentring, Step, Viewing


def steps_on(apparatus: Apparatus, visit: Visit) -> list[Step]:
    """The visit's steps that mean something there. Tracked eyes are calibrated or checked first."""
    steps = [step for step in visit.steps if suits(apparatus, step)]
    first = next((n for n, step in enumerate(steps) if isinstance(step, Viewing)), None)
    if first is None or not apparatus.tracks_eyes:
        return steps
    asked = [place + 1 for place, step in enumerate(steps[:first]) if isinstance(step, Consent)]
    start = max(asked, default=0)
    if apparatus.calibrates:
        steps.insert(start, Calibration())
    elif not any(isinstance(step, Check) for step in steps[:first]):
        steps.insert(start, plain_check())
    return steps


def suits(apparatus: Apparatus, step: Step) -> bool:
    if isinstance(step, Recentring):
        return apparatus.can_turn
    return apparatus.tracks_eyes or not isinstance(step, Check)


def plain_check() -> Check:
    return Check(card=Card(parts.Check().text))
