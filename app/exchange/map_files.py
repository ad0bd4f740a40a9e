"""Folders of true and predicted maps, one `<stimulus>.npy` each, or `.npz` for a clip."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from ...capture.errors import SalScopeError, listed
from ...capture.folders import staged
from ...capture.reporting import report, track
from ...capture.stimuli.clip import Clip
from ...capture.stimuli.finding import find_media
from ...capture.stimuli.medium import Medium
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from ...model.attention.clip_maps import CLIP_WIDTH_PX, STEPS_PER_S, between_steps
from ...model.attention.clip_scenes import AnyScene, ClipScene, require_any_scenes
from ...model.attention.clip_selection import selected_maps
from ...model.attention.maps import DEFAULT_WIDTH_PX
from ...model.attention.selection import EVERYONE, Selection
from ...model.clip_files import save_clip_maps
from ...model.predictors.catalog import SIMULATED, load_model
from ...model.predictors.protocol import Prediction, Viewing

WIDTHS_PX = {"panorama": DEFAULT_WIDTH_PX, "clip": CLIP_WIDTH_PX}  # unless another is asked for
SUFFIXES = {"panorama": ".npy", "clip": ".npz"}


def write_maps(
    study: Study,
    out: str | PathLike[str],
    *,
    selection: Selection = EVERYONE,
    width_px: int | None = None,
    signal: Signal = "head",
) -> int:
    """Write the true map of every stimulus that has trials. Returns how many."""
    scenes = require_any_scenes(study, signal)
    width_px = WIDTHS_PX[study.kind] if width_px is None else width_px
    empty = []
    with staged(Path(out), replace=True) as folder:
        for scene in track(scenes, "Making maps"):
            if isinstance(scene, ClipScene):
                time_s, maps = selected_maps(selection, scene, width_px)
                is_empty = not save_clip_maps(folder / f"{scene.name}.npz", time_s, maps)
            else:
                np.save(folder / f"{scene.name}.npy", density := selection.map(scene, width_px))
                is_empty = not density.any()
            if is_empty:
                empty.append(scene.name)
    for name in {each.name for each in study.stimuli()} - {scene.name for scene in scenes}:
        Path(out, name + SUFFIXES[study.kind]).unlink(missing_ok=True)  # from before an exclusion
    if empty:
        report("message", text=f"Nobody fixated on {listed(empty)}: these maps are all zeros.")
    is_simulated = any(scene.simulated for scene in scenes)
    _label(Path(out), scenes, is_simulated, "These maps show simulated viewers.")
    return len(scenes)


def write_predictions(
    model: str | PathLike[str],
    *inputs: str | PathLike[str],
    out: str | PathLike[str],
    viewing: Viewing | None = None,
) -> int:
    """Predict for images or clips, and folders of them. Returns how many maps were written.

    A model that simulates viewers also writes `<stimulus>.scanpaths.csv`.
    """
    media = find_media(map(Path, inputs))
    kind = media[0].kind
    viewing = viewing or Viewing(width_px=WIDTHS_PX[kind])
    if kind == "clip" and viewing != Viewing(width_px=viewing.width_px, seed=viewing.seed):
        raise SalScopeError("σ in degrees, a start, viewers and seconds are for panoramas only.")
    for medium in track(media, "Checking stimuli"):
        medium.check()
    loaded = load_model(model, kind)
    without_viewers = []
    with staged(Path(out), replace=True) as folder:
        for medium in track(media, "Predicting"):
            prediction = loaded.predictor.predict(medium, viewing)
            if isinstance(medium, Clip):
                maps = between_steps(prediction, medium, medium.time_s)
                save_clip_maps(folder / f"{medium.name}.npz", medium.time_s, maps)
            else:
                save_prediction(folder, medium.name, prediction)
                without_viewers += [medium.name] * (not prediction.traces)
    for name in without_viewers:  # another model's would pass for this one's
        Path(out, f"{name}.scanpaths.csv").unlink(missing_ok=True)
    _label(Path(out), media, loaded.simulated, f"{loaded.name} learned from simulated viewers.")
    return len(media)


def _label(out: Path, written: Sequence[AnyScene | Medium], is_simulated: bool, text: str) -> None:
    """A map file has no room for a label, so one lies beside it, until all maps are replaced."""
    if is_simulated:
        (out / SIMULATED).write_text(text + "\n", "utf-8")
        report("message", text=text)
    elif {path.stem for path in out.glob("*.np[yz]")} <= {each.name for each in written}:
        (out / SIMULATED).unlink(missing_ok=True)


def save_prediction(folder: Path, stimulus: str, prediction: Prediction) -> None:
    if prediction.map.ndim == 3:  # a clip's steps
        time_s = np.arange(len(prediction.map)) / STEPS_PER_S
        save_clip_maps(folder / f"{stimulus}.npz", time_s, prediction.map)
        return
    np.save(folder / f"{stimulus}.npy", prediction.map)
    if prediction.traces:
        from ...model.sheets.writing import write_rows
        from .table.writing import trace_rows

        rows = (trace_rows(trace, stimulus, simulated=True) for trace in prediction.traces)
        write_rows(folder / f"{stimulus}.scanpaths.csv", rows)


def load_prediction(folder: Path, stimulus: str, most_viewers: int) -> Prediction:
    """What `save_prediction` wrote."""
    traces: list[Trace] = []
    if (path := folder / f"{stimulus}.scanpaths.csv").exists():
        from ...model.sheets.reading import read_blocks

        block = next(read_blocks(path, ("participant", "time_s", "lon_deg", "lat_deg")))
        codes, names = block.labels("participant")
        samples = np.column_stack([*map(block.numbers, ("time_s", "lon_deg", "lat_deg"))])
        for code in list(dict.fromkeys(codes.tolist()))[:most_viewers]:
            rows = samples[codes == code]
            traces.append(Trace(names[code], rows[:, 0], rows[:, 1:]))
    return Prediction(np.load(folder / f"{stimulus}.npy"), traces)
