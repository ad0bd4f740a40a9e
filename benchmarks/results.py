"""Score every predictor on every set of real recordings, and print the tables of docs/models.md.

    python benchmarks/results.py DATA WORK

DATA holds the sets, as in docs/model-card.md. WORK keeps the studies, runs and scores, so that a
second call does only what is missing. Start with an empty WORK after a model has changed.
"""

import json
import shutil
import sys
from pathlib import Path

import click
import numpy as np
from tabulate import tabulate

sys.path.append(str(Path(__file__).parents[1] / "scripts"))

from make_default_weights import held_out_photos, study_of

from salscope.app.cli.listeners import terminal_listener
from salscope.capture.study.exclusions import exclude, trials_of
from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.evaluation.folds import divide
from salscope.model.evaluation.scores import HUMAN, SCANPATH_HEADINGS
from salscope.model.metrics.intervals import mean_interval
from salscope.model.training.runs import Run, is_run
from salscope.model.training.settings import TRAINABLE
from salscope.model.training.train import fit, opened_scenes

ON_SPHERES = ("bms", "gbvs", "bms360", "gbvs360", "salgail", "default")
ON_PLANES = ("bms", "gbvs", "contrast", "video-baseline", "video-net", "default")
SETS = {  # name → its main metric, its predictors, and the set that teaches those that learn
    "avtrack360": ("cc", ON_SPHERES, "avtrack360"),
    "abreu2017": ("cc", ON_SPHERES, "avtrack360"),
    "nasrabadi360": ("cc", ON_SPHERES, "avtrack360"),
    "osie": ("cc", ON_PLANES, "video"),
    "video": ("one_minus_chi2", ON_PLANES, "video"),
}
RECIPES = {"avtrack360": "salgail-plus", "abreu2017": "salgail-plus", "video": "video-plus"}
BASELINES, HALF = "baselines", "default, against half"
PATH_METRICS = ("dtw_deg", "levenshtein", "scanmatch", "fixation_share", "moving_speed_deg_per_s")
PATH_METRICS += ("longitude_covered_deg",)


def trained(data, work, model, teacher, fold):
    """A run on the teacher's scenes outside this fold. With no time limit, load changes nothing."""
    out = work / "runs" / f"{model}.{fold}"
    if not (is_run(out) and Run(out).state == "finished"):
        shutil.rmtree(out, ignore_errors=True)
        with opened_scenes(study_of(teacher, data, work)) as scenes:
            folds = divide(scenes, data / teacher / "folds.csv", seed=0)
            training = [s for s in scenes if fold == "all" or s not in folds[fold]]
            fit(training, model, out, TRAINABLE[model](minutes=0))
    return out


def scored_study(name, data, work):
    """Of the photos, only those that the shipped weights never saw count."""
    folder = study_of(name, data, work)
    if name == "osie" and not (folder := work / "osie-held-out").exists():
        with opened_scenes(shutil.copytree(work / name, folder)) as scenes, Study(folder) as study:
            for scene in set(scenes) - set(held_out_photos(scenes)):
                exclude(study, trials_of(study, stimulus=scene.name), "trained on")
    return folder


def scores_of(name, model, data, work):
    """Predictor → stimulus → metric. Each of a model's runs is scored on what it has not seen."""
    teacher, table = SETS[name][2], data / name / "folds.csv"
    sources = [RECIPES.get(name, model) if model == "default" else model]
    with Study(scored_study(name, data, work)) as study:
        if model == BASELINES:
            return evaluate(study, folds=table if table.exists() else None).scores
        if (recipe := sources[0]) in TRAINABLE:
            with opened_scenes(study) as scenes:
                folds = range(len(divide(scenes, table, 0))) if name == teacher else ["all"]
            sources = [trained(data, work, recipe, teacher, fold) for fold in folds]
        rows = {model: {}, HUMAN: {}, HALF: {}}
        for source in sources:
            part = evaluate(study, source, models_only=True)
            rows[model] |= part.scores[str(source)]
            rows[HUMAN] |= part.scores[HUMAN]
            rows[HALF] |= part.against_half[str(source)] if model == "default" else {}
    return rows


def cell(rows, metric):
    """The mean over stimuli, with its 95% interval."""
    values = [row[metric] for row in rows.values() if np.isfinite(row.get(metric, np.nan))]
    if not values:
        return ""
    digits = 0 if (mean := np.mean(values)) > 150 else 1 if mean > 10 else 3
    low, high = (f"{end:.{min(digits, 2)}f}" for end in mean_interval(values))
    return f"{mean:.{digits}f}" + (f" ({low} to {high})" if len(values) > 2 else "")


def maps_table(results):
    models = (*ON_PLANES[:3], *ON_SPHERES[2:4], *ON_PLANES[3:5], *ON_SPHERES[4:])
    return [
        {"Predictor": each} | {n: cell(results[n].get(each, {}), SETS[n][0]) for n in results}
        for each in ("equator", "front-centre", "centre", "mean-map", *models, HALF, HUMAN)
    ]


def paths_table(results):
    return [
        {"Set": name, "Predictor": each}
        | {SCANPATH_HEADINGS[key]: cell(results[name][each], key) for key in PATH_METRICS}
        for name in ("avtrack360", "abreu2017")
        for each in ("salgail", "default", HUMAN)
        if each in results.get(name, ())
    ]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--set", "sets", multiple=True, default=list(SETS), type=click.Choice(list(SETS)))
@click.option("--model", "models", multiple=True, help="Only these, and not all.")
def main(data, work, sets, models):
    results = {name: {} for name in sets}
    with terminal_listener():
        for name in sets:
            for model in (BASELINES, *(m for m in SETS[name][1] if m in models or not models)):
                if not (path := work / f"{name}.{model}.json").exists():
                    path.write_text(json.dumps(scores_of(name, model, data, work)))
                for predictor, rows in json.loads(path.read_text()).items():
                    for stimulus, row in rows.items():
                        known = results[name].setdefault(predictor, {})
                        known[stimulus] = known.get(stimulus, {}) | row
    print(
        *(
            tabulate(each(results), "keys", "github", disable_numparse=True)
            for each in (maps_table, paths_table)
        ),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
