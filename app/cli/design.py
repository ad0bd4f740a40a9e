"""A study's design."""

import json
from pathlib import Path

import click

from ...capture.errors import SalScopeError
from ...capture.experiment.files import TEMPLATES
from ...capture.reporting import report
from ...capture.session.preview import design_faults, preview
from ...capture.study.design_files import save_design, use_design
from ...capture.study.store import Study
from ..reports.tables import as_text
from .options import PATH, json_option, study_argument


@click.command(epilog="\b\n" + "\n".join(f"{name:13} {text}" for name, text in TEMPLATES.items()))
@study_argument
@click.option("--use", metavar="TEMPLATE|FILE", help="Give the study this design.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the design as a .toml file.")
@click.option("--participant", default="P01", metavar="ID", help="Whose steps are listed.")
@click.option("--rehearse", is_flag=True, help="Run it through with simulated viewers.")
@json_option
def design(
    folder: Path, use: str | None, out: Path | None, participant: str, rehearse: bool, as_json: bool
) -> None:
    """Check a study's design and list a participant's steps, or change, copy or rehearse it."""
    with Study(folder) as study:
        if use:
            use_design(study, use)
        faults = design_faults(study)
        if out:
            save_design(study, out)
            report("message", text=f"Wrote the design to {out}.")
        if rehearse:
            from ...capture.session.rehearsal import rehearse as run_through

            report("rehearsal", rows=(rows := run_through(study)))
            click.echo(json.dumps(rows, indent=2) if as_json else as_text(rows))
        elif faults and (use or out):
            announce(faults)
        elif faults:
            raise SalScopeError(" ".join(faults))
        elif not out:
            click.echo(_listing(study, participant, as_json))


def announce(faults: list[str]) -> None:
    for fault in faults:
        report("message", text=f"Nobody can be recorded yet. {fault}")


def _listing(study: Study, participant: str, as_json: bool) -> str:
    shown = preview(study, participant)
    balance = [group | {"participants": size} for group, size in shown.balance if group]
    if as_json:
        about = {"participant": participant, "group": shown.group, "minutes": shown.minutes}
        return json.dumps(about | {"balance": balance, "steps": shown.rows()}, indent=2)
    group = "".join(f", {name}={level}" for name, level in shown.group.items())
    rows = [row | {"shows": row["shows"][:70]} for row in shown.rows()]
    parts = [as_text(rows), f"{participant}{group}: {shown.duration}."]
    return "\n\n".join([*parts, as_text(balance)] if balance else parts)
