"""An evaluation's summary as rows, for the terminal, the window, files and the report."""

from collections import defaultdict
from typing import Any

from ...capture.errors import listed
from ...capture.stimuli.kinds import KINDS
from ...model.evaluation.scores import HEADINGS, SCANPATH_HEADINGS
from .tables import Row, cell_text

Summary = dict[str, Any]
GAINS = {"cc": "CC over prior", "one_minus_chi2": "1 − χ² over centre"}  # by the main metric


def headings_of(summary: Summary) -> dict[str, str]:
    """Metric → heading, with the main one first."""
    headings = {summary["main_metric"]: "", **HEADINGS}
    if summary["main_metric"] != "cc":  # papers on video use the AUC without cuts
        return {"auc" if name == "auc_judd" else name: title for name, title in headings.items()}
    return headings


def gain_of(summary: Summary) -> tuple[str, str]:
    """Its key and its heading."""
    return f"{summary['main_metric']}_gain", GAINS[summary["main_metric"]]


def overall_rows(summary: Summary) -> list[Row]:
    """The gain's interval is Student's, of the paired differences over stimuli."""
    headings, (gain, gain_heading) = headings_of(summary), gain_of(summary)
    return [
        {
            "model": model["label"],
            **{heading: model.get(metric) for metric, heading in headings.items()},
            "n": max(model["counts"].get(metric, 0) for metric in headings),
            gain_heading: model[gain],
            **dict(zip(("95% from", "95% to"), model["intervals"][gain], strict=True)),
        }
        for model in summary["models"].values()
    ]


def scored_rows(summary: Summary) -> list[Row]:
    """Without the priors that this study cannot have, such as one for a common start."""
    pairs = zip(overall_rows(summary), summary["models"].values(), strict=True)
    return [row for row, model in pairs if row["n"] or model["is_model"]]


def image_rows(summary: Summary) -> list[Row]:
    headings, (gain, gain_heading) = headings_of(summary), gain_of(summary)
    return [
        {
            "stimulus": stimulus,
            "category": summary["categories"][stimulus],
            "model": model["label"],
            **{heading: scores.get(metric) for metric, heading in headings.items()},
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
        | {name: mean(rows, name) for name in (*headings_of(summary).values(), gain_of(summary)[1])}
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
    sigmas = [f"{summary['sigma_deg']:g}°, weighted by solid angle"] if summary["sigma_deg"] else []
    if summary["sigma_px"]:
        sigmas.append(" to ".join(dict.fromkeys(f"{px:.3g}" for px in summary["sigma_px"])) + " px")
    lines = [
        f"σ = {', and '.join(sigmas)}. Lower KL is better. Priors are from "
        f"{summary['prior_source']}. The human ceiling for CC is "
        f"{cell_text(summary['human_ceiling_cc'])}."
    ]
    if any(KINDS[kind].is_moving for kind in summary["kinds"]):
        lines.append("A video's scores are means over its maps, one every 1/3 s.")
    models = [model for model in summary["models"].values() if model["is_model"]]
    for model in models:
        if why := model["unscored_because"]:
            lines.append(f"{model['label']} is n/a: it {why}.")
        elif name_left_out and (seen := model["trained_on"]):
            lines.append(
                f"Left out for {model['label']}, as it trained on them: {listed(seen, 5)}."
            )
    if any(0 < len(model["per_stimulus"]) < len(summary["stimuli"]) for model in models):
        lines.append("Rows with another n are over other stimuli: compare their gains.")
    if summary["simulated"]:
        lines.append("The viewers are simulated, so these scores say nothing about people.")
    if learners := _learned_from_simulated(summary):
        lines.append(f"Learned from simulated viewers: {listed(learners)}.")
    return lines


def _learned_from_simulated(summary: Summary) -> list[str]:
    return [summary["models"][name]["label"] for name in summary["learned_from_simulated"]]
