"""The direction test: does a real turn to the right show, and record, the picture's right?"""

from collections.abc import Iterator
from math import inf
from queue import SimpleQueue
from typing import NamedTuple

from ..devices.base import Device, Fault, Slide, View
from ..devices.poses import direction_deg
from ..errors import SalScopeError
from ..geometry.sphere import distance_deg
from ..playback.planes import Planes
from ..playback.players import Player
from ..render.signs import labelled_panorama
from ..reporting import DISCONNECTED, report

TOLERANCE_DEG = 15.0

# The words name movements of the body: in a mirrored set-up, these would miss the labels.
TARGETS = {
    (0.0, 0.0): "Face straight ahead, then press.",
    (90.0, 30.0): "Turn to your right and look up.\nFace 90° right, 30° up, then press.",
    (-60.0, -30.0): "Turn left past the start and look down.\nFace 60° left, 30° down, then press.",
}


class Reading(NamedTuple):
    target_deg: tuple[float, float]
    measured_deg: tuple[float, float]

    @property
    def passed(self) -> bool:
        return bool(distance_deg(self.target_deg, self.measured_deg) <= TOLERANCE_DEG)


def read_directions(device: Device, orders: SimpleQueue[str] | None = None) -> Iterator[Reading]:
    """Lead whoever wears the device to each target. Their first press says where ahead is."""
    orders = orders or SimpleQueue()
    with device:
        turn_deg, previous_deg = 0.0, (0.0, 0.0)
        for target_deg, words in TARGETS.items():
            pattern = Planes([labelled_panorama(words, previous_deg)])
            device.load(Slide("the test pattern", Player(pattern, inf)))
            while device.load_more():
                pass
            report("message", text=words.replace("\n", " "))
            measured_deg = _await_press(device, View("picture", turn_deg), orders)
            if target_deg == (0, 0):
                turn_deg, measured_deg = -measured_deg[0], (0.0, measured_deg[1])
            yield Reading(target_deg, measured_deg)
            previous_deg = target_deg


def _await_press(device: Device, view: View, orders: SimpleQueue[str]) -> tuple[float, float]:
    while True:
        frame = device.poll()
        for fault in frame.faults & {Fault.RUNTIME_QUIT, Fault.NOT_SHOWN}:
            raise SalScopeError(fault.value)
        device.show(view)
        names = {command.name for command in device.take_commands(orders)}
        if names & {"stop", DISCONNECTED}:
            raise SalScopeError("The direction test was stopped.")
        if (frame.pressed or "press" in names) and frame.tracked:
            return direction_deg(frame.quaternion, view.turn_deg)
