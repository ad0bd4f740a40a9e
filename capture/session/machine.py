"""The trial machine, which walks a session's steps. It knows time only from its frames."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from ..devices.base import CENTRE, Command, Fault, Frame, Phase, Slide, View
from ..devices.poses import right_vector
from ..experiment import parts
from ..study.records import Event, Status, utc_now
from .apparatus import Apparatus
from .calibration import Accuracy, accuracy_of
from .plan import Visit
from .prompts import Showing
from .search import Search
from .steps import (
    Calibration,
    Check,
    Comfort,
    Consent,
    Prompt,
    Question,
    Recentring,
    Rest,
    Step,
    Viewing,
)
from .suiting import plain_check, steps_on, suits
from .writer import Answer, Begin, End, Entered, Log, Put, Samples

LONGEST_FRAME_S = 1.0
ALARM_S = 4.0  # how long a passing fault stays on the operator's page
DROPPED_SHARE = 0.01  # of a trial, which raises the alarm
ASKING = "Ask how they feel, from 1 (unwell) to 5 (fine). Press that key, or type: rate 4"


@dataclass
class _Trial:
    """Starts at the frame that follows the picture's first, which is when that one lights up."""

    viewing: Viewing
    slide: Slide
    onset_s: float
    search: Search | None
    time_s: float = 0.0
    dropped_frames: int = 0
    lost_s: float = 0.0
    timed_out: bool = False  # the picture is gone, and the next frame says when


