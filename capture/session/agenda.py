"""The steps that a session has yet to walk, as skips, redos and calibrations change them."""

from collections import deque

from .apparatus import Apparatus
from .plan import Visit
from .steps import Calibration, Check, Step, Viewing
from .suiting import plain_check, steps_on, suits


class Agenda:
    def __init__(self, visit: Visit, apparatus: Apparatus) -> None:
        self._apparatus = apparatus
        self.steps = steps_on(apparatus, visit)  # as planned
        self.upcoming = visit.remaining
        self._numbers = {step: number for number, step in enumerate(self.steps, 1)}
        self._queue = deque(self.steps)

    @property
    def is_done(self) -> bool:
        return not self._queue

    @property
    def step(self) -> Step:
        """That is due."""
        return self._queue[0]

    @property
    def number(self) -> int | None:
        """Of the step that is due, if it is a planned one."""
        return None if self.is_done else self._numbers.get(self.step)

    @property
    def is_calibrating(self) -> bool:
        return isinstance(self.step, Calibration | Check)

    def finish(self, step: Step) -> None:
        self._queue.remove(step)
        if isinstance(step, Viewing):
            self.upcoming.remove(step)

    def drop_companions(self, viewing: Viewing) -> None:
        """Its cues and questions."""
        self._queue = deque(e for e in self._queue if e is viewing or e.viewing is not viewing)

    def repeat(self, viewing: Viewing) -> None:
        """Put a finished viewing's trial first."""
        pending = self.step.viewing  # whose cue must come again too
        trials = [viewing, pending] if pending and pending in self.upcoming else [viewing]
        again = (step for each in trials for step in each.trial if suits(self._apparatus, step))
        self._queue = deque([*again, *(e for e in self._queue if e.viewing not in trials)])
        self.upcoming.insert(0, viewing)

    def calibrate_first(self) -> None:
        calibrates = self._apparatus.calibrates
        if calibrates and isinstance(self.step, Check):
            self._queue.popleft()  # a calibration measures as much
        if self.is_done or not self.is_calibrating:
            self._queue.appendleft(Calibration() if calibrates else plain_check())
