"""Each stimulus's map, as an array and as a picture."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...capture.reporting import track
from ...model.attention.clip_maps import CLIP_WIDTH_PX
from ...model.attention.clip_scenes import clip_scenes_of, fixations_or_gaze
from ...model.attention.clip_selection import selected_maps
from ...model.attention.fixations import pooled_fixations
from ...model.attention.maps import DEFAULT_WIDTH_PX
from ...model.attention.selection import Selection
from ...model.clip_files import save_clip_maps
from .export import Export, save_gray

OF_PANORAMAS = """\
`head/<stimulus>.npy` is the map of head fixations, and `eye/<stimulus>.npy` that of eye fixations,
each where it was recorded: float32, equirectangular with row 0 at the top, 1 where the density is
average. The PNG beside each is the same map in gray, white at its peak.
"""
README = f"""{OF_PANORAMAS}
Of a clip, `eye/<stimulus>.npz` holds `time_s` (n) and `maps` (n × height × width), one for each
frame: Gaussians with σ at 5% of the diagonal, at the fixations under way. Without any, it is zero.
"""


def write(export: Export, folder: Path) -> None:
    if export.manifest.kind == "clip":
        _write_frames(export, folder / "eye")
        return
    for signal in export.signals:
        for name in track(export.counted, f"Making {signal} maps"):
            if traces := [each for each in export.traces(name, signal) if len(each.time_s)]:
                fixations = pooled_fixations(traces, export.detector(signal))
                density = export.map(fixations, DEFAULT_WIDTH_PX, signal)
                (folder / signal).mkdir(exist_ok=True)
                np.save(folder / signal / f"{name}.npy", density)
                save_gray(folder / signal / f"{name}.png", density)


def _write_frames(export: Export, folder: Path) -> None:
    folder.mkdir()
    scenes = [scene for scene in clip_scenes_of(export.study) if scene.name in export.counted]
    for scene in track(scenes, "Making maps"):
        trials = export.counted[scene.name].copy
        chosen = replace(scene, traces=partial(fixations_or_gaze, export.study, trials))
        time_s, maps = selected_maps(Selection(), chosen, CLIP_WIDTH_PX)
        save_clip_maps(folder / f"{scene.name}.npz", time_s, maps)
