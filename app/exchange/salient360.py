"""Salient360! (David, Gutiérrez, Coutrot, Perreira Da Silva and Le Callet): the head-only part."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.errors import SalScopeError
from ...capture.parallel import spread
from ...capture.reporting import track
from ...capture.trace import Trace
from ...model.attention.scenes import Scene
from ...model.sheets.files import Header
from ...model.sheets.reading import read_table
from .dataset import ImportedTrial, Request
from .export_contents import Export
from .traces import check_trace, trace_of

HEADER = Header(("idx", "longitude", "latitude", "start_timestamp"))
SCANPATH_FILE = re.compile(r"Hscanpath_(\d+)(\.\w+)+", re.IGNORECASE)
IMAGE_STEM = re.compile(r"P?(\d+)(_\d+x\d+)?", re.IGNORECASE)
ROWS_PER_VIEWER = 100
LONGEST_INTERVAL_S = 0.5  # a longer trial gets more rows
MAP_WIDTH_PX, MAP_SIGMA_DEG = 2048, 3.34

README = """\
- `H/Scanpaths/Hscanpath_<n>.txt`: head directions on the image `Stimuli/P<n>_<W>x<H>`. Each viewer
  has 100 evenly timed rows (more, beyond 50 s), and the next starts where `Idx` returns to 0.
  In these files, longitude and latitude run from 0 to 1 from the image's top left, and time is in
  ms. In `trials.csv`, `viewer3` is a file's third viewer.
- `H/SalMaps/Hsalmap_<n>_2048x1024_32b.bin`: little-endian float32 without a header, row by row from
  the top, summing to 1. These maps have σ = 3.34°, whatever the settings below say.
"""


def read(request: Request) -> Iterator[ImportedTrial]:
    files = request.files(".txt")
    numbered = {f: int(found[1]) for f in files if (found := SCANPATH_FILE.fullmatch(f.name))}
    if not numbered:
        raise SalScopeError(f"{request.sources[0]} has no head scanpaths, named Hscanpath_<n>.txt.")
    images = {} if request.is_ours else _numbered(request.stimuli.names)
    for file, number in track(numbered.items(), "Reading scanpaths"):
        yield from _trials(file, images.get(number, f"P{number}"), request.is_ours)


def _numbered(names: list[str]) -> dict[int, str]:
    return {int(found[1]): name for name in names if (found := IMAGE_STEM.fullmatch(name))}


def _trials(file: Path, stimulus: str, is_ours: bool) -> Iterator[ImportedTrial]:
    table = read_table(file, HEADER)
    index, time_ms = (table.numbers(name, complete=True) for name in ("idx", "start_timestamp"))
    shares = table.vectors("longitude", "latitude")
    for name, values in zip(("longitude", "latitude"), shares.T, strict=True):
        table.refuse(np.abs(values - 0.5) > 0.501, name, "is not from 0 to 1")
    is_astray = (np.diff(index, prepend=-1) <= 0) & (index != 0)
    table.refuse(is_astray, "idx", "is out of order, and only order tells the viewers apart")
    points_deg = (shares.clip(0, 1) - 0.5) * (360, -180)
    viewers = np.split(np.arange(len(table)), np.flatnonzero(index[1:] == 0) + 1)
    for number, rows in enumerate(viewers, 1):
        origin = table.origin(rows[0])
        trace = trace_of(f"viewer{number}", time_ms[rows] / 1000, points_deg[rows])
        if not is_ours:
            if len(rows) > 10 and trace.duration_s < 0.001 * len(rows):
                raise SalScopeError(f"{origin}: times must be in milliseconds, without separators.")
            check_trace(trace, origin)
        yield ImportedTrial(stimulus, [trace], origin)


def write(export: Export, folder: Path) -> None:
    names, scenes = list(export.counted), export.scenes()
    numbered = _numbered(names)  # images that have numbers keep them
    numbered = numbered if len(numbered) == len(names) else dict(enumerate(names, 1))
    for part in ("Scanpaths", "SalMaps"):
        (folder / "H" / part).mkdir(parents=True)

    def prepare(number: int) -> tuple[int, list[Trace], Scene]:
        trials, scene = export.counted[numbered[number]], scenes[numbered[number]].in_memory()
        sampled = {each.trial_id: each for each in scene.traces() if each.lasting_s is None}
        traces = [sampled.get(trial.id) or export.study.trace(trial) for trial in trials]
        viewers = count(1)
        for trial, trace in zip(trials, traces, strict=True):
            export.label(
                trial, f"viewer{next(viewers)}" if trace.tracked.any() else "", f"P{number}"
            )
        return number, traces, scene

    work, label = partial(_write_stimulus, folder / "H"), "Writing scanpaths and maps"
    list(spread(lambda task: work(*task), numbered, label, prepare))
    sizes = {name: f"{each.width_px}x{each.height_px}" for name, each in export.stimuli.items()}
    export.write_stimuli(folder, "Stimuli", {s: f"P{n}_{sizes[s]}" for n, s in numbered.items()})


def _write_stimulus(folder: Path, number: int, traces: Iterable[Trace], scene: Scene) -> None:
    text = ""
    for rows in map(_evenly_timed, traces):
        numbered = np.column_stack([np.arange(len(rows)), rows])
        text += "%d, %.6f, %.6f, %.3f\n" * len(rows) % tuple(numbered.ravel().tolist())
    if text:
        text = f"Idx, longitude, latitude, start timestamp\n{text}"
        (folder / "Scanpaths" / f"Hscanpath_{number}.txt").write_bytes(text.encode())
    shares = scene.map(MAP_WIDTH_PX, MAP_SIGMA_DEG).astype("<f4", copy=False)
    shares /= float(shares.sum()) or 1
    shares.tofile(folder / "SalMaps" / f"Hsalmap_{number}_2048x1024_32b.bin")


def _evenly_timed(trace: Trace) -> Array:
    """Longitude and latitude from 0 to 1, and time in ms. Lost tracking is bridged."""
    if not len(time_s := trace.time_s[trace.tracked]):
        return np.empty((0, 3))
    rows = max(ROWS_PER_VIEWER, int((time_s[-1] - time_s[0]) / LONGEST_INTERVAL_S))
    moments_s = np.linspace(time_s[0], time_s[-1], rows)
    return np.column_stack([trace.directions_deg(moments_s) / (360, -180) + 0.5, moments_s * 1000])
