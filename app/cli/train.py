"""`salscope train`."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import report, request_stop
from ...capture.wording import counted
from ...model.training import train as training
from ...model.training.runs import Run
from ...model.training.settings import TRAINABLE
from .options import PATH, flag_name, paths_argument, settings_options

STOPPING = b"\nStopping at the next good moment. A second Ctrl+C ends at once.\n"

studies_argument = paths_argument("studies", "STUDY...")


@click.command()
@studies_argument
@click.option("--model", type=click.Choice(list(TRAINABLE)), help="What to train.")
@click.option("--out", required=True, type=PATH, metavar="RUN", help="The run's folder.")
@click.option("--all", "all_scenes", is_flag=True, help="Train on the test split too.")
@click.option("--resume", is_flag=True, help="Go on with RUN. Flags that are given change it.")
@settings_options(*TRAINABLE.values())
def train(
    studies: tuple[Path, ...],
    model: str | None,
    out: Path,
    all_scenes: bool,
    resume: bool,
    **flags: Any,
) -> None:
    """Train a model on the studies' training scenes. Ctrl+C stops it and keeps its cycles."""
    if resume:
        algorithm = Run(out).algorithm
        if model not in (None, algorithm):
            raise SalScopeError(f"{out} is a run of {algorithm}, not of {model}.")
        with stopping_gently():
            run = training.resume(studies, out, **_settings(flags, algorithm))
    elif model:
        with stopping_gently():
            run = training.train(
                studies, model, out, all_scenes=all_scenes, **_settings(flags, model)
            )
    else:
        raise click.UsageError(f"Say what to train with --model: {listed(TRAINABLE)}.")
    if os.environ.get("RANK", "0") == "0":  # under torchrun, one process speaks
        report("message", text=_summary(run))


def _settings(flags: dict[str, Any], model: str) -> dict[str, Any]:
    chosen = {name: value for name, value in flags.items() if value is not None}
    if foreign := [name for name in chosen if name not in TRAINABLE[model].model_fields]:
        raise SalScopeError(f"{model} has no setting {listed(map(flag_name, foreign))}.")
    return chosen


def _summary(run: Run) -> str:
    best, history = run.best, run.history
    data = ", trained on simulated viewers" if run.simulated else ""
    cycles = counted(len(history), "cycle")
    lines = [f"{run.folder} holds {run.model}{data}. It {run.state} after {cycles}."]
    if best and best.validation_cc is not None:
        prior_cc = next(row["prior_cc"] for row in history if "prior_cc" in row)
        lines.append(
            f"Validation CC is {best.validation_cc:.3f} at cycle {best.step}, against the prior's "
            f"{prior_cc:.3f}. `salscope evaluate` scores it on unseen scenes."
        )
    if run.state == "stopped":
        lines.append("Add --resume to go on.")
    return "\n".join(lines)


@contextmanager
def stopping_gently() -> Iterator[None]:
    """Ctrl+C, or a cluster's SIGTERM, lets the cycle end. A second one interrupts at once."""

    def stop(number: int, _: object) -> None:
        request_stop()
        os.write(2, STOPPING)  # the signal may have cut into a buffered write
        signal.signal(number, usual[signal.Signals(number)])

    usual = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
