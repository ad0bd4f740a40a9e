"""What tells trials apart: fields of participants and stimuli, factors and answers."""

from collections.abc import Mapping, Sequence

from .annotations import Annotation, annotate, annotations
from .records import Trial, named_fields
from .results import REPEATED
from .sessions import Response, responses
from .store import Study


class StimulusFields(Annotation):
    """A row of the stimulus table."""

    stimulus: str
    fields: dict[str, str]


def stimulus_fields(study: Study) -> dict[str, dict[str, str]]:
    """Of each stimulus, with its category if it has one."""
    stored = {each.stimulus: each.fields for each in annotations(study, StimulusFields)}
    return {
        name: ({"category": category} if category else {}) | stored.get(name, {})
        for name, category in study.query("SELECT name, category FROM stimuli")
    }


def with_stimulus_fields(study: Study, stimulus: str, fields: Mapping[str, str]) -> StimulusFields:
    """What to store for some of its fields to change. An empty value removes one."""
    own = (each for each in annotations(study, StimulusFields) if each.stimulus == stimulus)
    row = next(own, StimulusFields(stimulus=stimulus, fields={}))
    changed = row.fields | named_fields(fields)
    return row.changed(fields={name: value for name, value in changed.items() if value})


def set_stimulus_fields(study: Study, stimulus: str, fields: Mapping[str, str]) -> None:
    annotate(study, [with_stimulus_fields(study, stimulus, fields)])


def trial_factors(study: Study, trials: Sequence[Trial]) -> dict[int, dict[str, str]]:
    """By trial ID. Of two with one name, the one that is nearer to the trial holds."""
    people = {each.name: each.fields for each in study.participants()}
    stimuli, answers = stimulus_fields(study), answers_by_trial(study)
    later = {id_ for (id_,) in study.query(f"SELECT id FROM trials WHERE {REPEATED}")}
    return {
        trial.id: {
            **people[trial.participant],
            **stimuli[trial.stimulus],
            **({"showing": "later" if trial.id in later else "first"} if later else {}),
            **trial.details.get("factors", {}),
            **{name: each.value or "" for name, each in answers.get(trial.id, {}).items()},
        }
        for trial in trials
    }


def answers_by_trial(study: Study) -> dict[int, dict[str, Response]]:
    """Question → the last answer to it."""
    answers: dict[int, dict[str, Response]] = {}
    for each in responses(study):
        if each.trial_id is not None and each.value is not None:
            answers.setdefault(each.trial_id, {})[each.question] = each
    return answers
