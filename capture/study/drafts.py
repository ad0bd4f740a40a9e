"""A design while it is being edited. One that is not yet valid is kept, and never runs."""

import json
from typing import Any

from ..errors import SalScopeError
from ..experiment.experiment import Experiment
from .store import Study

Draft = dict[str, Any]  # an `Experiment` as plain values, which may have faults


def draft_of(study: Study) -> Draft:
    return unfinished_draft(study) or study.experiment.model_dump(mode="json")


def unfinished_draft(study: Study) -> Draft | None:
    rows = study.query("SELECT json FROM settings WHERE name = 'Draft'")
    return json.loads(rows[0][0]) if rows else None


def save_draft(study: Study, draft: Draft) -> None:
    """A valid one becomes the study's design."""
    try:
        experiment = Experiment(**draft)
    except SalScopeError:
        insert = "INSERT OR REPLACE INTO settings (name, json) VALUES ('Draft', ?)"
        study.query(insert, json.dumps(draft))
    else:
        save_experiment(study, experiment)


def save_experiment(study: Study, experiment: Experiment) -> None:
    with study.transaction():
        study.save_settings(experiment)
        study.query("DELETE FROM settings WHERE name = 'Draft'")
