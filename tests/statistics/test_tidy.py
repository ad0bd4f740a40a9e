import csv

import pytest

from salscope.app import api


def rows_of(study, name, *arguments, who="P7", **options):
    rows = api.tidy_table(study, name, *arguments, **options).to_pylist()
    return [row for row in rows if row.get("participant", who) == who and row["stimulus"] == "a"]


@pytest.fixture
def with_regions(rated_study):
    circles = {"centre": ((0, 0), (15, 0)), "right": ((90, 0), (110, 0))}
    api.annotate(
        rated_study,
        [
            api.Region(
                stimulus="a", name=name, shape="circle", keyframes=[{"time_s": 0, "points": points}]
            )
            for name, points in circles.items()
        ],
    )
    return rated_study


def test_a_trial_has_its_measures_fields_and_answers(rated_study):
    (row,) = rows_of(rated_study, "trials")
    assert (row["fixation_count"], row["saccade_count"]) == (2, 1)
    assert row["fixation_time_s"] == pytest.approx(5, abs=0.3)
    assert row["first_fixation_s"] == pytest.approx(2, abs=0.2)
    assert row["path_deg"] == pytest.approx(90, abs=8)
    assert row["mean_saccade_deg"] == pytest.approx(row["path_deg"], abs=1)
    assert row["explored_share"] == pytest.approx(2 * 0.032, abs=0.008)  # two caps of 20.6°
    joined = {"task": "free", "age": 27, "light": "day", "rating": 8, "rating_time_s": 2.75}
    assert {name: row[name] for name in joined} == joined


def test_fixations_and_saccades_keep_to_the_time_window(rated_study):
    first, second = rows_of(rated_study, "fixations")
    assert (first["lon_deg"], second["lon_deg"]) == pytest.approx((0, 90), abs=8)
    (turn,) = rows_of(rated_study, "saccades")
    assert (turn["onset_s"], turn["duration_s"]) == pytest.approx((1, 1), abs=0.25)
    assert turn["peak_speed_deg_per_s"] == pytest.approx(90, abs=8)
    (late,) = rows_of(rated_study, "fixations", api.Selection(start_s=3))
    assert (late["onset_s"], late["window_from_s"]) == (3, 3)
    assert not rows_of(rated_study, "saccades", api.Selection(start_s=3))


def test_regions_are_measured_in_bins_and_by_group(with_regions):
    right = [row for row in rows_of(with_regions, "regions", bin_s=2) if row["region"] == "right"]
    assert [row["dwell_s"] for row in right] == pytest.approx([0.2, 2, 2], abs=0.11)
    (move,) = rows_of(with_regions, "transitions")
    assert (move["from_region"], move["to_region"], move["count"]) == ("centre", "right", 1)
    groups = (api.find_group(with_regions, f"task={task}") for task in ("free", "search"))
    course = rows_of(with_regions, "time-course", api.Selection(*groups))
    late = [row for row in course if (row["region"], row["bin_start_s"]) == ("right", 4)]
    assert [(row["selection"], row["viewers"], row["dwell_share"]) for row in late] == [
        ("task=free", 6, 1),
        ("task=search", 6, 0),
    ]


def test_excluded_trials_take_their_answers_with_them(rated_study):
    api.exclude(rated_study, api.trials_of(rated_study, "P7", "a"), "asleep")
    rows = [
        r for r in api.tidy_table(rated_study, "responses").to_pylist() if r["participant"] == "P7"
    ]
    assert [(row["stimulus"], row["question"]) for row in rows] == [
        (None, "mood.calm"),
        ("b", "rating"),
        ("c", "rating"),
    ]


def test_the_command_keeps_text_as_text(rated_study, salscope, tmp_path):
    for number in range(12):
        rated_study.set_fields(f"P{number}", {"code": f"00{number}", "trial": "=1+1"})
    salscope("table", rated_study.folder, "trials", "--out", out := tmp_path / "trials.csv")
    with out.open(encoding="utf-8") as file:
        first, *others = csv.DictReader(file)
    assert (first["code"], first["trial_factor"], len(others)) == ("000", "'=1+1", 35)
    refused = salscope("table", rated_study.folder, "regions", "--out", out, fails=True)
    assert "region yet" in refused.stderr


def test_a_trial_without_tracking_has_no_measures(study, add_path, tmp_path):
    add_path(study, "seen", "a", (0, 0, 0), (4, 0, 0))
    add_path(study, "lost", "a", (0, 0, 0), (4, 0, 0), lost_s=(-1, 5))
    add_path(study, "brief", "a", (0, 0, 0), (1, 0, 0))
    late = api.tidy_table(study, "trials", api.Selection(start_s=2))
    assert late["fixation_count"].to_pylist() == [1, None, None]
    api.export_study(study, tmp_path / "out", format="table")
    rows = csv.DictReader((tmp_path / "out" / "measures.csv").read_text().splitlines())
    assert [row["fixation_count"] for row in rows] == ["1", "", "1"]
