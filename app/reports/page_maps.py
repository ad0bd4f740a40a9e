"""Maps as pictures inside a page. Regions and clusters are drawn over them as SVG."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from ...capture.arrays import Array
from ...capture.render.colours import with_heat
from ...capture.study.regions import Region
from ...model.attention.marks import Label, Line, Mark, region_marks, strokes
from ...model.attention.overlays import Overlay
from ...model.attention.scenes import Scene
from ...model.predictors.priors import PRIORS
from ...model.predictors.protocol import Prediction

MAP_WIDTH_PX = 640

Entry = dict[str, Any]  # what the template's `map` takes


class PredictedMaps:
    """Takes each prediction that an evaluation makes. A video's is the mean of its maps."""

    def __init__(self) -> None:
        self.by_stimulus: dict[str, dict[str, Entry]] = defaultdict(dict)

    def __call__(self, model: str, scene: Scene, prediction: Prediction) -> None:
        if model not in PRIORS:
            density = np.mean([*prediction.maps], axis=0)
            self.by_stimulus[scene.name][model] = map_entry(Overlay(scene), density)


def map_entry(
    overlay: Overlay, density: Array, regions: Sequence[Region] = (), marks: Sequence[Mark] = ()
) -> Entry:
    surface, peak, data = overlay.scene.surface, float(np.abs(density).max()), BytesIO()
    pixels = with_heat(
        overlay.pixels(MAP_WIDTH_PX), density / (peak or 1), signed=overlay.is_signed
    )
    Image.fromarray(pixels).save(data, "jpeg", quality=80)
    size_px = np.array(pixels.shape[1::-1])
    marks = [
        *marks,
        *(m for each in regions for m in region_marks(each, surface, overlay.middle_s)),
    ]
    return {
        "name": overlay.scene.name,
        "note": overlay.scene.category,
        "peak": peak,
        "image": embedded(data.getvalue(), "jpeg"),
        "size_px": size_px.tolist(),
        "lines": [
            (mark.colour, " ".join(f"{x:.1f},{y:.1f}" for x, y in (piece * size_px).tolist()))
            for mark in marks
            if isinstance(mark, Line)
            for piece in strokes(mark.points, surface)
        ],
        "labels": [
            (mark.colour, mark.text, *(place.clip(0.07, 0.93) * size_px).round().tolist())
            for mark in marks
            if isinstance(mark, Label)
            for place in [surface.to_places(mark.point)]
        ],
    }


def embedded(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"
