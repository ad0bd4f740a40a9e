"""The table of a study's regions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike

from ...capture.errors import SalScopeError, listed
from ...capture.parallel import spread
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.regions import region_rows, share_width_px
from ...model.attention.scenes import Scene, require_scenes
from ...model.attention.selection import EVERYONE, Selection
from .tables import Row


def region_table(
    study: Study,
    selection: Selection = EVERYONE,
    models: Sequence[str | PathLike[str]] = (),
    *,
    signal: Signal | None = None,
    per_viewer: bool = False,
    only: Sequence[str] = (),
) -> list[Row]:
    """A row for each group, region and way of counting, and for each model or viewer if asked."""
    regions = defaultdict(list)
    for region in annotations(study, Region):
        if not only or region.id in only or region.name in only:
            regions[region.stimulus].append(region)
    everything = require_scenes(study, signal)
    scenes = [scene for scene in everything if scene.name in regions]
    if not scenes:
        raise SalScopeError(f"No stimulus with trials has a region {listed(only) or 'yet'}.")
    if models and per_viewer:
        raise SalScopeError("Predicted shares are for all viewers together, not for each viewer.")
    if models:
        return _with_predictions(everything, scenes, regions, selection, models)
    rows = spread(
        lambda task: region_rows(task[0], task[1], selection, per_viewer=per_viewer),
        scenes,
        "Measuring regions",
        lambda scene: (scene.in_memory(), regions[scene.name]),
    )
    return [*chain.from_iterable(rows)]


def _with_predictions(
    everything: Sequence[Scene],
    scenes: Sequence[Scene],
    regions: Mapping[str, list[Region]],
    selection: Selection,
    models: Sequence[str | PathLike[str]],
) -> list[Row]:
    from ...model.evaluation.baselines import models_for
    from ...model.predictors.protocol import Viewing

    models_of, rows = models_for(everything, models), []
    for stored in track(scenes, "Measuring regions"):
        scene, own = stored.in_memory(), regions[stored.name]
        if not (chosen := models_of(scene)):
            rows += region_rows(scene, own, selection)
        for model in chosen:
            viewing = Viewing.like(replace(selection, group=None).of(scene), share_width_px(scene))
            predicted = list(model.predictor.predict(scene.medium, viewing).maps)
            about = {
                "model": model.name,
                "trained_on": model.has_seen(scene),
                "learned_from_simulated": model.simulated,
            }
            rows += [row | about for row in region_rows(scene, own, selection, predicted)]
    return rows
