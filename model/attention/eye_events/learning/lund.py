"""The Lund 2013 recordings, with each sample labelled by two human coders."""

import csv
import gzip
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from .....capture.arrays import Array
from .....capture.geometry.screen import Screen
from ..events import EyeEvent

CODERS = ("coder_mn", "coder_ra")
EVENTS = {
    "fixation": EyeEvent.FIXATION,
    "saccade": EyeEvent.SACCADE,
    "pso": EyeEvent.SACCADE,
    "pursuit": EyeEvent.PURSUIT,
    "blink": EyeEvent.BLINK,
    "other": EyeEvent.LOST,
}


@dataclass(frozen=True, eq=False)
class Recording:
    person: str
    condition: str  # image, video or dots; simulated for those that are made up
    time_s: Array
    points_deg: Array
    labels: Array  # coders × samples, of EyeEvent

    @property
    def rate_hz(self) -> float:
        return float(1 / np.median(np.diff(self.time_s)))


def read_lund(folder: Path) -> list[Recording]:
    with (folder / "recordings.csv").open(encoding="utf-8", newline="") as file:
        setups = {row["recording"]: row for row in csv.DictReader(file)}
    with gzip.open(folder / "samples.csv.gz", "rt", encoding="utf-8", newline="") as file:
        groups = groupby(csv.DictReader(file), lambda row: row["recording"])
        return [_recording(setups[name], list(rows)) for name, rows in groups]


def folds_of(recordings: list[Recording], count: int) -> list[set[str]]:
    """People dealt out in order, those who saw pictures first."""
    on_images = {each.person for each in recordings if each.condition == "image"}
    people = sorted(on_images) + sorted({each.person for each in recordings} - on_images)
    return [set(people[fold::count]) for fold in range(count)]


def _recording(setup: dict[str, str], rows: list[dict[str, str]]) -> Recording:
    values = np.array(
        [[float(row[x] or "nan") for x in ("time_s", "x_px", "y_px")] for row in rows]
    )
    sizes = ("screen_width_m", "screen_height_m", "distance_m")
    screen = Screen(*(100 * float(setup[name]) for name in sizes))
    size_px = int(setup["screen_width_px"]), int(setup["screen_height_px"])
    labels = np.array([[EVENTS[row[coder]] for row in rows] for coder in CODERS], np.int8)
    person = setup["recording"].partition("_")[0]
    points_deg = screen.to_degrees(values[:, 1:], size_px)
    return Recording(person, setup["condition"], values[:, 0], points_deg, labels)
