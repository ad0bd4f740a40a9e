"""What tells trials apart: fields of participants and stimuli, factors and answers."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ..experiment.parts import COMFORT, CONSENT
from .annotations import Annotation, annotations
from .records import Trial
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


def set_stimulus_fields(study: Study, stimulus: str, fields: Mapping[str, str]) -> None:
    """An empty value removes one."""
    from .field_tables import edit_stimuli

    edit_stimuli(study, {stimulus: fields})


def trial_factors(
    study: Study, *, with_answers: bool = True, private_fields: Collection[str] = ()
) -> dict[int, dict[str, str]]:
    """By trial ID. Of two with one name, the one that is nearer to the trial holds."""
    people = {
        each.name: {name: v for name, v in each.fields.items() if name not in private_fields}
        for each in study.participants()
    }
    stimuli = stimulus_fields(study)
    answers, wider = (answers_by_trial(study), _wider_answers(study)) if with_answers else ({}, {})
    rows = study.query(
        "SELECT id, participant, stimulus, session_id, json_extract(details, '$.block'), "
        f"json_extract(details, '$.factors'), {REPEATED} FROM trials"
    )
    showings = ("first", "later") if any(row[-1] for row in rows) else ()
    parsed, factors = cache(json.loads), {}
    for id_, who, stimulus, session, block, planned, is_later in rows:
        own = factors[id_] = people[who] | stimuli[stimulus]
        if showings:
            own["showing"] = showings[is_later]
        if planned:
            own |= parsed(planned)
        for scope in ((who,), (who, session), (who, session, block)) if wider else ():
            own |= wider.get(scope, {})
        for question, answer in answers.get(id_, {}).items():
            own[question] = answer.value or ""
    return factors


def _wider_answers(study: Study) -> dict[tuple[object, ...], dict[str, str]]:
    """The last of those about no trial: of each person, of each session, and of each block."""
    owners = _owners(study)
    answers: dict[tuple[object, ...], dict[str, str]] = {}
    for each in responses(study):
        is_result = each.question != CONSENT and not is_about_trial(each.question, each.trial_id)
        if is_result and each.value is not None and (who := owners.get(each.session_id)):
            for scope in ((who,), (who, each.session_id), (who, each.session_id, each.block)):
                answers.setdefault(scope, {})[each.question] = each.value
    return answers


def _owners(study: Study) -> dict[int, str]:
    """Of the sessions whose answers count."""
    return dict(study.query("SELECT id, participant FROM sessions WHERE NOT pilot"))


def is_about_trial(question: str, trial_id: int | None) -> bool:
    """A comfort rating follows a trial, but is not about its stimulus."""
    return trial_id is not None and question != COMFORT


def answers_by_trial(study: Study) -> dict[int, dict[str, Response]]:
    """Question → the last answer to it."""
    answers: dict[int, dict[str, Response]] = {}
    for each in responses(study):
        if each.value is not None and is_about_trial(each.question, each.trial_id):
            answers.setdefault(each.trial_id or 0, {})[each.question] = each
    return answers


def response_times(answers: Mapping[str, Response]) -> dict[str, float]:
    """As a trial's columns."""
    times_s = {f"{name}_time_s": each.response_time_s for name, each in answers.items()}
    return {name: time_s for name, time_s in times_s.items() if time_s is not None}


def counted_responses(study: Study, trials: Sequence[Trial]) -> list[tuple[str, Response]]:
    """Those about these trials, and their people's others outside pilots, each with who gave it.

    Consent is none. Only an answer that is about a trial has a `trial_id` here.
    """
    owners = _owners(study)
    ids, people = {trial.id for trial in trials}, {trial.participant for trial in trials}
    found = []
    for each in responses(study):
        if (who := owners.get(each.session_id, "")) not in people or each.question == CONSENT:
            continue
        if not is_about_trial(each.question, each.trial_id):
            found.append((who, replace(each, trial_id=None)))
        elif each.trial_id in ids:
            found.append((who, each))
    return found
