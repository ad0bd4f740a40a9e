"""Each kind of step on the trial machine, and going on after a session is cut short."""

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.devices.base import FIVE_DOTS, Aim, Fault, Look
from salscope.capture.devices.poses import quaternion_facing
from salscope.capture.render.card import Card, direction_of
from salscope.capture.render.card_painting import paint_card

from ..recording.driver import outcomes
from ..recording.sitting import sitting

SHOW = {"kind": "stimulus"}
ASK = {"kind": "question", "name": "like", "text": "Like it?", "options": ["yes", "no"]}
SEEK = SHOW | {"target": "{target}", "ends_on_press": True, "dwell_s": 0.5}
SCALE = {
    "kind": "questionnaire",
    "name": "mood",
    "once": True,
    "options": [1, 2, 3],
    "items": [{"name": "up", "text": "Up?"}, {"name": "down", "text": "Down?", "reversed": True}],
    "scores": [{"name": "total", "items": ["up", "down"], "weight": 2}],
}


def answers(study):
    return [(each.question, each.value, each.trial_id) for each in api.responses(study)]


def test_a_question_hangs_where_they_face_and_is_answered_by_pointing(designed):
    study = designed([SHOW, ASK | {"correct": "no"}], "a")
    with sitting(study) as person:
        person.press()
        assert person.frames(101, facing=(150, 0)) == "question"
        assert person.shown.turn_deg == pytest.approx(-150)
        person.frames(98, facing=(150, 0))
        assert person.press(facing=(150, 0)) == "question"  # at no option
        assert person.press(facing=(160, -8)) == "end"
    assert answers(study) == [("like", "no", 1), ("like_correct", "1", 1)]
    assert api.responses(study)[0].response_time_s == pytest.approx(1)


def test_without_consent_nothing_is_recorded_and_it_is_asked_again(designed):
    study = designed([{"kind": "consent", "once": True}, SHOW], "ab", days=2)
    with sitting(study, eyes=True) as person:
        assert person.order("skip") == "consent"
        assert person.order("rate 2") == "end"
    assert not study.trials()
    with sitting(study) as person:
        assert person.order("rate I AGREE") == "facing"
        assert person.view() == "end"
    with sitting(study) as person:
        assert person.frames() == "facing"
    assert answers(study) == [("consent", "no", None), ("consent", "yes", None)]


def test_a_search_ends_on_a_dwell_a_press_or_its_time(designed, draw_targets):
    cue = {"kind": "text", "text": "Find {target}", "seconds": 0.1}
    study = designed([cue, SEEK], seconds=3)
    draw_targets(study)
    with sitting(study) as person:
        assert person.frames() == "message" and person.shown.card.text == "Find the key"
        for facing, presses in (((100, 20), False), ((111, 20), True), ((60, 0), True)):
            person.frames(15)
            person.press()
            person.frames(100)
            person.frames(20, facing=facing)
            person.press(facing=facing) if presses else person.frames(32, facing=facing)
            assert person.frames() == "message"
        person.frames(15)
        person.press()
        assert person.frames(301) == "end"
    found = [(each.value, each.response_time_s) for each in api.responses(study)]
    assert [value for value, _ in found] == ["1", "1", "0", "0"]
    assert [time_s for _, time_s in found] == pytest.approx([1, 1.2, 1.2, None])
    assert [t.details.get("ended_by") for t in study.trials()] == ["dwell", "press", "press", None]


def test_a_redo_asks_again_and_a_skip_does_not_ask(designed):
    study = designed([SHOW, ASK], "ab")
    with sitting(study) as person:
        person.view()
        person.order("rate yes")
        person.order("redo")
        assert person.view() == "question"
        person.order("rate no")
        assert person.order("skip") == "end"
    assert outcomes(study) == [("redone", 1), ("complete", 2), ("skipped", 0)]
    assert [row["like"] for row in api.tidy_table(study, "trials").to_pylist()] == ["no"]


