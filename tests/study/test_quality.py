import json
import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from salscope.app.cli.main import main
from salscope.capture.errors import SalScopeError
from salscope.capture.study.annotations import Note, Tag, annotate, annotations
from salscope.capture.study.exclusions import exclude
from salscope.capture.study.quality_rules import QualityRules
from salscope.capture.study.records import Event, Participant
from salscope.capture.study.withdrawal import is_flagged, register_run
from salscope.capture.surfaces.sphere import SPHERE
from salscope.capture.trace import Trace
from salscope.model.attention.maps import peak_of
from salscope.model.attention.quality import check_quality, exclude_flagged
from salscope.model.attention.scenes import require_scenes, scenes_of

SWEEP = [(0, 0, 0), (20, 101, 7)]


def test_each_rule_flags_its_own_fault(study, add_path):
    for name in "1234":
        add_path(study, name, "a", *SWEEP)
    add_path(study, "gap", "a", *SWEEP, lost_s=(3, 3.8))
    add_path(study, "gap, lost tracking", "a", *SWEEP, lost_s=(3, 9))
    add_path(study, "off-dot start", "a", (0, 0, 35), (20, 101, 7))
    add_path(study, "frozen pose", "a", (0, 0, 0), (9, 50.5, 0), (12, 50.5, 0), (20, 101, 7))
    add_path(study, "low coverage", "a", (0, 0, 0), (20, 11, 7))
    for each in check_quality(study):
        assert ", ".join(sorted(each.flags)) == (
            "" if each.participant.isdigit() else each.participant
        )
    assert exclude_flagged(study) == 5
    assert [trace.participant for trace in scenes_of(study)[0].traces()] == list("1234")


def test_maps_follow_an_exclusion_and_its_reversal(viewed_study, salscope, tmp_path):
    def written_map():
        salscope("maps", viewed_study.folder, "--out", tmp_path / "maps", "--width", 360)
        return np.load(tmp_path / "maps" / "a.npy")

    before = written_map()
    salscope("exclude", viewed_study.folder, "--participant", "L1", "--reason", "dizzy")
    assert peak_of(SPHERE, written_map()) == pytest.approx((90, 30), abs=1)
    listed = json.loads(salscope("quality", viewed_study.folder, "--json").stdout)
    assert [row["excluded"] for row in listed] == ["dizzy"] * 3
    salscope("include", viewed_study.folder, "--all")
    assert np.array_equal(written_map(), before)


def test_withdrawal_leaves_no_byte_behind_and_flags_runs(
    viewed_study, add_path, salscope, tmp_path
):
    study, earlier, later = (
        viewed_study,
        tmp_path / "earlier",
        viewed_study.folder / "runs" / "later",
    )
    earlier.mkdir()
    register_run(study, earlier, {"L1"})
    trial_id = add_path(study, "LEAVER", "a", (0, 12.345, 6.789), (9, 54.321, -9.876))
    samples = study.samples(trial_id, "head").tobytes()[160:192]
    study.set_fields("LEAVER", {"remark": "SECRET-FIELD"})
    study.add_event(Event("note", "SECRET-EVENT", trial_id=trial_id))
    annotate(study, [Note(trial_id=trial_id, time_s=1, text="SECRET-NOTE")])
    later.mkdir(parents=True)
    register_run(study, later, {"L1", "LEAVER"})

    def files():
        return b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())

    assert all(trace in files() for trace in (samples, b"LEAVER", b"SECRET"))
    salscope("withdraw", study.folder, "--participant", "LEAVER", "--yes")
    assert not any(trace in files() for trace in (samples, b"LEAVER", b"SECRET"))
    assert (is_flagged(earlier), is_flagged(later)) == (False, True)
    assert (len(study.trials()), annotations(study, Note)) == (12, [])


def test_annotations_from_the_command_line(viewed_study, salscope):
    folder = viewed_study.folder
    region = salscope("annotate", "region", folder, "a", "Door", "box", "-30,10", "-10,-5.5").stdout
    salscope("annotate", "tag", folder, "a", "indoors")
    salscope("annotate", "note", folder, "a", "L1", 2.5, 'said "ouch"')
    assert "no stimulus z" in salscope("annotate", "tag", folder, "z", "x", fails=True).stderr
    listing = json.loads(salscope("annotate", "list", folder).stdout)
    assert listing["regions"][0]["points_deg"] == [[-30, 10], [-10, -5.5]]
    assert (listing["tags"][0]["text"], listing["notes"][0]["text"]) == ("indoors", 'said "ouch"')
    salscope("annotate", "remove", folder, region.strip())
    assert "has a region" in salscope("regions", folder, fails=True).stderr


def test_a_study_with_every_trial_excluded_says_so(viewed_study):
    exclude(viewed_study, viewed_study.trials(), "pilot")
    with pytest.raises(SalScopeError, match="takes exclusions back"):
        require_scenes(viewed_study)


def test_a_trial_of_eye_gaze_alone_is_not_lost(study, add_path):
    add_path(study, "p", "a", *SWEEP, signal="eye")
    assert [each.flags for each in check_quality(study)] == [[]]


@pytest.mark.parametrize("signals", [("head", "eye"), ("eye",)])
def test_lost_gaze_is_flagged_and_blinks_are_not(study, signals):
    time_s = np.arange(2001) / 100
    points = np.column_stack([time_s * 5, time_s / 3])
    unseen = {
        "blinks": (time_s % 2 > 1) & (time_s % 2 < 1.25),
        "once": (time_s > 4) & (time_s < 4.95),
        "half": time_s > 10,
        "all": time_s >= 0,
    }
    for name, is_lost in unseen.items():
        seen = {"head": points, "eye": np.where(is_lost[:, None], np.nan, points)}
        study.add_participant(Participant(name))
        study.add_trial("a", [Trace(name, time_s, seen[each], each) for each in signals], "table")
    checked = check_quality(study, QualityRules(least_coverage_deg=0))
    both = ["lost tracking", "gap"] if signals == ("eye",) else ["lost gaze", "gap in gaze"]
    assert [each.flags for each in checked] == [[], both[1:], both, both]
    assert [each.lost_share for each in checked] == pytest.approx([0, 0.95 / 20, 0.5, 1], abs=1e-6)


def test_a_field_needs_a_name(viewed_study, salscope):
    refusal = salscope("annotate", "field", viewed_study.folder, "L1", " ", "x", fails=True).stderr
    assert "needs a name" in refusal
    viewed_study.set_fields("L1", {" side ": "left"})
    assert viewed_study.participants()[0].fields == {"side": "left"}
    with pytest.raises(SalScopeError, match="no participant L9"):
        viewed_study.set_fields("L9", {"side": "left"})


def test_a_refused_table_stores_no_rule(viewed_study, salscope, tmp_path):
    flags = ["--longest-gap-s", 9, "--out", tmp_path / "table.txt"]
    salscope("quality", viewed_study.folder, *flags, fails=True)
    assert annotations(viewed_study, QualityRules) == []


def test_text_stays_text_and_patterns_expand_on_windows(
    study, write_panoramas, tmp_path, monkeypatch
):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["salscope", *map(str, arguments)])
        with pytest.raises(SystemExit, match="0"):
            main()

    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.chdir(write_panoramas(tmp_path / "more", ["x1", "x[1]", "y1", "y2"]))
    run("annotate", "tag", study.folder, "a", "*")
    run("add", study.folder, "x[1].png", "y*.png")
    assert [tag.text for tag in annotations(study, Tag)] == ["*"]
    assert [each.name for each in study.stimuli()][3:] == ["x[1]", "y1", "y2"]
