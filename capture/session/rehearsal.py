"""Runs a design through with simulated viewers, in a scratch study. The real one is only read."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import SalScopeError
from ..experiment.experiment import Experiment
from ..experiment.files import with_pictures
from ..reporting import listening, track
from ..study.sessions import responses
from ..study.store import Study
from .plan import next_visit
from .preview import design_faults
from .recorder import record


def rehearse(study: Study, experiment: Experiment | None = None) -> list[dict[str, Any]]:
    """A row for one simulated viewer of each group, over all days."""
    if faults := design_faults(study, experiment):
        raise SalScopeError(" ".join(faults))
    home = study.folder.absolute()
    experiment = with_pictures(experiment or study.experiment, lambda name: str(home / name))
    with TemporaryDirectory() as folder:
        with Study.creating(Path(folder, "study"), study.protocol) as scratch:
            scratch.save_settings(experiment)
            _borrow_stimuli(scratch, study)
        with Study(Path(folder, "study")) as scratch:
            groups = list(enumerate(experiment.groups(), 1))
            return [_run(scratch, f"S{n:02}", group) for n, group in track(groups, "Rehearsing")]


def _borrow_stimuli(scratch: Study, study: Study) -> None:
    for each in study.stimuli():
        scratch.add_stimulus(each)
        path = str(each.path.absolute())
        scratch.query("UPDATE stimuli SET file = ? WHERE name = ?", path, each.name)
    select = "SELECT id, kind, json FROM annotations WHERE kind IN ('Region', 'StimulusFields')"
    for id_, kind, text in study.query(f"{select} ORDER BY rowid"):
        scratch.insert("annotations", id=id_, kind=kind, json=text)


def _run(study: Study, name: str, group: dict[str, str]) -> dict[str, Any]:
    steps = 0
    for _ in range(study.protocol.days):
        steps += len(next_visit(study, name, simulated=True, fields=group).steps)
        with listening(lambda *_: None):
            record(study, name, "simulated", fields=group, fast=True)
    trials = study.trials(participant=name)
    return {
        "simulated_viewer": name,
        "group": ", ".join(f"{factor}={level}" for factor, level in group.items()),
        "steps": steps,
        "trials": sum(each.status == "complete" for each in trials),
        "answers": len(responses(study, name)),
        "viewing_minutes": round(sum(each.details["duration_s"] for each in trials) / 60, 1),
    }
