"""Score every predictor on both sets of real recordings, and print the tables of docs/models.md.

    python benchmarks/results.py DATA WORK

DATA holds the folders `avtrack360` and `abreu2017`. WORK keeps the studies, runs and scores, so
that a second call does only what is missing. Start with an empty WORK after a model has changed.
"""

import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click

from salscope.app.cli.listeners import terminal_listener
from salscope.app.exchange.importing import import_dataset
from salscope.app.reports.tables import as_text
from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.evaluation.folds import divide
from salscope.model.evaluation.results import HUMAN
from salscope.model.evaluation.scores import SCANPATH_HEADINGS
from salscope.model.predictors.priors import PRIORS
from salscope.model.training.runs import Run, is_run
from salscope.model.training.settings import TRAINABLE
from salscope.model.training.train import fit, opened_scenes

SETS = ("avtrack360", "abreu2017")
FOLDS = 4
MODELS = ("bms", "bms360", "gbvs", "gbvs360", "salgail", "salgail-plus")
MAP_COLUMNS = {"cc": "CC", "cc_gain": "CC over the prior", "kl": "KL", "nss": "NSS"}
SCANPATH_COLUMNS = {key: name for key, name in SCANPATH_HEADINGS.items() if "share_from" not in key}


def run_folders(work, model, cycles):
    """One run for each fold of the first set, which it leaves out. The last leaves out none."""
    return [work / "runs" / f"{model}.{cycles}.{fold}" for fold in range(FOLDS + 1)]


def train_run(data, work, model, cycles, fold):
    """Counted in cycles, so that a busy machine gives the same model."""
    out = run_folders(work, model, cycles)[fold]
    if is_run(out) and Run(out).state == "finished":
        return
    shutil.rmtree(out, ignore_errors=True)
    with opened_scenes(work / SETS[0]) as scenes:
        held_out = [*divide(scenes, data / SETS[0] / "folds.csv", seed=0), []][fold]
        training = [scene for scene in scenes if scene not in held_out]
        fit(training, model, out, TRAINABLE[model](minutes=0, cycles=cycles))


def summary_of(folder, runs):
    """Each run is scored on the scenes that it has not seen, and the scores are pooled."""
    with Study(folder) as study:
        pooled, *others = parts = [evaluate(study, run) for run in runs]
    for part, run in zip(parts, runs, strict=True):
        part.scores["model"] = part.scores.pop(str(run))
    for part in others:
        pooled.baselines |= part.baselines
        for name, scores in part.scores.items():
            pooled.scores[name] |= scores
    return pooled.summary()["models"]


def scores_of(work, model, cycles):
    *by_fold, on_all = run_folders(work, model, cycles) if model in TRAINABLE else [model] * 2
    return {
        SETS[0]: summary_of(work / SETS[0], by_fold),
        SETS[1]: summary_of(work / SETS[1], [on_all]),
    }


def cell(row, metric):
    """The mean over scenes, with its 95% interval."""
    if row.get(metric) is None:
        return "n/a"
    digits = 0 if row[metric] > 150 else 1 if row[metric] > 10 else 3
    low, high = (f"{end:.{min(digits, 2)}f}" for end in row["intervals"][metric])
    return f"{row[metric]:.{digits}f}" + ("" if low == high else f" ({low} to {high})")


def table(results, columns):
    rows = []
    for name in SETS:
        baselines = [*results.values()][-1][name]
        scored = {each: baselines[each] for each in PRIORS if each in baselines}
        scored |= {model: result[name]["model"] for model, result in results.items()}
        for model, row in {**scored, "people": baselines[HUMAN]}.items():
            if any(row.get(metric) is not None for metric in columns):
                cells = {heading: cell(row, metric) for metric, heading in columns.items()}
                rows.append({"Set": name, "Predictor": model, **cells})
    return as_text(rows, "github")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", "models", multiple=True, default=MODELS, type=click.Choice(MODELS))
@click.option("--jobs", default=1, help="How many runs to train at once.")
def main(data, work, models, jobs):
    results, source = {}, data / SETS[1]
    with terminal_listener(), ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        import_dataset(work / SETS[0], data / SETS[0], format="avtrack360")
        import_dataset(
            work / SETS[1], source / "head.csv.gz", format="table", stimuli=source / "images"
        )
        for model in models:
            cycles = 0
            if model in TRAINABLE:
                cycles = TRAINABLE[model]().planned_cycles()
                list(pool.map(partial(train_run, data, work, model, cycles), range(FOLDS + 1)))
            path = work / f"{model}.{cycles}.json"
            if not path.exists():
                path.write_text(json.dumps(scores_of(work, model, cycles)))
            results[model] = json.loads(path.read_text())
    print(table(results, MAP_COLUMNS), table(results, SCANPATH_COLUMNS), sep="\n\n")


if __name__ == "__main__":
    main()
