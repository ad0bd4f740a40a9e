"""Regions and findings, in numbers."""

import json
from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.findings import find
from ..reports.region_table import region_table
from ..reports.tables import Row, as_text, write_table
from .options import json_option, models_option, signal_option, study_argument, table_option
from .selection import selection_from, selection_options


@click.command()
@study_argument
@table_option
@models_option
@click.option("--region", "only", multiple=True, metavar="NAME|ID", help="[default: all]")
@click.option("--per-viewer", is_flag=True, help="One row for each viewer, in place of means.")
@selection_options
@signal_option
@json_option
def regions(folder: Path, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Measure dwell, first entry, visits and share of attention for every region."""
    with Study(folder) as study:
        selection = selection_from(study, flags)
        rows = region_table(study, selection, **flags)
    report("regions", rows=rows)
    show_rows(rows, out, as_json)


@click.command()
@study_argument
@table_option
@selection_options
@signal_option
@json_option
def findings(
    folder: Path, out: Path | None, signal: Signal | None, as_json: bool, **flags: Any
) -> None:
    """Measure how well groups of viewers agree, where they fixate and how they move.

    The table is the agreement or, for videos, the homogeneity Q of each; --json has everything.
    """
    with Study(folder) as study:
        found = find(study, signal, selection_from(study, flags))
    report("findings", findings=found.summary())
    if out:
        write_table(found.agreement_rows(), out)
    text = f"{as_text(found.agreement_rows())}\n\n{found.verdict()}"
    click.echo(json.dumps(found.summary()) if as_json else text)


def show_rows(rows: list[Row], out: Path | None, as_json: bool) -> None:
    if out:
        write_table(rows, out)
        report("message", text=f"Wrote {out}.")
    if as_json or not out:
        click.echo(json.dumps(rows, indent=2) if as_json else as_text(rows))
