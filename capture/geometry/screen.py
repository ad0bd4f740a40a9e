"""A flat clip on a screen: its pixels, the screen's fractions, and visual angle."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class Screen:
    """It shows a clip centred and as large as fits, to a viewer in front of its centre."""

    width_cm: float
    height_cm: float
    distance_cm: float

    def to_degrees(self, points_px: Array, size_px: tuple[int, int]) -> Array:
        """The longitude and latitude in which the viewer sees these pixels of a clip."""
        right_cm, down_cm = ((points_px - np.divide(size_px, 2)) * self.cm_per_px(size_px)).T
        ahead_cm = self.distance_cm
        angles = np.arctan2(right_cm, ahead_cm), np.arctan2(-down_cm, np.hypot(right_cm, ahead_cm))
        return np.asarray(np.degrees(np.column_stack(angles)))

    def to_clip_px(self, fractions: Array, size_px: tuple[int, int]) -> Array:
        """From fractions of the screen, counted from its top left."""
        from_centre_cm = (fractions - 0.5) * (self.width_cm, self.height_cm)
        return np.asarray(from_centre_cm / self.cm_per_px(size_px) + np.divide(size_px, 2))

    def cm_per_px(self, size_px: tuple[int, int]) -> float:
        return min(self.width_cm / size_px[0], self.height_cm / size_px[1])
