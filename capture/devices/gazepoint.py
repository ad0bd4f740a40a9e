"""A Gazepoint eye tracker under a full-screen window."""

from collections.abc import Sequence
from math import isnan

from ..errors import SalScopeError
from .base import Aim, Command, Fixation, Look
from .monitor import MonitorDevice
from .open_gaze import PATIENCE_S, Clock, Connection, Message

WANTED = ("COUNTER", "TIME", "POG_BEST", "POG_FIX")
MOST_DOTS = 16


class GazepointDevice(MonitorDevice):
    """The tracker runs its own calibration, in a window of its own on top of ours."""

    model = "Gazepoint eye tracker"
    hint = "C calibrates again; Esc stops."

    def __init__(self, address: str) -> None:
        self._address, self._clock = address, Clock()
        self._heard_s: float | None = None  # until it is first asked for anything

    def open(self) -> None:
        self._tracker = tracker = Connection(self._address)
        self._cleanup.callback(tracker.close)
        tracker.enable(*(f"ENABLE_SEND_{name}" for name in WANTED))
        self._cleanup.callback(tracker.send, "SET", "ENABLE_SEND_DATA", 0)
        tracked = tracker.ask("SCREEN_SIZE")
        super().open()
        self._require_our_screen(tracked)
        self._cleanup.callback(self._put_calibration_away)

    def _require_our_screen(self, tracked: Message) -> None:
        """Gaze comes as shares of the screen that Gazepoint Control was told to track."""
        x, y, width, height = map(tracked.number, ("X", "Y", "WIDTH", "HEIGHT"))
        if isnan(x + y + width + height):
            doubt = (
                "The eye tracker does not say which screen it tracks. Check that it is this one."
            )
            self._keys.append(Command("note", doubt))
            return
        ours = self._window.screen().geometry()
        # Windows gives a program scaled sizes unless it asks for the real ones.
        is_as_large = (width, height) in (self.screen_px, (ours.width(), ours.height()))
        is_elsewhere = self._tracker.is_local and (x, y) != (ours.x(), ours.y())
        if is_elsewhere or not is_as_large:
            raise SalScopeError(
                f"Gazepoint Control tracks a screen of {width:g}×{height:g} pixels at "
                f"({x:g}, {y:g}), but stimuli show on the main screen, of "
                f"{self.screen_px[0]}×{self.screen_px[1]} at ({ours.x()}, {ours.y()}). Choose "
                "that one in Gazepoint Control, or make the tracked screen the main one."
            )

    def begin_calibration(self) -> None:
        self._heard_s = self._time_s
        self._tracker.send("SET", "CALIBRATE_RESET")
        self._tracker.send("SET", "CALIBRATE_SHOW", 1)
        self._tracker.send("SET", "CALIBRATE_START", 1)

    def end_calibration(self) -> None:
        self._put_calibration_away()
        self._tracker.send("SET", "ENABLE_SEND_DATA", 1)
        self.come_forward()

    def _put_calibration_away(self) -> None:
        if self.is_calibrating:
            if not self.has_calibrated:
                self._tracker.send("SET", "CALIBRATE_START", 0)
            self._tracker.send("SET", "CALIBRATE_SHOW", 0)

    def measure(self) -> tuple[Sequence[Look], Sequence[Aim] | None]:
        looks, aims = [], None
        for message in self._tracker.messages():
            name, self._heard_s = message.values.get("ID"), self._heard_s and message.arrival_s
            if message.tag == "REC" and not isnan(tracker_s := message.number("TIME")):
                self._clock.note(tracker_s, message.arrival_s)
                looks.append(look_of(message, self._clock.offset_s))
            elif name == "CALIB_START_PT":
                dot = message.number("CALX"), message.number("CALY")
                self.dot = None if isnan(sum(dot)) else dot
            elif name == "CALIB_RESULT" and self.is_calibrating:
                aims = aims_of(message)
                self._tracker.send("GET", "CALIBRATE_RESULT_SUMMARY")
            elif name == "CALIBRATE_RESULT_SUMMARY" and message.tag == "ACK":
                error_px, dots = message.number("AVE_ERROR"), message.number("VALID_POINTS")
                summary = f"The tracker's own summary: {error_px:g} px off, {dots:g} valid dots."
                self._keys.append(Command("note", summary))
        if self._heard_s and self._time_s - self._heard_s > PATIENCE_S:
            raise SalScopeError(
                "The eye tracker has gone silent. Finished trials are safe. "
                "Restart Gazepoint Control, then record to go on from here."
            )
        return looks, aims


def look_of(record: Message, offset_s: float) -> Look:
    centre, fixation = record.point("FPOGX", "FPOGY", "FPOGV"), None
    onset_s, lasting_s = record.number("FPOGS") + offset_s, record.number("FPOGD")
    if not isnan(sum(centre) + onset_s + lasting_s):
        fixation = Fixation(record.values["FPOGS"], onset_s, centre, lasting_s)
    return Look(record.number("TIME") + offset_s, record.point("BPOGX", "BPOGY", "BPOGV"), fixation)


def aims_of(result: Message) -> list[Aim]:
    """For each dot, where each eye was seen to look."""
    return [
        Aim(
            (result.number(f"CALX{n}"), result.number(f"CALY{n}")),
            [result.point(f"{eye}X{n}", f"{eye}Y{n}", f"{eye}V{n}") for eye in "LR"],
        )
        for n in range(1, MOST_DOTS + 1)
        if f"CALX{n}" in result.values
    ]
