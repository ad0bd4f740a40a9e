"""Writing folders of true and predicted maps. Only what SalScope provably wrote is ever removed."""

import hashlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import listed
from ...capture.folders import staged
from ...capture.parallel import spread
from ...capture.reporting import report, track
from ...capture.stimuli.copies import fitted
from ...capture.stimuli.finding import Projection, find_media
from ...capture.stimuli.layout import Fit
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.panorama import Panorama
from ...capture.study.results import repeated_trials
from ...capture.study.store import Study
from ...capture.trace import Signal, Trace
from ...capture.wording import counted
from ...model.attention.conventions import map_times_s, step_times_s, usual_width_px
from ...model.attention.map_files import (
    SIMULATED,
    map_file_name,
    read_video_maps,
    save_maps,
    stamp_of,
)
from ...model.attention.maps import blended_at
from ...model.attention.scenes import Scene, require_scenes
from ...model.attention.selection import EVERYONE, Selection
from ...model.predictors.protocol import Prediction, Viewing

Place = str | PathLike[str]

SIMULATED_TEXT = "Maps in this folder stem from simulated viewers.\n"
UNEQUAL_LENGTHS = 1.25  # the longest trial of a stimulus over its shortest


def write_maps(
    study: Study,
    out: Place,
    *,
    selection: Selection = EVERYONE,
    width_px: int | None = None,
    signal: Signal | None = None,
) -> int:
    """Write the true map of every stimulus that has trials. Returns how many."""
    scenes = require_scenes(study, signal)
    stimuli = {each.name: each for each in study.stimuli()}
    ends_s = []

    def prepare(scene: Scene) -> tuple[Scene, int]:
        usual_px = usual_width_px(scene.kind, stimuli[scene.name].width_px)
        scene = scene.in_memory()
        lengths_s = [min(trace.end_s, selection.end_s) for trace in scene.traces()]
        if not scene.is_moving and max(lengths_s) > UNEQUAL_LENGTHS * min(lengths_s):
            ends_s.append(min(lengths_s))
        return scene, usual_px if width_px is None else width_px

    with staged(Path(out), replace=True) as folder:
        saved = spread(
            lambda task: save_true_maps(folder, task[0], task[1], selection),
            scenes,
            "Making maps",
            prepare,
        )
        empty = [scene.name for scene, has_any in zip(scenes, saved, strict=True) if not has_any]
    for name in stimuli.keys() - {scene.name for scene in scenes}:  # from before an exclusion
        path = Path(out, map_file_name(name, stimuli[name].is_moving))
        if (stamp := stamp_of(path)) and stamp.get("true"):
            path.unlink()
    if empty:
        report("message", text=f"Nobody fixated on {listed(empty)}: these maps are all zeros.")
    if ends_s:
        text = f"The trials of {counted(len(ends_s), 'stimulus')} differ in length. Each viewer "
        text += f"counts alike; `--to-s {median(ends_s):.3g}` would give them a common window."
        report("message", text=text)
    if study.analysis.showings == "first" and (repeats := repeated_trials(study)):
        text = f"Left out: {counted(repeats, 'later showing')} of a stimulus to the same person. "
        report("message", text=f"{text}`salscope set STUDY --showings all` counts them.")
    _label(Path(out), any(each.simulated for each in scenes), "These maps show simulated viewers.")
    return len(scenes)


def save_true_maps(
    folder: Path, scene: Scene, width_px: int, selection: Selection = EVERYONE, stem: str = ""
) -> bool:
    """Returns whether anybody fixated."""
    time_s = (
        selection.times_among(map_times_s(scene.medium), scene) if scene.is_moving else np.zeros(1)
    )
    path = folder / map_file_name(stem or scene.name, scene.is_moving)
    maps = selection.maps_at(scene, time_s, width_px)
    return save_maps(path, time_s, maps, true=True, simulated=scene.simulated)


