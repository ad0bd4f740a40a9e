"""The table of a study's regions."""

from collections import defaultdict
from collections.abc import Sequence
from os import PathLike

from ...capture.errors import SalScopeError, listed
from ...capture.reporting import track
from ...capture.study.annotations import annotations
from ...capture.study.regions import Region
from ...capture.study.store import Study
from ...capture.trace import Signal
from ...model.attention.regions import SHARE_WIDTH_PX, region_rows
from ...model.attention.scenes import require_scenes
from ...model.attention.selection import EVERYONE, Selection
from ...model.evaluation.fair_priors import models_for
from ...model.predictors.protocol import Viewing, viewing_like
from .tables import Row


def region_table(
    study: Study,
    selection: Selection = EVERYONE,
    models: Sequence[str | PathLike[str]] = (),
    *,
    signal: Signal = "head",
    per_viewer: bool = False,
    only: Sequence[str] = (),
) -> list[Row]:
    """A row for each region and way of counting, and for each model or viewer if asked."""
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
    models_of = models_for(everything, models, "panorama")
    rows = []
    for scene in track(scenes, "Measuring regions"):
        if not models:
            rows += region_rows(scene, regions[scene.name], selection, per_viewer=per_viewer)
        for model in models_of(scene):
            viewing = Viewing(selection.sigma_deg_for(scene), SHARE_WIDTH_PX)
            predicted = model.predictor.predict(
                scene.panorama, viewing_like(scene.traces(), viewing)
            )
            about = {
                "model": model.name,
                "trained_on": scene.fingerprint.is_among(model.trained_on),
                "learned_from_simulated": model.simulated,
            }
            rows += [
                row | about
                for row in region_rows(scene, regions[scene.name], selection, predicted.map)
            ]
    return rows
