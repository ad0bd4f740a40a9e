"""The trial machine, which walks a session's steps. It knows time only from its frames."""

from collections.abc import Sequence

from ..devices.base import Command, Fault, Frame, Phase, View
from ..experiment import parts
from ..study.records import Event
from .agenda import Agenda
from .apparatus import Apparatus
from .calibration import Accuracy, accuracy_of
from .plan import Visit
from .presenter import Presenter
from .prompts import Showing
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
from .watch import Watch
from .writer import Answer, End, Entered, Log, Put

ASKING = "Ask how they feel, from 1 (unwell) to 5 (fine). Press that key, or type: rate 4"


class TrialMachine:
    """Runs one visit. Everything that is to be stored goes to `put`."""

    def __init__(self, visit: Visit, apparatus: Apparatus, put: Put) -> None:
        self.visit, self.apparatus, self._put = visit, apparatus, put
        self.agenda, self.presenter = Agenda(visit, apparatus), Presenter(visit, apparatus, put)
        self.watch = Watch(apparatus, self.presenter, visit.protocol.most_lost_s)
        self.accuracy: Accuracy | None = None
        self.view = View("dot")
        self.presses = 0  # of the device's own button
        self._log = self.presenter.log
        self._is_paused = self._is_stopped = self._operator_pressed = False
        self._step: Step | None = None  # that is on show
        self._showing: Showing | None = None  # of the latest card
        self._is_poorly_calibrated = False
        self._off_dot_s = 0.0

    @property
    def phase(self) -> Phase:
        if self._is_stopped or self.agenda.is_done:
            return "end"
        if self._is_paused:
            return "pause"
        if self.presenter.is_started:
            return "picture"
        if self.agenda.is_calibrating and self._is_poorly_calibrated:
            return "miscalibrated"
        return self.agenda.step.phase

    @property
    def is_over(self) -> bool:
        return self.phase == "end" and not self.apparatus.is_storing

    def advance(self, frame: Frame, period_s: float, commands: Sequence[Command] = ()) -> View:
        """Take a frame's measurements and the operator's commands, and say what it should show."""
        frame = self.apparatus.observe(frame, is_needed=self.phase in ("dot", "picture"))
        if self.phase != "end":
            self._follow_trial(frame, period_s)
        if self.phase == "calibration" and frame.aims is not None:
            self._judge(accuracy_of(frame.aims, self.apparatus.screen))
        if (showing := self._on_show()) and self.watch.faults - {Fault.TRACKING_LOST}:
            showing.restart()  # as it may be unseen
        elif showing and showing.has_run_out:
            self._run_out(showing)
        for command in commands:
            self.obey(command)
        if self.view.screen != "facing":
            self._off_dot_s = frame.time_s
        has_dwelt = frame.time_s - self._off_dot_s > self.apparatus.dwell_s
        self.presses += frame.pressed
        if frame.pressed or self._operator_pressed or (has_dwelt and self.phase == "dot"):
            self._press()
        self._announce_step()
        self.view = self._view_for(period_s)
        return self.view

    def obey(self, command: Command) -> None:
        """Carry out an operator's command, if it makes sense now."""
        (name, text), phase = command, self.phase
        if phase == "end":
            return
        step = self.agenda.step
        if name == "press":
            self._operator_pressed = True
        elif name == "note" and text.strip():
            self._log("note", text)
        elif name == "stop":
            self.stop("stopped", "The operator stopped the recording.")
        elif name == "pause" and phase != "pause":
            self._log("paused", "The operator paused the recording.")
            self.presenter.interrupt("paused")
            self._is_paused = True
        elif name == "resume":
            self._resume()
        elif name == "rate" and isinstance(step, Question) and phase != "pause":
            if (option := step.card.option_typed(text)) is not None:
                self._answer(step, step.value_of(option))
        elif name == "skip":
            self._pass_over(step)
        elif name == "redo" and not self.agenda.is_calibrating:
            self._redo()
        elif name in ("calibrate", "recentre") and phase != "picture":
            self._realign(name)

    def stop(self, kind: str, message: str) -> None:
        self._log(kind, message)
        self.presenter.interrupt(kind)
        self._is_stopped = True

    def _follow_trial(self, frame: Frame, period_s: float) -> None:
        presenter, accuracy = self.presenter, self.accuracy
        has_lit_up = presenter.is_started and self.view.screen == "picture"
        if has_lit_up and not presenter.trial and frame.tracked and not frame.faults:
            details = {"calibration_error_deg": accuracy.error_deg} if accuracy else {}
            presenter.begin(self.agenda.upcoming[0], **details)
        if presenter.trial and (alarm := presenter.trial.sample(self.view.time_s, period_s)):
            self.watch.raise_alarm(alarm)
        self._is_paused |= self.watch.follow(is_resting=self.phase == "rest")
        self._is_stopped |= Fault.RUNTIME_QUIT in self.watch.faults
        if (trial := presenter.trial) and trial.timed_out:
            presenter.complete()
            self._finish(trial.viewing)
        elif has_lit_up and not trial:
            presenter.interrupt("not_begun")

    def _announce_step(self) -> None:
        if self.phase in ("pause", "end", "miscalibrated"):
            self._step = None  # so that a card starts afresh
            return
        if (step := self.agenda.step) is self._step:
            return
        self._step = step
        if isinstance(step, Prompt):
            last = self._showing if self.view.card else None
            self._showing = Showing(step, self.apparatus, last)
        name = step.name if isinstance(step, Question) else step.title
        self._put(Entered(step.kind, name, self.apparatus.frame.lit_s))
        if isinstance(step, Rest):
            self._log("rest_started", "A rest started.")
        elif isinstance(step, Comfort):
            self._log("comfort_asked", ASKING)

    def _on_show(self) -> Showing | None:
        """The card that the participant has before them."""
        showing = self._showing
        is_up = showing and self.phase == showing.step.phase and self._step is showing.step
        return showing if is_up and self.agenda.step is self._step else None

    def _finish(self, step: Step) -> None:
        self.agenda.finish(step)
        self._step = None
        if isinstance(step, Viewing):
            self.presenter.unload()

    def _press(self) -> None:
        self._operator_pressed = False
        showing, accuracy, trial = self._on_show(), self.accuracy, self.presenter.trial
        if self._is_facing():
            self.presenter.is_started = True
        elif trial and trial.search:
            trial.search.press()
        elif self.phase == "miscalibrated" and accuracy and accuracy.error_deg is not None:
            self._log("calibration_accepted", "The poor calibration was accepted.")
            self._is_poorly_calibrated = False
            self._finish(self.agenda.step)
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
        elif step.viewing in self.agenda.upcoming:
            self._log("skipped", f"The operator skipped {step.viewing.stimulus.name}.")
            self.presenter.skip(step.viewing)
            self.agenda.drop_companions(step.viewing)
            self._finish(step.viewing)
        else:
            self._finish(step)

    def _answer(self, question: Question, value: str | None) -> None:
        now_s, showing = self.apparatus.frame.time_s, self._on_show()
        took_s = showing.elapsed_s if value and showing else None
        viewing = self.presenter.latest if isinstance(question, Comfort) else question.viewing
        scores = question.scores(value)
        self._put(Answer(viewing, question.name, value, question.block, took_s, now_s, scores))
        if isinstance(question, Comfort):
            onset_s = self.presenter.latest_onset_s
            since_s = None if onset_s is None else now_s - onset_s
            self._put(Log(Event(question.name, value or "not rated", time_s=since_s), viewing))
        if isinstance(question, Consent) and value != Consent.AGREED:
            self.stop("declined", "The participant did not consent, so the recording ended.")
        self._finish(question)

    def _realign(self, command: str) -> None:
        apparatus = self.apparatus
        if apparatus.calibrates or (command == "calibrate" and apparatus.tracks_eyes):
            self._resume()
            self.accuracy, self._is_poorly_calibrated = None, False
            self.agenda.calibrate_first()
        elif command == "recentre" and apparatus.can_turn and apparatus.is_tracking:
            front_deg = apparatus.front_deg = apparatus.facing_deg()
            self._log("recentred", f"The dot is now at {front_deg:.1f}° in the room.")

    def _judge(self, accuracy: Accuracy) -> None:
        step, now_s = self.agenda.step, self.apparatus.frame.time_s
        self.accuracy, self._is_poorly_calibrated = accuracy, accuracy.is_poor
        self._log("calibration", accuracy.message)
        if isinstance(step, Check):
            error = None if accuracy.error_deg is None else f"{accuracy.error_deg:g}"
            self._put(Answer(None, parts.CHECK, error, step.block, None, now_s))
        if not accuracy.is_poor:
            self._finish(step)

    def _is_facing(self) -> bool:
        """Whether a press would start the trial."""
        is_ready = self.phase == "dot" and self.presenter.slide and not self.watch.faults
        if not (is_ready and self.apparatus.is_tracking):
            return False
        return self.apparatus.dot_error_deg() <= self.visit.protocol.tolerance_deg

    def _view_for(self, period_s: float) -> View:
        if showing := self._on_show():
            return showing.view()
        if self.phase == "picture":
            return self.presenter.view(self.agenda.upcoming[0], period_s)
        return View("facing" if self._is_facing() else self.phase, -self.apparatus.front_deg)

    def _redo(self) -> None:
        """Start the latest trial again, whether it is running, was cut short or has ended."""
        presenter, viewing = self.presenter, self.presenter.latest
        if not viewing or (presenter.is_started and not presenter.trial):
            return
        self._log("redo", f"The operator asked for {viewing.stimulus.name} again.")
        if presenter.trial:
            presenter.interrupt("redo", "redone")
            return
        self._put(End(viewing, "redone", {}))
        if viewing not in self.agenda.upcoming:
            presenter.unload()
            self.agenda.repeat(viewing)

    def _resume(self) -> None:
        if self._is_paused:
            self._log("resumed", "The recording resumed.")
            self._is_paused = False