def write_predictions(
    model: Place,
    *inputs: Place,
    out: Place,
    viewing: Viewing | Callable[[Medium], Viewing] = Viewing.for_medium,
    projection: Projection | None = None,
    fit: Fit | None = None,
) -> int:
    """Predict for images and videos, and folders of them. Returns how many maps were written.

    `viewing` is for all of them, or gives each its own. A model that simulates viewers also writes
    `<stimulus>.scanpaths.csv`.
    """
    from ...model.predictors.catalog import load_model  # true maps do without it

    # Each input stands alone, so a photo is in no doubt for lying among panoramas.
    media = find_media(map(Path, inputs), projection, fit, beside=["photo"])
    viewing_of = viewing if callable(viewing) else lambda _: viewing
    loaded, stale = load_model(model), []
    with staged(Path(out), replace=True) as folder, TemporaryDirectory() as scratch:
        media = [fitted(m, fit, Path(scratch)) if isinstance(m, Panorama) else m for m in media]
        for medium in track(media, "Checking stimuli"):
            medium.check()
        for medium in track(media, "Predicting"):
            prediction = loaded.predictor.predict(medium, viewing_of(medium))
            facts = {"trained_on": loaded.has_seen(medium), "simulated": loaded.simulated}
            save_prediction(folder, medium, prediction, map_times_s(medium), **facts)
            if not prediction.traces:  # another model's would pass for this one's
                stale += _own_scanpaths(Path(out), medium.name)
    for path in stale:
        path.unlink(missing_ok=True)
    _label(Path(out), loaded.simulated, f"{loaded.name} learned from simulated viewers.")
    return len(media)


def save_prediction(
    folder: Path, medium: Medium, prediction: Prediction, time_s: Array, **facts: object
) -> None:
    """Its maps, blended to these times. Each step's own frame gets that step's map whole."""
    if prediction.traces:
        from ...model.sheets.writing import write_rows
        from .table.writing import trace_rows

        rows = (trace_rows(t, medium.name, simulated=True, **_extras(t)) for t in prediction.traces)
        write_rows(paths := folder / f"{medium.name}.scanpaths.csv", rows)
        facts["scanpaths_sha256"] = _digest(paths)
    steps_s = step_times_s(medium)
    own_s = steps_s if len(time_s) == len(steps_s) else medium.time_s[medium.frames_at(steps_s)]
    maps = blended_at(prediction.maps, own_s, time_s)
    save_maps(folder / map_file_name(medium.name, medium.is_moving), time_s, maps, **facts)


def _extras(trace: Trace) -> dict[str, object]:
    """Columns for what `read_scanpaths` would not assume."""
    extras: dict[str, object] = {} if trace.lasting_s is None else {"duration_s": trace.lasting_s}
    is_usual = trace.is_gaze != trace.surface.surrounds
    return extras if is_usual else extras | {"signal": "eye" if trace.is_gaze else "head"}


def load_prediction(folder: Path, medium: Medium, most_viewers: int) -> Prediction:
    """What `save_prediction` wrote."""
    traces: list[Trace] = []
    if (path := folder / f"{medium.name}.scanpaths.csv").exists():
        from ...model.predictors.scanpath_files import read_scanpaths

        traces = read_scanpaths(path, medium.surface)[:most_viewers]
    path = folder / map_file_name(medium.name, medium.is_moving)
    if medium.is_moving:
        return Prediction(list(read_video_maps(path, step_times_s(medium), medium.duration_s)))
    return Prediction([np.load(path)], traces)


def _own_scanpaths(folder: Path, stimulus: str) -> list[Path]:
    """The file of an earlier prediction, if it is still as SalScope wrote it."""
    path, stamp = folder / f"{stimulus}.scanpaths.csv", stamp_of(folder / f"{stimulus}.npy") or {}
    return [path] if path.is_file() and stamp.get("scanpaths_sha256") == _digest(path) else []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _label(out: Path, is_simulated: bool, text: str) -> None:
    """A label lies beside the maps, until all of them are known to stem from people."""
    label = out / SIMULATED
    if is_simulated:
        report("message", text=text)
        if not label.exists():
            label.write_text(SIMULATED_TEXT, "utf-8")
    elif label.is_file() and label.read_text("utf-8", "replace") == SIMULATED_TEXT:
        stamps = (stamp_of(path) for path in out.glob("*.np[yz]"))
        if all(stamp and not stamp.get("simulated") for stamp in stamps):
            label.unlink()
