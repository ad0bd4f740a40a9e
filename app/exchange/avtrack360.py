"""AVTrack360 (Fremerey, Singla, Meseberg and Raake, 2018): one JSON file for each viewer."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...capture.errors import explained
from ...capture.geometry.sphere import wrap_lon_deg
from ...capture.reporting import track
from ...capture.stimuli.copies import without_bars
from ...capture.stimuli.layout import has_aspect
from ...capture.stimuli.panorama import Panorama
from .dataset import ImportedTrial, Request, files_in, require_one_folder_each
from .traces import check_trace, trace_of

FRAME_SIZE_PX = (3840, 2160)  # the authors' video frames, most with black bars above and below
BAR_HEIGHTS_PX = {"2": 0, "4": 0, "16": 0, "17": 0, "19": 56}
USUAL_BAR_HEIGHT_PX = 120


def read(request: Request) -> Iterator[ImportedTrial]:
    inner = [source / "Head_rotation" for source in request.sources]
    sources = [folder if folder.is_dir() else folder.parent for folder in inner]
    files = files_in(sources, ".json")
    require_one_folder_each(files, lambda file: file.stem)
    for file in track(files, "Reading viewers"):
        yield from _viewer_trials(file)


def prepare_image(panorama: Panorama, scratch: Path) -> Panorama:
    if not has_aspect(panorama.picture.size_px, FRAME_SIZE_PX[0] / FRAME_SIZE_PX[1]):
        return panorama
    bar_px = BAR_HEIGHTS_PX.get(panorama.name, USUAL_BAR_HEIGHT_PX)
    return without_bars(panorama, bar_px / FRAME_SIZE_PX[1], scratch)


def _viewer_trials(file: Path) -> list[ImportedTrial]:
    with explained(f"{file} is no AVTrack360 recording", OSError, ValueError, TypeError):
        try:
            clips = [
                (Path(clip["filename"]).stem, clip["pitch_yaw_roll_data_hmd"])
                for clip in json.loads(file.read_bytes())["data"]
            ]
            return [_trial(file, name, rows) for name, rows in clips if rows]
        except KeyError as key:
            raise ValueError(f"the field {key} is missing") from None


def _trial(file: Path, clip: str, rows: list[dict[str, float]]) -> ImportedTrial:
    samples = np.array([(row["sec"], row["yaw"], row["pitch"]) for row in rows], float)
    time_s, yaw_deg, pitch_deg = samples.T
    if np.isinf(samples).any() or np.isnan(time_s).any():
        raise ValueError(f"clip {clip} has a value that is no number")
    if (np.abs(pitch_deg) > 90).any():
        raise ValueError(f"clip {clip} has a pitch beyond 90°")
    trace = trace_of(file.stem, time_s, np.column_stack([wrap_lon_deg(yaw_deg), 0 - pitch_deg]))
    check_trace(trace, f"{file}, clip {clip}")
    return ImportedTrial(clip, [trace], str(file))
