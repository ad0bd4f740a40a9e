"""Counting what a study holds, without waiting for a heavy import."""

import json
from pathlib import Path

import click

from ...capture.study.ledger import Ledger
from ...capture.study.summary import summarise
from .options import json_option, study_argument


@click.command()
@study_argument
@json_option
def info(folder: Path, as_json: bool) -> None:
    """Count what a study holds."""
    with Ledger(folder) as study:
        click.echo(json.dumps(summarise(study), indent=2) if as_json else describe(study))


def describe(study: Ledger) -> str:
    summary = summarise(study)
    simulated = summary["simulated_participants"]
    held_out = len(summary["test_stimuli"])
    trials = ", ".join(f"{count:,} {status}" for status, count in summary["trials"].items())
    return (
        f"Study         {study.folder}\n"
        f"Stimuli       {summary['stimuli']} ({held_out} held out for testing)\n"
        f"Participants  {summary['participants']}{f' ({simulated} simulated)' * bool(simulated)}\n"
        f"Trials        {trials}"
    )
