"""A study written up as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from io import BytesIO
from os import PathLike
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from PIL import Image

from ... import resources
from ...capture.errors import SalScopeError
from ...capture.folders import staged_file
from ...capture.render.colours import heat_colours, with_heat
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.exclusions import Exclusion
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.study.withdrawal import is_flagged
from ...capture.trace import Signal
from ...capture.wording import counted
from ...model.attention.findings import find
from ...model.attention.overlays import Overlay
from ...model.attention.scenes import Scene, require_scenes
from ...model.evaluation.evaluate import evaluate
from ...model.training.study_runs import runs_in
from . import score_tables
from .canvas import figure_style, rendered
from .charts import findings_figure, scores_figure
from .methods import methods_paragraph
from .region_table import region_table
from .tables import Row, cell_text

MAP_WIDTH_PX = 640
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
    include_private: bool = False,
) -> None:
    """Without `models`, it scores the runs in the study's own `runs` folder.

    It names nobody, unless `include_private` lists each exclusion with its participant and reason.
    """
    if Path(out).suffix.lower() not in (".html", ".htm"):
        raise SalScopeError(f"{out} must end in .html.")
    scenes = require_scenes(study, signal)
    with staged_file(Path(out)) as scratch, figure_style():
        chosen = _own_runs(study) if models is None else models
        summary = evaluate(study, *chosen, signal=signal, require_a_model=False).summary()
        findings, exclusions = find(study, signal), _exclusions(study)
        has_regions = {each.stimulus for each in annotations(study, Region)} & {
            s.name for s in scenes
        }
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
            excluded=_count_of(exclusions),
            exclusions=exclusions if include_private else [],
            verdict=findings.verdict(),
            findings=_embedded(rendered(findings_figure(findings), "png", 160), "png"),
            regions=_readable(region_table(study, signal=signal)) if has_regions else [],
            scores=_embedded(rendered(scores_figure(summary), "png", 200), "png"),
            overall=score_tables.scored_rows(summary),
            scanpaths=score_tables.scanpath_rows(summary),
            notes=score_tables.notes(summary),
            scale=", ".join("#{:02x}{:02x}{:02x}".format(*rgb) for rgb in heat_colours()[::17]),
            maps=[_map_entry(scene) for scene in track(scenes, "Drawing maps")],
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


def _map_entry(scene: Scene) -> dict[str, object]:
    overlay = Overlay(scene)
    density = overlay.map()
    peak, data = float(density.max()), BytesIO()
    pixels = with_heat(overlay.pixels(MAP_WIDTH_PX), density / (peak or 1))
    Image.fromarray(pixels).save(data, "jpeg", quality=80)
    image = _embedded(data.getvalue(), "jpeg")
    return {"name": scene.name, "category": scene.category, "peak": peak, "image": image}


def _embedded(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"
