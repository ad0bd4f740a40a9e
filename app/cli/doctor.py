"""Checking the set-up."""

import json
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

import click

from ...capture.devices.choice import HEADSETS
from ...capture.errors import SalScopeError
from ...capture.reporting import report
from ...capture.study.store import Study
from ..checks import Check, report_name, save_checks
from ..doctor import check_setup, require_packages
from ..self_test.running import check_directions, check_headset
from .listeners import orders, take_typed_orders
from .options import PATH, json_option


@click.command()
@click.argument("folder", metavar="[STUDY]", type=PATH, required=False)
@click.option(
    "--headset",
    type=click.Choice(HEADSETS),
    is_flag=False,
    flag_value="openvr",
    help="Run the one-minute self-test instead, through openvr unless you name another, and save "
    "its report. Someone has to wear the headset.",
)
@click.option(
    "--directions",
    "device",
    type=click.Choice([*HEADSETS, "desktop"]),
    help="Run only the direction test, on this device.",
)
@click.option("--out", type=PATH, help="A new text file for the report.")
@json_option
def doctor(
    folder: Path | None, headset: str | None, device: str | None, out: Path | None, as_json: bool
) -> None:
    """Check graphics, VR runtimes, LSL, GPU and disk, and say how to fix each.

    Given a study, also prepare its stimuli, time its videos and try the sound device.
    One VR runtime is enough.
    """
    if headset and device:
        raise SalScopeError("--headset includes the direction test. Give one of the two.")
    if headset or device:
        require_packages()
        take_typed_orders()
    out = out or (Path(report_name()) if headset else None)
    if out and (out.exists() or not out.absolute().parent.is_dir()):
        raise SalScopeError(
            f"Cannot save the report as {out}. Name a new file in a folder that exists."
        )
    if headset:
        checks = _shown(check_headset(headset, orders), as_json)
    elif device:
        checks = _shown(check_directions(device, orders), as_json)
    else:
        with Study(folder) if folder else nullcontext() as study:
            checks = _shown(check_setup(study), as_json)
    if out:
        save_checks(checks, out)
        report("message", text=f"The report is in {out.absolute()}.", kind="saved")
    if (headset or device) and (failed := [each.name for each in checks if not each.passed]):
        raise SalScopeError(
            f"The {'self-' if headset else 'direction '}test failed: {'; '.join(failed)}."
        )


def _shown(checks: Iterable[Check], as_json: bool) -> list[Check]:
    shown = []
    for check in checks:
        shown.append(check)
        report("check", **check._asdict())
        if not as_json:
            mark = click.style(" ok ", "green") if check.passed else click.style("FIX ", "red")
            click.echo(f"{mark} {check.name + ':':8} {check.text}")
    if as_json:
        click.echo(json.dumps([each._asdict() for each in shown], indent=2))
    return shown
