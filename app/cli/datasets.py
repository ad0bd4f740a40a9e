"""Datasets in and out."""

from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.study.imports import list_imports, undo_import
from ...capture.study.store import Study
from ...capture.wording import counted
from ..exchange.formats import READERS, WRITERS
from .info import describe
from .options import PATH, out_option, paths_argument, study_argument
from .study import fit_option, projection_option


@click.command()
@study_argument
@paths_argument("sources", "SOURCE...")
@click.option("--format", default="table", type=click.Choice(list(READERS), False))
@click.option(
    "--stimuli",
    type=PATH,
    metavar="DIR",
    help="The images and videos, unless the dataset or study has them.",
)
@click.option(
    "--mapping", type=PATH, metavar="FILE", help="What the columns of any other table mean."
)
@click.option("--prefix", default="", help="Put before participants' IDs, to keep two labs apart.")
@click.option("--skip-unknown", is_flag=True, help="Leave out the stimuli that have no file.")
@click.option("--screen-px", metavar="WxH", help="The screen of a gazepoint or tobii export.")
@click.option(
    "--signal",
    type=click.Choice(["head", "eye"], False),
    help="What a table's rows on the sphere hold, unless they say. Without it: head.",
)
@projection_option
@fit_option
def import_(folder: Path, sources: tuple[Path, ...], **options: Any) -> None:
    """Read recordings made elsewhere into a study, which is made if there is none.

    SOURCE is a file, or a dataset's folder. All of it is imported, or nothing.
    """
    from ..exchange.importing import import_dataset

    added = import_dataset(folder, *sources, **options)
    report("message", text=f"Imported {counted(added, 'new trial')}.")
    with Study(folder) as study:
        click.echo(describe(study))


@click.command()
@study_argument
@click.argument("number", type=int, required=False)
@click.option("--list", "is_listing", is_flag=True, help="Only list the imports, by number.")
def unimport(folder: Path, number: int | None, is_listing: bool) -> None:
    """Take back the latest import, or the one of this number.

    What was recorded or added since stays.
    """
    with Study(folder) as study:
        if is_listing:
            for each in list_imports(study):
                click.echo(f"{each.id}  {each}")
        else:
            report("message", text=f"Took back the import ({undo_import(study, number)}).")


@click.command()
@study_argument
@click.option("--format", required=True, type=click.Choice(list(WRITERS), False))
@out_option
@click.option("--participant", "participants", multiple=True, help="Only this one; repeatable.")
@click.option("--session", "sessions", multiple=True, type=int, help="Only this day; repeatable.")
@click.option("--stimulus", "stimuli", multiple=True, help="Only this one; repeatable.")
@click.option("--include-interrupted", is_flag=True, help="Add the samples of interrupted trials.")
@click.option("--include-simulated", is_flag=True, help="Add simulated viewers beside people.")
@click.option(
    "--include-private",
    is_flag=True,
    help="Add dates, device names, notes, consent and private fields.",
)
@click.option(
    "--images/--no-images", default=True, help="Add the images and videos, without their metadata."
)
@click.option("--title", help="Of the dataset.")
@click.option("--author", "authors", multiple=True, help="Repeat it for more.")
@click.option("--licence", "--license", help="Such as CC-BY-4.0.")
def export(folder: Path, out: Path, **options: Any) -> None:
    """Write a study as a dataset. No existing file is overwritten."""
    from ..exchange.exporting import export_study

    with Study(folder) as study:
        count = export_study(study, out, **options)
    report("message", text=f"Exported {counted(count, 'trial')} to {out}.")
