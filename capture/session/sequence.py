"""Compiles a design to one participant's steps. All of it follows from the seed and their group."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import SalScopeError, explained, listed
from ..experiment import parts
from ..experiment.conditions import Values, filled, is_met, value_of
from ..experiment.experiment import ORDER_ROW, Block, at_step, in_block
from ..experiment.orders import draw, kept_apart, latin_row
from ..render.card import Card
from ..study.annotations import annotations
from ..study.designs import TARGET, fields_for
from ..study.records import Purpose, Stimulus, natural_key
from ..study.regions import Region
from ..study.sessions import Design
from ..study.store import Study
from . import steps
from .steps import Step, Viewing

SEEN = "seen"  # a trial's factor: whether the design has shown its stimulus before
COMFORT_CARD = Card("How do you feel?", tuple("12345"), ("Unwell", "", "", "", "Fine"))
UNKNOWN_TARGET = "the target"


class Sequencer:
    """Use it for one participant. It refuses a design that cannot run, naming the step."""

    def __init__(
        self, study: Study, design: Design, participant: str, group: Values, purpose: Purpose
    ) -> None:
        self._design, self._protocol, self._folder = design, design.protocol, study.folder
        self._participant, self._purpose = participant, purpose
        self._group = {name: group[name] for name in design.experiment.between}
        self._row = int(group.get(ORDER_ROW, 1)) - 1
        self._stimuli = {each.name: each for each in study.stimuli()}
        self._fields = fields_for(study, design.experiment, design.days) | design.fields
        self._uses_seen = SEEN in design.experiment.names_used()
        self._regions: dict[tuple[str, str], Region] = {}
        for region in annotations(study, Region) if self._has_targets() else ():
            self._regions.setdefault((region.stimulus, region.name.casefold()), region)
        self._shown = Counter[str]()
        self._block = 0
        self._has_asked_consent = False
        self.lacking: dict[str, list[str]] = {}  # a step → the stimuli that lack its target

    def days(self) -> list[list[Step]]:
        return [self._day(day) for day in range(len(self._design.days))]

    def _has_targets(self) -> bool:
        every = (step for block in self._design.experiment.blocks for step in block.steps)
        return any(isinstance(step, parts.Show) and step.target for step in every)

    def _day(self, day: int) -> list[Step]:
        days = {"each": day, "first": 0, "last": len(self._design.days) - 1}
        blocks = self._design.experiment.blocks
        swapped = iter(latin_row([block for block in blocks if block.swaps], self._row))
        today: list[Step] = []
        for block in [next(swapped) if each.swaps else each for each in blocks]:
            with in_block(block.name):
                is_due = day == (0 if block.practice else days[block.day])
                if is_due and is_met(block.only, self._group):
                    own = list(self._steps_of(block, day))
                    for step in own:
                        step.block_name = block.name
                    today += own
        self._has_asked_consent |= any(isinstance(step, steps.Consent) for step in today)
        return today

    def _steps_of(self, block: Block, day: int) -> Iterator[Step]:
        values, numbered = self._group | block.factors, list(enumerate(block.steps, 1))
        if not block.has_trials:
            yield from self._prompts(numbered, values, self._next_block())
            return
        if not (names := self._order(block, day, values)):
            return
        chunk = len(names) if block.practice else self._protocol.rest_every or len(names)
        once = [(number, part) for number, part in numbered if part.once]
        for start in range(0, len(names), chunk):
            own = None if block.practice else self._next_block()
            if start == 0:
                yield from self._prompts([p for p in once if p[0] <= block.first_show], values, own)
            for place in range(start, min(start + chunk, len(names))):
                yield from self._trial(block, names, place, own)
            if own and self._protocol.comfort_rating:
                yield steps.Comfort(block=own, card=COMFORT_CARD, name=parts.COMFORT)
            if start + chunk < len(names):
                yield steps.Rest(block=own, card=Card(parts.Rest().text))
        yield from self._prompts([p for p in once if p[0] > block.first_show], values, own)

    def _next_block(self) -> int:
        self._block += 1
        return self._block

    def _order(self, block: Block, day: int, values: Values) -> list[str]:
        practice = [name for name, each in self._stimuli.items() if each.is_practice]
        pool = practice if block.practice else self._design.days[day]
        names = [name for name in pool if is_met(block.stimuli, {**values, **self._own(name)})]
        if pool and not names and not block.practice:
            when = f" on day {day + 1}" if len(self._design.days) > 1 else ""
            raise SalScopeError(f"No stimulus has {filled(block.stimuli, values)}{when}.")
        names.sort(key=natural_key)
        if block.order != "random":
            return latin_row(names, self._row) if block.order == "latin" else names
        seed, who = self._protocol.seed, self._participant
        again = [block.name] if any(self._shown[name] for name in names) else []
        names.sort(key=lambda name: draw(seed, who, name, *again))
        if not block.no_repeat:
            return names
        return kept_apart(names, {n: value_of(block.no_repeat, self._own(n)) for n in names})

    def _own(self, name: str) -> dict[str, str]:
        seen = {SEEN: "old" if self._shown[name] else "new"} if self._uses_seen else {}
        return self._fields.get(name, {}) | seen

    def _trial(
        self, block: Block, names: Sequence[str], place: int, number: int | None
    ) -> list[Step]:
        stimulus = self._stimuli[names[place]]
        values = self._own(stimulus.name) | self._group | block.factors
        trial: list[Step] = []
        for position, part in enumerate(block.steps, 1):
            is_before = position <= block.first_show
            is_last_rest = isinstance(part, parts.Rest) and place + 1 == len(names)
            if part.once or (place + (not is_before)) % part.every:
                continue
            if is_last_rest and part.every > 1 and not is_before:
                continue
            with at_step(position), explained(f"For {stimulus.name}", SalScopeError):
                if not is_met(part.only, values):
                    continue
                if isinstance(part, parts.Show):
                    where = f"Block {block.name}: Step {position}"
                    trial.append(self._viewing(part, stimulus, values, block, where))
                else:
                    trial += self.cards(part, values)
        viewings = [step for step in trial if isinstance(step, Viewing)]
        if len(viewings) != 1:
            group = listed(f"{name}={value}" for name, value in self._group.items())
            raise SalScopeError(
                f"{len(viewings)} stimulus steps apply to {stimulus.name} {group}".rstrip()
                + ", and a trial needs one."
            )
        viewings[0].trial = trial
        for step in trial:
            step.block, step.viewing = number, viewings[0]
        self._shown[stimulus.name] += 1
        return trial

    def _viewing(
        self, show: parts.Show, stimulus: Stimulus, values: Values, block: Block, where: str
    ) -> Viewing:
        target = None
        if show.target:
            target = self._regions.get((stimulus.name, filled(show.target, values).casefold()))
            if not target:
                self.lacking.setdefault(where, []).append(stimulus.name)
        protocol = self._protocol
        tenths = draw(protocol.seed, "start", self._participant, stimulus.name) % 3600 - 1800
        return Viewing(
            stimulus=stimulus,
            purpose="practice" if block.practice else self._purpose,
            start_lon_deg=tenths / 10 if protocol.random_start and not stimulus.is_flat else 0.0,
            show=show,
            repeat=self._shown[stimulus.name],
            factors={name: value for name, value in values.items() if value},
            target=target,
        )

    def _prompts(
        self, numbered: Sequence[tuple[int, parts.AnyPart]], values: Values, block: int | None
    ) -> Iterator[Step]:
        for number, part in numbered:
            with at_step(number):
                prompts = self.cards(part, values) if is_met(part.only, values) else []
            for step in prompts:
                step.block = block
            yield from prompts

    def cards(self, part: parts.AnyPart, values: Mapping[str, str]) -> list[Step]:
        assert not isinstance(part, parts.Show)
        has_no_target = values.get(TARGET) == ""
        text = filled(part.text, {**values, TARGET: UNKNOWN_TARGET} if has_no_target else values)
        match part:
            case parts.Text():
                picture = self._picture(part.picture) if part.picture else None
                return [steps.Message(card=Card(text, picture=picture), seconds=part.seconds)]
            case parts.Rest():
                return [steps.Rest(card=Card(text), seconds=part.seconds)]
            case parts.Recentre():
                return [steps.Recentring(card=Card(text))]
            case parts.Check():
                return [steps.Check(card=Card(text))]
            case parts.Consent():
                card = Card(text, (part.agree, part.decline))
                return [] if self._has_asked_consent else [steps.Consent(card=card, name="consent")]
            case parts.Question():
                correct = filled(part.correct, values) if part.correct else None
                if correct is not None and correct.casefold() not in map(
                    str.casefold, part.options
                ):
                    raise SalScopeError(f"The correct answer, “{correct}”, is none of the options.")
                card = Card(text, part.options, part.label_of_each())
                return [steps.Question(card=card, name=part.name, correct=correct)]
            case parts.Questionnaire():
                shared: dict[str, Any] = {"questionnaire": part, "answers": {}}
                return [
                    steps.Question(
                        card=Card(
                            f"{text}\n\n{item.text}".strip(), part.options, part.label_of_each()
                        ),
                        name=part.full_name(item),
                        **shared,
                    )
                    for item in part.items
                ]

    def _picture(self, name: str) -> Path:
        if not (path := self._folder / name).is_file():
            raise SalScopeError(f"The picture {path} is missing.")
        return path
