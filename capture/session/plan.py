"""Where a participant stands in their steps, and what is left of their day."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import listed
from ..study.dealing import group_for
from ..study.designs import design_for
from ..study.protocol import Protocol
from ..study.records import Participant, Trial
from ..study.sessions import Design, design_versions, responses, sessions
from ..study.store import Study
from .sequence import Sequencer
from .steps import Comfort, Consent, Question, Recentring, Rest, Step, Viewing


@dataclass(frozen=True)
class Visit:
    """One day of one participant."""

    participant: str
    design: Design
    group: dict[str, str]  # their level of each factor
    is_pilot: bool
    day: int  # from 1
    viewings: list[Viewing]  # all of that day
    steps: list[Step]  # that are left of it
    all_flat: bool  # the stimuli of every day

    @property
    def protocol(self) -> Protocol:
        return self.design.protocol

    @property
    def days(self) -> list[list[str]]:
        return self.design.days

    @property
    def remaining(self) -> list[Viewing]:
        return [viewing for viewing in self.viewings if not viewing.done]


def next_visit(
    study: Study,
    participant: str,
    *,
    pilot: bool = False,
    simulated: bool = False,
    fields: Mapping[str, str] | None = None,
) -> Visit:
    """The first day that the participant has not finished, or else their last."""
    design = design_for(study, participant)
    group = group_for(study, design, Participant(participant, simulated, dict(fields or {})))
    days = Sequencer(study, design, participant, group, "pilot" if pilot else "real").days()
    done = _done(study, participant, [step for day in days for step in day], pilot)
    left = [_steps_left(day, done) for day in days]
    day = next((place for place, steps in enumerate(left) if steps), len(days) - 1)
    viewings = [[step for step in each if isinstance(step, Viewing)] for each in days]
    today = [each for each in viewings[day] if each.trial_id or not each.done]
    all_flat = all(viewing.stimulus.is_flat for each in viewings for viewing in each)
    return Visit(participant, design, group, pilot, day + 1, today, left[day], all_flat)


def left_out(study: Study, participant: str | None = None) -> str:
    """Says which stimuli are never shown to this participant, or to some, as they came too late."""
    names = [each.name for each in study.stimuli() if not each.is_practice]
    versions = design_versions(study, participant)
    shown = [set().union(*version.days) for version in versions if version.days]
    if not (late := [name for name in names if any(name not in each for each in shown)]):
        return ""
    who = participant or "whoever had begun by then"
    return f"Added after recording began, and not shown to {who}: {listed(late)}."


def _done(study: Study, participant: str, steps: Sequence[Step], pilot: bool) -> set[Step]:
    """The viewings and questions that earlier sessions have settled. Each learns its past."""
    trials = study.trials(participant=participant)
    viewings = [step for step in steps if isinstance(step, Viewing)]
    _match_trials(viewings, trials)
    skipped = {trial.id for trial in trials if trial.status == "skipped"}
    own = {each.id for each in sessions(study, participant) if each.pilot == pilot}
    by_trial: dict[int | None, dict[str, str | None]] = defaultdict(dict)
    by_block: dict[int | None, dict[str, str | None]] = defaultdict(dict)
    for each in responses(study, participant):
        by_trial[each.trial_id][each.question] = each.value
        if each.session_id in own:
            by_block[each.block][each.question] = each.value
    done: set[Step] = {viewing for viewing in viewings if viewing.done}
    for step in (step for step in steps if isinstance(step, Question)):
        answers, viewing = by_block[step.block], step.viewing
        if viewing:
            answers = by_trial[viewing.trial_id] if viewing.done and viewing.trial_id else {}
        if isinstance(step, Consent):
            done |= {step} if answers.get(step.name) == Consent.AGREED else set()
        elif step.name in answers:
            done.add(step)
            step.answers[step.name] = answers[step.name]
        elif viewing and viewing.done and viewing.trial_id in {*skipped, None}:
            done.add(step)
    return done


def _match_trials(viewings: Sequence[Viewing], trials: Sequence[Trial]) -> None:
    def key_of(trial: Trial) -> tuple[str, str, int]:
        return trial.stimulus, trial.purpose, trial.details.get("repeat", 0)

    showings = Counter(trial.stimulus for trial in trials if trial.details.get("showing") != 0)
    latest = {key_of(trial): trial.id for trial in trials}
    settled = {key_of(t): t.id for t in trials if t.status in ("complete", "skipped")}
    for viewing in viewings:
        key = viewing.stimulus.name, viewing.purpose, viewing.repeat
        viewing.done, viewing.trial_id = key in settled, settled.get(key) or latest.get(key)
        viewing.showings = showings[viewing.stimulus.name]
    if any(each.done and each.purpose != "practice" for each in viewings):
        for viewing in viewings:  # practice that was added since comes too late
            viewing.done |= viewing.purpose == "practice" and not viewing.trial_id


def _steps_left(today: Sequence[Step], done: set[Step]) -> list[Step]:
    """A step that stores nothing goes with the next one that does, or with its trial."""
    left: list[Step] = []
    is_next_due, has_later_trial = True, False
    for step in reversed(today):
        if isinstance(step, Viewing | Question):
            is_stale = isinstance(step, Comfort) and has_later_trial
            is_next_due = step not in done and not is_stale
            has_later_trial |= isinstance(step, Viewing) and step.done
        is_after_finished_trial = step.viewing and done.issuperset(_stored(step.viewing.trial))
        if is_next_due and not is_after_finished_trial:
            left.append(step)
    left.reverse()
    if all(isinstance(step, Comfort) for step in _stored(left)):
        return []
    if done.isdisjoint(today):
        return left
    first = next((place for place, step in enumerate(left) if isinstance(step, Viewing)), 0)
    # Each session finds anew where ahead is, and the break has been a rest.
    recentring = [step for step in today[: today.index(left[0])] if isinstance(step, Recentring)]
    rested = [step for step in left[:first] if not isinstance(step, Rest)]
    return recentring[-1:] + rested + left[first:]


def _stored(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if isinstance(step, Viewing | Question)]
