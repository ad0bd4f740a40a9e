"""How good an eye tracker's calibration is."""

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..devices.base import Aim
from ..geometry.screen import Screen
from ..geometry.sphere import distance_deg
from ..render.card import Place
from ..study.quality_rules import POOR_CALIBRATION_DEG


class Accuracy(NamedTuple):
    error_deg: float | None  # the mean angle between a dot and each eye's gaze at it
    is_poor: bool
    message: str

    @property
    def advice(self) -> str:
        if self.error_deg is None:
            return f"{self.message} Calibrate again."
        return f"{self.message} Calibrate again, or press to accept."


def accuracy_of(aims: Sequence[Aim], screen: Screen) -> Accuracy:
    errors_deg = [
        float(distance_deg(to_degrees([aim.dot], screen), to_degrees(seen, screen)).mean())
        for aim in aims
        if (seen := [place for place in aim.seen if not isnan(sum(place) + sum(aim.dot))])
    ]
    if not errors_deg:
        return Accuracy(None, True, "The calibration failed: no eyes were seen.")
    error_deg = round(float(np.mean(errors_deg)), 3)
    return Accuracy(
        error_deg,
        len(errors_deg) < len(aims) or error_deg > POOR_CALIBRATION_DEG,
        f"The calibration is off by {error_deg:.2f}° on average and by "
        f"{max(errors_deg):.2f}° at most, on {len(errors_deg)} of {len(aims)} dots.",
    )


def to_degrees(places: Sequence[Place], screen: Screen) -> Array:
    """The directions in which a viewer sees these places of the screen."""
    any_size = (1, 1)
    return screen.to_degrees(screen.to_clip_px(np.array(places), any_size), any_size)
