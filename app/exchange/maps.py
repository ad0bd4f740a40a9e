"""Each stimulus's map, as an array and as a picture."""

from pathlib import Path

import numpy as np

from ...capture.reporting import track
from ...capture.trace import GIVEN_FIXATIONS
from ...model.attention.conventions import usual_width_px
from .export_contents import Export, save_gray
from .map_folders import save_true_maps

README = """\
`head/` holds the maps of head fixations, and `eye/` those of eye fixations, each where it was
recorded. A still has `<stimulus>.npy`: float32 with row 0 at the top, equirectangular on the
sphere, and 1 where the density is average. The PNG beside it is the same map in gray, white at its
peak. A video has `<stimulus>.npz`, with `time_s` (n) and `maps` (n × height × width). A map
without fixations is zero.
"""


def write(export: Export, folder: Path) -> None:
    widths_px = {s.name: usual_width_px(s.kind, s.width_px) for s in export.study.stimuli()}
    for signal in GIVEN_FIXATIONS:
        for name, stored in track(export.scenes(signal).items(), f"Making {signal} maps"):
            if (scene := stored.in_memory()).traces():
                (place := folder / signal).mkdir(exist_ok=True)
                save_true_maps(place, scene, widths_px[name])
                if not scene.is_moving:
                    save_gray(place / f"{name}.png", np.load(place / f"{name}.npy"))
