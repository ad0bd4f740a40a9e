import numpy as np
import pytest

from salscope.capture.study.store import Study
from salscope.model.attention.findings import find


def test_counts_speeds_and_steps(study, add_path):
    for name in ("p", "q"):
        add_path(study, name, "a", (0, 1, 1), (2, 1, 1), (3, 41, 1), (4, 41, 1))
    found = find(study)
    grid = np.array(found.grid_s)
    assert (grid[39, 40], grid[39, 49], grid.sum()) == pytest.approx((4, 2, 6))
    assert found.fixation_speeds_s[0] == pytest.approx(6)
    assert found.saccade_speeds_s[4] == pytest.approx(2)  # 36 to 45°/s
    assert found.mean_step_deg["p"] == pytest.approx(4, abs=0.01)
    assert found.agreement_cc == pytest.approx([1], abs=1e-4)


def test_one_viewer_agrees_with_nobody(study, add_path):
    add_path(study, "p", "a", (0, 0, 0), (2, 0, 0))
    assert "too few viewers" in find(study).verdict()


def test_real_viewers_agree_more_as_groups_grow(avtrack_folder):
    with Study(avtrack_folder) as study:
        found = find(study)
    assert (found.agreement_cc[0], found.agreement_cc[-1]) == pytest.approx((0.40, 0.925), abs=0.03)
    assert np.abs(found.random_cc).max() < 0.06
    assert found.verdict().endswith("Every stimulus has enough.")
