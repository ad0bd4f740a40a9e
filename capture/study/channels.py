"""How samples are stored: in chunks, each the bytes of an array of its channel's type."""

import numpy as np

POINT = np.dtype([("time_s", "<f8"), ("point", "<f4", 2)])
FIXATION = np.dtype([("time_s", "<f8"), ("point", "<f4", 2), ("lasting_s", "<f8")])
POSE = np.dtype(
    [
        ("time_s", "<f8"),
        ("quaternion_xyzw", "<f4", 4),
        ("position_m", "<f4", 3),
        ("valid", "?"),
        ("tracking_result", "<u2"),
    ]
)
CHANNELS = {"head": POINT, "eye": POINT, "fixation": FIXATION, "pose": POSE}
