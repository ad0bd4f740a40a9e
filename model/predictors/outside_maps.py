"""Checking a map that another model made, from a file or from code."""

from typing import Literal

import numpy as np

from ...capture.arrays import Array
from ...capture.settings import Settings
from ...capture.stimuli.medium import Medium
from ..attention.maps import fitted_to

ASPECT_TOLERANCE = 0.15

Scale = Literal["density", "log-density"]


class MapFacts(Settings):
    """What maps cannot say of themselves."""

    scale: Scale = "density"
    stretched: bool = False  # to a shape of the model's own, such as a square


def as_density(values: Array, stimulus: Medium, width_px: int, facts: MapFacts, hint: str) -> Array:
    """Levelled, at this width. A `ValueError` says what is wrong.

    `hint` tells how to state a fact, with {name}, {value} and {json} in it.
    """
    if values.ndim != 2 or not values.size:
        raise ValueError(f"it must be one plane of values, and its shape is {values.shape}")
    (height, width), (own_width, own_height) = values.shape, stimulus.size_px
    due = width * own_height / own_width
    if abs(height - due) > max(ASPECT_TOLERANCE * due, 1) and not facts.stretched:
        raise ValueError(
            f"it is {width} wide and {height} high, which is not the shape of {stimulus.name}, "
            f"{own_width}×{own_height}. Is it transposed? If the model stretches its input, "
            + hint.format(name="stretched", value=True, json="true")
        )
    if facts.scale == "log-density":
        with np.errstate(invalid="ignore"):
            values = np.exp(values.astype(float) - values.max())
    if not (np.isfinite(values).all() and values.min() >= 0):
        raise ValueError(
            "its values must be finite, and none negative. If they are a log density, do not "
            "shift them, but "
            + hint.format(name="scale", value='"log-density"', json='"log-density"')
        )
    return fitted_to(stimulus.surface, values / (values.max() or 1), width_px)
