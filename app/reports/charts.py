"""Charts of a study's findings and of model scores."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...capture.wording import counted
from ...model.attention.findings import (
    ENOUGH_RELIABILITY,
    GRID_CELLS,
    STEP_EDGES_DEG,
    Findings,
)
from ...model.evaluation.results import HEADINGS_OF
from .canvas import BLUE, GRAY, ORANGE, model_title, titled
from .findings import AnyFindings, ClipFindings
from .stimulus_figures import label_sphere

MOST_NAMED_BARS = 70


def _agreement(axes: Axes, findings: Findings) -> None:
    axes.axhline(ENOUGH_RELIABILITY, color=GRAY, linewidth=0.6, linestyle=":")
    axes.plot(findings.group_sizes, findings.agreement_cc, ".-", color=BLUE, label="Two groups")
    axes.plot(findings.group_sizes, findings.random_cc, ".-", color=GRAY, label="Against random")
    axes.set(title="Agreement", xlabel="Viewers in each group", ylabel="CC", ylim=(-0.15, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="center right")


def _longitude(axes: Axes, findings: Findings) -> None:
    edges = np.linspace(-180, 180, GRID_CELLS + 1)
    axes.stairs(np.sum(findings.grid_s, axis=0), edges, fill=True, color=BLUE)
    axes.set(title="Fixations by longitude", xlabel="Longitude (°)", ylabel="Time (s)")
    axes.set(xlim=(-180, 180), xticks=range(-180, 181, 90))


def _latitude(axes: Axes, findings: Findings) -> None:
    edges = np.linspace(-90, 90, GRID_CELLS + 1)
    axes.stairs(np.sum(findings.grid_s, axis=1)[::-1], edges, fill=True, color=BLUE)
    axes.set(title="Fixations by latitude", xlabel="Latitude (°)", ylabel="Time (s)")
    axes.set(xlim=(-90, 90), xticks=range(-90, 91, 45))


def _grid(axes: Axes, findings: Findings) -> None:
    image = axes.imshow(findings.grid_s, "inferno", extent=(-180, 180, -90, 90), aspect="auto")
    axes.figure.colorbar(image, label="Time (s)", pad=0.02)
    label_sphere(axes)
    axes.set(title="Fixations by cell", xlabel="Longitude (°)", ylabel="Latitude (°)")
    axes.set_xticks(range(-180, 181, 90))


def _movement(axes: Axes, findings: Findings) -> None:
    centres = (STEP_EDGES_DEG[:-1] + STEP_EDGES_DEG[1:]) / 2
    for shares in findings.step_shares.values():
        axes.plot(centres, np.multiply(shares, 100), color=BLUE, linewidth=0.7, alpha=0.45)
    axes.set(title="Movement, one line per viewer", xlabel="Step in 100 ms (°)")
    axes.set(ylabel="Moving time (%)", xlim=(0, STEP_EDGES_DEG[-1]), ylim=(0, None))


def _speeds(axes: Axes, findings: Findings) -> None:
    total_s = sum(findings.fixation_speeds_s + findings.saccade_speeds_s) or 1
    for name, time_s, colour in (
        ("Fixations", findings.fixation_speeds_s, BLUE),
        ("Saccades", findings.saccade_speeds_s, ORANGE),
    ):
        percent = np.multiply(time_s, 100 / total_s)
        axes.stairs(percent, findings.speed_edges_deg_per_s, fill=True, color=colour, label=name)
    axes.set(title="Speed", xlabel="Speed (°/s)", ylabel="Time (%)")
    axes.set_xlim(0, findings.speed_edges_deg_per_s[-1])
    axes.legend()


def _homogeneity(axes: Axes, findings: ClipFindings) -> None:
    ranking = findings.ranking()
    bars = axes.bar(range(len(ranking)), list(ranking.values()), 0.75, color=BLUE)
    if len(ranking) <= MOST_NAMED_BARS:
        names = [name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}" for name in ranking]
        axes.set_xticks(range(len(names)), names, rotation=55, ha="right", rotation_mode="anchor")
        axes.bar_label(
            bars, fmt="%.2f", label_type="center", fontsize=8, rotation=90, color="white"
        )
    else:
        axes.set(xlabel="Clips, by rank")
    if ranking:
        mean = float(np.mean(list(ranking.values())))
        axes.axhline(mean, color=ORANGE, linewidth=1, label=f"Mean {mean:.3f}")
        axes.legend(loc="upper right")
    axes.set(title="Homogeneity of each clip", ylabel="Q (1 − χ² between halves of the viewers)")
    axes.set(ylim=(0, 1.05), xlim=(-0.8, max(len(ranking), 8) - 0.2))


CHARTS: dict[str, Callable[[Axes, Findings], None]] = {
    "agreement": _agreement,
    "movement": _movement,
    "speeds": _speeds,
    "longitude": _longitude,
    "latitude": _latitude,
    "grid": _grid,
}


def findings_figure(
    findings: AnyFindings, chart: str | None = None, size_in: tuple[float, float] | None = None
) -> Figure:
    """One chart, or all."""
    figure = Figure(figsize=size_in or ((3.6, 2.7) if chart else (10.8, 5.6)))
    if isinstance(findings, ClipFindings):
        _homogeneity(figure.subplots(), findings)
    elif chart:
        CHARTS[chart](figure.subplots(), findings)
    else:
        for draw, axes in zip(CHARTS.values(), figure.subplots(2, 3).flat, strict=True):
            draw(axes, findings)
    if findings.simulated:
        figure.suptitle("Simulated viewers", x=0.99, ha="right", color=ORANGE, fontsize=8)
    return figure


def scores_figure(summary: dict[str, Any]) -> Figure:
    """Each predictor's mean of the main score, with its 95% interval."""
    metric, heading = next(iter(HEADINGS_OF[summary["kind"]].items()))
    models = {name: each for name, each in summary["models"].items() if each[metric] is not None}
    figure = Figure(figsize=(5.4, 1 + 0.32 * len(models)))
    axes = figure.subplots()
    for place, model in enumerate(models.values()):
        axes.barh(place, model[metric], 0.6, color=BLUE if model["is_model"] else GRAY)
        if None not in (interval := model["intervals"][metric]):
            axes.plot(interval, [place, place], color=axes.xaxis.label.get_color(), linewidth=1)
    learners = summary["learned_from_simulated"]
    names = [model_title(model["label"], name in learners) for name, model in models.items()]
    axes.set_yticks(range(len(models)), names)
    axes.invert_yaxis()
    title = titled(counted(len(summary["stimuli"]), "unseen stimulus"), summary["simulated"])
    interval_note = ", with its 95% interval" * bool(axes.lines)
    axes.set(title=title, xlabel=heading + interval_note, xlim=(None, 1))
    return figure
