"""Deals participants to the groups of a design, in balance. A group is kept in their fields."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from ..errors import SalScopeError, listed
from ..experiment.experiment import ORDER_ROW
from ..experiment.orders import draw
from .designs import design_for
from .records import Participant
from .sessions import Design, sessions
from .store import Study

# Pilots, and those who did not consent, hold no place in a group.
GONE = (
    "SELECT participant FROM sessions EXCEPT SELECT participant FROM trials WHERE purpose = 'real'"
)


def group_for(study: Study, design: Design, person: Participant) -> dict[str, str]:
    """Theirs from when they began, or else what their fields say, with the rest dealt."""
    experiment = design.experiment
    if not (experiment.between or experiment.has_latin_square):
        return {}
    for session in sessions(study, person.name):
        if session.group and not session.pilot and session.design.experiment == experiment:
            for name, level in session.group.items():
                if person.fields.get(name, level).casefold() != level.casefold():
                    raise SalScopeError(
                        f"{person.name} has begun with {name}={level}, and keeps it."
                    )
            return session.group
    known = {each.name: each for each in study.participants()}
    stored = known.get(person.name, person)
    person = replace(stored, fields=stored.fields | person.fields)
    return _dealt(design, person, _peers(study, known.values(), person))


def deal_participants(study: Study, names: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """Give these, or all, a level of each factor that they lack. Returns what each was given."""
    with study.transaction():
        for name, levels in (given := plan_dealing(study, names)).items():
            study.set_fields(name, levels)
    return given


def plan_dealing(study: Study, names: Sequence[str] = ()) -> dict[str, dict[str, str]]:
    """What `deal_participants` would give each. It changes nothing."""
    design, given = design_for(study), {}
    if not (design.experiment.between or design.experiment.has_latin_square):
        raise SalScopeError("The design has no factor between participants to deal.")
    for name in names:
        study.require_participant(name)
    known = {each.name: each for each in study.participants()}
    begun = {name for (name,) in study.query("SELECT participant FROM trials")}
    waiting = [name for name in names or known if name not in begun]
    for name in sorted(waiting, key=lambda name: draw(design.protocol.seed, "deal", name)):
        person = known[name]
        group = _dealt(design, person, _peers(study, known.values(), person))
        if new := {key: value for key, value in group.items() if not person.fields.get(key)}:
            known[name], given[name] = replace(person, fields=person.fields | new), new
    return given


def group_sizes(study: Study, design: Design) -> list[tuple[dict[str, str], int]]:
    """How many people each group has. Simulated viewers count until there is a real one."""
    everyone = study.participants()
    newcomer = Participant("", all(each.simulated for each in everyone))
    peers = _peers(study, everyone, newcomer)
    return [(group, len(_members(peers, group))) for group in design.experiment.groups()]


def _peers(study: Study, known: Iterable[Participant], person: Participant) -> list[Participant]:
    gone = {person.name, *(name for (name,) in study.query(GONE))}
    return [each for each in known if each.simulated == person.simulated and each.name not in gone]


def _members(people: Sequence[Participant], group: dict[str, str]) -> list[Participant]:
    wanted = [(name, level.casefold()) for name, level in group.items()]
    return [
        each
        for each in people
        if all(each.fields.get(name, "").strip().casefold() == level for name, level in wanted)
    ]


def _dealt(design: Design, person: Participant, peers: Sequence[Participant]) -> dict[str, str]:
    """The smallest group that their fields allow. Of equal ones, one by chance."""
    experiment, fixed = design.experiment, {}
    for name, levels in experiment.between.items():
        if stated := person.fields.get(name, "").strip():
            by_folded = {level.casefold(): level for level in levels}
            if stated.casefold() not in by_folded:
                raise SalScopeError(
                    f"{person.name} has {name}={stated}, and the design has {listed(levels)}."
                )
            fixed[name] = by_folded[stated.casefold()]
    groups = [each for each in experiment.groups() if each.items() >= fixed.items()]
    sizes = Counter({place: len(_members(peers, each)) for place, each in enumerate(groups)})
    seed, dealt = design.protocol.seed, sizes.total()
    group = groups[min(sizes, key=lambda place: (sizes[place], draw(seed, "group", dealt, place)))]
    if not experiment.has_latin_square:
        return group
    taken = {each.fields.get(ORDER_ROW) for each in _members(peers, group)}
    row = person.fields.get(ORDER_ROW) or next(str(n) for n in count(1) if str(n) not in taken)
    if not row.isdecimal():
        raise SalScopeError(f"{person.name} has {ORDER_ROW}={row}, which must be a whole number.")
    return group | {ORDER_ROW: row}
