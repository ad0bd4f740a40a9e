"""How a study is run."""

from typing import TYPE_CHECKING

from pydantic import Field

from ..settings import Settings

if TYPE_CHECKING:
    from ..geometry.screen import Screen


class Protocol(Settings):
    seconds: float = Field(
        22.0, gt=0, le=3600, title="Viewing time", description="Seconds for which each still shows."
    )
    days: int = Field(
        1, ge=1, le=100, title="Days", description="Visits over which the stimuli are spread."
    )
    seed: int = Field(
        0, ge=0, lt=2**31, title="Seed", description="Fixes the orders and the train/test split."
    )
    tolerance_deg: float = Field(
        10.0,
        ge=1,
        le=90,
        title="Dot tolerance",
        description="A press counts while the head faces the dot within this angle, in degrees.",
    )
    random_start: bool = Field(
        False,
        title="Random start",
        description="Turn each image by a random longitude, instead of starting at its centre.",
    )
    rest_every: int = Field(
        0, ge=0, le=10_000, title="Rest every", description="Trials between rests; 0 for no rests."
    )
    comfort_rating: bool = Field(
        False,
        title="Comfort rating",
        description="Ask after each block how the participant feels, from 1 (unwell) to 5 (fine).",
    )
    sound: bool = Field(True, title="Sound", description="Play the sound of videos that have it.")
    eye_gaze: bool = Field(
        False,
        title="Eye gaze",
        description="Also record the eyes. Needs an OpenXR headset with an eye tracker.",
    )
    most_lost_s: float = Field(
        0.25,
        ge=0,
        le=60,
        title="Tracking allowance",
        description="A trial with more seconds of lost tracking is interrupted and shown again.",
    )
    display_width_px: int = Field(
        8192,
        ge=512,
        le=16384,
        title="Display width",
        description="Wider images are shown at this width, in pixels.",
    )
    screen_width_cm: float = Field(
        53.1,
        ge=1,
        le=5000,
        title="Screen width",
        description="Of the screen for flat stimuli, real or in the headset, in cm.",
    )
    screen_height_cm: float = Field(
        29.9,
        ge=1,
        le=5000,
        title="Screen height",
        description="Of the screen for flat stimuli, real or in the headset, in cm.",
    )
    screen_distance_cm: float = Field(
        65.0,
        ge=1,
        le=5000,
        title="Screen distance",
        description="From the eyes to that screen, in cm.",
    )
    lsl: bool = Field(
        False,
        title="Send over LSL",
        description="Send markers, head and gaze over Lab Streaming Layer, to line them up with "
        "EEG. Anyone on the lab's network can read them.",
    )
    lsl_wait_s: float = Field(
        60.0,
        ge=0,
        le=3600,
        title="Wait for LSL listener",
        description="With LSL, the longest wait for LabRecorder before a session, in seconds.",
    )

    @property
    def screen(self) -> "Screen":
        from ..geometry.screen import Screen  # it loads NumPy

        return Screen(self.screen_width_cm, self.screen_height_cm, self.screen_distance_cm)
