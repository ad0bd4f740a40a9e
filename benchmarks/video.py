"""The tables of docs/video.md: scores on real clips, depth on simulated ones, and speed.

DATA holds the folder `video`. WORK keeps studies, runs and scores, so that a second call does only
what is missing. Training has no time limit here, so a busy machine gives the same models.
"""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from salscope.app.exchange.importing import import_dataset
from salscope.app.exchange.map_folders import write_predictions
from salscope.app.reports.tables import as_text
from salscope.capture.stimuli.clip import Clip
from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.metrics.intervals import mean_interval
from salscope.model.training.depth_study import write_twin_study
from salscope.model.training.train import train

MAIN = "one_minus_chi2"
ON_REAL_CLIPS = ("video-plus", "video-baseline", "video-net", "gbvs", "contrast")
WITH_AND_WITHOUT_DEPTH = {
    "video-baseline": [("video-baseline-depth", {}), ("video-baseline", {})],
    "video-net": [("video-net-depth", {"cycles": 24}), ("video-net", {"cycles": 24})],
    "video-plus": [
        ("video-plus", {"cycles": 6}),
        ("video-plus", {"cycles": 6, "use_depth": False}),
    ],
}
FOLDER = click.Path(file_okay=False, path_type=Path)

main = click.Group(help=__doc__)


def remembered(path, work, *arguments):
    if not path.exists():
        path.write_text(json.dumps(work(*arguments)))
    return json.loads(path.read_text())


def with_interval(values):
    return "{:.3f} ({:.3f} to {:.3f})".format(sum(values) / len(values), *mean_interval(values))


def per_clip(row, metric=MAIN):
    return [scores[metric] for scores in row["per_stimulus"].values()]


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("work", type=FOLDER)
@click.option("--model", "models", multiple=True, default=ON_REAL_CLIPS)
def scores(data, work, models):
    """Every model that needs no depth, by the data's three folds."""
    source, rows = data / "video", {}
    if not (work / "real").exists():
        table = source / "fixations.csv.gz"
        import_dataset(work / "real", table, format="table", stimuli=source / "clips")

    def by_folds(model):
        with Study(work / "real") as study:
            return evaluate(study, model, folds=source / "folds.csv", minutes=0).summary()["models"]

    for model in models:
        rows = remembered(work / f"{model}.json", by_folds, model) | rows
    columns = {MAIN: "1 − χ²", "auc": "AUC", f"{MAIN}_gain": "1 − χ² over centre"}
    table = [
        {
            "Predictor": name,
            **{title: with_interval(per_clip(row, key)) for key, title in columns.items()},
        }
        for name, row in sorted(rows.items(), key=lambda item: item[1][MAIN])
    ]
    print(as_text(table, "github"))


@main.command()
@click.argument("work", type=FOLDER)
@click.option("--model", "models", multiple=True, default=list(WITH_AND_WITHOUT_DEPTH))
def twins(work, models):
    """Simulated: each learner with and without depth. 20 clips train it, and 12 others score it."""

    def scored(target, model, settings):
        with TemporaryDirectory() as out, Study(work / f"{target}-test") as study:
            options = {"all_scenes": True, "validation_share": 0, "minutes": 0, **settings}
            train(work / f"{target}-train", model, out, **options)
            return per_clip(evaluate(study, out).summary()["models"][out])

    table = []
    for target in ("near", "far"):
        for part, clips, seed in (("train", 20, 10), ("test", 12, 11)):
            if not (folder := work / f"{target}-{part}").exists():
                write_twin_study(folder, target, clips, seconds=3, seed=seed)
        for name in models:
            aware, blind = (
                remembered(work / f"{target}-{name}-{number}.json", scored, target, *recipe)
                for number, recipe in enumerate(WITH_AND_WITHOUT_DEPTH[name])
            )
            gains = [one - other for one, other in zip(aware, blind, strict=True)]
            cells = {"With depth": aware, "Without": blind, "Gain": gains}
            cells = {title: with_interval(values) for title, values in cells.items()}
            table.append({"Target (simulated)": target, "Learner": name, **cells})
    print(as_text(table, "github"))


@main.command()
@click.argument("clip", type=click.Path(exists=True, path_type=Path))
@click.argument("models", nargs=-1, required=True)
def speed(clip, models):
    """Time `predict` for these runs or built-in models: loading, decoding, flow and writing."""
    import torch  # noqa: F401  # a program pays for this once, however many clips follow

    table, duration_s = [], Clip(clip).duration_s
    for model in models:
        with TemporaryDirectory() as out:
            wall_s, cpu_s = time.perf_counter(), time.process_time()
            write_predictions(model, clip, out=out)
            wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
        table.append({"Model": model, "Clip s": duration_s, "Wall s": wall_s, "CPU s": cpu_s})
    print(as_text(table, "github"))


if __name__ == "__main__":
    main()
