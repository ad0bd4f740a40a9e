"""Which design a participant runs on. A change after recording has begun makes a new version."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..reporting import report
from .protocol import Protocol
from .records import Stimulus
from .sessions import Design, design_versions
from .store import Study


def draw(*key: object) -> int:
    """A 64-bit random number that is the same for a key on every machine and in every version."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8])


def split_over_days(stimuli: Sequence[Stimulus], protocol: Protocol) -> list[list[str]]:
    """Deal them out category by category: days differ by at most one, in all and in each."""
    deck = sorted(
        (each for each in stimuli if not each.is_practice),
        key=lambda each: (each.category, draw(protocol.seed, "day", each.name)),
    )
    return [[each.name for each in deck[day :: protocol.days]] for day in range(protocol.days)]


def design_for(study: Study, participant: str | None = None) -> Design:
    """Whoever has begun finishes on their own version. Anyone new gets the study as it is now."""
    protocol, stimuli = study.protocol, study.stimuli()
    names = {each.name for each in stimuli if not each.is_practice}
    own = design_versions(study, participant) if participant else []
    for design in reversed(own or design_versions(study)):
        days = [[name for name in day if name in names] for day in design.days]
        if own or (design.protocol == protocol and names == set().union(*days)):
            return Design(design.protocol, days or split_over_days(stimuli, design.protocol))
    return Design(protocol, split_over_days(stimuli, protocol))


@contextmanager
def announcing_new_version(study: Study) -> Iterator[None]:
    """Say so if the block changes the design that people have been recorded on."""
    versions, before = design_versions(study), design_for(study)
    yield
    if versions and (after := design_for(study)) != before and after not in versions:
        report(
            "message",
            text=f"This starts version {len(versions) + 1} of the design, for new participants. "
            "Those who have begun finish on theirs, and the methods text describes each.",
        )
