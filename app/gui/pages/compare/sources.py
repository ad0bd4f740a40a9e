"""Panels made of a scene's truth, and of the files that predictions were saved in."""

from functools import partial
from pathlib import Path

import numpy as np

from .....model.attention.clip_maps import between_steps, step_times_s
from .....model.attention.clip_scenes import AnyScene, ClipScene
from .....model.attention.marks import replay_marks, viewers_of
from .....model.attention.overlays import AnyOverlay, ClipOverlay
from .....model.clip_files import read_clip_maps
from ....exchange.map_files import load_prediction
from .panels import Panel

REPLAYED_VIEWERS = 48


def true_panel(title: str, overlay: AnyOverlay) -> Panel:
    density = overlay.map()  # which also finds the fixations, on the caller's thread
    if isinstance(overlay, ClipOverlay):
        return Panel(title, overlay.map, partial(overlay.marks, ["gaze"]))
    return Panel(title, lambda _: density, partial(overlay.marks, ["trails"]))


def predicted_panel(title: str, scene: AnyScene, folder: Path) -> Panel:
    if isinstance(scene, ClipScene):
        clip = scene.clip
        steps = list(read_clip_maps(folder / f"{scene.name}.npz", step_times_s(clip)))
        return Panel(title, lambda time_s: next(between_steps(steps, clip, np.array([time_s]))))
    prediction = load_prediction(folder, scene.name, REPLAYED_VIEWERS)
    marks = partial(replay_marks, viewers_of(prediction.traces), ["trails"])
    return Panel(title, lambda _: prediction.map, marks)
