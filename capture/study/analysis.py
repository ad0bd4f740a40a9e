"""How a study's traces become fixations and maps."""

from typing import Any, Literal, Self

from pydantic import Field

from ..settings import Settings

SIGMA_RANGE_DEG = (0.5, 60.0)


class Analysis(Settings):
    sigma_deg: float = Field(
        10.3,
        ge=SIGMA_RANGE_DEG[0],
        le=SIGMA_RANGE_DEG[1],
        title="Head σ",
        description="Width of each fixation's Gaussian in head maps, in degrees.",
    )
    threshold_deg_per_s: float = Field(
        18.0,
        gt=0,
        le=1000,
        title="Head threshold",
        description="The head fixates under this speed, in degrees per second.",
    )
    eye_sigma_deg: float = Field(
        2.0,
        ge=SIGMA_RANGE_DEG[0],
        le=SIGMA_RANGE_DEG[1],
        title="Eye σ",
        description="Width of each fixation's Gaussian in eye maps, in degrees.",
    )
    flat_sigma_deg: float | None = Field(
        None,
        ge=0.1,
        le=15,
        title="Flat σ",
        description="Width of each fixation's Gaussian on flat pictures, in degrees. Without it: "
        "1° on photos, and 5% of the diagonal on clips.",
    )
    eye_method: Literal["adaptive", "i-vt"] = Field(
        "adaptive",
        title="Eye events",
        description="adaptive suits itself to each trial's rate and noise. i-vt is a fixed speed "
        "threshold.",
    )
    eye_threshold_deg_per_s: float = Field(
        100.0,
        gt=0,
        le=1000,
        title="Eye threshold",
        description="For i-vt on the sphere: the eye fixates under this speed in the world, "
        "in degrees per second.",
    )
    screen_threshold_deg_per_s: float = Field(
        30.0,
        gt=0,
        le=1000,
        title="Flat threshold",
        description="For i-vt on flat pictures: the eye fixates under this speed, "
        "in degrees per second.",
    )
    showings: Literal["first", "later", "all"] = Field(
        "first",
        title="Showings",
        description="Which trials count where someone saw a stimulus to its end more than once.",
    )
    mix_simulated: bool = Field(
        False,
        title="Mix in simulated viewers",
        description="Keep simulated viewers in maps and scores once the study has real ones.",
    )

    def changed(self, **values: Any) -> Self:
        """Whoever sets a threshold for the eyes means I-VT, unless they name a method too."""
        if values.keys() & {"eye_threshold_deg_per_s", "screen_threshold_deg_per_s"}:
            values.setdefault("eye_method", "i-vt")
        return super().changed(**values)
