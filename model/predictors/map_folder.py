"""Any other model, as a folder of its maps."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, explained
from ...capture.stimuli.medium import Medium
from ...capture.stimuli.picture import SUFFIXES
from ...capture.trace import Trace
from ..attention.conventions import step_times_s
from ..attention.map_files import FAULTS, read_video_maps, stamp_of
from .outside_maps import MapFacts, as_density
from .protocol import Prediction, Viewing

FACTS = "maps.json"
HINT = "say so in " + FACTS + ' beside it: {{"{name}": {json}}}'
SCANPATHS = ".scanpaths.csv"


class MapFolder:
    """`<stimulus>.npy` or a gray image, and `.npz` for a video, at any size and any times.

    `<stimulus>.scanpaths.csv` beside it holds the viewers that the model simulated.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        order = (*SUFFIXES, ".npy", ".npz")  # the most exact wins
        found = [path for path in folder.iterdir() if path.suffix.lower() in order]
        found.sort(key=lambda path: order.index(path.suffix.lower()))
        self._files = {path.stem.casefold(): path for path in found}
        self._scanpaths = {
            path.name.casefold().removesuffix(SCANPATHS): path
            for path in folder.iterdir()
            if path.name.lower().endswith(SCANPATHS)
        }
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
        return Prediction(maps if stimulus.is_moving else list(maps), self._traces(stimulus))

    def _traces(self, stimulus: Medium) -> list[Trace]:
        if not (path := self._scanpaths.get(stimulus.name.casefold())):
            return []
        from .scanpath_files import read_scanpaths  # maps alone do without Arrow

        return read_scanpaths(path, stimulus.surface)

    def _maps(self, path: Path, stimulus: Medium, width_px: int) -> Iterator[Array]:
        time_s = step_times_s(stimulus)
        with explained(f"Cannot use the map {path}", *FAULTS):
            if path.suffix.lower() == ".npz":
                for values in read_video_maps(path, time_s, stimulus.duration_s):
                    yield as_density(values, stimulus, width_px, self._facts, HINT)
            else:
                density = as_density(_read(path), stimulus, width_px, self._facts, HINT)
                yield from [density] * len(time_s)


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
