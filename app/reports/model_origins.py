"""How a model came to be, in words, from what its runs have stored."""

from os import PathLike
from pathlib import Path

from ...capture.errors import listed
from ...capture.settings import describe_fields
from ...capture.stimuli.kinds import KINDS
from ...capture.wording import counted
from ...model.predictors.catalog import SHIPPED, UNTRAINED
from ...model.predictors.priors import PRIORS
from ...model.training.common import TrainingSettings
from ...model.training.runs import Run, is_run


def origin_of(model: str | PathLike[str]) -> str:
    """Of anything that `load_model` takes."""
    name = str(model)
    if name in SHIPPED:
        return " ".join(["It comes with SalScope.", *map(_training, map(Run, SHIPPED[name]))])
    if name in PRIORS:
        return "It is a prior, which ignores the picture."
    if name in UNTRAINED:
        return "It needs no training."
    if is_run(name):
        return _training(Run(name))
    if not Path(name).is_dir():
        return "It is code from outside SalScope, so its training is unknown."
    return "Its maps were read from files, so its training is unknown."


def _training(run: Run) -> str:
    record, settings, best = run.record, run.settings, run.best
    cycles = run.history[-1]["step"] if run.history else 0
    whose = "simulated viewers" if run.simulated else "people"
    text = (
        f"For {KINDS[settings.kind].noun}s, {run.model} learned from {whose} on "
        f"{counted(len(record.training), 'scene')}, in {counted(cycles, 'cycle')} with seed "
        f"{settings.seed}."
    )
    if best and best.validation_cc is not None:
        text += (
            f" The weights of cycle {best.step} were chosen on "
            f"{counted(len(record.validation), 'other scene')} (CC {best.validation_cc:.2f})."
        )
    changed = [
        f"{field.title} {value}"
        for field in describe_fields(type(settings))
        if field.name not in TrainingSettings.model_fields
        and (value := getattr(settings, field.name)) != field.default
    ]
    return f"{text} Unusual settings: {listed(changed, len(changed))}." if changed else text
