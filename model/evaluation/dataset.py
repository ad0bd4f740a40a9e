"""A study as a torch dataset, for training a model of your own."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import cv2
import numpy as np
import torch
from torch.utils.data import Dataset

from ...capture.errors import SalScopeError, listed
from ...capture.parallel import spread
from ...capture.study.records import Split, Stimulus
from ...capture.study.store import Study
from ...capture.surfaces.surface import Size
from ...capture.trace import Signal
from ..attention.fixations import Fixations
from ..attention.scenes import Scene, require_scenes
from ..attention.selection import Selection
from .variants import fixations_of


@dataclass(frozen=True, eq=False)
class _Item:
    stimulus: Stimulus
    time_s: float
    sigma: float
    fixations: Fixations  # on all of the stimulus
    reach_s: float


class StudyDataset(Dataset[dict[str, Any]]):
    """An item for each still, and for every 1/3 s of a video at which somebody fixates.

    It reads the trials once and holds no open study, so it pickles, and any worker can use it.
    An item has `stimulus`, `kind`, `time_s` and these float32 tensors:

    - `image`: 3 × height × width, RGB from 0 to 1.
    - `map`: height × width, the true density per area, with a mean of 1.
    - `fixations`: height × width, each pixel's share of the fixation time.
    - `areas`: height × 1, the share of the surface that a pixel of each row covers.

    All items have the shape that most stimuli have, so that they batch. Others are stretched to it.
    """

    def __init__(
        self,
        study: Study | str | PathLike[str],
        split: Split | None = None,
        *,
        width_px: int = 256,
        signal: Signal | None = None,
        sigma_deg: float | None = None,
        sigma_px: float | None = None,
    ) -> None:
        if split not in (None, *get_args(Split)):
            raise SalScopeError(f"{split} is no split. Choose from {listed(get_args(Split))}.")
        at_sigma = Selection(sigma_deg=sigma_deg, sigma_px=sigma_px)
        folder = study.folder if isinstance(study, Study) else Path(study)
        with Study(folder.resolve(), read_only=True) as own:
            stimuli = {each.name: each for each in own.stimuli()}
            scenes = [
                at_sigma.of(s) for s in require_scenes(own, signal) if split in (None, s.split)
            ]
            if not scenes:
                raise SalScopeError(f"No stimulus of the {split} split has trials that count.")
            for scene in scenes:
                scene.surface.check_width(width_px)
            work = partial(fixations_of, variant="duration", width_px=width_px)
            found = spread(work, scenes, "Reading trials", Scene.in_memory)
            self._items = [
                _Item(stimuli[scene.name], time_s, scene.sigma, looks, scene.conventions.reach_s)
                for scene, looks in zip(scenes, found, strict=True)
                for time_s in _times_with_fixations_s(scene, looks)
            ]
        sizes = Counter(scene.surface.size_at(width_px) for scene in scenes)
        self.size_px: Size = sizes.most_common(1)[0][0]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> dict[str, Any]:
        item, (width_px, height_px) = self._items[index], self.size_px
        now, surface = item.fixations, item.fixations.surface
        if item.stimulus.is_moving:
            now = next(now.around(np.array([item.time_s]), item.reach_s))
        pixels = next(item.stimulus.medium.frames([item.time_s], self.size_px)).pixels
        density = cv2.resize(now.map(item.sigma, width_px), self.size_px)
        rows = surface.pixel_areas(2 * height_px if surface.surrounds else width_px)
        areas = np.resize(rows, (height_px, 1))
        areas = areas / (areas.sum() * width_px)
        arrays = {
            "image": pixels.transpose(2, 0, 1) / 255,
            "map": density / (density * areas).sum(),
            "fixations": now.shares(self.size_px),
            "areas": areas,
        }
        tensors = {name: torch.tensor(each, dtype=torch.float32) for name, each in arrays.items()}
        facts = {"stimulus": item.stimulus.name, "kind": item.stimulus.kind, "time_s": item.time_s}
        return facts | tensors


def _times_with_fixations_s(scene: Scene, looks: Fixations) -> list[float]:
    """As a video appears, nobody has yet seen it."""
    steps_s = scene.steps_s()[scene.is_moving :]
    moments = scene.moments(looks, steps_s)
    return [time_s for time_s, now in zip(steps_s.tolist(), moments, strict=True) if len(now)]
