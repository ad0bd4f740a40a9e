"""What tells trials apart: fields of participants and stimuli, factors and answers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from .annotations import Annotation, annotations
from .records import Trial
from .results import REPEATED
from .sessions import Response, responses
from .store import Study

CONSENT = "consent"  # the question whose answer is no result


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


def set_stimulus_fields(study: Study, stimulus: str, fields: Mapping[str, str]) -> None:
    """An empty value removes one."""
    from .field_tables import edit_stimuli

    edit_stimuli(study, {stimulus: fields})


def trial_factors(study: Study, *, with_answers: bool = True) -> dict[int, dict[str, str]]:
    """By trial ID. Of two with one name, the one that is nearer to the trial holds."""
    people = {each.name: each.fields for each in study.participants()}
    stimuli, answers = stimulus_fields(study), answers_by_trial(study) if with_answers else {}
    rows = study.query(
        f"SELECT id, participant, stimulus, json_extract(details, '$.factors'), {REPEATED} "
        "FROM trials"
    )
    showings = ("first", "later") if any(row[-1] for row in rows) else ()
    parsed, factors = cache(json.loads), {}
    for id_, participant, stimulus, planned, is_later in rows:
        own = factors[id_] = people[participant] | stimuli[stimulus]
        if showings:
            own["showing"] = showings[is_later]
        if planned:
            own |= parsed(planned)
        for question, answer in answers.get(id_, {}).items():
            own[question] = answer.value or ""
    return factors


def is_about_trial(response: Response) -> bool:
    """An answer at the end of a block follows a trial, but is not about its stimulus."""
    return response.trial_id is not None and response.block is None


def answers_by_trial(study: Study) -> dict[int, dict[str, Response]]:
    """Question → the last answer to it."""
    answers: dict[int, dict[str, Response]] = {}
    for each in filter(is_about_trial, responses(study)):
        if each.trial_id and each.value is not None:
            answers.setdefault(each.trial_id, {})[each.question] = each
    return answers


def counted_responses(study: Study, trials: Sequence[Trial]) -> list[tuple[str, Response]]:
    """Those about these trials, and their people's others, each with who gave it.

    Only an answer that is about a trial has a `trial_id` here.
    """
    owners = dict(study.query("SELECT id, participant FROM sessions"))
    ids, people = {trial.id for trial in trials}, {trial.participant for trial in trials}
    return [
        (who, each if is_about_trial(each) else replace(each, trial_id=None))
        for each in responses(study)
        if (who := owners.get(each.session_id)) in people
        and (each.trial_id in ids or not is_about_trial(each))
    ]
