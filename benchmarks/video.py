"""The tables of docs/video.md: depth on simulated clips, and speed.

WORK keeps studies and scores, so that a second call does only what is missing. Training has no time
limit here, so a busy machine gives the same models.
"""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from tabulate import tabulate

from salscope.app.exchange.map_folders import write_predictions
from salscope.capture.stimuli.clip import Clip
from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.metrics.intervals import mean_interval
from salscope.model.training.depth_study import write_twin_study
from salscope.model.training.train import train

MAIN = "one_minus_chi2"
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
    print(tabulate(table, "keys", "github", disable_numparse=True))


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
    print(tabulate(table, "keys", "github", disable_numparse=True))


if __name__ == "__main__":
    main()
