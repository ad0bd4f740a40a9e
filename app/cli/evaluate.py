"""Scoring models."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ...capture.reporting import report
from ...capture.study.store import Study
from ...model.attention.scenes import Scene
from ...model.evaluation.evaluate import evaluate as evaluate_models
from ...model.evaluation.scores import METRICS
from ...model.evaluation.variants import VARIANTS
from ...model.predictors.protocol import Prediction
from ..exchange.map_folders import save_prediction
from ..reports.score_tables import SCORE_TABLES, notes, table_for_file, table_of, why_no_scanpaths
from ..reports.tables import as_text, check_table_path, write_table
from .options import PATH, json_option, models_option, signal_option, study_argument, table_option

KEPT_VIEWERS = 48


@click.command()
@study_argument
@models_option
@click.option("--folds", metavar="FILE|K", help="Train anew for each fold of a table, or of K.")
@click.option("--minutes", type=float, help="With --folds: the longest that each training takes.")
@click.option("--sigma-deg", type=float, help="Width of the Gaussians.  [default: the study's]")
@click.option("--sigma-px", type=float, help="Their width on flat pictures, in their pixels.")
@click.option("--seed", default=0, help="For folds, training and simulated viewers.")
@signal_option
@click.option(
    "--table", type=click.Choice(list(SCORE_TABLES)), default="overall", help="Which scores."
)
@click.option(
    "--metric",
    type=click.Choice(METRICS),
    metavar="NAME",
    help="For --table pairs: a score's key in the JSON, such as nss.  [default: the main one]",
)
@click.option(
    "--variant",
    type=click.Choice(list(VARIANTS)),
    default="duration",
    help="Count fixations by duration, once each, or once each and as pysaliency does.",
)
@click.option("--models-only", is_flag=True, help="Leave out the priors and people.")
@table_option
@click.option("--keep", type=PATH, metavar="DIR", help="Keep the Nth model's predictions in DIR/N.")
@json_option
def evaluate(
    folder: Path,
    models: tuple[str, ...],
    folds: str | None,
    table: str,
    metric: str | None,
    out: Path | None,
    keep: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score models on stimuli that they did not train on, beside the priors and people.

    MODEL may also be your own code: FILE.py, FILE.py:NAME, or the name of an installed model.
    """

    def save(model: str, scene: Scene, prediction: Prediction) -> None:
        if keep and model in models:
            place = keep / str(models.index(model) + 1)
            place.mkdir(parents=True, exist_ok=True)
            kept = replace(prediction, traces=prediction.traces[:KEPT_VIEWERS])
            save_prediction(place, scene.medium, kept, scene.steps_s())
            report("kept", model=model, stimulus=scene.name)

    if out:
        check_table_path(out)
    with Study(folder) as study:
        division = int(folds) if folds and folds.isdecimal() else folds
        result = evaluate_models(study, *models, folds=division, keep=save, **options)
    summary = result.summary()
    report("scores", **vars(result))
    report("evaluation", summary=summary)
    if out:
        write_table(table_for_file(summary, table, metric), out)
    rows = table_of(summary, table, metric)
    why_empty = why_no_scanpaths(summary) if table == "scanpaths" else "No model has this score."
    text = "\n".join([as_text(rows) if rows else why_empty, "", *notes(summary)])
    click.echo(json.dumps(summary, indent=2) if as_json else text)
