"""A study written up as one self-contained HTML page."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from ... import resources
from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from ...capture.render.colours import heat_colours
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.store import Study
from ...capture.study.withdrawal import is_flagged
from ...capture.trace import Signal
from ...capture.wording import counted
from ...model.attention.marks import outline_marks
from ...model.attention.overlays import Overlay
from ...model.attention.quality import check_quality
from ...model.attention.scenes import Scene, require_scenes
from ...model.evaluation.evaluate import evaluate
from ...model.statistics.contrast import POOLED, Contrast, contrast
from ...model.statistics.difference import LEVEL, p_text
from ...model.training.study_runs import runs_in
from . import score_tables
from .canvas import figure_style, rendered
from .charts import findings_figure, scores_figure
from .group_tables import GroupSummary
from .methods import contrast_sentences, flags_sentence, methods_paragraph, trials_behind
from .model_origins import origin_of
from .page_maps import Entry, PredictedMaps, embedded, map_entry
from .survey import Survey
from .tables import Row, cell_text

# key → its heading and format
REGION_COLUMNS = {
    "stimulus": ("Stimulus", "{}"),
    "region": ("Region", "{}"),
    "counted": ("Counted", "{}"),
    "dwell_s": ("Dwell", "{:.1f} s"),
    "first_entry_s": ("First entry", "{:.1f} s"),
    "visits": ("Visits", "{:.1f}"),
    "viewers": ("Viewers", "{}"),
    "share_of_viewers": ("Who entered", "{:.0%}"),
    "true_share": ("Attention", "{:.1%}"),
}


def write_report(
    study: Study,
    out: str | PathLike[str],
    models: Sequence[str | PathLike[str]] | None = None,
    signal: Signal | None = None,
    *,
    by: Sequence[str] = (),
    include_private: bool = False,
) -> None:
    """Without `models`, it scores the runs in the study's own `runs` folder.

    It tests the maps `by` these factors, or else by each condition that has two values. It names
    nobody, unless `include_private` adds private fields, and who was excluded and why.
    """
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise SalScopeError(f"{out} must end in .html.")
    scenes = require_scenes(study, signal)
    with staged_file(Path(out)) as scratch, figure_style():
        chosen = _own_runs(study) if models is None else models
        groups = GroupSummary(study, trials_behind(study, scenes), include_private)
        contrasts = [contrast(study, name, signal=signal) for name in by] or _usual_contrasts(
            study, groups, signal
        )
        predicted = PredictedMaps()
        scored = evaluate(study, *chosen, signal=signal, keep=predicted, require_a_model=False)
        summary = scored.summary()
        labels = {name: each["label"] for name, each in summary["models"].items()}
        survey, exclusions = Survey.of(study, scenes), _exclusions(study)
        findings = survey.findings
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        environment.filters["cell"] = cell_text
        environment.globals["filled_columns"] = _filled_columns
        template = (resources.FOLDER / "templates" / "report.html").read_text("utf-8")
        page = environment.from_string(template).render(
            title=study.folder.resolve().name,
            version=version("salscope"),
            has_videos=any(scene.is_moving for scene in scenes),
            simulated=findings.simulated,
            methods=methods_paragraph(study, scenes),
            groups=groups.measure_rows(signal),
            answers=groups.answer_rows(),
            contrasts=[_contrast_entry(each, scenes) for each in contrasts],
            origins={labels[name]: origin_of(name) for name in scored.labels},
            flagged=flags_sentence(check_quality(study)),
            excluded=_count_of(exclusions),
            exclusions=exclusions if include_private else [],
            verdict=findings.verdict(),
            findings=embedded(rendered(findings_figure(findings), "png", 160), "png"),
            regions=_readable(survey.region_rows),
            scores=embedded(
                rendered(scores_figure(score_tables.against_half(summary)), "png", 200), "png"
            ),
            overall=score_tables.scored_rows(summary),
            scanpaths=score_tables.scanpath_rows(summary),
            notes=score_tables.notes(summary),
            scale=", ".join("#{:02x}{:02x}{:02x}".format(*rgb) for rgb in heat_colours()[::17]),
            maps=[
                entry
                for name, peoples in survey.maps.items()
                for entry in (peoples, *_predicted_maps(predicted.by_stimulus[name], labels))
            ],
        )
        scratch.write_text(page, "utf-8")


def _own_runs(study: Study) -> list[Path]:
    return [run.folder for run in runs_in(study.folder) if run.best and not is_flagged(run.folder)]


def _exclusions(study: Study) -> list[Row]:
    trials = {trial.id: trial for trial in study.trials()}
    return [
        {"Participant": trial.participant, "Stimulus": trial.stimulus, "Reason": each.reason}
        for each in annotations(study, Exclusion)
        for trial in [trials[each.trial_id]]
    ]


def _count_of(exclusions: Sequence[Row]) -> str:
    people = counted(len({each["Participant"] for each in exclusions}), "participant")
    return f"{counted(len(exclusions), 'trial')} of {people}." if exclusions else "None."


def _filled_columns(rows: Sequence[Row]) -> list[str]:
    return [name for name in rows[0] if any(row[name] is not None for row in rows)]


def _readable(regions: Sequence[Row]) -> list[Row]:
    return [
        {
            heading: None if row[key] is None else layout.format(row[key])
            for key, (heading, layout) in REGION_COLUMNS.items()
        }
        for row in regions
    ]


def _predicted_maps(entries: dict[str, Entry], labels: dict[str, str]) -> list[Entry]:
    return [entry | {"note": f"predicted by {labels[model]}"} for model, entry in entries.items()]


def _usual_contrasts(study: Study, groups: GroupSummary, signal: Signal | None) -> list[Contrast]:
    """Those whose groups saw the same stimuli, with enough viewers."""
    found = []
    for name in groups.conditions():
        if len(groups.values_of(name)) == 2:
            with suppress(SalScopeError):
                found.append(contrast(study, name, signal=signal))
    return [each for each in found if POOLED not in each.differences]


def _contrast_entry(result: Contrast, scenes: Sequence[Scene]) -> dict[str, Any]:
    """With a map of each stimulus on which the groups differ."""
    adjusted, maps = result.p_adjusted(), []
    for scene in scenes:
        if adjusted.get(scene.name, 1) <= LEVEL:
            overlay = Overlay(scene.in_memory(), result.selection)
            marks = outline_marks(result.differences[scene.name].outlines())
            maps.append(map_entry(overlay, overlay.map(), marks=marks))
    rows = [
        {"Stimulus": name, "Viewers": "{} and {}".format(*each.counts)}
        | {"p within the stimulus": p_text(each.p_value), "p across all": p_text(adjusted[name])}
        for name, each in result.differences.items()
    ]
    text = contrast_sentences(result)
    return {"groups": result.about["groups"], "text": text, "rows": rows, "maps": maps}
