"""What every device does: show a view, and say where the participant faces."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum
from queue import SimpleQueue
from typing import Literal, NamedTuple, Self

from ..arrays import Array
from ..playback.players import Player
from ..render.card import Card, Place
from ..stimuli.layout import Layout
from ..stimuli.medium import Medium
from ..surfaces.sphere import SPHERE
from ..surfaces.surface import Surface
from .poses import UPRIGHT, Quaternion

# Tracking results, by OpenVR's numbers for every device.
TRACKED, OUT_OF_RANGE, ROTATION_ONLY = 200, 201, 300

Phase = Literal[
    "dot",
    "picture",
    "message",
    "consent",
    "question",
    "check",
    "rest",
    "pause",
    "end",
    "calibration",
    "miscalibrated",
]

COMMANDS = "press pause resume skip redo recentre calibrate rate note stop".split()  # noqa: SIM905

CENTRE: Place = (0.5, 0.5)
FIVE_DOTS = (CENTRE, (0.85, 0.15), (0.85, 0.85), (0.15, 0.85), (0.15, 0.15))


class Fault(Enum):
    """What can go wrong while recording. Its name, in lower case, is the stored event's kind."""

    TRACKING_LOST = "Tracking is lost. Check that the base stations can see the headset."
    UNPLUGGED = "The headset is disconnected. Check its cable and link box."
    STANDBY = "The headset is in standby. Move it or put it on."
    DASHBOARD = "The dashboard or another program covers the picture. Close it."
    COVERED = "Another window covers the picture. Click the picture to bring it back."
    EYES_LOST = "The eye tracker sees no eyes. Check how the participant sits."
    ORIGIN_MOVED = "The tracking origin moved. Recentre if the dot is no longer ahead."
    NOT_SHOWN = "The VR runtime refuses our frames. Resume to try again, or restart the runtime."
    STALLED = "The picture froze for over a second. Close other programs."
    RUNTIME_QUIT = "The VR runtime quit. Start it again, then record to go on from here."


class Command(NamedTuple):
    """An operator's action, one of `COMMANDS`."""

    name: str
    text: str = ""

    @classmethod
    def parse(cls, line: str) -> "Command":
        """A word and its text. An empty line is a press."""
        name, _, text = line.partition(" ")
        return cls(name.lower() or "press", text)


class Fixation(NamedTuple):
    """As far as an eye tracker has followed it."""

    name: str
    onset_s: float
    place: Place
    lasting_s: float


class Look(NamedTuple):
    """One sample of gaze on a flat screen."""

    time_s: float  # on the frames' clock
    place: Place  # NaN while the eyes are not seen
    fixation: Fixation | None = None


class Aim(NamedTuple):
    """A calibration dot, and where each eye was seen to look."""

    dot: Place
    seen: Sequence[Place]


class Frame(NamedTuple):
    """What a device measured at the start of a frame, in its own tracking space."""

    time_s: float  # monotonic
    quaternion: Quaternion = UPRIGHT
    position_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    valid: bool = True
    tracking_result: int = TRACKED
    gaze: Quaternion | None = None
    pressed: bool = False  # the trigger went down since the last frame
    faults: frozenset[Fault] = frozenset()  # all that hold now
    looks: Sequence[Look] = ()  # on a flat screen, since the last frame
    dot: Place | None = None  # of a calibration under way
    aims: Sequence[Aim] | None = None  # of a calibration that has just ended
    delay_s: float = 0.0  # until the frame that was shown last lights up, if the device can say
    gaze_s: float | None = None  # when the gaze was measured, if not now
    is_worn: bool | None = None  # by a headset's proximity sensor, if it has one

    @property
    def lit_s(self) -> float:
        return self.time_s + self.delay_s

    @property
    def tracked(self) -> bool:
        return self.valid and self.tracking_result in (TRACKED, ROTATION_ONLY)


class View(NamedTuple):
    """What a frame should show."""

    screen: Phase | Literal["facing"]  # the dot, while a press would count
    turn_deg: float = 0.0  # added to a longitude in the room, gives the longitude on the screen
    time_s: float = 0.0  # in the stimulus
    card: Card | None = None
    mark: Place | None = None  # on the card: a pointer, or a dot to look at
    is_on_option: bool = False


@dataclass(frozen=True)
class Slide:
    """A stimulus that is ready to show."""

    name: str
    player: Player
    surface: Surface = SPHERE  # a plane has the screen that it shows on
    layout: Layout | None = None  # of the player's pictures on the sphere
    medium: Medium | None = None  # that they come from
    start_lon_deg: float = 0.0
    # For a simulated viewer who searches: where the target is at a time, or None if nowhere
    seeking: Callable[[float], Array | None] | None = None


def fitted_px(size_px: tuple[int, int], screen_px: tuple[int, int]) -> tuple[int, int]:
    """A picture's size on a flat screen."""
    scale = min(screen_px[0] / size_px[0], screen_px[1] / size_px[1])
    return max(1, round(scale * size_px[0])), max(1, round(scale * size_px[1]))


class Device(ABC):
    """Used as a context manager. Each frame is one `poll` and then one `show`."""

    model: str
    graphics_card = ""  # that draws
    period_s: float
    most_side_px: int  # of a picture
    screen_px: tuple[int, int] | None = None  # of a flat screen with an eye tracker
    calibrates = True  # at a flat screen. Otherwise its accuracy is only checked
    has_eye_tracker = False
    records_gaze = False
    real_time = True
    is_simulated = False

    def __enter__(self) -> Self:
        self._keys: list[Command] = []  # for a device that has a keyboard
        with ExitStack() as self._cleanup:
            self.open()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def take_commands(self, orders: SimpleQueue[str]) -> Iterator[Command]:
        """What was asked since the last frame, at the device's own keys or through `orders`."""
        while self._keys:
            yield self._keys.pop(0)
        while not orders.empty():
            yield Command.parse(orders.get())

    @abstractmethod
    def open(self) -> None:
        """Connect, and put whatever must be undone on `_cleanup`."""

    @abstractmethod
    def poll(self) -> Frame:
        """Wait for the next frame."""

    @abstractmethod
    def load(self, slide: Slide) -> None:
        """Ahead of its trial. From then on, the picture is the one that its player holds."""

    def load_more(self) -> bool:
        """Call it between frames until it returns False, which says that the slide can show."""
        return False

    @abstractmethod
    def show(self, view: View) -> None:
        """Draw the frame. If that fails, the next `poll` says so."""