def test_each_session_goes_on_at_the_first_thing_that_is_not_stored(designed):
    hello, bye = ({"kind": "text", "text": text, "once": True} for text in ("Hello", "Bye"))
    study = designed([hello, SHOW, ASK, SCALE, bye], "a")
    with sitting(study) as person:
        person.frames(20)
        assert person.press() == "facing"
    with sitting(study) as person:
        assert person.frames(20) == "message"
        person.press()
        assert person.view() == "question"
    for text, answer in (("Like it?", "yes"), ("Up?", "3"), ("Down?", "1")):
        with sitting(study) as person:
            person.frames()
            assert person.shown.card.text == text
            person.order(f"rate {answer}")
    assert person.shown.card.text == "Bye"
    assert answers(study)[1:] == [
        ("mood.up", "3", None),
        ("mood.down", "1", None),
        ("mood.total", "12", None),
    ]
    with sitting(study) as person:
        assert person.frames() == "end"


def test_recentring_moves_the_dot_in_each_session(designed):
    study = designed([{"kind": "recentre", "once": True}, SHOW], "ab")
    for _ in range(2):
        with sitting(study) as person:
            person.frames(20, facing=(70, 0))
            assert person.press(facing=(80, 0)) == "facing"
            assert person.shown.turn_deg == pytest.approx(-80)
            person.press(facing=(80, 0))
            person.frames(101)
    assert outcomes(study) == [("complete", 1)] * 2


def test_a_cue_is_seen_whole_and_comes_again_after_a_redo(designed):
    cue = {"kind": "text", "text": "Ready", "seconds": 0.1}
    study = designed([cue, SHOW, {"kind": "rest", "once": True}], "ab")
    with sitting(study) as person:
        assert person.frames(50, faults=frozenset({Fault.DASHBOARD})) == "message"
        assert person.frames(12) == "facing"
        assert person.view() == "message"
        assert person.frames(12) == "facing"
        assert person.order("redo") == "message"
        for then in ("message", "rest"):
            person.frames(12)
            assert person.view() == then


@pytest.mark.parametrize(("off_deg", "then"), [(0.5, "facing"), (3, "miscalibrated")])
def test_a_check_in_a_headset_measures_the_error_in_degrees(designed, off_deg, then):
    study = designed([SHOW], "a")
    with sitting(study, eyes=True) as person:
        while person.machine.phase == "check":
            mark = person.frames() and person.shown.mark
            lon_deg, lat_deg = direction_of(mark or (0.5, 0.5))
            if person.machine.phase == "check":
                person.frames(gaze=quaternion_facing(lon_deg, lat_deg + off_deg))
        assert person.frames() == then
    ((question, error_deg, _),) = answers(study)
    assert (question, float(error_deg)) == ("calibration_error_deg", pytest.approx(off_deg, 0.02))


def test_at_a_screen_the_eyes_point_and_a_check_follows_the_calibration(designed):
    study = designed([{"kind": "recentre"}, {"kind": "check"}, SHOW, ASK], "a")
    with sitting(study, screen_px=(1920, 1080)) as person:

        def look(place, **more):
            return person.frames(looks=[Look(person.time_s, place)], **more)

        assert person.frames() == "calibration"
        assert person.frames(aims=[Aim(dot, [dot]) for dot in FIVE_DOTS]) == "check"
        while look(person.shown.mark or (0.5, 0.5)) != "question":
            pass
        for _ in range(20):
            look((0.4, 0.7))
        assert look((0.4, 0.7), pressed=True) == "end"
    assert answers(study) == [("calibration_error_deg", "0", None), ("like", "yes", 1)]


def test_text_runs_right_to_left_and_stays_text(qapp):
    def ink(text):
        return 128 - paint_card(Card(text), (640, 360))[..., 0].astype(float)

    def full_stop_side(word):
        plain, stopped = ink(word).sum(axis=0), ink(f"{word}. . . .").sum(axis=0)
        centres = [np.average(np.arange(640), weights=each) for each in (plain, stopped)]
        return np.sign(centres[0] - centres[1])  # the word makes way for them

    assert (full_stop_side("hello"), full_stop_side("שלום")) == (1, -1)
    assert ink("<b></b>").any()
    longest = ink("word " * 160)
    assert not longest[:10].any() and not longest[-10:].any()
