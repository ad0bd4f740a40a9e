"""Writing the demo study."""

from pathlib import Path

import click

from ...capture.study.store import Study
from ..demo.study import write_demo
from .info import describe
from .options import PATH


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def demo(folder: Path) -> None:
    """Write the demo study: drawn panoramas, photos and a 360° video, with simulated viewers."""
    write_demo(folder)
    with Study(folder) as study:
        click.echo(describe(study))
