import csv
import json

import numpy as np
import pytest

from salscope.app import api
from salscope.model.attention.overlays import Overlay


def test_the_command_finds_the_planted_difference_and_no_other(rated_study, salscope, tmp_path):
    out = tmp_path / "contrast.csv"
    done = salscope("contrast", rated_study.folder, "--by", "task", "--json", "--out", out)
    summary = json.loads(done.stdout)
    a, b, c = (summary["stimuli"][name] for name in "abc")
    assert summary["groups"] == ["task=free", "task=search"]
    assert (a["viewers"], a["paired"]) == ([6, 6], False)
    assert a["p_value"] <= a["p_adjusted"] < 0.02
    assert min(b["p_adjusted"], c["p_adjusted"]) > 0.05
    places = {each["more_in"]: abs(each["lon_deg"]) for each in a["clusters"]}
    assert places == pytest.approx({"first": 90, "second": 180}, abs=6)
    with out.open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["stimulus"] == "a"]
    assert {row["more_in"] for row in rows} == {"task=free", "task=search"}


def test_a_time_before_the_groups_part_shows_no_difference(rated_study):
    result = api.contrast(rated_study, "task", api.Selection(end_s=0.9), permutations=200)
    assert result.differences["a"].p_value == 1


def test_a_factor_of_the_stimuli_pools_each_persons_maps(rated_study):
    searching = api.Selection(api.find_group(rated_study, "task=search"))
    (pooled,) = api.contrast(rated_study, "light", searching).summary()["stimuli"].values()
    assert (pooled["paired"], pooled["viewers"]) == (True, (6, 6))
    assert pooled["p_value"] == pytest.approx(2 / 2**6, abs=0.012)  # the least that six can give


def test_people_who_saw_a_stimulus_both_ways_get_a_paired_test(study, add_path):
    study.save_settings(study.analysis.changed(showings="all"))
    for number in range(8):  # they differ from each other by more than the 8° between showings
        for lon_deg in (3 * number, 3 * number + 8):
            add_path(study, f"P{number}", "a", (0, lon_deg, 0), (2, lon_deg, 0))
    difference = api.contrast(study, "showing").differences["a"]
    assert difference.paired
    assert difference.p_value < 0.05


def test_outlines_enclose_the_clusters(rated_study):
    groups = (api.find_group(rated_study, f"task={task}") for task in ("free", "search"))
    overlay = Overlay(api.scenes_of(rated_study)[0], api.Selection(*groups))
    middles_deg = [np.nanmedian(np.abs(line.points[:, 0])) for line in overlay.marks(["clusters"])]
    assert {round(each / 90) for each in middles_deg} == {1, 2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--by FIELD"),
        (("--by", "tusk"), "task"),
        (("--by", "rating"), "two values"),
        (("--participants", "P1,P2", "--minus", "others"), "3 viewers"),
    ],
)
def test_what_cannot_be_compared_is_refused(rated_study, salscope, arguments, cause):
    assert cause in salscope("contrast", rated_study.folder, *arguments, fails=True).stderr
