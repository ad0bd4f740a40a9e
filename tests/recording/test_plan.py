from collections import Counter
from queue import SimpleQueue

import numpy as np
import pytest
from PIL import Image

from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening
from salscope.capture.session.display import DisplayCopies, prepare_stimuli
from salscope.capture.session.plan import next_visit
from salscope.capture.session.recorder import record
from salscope.capture.study.results import counted_trials
from salscope.capture.study.sessions import Rig, sessions


def order(study, participant):
    return [step.stimulus.name for step in next_visit(study, participant).viewings]


def test_days_are_equal_and_balanced_and_orders_fresh(make_study, write_panoramas, tmp_path):
    for category, count in {"c": 7, "n": 9, "i": 5}.items():
        write_panoramas(tmp_path / "images" / category, [f"{category}{i}" for i in range(count)])
    study = make_study("", days=3)
    days = next_visit(study, "P1").days
    assert [len(day) for day in days] == [7, 7, 7]
    assert len({name for day in days for name in day}) == 21
    for category in "cni":
        counts = [Counter(name[0] for name in day)[category] for day in days]
        assert max(counts) - min(counts) <= 1
    assert order(study, "P1") == order(study, "P1") != order(study, "P2")
    assert sorted(order(study, "P1")) == sorted(order(study, "P2"))
    study.save_settings(study.protocol.changed(seed=1))
    assert next_visit(study, "P1").days != days


def test_each_recording_runs_one_day(make_study):
    study = make_study("abcd", seconds=0.5, days=2)
    first = order(study, "S1")
    for expected in (2, 4, 4):
        record(study, "S1", "simulated", fast=True)
        assert len(study.trials()) == expected
    assert [trial.stimulus for trial in study.trials()][:2] == first
    assert [trial.details["day"] for trial in study.trials()] == [1, 1, 2, 2]
    assert study.participants()[0].simulated


def test_practice_and_pilot_stay_out_of_results(make_study, write_panoramas, tmp_path):
    write_panoramas(tmp_path / "images" / "Practice", ["warm-up"])
    study = make_study("ab", seconds=0.5)
    record(study, "S1", "simulated", fast=True, pilot=True)
    assert counted_trials(study) == []
    record(study, "S2", "simulated", fast=True, fields={"age": "24"})
    purposes = [trial.purpose for trial in study.trials()]
    assert purposes == ["practice", "pilot", "pilot", "practice", "real", "real"]
    assert sorted(trial.stimulus for trial in counted_trials(study)) == ["a", "b"]
    assert study.participants()[1].fields == {"age": "24"}


def test_a_mistyped_command_is_answered_and_capitals_do_not_matter(study):
    orders, said = SimpleQueue(), []
    for order in ("puase", "Stop"):
        orders.put(order)
    with listening(lambda _, fields: said.append(fields.get("text", ""))):
        record(study, "S1", "simulated", fast=True, orders=orders)
    assert any("no command 'puase'" in text for text in said)
    assert study.trials() == []


def test_a_large_image_gets_a_display_copy(make_study, write_panoramas, tmp_path):
    write_panoramas(tmp_path / "images", ["large"], width_px=1024)
    study = make_study(["small"], display_width_px=512)
    copies, (large, small) = DisplayCopies(study), study.stimuli()
    assert copies.unprepared([large, small]) == [large]
    prepare_stimuli(study)
    with Image.open(copies.path(large)) as copy:
        assert copy.size == (512, 256)
    record(study, "S1", "simulated", fast=True)
    sizes_px = {trial.stimulus: trial.details["shown_size_px"] for trial in study.trials()}
    assert sizes_px == {"small": [256, 128], "large": [512, 256]}


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_damaged_stimulus_is_found_before_the_first_trial(study, damage):
    damage(study.stimuli()[1].path)
    with pytest.raises(SalScopeError, match=r"b\.png"):
        record(study, "S1", "simulated", fast=True)
    assert study.participants() == study.trials() == []


@pytest.mark.parametrize(
    ("name", "device", "cause"),
    [
        ("", "simulated", "no participant ID"),
        ("S1\n", "simulated", "no participant ID"),
        ("s1", "simulated", "has a participant S1"),
        ("S1", "desktop", "is a simulated viewer"),
        ("S2", "vive", "no device vive"),
    ],
)
def test_a_bad_request_changes_nothing(study, name, device, cause):
    record(study, "S1", "simulated", fast=True)
    before = study.participants(), study.trials(), study.events()
    with pytest.raises(SalScopeError, match=cause):
        record(study, name, device)
    assert (study.participants(), study.trials(), study.events()) == before


@pytest.mark.parametrize("eye_gaze", [False, True])
def test_one_study_records_all_four_kinds(mixed_study, eye_gaze):
    study = mixed_study(seconds=1.5, eye_gaze=eye_gaze, random_start=True)
    record(study, "S1", "simulated", fast=True)
    (session,) = sessions(study)
    assert session.rig == Rig("simulated", "Simulated viewer", (53.1, 29.9, 65))
    assert study.has_samples("eye") == eye_gaze
    trials = {trial.stimulus: trial for trial in study.trials()}
    assert len(study.kinds) == len(trials) == 4
    for stimulus in study.stimuli():
        trial = trials[stimulus.name]
        trace = study.trace(trial, "eye" if eye_gaze else "head")
        assert trial.status == "complete"
        assert trace.duration_s == pytest.approx(2 if stimulus.is_moving else 1.5, abs=0.012)
        assert trace.surface.contains(trace.points).all()
        assert np.ptp(trace.in_degrees().points[:, 0]) > 1
        assert trial.details.get("late_frames") == (0 if stimulus.is_moving else None)
        shown = study.samples(trial.id, "frames")["frame"].tolist()
        assert shown == (list(range(60)) if stimulus.is_moving else [])


def test_a_flat_screen_refuses_the_sphere_before_anyone_is_recorded(mixed_study):
    study = mixed_study()
    with pytest.raises(SalScopeError, match="cannot show this study's 360° stimuli"):
        record(study, "P1", "gazepoint", tracker="not an address")
    assert study.participants() == sessions(study) == []
