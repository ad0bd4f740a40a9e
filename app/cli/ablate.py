"""`salscope ablate`."""

from pathlib import Path
from typing import Any

import click

from ...model.predictors.salgail.settings import MOST_STREAMS, SalGailSettings
from .options import PATH, given, out_option, settings_options
from .train import stopping_gently, studies_argument


@click.command()
@studies_argument
@out_option
@click.option(
    "--test",
    "test_studies",
    multiple=True,
    type=PATH,
    metavar="STUDY",
    help="Score on this study, and train on all scenes of the others.",
)
@click.option("--folds", metavar="FILE|K", help="Score on every scene, by a table of folds or K.")
@click.option(
    "--with-streams",
    "stream_counts",
    multiple=True,
    type=click.IntRange(1, MOST_STREAMS),
    default=(1, 2, 8),
    help="Also train with this many streams. Repeat it for more.",
)
@settings_options(SalGailSettings)
def ablate(
    studies: tuple[Path, ...],
    out: Path,
    test_studies: tuple[Path, ...],
    folds: str | None,
    stream_counts: tuple[int, ...],
    **flags: Any,
) -> None:
    """Train SalGAIL's ablations, each for --minutes, and write their tables and plots.

    Ctrl+C stops it, and the same command goes on.
    """
    from ..reports import ablation
    from ..reports.tables import as_text

    with stopping_gently():
        result = ablation.ablate(
            studies,
            out,
            test_studies=test_studies,
            folds=int(folds) if folds and folds.isdecimal() else folds,
            stream_counts=stream_counts,
            **given(flags, SalGailSettings),
        )
    for rows in (ablation.table(result), ablation.path_table(result)):
        click.echo(as_text(rows) + "\n")
    click.echo(f"Scored on {len(result.stimuli)} unseen scenes. The tables and plots are in {out}.")
