"""The plain table's files and columns."""

from collections.abc import Sequence

from ....capture.stimuli.kinds import Kind
from ....capture.trace import Signal
from ....model.sheets.files import plain_name

STEMS: dict[Signal, str] = {"head": "samples", "eye": "eye_samples"}
COLUMNS: dict[Kind, tuple[str, ...]] = {
    "panorama": ("participant", "stimulus", "time_s", "lon_deg", "lat_deg"),
    "clip": ("participant", "stimulus", "time_s", "x_px", "y_px"),
}
POSE_COLUMNS = ("quat_x", "quat_y", "quat_z", "quat_w", "pos_x_m", "pos_y_m", "pos_z_m")
DURATION = "duration_s"  # on a clip, a row that has one is a fixation
# Optional columns, each with the values that it may hold, the default first.
CHOICES = {
    "status": ("complete", "interrupted"),
    "simulated": ("false", "true"),
    "signal": ("head", "eye"),
}


def kinds_in(header: Sequence[str]) -> list[Kind]:
    """The kinds of stimuli whose columns a row names."""
    names = set(map(plain_name, header))
    return [kind for kind, columns in COLUMNS.items() if names.issuperset(columns)]
