"""What differs between a headset and a screen: where the participant looks, and what is stored."""

from abc import ABC, abstractmethod
from math import acos, cos, degrees, inf, nan, radians
from typing import Any

from ..devices.base import Frame, Slide
from ..devices.poses import direction_deg
from ..geometry.screen import Screen
from ..render.card import Place
from .steps import Viewing
from .writer import Put

LONGEST_BLINK_S = 1.0
LONGEST_DELAY_S = 0.5  # of an eye tracker's samples
NOWHERE = (nan, nan)
Point = tuple[float, float]  # on a stimulus, in its surface's unit


class Apparatus(ABC):
    """The trial machine shows it every frame, and tells it when a trial begins and ends."""

    calibrates = False
    tracks_eyes = True
    can_turn = False  # the participant, who then aims at a card with their head
    card_screen: Screen  # that a card fills
    dwell_s = inf  # on the dot, which then counts as a press
    front_deg = 0.0  # where the dot is in the room
    warning = ""  # for the operator, about the running trial
    is_storing = False  # for a trial that has ended
    was_taken_off = False  # the headset, as is known since this frame

    def __init__(self, screen: Screen, put: Put) -> None:
        self.screen, self._put = screen, put
        self.frame = Frame(0.0, valid=False)

    def observe(self, frame: Frame, *, is_needed: bool) -> Frame:
        """Returns it as the machine should take it. Unless `is_needed`, nobody need look."""
        self.frame = frame
        return frame

    @property
    def is_tracking(self) -> bool:
        return self.frame.tracked

    def dot_error_deg(self) -> float:
        lon_deg, lat_deg = direction_deg(self.frame.quaternion, -self.front_deg)
        return degrees(acos(cos(radians(lon_deg)) * cos(radians(lat_deg))))

    def turn_deg(self, viewing: Viewing) -> float:
        """Added to a longitude in the room, it gives the longitude on the stimulus."""
        return viewing.start_lon_deg - self.front_deg

    def facing_deg(self) -> float:
        """The longitude in the room at which a card is hung."""
        return 0.0

    def check_place(self, dot: Place) -> Place:
        """Where a calibration dot lies on a card."""
        return dot

    @abstractmethod
    def pointer(self, card_lon_deg: float) -> Place | None:
        """Where on a card they point."""

    @abstractmethod
    def gaze(self, card_lon_deg: float) -> Place | None:
        """Where on a card their eyes are."""

    @abstractmethod
    def point(self) -> Point | None:
        """Where on the running stimulus they look: by the eyes, if those are tracked."""

    @abstractmethod
    def begin(self, viewing: Viewing, slide: Slide) -> dict[str, Any]:
        """This frame's `lit_s` is a trial's onset. Returns details for the trial."""

    @abstractmethod
    def store(self) -> None:
        """This frame belongs to the trial."""

    @abstractmethod
    def end(self) -> dict[str, Any]:
        """This frame's `lit_s` is the trial's end. Returns details for the trial."""

    @abstractmethod
    def flush(self) -> None:
        """Store what it has, without waiting for more."""

    @abstractmethod
    def status(self, turn_deg: float) -> dict[str, Any]:
        """For the operator's page. `head_point` and `eye_point` are on the running stimulus."""
