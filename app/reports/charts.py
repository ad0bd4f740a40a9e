"""Charts of a study's findings and of model scores."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...capture.wording import counted
from ...model.attention.agreement import ENOUGH_RELIABILITY
from ...model.attention.findings import (
    GRID_CELLS,
    STEP_EDGES_DEG,
    Findings,
)
from ...model.evaluation.scores import HEADINGS
from .canvas import BLUE, GRAY, ORANGE, model_title, titled

MOST_NAMED_BARS = 70


def _agreement(axes: Axes, findings: Findings) -> None:
    axes.plot(findings.group_sizes, findings.agreement_cc, ".-", color=BLUE, label="Two groups")
    axes.plot(findings.group_sizes, findings.random_cc, ".-", color=GRAY, label="Against random")
    axes.axhline(ENOUGH_RELIABILITY, color=GRAY, linewidth=0.6, linestyle=":", label="Enough")
    axes.set(title="Agreement", xlabel="Viewers in each group", ylabel="CC", ylim=(-0.15, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="best")


class _Axis(NamedTuple):
    name: str
    label: str
    ticks: range  # from the left, or from the top


def _axes_of(findings: Findings) -> tuple[_Axis, _Axis]:
    if findings.on_sphere:
        return (
            _Axis("longitude", "Longitude (°)", range(-180, 181, 90)),
            _Axis("latitude", "Latitude (°)", range(90, -91, -45)),
        )
    return (
        _Axis("column", "From the left (%)", range(0, 101, 25)),
        _Axis("row", "From the top (%)", range(0, 101, 25)),
    )


def _profile(axes: Axes, findings: Findings, summed: int) -> None:
    name, label, ticks = _axes_of(findings)[summed]
    edges = np.linspace(ticks[0], ticks[-1], GRID_CELLS + 1)
    axes.stairs(np.sum(findings.grid_s, axis=summed), edges, fill=True, color=BLUE)
    axes.set(title=f"Fixations by {name}", xlabel=label, ylabel="Time (s)")
    axes.set(xlim=(min(ticks), max(ticks)), xticks=ticks)


def _grid(axes: Axes, findings: Findings) -> None:
    across, down = _axes_of(findings)
    extent = (across.ticks[0], across.ticks[-1], down.ticks[-1], down.ticks[0])
    image = axes.imshow(findings.grid_s, "inferno", extent=extent, aspect="auto")
    axes.figure.colorbar(image, label="Time (s)", pad=0.02)
    axes.spines[:].set_visible(False)
    axes.set(title="Fixations by cell", xlabel=across.label, ylabel=down.label)
    axes.set(xticks=across.ticks, yticks=down.ticks)


def _mark_open_end(axes: Axes, end: float) -> None:
    """The last bin holds all that lies beyond it too, which would look like a second peak."""
    ticks = [
        each for each in MaxNLocator(5, steps=[1, 2, 5]).tick_values(0, end) if each < 0.85 * end
    ]
    axes.set_xticks([*ticks, end], [*(f"{each:g}" for each in ticks), f"{end:g}+"])


def _movement(axes: Axes, findings: Findings) -> None:
    centres = (STEP_EDGES_DEG[:-1] + STEP_EDGES_DEG[1:]) / 2
    for shares in findings.step_shares.values():
        axes.plot(centres, np.multiply(shares, 100), color=BLUE, linewidth=0.7, alpha=0.45)
    axes.set(title="Movement, one line per viewer", xlabel="Step in 100 ms (°)")
    axes.set(ylabel="Moving time (%)", xlim=(0, STEP_EDGES_DEG[-1]), ylim=(0, None))
    _mark_open_end(axes, STEP_EDGES_DEG[-1])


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
    _mark_open_end(axes, findings.speed_edges_deg_per_s[-1])
    axes.legend()


def _homogeneity(axes: Axes, findings: Findings) -> None:
    ranking = findings.ranking()
    bars = axes.bar(range(len(ranking)), list(ranking.values()), 0.75, color=BLUE)
    if len(ranking) <= MOST_NAMED_BARS:
        names = [name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}" for name in ranking]
        axes.set_xticks(range(len(names)), names, rotation=55, ha="right", rotation_mode="anchor")
        axes.bar_label(
            bars, fmt="%.2f", label_type="center", fontsize=8, rotation=90, color="white"
        )
    else:
        axes.set(xlabel="Stimuli, by rank")
    if ranking:
        mean = float(np.mean(list(ranking.values())))
        axes.axhline(mean, color=ORANGE, linewidth=1, label=f"Mean {mean:.3f}")
        axes.legend(loc="upper right")
    axes.set(title="Homogeneity", ylabel="Q (1 − χ² between halves)")
    axes.set(ylim=(0, 1.05), xlim=(-0.8, max(len(ranking), 8) - 0.2))


CHARTS: dict[str, Callable[[Axes, Findings], None]] = {
    "agreement": _agreement,
    "movement": _movement,
    "speeds": _speeds,
    "longitude": partial(_profile, summed=0),
    "latitude": partial(_profile, summed=1),
    "grid": _grid,
    "homogeneity": _homogeneity,
}


def charts_of(findings: Findings) -> list[str]:
    """Those that say something. Lists of fixations have no speeds; Q is a measure of videos."""
    has_speeds = any(findings.fixation_speeds_s + findings.saccade_speeds_s)
    is_empty = {"movement": not has_speeds, "speeds": not has_speeds}
    is_empty["homogeneity"] = not findings.all_moving
    return [name for name in CHARTS if not is_empty.get(name)]


def findings_figure(
    findings: Findings, chart: str | None = None, size_in: tuple[float, float] | None = None
) -> Figure:
    """One chart, or all."""
    names = [chart] if chart else charts_of(findings)
    small = [name for name in names if name != "homogeneity"]
    columns = -(-len(small) // 2)
    rows: list[Any] = [
        small[first : first + columns] for first in range(0, len(small), columns or 1)
    ]
    rows += [[name] * (columns or 1) for name in names if name not in small]
    figure = Figure(figsize=size_in or (3.6 * (columns or 3), 2.8 * len(rows)))
    for name, axes in figure.subplot_mosaic(rows).items():
        CHARTS[str(name)](axes, findings)
    about = f"Simulated viewers: {findings.about}" if findings.simulated else findings.about
    colour = ORANGE if findings.simulated else GRAY
    figure.suptitle(about, x=0.99, ha="right", color=colour, fontsize=8)
    return figure


def scores_figure(summary: dict[str, Any]) -> Figure:
    """Each predictor's mean of the main score, with its 95% interval. Pass it `against_half`."""
    heading = HEADINGS[metric := summary["main_metric"]]
    models = {name: each for name, each in summary["models"].items() if each[metric] is not None}
    figure = Figure(figsize=(5.4, 1 + 0.32 * len(models)))
    axes = figure.subplots()
    for place, model in enumerate(models.values()):
        axes.barh(place, model[metric], 0.6, color=BLUE if model["is_model"] else GRAY)
        if None not in (interval := model["intervals"][metric]):
            axes.plot(interval, [place, place], color=axes.xaxis.label.get_color(), linewidth=1)
    learners = summary["learned_from_simulated"]
    names = [model_title(model["label"], name in learners) for name, model in models.items()]
    counts = [model["counts"][metric] for model in models.values()]
    if len(set(counts)) > 1:  # means over different stimuli do not compare
        names = [f"{name}, on {count}" for name, count in zip(names, counts, strict=True)]
    axes.set_yticks(range(len(models)), names)
    axes.invert_yaxis()
    title = titled(counted(len(summary["stimuli"]), "unseen stimulus"), summary["simulated"])
    interval_note = ", with its 95% interval" if axes.lines else ""
    axes.set(title=title, xlabel=f"{heading} on half{interval_note}", xlim=(None, 1))
    return figure
