"""What the columns of somebody else's table mean. Units and axes have no defaults."""

import json
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from ...capture.errors import SalScopeError, explained, listed
from ...capture.settings import Settings

# The fields that each way of giving a direction needs.
NEEDS = {
    "angles": ("horizontal_column", "vertical_column", "angle_unit", "horizontal", "vertical"),
    "quaternion": ("x_column", "y_column", "z_column", "w_column", "axes"),
    "vector": ("x_column", "y_column", "z_column", "axes"),
}


class Mapping(Settings):
    """A column is given by its heading or, in a file without a header, by its number from 1."""

    has_header: bool = Field(default=True, title="Header", description="A row names the columns.")
    participant_column: str | None = Field(
        default=None,
        title="Participant",
        description="Without one, the file's name is the participant.",
    )
    stimulus_column: str | None = Field(
        default=None, title="Stimulus", description="Holds the images' names."
    )
    trial_column: str | None = Field(
        default=None, title="Trial", description="Tells apart several showings of one image."
    )
    file_pattern: str | None = Field(
        default=None,
        title="File names",
        description="Takes names from a file's path, as in {participant}_{stimulus} or "
        "{participant}/*_{stimulus}.",
    )
    stimulus: str | None = Field(
        default=None, title="Image", description="The one image that all rows belong to."
    )
    ignored_stimuli: str | None = Field(
        default=None, title="Leave out", description="Stimuli to pass over, as in calibration*."
    )
    time_column: str = Field(title="Time", description="When each sample was taken.")
    time_unit: Literal["s", "ms", "us", "ns"] = Field(title="Time unit", description="Of the time.")
    running_clock: bool = Field(
        default=False,
        title="Running clock",
        description="Time runs on between trials. Each starts at its first sample. Without a "
        "trial column, a pause of over 5 s starts another.",
    )
    signal: Literal["head", "eye"] = Field(
        default="head", title="Signal", description="Head direction or eye gaze."
    )
    direction: Literal["angles", "quaternion", "vector"] = Field(
        default="angles", title="Direction as", description="How the table gives a direction."
    )
    horizontal_column: str | None = Field(
        default=None, title="Horizontal", description="Longitude, yaw, u or x."
    )
    vertical_column: str | None = Field(
        default=None, title="Vertical", description="Latitude, pitch, v or y."
    )
    angle_unit: Literal["degrees", "radians", "0 to 1", "pixels"] | None = Field(
        default=None,
        title="Unit",
        description="Of both. 0 to 1 spans the image's width and its height.",
    )
    width_px: int | None = Field(
        default=None, ge=2, le=100_000, title="Image width", description="That the pixels refer to."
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
        description="Which way the vertical value grows, from where.",
    )
    x_column: str | None = Field(default=None, title="x", description="The x component.")
    y_column: str | None = Field(default=None, title="y", description="The y component.")
    z_column: str | None = Field(default=None, title="z", description="The z component.")
    w_column: str | None = Field(default=None, title="w", description="The quaternion's real part.")
    axes: (
        Literal["right, up, ahead", "right, up, back", "ahead, right, up", "ahead, left, up"] | None
    ) = Field(
        default=None,
        title="x, y, z point",
        description="Unity: right, up, ahead. OpenXR and OpenVR: right, up, back. "
        "Unreal: ahead, right, up. ROS: ahead, left, up.",
    )
    turn_deg: float = Field(
        default=0.0,
        ge=-360,
        le=360,
        title="Turn",
        description="Added to every longitude, if the image was shown turned, in degrees.",
    )

    @model_validator(mode="after")
    def _check_complete(self) -> Self:
        needed = [*NEEDS[self.direction], *["width_px"] * (self.angle_unit == "pixels")]
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise SalScopeError(f"The mapping does not say: {listed(missing)}.")
        if not (self.stimulus_column or self.stimulus or "{stimulus}" in (self.file_pattern or "")):
            raise SalScopeError("The mapping does not say which image a row belongs to.")
        return self

    def columns(self) -> list[str]:
        """Of the direction, in order."""
        return [getattr(self, name) for name in NEEDS[self.direction] if name.endswith("_column")]

    def save(self, path: str | PathLike[str]) -> None:
        with explained(f"Cannot write {path}", OSError):
            text = self.model_dump_json(indent=2, exclude_defaults=True)
            Path(path).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        with explained(f"Cannot use the mapping {path}", OSError, ValueError, SalScopeError):
            values = json.loads(Path(path).read_bytes())
            if not isinstance(values, dict):
                raise ValueError("it holds no JSON object")
            if missing := [name for name in ("time_column", "time_unit") if name not in values]:
                raise SalScopeError(f"The mapping does not say: {listed(missing)}.")
            values |= {k: str(v) for k, v in values.items() if k.endswith("_column") and v}
            return cls(**values)
