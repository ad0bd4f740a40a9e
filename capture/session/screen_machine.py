"""What a session does differently on a screen: it calibrates, and follows the eyes."""

from collections.abc import Callable, Sequence
from math import inf, isnan
from typing import Any

import numpy as np

from ..arrays import Array
from ..devices.base import CENTRE, Aim, Command, Fault, Frame, Look, Place, Scene
from ..devices.poses import quaternion_facing
from ..geometry.screen import Screen
from ..geometry.sphere import distance_deg
from ..study.quality_rules import POOR_CALIBRATION_DEG
from ..study.records import Status
from .machine import LONGEST_BLINK_S, Session, _Trial
from .plan import Visit
from .writer import Record, Samples

DWELL_S = 0.5  # on the dot, which starts the clip
FRESH_S = 0.2  # older gaze says nothing about now


class ScreenSession(Session):
    """The gaze takes the head's place at the dot. A blink spoils no trial."""

    def __init__(
        self, visit: Visit, put: Callable[[Record], None], screen_px: tuple[int, int]
    ) -> None:
        super().__init__(visit, put)
        self._screen_px = screen_px
        self._display = Screen(*screen_px, 1)  # what is drawn is fitted in pixels
        self._seen: Look | None = None
        self._seen_s = self._off_dot_s = self._stored_s = -inf
        self._error_deg: float | None = None
        self._fixations: dict[str, tuple[float, Array, float]] = {}  # of the running trial
        if self.queue:
            self.phase = "calibration"

    def advance(self, frame: Frame, period_s: float) -> Scene:
        for look in frame.looks:
            if not isnan(sum(look.place)):
                self._seen, self._seen_s = look, frame.time_s
        if self.phase not in ("dot", "picture"):
            self._seen_s = max(self._seen_s, frame.time_s - FRESH_S)  # nobody need look yet
        if frame.time_s - self._seen_s > LONGEST_BLINK_S + self._protocol.most_lost_s:
            frame = frame._replace(faults=frame.faults | {Fault.EYES_LOST})
        if self._seen:
            frame = frame._replace(quaternion=quaternion_facing(*self._degrees(self._seen.place)))
        if self._scene.screen != "facing":
            self._off_dot_s = frame.time_s
        frame = frame._replace(pressed=frame.pressed or frame.time_s - self._off_dot_s > DWELL_S)
        if self.phase == "calibration" and frame.aims is not None:
            self._judge(frame.aims)
        elif self.phase == "miscalibrated" and frame.pressed:
            self.obey(Command("press"))
        scene = super().advance(frame, period_s)
        return scene._replace(time_s=self._trial.time_s + period_s if self._trial else 0)

    def obey(self, command: Command) -> None:
        name, phase = command.name, self.phase
        if name in ("calibrate", "recentre"):
            if phase not in ("picture", "end"):
                self.phase, self._error_deg = "calibration", None
        elif name == "press" and phase == "miscalibrated":
            if self._error_deg is not None:
                self._log("calibration_accepted", "The poor calibration was accepted.")
                self.phase = "dot"
        elif name not in ("skip", "redo") or self._is_calibrated():
            super().obey(command)

    def status(self) -> dict[str, Any]:
        status, seen = super().status(), self._seen if self._is_fresh() else None
        return status | {
            "quaternion": seen and status["quaternion"],
            "dot": self._frame.dot if self.phase == "calibration" else CENTRE,
            "gaze": seen and seen.place,
            "gaze_px": self._in_clip(seen.place).tolist() if seen and self._trial else None,
            "calibration_error_deg": self._error_deg,
            "alarm": self._alarm if self.phase == "miscalibrated" else status["alarm"],
        }

    # Calibration

    def _judge(self, aims: Sequence[Aim]) -> None:
        """The error is the mean angle between a dot and each eye's gaze at it."""
        errors_deg = [
            float(np.mean([distance_deg(self._degrees(aim.dot), self._degrees(p)) for p in seen]))
            for aim in aims
            if (seen := [place for place in aim.seen if not isnan(sum(place) + sum(aim.dot))])
        ]
        self._error_deg = round(float(np.mean(errors_deg)), 3) if errors_deg else None
        if self._error_deg is None:
            message = "The calibration failed: no eyes were seen."
        else:
            message = (
                f"The calibration is off by {self._error_deg:.2f}° on average and by "
                f"{max(errors_deg):.2f}° at most, on {len(errors_deg)} of {len(aims)} dots."
            )
        self._log("calibration", message)
        self.phase = "dot"
        if len(errors_deg) < max(len(aims), 1) or (self._error_deg or 0) > POOR_CALIBRATION_DEG:
            self.phase = "miscalibrated"
            self._alarm = f"{message} Calibrate again{', or press to accept' * bool(errors_deg)}."

    def _is_calibrated(self) -> bool:
        phase = self._resume_to if self.phase == "pause" else self.phase
        return phase not in ("calibration", "miscalibrated")

    # A trial

    def _details(self) -> dict[str, Any]:
        stimulus, (width, height) = self.queue[0].stimulus, self._screen_px
        scale = min(width / stimulus.width_px, height / stimulus.height_px)
        return {
            "calibration_error_deg": self._error_deg,
            "screen_px": self._screen_px,
            "shown_size_px": (round(scale * stimulus.width_px), round(scale * stimulus.height_px)),
        }

    def _store(self, trial: _Trial, step_s: float) -> None:
        if not trial.time_s:
            self._stored_s, self._fixations = 0.0, {}
        if not self._is_fresh():
            trial.lost_s += step_s
        samples = []
        for time_s, place, fixation in self._frame.looks:
            if time_s >= trial.onset_s:
                self._stored_s = max(self._stored_s, time_s - trial.onset_s)
                samples.append((self._stored_s, self._in_clip(place)))
            if fixation:
                onset_s, centre = fixation.onset_s - trial.onset_s, self._in_clip(fixation.place)
                self._fixations[fixation.name] = onset_s, centre, fixation.lasting_s
        if samples:
            self._put(Samples("eye", samples))

    def _end(self, trial: _Trial, status: Status, **details: Any) -> None:
        if fixations := sorted(self._fixations.values(), key=lambda each: each[0]):
            self._put(Samples("fixation", fixations))
        super()._end(trial, status, **details)

    # Places

    def _is_fresh(self) -> bool:
        return self._seen is not None and self._frame.time_s - self._seen_s < FRESH_S

    def _is_facing(self) -> bool:
        return self._is_fresh() and super()._is_facing()

    def _in_clip(self, place: Place) -> Array:
        stimulus = self.queue[0].stimulus
        return self._display.to_clip_px(np.array(place), (stimulus.width_px, stimulus.height_px))

    def _degrees(self, place: Place) -> Array:
        screen, any_size = self._protocol.screen, (1, 1)
        return np.asarray(
            screen.to_degrees(screen.to_clip_px(np.array([place]), any_size), any_size)[0]
        )