class TrialMachine:
    """Runs one visit. Everything that is to be stored goes to `put`."""

    def __init__(self, visit: Visit, apparatus: Apparatus, put: Put) -> None:
        self._visit, self._protocol, self._put = visit, visit.protocol, put
        self.apparatus = apparatus
        self.steps = steps_on(apparatus, visit)
        self._numbers = {step: number for number, step in enumerate(self.steps, 1)}
        self._queue = deque(self.steps)
        self.upcoming = visit.remaining
        self.slide: Slide | None = None  # of the first upcoming, once the device holds it
        self.faults: frozenset[Fault] = frozenset()
        self._trial: _Trial | None = None
        begun = [viewing for viewing in visit.viewings if viewing.trial_id]
        self._latest = max(begun, key=lambda viewing: viewing.trial_id or 0, default=None)
        self._latest_onset_s: float | None = None
        self._accuracy: Accuracy | None = None
        self._is_started = self._is_paused = self._is_stopped = self._operator_pressed = False
        self._step: Step | None = None  # that is on show
        self._showing: Showing | None = None  # of the latest card
        self._is_poorly_calibrated = False
        self._view = View("dot")
        self._alarm, self._alarm_until_s = "", -inf
        self._off_dot_s = 0.0

    @property
    def phase(self) -> Phase:
        if self._is_stopped or not self._queue:
            return "end"
        if self._is_paused:
            return "pause"
        if self._is_started:
            return "picture"
        if self._is_calibrating() and self._is_poorly_calibrated:
            return "miscalibrated"
        return self._queue[0].phase

    @property
    def is_over(self) -> bool:
        return self.phase == "end" and not self.apparatus.is_storing

    def advance(self, frame: Frame, period_s: float, commands: Sequence[Command] = ()) -> View:
        """Take a frame's measurements and the operator's commands, and say what it should show."""
        frame = self.apparatus.observe(frame, is_needed=self.phase in ("dot", "picture"))
        has_lit_up = self._is_started and self._view.screen == "picture"
        if has_lit_up and not self._trial and frame.tracked and not frame.faults:
            self._begin()
        stalled = self._trial is not None and self._sample(self._trial, period_s)
        if self.phase != "end":
            self._watch(stalled)
        if self._trial and self._trial.timed_out:
            self._complete(self._trial)
        elif has_lit_up and not self._trial:
            self._interrupt("not_begun")
        if self.phase == "calibration" and frame.aims is not None:
            self._judge(accuracy_of(frame.aims, self.apparatus.screen))
        if (showing := self._on_show()) and self.faults - {Fault.TRACKING_LOST}:
            showing.restart()  # as it may be unseen
        elif showing and showing.has_run_out:
            self._run_out(showing)
        for command in commands:
            self.obey(command)
        if self._view.screen != "facing":
            self._off_dot_s = frame.time_s
        has_dwelt = frame.time_s - self._off_dot_s > self.apparatus.dwell_s
        if frame.pressed or self._operator_pressed or (has_dwelt and self.phase == "dot"):
            self._press()
        self._announce_step()
        self._view = self._view_for(period_s)
        return self._view

    def obey(self, command: Command) -> None:
        """Carry out an operator's command, if it makes sense now."""
        (name, text), phase = command, self.phase
        if phase == "end":
            return
        step = self._queue[0]
        if name == "press":
            self._operator_pressed = True
        elif name == "note" and text.strip():
            self._log("note", text)
        elif name == "stop":
            self.stop("stopped", "The operator stopped the recording.")
        elif name == "pause" and phase != "pause":
            self._log("paused", "The operator paused the recording.")
            self._pause("paused")
        elif name == "resume":
            self._resume()
        elif name == "rate" and isinstance(step, Question) and phase != "pause":
            if (option := step.card.option_typed(text)) is not None:
                self._answer(step, step.value_of(option))
        elif name == "skip":
            self._pass_over(step)
        elif name == "redo" and not self._is_calibrating():
            self._redo()
        elif name in ("calibrate", "recentre") and phase != "picture":
            self._realign(name)

    def stop(self, kind: str, message: str) -> None:
        self._log(kind, message)
        self._interrupt(kind)
        self._is_stopped = True

    def status(self) -> dict[str, Any]:
        """What the operator's page shows."""
        apparatus, frame, trial = self.apparatus, self.apparatus.frame, self._trial
        viewing, total = self.upcoming[0] if self.upcoming else None, len(self._visit.viewings)
        duration_s = self._limit_s() if self.slide else self._protocol.seconds
        alarm = " ".join(fault.value for fault in Fault if fault in self.faults)
        if self._accuracy and self.phase == "miscalibrated":
            alarm = self._accuracy.advice
        return apparatus.status(self._view.turn_deg) | {
            "screen": self._view.screen,
            "card": self._view.card and self._view.card.to_json(),
            "mark": self._view.mark,
            "is_on_option": self._view.is_on_option,
            "step": self._numbers.get(self._queue[0]) if self._queue else None,
            "day": self._visit.day,
            "done": total - len(self.upcoming),
            "total": total,
            "stimulus": viewing and viewing.stimulus.name,
            "purpose": viewing and viewing.purpose,
            "showing": viewing and viewing.showings + (trial is None),
            "time_s": trial and trial.time_s,
            "position_s": trial and self._view.time_s,
            "left_s": duration_s - (self._view.time_s if trial else 0),
            "dropped_frames": trial.dropped_frames if trial else 0,
            "late_frames": trial.slide.player.late_frames if trial else 0,
            "quaternion": frame.quaternion if apparatus.is_tracking else None,
            "turn_deg": self._view.turn_deg,
            "dot": frame.dot if self.phase == "calibration" else CENTRE,
            "calibration_error_deg": self._accuracy and self._accuracy.error_deg,
            "alarm": alarm or (self._alarm if frame.time_s < self._alarm_until_s else ""),
        }

    # Steps

    def _announce_step(self) -> None:
        if self.phase in ("pause", "end", "miscalibrated"):
            self._step = None  # so that a card starts afresh
            return
        if (step := self._queue[0]) is self._step:
            return
        self._step = step
        if isinstance(step, Prompt):
            last = self._showing if self._view.card else None
            self._showing = Showing(step, self.apparatus, last)
        name = step.name if isinstance(step, Question) else step.title
        self._put(Entered(step.kind, name, self.apparatus.frame.time_s))
        if isinstance(step, Rest):
            self._log("rest_started", "A rest started.")
        elif isinstance(step, Comfort):
            self._log("comfort_asked", ASKING)

    def _on_show(self) -> Showing | None:
        """The card that the participant has before them."""
        showing = self._showing
        is_up = showing and self.phase == showing.step.phase and self._step is showing.step
        return showing if is_up and self._queue[0] is self._step else None

    def _finish(self, step: Step) -> None:
        self._queue.remove(step)
        self._step = None
        if isinstance(step, Viewing):
            self.upcoming.remove(step)
            self._unload()

    def _press(self) -> None:
        self._operator_pressed = False
        showing, accuracy = self._on_show(), self._accuracy
        if self._is_facing():
            self._is_started = True
        elif self._trial and self._trial.search:
            self._trial.search.press()
        elif self.phase == "miscalibrated" and accuracy and accuracy.error_deg is not None:
            self._log("calibration_accepted", "The poor calibration was accepted.")
            self._is_poorly_calibrated = False
            self._finish(self._queue[0])
        elif showing and showing.is_listening:
            step = showing.step
            if isinstance(step, Question):
                if (option := showing.option()) is not None:
                    self._answer(step, step.value_of(option))
            elif isinstance(step, Recentring):
                if self.apparatus.is_tracking:
                    self._realign("recentre")
                    self._finish(step)
            elif not (step.seconds or isinstance(step, Check)):
                self._run_out(showing)

    def _run_out(self, showing: Showing) -> None:
        if isinstance(step := showing.step, Check):
            accuracy = accuracy_of(showing.aims(), self.apparatus.card_screen)
            self._judge(accuracy)
            return
        if isinstance(step, Rest):
            self._log("rest_ended", "The rest ended.")
        self._finish(step)

    def _pass_over(self, step: Step) -> None:
        """Nobody can consent for the participant, or go on without a calibration."""
        if isinstance(step, Consent | Calibration):
            return
        if isinstance(step, Question):
            self._answer(step, None)
        elif isinstance(step, Check):
            self._log("check_skipped", "The operator skipped the calibration check.")
            self._is_poorly_calibrated = False
            self._finish(step)
        elif step.viewing in self.upcoming:
            self._skip(step.viewing)
        else:
            self._finish(step)

    def _answer(self, question: Question, value: str | None) -> None:
        now_s, showing = self.apparatus.frame.time_s, self._on_show()
        took_s = showing.elapsed_s if value and showing else None
        viewing = self._latest if isinstance(question, Comfort) else question.viewing
        scores = question.scores(value)
        self._put(Answer(viewing, question.name, value, question.block, took_s, now_s, scores))
        if isinstance(question, Comfort):
            since_s = None if self._latest_onset_s is None else now_s - self._latest_onset_s
            self._put(Log(Event(question.name, value or "not rated", time_s=since_s), viewing))
        if isinstance(question, Consent) and value != Consent.AGREED:
            self.stop("declined", "The participant did not consent, so the recording ended.")
        self._finish(question)

    def _realign(self, command: str) -> None:
        apparatus = self.apparatus
        if apparatus.calibrates or (command == "calibrate" and apparatus.tracks_eyes):
            self._resume()
            self._accuracy, self._is_poorly_calibrated = None, False
            if apparatus.calibrates and isinstance(self._queue[0], Check):
                self._queue.popleft()  # a calibration measures as much
            if not self._is_calibrating():
                self._queue.appendleft(Calibration() if apparatus.calibrates else plain_check())
        elif command == "recentre" and apparatus.can_turn and apparatus.is_tracking:
            front_deg = apparatus.front_deg = apparatus.facing_deg()
            self._log("recentred", f"The dot is now at {front_deg:.1f}° in the room.")

    def _judge(self, accuracy: Accuracy) -> None:
        step, now_s = self._queue[0], self.apparatus.frame.time_s
        self._accuracy, self._is_poorly_calibrated = accuracy, accuracy.is_poor
        self._log("calibration", accuracy.message)
        if isinstance(step, Check):
            error = None if accuracy.error_deg is None else f"{accuracy.error_deg:g}"
            self._put(Answer(None, parts.CHECK, error, step.block, None, now_s))
        if not accuracy.is_poor:
            self._finish(step)

    def _is_calibrating(self) -> bool:
        return isinstance(self._queue[0], Calibration | Check)

    def _is_facing(self) -> bool:
        """Whether a press would start the trial."""
        if self.phase != "dot" or not self.slide or self.faults or not self.apparatus.is_tracking:
            return False
        return self.apparatus.dot_error_deg() <= self._protocol.tolerance_deg

    def _view_for(self, period_s: float) -> View:
        apparatus, phase = self.apparatus, self.phase
        if showing := self._on_show():
            return showing.view()
        if phase != "picture":
            return View("facing" if self._is_facing() else phase, -apparatus.front_deg)
        assert self.slide
        player, turn_deg = self.slide.player, apparatus.turn_deg(self.upcoming[0])
        if apparatus.is_tracking:
            player.turn(right_vector(apparatus.frame.quaternion, turn_deg))
        lit_s = apparatus.frame.time_s + period_s
        position_s = player.position_s(lit_s, self._trial.onset_s if self._trial else lit_s)
        due_s = position_s + period_s / 2  # so that each change comes with the nearest frame
        if (trial := self._trial) and (
            due_s > self._limit_s() or (trial.search and trial.search.ended_by)
        ):
            trial.timed_out = True
            return View("dot", -apparatus.front_deg, min(position_s, self._limit_s()))
        if not self._trial and due_s < 0:  # its sound is still on the way to the ears
            return View("facing", -apparatus.front_deg)
        player.advance(due_s)
        return View("picture", turn_deg, max(position_s, 0.0))

    # A trial

    def _limit_s(self) -> float:
        assert self.slide
        return min(self.slide.player.duration_s, self.upcoming[0].show.seconds or inf)

    def _begin(self) -> None:
        assert self.slide
        viewing, onset_s = self.upcoming[0], self.apparatus.frame.time_s
        for each in self._visit.viewings:
            each.showings += each.stimulus is viewing.stimulus
        can_end = viewing.show.ends_on_press or viewing.target
        search = Search(viewing, self.slide.surface) if can_end else None
        self._trial = _Trial(viewing, self.slide, onset_s, search)
        self._latest, self._latest_onset_s = viewing, onset_s
        details = self.apparatus.begin(viewing, self.slide) | {
            "day": self._visit.day,
            **viewing.trial_details(),
            "showing": viewing.showings,
            "onset_utc": utc_now(),
            "onset_monotonic_s": onset_s,
            "start_error_deg": round(self.apparatus.dot_error_deg(), 2),
        }
        if self._accuracy:
            details["calibration_error_deg"] = self._accuracy.error_deg
        self._put(Begin(viewing, details))

    def _sample(self, trial: _Trial, period_s: float) -> bool:
        """Store the frame. Returns whether the picture froze before it."""
        frame, player = self.apparatus.frame, trial.slide.player
        time_s = frame.time_s - trial.onset_s
        step_s, trial.time_s = time_s - trial.time_s, time_s
        self.apparatus.store()
        if trial.search and not trial.timed_out:
            trial.search.follow(time_s, self._view.time_s, self.apparatus.point())
        late_before = player.late_frames
        if not frame.faults and (shown := player.confirm(frame.time_s, trial.onset_s)):
            self._put(Samples(trial.viewing, "frames", [shown]))
        if not self.apparatus.is_tracking or Fault.TRACKING_LOST in frame.faults:
            trial.lost_s += step_s
        if step_s > 1.8 * period_s:  # less is a late start, which the next frame makes up for
            trial.dropped_frames += round(step_s / period_s) - 1
            if trial.dropped_frames * period_s > DROPPED_SHARE * player.duration_s:
                self._raise_alarm("Frames are being dropped. Close other programs.")
        elif player.late_frames > late_before:
            self._raise_alarm("The video is late. Close other programs, or make a lighter copy.")
        if self.apparatus.warning:
            self._raise_alarm(self.apparatus.warning)
        return step_s > LONGEST_FRAME_S

    def _complete(self, trial: _Trial) -> None:
        viewing, search, details = trial.viewing, trial.search, {}
        if search:  # before the end, so that no complete trial can lack it
            name, value = search.outcome()
            at_s = trial.onset_s + (search.time_s or trial.time_s)
            self._put(Answer(viewing, name, value, viewing.block, search.time_s, at_s))
        if search and search.ended_by:
            details["ended_by"] = search.ended_by
        elif self._limit_s() < trial.slide.player.duration_s:
            details["ended_by"] = "limit"
        self._end(trial, "complete", **details)
        self._finish(viewing)

    def _end(self, trial: _Trial, status: Status, **details: Any) -> None:
        self.apparatus.end()
        details |= trial.slide.player.details() | {
            "duration_s": trial.time_s,
            "dropped_frames": trial.dropped_frames,
            "lost_s": round(trial.lost_s, 4),
        }
        self._put(End(trial.viewing, status, details))
        self._trial = None

    def _interrupt(self, reason: str, status: Status = "interrupted") -> None:
        if self._trial:
            self._end(self._trial, status, reason=reason)
        if self._is_started:
            self._unload()

    def _unload(self) -> None:
        if self.slide:
            self.slide.player.stop()
        self.slide, self._is_started = None, False

    def _skip(self, viewing: Viewing) -> None:
        self._log("skipped", f"The operator skipped {viewing.stimulus.name}.")
        if not self._trial:
            self.apparatus.flush()
            self._put(
                Begin(viewing, {"day": self._visit.day, **viewing.trial_details(), "showing": 0})
            )
            self._put(End(viewing, "skipped", {}))
            self._latest, self._latest_onset_s = viewing, None
        self._interrupt("skipped", "skipped")
        self._queue = deque(e for e in self._queue if e is viewing or e.viewing is not viewing)
        self._finish(viewing)

    def _redo(self) -> None:
        """Start the latest trial again, whether it is running, was cut short or has ended."""
        viewing = self._latest
        if not viewing or (self._is_started and not self._trial):
            return
        self._log("redo", f"The operator asked for {viewing.stimulus.name} again.")
        if self._trial:
            self._interrupt("redo", "redone")
            return
        self._put(End(viewing, "redone", {}))
        if viewing not in self.upcoming:
            self._unload()
            pending = self._queue[0].viewing  # whose cue must come again too
            trials = [viewing, pending] if pending and pending in self.upcoming else [viewing]
            again = (step for each in trials for step in each.trial if suits(self.apparatus, step))
            self._queue = deque([*again, *(e for e in self._queue if e.viewing not in trials)])
            self.upcoming.insert(0, viewing)

    # Faults

    def _watch(self, stalled: bool) -> None:
        """Log faults as they come and go. Any but a brief loss of tracking spoils a trial."""
        frame = self.apparatus.frame
        faults = frame.faults
        if not faults and not frame.tracked:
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
                self._raise_alarm(fault.value)
            if fault is Fault.NOT_SHOWN and fault in faults:
                self._pause(kind)
            elif fault in faults and (fault is not Fault.TRACKING_LOST or self._is_lost_too_long()):
                self._interrupt(kind)
        if Fault.RUNTIME_QUIT in faults:
            self._is_stopped = True
        elif not faults:
            self._log("recovered", "Tracking and display work again.")

    def _is_lost_too_long(self) -> bool:
        if not (trial := self._trial):
            return True
        return trial.lost_s > min(self._protocol.most_lost_s, trial.slide.player.duration_s / 4)

    def _pause(self, reason: str) -> None:
        self._interrupt(reason)
        self._is_paused = True

    def _resume(self) -> None:
        if self._is_paused:
            self._log("resumed", "The recording resumed.")
            self._is_paused = False

    def _raise_alarm(self, alarm: str) -> None:
        self._alarm, self._alarm_until_s = alarm, self.apparatus.frame.time_s + ALARM_S

    def _log(self, kind: str, message: str) -> None:
        trial = self._trial
        event = Event(kind, message, time_s=trial.time_s if trial else None)
        self._put(Log(event, trial.viewing if trial else None))
