import csv

import numpy as np
import pytest

from salscope.app.reports.region_table import region_table
from salscope.app.reports.tidy import tidy_table
from salscope.capture.errors import SalScopeError
from salscope.capture.study.annotations import annotate
from salscope.capture.study.regions import Region
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.groups import find_group
from salscope.model.attention.maps import peak_of
from salscope.model.attention.regions import region_rows
from salscope.model.attention.scenes import scenes_of
from salscope.model.attention.selection import Selection


def circle(name, lon_deg, lat_deg, radius_deg):
    points = [(lon_deg, lat_deg), (lon_deg, lat_deg - radius_deg)]
    return Region(stimulus="a", name=name, shape="circle", points_deg=points)


def test_dwell_entry_and_visits_across_the_seam(study, add_path):
    there_and_back = [(0, 0, 0), (1, 180, 0), (3, 180, 0), (4, 0, 0), (5, 180, 0), (6, 180, 0)]
    add_path(study, "twice", "a", *there_and_back)
    add_path(study, "beside", "a", (0, 130, 0), (6, 130, 0))
    centre, in_view = region_rows(scenes_of(study)[0], [circle("back", 180, 0, 10)])
    assert centre["dwell_s"] == pytest.approx(3.15 / 2)
    assert (centre["first_entry_s"], centre["visits"], centre["share_of_viewers"]) == (1, 1, 0.5)
    assert (in_view["counted"], in_view["share_of_viewers"]) == ("within view", 1)


def test_a_gap_adds_no_dwell_and_no_visit(study, add_path):
    add_path(study, "p", "a", (0, 0, 0), (6, 0, 0), lost_s=(2, 4))
    row = region_rows(scenes_of(study)[0], [circle("front", 0, 0, 10)], per_viewer=True)[0]
    assert (row["dwell_s"], row["visits"]) == (pytest.approx(4), 1)


def test_the_table_sets_predicted_beside_true_shares(viewed_study, salscope, tmp_path):
    annotate(viewed_study, [circle("=left", -90, 0, 45)])
    salscope("regions", viewed_study.folder, "--model", "uniform", "--out", tmp_path / "r.csv")
    row = next(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert row["region"] == "'=left"
    assert float(row["true_share"]) == pytest.approx(8 / 20, abs=0.002)
    assert float(row["predicted_share"]) == pytest.approx((1 - np.cos(np.pi / 4)) / 2, abs=0.002)


def test_a_priors_share_is_fitted_on_the_other_stimuli(study, add_path):
    for stimulus, lat_deg in zip("abc", (-50, 50, 50), strict=True):
        add_path(study, "p", stimulus, (0, 0, lat_deg), (2, 0, lat_deg))
    annotate(study, [circle("up", 0, 50, 35)])
    assert region_table(study, models=["front-centre"])[0]["predicted_share"] > 0.99


def test_without_fixations_there_is_no_share(study, add_path):
    add_path(study, "p", "a", (0, 0, 0), (2, 100, 0))
    assert region_rows(scenes_of(study)[0], [circle("front", 0, 0, 10)])[0]["true_share"] is None


def test_a_circle_keeps_its_size_when_moved_over_a_pole():
    points = circle("c", 0, 0, 20).points_at(0, SPHERE)
    area = SPHERE.area("circle", SPHERE.dragged("circle", points, (0, 0), (170, 85)))
    assert area.radius_deg == pytest.approx(20)
    assert area.contains(np.array([(-10, 80), (170, 60)])).tolist() == [True, False]


def test_groups_windows_and_differences(viewed_study):
    scene, people = scenes_of(viewed_study)[0], viewed_study
    left, right = find_group(people, "side=L"), find_group(people, "R1, R2")
    assert peak_of(SPHERE, Selection(right).map(scene, 360)) == pytest.approx((90, 30), abs=1)
    assert peak_of(SPHERE, Selection(end_s=1).map(scene, 360)) == pytest.approx((0, 0), abs=1)
    difference = Selection(left, minus=right).map(scene, 360)
    assert peak_of(SPHERE, difference) == pytest.approx((-90, 0), abs=1)
    assert peak_of(SPHERE, -difference) == pytest.approx((90, 30), abs=1)
    with pytest.raises(SalScopeError, match="no participant L3"):
        find_group(people, "L1,L3")


def test_an_interval_holds_only_what_is_possible(study, add_path):
    for who, lon_deg in (("p", 0), ("q", 0), ("r", 90)):
        add_path(study, who, "a", (0, lon_deg, 0), (2, lon_deg, 0))
    annotate(study, [circle("front", 0, 0, 10)])
    row = region_table(study)[0]
    assert row["dwell_s_low"] == row["visits_low"] == 0
    assert row["dwell_s_high"] > row["dwell_s"]
    share = tidy_table(study, "time-course").to_pylist()[0]
    assert (share["dwell_share_low"], share["dwell_share_high"]) == (0, 1)
