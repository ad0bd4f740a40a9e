"""Figures as files, singly or in a batch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import call
from os import PathLike
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged
from ...capture.parallel import MOST_DRAWING_WORKERS, spread
from ...capture.render.camera import Camera
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.conventions import step_times_s
from ...model.attention.findings import find
from ...model.attention.maps import blended_at
from ...model.attention.overlays import Overlay
from ...model.attention.scenes import Scene, named_among, require_scenes
from ...model.attention.selection import EVERYONE, Selection
from ...model.evaluation.baselines import models_for
from ...model.metrics.maps import cc
from ...model.predictors.catalog import Model
from ...model.predictors.protocol import Viewing
from .canvas import check_size, figure_style, model_title, rendered, resize
from .charts import CHARTS, charts_of, findings_figure, scores_figure
from .figure_sizes import USUAL_DPI, WIDTHS_CM
from .kinds import FIGURE_KINDS
from .map_sheets import map_png
from .score_tables import against_half
from .stimulus_figures import MapContent, comparison_figure

STIMULUS_KINDS = ("map", "scanpaths", "comparison")
KINDS = (*STIMULUS_KINDS, "scores", "findings", *CHARTS)
USUAL_VIEW = (0.0, 0.0, 100.0, 16 / 9)
USUAL_LAYERS = ("heat", "regions", "gaze", "clusters")
LARGE_SIDE_PX = 4000  # larger figures are drawn one at a time, and nothing of them is kept


def write_figures(
    study: Study,
    out: str | PathLike[str],
    *,
    kinds: Sequence[str] = (),
    stimuli: Sequence[str] = (),
    models: Sequence[str | PathLike[str]] = (),
    selection: Selection = EVERYONE,
    layers: Sequence[str] = (),
    opacity: float = 0.7,
    signal: Signal | None = None,
    format: str = "png",
    view: tuple[float, ...] | None = None,
    at_s: float | None = None,
    depth: bool = False,
    shared_scale: bool = False,
    difference: bool = False,
    title: str | None = None,
    size_cm: Sequence[float] = (),
    dpi: float = USUAL_DPI,
) -> int:
    """Write into the folder `out`, or one figure to a file `out`. Returns how many.

    Without `kinds`: every map and chart, and with `models` their comparisons and scores. A video's
    map sums up the selected time, and its comparison is of the frame in the middle of that.
    A selection of viewers or time gets charts only if they are named, and no scores.

    `view` shows maps of the sphere from inside: longitude, latitude, the degrees that the longer
    side spans, and width over height. `at_s` shows that moment of a replay, and `depth` a clip's
    depth. `shared_scale` puts a comparison's maps on one colour scale, and `difference` subtracts
    the truth from each prediction.

    `size_cm` is a width and perhaps a height. `title` takes the place of a map's own, and stands
    above other figures; `{stimulus}` in it becomes the stimulus's name.
    """
    check_size(size_cm, dpi)
    everything, findings = (
        require_scenes(study, signal),
        cache(partial(find, study, signal, selection)),
    )
    is_whole = replace(selection, sigma_deg=None, sigma_px=None) == EVERYONE
    if not kinds:
        kinds = ["map", *(charts_of(findings()) if is_whole else [])]
        kinds += ["comparison"] if models else []
        kinds += ["scores"] if models and is_whole else []
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise SalScopeError(
            f"There is no figure {listed(unknown)}. Choose from {listed(KINDS, 20)}."
        )
    if not is_whole and "scores" in kinds:
        raise SalScopeError(
            "Scores are of the whole study, at its own threshold. "
            "Leave out the group, the time window and the threshold."
        )
    layers = layers or USUAL_LAYERS
    if "comparison" in kinds and not models:
        raise SalScopeError("A comparison needs at least one model.")
    scenes, camera = named_among(everything, stimuli), _camera(view) if view else None
    if camera and (flat := [scene.name for scene in scenes if not scene.surface.surrounds]):
        raise SalScopeError(f"A view from inside is for the sphere, and {listed(flat)} is flat.")
    regions = annotations(study, Region) if "regions" in layers else []
    models_of = models_for(everything, models if "comparison" in kinds else ())

    def of_scene(kind: str, stored: Scene, paper: _Paper) -> Callable[[], bytes]:
        """What needs the study or a model is done here, and the drawing in any process."""
        scene, own_title = stored.in_memory(), title and title.replace("{stimulus}", stored.name)
        if kind == "comparison":
            overlay = Overlay(scene, replace(selection, minus=None), at_s)
            shown = (*_compared(overlay, models_of(scene)), opacity, shared_scale, camera)
            return lambda: paper.with_figure(
                lambda: _under(own_title, comparison_figure(overlay, *shown, difference))
            )
        own = [region for region in regions if region.stimulus == scene.name]
        drawn = layers if kind == "map" else ("trails", "fixations")
        overlay = Overlay(scene, selection, at_s)
        content = MapContent(overlay, own, drawn, opacity, camera, depth, own_title)
        return partial(paper.with_map, content)

    def of_study(kind: str) -> Figure:
        if kind == "scores":
            from ...model.evaluation.evaluate import evaluate

            scored = evaluate(
                study,
                *models,
                signal=signal,
                sigma_deg=selection.sigma_deg,
                sigma_px=selection.sigma_px,
                require_a_model=False,
            )
            return _under(title, scores_figure(against_half(scored.summary())))
        return _under(title, findings_figure(findings(), None if kind == "findings" else kind))

    kinds = list(dict.fromkeys(kinds))
    scenes = list(dict.fromkeys(scenes))
    count = sum(len(scenes) if kind in STIMULUS_KINDS else 1 for kind in kinds)
    folder, only_name = Path(out), None
    if folder.suffix.lower() in FIGURE_KINDS:
        if count > 1:
            raise SalScopeError(f"These are {count} figures, so {out} must be a folder.")
        folder, only_name, format = folder.parent, folder.name, folder.suffix[1:]
    paper = _Paper(format.lower(), size_cm, dpi)
    workers = 1 if paper.is_large else MOST_DRAWING_WORKERS
    with staged(folder, replace=True) as scratch:
        for kind in (kind for kind in kinds if kind in STIMULUS_KINDS):
            prepare = partial(of_scene, kind, paper=paper)
            drawn: Iterator[bytes] = spread(call, scenes, "Drawing", prepare, workers)
            for scene, data in zip(scenes, drawn, strict=True):
                (scratch / (only_name or f"{scene.name}.{kind}.{format}")).write_bytes(data)
        charts = [kind for kind in kinds if kind not in STIMULUS_KINDS]
        for kind in track(charts, "Drawing charts") if charts else ():
            data = paper.with_figure(partial(of_study, kind))
            (scratch / (only_name or f"{kind}.{format}")).write_bytes(data)
    return count


@dataclass(frozen=True)
class _Paper:
    """Gives the files' content."""

    format: str
    size_cm: Sequence[float]
    dpi: float

    @property
    def is_large(self) -> bool:
        return max(self.size_cm, default=WIDTHS_CM["Two columns"]) / 2.54 * self.dpi > LARGE_SIDE_PX

    def with_figure(self, make: Callable[[], Figure]) -> bytes:
        with figure_style():
            figure = make()
            if self.size_cm:
                resize(figure, self.size_cm)
            return rendered(figure, self.format, self.dpi)

    def with_map(self, content: MapContent) -> bytes:
        if self.format != "png" or content.camera or self.is_large:
            return self.with_figure(content.figure)
        with figure_style():
            return map_png(content, self.size_cm, self.dpi)


