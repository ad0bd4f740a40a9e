"""Each stimulus's map, as an array and as a picture."""

from pathlib import Path

import numpy as np

from ...capture.parallel import spread
from ...capture.trace import GIVEN_FIXATIONS
from ...model.attention.conventions import usual_width_px
from ...model.attention.map_files import map_file_name
from ...model.attention.scenes import Scene
from ...model.sheets.writing import write_records
from .export_contents import Export, save_gray
from .map_folders import save_true_maps

README = """\
`head/` holds the maps of head fixations, and `eye/` those of eye fixations, each where it was
recorded. A still has `<stimulus>.npy`: float32 with row 0 at the top, equirectangular on the
sphere, and 1 where the density is average. The PNG beside it is the same map in gray, white at its
peak. A video has `<stimulus>.npz`, with `time_s` (n) and `maps` (n × height × width). A map
without fixations is zero. `maps.csv` names each map's stimulus, and counts its viewers.
"""


def write(export: Export, folder: Path) -> None:
    records: list[dict[str, object]] = []
    for signal in GIVEN_FIXATIONS:
        if scenes := export.scenes(signal).values():
            (folder / signal).mkdir()

            def prepare(scene: Scene) -> tuple[Scene, str, int]:
                width_px = usual_width_px(scene.kind, export.stimuli[scene.name].width_px)
                return scene.in_memory(), export.stems[scene.name], width_px

            label = f"Making {signal} maps"
            records += spread(lambda task: _write_map(folder, *task), scenes, label, prepare)
    write_records(folder / "maps.csv", ("stimulus", "signal", "file"), records)


def _write_map(folder: Path, scene: Scene, stem: str, width_px: int) -> dict[str, object]:
    place = folder / scene.signal
    save_true_maps(place, scene, width_px, stem=stem)
    if not scene.is_moving:
        save_gray(place / f"{stem}.png", np.load(place / f"{stem}.npy"))
    file = f"{scene.signal}/{map_file_name(stem, scene.is_moving)}"
    counts = {"viewers": len(scene.by_person()), "simulated": scene.simulated}
    return {"stimulus": scene.name, "signal": scene.signal, "file": file, **counts}
