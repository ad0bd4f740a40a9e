"""Running the self-test, or its directions alone. Someone has to wear the headset."""

import random
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from ...capture.devices.choice import GAZE_NEEDS, make_device
from ...capture.errors import SalScopeError
from ...capture.playback.speaker import Speaker
from ...capture.reporting import listening, report
from ...capture.session.recorder import record
from ...capture.study.protocol import Protocol
from ...capture.study.store import Study
from ..checks import Check
from . import verdicts
from .course import DIRECTIONS, EARS, scratch_study

TESTER = "Tester"


def check_directions(device: str, orders: SimpleQueue[str] | None = None) -> Iterator[Check]:
    """The direction test. Someone has to wear the headset and follow what it says."""
    with (
        TemporaryDirectory() as folder,
        _prepared(Path(folder), Protocol(), video=False, ear=None) as study,
    ):
        _Guide(orders).lead(study, device)
        checks = list(verdicts.directions(study))
    yield from checks


def check_headset(
    device: str = "openvr", orders: SimpleQueue[str] | None = None
) -> Iterator[Check]:
    """The self-test: directions, frame timing, the button, gaze accuracy, video and sound.

    Someone has to wear the headset for a minute. Nothing of them is kept.
    """
    try:
        with make_device(device, Protocol()) as headset:
            found = f"{headset.model} through {device}, drawn by {headset.graphics_card}."
    except SalScopeError as error:
        yield Check("Headset", False, str(error))
        return
    yield Check("Headset", True, found)
    ear: str | None = random.choice(EARS)
    try:
        with Speaker():
            pass
    except SalScopeError as error:
        ear = None
        yield Check("Sound", False, str(error))
    protocol, guide = Protocol(eye_gaze=headset.has_eye_tracker), _Guide(orders)
    with (
        TemporaryDirectory() as folder,
        _prepared(Path(folder), protocol, video=True, ear=ear) as study,
    ):
        checks = []
        try:
            guide.lead(study, device)
        except SalScopeError as error:
            checks.append(Check("Recording", False, str(error)))
        checks += verdicts.directions(study)
        checks += [verdicts.frame_timing(study, headset.period_s), verdicts.button(guide.presses)]
        untested = Check(
            "Gaze accuracy", True, f"Not tested: {device} finds no eye tracker. {GAZE_NEEDS}"
        )
        checks += [verdicts.gaze(study) if protocol.eye_gaze else untested, verdicts.video(study)]
        checks += [verdicts.sound(study, ear)] if ear else []
        checks.append(verdicts.faults(study))
    yield from checks


def _prepared(folder: Path, protocol: Protocol, *, video: bool, ear: str | None) -> Study:
    report("message", text="Making the test's pictures. Put the headset on, and take a controller.")
    return scratch_study(folder, protocol, video=video, ear=ear)


class _Guide:
    """Stands in for the operator, and tells whoever watches what the wearer is asked to do."""

    def __init__(self, orders: SimpleQueue[str] | None) -> None:
        self._orders = orders or SimpleQueue()
        self._asked = self._screen = ""
        self.presses = 0

    def lead(self, study: Study, device: str) -> None:
        with listening(self._follow):
            record(study, TESTER, device, orders=self._orders)

    def _follow(self, event: str, status: dict[str, Any]) -> None:
        if event != "status":
            return
        screen, self.presses = status["screen"], status["presses"]
        if screen == "miscalibrated" != self._screen:
            self._orders.put("skip")  # the verdict is in
        self._screen, asked = screen, status["card"]["text"] if status["card"] else ""
        if screen == "picture" and status["stimulus"] in DIRECTIONS:
            _, asked = DIRECTIONS[status["stimulus"]]
        if asked and asked != self._asked:
            self._asked = asked
            report("message", text=" ".join(asked.split()))
