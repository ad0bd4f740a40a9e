"""Starts the recorder, and shows how it goes."""

from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QSplitter

from .....capture.devices.choice import HEADSETS, is_at_screen
from .....capture.errors import SalScopeError
from .....capture.render.card import Card
from .....capture.session.display import DisplayCopies, slow_advice
from .....capture.session.plan import next_visit
from .....capture.session.preview import faults_of
from .....capture.stimuli.medium import Medium
from .....capture.study.drafts import unfinished_draft
from .....capture.study.field_tables import free_ids, parse_fields, waiting_participants
from .....capture.study.records import Event
from .....capture.study.sessions import Design
from .....capture.study.store import Study
from .....capture.wording import counted
from ....jobs.background import Newest
from ....jobs.process import Job
from ...shell import Shell
from ...theme import colours
from ...widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    label,
    message,
    row,
    shrinking,
    widget_of,
)
from ..page import Page, SignalSwitch
from .controls import Controls
from .course import Course
from .doctor import DoctorDialog
from .last_session import last_session
from .log import Log
from .setup import SetupForm, describe
from .stage import Stage

STAGE_AND_LOG_PX = [500, 500]  # shrunk in proportion, until the user drags the divider
DOING = {
    "dot": "Looking for the dot",
    "facing": "Facing the dot",
    "rest": "Resting",
    "message": "Reading",
    "consent": "Asked for consent",
    "question": "Answering: number keys enter it",
    "check": "Checking the calibration",
    "pause": "Paused",
    "end": "Ending",
    "calibration": "Calibrating",
    "miscalibrated": "Poorly calibrated",
}


class RecordPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.job: Job | None = None
        self._is_new_study = True
        self.stage, self.controls, self.setup = Stage(), Controls(), SetupForm()
        self.course, self.checker = Course(self.controls.answering), Newest(self)
        self.faults = shrinking(label(role="problem", wrap=True))
        self.faults.hide()
        self.log = Log()
        self.title, self.doing = shrinking(label(role="title")), shrinking(label(role="muted"))
        self.badge, self.health = label(role="badge"), label(role="muted")
        self.alarm, self.plan = message(role=""), shrinking(label(role="muted", wrap=True))
        self.alarm.setStyleSheet(
            f"background: {colours().danger}; color: {colours().window}; font-weight: 600;"
            "border-radius: 6px; padding: 6px 12px;"
        )
        self.progress = QProgressBar()
        self.start = button("Start", "record-circle-outline", self._start, primary=True)
        self.check = button("Check set-up…", "stethoscope", self.open_doctor)
        self.prepare = button(
            "Prepare",
            "image-size-select-large",
            self._prepare,
            tip="Copy large images and time videos now, so that nobody waits for that",
        )
        self.lighten = button(
            "Lighter copies",
            "feather",
            lambda: self._prepare("--lighter"),
            tip="Make smaller copies of the videos that this computer decodes too slowly",
        )
        self._lay_out()
        self.controls.ordered.connect(lambda order: self.job and self.job.order(order))
        self.setup.changed.connect(self._show_plan)
        self.workspace.opened.connect(self._forget_study)
        self.workspace.annotated.connect(self.invalidate)  # a region may be a target
        self.workspace.releasing.connect(self.checker.drop)
        # After a freeze, reports arrive in a heap. Only the newest is drawn.
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._show_status)

    def _lay_out(self) -> None:
        self.log.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        header = row(
            self.title,
            self.badge,
            self.doing,
            STRETCH,
            self.health,
            SignalSwitch(self.shell),
            self.stage.legend,
            spacing=14,
        )
        actions = row(self.start, STRETCH, self.lighten, self.prepare, self.check)
        session = card(self.setup, self.plan, STRETCH, actions, title="Session")
        cards = row(
            (session, 2), (card(self.alarm, self.faults, (self.log, 1), title="Log"), 3), spacing=12
        )
        work = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        work.addWidget(self.stage)
        work.addWidget(widget_of(cards))
        work.setSizes(STAGE_AND_LOG_PX)
        body = row((work, 1), self.course, spacing=12)
        self.setLayout(
            column(header, self.progress, self.controls, (body, 1), spacing=10, margin=16)
        )

    def refresh(self) -> None:
        self.setup.suit(all_flat={s.is_flat for s in self.workspace.stimuli.values()} == {True})
        study = self.workspace.study
        self.setup.next_person = next(chain(waiting_participants(study), free_ids(study)))
        self.setup.next_viewer = next(free_ids(study, "S"))
        self.stage.signal = self.workspace.signal
        self.stage.analysis = self.workspace.study.analysis
        if not self.job:
            self.log.show_events(study.events())
            self.setup.offer(self.workspace.participants, self.setup.name)
        if self._is_new_study:
            self._is_new_study = False
            self.setup.take_up(last_session(self.workspace.study))

    def busy_with(self) -> str | None:
        return "the recording" if self.job else None

    def wind_up(self) -> None:
        if job := self.job:
            job.stop()
            job.wait()

    def open_doctor(self) -> DoctorDialog:
        device = self.setup.device.currentData()
        is_headset = device in HEADSETS
        dialog = DoctorDialog(self, [self.workspace.folder], device if is_headset else "desktop")
        dialog.directions.setHidden(is_headset or self.stage.live.is_at_screen)
        dialog.self_test.setVisible(is_headset)
        dialog.open()
        return dialog

    # Between recordings

    def _forget_study(self) -> None:
        self._is_new_study = True
        self.course.clear_answers()

    def _show_plan(self) -> None:
        if self.job or not self.isVisible():
            return
        study, name = self.workspace.study, self.setup.name
        self.checker.drop()
        try:
            visit = next_visit(
                study,
                name,
                pilot=self.setup.pilot.isChecked(),
                simulated=self.setup.is_simulated,
                fields=parse_fields(self.setup.typed_fields()),
            )
        except SalScopeError as fault:
            self._show_faults([])
            self.course.show_plan(None)
            self._show_alarm(str(fault))
            self.start.setEnabled(False)
            return
        upcoming = next((step.stimulus.name for step in visit.remaining), None)
        at_screen = is_at_screen(self.setup.device.currentData(), all_flat=visit.all_flat)
        self.stage.live.is_at_screen = at_screen
        self.stage.live.virtual_screen = visit.protocol.screen
        self.controls.suit(is_at_screen=at_screen, tracks_eyes=visit.protocol.eye_gaze)
        self.title.setText("Record")
        has_stills = not all(each.stimulus.is_moving for each in visit.viewings)
        self.doing.setText(f"{visit.protocol.seconds:g} s for each image" if has_stills else "")
        plan = describe(visit, is_at_screen=at_screen)
        self.plan.setText(plan if name else "Enter a pseudonym for the participant.")
        self.progress.setRange(0, len(visit.viewings) or 1)
        self.progress.setValue(len(visit.viewings) - len(visit.remaining))
        self.start.setText("Continue" if len(visit.remaining) < len(visit.viewings) else "Start")
        self.start.setEnabled(bool(name and visit.steps))
        self.stage.preview(self._medium_of(upcoming), upcoming)
        for each in (self.badge, self.health, self.stage.legend):
            each.hide()
        self._offer_copies()
        self.course.show_plan(visit)
        self.checker.submit(partial(_faults_in, study.folder, visit.design), self._show_faults)

    def _show_faults(self, faults: list[str]) -> None:
        notes = [f"Only simulated viewers can be recorded yet. {faults[0]}"] if faults else []
        if unfinished_draft(self.workspace.study):
            notes.append("The Design page has unfinished changes. Recording leaves them out.")
        self.faults.setText("\n".join(notes))
        self.faults.setVisible(bool(notes))
        if faults and not self.setup.is_simulated:
            self.start.setEnabled(False)

    def _offer_copies(self) -> None:
        copies, stimuli = DisplayCopies(self.workspace.study), [*self.workspace.stimuli.values()]
        slow_speeds = copies.too_slow(stimuli)
        self.prepare.setVisible(not slow_speeds and bool(copies.unprepared(stimuli)))
        self.lighten.setVisible(bool(slow_speeds))
        self._show_alarm(slow_advice(slow_speeds) if slow_speeds else "")

    def _prepare(self, *flags: str) -> None:
        arguments = ["prepare", self.workspace.folder, *flags]
        self.shell.run(arguments, "Preparing stimuli", self.invalidate)

    def _start(self) -> None:
        self.shell.retried.emit()
        self.course.begin(self.workspace.study, self.setup.name)
        self.job = self.shell.run(["record", self.workspace.folder, *self.setup.flags()])
        self.job.reported.connect(self._take_report)
        self.job.ended.connect(self._end)
        self.title.setText("Starting…")
        self.plan.setText("Space presses for the participant.")
        self._set_recording(True)
        self.controls.follow("dot")
        self.controls.setFocus()

    def _end(self) -> None:
        self.job = None
        self._set_recording(False)
        self.controls.follow(None)
        if self.workspace.is_open:
            with suppress(SalScopeError), self.workspace.study.recording():
                pass  # which closes the trial, and logs it, if the recorder was killed
            self.workspace.reload()

    def _set_recording(self, is_recording: bool) -> None:
        for each in (self.setup, self.start, self.check, self.prepare, self.lighten):
            each.setEnabled(not is_recording)

    # During one

    def _take_report(self, event: str, fields: dict[str, Any]) -> None:
        if event == "status":
            self._redraw.start()
        elif event == "progress":
            self.progress.setRange(0, fields["total"])
            self.progress.setValue(fields["done"])
            if fields["label"] != "Trials":
                self.doing.setText(fields["label"])
        elif event == "message" and fields.get("kind") in ("answer", "summary"):
            self.course.take_message(fields["kind"], fields["text"])
        elif event == "message":
            self.log.add_event(Event(fields.get("kind", ""), fields["text"], self.setup.name))

    def _show_status(self) -> None:
        if not self.job or (status := self.job.last["status"])["screen"] == "end":
            return
        visit = f"{self.setup.name} · day {status['day']}"
        number = min(status["done"] + 1, status["total"])  # a rating follows the last trial
        self.title.setText(f"{visit} · trial {number} of {status['total']}")
        self.doing.setText(DOING.get(status["screen"]) or f"{status['left_s']:.0f} s left")
        marks = {
            "simulated": self.setup.is_simulated,
            status["purpose"]: status["purpose"] not in ("real", None),
            f"showing {status['showing']}": (status["showing"] or 0) > 1,
        }
        self.badge.setText(", ".join(word for word, holds in marks.items() if holds).capitalize())
        self.badge.setVisible(any(marks.values()))
        tracking = "good" if status["quaternion"] else "lost"
        health = f"Tracking {tracking} · {counted(status['dropped_frames'], 'frame')} dropped"
        if status["late_frames"]:
            health = f"{health}, {status['late_frames']} late"
        if (error_deg := status.get("calibration_error_deg")) is not None:
            health = f"Calibration {error_deg:.1f}° · {health}"
        self.health.setText(health)
        self._show_alarm(status["alarm"])
        self.health.show()
        self.stage.legend.show()
        self.controls.follow(status["screen"], Card.from_json(status["card"]))
        self.course.follow(self.workspace.study, self.setup.name, status["step"])
        self.stage.follow(status, self._medium_of(status["stimulus"]))

    def _show_alarm(self, text: str) -> None:
        self.alarm.setText(text)
        self.alarm.setVisible(bool(text))

    def _medium_of(self, name: str | None) -> Medium | None:
        with suppress(KeyError, SalScopeError):  # the recorder says so if its file has changed
            return self.workspace.stimuli[name or ""].medium
        return None


def _faults_in(folder: Path, design: Design) -> list[str]:
    """It compiles every group's steps, so it runs on a thread, with a connection of its own."""
    with Study(folder) as study:
        return faults_of(study, design)
