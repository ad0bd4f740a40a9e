"""Any other model, as a folder of its maps."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.errors import SalScopeError, explained
from ...capture.stimuli.panorama import Panorama
from ...capture.stimuli.picture import SUFFIXES
from ..attention.maps import normalised
from .protocol import Prediction, Viewing


class MapFolder:
    """`<stimulus>.npy`, or a gray image, of any size: a density per solid angle."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        found = [path for path in folder.iterdir() if path.suffix.lower() in (".npy", *SUFFIXES)]
        found.sort(key=lambda path: path.suffix.lower() == ".npy")  # the exact kind wins
        self._files = {path.stem.casefold(): path for path in found}
        if not self._files:
            raise SalScopeError(f"{folder} is neither a run folder nor a folder of maps.")

    def predict(self, stimulus: Panorama, viewing: Viewing) -> Prediction:
        if not (path := self._files.get(stimulus.name.casefold())):
            raise SalScopeError(f"{self._folder} has no map for {stimulus.name}.")
        with explained(f"Cannot use the map {path}", OSError, ValueError, EOFError):
            density = _read(path)
            if density.ndim != 2 or not np.isfinite(density).all() or density.min() < 0:
                raise ValueError("it must be one plane of finite values, none negative")
        way = cv2.INTER_AREA if density.shape[1] > viewing.width_px else cv2.INTER_LINEAR
        size_px = (viewing.width_px, viewing.width_px // 2)
        return Prediction(normalised(cv2.resize(density, size_px, interpolation=way)))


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
