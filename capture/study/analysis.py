"""How a study's traces become fixations and maps."""

from typing import TYPE_CHECKING

from pydantic import Field

from ..settings import Settings

if TYPE_CHECKING:
    from ..trace import Signal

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
    eye_threshold_deg_per_s: float = Field(
        100.0,
        gt=0,
        le=1000,
        title="Eye threshold",
        description="The eye fixates under this speed in the world, in degrees per second.",
    )
    screen_threshold_deg_per_s: float = Field(
        30.0,
        gt=0,
        le=1000,
        title="Fixation threshold",
        description="On a flat clip the eye fixates under this speed, in degrees per second.",
    )
    mix_simulated: bool = Field(
        False,
        title="Mix in simulated viewers",
        description="Keep simulated viewers in maps and scores once the study has real ones.",
    )

    def sigma_deg_for(self, signal: "Signal") -> float:
        return self.eye_sigma_deg if signal == "eye" else self.sigma_deg
