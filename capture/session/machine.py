"""The trial state machine. It knows time only from the frames that it is given."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import acos, cos, degrees, inf, nan, radians
from typing import Any

from ..devices.base import Command, Fault, Frame, Phase, Scene
from ..devices.poses import direction_deg
from ..study.records import Event, Status, utc_now
from .plan import Step, Visit
from .writer import Begin, End, Record, Samples

LONGEST_FRAME_S = 1.0
LONGEST_BLINK_S = 1.0
ALARM_S = 4.0  # how long a passing fault stays on the operator's page
RATINGS = ("1", "2", "3", "4", "5")
NOWHERE = (nan, nan)


@dataclass
class _Trial:
    """Starts at the frame that follows the picture's first, which is when that one lights up."""

    step: Step
    onset_s: float
    time_s: float = 0.0
    dropped_frames: int = 0
    lost_s: float = 0.0
    gaze_seen_s: float = 0.0
    timed_out: bool = False  # the picture is gone, and the next frame says when


class Session:
    """Runs one visit. Everything that is to be stored goes to `put`."""

    def __init__(self, visit: Visit, put: Callable[[Record], None], *, eyes: bool = False) -> None:
        self._visit, self._protocol, self._put, self._eyes = visit, visit.protocol, put, eyes
        self.queue = deque(visit.remaining)
        self.phase: Phase = "dot" if self.queue else "end"
        self.loaded: Step | None = None
        self._size_px, self._seconds = (0, 0), visit.protocol.seconds
        self._previous: list[Step] = [step for step in visit.steps if step.done]
        self._trial: _Trial | None = None
        self._scene = Scene("dot")
        self._frame = Frame(0.0, valid=False)
        self.faults: frozenset[Fault] = frozenset()
        self._alarm, self._alarm_until_s = "", -inf
        self._front_deg = 0.0  # where the dot is in the room
        self._since_rest = 0
        self._operator_pressed = False
        self._resume_to: Phase = "dot"

    def load(self, step: Step, size_px: tuple[int, int], seconds: float | None = None) -> None:
        """Say that the device holds this step's picture, or its clip of so many seconds."""
        self._seconds = seconds or self._protocol.seconds
        self.loaded, self._size_px = step, size_px

    def advance(self, frame: Frame, period_s: float) -> Scene:
        """Take a frame's measurements, and say what it should show."""
        self._frame = frame
        if self.phase == "picture" and not self._trial and frame.tracked and not frame.faults:
            self._begin()
        stalled = self._trial is not None and self._sample(self._trial, period_s)
        self._watch(stalled)
        if self._trial:
            self._time(self._trial, period_s)
        elif self.phase == "picture":
            self.phase = "dot"
        pressed, self._operator_pressed = frame.pressed or self._operator_pressed, False
        facing = self.phase == "dot" and self._is_facing()
        if pressed and facing:
            self.phase = "picture"
        elif pressed and self.phase == "rest":
            self._log("rest_ended", "The rest ended.")
            self.phase = "dot"

        if self.phase == "picture" and not (self._trial and self._trial.timed_out):
            self._scene = Scene("picture", self._picture_turn_deg(self.queue[0]))
        else:
            screen = "dot" if self.phase == "picture" else self.phase
            self._scene = Scene("facing" if facing else screen, -self._front_deg)
        return self._scene

    def obey(self, command: Command) -> None:
        """Carry out an operator's command, if it makes sense now."""
        name, text = command
        if self.phase == "end":
            return
        if name == "press":
            self._operator_pressed = True
        elif name == "note" and text.strip():
            self._log("note", text)
        elif name == "stop":
            self.stop("stopped", "The operator stopped the recording.")
        elif name == "pause" and self.phase != "pause":
            self._log("paused", "The operator paused the recording.")
            self._pause("paused")
        elif name == "resume" and self.phase == "pause":
            self._log("resumed", "The recording resumed.")
            self.phase = self._resume_to
        elif name in ("rate", "skip") and self.phase == "rating":
            if name == "skip" or text in RATINGS:
                self._log("comfort", text if name == "rate" else "not rated")
                self.phase = "rest"
        elif name == "skip":
            self._skip()
        elif name == "redo":
            self._redo()
        elif name == "recentre" and self.phase != "picture" and self._frame.tracked:
            self._front_deg = direction_deg(self._frame.quaternion)[0]
            self._log("recentred", f"The dot is now at {self._front_deg:.1f}° in the room.")

    def stop(self, kind: str, message: str) -> None:
        self._log(kind, message)
        self._interrupt(kind)
        self.phase = "end"

    def status(self) -> dict[str, Any]:
        """What the operator's page shows."""
        frame, trial, steps = self._frame, self._trial, self._visit.steps
        step = self.queue[0] if self.queue else None
        turn_deg = self._scene.turn_deg
        lasting = " ".join(fault.value for fault in Fault if fault in self.faults)
        return {
            "screen": self._scene.screen,
            "day": self._visit.day,
            "done": len(steps) - len(self.queue),
            "total": len(steps),
            "stimulus": step and step.stimulus.name,
            "purpose": step and step.purpose,
            "showing": step and step.showings + (trial is None),
            "time_s": trial and trial.time_s,
            "left_s": self._seconds - (trial.time_s if trial else 0),
            "dropped_frames": trial.dropped_frames if trial else 0,
            "quaternion": frame.quaternion if frame.tracked else None,
            "turn_deg": turn_deg,
            "eye_deg": frame.gaze and direction_deg(frame.gaze, turn_deg),
            "alarm": lasting or (self._alarm if frame.time_s < self._alarm_until_s else ""),
        }

    # A trial

    def _begin(self) -> None:
        step = self.queue[0]
        step.showings += 1
        self._trial = _Trial(step, self._frame.time_s)
        details = {
            "day": self._visit.day,
            "showing": step.showings,
            "onset_utc": utc_now(),
            "onset_monotonic_s": self._frame.time_s,
            "start_error_deg": round(self._dot_error_deg(), 2),
            **self._details(),
        }
        self._put(Begin(step, details))

    def _details(self) -> dict[str, Any]:
        step = self.queue[0]
        return {
            "start_lon_deg": step.start_lon_deg,
            "turn_deg": self._picture_turn_deg(step),
            "shown_size_px": self._size_px,
        }

    def _sample(self, trial: _Trial, period_s: float) -> bool:
        """Store the frame. Returns whether the picture froze before it."""
        time_s = self._frame.time_s - trial.onset_s
        step_s, trial.time_s = time_s - trial.time_s, time_s
        self._store(trial, step_s)
        if step_s > 1.8 * period_s:  # less is a late start, which the next frame makes up for
            trial.dropped_frames += round(step_s / period_s) - 1
            if trial.dropped_frames * period_s > 0.01 * self._seconds:
                self._sound("Frames are being dropped. Close other programs.")
        return step_s > LONGEST_FRAME_S

    def _store(self, trial: _Trial, step_s: float) -> None:
        frame, time_s, turn_deg = self._frame, trial.time_s, self._picture_turn_deg(trial.step)
        pose = frame.quaternion, frame.position_m, frame.valid, frame.tracking_result
        self._put(Samples("pose", [(time_s, *pose)]))
        signals = {"head": frame.quaternion} | ({"eye": frame.gaze} if self._eyes else {})
        for channel, facing in signals.items():
            point_deg = direction_deg(facing, turn_deg) if facing and frame.tracked else NOWHERE
            self._put(Samples(channel, [(time_s, point_deg)]))
        if not frame.tracked or Fault.TRACKING_LOST in frame.faults:
            trial.lost_s += step_s
        if frame.gaze:
            trial.gaze_seen_s = time_s
        elif self._eyes and time_s - trial.gaze_seen_s > LONGEST_BLINK_S:
            self._sound("The eye tracker sees no eyes. Adjust the headset, and calibrate again.")

    def _time(self, trial: _Trial, period_s: float) -> None:
        if trial.timed_out:
            self._end(trial, "complete")
            self._since_rest += trial.step.purpose != "practice"
            self._move_on()
        elif trial.time_s + 1.5 * period_s > self._seconds:
            trial.timed_out = True

    def _end(self, trial: _Trial, status: Status, **details: Any) -> None:
        details |= {
            "duration_s": trial.time_s,
            "dropped_frames": trial.dropped_frames,
            "lost_s": round(trial.lost_s, 4),
        }
        self._put(End(trial.step, status, details))
        self._trial = self.loaded = None

    def _interrupt(self, reason: str, status: Status = "interrupted") -> None:
        if self._trial:
            self._end(self._trial, status, reason=reason)
        if self.phase == "picture":
            self.phase = "dot"

    def _move_on(self) -> None:
        self._previous.append(self.queue.popleft())
        if not self.queue:
            self.phase = "end"
        elif 0 < self._protocol.rest_every <= self._since_rest:
            self._since_rest = 0
            self._log("rest_started", "A rest started.")
            self.phase = "rating" if self._protocol.comfort_rating else "rest"
        elif self.phase == "picture":
            self.phase = "dot"

    # Faults and commands

    def _watch(self, stalled: bool) -> None:
        """Log faults as they come and go. Any but a brief loss of tracking spoils a trial."""
        faults = self._frame.faults
        if not faults and not self._frame.tracked:
            faults = frozenset({Fault.TRACKING_LOST})
        if stalled:
            faults |= {Fault.STALLED}
        if not faults and not self.faults:
            return
        new, self.faults = faults - self.faults, faults
        for fault in Fault:
            kind = fault.name.lower()
            if fault in new:
                self._log(kind, fault.value)
                self._sound(fault.value)
            if fault not in faults:
                continue
            if fault is Fault.NOT_SHOWN and self.phase not in ("pause", "end"):
                self._pause(kind)
            elif fault is not Fault.TRACKING_LOST or self._is_lost_too_long():
                self._interrupt(kind)
        if Fault.RUNTIME_QUIT in faults:
            self.phase = "end"
        elif not faults:
            self._log("recovered", "Tracking and display work again.")

    def _is_lost_too_long(self) -> bool:
        allowed_s = min(self._protocol.most_lost_s, self._seconds / 4)
        return not self._trial or self._trial.lost_s > allowed_s

    def _pause(self, reason: str) -> None:
        self._interrupt(reason)
        self._resume_to, self.phase = self.phase, "pause"

    def _skip(self) -> None:
        step = self.queue[0]
        self._log("skipped", f"The operator skipped {step.stimulus.name}.")
        if not self._trial:
            self._put(Begin(step, {"day": self._visit.day, "showing": 0}))
            self._put(End(step, "skipped", {}))
        self._interrupt("skipped", "skipped")
        self._move_on()

    def _redo(self) -> None:
        """Start the running trial again or, between trials, the one before."""
        if self.phase != "picture":
            if not self._previous:
                return
            self.queue.appendleft(self._previous.pop())
            self._put(End(self.queue[0], "redone", {}))
        self._log("redo", f"The operator asked for {self.queue[0].stimulus.name} again.")
        self._interrupt("redo", "redone")

    def _sound(self, alarm: str) -> None:
        self._alarm, self._alarm_until_s = alarm, self._frame.time_s + ALARM_S

    def _log(self, kind: str, message: str) -> None:
        self._put(Event(kind, message, time_s=self._trial.time_s if self._trial else None))

    # Directions

    def _is_facing(self) -> bool:
        """Whether a press would start the trial."""
        ready = self.loaded is self.queue[0] and not self.faults
        return ready and self._dot_error_deg() <= self._protocol.tolerance_deg

    def _dot_error_deg(self) -> float:
        lon_deg, lat_deg = direction_deg(self._frame.quaternion, -self._front_deg)
        return degrees(acos(cos(radians(lon_deg)) * cos(radians(lat_deg))))

    def _picture_turn_deg(self, step: Step) -> float:
        return step.start_lon_deg - self._front_deg
