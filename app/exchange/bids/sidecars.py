"""What the JSON files and `channels.tsv` of an export say."""

from typing import Any

from ....capture.surfaces.surface import SurfaceName
from ..axes import OUR_AXES

BIDS_VERSION = "1.11.0"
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
X = {
    "LongName": "Position across the flat stimulus",
    "Description": "In its own pixels, from its left edge.",
    "Units": "pixel",
}
Y = {
    "LongName": "Position down the flat stimulus",
    "Description": "In its own pixels, from its top edge.",
    "Units": "pixel",
}
AXES = {"sphere": (LONGITUDE, LATITUDE), "plane": (X, Y)}
SURFACE = "StimulusSurface"  # the key in events.json that says sphere or plane
COORDINATES = ("x_coordinate", "y_coordinate")
COORDINATE_SYSTEMS = {"sphere": "gaze-in-world", "plane": "custom"}
TIMESTAMP = {"Description": "On the clock of the events.", "Units": "s"}

CHANNEL_COLUMNS = ("name", "component", "type", "tracked_point", "units", "reference_frame")
# Where the head points: on the sphere, or on a flat picture that hangs in a headset.
FACING = {"sphere": ("head_lon_deg", "head_lat_deg"), "plane": ("head_x_px", "head_y_px")}
DIRECTION_CHANNELS = {
    surface: [
        ("latency", "n/a", "LATENCY", "n/a", "s", "n/a"),
        *((name, "n/a", "MISC", "head", AXES[surface][0]["Units"], FRAME) for name in names),
        *((f"head_quat_{axis}", f"quat_{axis}", "ORNT", "head", "n/a", FRAME) for axis in "xyzw"),
    ]
    for surface, names in FACING.items()
}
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
    "trial_type": {
        "Description": "viewing for a trial; fixation or head_fixation for one that came with the "
        "recording; else the kind of an event within a trial."
    },
    "stimulus": {"Description": "The stimulus's label; trials.csv gives its name."},
    "trial": {"Description": "The trial's number in trials.csv."},
    "status": {"Description": "Whether the trial ran to its end: complete or interrupted."},
    "lead": {"Description": "How long before its onset a trial's samples begin.", "Units": "s"},
}


def task(name: str) -> dict[str, Any]:
    return {"TaskName": name, "TaskDescription": "Looking at images and videos."}


def events(surface: SurfaceName, has_fixations: bool) -> dict[str, Any]:
    return EVENTS | dict(zip(COORDINATES, AXES[surface], strict=True)) if has_fixations else EVENTS


def answer_columns(label: str) -> tuple[str, str]:
    return f"answer_{label}", f"response_time_{label}"


def factors_and_answers(factors: dict[str, str], questions: dict[str, str]) -> dict[str, Any]:
    """The columns of events. Both map names to their labels."""
    described = {label: {"Description": f"The trial's {name}."} for name, label in factors.items()}
    for name, label in questions.items():
        answer, time = answer_columns(label)
        described[answer] = {"Description": f"The answer to {name}, about this trial."}
        described[time] = {"Description": f"How long the answer to {name} took.", "Units": "s"}
    return described


def motion(rate_hz: float, has_positions: bool, is_timed: bool) -> dict[str, Any]:
    position_count = len(POSITION_CHANNELS) if has_positions else 0
    pauses = "as recorded" if is_timed else "unknown, and given as about 1 s"
    return {
        "SamplingFrequency": rate_hz,
        "TrackingSystemName": "hmd",
        "MissingValues": "n/a",
        "TrackedPointsCount": 1,
        "MotionChannelCount": len(DIRECTION_CHANNELS["sphere"]) + position_count,
        "ORNTChannelCount": 4,
        "POSChannelCount": position_count,
        "LATENCYChannelCount": 1,
        "MISCChannelCount": 2,
        "Description": "There are samples only during trials, so take times from the latency "
        f"channel. The pauses between trials are {pauses}. A trial without positions has "
        "quaternions without roll, made from its directions.",
    }


def eye(surface: SurfaceName, rate_hz: float, start_s: float) -> dict[str, Any]:
    return {
        "SamplingFrequency": rate_hz,
        "StartTime": start_s,
        "Columns": ["timestamp", *COORDINATES],
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": COORDINATE_SYSTEMS[surface],
        "timestamp": TIMESTAMP,
        **dict(zip(COORDINATES, AXES[surface], strict=True)),
    }
