"""Gazepoint Analysis: `<user>_all_gaze.csv`, or `<user>_fixations.csv` where that is all there is.

Positions are shares of the screen, on which each clip is taken to be centred and as large as fits.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...capture.arrays import Array
from ...capture.geometry.screen import Screen
from ...capture.reporting import report, track
from ...capture.trace import Trace
from ...model.sheets.files import Header, plain_name
from ...model.sheets.reading import Block, read_table
from .dataset import ImportedTrial, Request
from .screen_gaze import clip_named, fixation_trace

FIXATION_COLUMNS = ("fpogx", "fpogy", "fpogs", "fpogd", "fpogid", "fpogv")
HEADER = Header(
    ("media_name", "time", *FIXATION_COLUMNS),
    ("media_id", "bpogx", "bpogy", "bpogv"),
    lambda heading: plain_name(heading.partition("(")[0]),  # TIME(2024/01/31 10:00:00.000)
)
ENDING = re.compile(r"[_ ](all_gaze|fixations)$", re.IGNORECASE)
LATEST_FIRST_SAMPLE_S = 1.0  # after that, the clock ran on from the media before


def read(request: Request) -> Iterator[ImportedTrial]:
    files = request.files("_all_gaze.csv", "_fixations.csv")
    with_samples = {(f.parent, _user(f)) for f in files if f.stem.lower().endswith("all_gaze")}
    screen = Screen(*request.screen_px, 1) if request.screen_px else request.screen
    if not request.screen_px:
        shape = f"{9 * screen.width_cm / screen.height_cm:.3g}:9"
        report("message", text=f"The screen is taken to be {shape}, as in the study's protocol.")
    for file in track(files, "Reading files"):
        if file.stem.lower().endswith("fixations") and (file.parent, _user(file)) in with_samples:
            continue
        table = read_table(file, HEADER)
        table = table.rows(np.argsort(table.numbers("time", complete=True), kind="stable"))
        names, numbers = table.texts("media_name"), table.texts("media_id")
        table.refuse(names == "", "media_name", "is empty")
        for name, number in dict.fromkeys(zip(names, numbers, strict=True)):
            rows = table.rows((names == name) & (numbers == number))
            size_px = clip.size_px if (clip := clip_named(request, name)) else (1, 1)
            traces = _traces(_user(file), rows, screen, size_px)
            yield ImportedTrial(name, traces, rows.origin())


def _user(file: Path) -> str:
    return ENDING.sub("", file.name.removesuffix(".gz").rpartition(".")[0]) or file.stem


def _traces(user: str, rows: Block, screen: Screen, size_px: tuple[int, int]) -> list[Trace]:
    def points(prefix: str) -> Array:
        """Invalid rows repeat stale values."""
        is_valid = rows.numbers(f"{prefix}v")[:, None] == 1
        shares = np.where(is_valid, rows.vectors(f"{prefix}x", f"{prefix}y"), np.nan)
        return screen.to_clip_px(shares, size_px)

    time_s, ids = rows.numbers("time"), rows.numbers("fpogid")
    valid = np.flatnonzero(rows.numbers("fpogv") == 1)
    last = valid[np.diff(ids[valid], append=np.inf) != 0]  # a fixation's last row has it whole
    has_samples = len(last) < len(rows)
    zero_s = time_s[0] if has_samples and time_s[0] > LATEST_FIRST_SAMPLE_S else 0
    onset_s, lasting_s = rows.numbers("fpogs")[last] - zero_s, rows.numbers("fpogd")[last]
    traces = [fixation_trace(user, onset_s, points("fpog")[last], lasting_s)]
    if has_samples and {"bpogx", "bpogy", "bpogv"} <= rows.columns.keys():
        traces.insert(0, Trace(user, time_s - zero_s, points("bpog"), "eye"))
    return traces
