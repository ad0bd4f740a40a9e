"""Shows a viewing's stimulus, from the press to the end of its trial."""

from math import inf

from ..devices.base import Slide, View
from ..devices.poses import right_vector
from ..study.records import Event, Status
from .apparatus import Apparatus
from .plan import Visit
from .steps import Viewing
from .trial import RunningTrial
from .writer import Begin, End, Log, Put


class Presenter:
    def __init__(self, visit: Visit, apparatus: Apparatus, put: Put) -> None:
        self._visit, self._apparatus, self._put = visit, apparatus, put
        self.slide: Slide | None = None  # of the next viewing, once the device holds it
        self.is_started = False  # by a press. The trial begins when the picture lights up
        self.trial: RunningTrial | None = None
        begun = [viewing for viewing in visit.viewings if viewing.trial_id]
        self.latest = max(begun, key=lambda viewing: viewing.trial_id or 0, default=None)
        self.latest_onset_s: float | None = None

    def limit_s(self, viewing: Viewing) -> float:
        assert self.slide
        return min(self.slide.player.duration_s, viewing.show.seconds or inf)

    def view(self, viewing: Viewing, period_s: float) -> View:
        """What this frame shows, once the viewing is started."""
        assert self.slide
        apparatus, trial, limit_s = self._apparatus, self.trial, self.limit_s(viewing)
        player, turn_deg = self.slide.player, apparatus.turn_deg(viewing)
        if apparatus.is_tracking:
            player.turn(right_vector(apparatus.frame.quaternion, turn_deg))
        lit_s = apparatus.frame.lit_s + period_s
        position_s = player.position_s(lit_s, trial.onset_s if trial else lit_s)
        due_s = position_s + period_s / 2  # so that each change comes with the nearest frame
        if trial and (due_s > limit_s or (trial.search and trial.search.ended_by)):
            trial.timed_out = True
            return View("dot", -apparatus.front_deg, min(position_s, limit_s))
        if not trial and due_s < 0:  # its sound is still on the way to the ears
            return View("facing", -apparatus.front_deg)
        player.advance(due_s)
        return View("picture", turn_deg, max(position_s, 0.0))

    def begin(self, viewing: Viewing, **details: float | None) -> None:
        assert self.slide
        for each in self._visit.viewings:
            each.showings += each.stimulus is viewing.stimulus
        self.trial = RunningTrial(viewing, self.slide, self._apparatus, self._put)
        self.latest, self.latest_onset_s = viewing, self.trial.onset_s
        self.trial.begin({"day": self._visit.day, **details})

    def complete(self) -> None:
        assert self.trial
        self.trial.complete(self.limit_s(self.trial.viewing))
        self.trial = None

    def interrupt(self, reason: str, status: Status = "interrupted") -> None:
        if self.trial:
            self.trial.end(status, reason=reason)
            self.trial = None
        if self.is_started:
            self.unload()

    def skip(self, viewing: Viewing) -> None:
        if not self.trial:
            self._apparatus.flush()
            details = {"day": self._visit.day, **viewing.trial_details(), "showing": 0}
            self._put(Begin(viewing, details))
            self._put(End(viewing, "skipped", {}))
            self.latest, self.latest_onset_s = viewing, None
        self.interrupt("skipped", "skipped")

    def unload(self) -> None:
        if self.slide:
            self.slide.player.stop()
        self.slide, self.is_started = None, False

    def log(self, kind: str, message: str) -> None:
        """With the running trial, if there is one."""
        trial = self.trial
        event = Event(kind, message, time_s=trial.time_s if trial else None)
        self._put(Log(event, trial.viewing if trial else None))
