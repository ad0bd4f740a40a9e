"""What the columns of somebody else's table mean. Units and axes have no defaults."""

import json
import re
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ...capture.errors import SalScopeError, explained, listed
from ...capture.settings import Settings
from ...model.sheets.files import plain_name

# The fields that each way of giving a direction needs.
NEEDS = {
    "angles": ("horizontal_column", "vertical_column", "angle_unit", "horizontal", "vertical"),
    "quaternion": ("x_column", "y_column", "z_column", "w_column", "axes"),
    "vector": ("x_column", "y_column", "z_column", "axes"),
}
PICTURE_UNITS = ("0 to 1", "pixels")
IN_HEAD = re.compile(
    r"local|relative(?!_?to_?(world|scene))|in_?(head|hmd)|(head|hmd)_?(frame|space)"
)

TimeUnit = Literal["s", "ms", "us", "ticks", "ns"]
Axes = Literal[
    "right, up, ahead", "right, up, back", "ahead, right, up", "ahead, left, up", "left, up, ahead"
]


class Direction(Settings):
    """The columns that say where a head or an eye points.

    A column is given by its heading or, in a file without a header, by its number from 1.
    `Rotation#2` is the second number of cells such as `(0.1, 0.7, 0.0)`.
    """

    direction: Literal["angles", "quaternion", "vector"] = Field(
        default="angles", title="Direction as", description="How the table gives a direction."
    )
    horizontal_column: str | None = Field(
        default=None, title="Horizontal", description="Longitude, yaw, u or x."
    )
    vertical_column: str | None = Field(
        default=None, title="Vertical", description="Latitude, pitch, v or y."
    )
    roll_column: str | None = Field(
        default=None, title="Roll", description="Of the head, which turns gaze in its frame."
    )
    angle_unit: Literal["degrees", "radians", "0 to 1", "pixels"] | None = Field(
        default=None,
        title="Unit",
        description="Of both. 0 to 1 spans the image's width and its height.",
    )
    width_px: int | None = Field(
        default=None,
        ge=2,
        le=100_000,
        title="Width",
        description="That the pixels refer to, if not the image's own.",
    )
    height_px: int | None = Field(
        default=None,
        ge=2,
        le=100_000,
        title="Height",
        description="With the width: the screen, on which a flat picture was centred and fitted.",
    )
    horizontal: (
        Literal["right from centre", "left from centre", "right from edge", "left from edge"] | None
    ) = Field(
        default=None,
        title="Sideways axis",
        description="Which way the horizontal value grows, from where.",
    )
    vertical: (
        Literal["up from horizon", "down from horizon", "down from top", "up from bottom"] | None
    ) = Field(
        default=None,
        title="Upright axis",
        description="Which way the vertical value grows, from where. A flat picture's horizon is "
        "its middle.",
    )
    roll: Literal["to the left", "to the right"] | None = Field(
        default=None,
        title="Roll axis",
        description="To which shoulder the head tilts as roll grows. Unity: to the left.",
    )
    x_column: str | None = Field(default=None, title="x", description="The x component.")
    y_column: str | None = Field(default=None, title="y", description="The y component.")
    z_column: str | None = Field(default=None, title="z", description="The z component.")
    w_column: str | None = Field(default=None, title="w", description="The quaternion's real part.")
    axes: Axes | None = Field(
        default=None,
        title="x, y, z point",
        description="Unity: right, up, ahead. OpenXR and OpenVR: right, up, back. "
        "Unreal: ahead, right, up. ROS: ahead, left, up. SRanipal: left, up, ahead.",
    )
    frame: Literal["world", "head"] | None = Field(
        default=None,
        title="Gaze frame",
        description="Whether gaze counts from the stimulus's centre, or from where the head faces.",
    )
    valid_column: str | None = Field(
        default=None, title="Valid", description="A flag or a confidence. Other rows are lost."
    )
    valid_from: float = Field(
        default=1.0, title="Valid from", description="Its least valid value. True counts as 1."
    )

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        needed = [*NEEDS[self.direction], *["roll"] * bool(self.roll_column)]
        needed += ["width_px"] * bool(self.height_px)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise SalScopeError(f"The mapping does not say: {listed(missing)}.")
        return self

    @property
    def is_on_picture(self) -> bool:
        """Whether its values are places on a picture, and not angles."""
        return self.direction == "angles" and self.angle_unit in PICTURE_UNITS

    @property
    def is_in_head(self) -> bool:
        """Of gaze: as `frame` says, or else as its columns' names do."""
        if self.frame or self.is_on_picture:
            return self.frame == "head"
        return all(IN_HEAD.search(plain_name(name)) for name in self.columns())

    def columns(self) -> list[str]:
        """Of the direction, in order."""
        return [getattr(self, name) for name in NEEDS[self.direction] if name.endswith("_column")]


