"""Keeping trials out of maps, scores, training and exports, for a reason, until taken back."""

from collections.abc import Iterable

from pydantic import Field

from ..errors import SalScopeError, listed
from .annotations import Annotation, Words, annotate, annotations
from .records import Trial
from .store import Study


class Exclusion(Annotation):
    trial_id: int
    reason: Words = Field(title="An exclusion's reason")


class StandingExclusion(Annotation):
    """Of a participant, a stimulus or both: each of their later trials gets an `Exclusion`."""

    participant: str | None = None
    stimulus: str | None = None
    reason: Words = Field(title="An exclusion's reason")


class Trials(list[Trial]):
    """All that a participant, a stimulus or the study has so far. To exclude or include these
    is to mean those to come as well.
    """

    participant: str | None = None
    stimulus: str | None = None


def trials_of(study: Study, participant: str | None = None, stimulus: str | None = None) -> Trials:
    """The real trials of a participant, of a stimulus, or of both. There must be some."""
    theirs = study.trials(stimulus, participant=participant)
    trials = Trials(trial for trial in theirs if trial.purpose == "real")
    if not trials:
        named = {"participant": participant, "stimulus": stimulus}
        which = listed(f"{key} {value}" for key, value in named.items() if value)
        raise SalScopeError(f"The study has no trials of {which or 'anyone'}.")
    trials.participant, trials.stimulus = participant, stimulus
    return trials


def new_exclusions(study: Study, reasons: dict[int, str]) -> list[Exclusion]:
    """For those of these trial IDs that have none yet."""
    excluded = {each.trial_id for each in annotations(study, Exclusion)}
    return [
        Exclusion(trial_id=id_, reason=why) for id_, why in reasons.items() if id_ not in excluded
    ]


def exclusions_for(study: Study, trials: Iterable[Trial], reason: str) -> list[Annotation]:
    """What must be added to exclude them."""
    added: list[Annotation] = [*new_exclusions(study, {trial.id: reason for trial in trials})]
    if isinstance(trials, Trials) and bool(trials.participant) != bool(trials.stimulus):
        scope = {"participant": trials.participant, "stimulus": trials.stimulus}
        added.append(StandingExclusion(**scope, reason=reason))
    return added


def exclusions_of(study: Study, trials: Iterable[Trial]) -> list[Annotation]:
    """What must be removed to include them."""
    ids = {trial.id for trial in trials}
    found: list[Annotation] = [e for e in annotations(study, Exclusion) if e.trial_id in ids]
    if isinstance(trials, Trials):
        found += [
            each
            for each in annotations(study, StandingExclusion)
            if trials.participant in (None, each.participant)
            and trials.stimulus in (None, each.stimulus)
        ]
    return found


def exclude(study: Study, trials: Iterable[Trial], reason: str) -> int:
    """Returns how many were not excluded before."""
    annotate(study, added := exclusions_for(study, trials, reason))
    return sum(isinstance(each, Exclusion) for each in added)


def include(study: Study, trials: Iterable[Trial]) -> int:
    """Take back these trials' exclusions. Returns how many there were."""
    annotate(study, remove=(removed := exclusions_of(study, trials)))
    return sum(isinstance(each, Exclusion) for each in removed)
