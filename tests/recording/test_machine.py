"""The trial machine with the real store, on a clock that the test turns."""

from math import nan

import pytest

from salscope.capture.devices.base import Command, Fault, Frame
from salscope.capture.devices.poses import quaternion_facing
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening
from salscope.capture.session.plan import next_visit
from salscope.capture.session.recorder import record
from salscope.capture.study.catalogue import add_images
from salscope.capture.study.results import counted_trials
from salscope.capture.study.sessions import responses, sessions, steps_of
from salscope.capture.study.store import Study
from salscope.model.attention.quality import check_quality

from .driver import event_kinds, outcomes
from .sitting import PERIOD_S, sitting
from .videos import write_photo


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
    with sitting(study) as person:
        assert person.machine.advance(Frame(0, pressed=True), PERIOD_S).screen == "dot"


def test_recentring_and_a_random_start_turn_picture_and_trace_alike(make_study):
    study = make_study(seconds=1, random_start=True)
    with sitting(study) as person:
        person.frames(facing=(120, 0))
        person.machine.obey(Command("recentre"))
        assert person.press() == "dot"
        assert person.press(facing=(120, 0)) == "picture"
        turn_deg = person.shown.turn_deg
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
        assert person.status()["alarm"]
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
    with sitting(make_study(), eyes=True) as person:
        person.order("skip")  # the calibration check
        person.press()
        person.frames(150, gaze=quaternion_facing(0, 0))
        person.frames(30)
        assert not person.status()["alarm"]
        person.frames(80)
        assert "sees no eyes" in person.status()["alarm"]


def test_a_trial_runs_from_light_to_light(study):
    with sitting(study) as person:
        person.press(delay_s=0.014)
        screens = [person.frames(delay_s=0.014) for _ in range(103)]
    (trial,) = study.trials()
    assert screens.count("picture") == 99
    assert trial.details["onset_monotonic_s"] == pytest.approx(500.02 + 0.014)
    assert trial.details["duration_s"] == pytest.approx(1)
    assert study.trace(trial).time_s == pytest.approx([0.006 + i / 100 for i in range(101)])


def test_gaze_is_stored_once_at_its_own_time(make_study):
    study = make_study(seconds=1)
    with sitting(study, eyes=True) as person:
        person.order("skip")  # the calibration check
        person.press()
        onset_s = person.time_s + PERIOD_S
        for frame in range(110):  # a tracker at 50 Hz that is 30 ms late, and a blink
            since_s = frame // 2 * 0.02 - 0.03
            gaze = None if 50 <= frame < 60 else quaternion_facing(100 * since_s, 0)
            person.frames(gaze=gaze, gaze_s=onset_s + since_s)
    gaze = study.trace(study.trials()[0], "eye")
    seen_s, seen_deg = gaze.time_s[gaze.tracked], gaze.points[gaze.tracked, 0]
    expected_s = [0.01 + i / 50 for i in range(51) if not 23 <= i < 28]
    assert seen_s == pytest.approx(expected_s)
    assert seen_deg == pytest.approx(100 * seen_s, abs=1e-3)
    assert not gaze.tracked.all()


def test_taking_the_headset_off_pauses_and_a_trial_without_it_is_flagged(make_study):
    study = make_study(seconds=1)
    with sitting(study) as person:
        person.press(is_worn=False)  # a sensor that has never seen a face says nothing
        person.frames(101, is_worn=False)
        person.press(is_worn=True)
        assert person.frames(30, is_worn=False) == person.frames(is_worn=True) == "picture"
        assert person.frames(52, is_worn=False) == "pause"
        assert "taken off" in person.status()["alarm"]
        person.order("resume")
        person.press(is_worn=False)
        person.frames(101, is_worn=False)
    assert outcomes(study) == [("complete", 1), ("interrupted", 1), ("complete", 2)]
    assert study.trials()[1].details["reason"] == "taken_off"
    flags = {each.trial_id: "headset off" in each.flags for each in check_quality(study)}
    assert flags == {1: False, 3: True}


def test_the_headset_may_come_off_in_a_rest(make_study):
    with sitting(make_study(seconds=1, rest_every=1)) as person:
        person.press(is_worn=True)
        person.frames(102, is_worn=True)
        assert person.frames(200, is_worn=False) == "rest"


def test_a_flat_picture_in_a_headset_is_stored_in_its_pixels(make_study, tmp_path):
    write_photo(tmp_path / "images" / "photo.png", (400, 300))
    screen = {"screen_width_cm": 320, "screen_height_cm": 150, "screen_distance_cm": 100}
    study = make_study("", seconds=1, random_start=True, **screen)
    with sitting(study, eyes=True) as person:
        person.order("skip")  # the calibration check
        person.frames(facing=(120, 0))
        person.machine.obey(Command("recentre"))
        person.press(facing=(120, 0))
        person.frames(50, facing=(-60, 0))  # with the back to it
        person.frames(51, facing=(165, 0), gaze=quaternion_facing(100, 10))
    (trial,) = study.trials()
    head, gaze = study.trace(trial, "head"), study.trace(trial, "eye")
    assert head.points[0] == pytest.approx((nan, nan), nan_ok=True)
    assert head.points[-1] == pytest.approx((400, 150), abs=1e-3)  # it is 200 cm wide
    assert gaze.in_degrees().points[-1] == pytest.approx((-20, 10), abs=1e-3)


def ratings(study):
    return [(each.block, each.trial_id, each.value) for each in responses(study)]


