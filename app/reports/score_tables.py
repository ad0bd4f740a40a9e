"""An evaluation's summary as rows, for the terminal, the window, files and the report."""

from collections import defaultdict
from collections.abc import Callable
from math import isnan
from typing import Any

from ...capture.errors import listed
from ...capture.stimuli.kinds import KINDS
from ...model.evaluation.paired import comparisons
from ...model.evaluation.scores import HEADINGS, HUMAN, SCANPATH_HEADINGS
from ...model.evaluation.variants import VARIANTS
from .tables import Row, cell_text

Summary = dict[str, Any]


def headings_of(summary: Summary) -> dict[str, str]:
    """Metric → heading, with the main one first."""
    headings = {summary["main_metric"]: "", **HEADINGS}
    if summary["main_metric"] != "cc":  # papers on video use the AUC without cuts
        return {"auc" if name == "auc_judd" else name: title for name, title in headings.items()}
    return headings


def gain_of(summary: Summary) -> tuple[str, str]:
    """Its key and its heading."""
    metric, priors = summary["main_metric"], set(summary["baselines"].values())
    prior = "centre" if metric != "cc" and priors == {"centre"} else "prior"
    return f"{metric}_gain", f"{HEADINGS[metric]} over {prior}"


def half_heading(summary: Summary) -> str:
    return f"{HEADINGS[summary['main_metric']]} on half"


def against_half(summary: Summary) -> Summary:
    """With every predictor scored as people are. Any table or figure can be made of it."""
    models = {name: each | each["against_half"] for name, each in summary["models"].items()}
    return summary | {"models": models}


def score_headings(summary: Summary) -> list[str]:
    """Of the columns that each stimulus has."""
    return [*headings_of(summary).values(), gain_of(summary)[1], half_heading(summary)]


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
            half_heading(summary): model["against_half"][summary["main_metric"]],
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
            half_heading(summary): halves.get(stimulus, {}).get(summary["main_metric"]),
        }
        for model in summary["models"].values()
        for halves in [model["against_half"]["per_stimulus"]]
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
        | {name: mean(rows, name) for name in score_headings(summary)}
        for (category, model), rows in sorted(groups.items(), key=lambda item: item[0][0])
    ]


def scanpath_rows(summary: Summary) -> list[Row]:
    """Of the models that simulate viewers, and of people against each other."""
    return [
        {"model": model["label"].replace(HUMAN, "people")}
        | {heading: model[metric] for metric, heading in SCANPATH_HEADINGS.items()}
        for model in summary["models"].values()
        if "dtw_deg" in model
    ]


def why_no_scanpaths(summary: Summary) -> str:
    reasons = [
        f"{each['label']} {why or 'gave maps alone'}."
        for each in summary["models"].values()
        for why in [each["unscored_because"] or each["without_scanpaths_because"]]
        if each["is_model"]
    ]
    return " ".join(["Scanpaths need a model that simulates viewers.", *reasons])


def pair_rows(summary: Summary, metric: str | None = None) -> list[Row]:
    """In the main metric, unless another is given. A tiny p value keeps its digits, as text."""
    metric = metric or summary["main_metric"]
    labels = {name: each["label"] for name, each in summary["models"].items()}
    labels |= {
        None: "the prior",
        HUMAN: "people" if metric in SCANPATH_HEADINGS else "people, on half",
    }
    return [
        {
            "model": labels[each["first"]],
            "against": labels[each["second"]],
            "metric": (HEADINGS | headings_of(summary) | SCANPATH_HEADINGS).get(metric, metric),
            "n": each["count"],
            "difference": each["difference"],
            "95% from": None if is_untested else each["interval"][0],
            "95% to": None if is_untested else each["interval"][1],
            "p": None if is_untested else f"{each['p_value']:.2g}",
        }
        for each in comparisons(summary, metric)
        for is_untested in [isnan(each["p_value"])]
    ]


SCORE_TABLES: dict[str, Callable[[Summary], list[Row]]] = {
    "overall": overall_rows,
    "image": image_rows,
    "category": category_rows,
    "scanpaths": scanpath_rows,
    "half": lambda summary: overall_rows(against_half(summary)),
    "pairs": pair_rows,
}


def table_of(summary: Summary, name: str, metric: str | None = None) -> list[Row]:
    """`metric` is for the pairs."""
    return pair_rows(summary, metric) if name == "pairs" else SCORE_TABLES[name](summary)


def table_for_file(summary: Summary, name: str, metric: str | None = None) -> list[Row]:
    """A file has no room for notes, so it marks simulated viewers and a variant in columns."""
    mark = {"viewers": "simulated"} if summary["simulated"] else {}
    mark |= {} if summary["variant"] == "duration" else {"variant": summary["variant"]}
    rows = [row | mark for row in table_of(summary, name, metric)]
    if learners := _learned_from_simulated(summary):
        return [row | {"learned_from_simulated": row["model"] in learners} for row in rows]
    return rows


def notes(summary: Summary, *, in_full: bool = True) -> list[str]:
    """What a reader must know of these scores."""
    sigmas = [f"{summary['sigma_deg']:g}°, weighted by solid angle"] if summary["sigma_deg"] else []
    if summary["sigma_px"]:
        sigmas.append(" to ".join(dict.fromkeys(f"{px:.3g}" for px in summary["sigma_px"])) + " px")
    lines = [
        f"σ = {', and '.join(sigmas)}. Lower KL is better. Priors are from "
        f"{summary['prior_source']}. The human ceiling for CC is "
        f"{cell_text(summary['human_ceiling_cc'])}."
    ]
    if summary["variant"] != "duration":
        lines.append(f"{VARIANTS[summary['variant']]}.")
    if HUMAN in summary["models"]:
        lines.append(f"People predict half the viewers: compare them by {half_heading(summary)}.")
    if any(KINDS[kind].is_moving for kind in summary["kinds"]):
        lines.append("A video's scores are means over its maps, one every 1/3 s.")
        if priors := dict.fromkeys(summary["baselines"].values()):
            lines.append(f"Gains are over {listed(priors)}.")
    models = [model for model in summary["models"].values() if model["is_model"]]
    for model in models:
        if why := model["unscored_because"]:
            lines.append(f"{model['label']} is n/a: it {why}.")
        elif in_full and (seen := model["trained_on"]):
            lines.append(
                f"Left out for {model['label']}, as it trained on them: {listed(seen, 5)}."
            )
    if any(0 < len(model["per_stimulus"]) < len(summary["stimuli"]) for model in models):
        lines.append("Rows with another n are over other stimuli: compare their gains.")
    if in_full:
        lines += _pair_sentences(summary)
    if summary["simulated"]:
        lines.append("The viewers are simulated, so these scores say nothing about people.")
    if learners := _learned_from_simulated(summary):
        lines.append(f"Learned from simulated viewers: {listed(learners)}.")
    return lines


def _pair_sentences(summary: Summary) -> list[str]:
    """Of every two models."""
    pairs = zip(pair_rows(summary), summary["comparisons"], strict=True)
    return [
        "{model} minus {against}, on {n} stimuli: {metric} {difference:+.3f} (95% interval "
        "{95% from:+.3f} to {95% to:+.3f}, paired p = {p}).".format_map(row)
        for row, each in pairs
        if row["p"] and each["second"] not in (None, HUMAN)
    ]


def _learned_from_simulated(summary: Summary) -> list[str]:
    return [summary["models"][name]["label"] for name in summary["learned_from_simulated"]]
