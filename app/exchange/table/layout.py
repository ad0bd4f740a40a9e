"""The plain table's files and columns."""

from collections.abc import Sequence

from ....capture.stimuli.finding import Projection
from ....capture.surfaces.plane import Plane
from ....capture.surfaces.sphere import Sphere
from ....capture.trace import Signal
from ....model.sheets.files import plain_name

STEMS: dict[Signal, str] = {"head": "samples", "eye": "eye_samples"}
LEADING = ("participant", "stimulus", "time_s")
POSITIONS: dict[Projection, tuple[str, str]] = {
    "equirectangular": Sphere.columns,
    "flat": Plane.columns,
}
POSE_COLUMNS = ("quat_x", "quat_y", "quat_z", "quat_w", "pos_x_m", "pos_y_m", "pos_z_m")
DURATION = "duration_s"  # a row that has one is a fixation
GROUP = "group"  # becomes that field of the participant
# Optional columns, each with the values that it may hold, the default first.
CHOICES = {
    "status": ("complete", "interrupted"),
    "simulated": ("false", "true"),
    "signal": ("head", "eye"),
}


def projections_in(header: Sequence[str]) -> list[Projection]:
    """Those whose columns a row names."""
    names = set(map(plain_name, header))
    return [each for each, pair in POSITIONS.items() if names.issuperset((*LEADING, *pair))]
