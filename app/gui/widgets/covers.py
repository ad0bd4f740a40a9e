"""What lies over a stimulus: people's attention, or a model's."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ....capture.arrays import Array
from ....capture.stimuli.medium import Medium
from ....model.attention.conventions import step_times_s
from ....model.attention.maps import blended_at
from ....model.attention.marks import replay_marks, viewers_of
from ....model.attention.overlays import Overlay
from ...exchange.map_folders import load_prediction
from .medium_player import Cover

REPLAYED_VIEWERS = 48


def true_cover(overlay: Overlay, layers: Sequence[str], replay_layers: Sequence[str]) -> Cover:
    """A still keeps its one map through a replay, and a video's moves with it."""
    whole = cache(overlay.map)

    def map_at(time_s: float | None) -> Array | None:
        if "heat" not in layers:
            return None
        return overlay.map(time_s) if time_s is not None and overlay.scene.is_moving else whole()

    first, *second = (side.group_name for side in overlay.selection.sides())
    return Cover(
        map_at,
        lambda at: overlay.marks(layers if at is None else replay_layers, at),
        (second[0], first) if second else None,
        next(iter(overlay.viewers), None) if overlay.scene.surface.surrounds else None,
    )


def predicted_cover(folder: Path, medium: Medium) -> Cover:
    """It reads the files that a prediction was saved in."""
    prediction = load_prediction(folder, medium, REPLAYED_VIEWERS)
    viewers, steps_s = viewers_of(prediction.traces), step_times_s(medium)
    return Cover(
        lambda at: next(blended_at(prediction.maps, steps_s, np.array([at or 0]))),
        lambda at: [] if at is None else replay_marks(viewers, ["trails"], at),
    )
