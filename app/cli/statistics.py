"""Tests of differences, and tidy tables."""

import json
from pathlib import Path
from typing import Any

import click

from ...capture.errors import listed
from ...capture.reporting import report
from ...capture.study.store import Study
from ...capture.wording import counted
from ..reports.kinds import TIDY_TABLES
from .options import PATH, json_option, signal_option, study_argument, table_option
from .selection import selection_from, selection_options

SHOWN = (
    "stimulus",
    "p_value",
    "p_adjusted",
    "more_in",
    "lon_deg",
    "lat_deg",
    "x_px",
    "y_px",
    "from_s",
    "to_s",
)


@click.command()
@study_argument
@click.option("--by", metavar="FIELD", help="A field, factor or question with two values.")
@click.option("--stimulus", "stimuli", multiple=True, metavar="NAME", help="[default: all]")
@click.option("--permutations", default=2000, help="How often people are relabelled.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the relabellings.")
@table_option
@selection_options
@signal_option
@json_option
def contrast(folder: Path, by: str | None, out: Path | None, as_json: bool, **flags: Any) -> None:
    """Test where two groups' maps differ, by a cluster-based permutation test.

    Give --by, or else --participants and --minus. `salscope figures` outlines the clusters.
    """
    from ...model.statistics import contrast as testing
    from ...model.statistics.difference import p_text
    from ..reports.tables import as_text, check_table_path, write_table

    if out:
        check_table_path(out)
    with Study(folder) as study:
        selection = selection_from(study, flags)
        result = testing.contrast(study, by, selection, **flags)
    summary, rows = result.summary(), result.rows()
    report("contrast", summary=summary, rows=rows)
    if out:
        write_table(rows, out)

    def shown(key: str, value: Any) -> Any:
        return p_text(value) if key.startswith("p_") else value

    lines = [
        as_text([{key: shown(key, row[key]) for key in SHOWN if key in row} for row in rows]),
        "",
        "{} against {}; {signal}, σ {sigma}.".format(*summary["groups"], **summary),
        "p_value is corrected within each stimulus, and p_adjusted across them too.",
    ]
    if result.untested:
        lines.append(f"Too few viewers of each group to test: {listed(result.untested)}.")
    if summary["simulated"]:
        lines.append("The viewers are simulated, so this says nothing about people.")
    click.echo(json.dumps(summary, indent=2) if as_json else "\n".join(lines))


@click.command(epilog="\b\n" + "\n".join(f"{name:12} {text}" for name, text in TIDY_TABLES.items()))
@study_argument
@click.argument("name", metavar="TABLE", type=click.Choice(list(TIDY_TABLES), False))
@click.option("--out", required=True, type=PATH, metavar="FILE", help="A .csv or .parquet file.")
@click.option("--bin-s", default=1.0, help="The length of the regions' time bins.")
@selection_options
@signal_option
def table(folder: Path, name: str, out: Path, **flags: Any) -> None:
    """Write a tidy table, with all fields, factors and answers joined to each row."""
    from ..reports.tidy import check_tidy_path, tidy_table, write_tidy_table

    check_tidy_path(out)
    with Study(folder) as study:
        selection = selection_from(study, flags)
        rows = tidy_table(study, name, selection, **flags)
    write_tidy_table(rows, out)
    report("message", text=f"Wrote {counted(len(rows), 'row')} to {out}.")