def _under(title: str | None, figure: Figure) -> Figure:
    """What it had at its top stays, as that may say that its viewers are simulated."""
    if title:
        figure.suptitle(f"{title}\n{figure.get_suptitle()}".strip(), wrap=True)
    return figure


def _camera(view: tuple[float, ...]) -> Camera:
    lon_deg, lat_deg, fov_deg, aspect = (*view, *USUAL_VIEW[len(view) :])[:4]
    if not (
        2 <= len(view) <= 4 and abs(lat_deg) <= 90 and 1 <= fov_deg < 180 and 0.1 < aspect < 10
    ):
        raise SalScopeError(
            "A view is a longitude, a latitude within ±90°, and perhaps the degrees that it spans "
            "(under 180) and its width over its height."
        )
    return Camera.looking_at((lon_deg, lat_deg), fov_deg, aspect)


def _compared(overlay: Overlay, models: Sequence[Model]) -> tuple[str, Array, dict[str, Array]]:
    """The truth's title, its map, and the predicted maps by title."""
    scene, medium = overlay.scene, overlay.scene.medium
    time_s = medium.time_s[medium.frames_at([overlay.middle_s])]
    if overlay.at_s is not None:
        time_s = np.array([overlay.at_s])
    truth, areas = overlay.map(time_s[0]), scene.surface.pixel_areas(overlay.width_px)
    viewing = Viewing.like(replace(overlay.selection, group=None).of(scene), overlay.width_px)
    titled = {}
    for model in models:
        steps = model.predictor.predict(medium, viewing).maps
        density = next(blended_at(steps, step_times_s(medium), time_s))
        score = cc(density, truth, areas)
        about = "CC undefined" if np.isnan(score) else f"CC {score:.2f}"
        about = "trained on this one" if model.has_seen(scene) else about
        titled[f"{model_title(model.name, model.simulated)}: {about}"] = density
    when = f" at {time_s[0]:.2f} s" if scene.is_moving else ""
    return f"{scene.name}{when}: truth", truth, titled
