"""The state machine with the real store, on a clock that the test turns."""

from contextlib import contextmanager

import pytest

from salscope.capture.devices.base import Command, Fault, Frame
from salscope.capture.devices.poses import quaternion_facing
from salscope.capture.reporting import listening
from salscope.capture.session.machine import Session
from salscope.capture.session.plan import next_visit
from salscope.capture.session.recorder import record
from salscope.capture.session.writer import Writer
from salscope.capture.study.catalogue import add_images
from salscope.capture.study.records import Participant
from salscope.capture.study.results import counted_trials

from .driver import event_kinds, outcomes

PERIOD_S = 0.01


class Sitting:
    def __init__(self, session):
        self.session, self.time_s = session, 500.0

    def frames(self, count=1, facing=(0, 0), **measured):
        for _ in range(count):
            self.time_s += PERIOD_S
            if self.session.queue:
                self.session.load(self.session.queue[0], (256, 128))
            frame = Frame(self.time_s, quaternion_facing(*facing), **measured)
            self.scene = self.session.advance(frame, PERIOD_S)
        return self.scene.screen

    def press(self, **measured):
        return self.frames(pressed=True, **measured)

    def view(self):
        assert self.press() == "picture"
        return self.frames(101)

    def order(self, line):
        self.session.obey(Command.parse(line))
        return self.frames()


@contextmanager
def sitting(study):
    visit = next_visit(study, "P1")
    study.add_participant(Participant("P1"))
    with study.recording(), Writer(study.folder, visit, "openvr") as writer:
        yield Sitting(Session(visit, writer.put))
    assert writer.failure is None


def test_a_press_counts_only_while_facing_the_dot(study):
    with sitting(study) as person:
        assert person.press(facing=(8, 8)) == "dot"
        assert person.press(valid=False) == "dot"
        assert person.frames(facing=(6, 0)) == "facing"
        assert person.press(facing=(6, 0)) == "picture"
        screens = [person.frames(facing=(6, 0)) for _ in range(101)]
    assert screens.count("picture") == 99  # with the frame of the press, one second
    (trial,) = study.trials()
    assert trial.status == "complete"
    assert trial.details["start_error_deg"] == 6
    assert trial.details["duration_s"] == pytest.approx(1)
    assert trial.details["onset_monotonic_s"] == pytest.approx(500.05)
    assert study.trace(trial).time_s == pytest.approx([i / 100 for i in range(101)])


def test_a_picture_that_is_not_uploaded_cannot_start(study):
    session = Session(next_visit(study, "P1"), [].append)
    assert session.advance(Frame(0, pressed=True), PERIOD_S).screen == "dot"


def test_recentring_and_a_random_start_turn_picture_and_trace_alike(make_study):
    study = make_study(seconds=1, random_start=True)
    with sitting(study) as person:
        person.frames(facing=(120, 0))
        person.session.obey(Command("recentre"))
        assert person.press() == "dot"
        assert person.press(facing=(120, 0)) == "picture"
        turn_deg = person.scene.turn_deg
        person.frames(101, facing=(150, 10))
    (trial,) = study.trials()
    start_deg = trial.details["start_lon_deg"]
    assert abs(start_deg) > 1
    assert turn_deg == pytest.approx(start_deg - 120)
    expected = ((start_deg + 30 + 180) % 360 - 180, 10)
    assert study.trace(trial).points[-1] == pytest.approx(expected, abs=1e-3)
    raw = study.samples(trial.id, "pose")["quaternion_xyzw"][-1]
    assert raw == pytest.approx(quaternion_facing(150, 10), abs=1e-6)


@pytest.mark.parametrize(("lost", "status"), [(10, "complete"), (15, "interrupted")])
def test_losses_of_tracking_add_up(study, lost, status):
    with sitting(study) as person:
        person.press()
        for _ in range(2):
            person.frames(20)
            person.frames(lost, valid=False)
        person.frames(60)
    (trial,) = study.trials()
    assert trial.status == status
    assert (~study.trace(trial).tracked).sum() >= 20
    assert event_kinds(study).count("tracking_lost") == 2


