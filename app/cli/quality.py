"""Checking trials, excluding them, and withdrawing a participant."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.study import annotations, exclusions, withdrawal
from ...capture.study.quality_rules import QualityRules
from ...capture.study.relevance import refuse_irrelevant
from ...capture.study.store import Study
from ...capture.wording import counted
from ...model.attention.quality import check_quality, exclude_flagged, quality_rules
from ..reports.tables import check_table_path
from .analysis import show_rows
from .options import given, json_option, settings_options, study_argument, table_option

participant_option = click.option("--participant", metavar="ID")
stimulus_option = click.option("--stimulus", metavar="NAME")


@click.command()
@study_argument
@table_option
@click.option("--all", "show_all", is_flag=True, help="List the sound trials too.")
@settings_options(QualityRules)
@json_option
def quality(folder: Path, out: Path | None, show_all: bool, as_json: bool, **flags: Any) -> None:
    """List the trials that are flagged or excluded. A rule that you give is stored."""
    if out:
        check_table_path(out)
    with Study(folder) as study:
        if changes := given(flags, QualityRules):
            refuse_irrelevant(changes, study.kinds)
            annotations.annotate(study, [quality_rules(study).changed(**changes)])
        checked = check_quality(study)
    report("quality", trials=[asdict(each) for each in checked])
    flagged = sum(bool(each.flags) for each in checked)
    rows = [each.row() for each in checked if show_all or each.flags or each.excluded]
    show_rows(rows, out, as_json)
    report("message", text=f"{flagged:,} of {len(checked):,} trials are flagged.")


@click.command()
@study_argument
@participant_option
@stimulus_option
@click.option("--reason", help="Why. It stays in the study.")
@click.option("--flagged", is_flag=True, help="Exclude every trial that a quality rule flags.")
def exclude(
    folder: Path, participant: str | None, stimulus: str | None, reason: str | None, flagged: bool
) -> None:
    """Keep a trial, or all of a participant's or a stimulus's, out of maps, scores and exports."""
    if flagged == bool(participant or stimulus) or flagged == bool(reason):
        raise click.UsageError("Give --participant or --stimulus with --reason, or else --flagged.")
    with Study(folder) as study:
        if reason:
            trials = exclusions.trials_of(study, participant, stimulus)
            count = exclusions.exclude(study, trials, reason)
        else:
            count = exclude_flagged(study)
    report(
        "message", text=f"Excluded {counted(count, 'trial')}. `salscope include` takes that back."
    )


@click.command()
@study_argument
@participant_option
@stimulus_option
@click.option("--all", "everything", is_flag=True, help="Take back every exclusion.")
def include(folder: Path, participant: str | None, stimulus: str | None, everything: bool) -> None:
    """Take back exclusions."""
    if everything == bool(participant or stimulus):
        raise click.UsageError("Give --participant or --stimulus, or else --all.")
    with Study(folder) as study:
        count = exclusions.include(study, exclusions.trials_of(study, participant, stimulus))
    report("message", text=f"Included {counted(count, 'trial')} again.")


@click.command()
@study_argument
@click.option("--participant", required=True, metavar="ID")
@click.confirmation_option(prompt="This erases the participant's data for good. Go on?")
def withdraw(folder: Path, participant: str) -> None:
    """Erase a participant's data, and flag the runs that learned from it. There is no undo."""
    with Study(folder) as study:
        flagged = withdrawal.withdraw(study, participant)
    runs = "".join(f" The run {run} learned from them, and is flagged." for run in flagged)
    report("message", text=f"{participant} is withdrawn.{runs}")
