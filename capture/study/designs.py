"""Which design a participant runs on. A change after recording has begun makes a new version."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..experiment.experiment import Experiment
from ..experiment.orders import draw
from ..reporting import report
from .protocol import Protocol
from .records import Stimulus
from .sessions import Design, design_versions
from .store import Study

TARGET = "target"  # a field that every stimulus has: unless it is set, its first region's name


def split_over_days(stimuli: Sequence[Stimulus], protocol: Protocol) -> list[list[str]]:
    """Deal them out category by category: days differ by at most one, in all and in each."""
    deck = sorted(
        (each for each in stimuli if not each.is_practice),
        key=lambda each: (each.category, draw(protocol.seed, "day", each.name)),
    )
    return [[each.name for each in deck[day :: protocol.days]] for day in range(protocol.days)]


def design_for(study: Study, participant: str | None = None) -> Design:
    """Whoever has begun finishes on their own version. Anyone new gets the study as it is now."""
    protocol, experiment, stimuli = study.protocol, study.experiment, study.stimuli()
    names = {each.name for each in stimuli if not each.is_practice}
    own = design_versions(study, participant) if participant else []
    for design in reversed(own or design_versions(study)):
        days = [[name for name in day if name in names] for day in design.days]
        if own or (design.protocol == protocol and names == set().union(*days)):
            days = days or split_over_days(stimuli, design.protocol)
            if own:
                return Design(design.protocol, days, design.experiment, design.fields)
            return Design(protocol, days, experiment, fields_for(study, experiment, days))
    return design_of(study, experiment)


def design_of(study: Study, experiment: Experiment) -> Design:
    """What the study would run with this experiment."""
    days = split_over_days(study.stimuli(), study.protocol)
    return Design(study.protocol, days, experiment, fields_for(study, experiment, days))


def fields_for(
    study: Study, experiment: Experiment, days: Sequence[Sequence[str]]
) -> dict[str, dict[str, str]]:
    """Of each stimulus, the fields that the experiment depends on.

    A stimulus that has no level of a factor is dealt one, in balance within each day.
    """
    from .factors import stimulus_fields

    if not (used := experiment.names_used()):
        return {}
    stated = stimulus_fields(study)
    known = {TARGET, "category", *experiment.within}.union(*stated.values()) & used
    fields = {
        name: {key: own.get(key, "") for key in sorted(known)} for name, own in stated.items()
    }
    regions = "SELECT json_extract(json, '$.stimulus'), json_extract(json, '$.name') "
    regions += "FROM annotations WHERE kind = 'Region' ORDER BY rowid"
    for stimulus, region in study.query(regions) if TARGET in used else ():
        fields[stimulus][TARGET] = fields[stimulus][TARGET] or region
    practice = sorted(fields.keys() - set().union(*days))
    for names in (*days, practice):
        _deal_levels([fields[name] for name in names], experiment)
    return fields if known else {}


def _deal_levels(deck: Sequence[dict[str, str]], experiment: Experiment) -> None:
    """Each factor is balanced within the levels of those before it."""
    earlier: list[str] = []
    for factor, levels in experiment.within.items():
        counts = Counter((*map(each.get, earlier), each[factor]) for each in deck)
        totals = Counter(each[factor] for each in deck)
        for each in (each for each in deck if not each[factor]):
            cell = tuple(map(each.get, earlier))
            *_, each[factor] = min(
                (counts[*cell, level], totals[level], place, level)
                for place, level in enumerate(levels)
            )
            counts[*cell, each[factor]] += 1
            totals[each[factor]] += 1
        earlier.append(factor)


def version_note(study: Study) -> str:
    """Which version its design is, once people have been recorded on one."""
    if not (versions := design_versions(study)):
        return ""
    if (design := design_for(study)) in versions:
        return (
            f"Recording has begun, on version {versions.index(design) + 1} of the design. "
            "A change starts a new version, for new participants."
        )
    return (
        f"This is version {len(versions) + 1} of the design, for new participants. "
        "Those who have begun finish on theirs."
    )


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
