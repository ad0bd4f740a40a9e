"""Any other model, as a folder of its maps."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, explained
from ...capture.settings import Settings
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.picture import SUFFIXES
from ..attention.conventions import step_times_s
from ..attention.map_files import FAULTS, read_video_maps, stamp_of
from ..attention.maps import fitted_to
from .protocol import Prediction, Viewing

FACTS = "maps.json"
ASPECT_TOLERANCE = 0.15


class MapFacts(Settings):
    """What maps cannot say of themselves: the content of maps.json."""

    scale: Literal["density", "log-density"] = "density"
    stretched: bool = False  # to a shape of the model's own, such as a square


class MapFolder:
    """`<stimulus>.npy` or a gray image, and `.npz` for a video, at any size and any times."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        order = (*SUFFIXES, ".npy", ".npz")  # the most exact wins
        found = [path for path in folder.iterdir() if path.suffix.lower() in order]
        found.sort(key=lambda path: order.index(path.suffix.lower()))
        self._files = {path.stem.casefold(): path for path in found}
        if not self._files:
            raise SalScopeError(f"{folder} is neither a run folder nor a folder of maps.")
        path = folder / FACTS
        with explained(f"Cannot use {path}", OSError, ValueError, TypeError, SalScopeError):
            self._facts = MapFacts(**json.loads(path.read_bytes()) if path.is_file() else {})

    def stamped_with(self, fact: str) -> set[str]:
        """The stimuli, in lower case, whose maps SalScope predicted and marked so."""
        return {name for name, path in self._files.items() if (stamp_of(path) or {}).get(fact)}

    def predict(self, stimulus: Medium, viewing: Viewing) -> Prediction:
        if not (path := self._files.get(stimulus.name.casefold())):
            raise SalScopeError(f"{self._folder} has no map for {stimulus.name}.")
        maps = self._maps(path, stimulus, viewing.width_px)
        return Prediction(maps if stimulus.is_moving else list(maps))

    def _maps(self, path: Path, stimulus: Medium, width_px: int) -> Iterator[Array]:
        time_s = step_times_s(stimulus)
        with explained(f"Cannot use the map {path}", *FAULTS):
            if path.suffix.lower() == ".npz":
                for values in read_video_maps(path, time_s, stimulus.duration_s):
                    yield fitted_to(stimulus.surface, self._density(values, stimulus), width_px)
            else:
                density = self._density(_read(path), stimulus)
                yield from [fitted_to(stimulus.surface, density, width_px)] * len(time_s)

    def _density(self, values: Array, stimulus: Medium) -> Array:
        if values.ndim != 2:
            raise ValueError("it must be one plane of finite values, none negative")
        (height, width), (own_width, own_height) = values.shape, stimulus.size_px
        due = width * own_height / own_width
        if abs(height - due) > max(ASPECT_TOLERANCE * due, 1) and not self._facts.stretched:
            raise ValueError(
                f"it is {width} wide and {height} high, which is not the shape of {stimulus.name}, "
                f"{own_width}×{own_height}. Is it transposed? If the model stretches its input, "
                f'say so in {FACTS} beside it: {{"stretched": true}}'
            )
        if self._facts.scale == "log-density":
            values = np.exp(values.astype(float) - values.max())
        if not (np.isfinite(values).all() and values.min() >= 0):
            raise ValueError(
                "its values must be finite, and none negative. If they are a log density, do not "
                f'shift them, but say so in {FACTS} beside it: {{"scale": "log-density"}}'
            )
        return values


def _read(path: Path) -> Array:
    if path.suffix.lower() == ".npy":
        return np.asarray(np.load(path), np.float32).squeeze()
    with Image.open(path) as image:
        if (
            image.mode in ("P", "RGB", "RGBA")
            and np.ptp(np.asarray(image.convert("RGB")), 2).mean() > 2
        ):
            raise ValueError("it is in colour, and only a gray image can be read as a density")
        return np.asarray(image.convert("F"))
