"""Which trials an export holds."""

from collections.abc import Collection
from dataclasses import dataclass

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report
from ...capture.stimuli.kinds import KINDS
from ...capture.study.records import Trial
from ...capture.study.results import counted_trials, kept_trials, simulated_names
from ...capture.study.store import Study
from ...capture.wording import counted
from .formats import WRITERS


def day_of(trial: Trial) -> int:
    return int(trial.details.get("day", 1))


def exportable_trials(study: Study, format: str, include_interrupted: bool = False) -> list[Trial]:
    """A format that cannot mark them holds just the trials that make the maps."""
    if not WRITERS[format].is_complete:
        return counted_trials(study)
    statuses = ("complete", "interrupted") if include_interrupted else ("complete",)
    return [trial for trial in kept_trials(study) if trial.status in statuses]


def rehearsal_viewers(study: Study) -> set[str]:
    """The simulated viewers of a study of people, unless its analysis mixes them in."""
    simulated = simulated_names(study)
    if not simulated or study.analysis.mix_simulated:
        return set()
    has_people = any(trial.participant not in simulated for trial in counted_trials(study))
    return simulated if has_people else set()


@dataclass(frozen=True)
class Choice:
    """An empty collection means all."""

    format: str
    participants: Collection[str]
    days: Collection[int]
    stimuli: Collection[str]
    include_interrupted: bool
    include_simulated: bool

    def trials(self, study: Study) -> list[Trial]:
        """There must be some. Says which are left out unasked."""
        flags = {"interrupted trials": self.include_interrupted}
        flags["simulated viewers"] = self.include_simulated and bool(rehearsal_viewers(study))
        for what, is_wanted in flags.items():
            if is_wanted and not WRITERS[self.format].is_complete:
                raise SalScopeError(f"The format {self.format} cannot mark {what}. Export a table.")
        if not (trials := exportable_trials(study, self.format, self.include_interrupted)):
            raise SalScopeError(f"{study.folder} has no complete trials to export.")
        trials = self._without_rehearsals(study, self._named(trials))
        return self._with_channels(study, self._of_kinds(study, trials))

    def _named(self, trials: list[Trial]) -> list[Trial]:
        wanted: list[set[object]] = [
            {some} if some and isinstance(some, str) else set(some)
            for some in (self.participants, self.days, self.stimuli)
        ]
        facts = [(trial.participant, day_of(trial), trial.stimulus) for trial in trials]
        for place, kind in enumerate(("participant", "session", "stimulus")):
            if absent := wanted[place] - {each[place] for each in facts}:
                names = listed(sorted(map(str, absent)))
                raise SalScopeError(f"The study has no trials to export of {kind} {names}.")
        chosen = [
            trial
            for trial, own in zip(trials, facts, strict=True)
            if all(fact in some or not some for fact, some in zip(own, wanted, strict=True))
        ]
        if not chosen:
            raise SalScopeError("No trial is of these participants, sessions and stimuli at once.")
        return chosen

    def _without_rehearsals(self, study: Study, trials: list[Trial]) -> list[Trial]:
        if self.include_simulated or self.participants:
            return trials
        rehearsals = rehearsal_viewers(study)
        kept = [trial for trial in trials if trial.participant not in rehearsals]
        return _narrowed(trials, kept, "of simulated viewers", "--include-simulated adds them")

    def _of_kinds(self, study: Study, trials: list[Trial]) -> list[Trial]:
        kinds = WRITERS[self.format].kinds
        held = {each.name for each in study.stimuli() if each.kind in kinds}
        kept = [trial for trial in trials if trial.stimulus in held]
        others = listed(dict.fromkeys(t.stimulus for t in trials if t.stimulus not in held))
        nouns = " and ".join(f"{KINDS[kind].noun}s" for kind in kinds)
        reason = f"The format {self.format} holds only {nouns}; a table holds all"
        return _narrowed(trials, kept, f"on {others}", reason)

    def _with_channels(self, study: Study, trials: list[Trial]) -> list[Trial]:
        if not (channels := WRITERS[self.format].channels):
            return trials
        ids = study.trials_with(channels)
        kept = [trial for trial in trials if trial.id in ids]
        reason = f"The format {self.format} needs them; a table does not"
        return _narrowed(trials, kept, "without head directions", reason)


def _narrowed(trials: list[Trial], kept: list[Trial], which: str, reason: str) -> list[Trial]:
    if not kept:
        raise SalScopeError(f"There is nothing to export but trials {which}. {reason}.")
    if lacking := len(trials) - len(kept):
        report("message", text=f"Left out: {counted(lacking, 'trial')} {which}. {reason}.")
    return kept
