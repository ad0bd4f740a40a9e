"""How the field maps and scores each kind of stimulus."""

from dataclasses import dataclass

import numpy as np

from ...capture.arrays import Array
from ...capture.stimuli.kinds import Kind
from ...capture.stimuli.medium import Medium
from ...capture.study.analysis import Analysis
from ...capture.surfaces.plane import Plane
from ...capture.surfaces.surface import Surface

STEPS_PER_S = 3  # on a video, models predict and scores are taken this often
VIDEO_SIGMA_SHARE = 0.05  # of a flat video's diagonal
PHOTO_SIGMA_DEG, PHOTO_SIGMA_SHARE = 1.0, 0.03  # of the width, where the screen is unknown


@dataclass(frozen=True)
class Conventions:
    width_px: int | None  # of a written map; None for the picture's own
    baselines: tuple[str, ...]  # gains are over the first of these priors that a study can have
    main_metric: str = "cc"
    reach_s: float = 0.0  # a video's map pools the fixations within this of its time
    maps_every_frame: bool = False  # and not every step


CONVENTIONS: dict[Kind, Conventions] = {
    "panorama": Conventions(1024, ("front-centre", "equator")),
    "photo": Conventions(None, ("mean-map", "centre")),
    "360-video": Conventions(128, ("front-centre", "equator"), reach_s=0.5),
    "clip": Conventions(128, ("centre",), "one_minus_chi2", maps_every_frame=True),
}
MOST_OWN_WIDTH_PX = 2048


def usual_sigma(analysis: Analysis, surface: Surface, is_moving: bool, is_gaze: bool) -> float:
    """In the surface's unit."""
    if not isinstance(surface, Plane):
        return analysis.eye_sigma_deg if is_gaze else analysis.sigma_deg
    if analysis.flat_sigma_deg:
        return surface.length_of(analysis.flat_sigma_deg)
    if is_moving:
        return VIDEO_SIGMA_SHARE * surface.diagonal_px
    if surface.screen:
        return surface.length_of(PHOTO_SIGMA_DEG)
    return PHOTO_SIGMA_SHARE * surface.size_px[0]


def usual_width_px(kind: Kind, own_width_px: int) -> int:
    return CONVENTIONS[kind].width_px or min(max(own_width_px, 8), MOST_OWN_WIDTH_PX)


def step_times_s(medium: Medium) -> Array:
    """When models predict, and are scored. A still has one step."""
    return np.arange(max(1, int(np.ceil(medium.duration_s * STEPS_PER_S - 0.01)))) / STEPS_PER_S


def map_times_s(medium: Medium) -> Array:
    """The times of written maps."""
    return medium.time_s if CONVENTIONS[medium.kind].maps_every_frame else step_times_s(medium)
