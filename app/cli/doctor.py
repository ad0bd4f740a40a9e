"""Checking the set-up."""

import json
from contextlib import nullcontext
from pathlib import Path

import click

from ...capture.errors import SalScopeError
from ...capture.reporting import report
from ...capture.study.store import Study
from ..doctor import check_directions, check_setup, require_packages
from .listeners import orders, take_typed_orders
from .options import PATH, json_option


@click.command()
@click.argument("folder", metavar="[STUDY]", type=PATH, required=False)
@click.option(
    "--directions",
    "device",
    type=click.Choice(["openvr", "openxr", "desktop"]),
    help="Run the direction test on this device instead. Someone has to wear it.",
)
@json_option
def doctor(folder: Path | None, device: str | None, as_json: bool) -> None:
    """Check graphics, VR runtimes, LSL, GPU and disk, and say how to fix each.

    Given a study, also prepare its stimuli, time its videos and try the sound device.
    One VR runtime is enough.
    """
    if device:
        require_packages()
        take_typed_orders()
    checks = []
    with Study(folder) if folder else nullcontext() as study:
        for check in check_directions(device, orders) if device else check_setup(study):
            checks.append(check._asdict())
            report("check", **checks[-1])
            if not as_json:
                mark = click.style(" ok ", "green") if check.passed else click.style("FIX ", "red")
                click.echo(f"{mark} {check.name + ':':8} {check.text}")
    if as_json:
        click.echo(json.dumps(checks, indent=2))
    if device and not all(check["passed"] for check in checks):
        raise SalScopeError("The direction test failed.")
