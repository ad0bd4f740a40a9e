"""An evaluation's summary as rows, for the terminal, the window, files and the report."""

from collections import defaultdict
from typing import Any

from ...capture.errors import listed
from ...model.evaluation.results import HEADINGS_OF
from ...model.evaluation.scores import SCANPATH_HEADINGS
from .tables import Row, cell_text

Summary = dict[str, Any]
GAIN = "CC over prior"
GAINS = {"panorama": ("cc_gain", GAIN), "clip": ("one_minus_chi2_gain", "1 − χ² over centre")}


def overall_rows(summary: Summary) -> list[Row]:
    """The gain's interval is a paired bootstrap over stimuli."""
    headings, (gain, gain_heading) = HEADINGS_OF[summary["kind"]], GAINS[summary["kind"]]
    return [
        {
            "model": model["label"],
            **{heading: model[metric] for metric, heading in headings.items()},
            "n": max(model["counts"][metric] for metric in headings),
            gain_heading: model[gain],
            **dict(zip(("95% from", "95% to"), model["intervals"][gain], strict=True)),
        }
        for model in summary["models"].values()
    ]


def scored_rows(summary: Summary) -> list[Row]:
    """Without the priors that this study cannot have, such as one for a common start."""
    return [row for row in overall_rows(summary) if row["n"]]


def image_rows(summary: Summary) -> list[Row]:
    headings, (gain, gain_heading) = HEADINGS_OF[summary["kind"]], GAINS[summary["kind"]]
    return [
        {
            "stimulus": stimulus,
            "category": summary["categories"][stimulus],
            "model": model["label"],
            **{heading: scores[metric] for metric, heading in headings.items()},
            gain_heading: scores[gain],
        }
        for model in summary["models"].values()
        for stimulus, scores in model["per_stimulus"].items()
    ]


def category_rows(summary: Summary) -> list[Row]:
    groups = defaultdict(list)
    for row in image_rows(summary):
        groups[row["category"] or "(none)", row["model"]].append(row)

    def mean(rows: list[Row], name: str) -> float | None:
        values = [row[name] for row in rows if row[name] is not None]
        return sum(values) / len(values) if values else None

    return [
        {"category": category, "model": model, "n": len(rows)}
        | {
            name: mean(rows, name)
            for name in (*HEADINGS_OF[summary["kind"]].values(), GAINS[summary["kind"]][1])
        }
        for (category, model), rows in sorted(groups.items(), key=lambda item: item[0][0])
    ]


def scanpath_rows(summary: Summary) -> list[Row]:
    """Of the models that simulate viewers, and of people against each other."""
    return [
        {"model": model["label"].replace("human split-half", "people")}
        | {heading: model[metric] for metric, heading in SCANPATH_HEADINGS.items()}
        for model in summary["models"].values()
        if "dtw_deg" in model
    ]


SCORE_TABLES = {
    "overall": overall_rows,
    "image": image_rows,
    "category": category_rows,
    "scanpaths": scanpath_rows,
}


def table_for_file(summary: Summary, name: str) -> list[Row]:
    """A file has no room for notes, so it marks simulated viewers in a column."""
    mark = {"viewers": "simulated"} if summary["simulated"] else {}
    rows = [row | mark for row in SCORE_TABLES[name](summary)]
    if learners := _learned_from_simulated(summary):
        return [row | {"learned_from_simulated": row["model"] in learners} for row in rows]
    return rows


def notes(summary: Summary, *, name_left_out: bool = True) -> list[str]:
    """What a reader must know of these scores."""
    lines = [
        f"σ = 5% of the diagonal, every 1/3 s. The mean map is from {summary['prior_source']}. "
        "People's 1 − χ² is the homogeneity Q."
        if summary["kind"] == "clip"
        else f"σ = {summary['sigma_deg']:g}°, weighted by solid angle. Lower KL is better. "
        f"Priors are from {summary['prior_source']}. "
        f"The human ceiling for CC is {cell_text(summary['human_ceiling_cc'])}."
    ]
    if name_left_out and (left_out := summary["left_out_as_trained_on"]):
        lines.append(f"Left out, as a model trained on them: {listed(left_out, most=5)}.")
    if summary["simulated"]:
        lines.append("The viewers are simulated, so these scores say nothing about people.")
    if learners := _learned_from_simulated(summary):
        lines.append(f"Learned from simulated viewers: {listed(learners)}.")
    return lines


def _learned_from_simulated(summary: Summary) -> list[str]:
    return [summary["models"][name]["label"] for name in summary["learned_from_simulated"]]