@pytest.mark.parametrize(("gap_s", "status"), [(0.05, "complete"), (1.2, "interrupted")])
def test_dropped_frames_are_counted_and_a_freeze_spoils_the_trial(study, gap_s, status):
    with sitting(study) as person:
        person.press()
        person.frames(20)
        person.time_s += gap_s
        person.frames(90)
        assert person.session.status()["alarm"]
    (trial,) = study.trials()
    assert (trial.status, trial.details["dropped_frames"]) == (status, round(gap_s / PERIOD_S))


@pytest.mark.parametrize("fault", [Fault.ORIGIN_MOVED, Fault.NOT_SHOWN, Fault.RUNTIME_QUIT])
def test_a_fault_in_the_very_last_frame_still_counts(study, fault):
    with sitting(study) as person:
        person.press()
        person.frames(100)
        person.frames(faults=frozenset({fault}))
    assert outcomes(study) == [("interrupted", 1)]


def test_eyes_that_stay_unseen_raise_the_alarm(make_study):
    person = Sitting(Session(next_visit(make_study(), "P1"), [].append, eyes=True))
    person.press()
    person.frames(150, gaze=quaternion_facing(0, 0))
    person.frames(30)
    assert not person.session.status()["alarm"]
    person.frames(80)
    assert "sees no eyes" in person.session.status()["alarm"]


def test_rests_and_ratings(make_study):
    study = make_study("abcd", seconds=1, rest_every=2, comfort_rating=True)
    with sitting(study) as person:
        assert person.view() == "dot"
        assert person.view() == "rating"
        assert person.press() == person.order("rate 9") == "rating"
        assert person.order("rate 4") == "rest"
        assert person.order("pause") == "pause"
        assert person.order("resume") == "rest"
        assert person.press() == "dot"
        person.view()
        assert person.view() == "end"
    assert [event.message for event in study.events() if event.kind == "comfort"] == ["4"]


def test_the_operators_commands(study):
    note = 'sneezed,\t"twice"\n<b>'
    with sitting(study) as person:
        person.view()
        person.order("redo")
        person.press()
        person.frames(31)
        person.order(f"note {note}")
        assert person.order("pause") == person.press() == "pause"
        person.order("resume")
        person.view()
        person.order("skip")
        assert person.order("") == "picture"  # the operator's key
        person.frames(5)
        assert person.order("stop") == "end"
    assert outcomes(study) == [
        ("redone", 1),
        ("interrupted", 2),
        ("complete", 3),
        ("skipped", 0),
        ("interrupted", 1),
    ]
    assert [trial.id for trial in counted_trials(study)] == [3]
    (event,) = [event for event in study.events() if event.kind == "note"]
    assert (event.message, event.trial_id, event.time_s) == (note, 2, pytest.approx(0.3))
    (step,) = next_visit(study, "P1").remaining
    assert (step.stimulus.name, step.showings) == (study.trials()[-1].stimulus, 1)


def test_a_change_after_a_real_trial_starts_a_new_version(study, write_panoramas, tmp_path):
    record(study, "S1", "simulated", fast=True)
    study.save_settings(study.protocol.changed(days=2))
    with sitting(study) as person:
        person.view()
    days = next_visit(study, "P2").days
    said = []
    with listening(lambda _, fields: said.append(fields.get("text", ""))):
        add_images(study, write_panoramas(tmp_path / "late", "xyz"))
    study.save_settings(study.protocol.changed(seconds=5))
    assert "version 2" in "".join(said)
    begun, new = next_visit(study, "P1"), next_visit(study, "P2")
    assert (begun.days, begun.protocol.seconds) == (days, 1)
    assert (set().union(*new.days), new.protocol.seconds) == (set("abcxyz"), 5)
