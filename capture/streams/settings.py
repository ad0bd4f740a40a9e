"""Which stream carries another tracker's gaze, and how to read it."""

from typing import Literal

from pydantic import Field

from ..settings import Settings


class GazeStream(Settings):
    gaze_stream: str | None = Field(
        None,
        title="Stream",
        description="The name of the tracker's LSL stream, unless it is the only one of type Gaze.",
    )
    gaze_x: str | None = Field(
        None,
        title="X channels",
        description="Labels, or numbers from 1, unless the stream marks them as ScreenX. "
        "Those of two eyes, such as 1,3, are averaged.",
    )
    gaze_y: str | None = Field(
        None, title="Y channels", description="Likewise, unless the stream marks them as ScreenY."
    )
    gaze_unit: Literal["pixels", "normalized"] | None = Field(
        None,
        title="Unit",
        description="The screen's pixels, or shares of its width and height, unless the stream "
        "says which.",
    )
    gaze_origin: Literal["top-left", "bottom-left", "centre"] = Field(
        "top-left",
        title="Origin",
        description="Of the stream's gaze on the screen. Y runs down from the top left, else up.",
    )
    least_confidence: float = Field(
        0.6,
        ge=0,
        le=1,
        title="Least confidence",
        description="Gaze counts as lost while the stream's Confidence channel is below this.",
    )
