"""Figures as files, singly or in a batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure

from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.clip_maps import CLIP_WIDTH_PX, between_steps
from ...model.attention.clip_scenes import AnyScene, require_any_scenes, scenes_named
from ...model.attention.overlays import (
    PANORAMA_WIDTH_PX,
    AnyOverlay,
    ClipOverlay,
    checked_layers,
    overlay_of,
)
from ...model.attention.selection import EVERYONE, Selection
from ...model.evaluation.evaluate import evaluate
from ...model.evaluation.fair_priors import models_for
from ...model.metrics.frames import chi_squared
from ...model.metrics.maps import cc
from ...model.predictors.catalog import Model
from ...model.predictors.protocol import Viewing, viewing_like
from .canvas import figure_style, model_title, rendered
from .charts import CHARTS, findings_figure, scores_figure
from .findings import findings_of
from .kinds import FIGURE_KINDS
from .stimulus_figures import comparison_figure, map_figure

STIMULUS_KINDS = ("map", "scanpaths", "comparison")
KINDS = (*STIMULUS_KINDS, "scores", "findings", *CHARTS)
USUAL_LAYERS = {"panorama": ("heat", "regions"), "clip": ("heat", "gaze")}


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
    signal: Signal = "head",
    format: str = "png",
) -> int:
    """Write into the folder `out`, or one figure to a file `out`. Returns how many.

    Without `kinds`: every map and chart, and with `models` their comparisons and scores. A clip's
    map sums up the selected time, and its comparison is of the frame in the middle of that.
    Charts and scores are of the whole study, so a selection of viewers or time has none.
    """
    charts = ["findings"] if study.kind == "clip" else list(CHARTS)
    usual = ["map", *charts, *(["comparison", "scores"] if models else [])]
    is_whole = replace(selection, sigma_deg=None) == EVERYONE
    kinds = kinds or [kind for kind in usual if is_whole or kind in STIMULUS_KINDS]
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise SalScopeError(
            f"There is no figure {listed(unknown)}. Choose from {listed(KINDS, 20)}."
        )
    if not is_whole and (whole := [kind for kind in kinds if kind not in STIMULUS_KINDS]):
        raise SalScopeError(
            f"The figure {listed(whole)} is of the whole study, at its own threshold. "
            "Leave out the group, the time window and the threshold."
        )
    if CHARTS.keys() & kinds:
        study.require_kind("panorama")
    layers = checked_layers(layers or USUAL_LAYERS[study.kind], study.kind)
    if "comparison" in kinds and not models:
        raise SalScopeError("A comparison needs at least one model.")
    scenes = scenes_named(study, stimuli, signal)
    regions = annotations(study, Region) if "regions" in layers else []
    findings = cache(partial(findings_of, study, signal))
    compared = models if "comparison" in kinds else ()
    models_of = models_for(require_any_scenes(study, signal), compared, study.kind)

    def of_scene(kind: str, scene: AnyScene) -> Figure:
        if kind == "comparison":
            overlay = overlay_of(scene, replace(selection, minus=None))
            return _comparison(overlay, models_of(scene), opacity)
        own = [region for region in regions if region.stimulus == scene.name]
        shown = layers if kind == "map" else ("trails", "fixations")
        return map_figure(overlay_of(scene, selection), own, shown, opacity)

    def of_study(kind: str) -> Figure:
        if kind == "scores":
            scored = evaluate(study, *models, signal=signal, sigma_deg=selection.sigma_deg)
            return scores_figure(scored.summary())
        return findings_figure(findings(), None if kind == "findings" else kind)

    makers: dict[str, Callable[[], Figure]] = {}
    for kind in kinds:
        if kind in STIMULUS_KINDS:
            makers |= {f"{s.name}.{kind}.{format}": partial(of_scene, kind, s) for s in scenes}
        else:
            makers[f"{kind}.{format}"] = partial(of_study, kind)
    folder = Path(out)
    if folder.suffix.lower() in FIGURE_KINDS:
        if len(makers) > 1:
            raise SalScopeError(f"These are {len(makers)} figures, so {out} must be a folder.")
        folder, makers = folder.parent, {folder.name: makers.popitem()[1]}
    with staged(folder, replace=True) as scratch, figure_style():
        for name in track(makers, "Drawing"):
            (scratch / name).write_bytes(rendered(makers[name](), name.rpartition(".")[2].lower()))
    return len(makers)


def _comparison(overlay: AnyOverlay, models: Sequence[Model], opacity: float) -> Figure:
    if isinstance(overlay, ClipOverlay):
        clip, noun = overlay.scene.clip, "clip"
        time_s = clip.time_s[clip.frames_at([overlay.middle_s])]
        title, truth = f"{clip.name} at {time_s[0]:.2f} s: truth", overlay.map(time_s[0])
        steps = (model.predictor.predict(clip, Viewing(width_px=CLIP_WIDTH_PX)) for model in models)
        maps = [next(between_steps(each, clip, time_s)) for each in steps]
        scores = [f"1 − χ² {1 - chi_squared(each, truth):.2f}" for each in maps]
    else:
        scene, noun = overlay.scene, "image"
        title, truth = f"{scene.name}: truth", overlay.map()
        viewing = Viewing(overlay.selection.sigma_deg_for(scene), PANORAMA_WIDTH_PX)
        viewing = viewing_like(scene.traces(), viewing)
        maps = [model.predictor.predict(scene.panorama, viewing).map for model in models]
        scores = [f"CC {cc(each, truth):.2f}" for each in maps]
    titled = {}
    for model, density, score in zip(models, maps, scores, strict=True):
        has_seen = overlay.scene.fingerprint.is_among(model.trained_on)
        about = f"trained on this {noun}" if has_seen else score.replace("nan", "undefined")
        titled[f"{model_title(model.name, model.simulated)}: {about}"] = density
    return comparison_figure(overlay, title, truth, titled, opacity)
