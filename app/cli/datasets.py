"""Datasets in and out."""

from pathlib import Path
from typing import Any

import click

from ...capture.errors import SalScopeError
from ...capture.reporting import listening, report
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
@click.option(
    "--format", type=click.Choice(list(READERS), False), help="Without it, the first source tells."
)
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
@click.option(
    "--screen-px", metavar="WxH", help="The screen of a gazepoint, tobii or eyelink file."
)
@click.option(
    "--signal",
    type=click.Choice(["head", "eye"], False),
    help="What a table's rows on the sphere hold, unless they say. Without it: head.",
)
@click.option("--encoding", help="Of text that is not UTF-8, UTF-16 or Windows-1252: cp1251, gbk…")
@click.option("--dry-run", is_flag=True, help="Only say what it understands, and store nothing.")
@click.option(
    "--preview", type=PATH, metavar="FILE.png", help="As --dry-run, and draw the first traces."
)
@click.option(
    "--propose-mapping",
    "draft",
    type=PATH,
    metavar="FILE",
    help="As --dry-run, and write a mapping for you to check.",
)
@projection_option
@fit_option
def import_(
    folder: Path,
    sources: tuple[Path, ...],
    dry_run: bool,
    preview: Path | None,
    draft: Path | None,
    **options: Any,
) -> None:
    """Read recordings made elsewhere into a study, which is made if there is none.

    SOURCE is a file, or a dataset's folder. All of it is imported, or nothing.
    """
    from ..exchange.importing import import_dataset, inspect_import

    if draft:
        options["mapping"] = _write_draft(draft, sources[0], options)
    with listening(
        lambda event, fields: click.echo(fields["text"]) if event == "understood" else None
    ):
        if dry_run or preview or draft:
            summary = inspect_import(folder, *sources, **options)
            if preview and summary.examples:
                from ..exchange.import_figure import draw_import

                draw_import(summary, preview)
            elif preview:
                report("message", text="There are no traces to draw.")
            report("message", text="Nothing was stored.")
            return
        added = import_dataset(folder, *sources, **options)
    report("message", text=f"Imported {counted(added, 'new trial')}.")
    with Study(folder) as study:
        click.echo(describe(study))


def _write_draft(path: Path, source: Path, options: dict[str, Any]) -> Path:
    from ...model.sheets.encodings import encoded_as
    from ..exchange.proposing import propose_mapping
    from ..exchange.stimulus_files import stimuli_in

    if path.exists():
        raise SalScopeError(f"{path} exists already. Use it with --mapping, or name another file.")
    names = [name for name, _ in stimuli_in(options["stimuli"])] if options["stimuli"] else []
    with encoded_as(options["encoding"]):
        proposal = propose_mapping(source, names)
    proposal.mapping().save(path)
    report("message", text=f"Wrote {path}. {' '.join(proposal.doubts)}")
    return path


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
