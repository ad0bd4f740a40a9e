"""An ablation as tables and plots."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...capture.arrays import Array
from ...model.metrics.intervals import mean_interval
from ...model.predictors.salgail.ablations import PRIOR, SALGAIL, Ablation, run_ablations
from ...model.predictors.salgail.environment import STEP_S
from ...model.training.train import Place, Studies
from .canvas import BLUE, GRAY, ORANGE, figure_style, titled
from .tables import Row, write_table


def ablate(studies: Studies, out: Place, **options: Any) -> Ablation:
    """`run_ablations`, with its tables and plots written to `out`."""
    ablation = run_ablations(studies, out, **options)
    write_report(ablation, Path(out))
    return ablation


def table(ablation: Ablation) -> list[Row]:
    """A row for each variant: mean scores, and its CC less SalGAIL's with a 95% interval."""
    return _map_rows(ablation, slice(None))


def category_table(ablation: Ablation) -> list[Row]:
    """The same for each category of scenes, if there are several."""
    categories = np.array(ablation.categories)
    names, counts = np.unique(categories, return_counts=True)
    return [
        {"Category": str(name), "Scenes": int(count), **row}
        for name, count in zip(names, counts, strict=True)
        for row in _map_rows(ablation, categories == name)
        if len(names) > 1
    ]


def path_table(ablation: Ablation) -> list[Row]:
    """A row for each variant and measure of its scanpaths. Lower is nearer to people."""
    return [
        {
            "Measure": measure,
            "Variant": name,
            "Mean": float(scores[measure].mean()),
            **_against(scores[measure] - own, "Less SalGAIL", ablation),
        }
        for measure, own in ablation.paths[SALGAIL].items()
        for name, scores in ablation.paths.items()
    ]


def _map_rows(ablation: Ablation, scenes: Array | slice) -> list[Row]:
    own = ablation.scores[SALGAIL]["CC"]
    return [
        {
            "Variant": name,
            **{metric: float(values[scenes].mean()) for metric, values in scores.items()},
            **_against((scores["CC"] - own)[scenes], "CC less SalGAIL", ablation),
        }
        for name, scores in ablation.scores.items()
    ]


def _against(differences: Array, heading: str, ablation: Ablation) -> Row:
    low, high = mean_interval(differences)
    viewers = "simulated" if ablation.simulated else "real"
    return {heading: float(differences.mean()), "From": low, "To": high, "Viewers": viewers}


def write_report(ablation: Ablation, out: Path) -> None:
    write_table(table(ablation), out / "ablation.csv")
    write_table(path_table(ablation), out / "paths.csv")
    if by_category := category_table(ablation):
        write_table(by_category, out / "categories.csv")
    for name, plot in (("scores", _scores), ("streams", _streams), ("accuracy", _accuracy)):
        with figure_style():
            figure = Figure((10, 3.2))
            title = f"{plot(figure, ablation)}, on {len(ablation.stimuli)} unseen scenes"
            figure.suptitle(titled(title, ablation.simulated))
            figure.savefig(out / f"{name}.png", dpi=130)


def _scores(figure: Figure, ablation: Ablation) -> str:
    of_streams = {name for pair in ablation.streams.values() for name in pair} - {SALGAIL}
    names = [name for name in ablation.scores if name not in of_streams][::-1]
    colours = [{SALGAIL: BLUE, PRIOR: ORANGE}.get(name, GRAY) for name in names]
    panels = figure.subplots(1, 4, sharey=True)
    for axes, metric in zip(panels, ablation.scores[SALGAIL], strict=True):
        values = [ablation.scores[name][metric] for name in names]
        axes.barh(names, [each.mean() for each in values], color=colours)
        axes.hlines(names, *zip(*map(mean_interval, values), strict=True), color="black")
        axes.set_xlabel(metric + " (lower is better)" * (metric == "KL"))
    return "Means with 95% intervals"


def _streams(figure: Figure, ablation: Ablation) -> str:
    for axes, metric in zip(figure.subplots(1, 4), ablation.scores[SALGAIL], strict=True):
        for side, label in enumerate(("Many viewers", "One viewer per stream")):
            means = [
                ablation.scores[pair[side]][metric].mean() for pair in ablation.streams.values()
            ]
            axes.plot(list(ablation.streams), means, "o-", label=label)
        axes.set(xlabel="Streams", ylabel=metric)
    figure.axes[1].legend()
    return "Number of streams"


def _accuracy(figure: Figure, ablation: Ablation) -> str:
    titles = ("Put where the person is", "Looking around on its own")
    panels = figure.subplots(1, 2, sharey=True)
    for row, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        for name, accuracy in ablation.accuracy.items():
            axes.plot(np.arange(accuracy.shape[1]) * STEP_S, accuracy[row], label=name)
        axes.set(title=title, xlabel="Time (s)", ylim=(0, 1))
    panels[0].set_ylabel("Chance of the person's action")
    panels[1].legend()
    return "Direction accuracy over time"
