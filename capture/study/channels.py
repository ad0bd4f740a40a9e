"""How samples are stored: in chunks, each the bytes of an array of its channel's type."""

import numpy as np

from ..arrays import Array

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
# Each frame of a video that was shown: when it lit up, its number, and its own time in the video.
FRAME = np.dtype([("time_s", "<f8"), ("frame", "<u4"), ("video_s", "<f8")])
CHANNELS = {
    "head": POINT,
    "eye": POINT,
    "head_fixation": FIXATION,
    "fixation": FIXATION,
    "pose": POSE,
    "frames": FRAME,
}
LATE_S = 0.04  # a frame that lights up further from its time is late


def in_video_time(time_s: Array, frames: Array) -> Array:
    """Times of a trial as times of its video, which differ once frames were late."""
    lags_s, steps_s = frames["time_s"] - frames["video_s"], np.diff(frames["video_s"])
    rises = np.diff(frames["frame"].astype(int))
    # A frame that stays after its time holds the video's time still. The last one never ends.
    lasting_s = steps_s / rises.clip(1)
    is_held = np.diff(frames["time_s"]) - lasting_s > LATE_S
    if not ((np.abs(lags_s) > LATE_S).any() or is_held.any()):
        return time_s
    shown = (frames["time_s"].searchsorted(time_s, "right") - 1).clip(0)
    last_s = frames["video_s"] + np.append(lasting_s * (1 - 1e-3), np.inf)
    return np.asarray(np.minimum(time_s - lags_s[shown], last_s[shown]))
