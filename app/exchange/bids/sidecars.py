"""What the JSON files and `channels.tsv` of an export say."""

from typing import Any

from ..axes import OUR_AXES

BIDS_VERSION = "1.11.0"
TASK = {
    "TaskName": "freeview",
    "TaskDescription": "Looking around 360° images.",
}
FRAME = "image"
LONGITUDE = {
    "LongName": "Longitude on the panorama",
    "Description": "From −180 to 180, growing to the right; 0 is the image's centre.",
    "Units": "deg",
}
LATITUDE = {
    "LongName": "Latitude on the panorama",
    "Description": "From −90 to 90, growing upwards; 0 is the horizon.",
    "Units": "deg",
}

CHANNEL_COLUMNS = ("name", "component", "type", "tracked_point", "units", "reference_frame")
DIRECTION_CHANNELS = [
    ("latency", "n/a", "LATENCY", "n/a", "s", "n/a"),
    ("head_lon_deg", "n/a", "MISC", "head", "deg", FRAME),
    ("head_lat_deg", "n/a", "MISC", "head", "deg", FRAME),
    *((f"head_quat_{axis}", f"quat_{axis}", "ORNT", "head", "n/a", FRAME) for axis in "xyzw"),
]
POSITION_CHANNELS = [(f"head_pos_{axis}", axis, "POS", "head", "m", FRAME) for axis in "xyz"]
CHANNELS = {
    "reference_frame": {
        "Levels": {
            FRAME: {
                "SpatialAxes": OUR_AXES,
                "RotationRule": "right-hand",
                "RotationOrder": "n/a",
                "Description": "x right, y up, z back. Without rotation, the head faces −z, which "
                "is the centre of the image that is being shown.",
            }
        }
    }
}
EVENTS = {
    "trial_type": {"Description": "viewing for a trial; else the kind of an event within one."},
    "stimulus": {"Description": "The image's label; trials.csv gives its name."},
    "trial": {"Description": "The trial's number in trials.csv."},
    "status": {"Description": "Whether the trial ran to its end: complete or interrupted."},
}


def motion(rate_hz: float, has_positions: bool, is_timed: bool) -> dict[str, Any]:
    pauses = "as recorded" if is_timed else "unknown, and given as about 1 s"
    return {
        **TASK,
        "SamplingFrequency": rate_hz,
        "TrackingSystemName": "hmd",
        "MissingValues": "n/a",
        "TrackedPointsCount": 1,
        "MotionChannelCount": len(DIRECTION_CHANNELS) + 3 * has_positions,
        "ORNTChannelCount": 4,
        "POSChannelCount": 3 * has_positions,
        "LATENCYChannelCount": 1,
        "MISCChannelCount": 2,
        "Description": "There are samples only during trials, so take times from the latency "
        f"channel. The pauses between trials are {pauses}. A trial without positions has "
        "quaternions without roll, made from its directions.",
    }


def eye(rate_hz: float, start_s: float) -> dict[str, Any]:
    return {
        **TASK,
        "SamplingFrequency": rate_hz,
        "StartTime": start_s,
        "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-in-world",
        "timestamp": {"Description": "On the clock of the latency channel.", "Units": "s"},
        "x_coordinate": LONGITUDE,
        "y_coordinate": LATITUDE,
    }
