"""Follows a session's faults, and raises the operator's alarm."""

from math import inf

from ..devices.base import Fault
from .apparatus import Apparatus
from .presenter import Presenter

ALARM_S = 4.0  # how long a passing fault stays on the operator's page
TAKEN_OFF = "The headset was taken off. Resume once it sits well again."


class Watch:
    def __init__(self, apparatus: Apparatus, presenter: Presenter, most_lost_s: float) -> None:
        self._apparatus, self._presenter, self._most_lost_s = apparatus, presenter, most_lost_s
        self.faults: frozenset[Fault] = frozenset()
        self._alarm, self._alarm_until_s = "", -inf

    @property
    def alarm(self) -> str:
        lasting = " ".join(fault.value for fault in Fault if fault in self.faults)
        return lasting or (
            self._alarm if self._apparatus.frame.time_s < self._alarm_until_s else ""
        )

    def raise_alarm(self, alarm: str) -> None:
        self._alarm, self._alarm_until_s = alarm, self._apparatus.frame.time_s + ALARM_S

    def follow(self, *, is_resting: bool) -> bool:
        """Log faults as they come and go. Returns whether the session must pause."""
        self._follow_faults()
        if is_off := self._apparatus.was_taken_off and not is_resting:
            self._tell("taken_off", TAKEN_OFF)
            self._presenter.interrupt("taken_off")
        return is_off or Fault.NOT_SHOWN in self.faults

    def _follow_faults(self) -> None:
        """Any but a brief loss of tracking spoils a trial."""
        frame, trial = self._apparatus.frame, self._presenter.trial
        faults = frame.faults
        if not faults and not frame.tracked:
            faults = frozenset({Fault.TRACKING_LOST})
        if trial and trial.has_stalled:
            faults |= {Fault.STALLED}
        if not faults and not self.faults:
            return
        new, self.faults = faults - self.faults, faults
        for fault in Fault:
            if fault in new:
                self._tell(fault.name.lower(), fault.value)
            if fault in faults and (fault is not Fault.TRACKING_LOST or self._is_lost_too_long()):
                self._presenter.interrupt(fault.name.lower())
        if not faults:
            self._presenter.log("recovered", "Tracking and display work again.")

    def _is_lost_too_long(self) -> bool:
        if not (trial := self._presenter.trial):
            return True
        return trial.lost_s > min(self._most_lost_s, trial.player.duration_s / 4)

    def _tell(self, kind: str, message: str) -> None:
        self._presenter.log(kind, message)
        self.raise_alarm(message)
