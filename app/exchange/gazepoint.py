"""Gazepoint Analysis: `<user>_all_gaze.csv`, or `<user>_fixations.csv` where that is all there is.

Positions are shares of the screen, on which a stimulus is taken to be centred and fitted.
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
from .dataset import ImportedTrial, Request, require_one_folder_each
from .screen_gaze import fixation_trace

FIXATION_COLUMNS = ("fpogx", "fpogy", "fpogs", "fpogd", "fpogid", "fpogv")
HEADER = Header(
    ("media_name", "time", *FIXATION_COLUMNS),
    ("media_id", "bpogx", "bpogy", "bpogv"),
    lambda heading: plain_name(heading.partition("(")[0]),  # TIME(2024/01/31 10:00:00.000)
)
ENDING = re.compile(r"[_ ](all_gaze|fixations)$", re.IGNORECASE)
STOCK_NAME = re.compile(r"User ?\d+", re.IGNORECASE)


def read(request: Request) -> Iterator[ImportedTrial]:
    files = request.files("_all_gaze.csv", "_fixations.csv")
    require_one_folder_each(files, _user)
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
        yield from _trials(request, _user(file), table, screen)


def _trials(request: Request, user: str, table: Block, screen: Screen) -> Iterator[ImportedTrial]:
    """One for each medium. If they never share a time, the clock ran on from the first."""
    names, numbers = table.file_names("media_name"), table.texts("media_id")
    table.refuse(names == "", "media_name", "is empty")
    media = dict.fromkeys(zip(names, numbers, strict=True))
    changes = int(np.sum((names[1:] != names[:-1]) | (numbers[1:] != numbers[:-1])))
    for place, (name, number) in enumerate(media):
        rows = table.rows((names == name) & (numbers == number))
        medium = request.stimuli.medium(name, "flat")
        yield ImportedTrial(
            name,
            _traces(user, rows, screen, medium.size_px if medium else (1, 1)),
            rows.origin(),
            projection="flat",
            is_on_running_clock=place > 0 and changes < len(media),
            has_stock_id=bool(STOCK_NAME.fullmatch(user)),
        )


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
    onset_s, lasting_s = rows.numbers("fpogs")[last], rows.numbers("fpogd")[last]
    traces = [fixation_trace(user, onset_s, points("fpog")[last], lasting_s)]
    if has_samples and {"bpogx", "bpogy", "bpogv"} <= rows.columns.keys():
        traces.insert(0, Trace(user, time_s, points("bpog"), "eye"))
    return traces