class Mapping(Direction):
    """Who looked at what, when, and where. Its own direction is that of its `signal`."""

    has_header: bool = Field(default=True, title="Header", description="A row names the columns.")
    participant_column: str | None = Field(
        default=None,
        title="Participant",
        description="Without one, the file's name is the participant.",
    )
    stimulus_column: str | None = Field(
        default=None,
        title="Stimulus",
        description="Holds the stimuli's names. Without one, the file's name or folder does.",
    )
    trial_column: str | None = Field(
        default=None, title="Trial", description="Tells apart several showings of one stimulus."
    )
    file_pattern: str | None = Field(
        default=None,
        title="File names",
        description="Takes names from a file's path, as in {participant}_{stimulus} or "
        "{participant}/*_{stimulus}.",
    )
    stimulus: str | None = Field(
        default=None, title="All rows show", description="The one stimulus that all rows belong to."
    )
    ignored_stimuli: str | None = Field(
        default=None, title="Leave out", description="Stimuli to pass over, as in calibration*."
    )
    time_column: str = Field(title="Time", description="When each sample was taken.")
    time_unit: TimeUnit = Field(title="Time unit", description="A tick is 100 ns, as in .NET.")
    duration_column: str | None = Field(
        default=None, title="Duration", description="Makes each row a fixation."
    )
    duration_unit: TimeUnit | None = Field(
        default=None, title="Duration unit", description="If it is not that of the time."
    )
    running_clock: bool = Field(
        default=False,
        title="Running clock",
        description="Time runs on between trials. Each starts at its first sample. Without a "
        "trial column, a pause of over 5 s starts another.",
    )
    signal: Literal["head", "eye"] = Field(
        default="head", title="Signal", description="On a flat picture, it is always the eye."
    )
    eyes: tuple[Direction, ...] = Field(
        default=(), max_length=2, title="Eyes", description="Gaze in the same rows."
    )
    on_stimulus_column: str | None = Field(
        default=None, title="On stimulus", description="Rows where it is false are lost."
    )
    turn_deg: float = Field(
        default=0.0,
        ge=-360,
        le=360,
        title="Turn",
        description="Added to every longitude, if the image was shown turned, in degrees.",
    )

    @model_validator(mode="after")
    def _check_frames(self) -> Self:
        if self.frame == "head" and self.signal == "head":
            raise SalScopeError("Only gaze can be in the head's frame. Say that it is: signal eye.")
        if len({each.is_in_head for each in self.gazes}) > 1:
            raise SalScopeError("Both eyes need the same frame.")
        if any(each.is_on_picture and each.is_in_head for each in self.gazes):
            raise SalScopeError("Gaze in the head's frame needs degrees, radians or a vector.")
        return self

    @property
    def states_head(self) -> bool:
        return self.signal == "head" and "signal" in self.model_fields_set

    @property
    def gazes(self) -> tuple[Direction, ...]:
        """Those whose mean is the gaze."""
        return (self, *self.eyes) if self.signal == "eye" else self.eyes

    def save(self, path: str | PathLike[str]) -> None:
        with explained(f"Cannot write {path}", OSError):
            values = self.model_dump(mode="json", exclude_defaults=True)
            values |= {"signal": "head"} if self.states_head else {}
            text = json.dumps(values, indent=2, ensure_ascii=False)
            Path(path).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with explained(f"Cannot use the mapping {path}", OSError, ValueError, SalScopeError):
            values = json.loads(Path(path).read_bytes(), object_hook=_with_columns_as_text)
            if not isinstance(values, dict):
                raise ValueError("it holds no JSON object")
            if missing := [name for name in ("time_column", "time_unit") if name not in values]:
                raise SalScopeError(f"The mapping does not say: {listed(missing)}.")
            return cls(**values)


def _with_columns_as_text(values: dict[str, Any]) -> dict[str, Any]:
    return values | {k: str(v) for k, v in values.items() if k.endswith("_column") and v}