def test_every_block_is_rated_and_each_rating_is_placed(make_study):
    study = make_study("abcdef", seconds=1, rest_every=3, comfort_rating=True)
    with sitting(study) as person:
        assert [person.view() for _ in range(3)] == ["dot", "dot", "question"]
        assert person.press() == person.order("rate 9") == "question"
        assert person.order("rate 4") == "rest"
        assert person.order("pause") == "pause"
        assert person.order("resume") == person.press() == "rest"  # as if the button bounced
        person.frames(20)
        assert person.press() == "facing"
        assert [person.view() for _ in range(3)] == ["dot", "dot", "question"]
        person.frames(199)
        assert person.order("rate 2") == "end"
    assert ratings(study) == [(1, 3, "4"), (2, 6, "2")]
    assert responses(study)[1].response_time_s == pytest.approx(2)
    events = [event for event in study.events() if event.kind == "comfort"]
    assert [(event.message, event.trial_id) for event in events] == [("4", 3), ("2", 6)]
    assert events[1].time_s == pytest.approx(3)
    block = ["stimulus"] * 3 + ["question"]
    assert [kind for kind, _ in steps_of(study, sessions(study)[0].id)] == [*block, "rest", *block]


def test_without_rests_a_day_is_one_block_and_a_skip_ends_it_too(make_study):
    study = make_study("abcd", seconds=1, days=2, comfort_rating=True)
    for answer in ("rate 5", "skip"):
        with sitting(study) as person:
            person.view()
            assert person.order("skip") == "question"
            assert person.order(answer) == "end"
    assert ratings(study) == [(1, 2, "5"), (2, 4, None)]


def test_blocks_keep_their_place_and_their_rating_when_a_session_is_cut_short(make_study):
    study = make_study("abcde", seconds=1, rest_every=2, comfort_rating=True)
    with sitting(study) as person:
        person.view()
    with sitting(study) as person:
        assert person.view() == "question"
    with sitting(study) as person:
        assert person.frames() == "question"
        assert person.order("rate 3") == "facing"
    with sitting(study) as person:
        assert person.frames() == "facing"
    assert ratings(study) == [(1, 2, "3")]


def test_simulated_viewers_answer_too(make_study):
    study = make_study("abc", seconds=0.2, rest_every=2, comfort_rating=True)
    record(study, "S1", "simulated", fast=True)
    assert [(block, trial_id) for block, trial_id, value in ratings(study) if value] == [
        (1, 2),
        (2, 3),
    ]


@pytest.mark.parametrize("cut", ["pause", "redo", "fault", "stop"])
def test_redo_means_the_trial_that_was_cut_short(study, cut):
    with sitting(study) as person:
        person.view()
        person.press()
        person.frames(20)
        if cut == "fault":
            person.frames(faults=frozenset({Fault.DASHBOARD}))
        else:
            person.order(cut)
        person.order("redo")
    with sitting(study) as person:
        person.order("redo")
        person.view()
    assert outcomes(study) == [("complete", 1), ("redone", 1), ("complete", 2)]
    assert study.trials()[1].stimulus == study.trials()[2].stimulus


def test_a_second_redo_reaches_no_further_back(study):
    with sitting(study) as person:
        person.view()
        person.view()
        person.order("redo")
        person.order("redo")
    assert outcomes(study) == [("complete", 1), ("redone", 1)]


def test_a_pause_outlasts_a_skip_and_a_redo(make_study):
    study = make_study(seconds=1, rest_every=1)
    with sitting(study) as person:
        person.order("pause")
        assert person.order("skip") == person.order("redo") == "pause"
        assert person.order("resume") == "facing"
    assert [kind for kind in event_kinds(study) if kind in ("paused", "resumed")] == [
        "paused",
        "resumed",
    ]


def test_a_commit_that_is_rolled_back_leaves_no_stale_id(study, monkeypatch):
    append_samples, failures = Study.append_samples, [SalScopeError("The disk is full.")]

    def fail_once(self, *arguments):
        if failures:
            raise failures.pop()
        append_samples(self, *arguments)

    monkeypatch.setattr(Study, "append_samples", fail_once)
    with pytest.raises(SalScopeError, match="disk is full"):
        record(study, "S1", "simulated", fast=True)
    (session,) = sessions(study)
    assert {trial.session_id for trial in study.trials()} == {session.id}
    assert study.trace(study.trials()[0]).time_s[0] == 0
    assert study.query("PRAGMA foreign_key_check") == []


def test_the_operators_commands(study):
    note = 'sneezed,\t"twice"\n<b>'
    with sitting(study) as person:
        person.view()
        person.order("redo")
        person.press()
        person.frames(30)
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


def test_who_is_not_shown_a_late_stimulus_is_said(study, write_panoramas, tmp_path, salscope):
    with sitting(study) as person:
        for _ in range(3):
            person.view()
    assert salscope("prepare", study.folder).stdout == "3 stimuli are ready to show.\n"
    add_images(study, write_panoramas(tmp_path / "late", "x"))
    add_images(study, write_panoramas(tmp_path / "practice", ["warm-up"]))
    assert "not shown to whoever had begun by then: x." in salscope("prepare", study.folder).stdout
    said = salscope("record", study.folder, "--participant", "P1", "--device", "desktop").stderr
    assert "not shown to P1: x." in said
    assert "every stimulus of their version" in said
    record(study, "S1", "simulated", fast=True)
    assert {trial.stimulus for trial in study.trials(participant="S1")} == {*"abcx", "warm-up"}
