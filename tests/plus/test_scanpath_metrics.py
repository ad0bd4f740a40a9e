import numpy as np
import pytest

from salscope.capture.geometry.sphere import wrap_lon_deg
from salscope.capture.surfaces.plane import Plane
from salscope.capture.surfaces.sphere import SPHERE
from salscope.capture.trace import Trace
from salscope.model.attention.fixations import Fixations
from salscope.model.metrics.scanpaths import compare_scanpaths, dtw, levenshtein, likeness, movement
from salscope.model.metrics.sequences import multimatch, scanmatch

PHOTO, PAIR = Plane((800, 600)), np.array([[0, 1]])


def along_equator(times_s, lons_deg, rate_hz=10):
    time_s = np.arange(times_s[-1] * rate_hz + 1) / rate_hz
    lon_deg = wrap_lon_deg(np.interp(time_s, times_s, lons_deg))
    return Trace("p", time_s, np.stack([lon_deg, 0 * lon_deg], axis=1))


def test_dtw_agrees_with_the_plain_recurrence():
    distances = np.random.default_rng(0).random((5, 7, 9))
    best = np.full((5, 8, 10), np.inf)
    best[:, 0, 0] = 0
    for i, j in np.ndindex(7, 9):
        before = np.min([best[:, i, j], best[:, i + 1, j], best[:, i, j + 1]], axis=0)
        best[:, i + 1, j + 1] = distances[:, i, j] + before
    assert dtw(distances) == pytest.approx(best[:, -1, -1])


@pytest.mark.parametrize(("a", "b", "edits"), [("kitten", "sitting", 3), ("flaw", "lawn", 2)])
def test_levenshtein_of_words(a, b, edits):
    assert levenshtein(np.array([*a])[:, None] == np.array([*b])) == edits


def test_distance_crosses_the_seam():
    scores = likeness([along_equator([0, 5], [179, 179])], [along_equator([0, 5], [-179, -179])])
    assert (scores.dtw_deg, scores.levenshtein, scores.recurrence) == pytest.approx((2, 0, 1), 1e-3)


def test_opposite_viewers_share_nothing():
    scores = likeness([along_equator([0, 5], [0, 0]), along_equator([0, 9], [90, 90])])
    assert (scores.dtw_deg, scores.levenshtein, scores.recurrence) == pytest.approx((90, 1, 0))


def test_dtw_forgives_a_delay():
    early = along_equator([0, 1, 3, 8], [0, 0, 100, 100])
    late = along_equator([0, 4, 6, 8], [0, 0, 100, 100])
    assert likeness([early], [late]).dtw_deg == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("rate_hz", [10, 90])
def test_movement_of_a_known_turn_across_the_seam(rate_hz):
    moves = movement([along_equator([0, 6, 10], [100, 100, 300], rate_hz)])
    assert moves.fixation_share == pytest.approx(0.6, abs=0.01)
    assert moves.moving_speed_deg_per_s == pytest.approx(50, abs=0.1)
    assert moves.longitude_covered_deg == pytest.approx(200, abs=0.1)
    assert moves.speed_shares == pytest.approx((0.6, 0, 0, 0.4, 0, 0), abs=0.01)


def test_lost_tracking_counts_as_neither_fixation_nor_movement():
    trace = along_equator([0, 6, 10], [0, 0, 200])
    trace.points[10:29] = np.nan
    assert movement([trace]).fixation_share == pytest.approx(0.5)


def test_a_viewer_who_never_moves_wins_on_dtw_and_is_given_away_by_movement():
    people = [along_equator([0, 2, 4], [0, side, 0]) for side in (-80, 80)]
    scores = compare_scanpaths([along_equator([0, 4], [0, 0])], people)
    assert scores.likeness.dtw_deg < scores.human_likeness.dtw_deg
    assert (scores.movement.fixation_share, scores.human_movement.fixation_share) == (1, 0)


def test_predicted_viewers_get_only_as_much_time_as_people():
    scores = compare_scanpaths([along_equator([0, 9], [0, 270])], [along_equator([0, 3], [0, 90])])
    assert scores.movement.longitude_covered_deg == pytest.approx(90)
    assert np.isnan(scores.human_likeness.dtw_deg)


def fixations(surface, *rows):
    """Each row is a position and a duration."""
    rows = np.array(rows, float)
    return Fixations(rows[:, :2], np.zeros(len(rows)), rows[:, 2], surface)


def test_multimatch_agrees_with_multimatch_gaze():
    a = fixations(PHOTO, (100, 100, 0.2), (300, 150, 0.3), (350, 400, 0.25), (120, 380, 0.4))
    b = fixations(
        PHOTO, (120, 90, 0.3), (200, 200, 0.1), (420, 260, 0.2), (400, 500, 0.5), (90, 300, 0.2)
    )
    other, same, short = multimatch([a, b, a[:2]], np.array([[0, 1], [0, 0], [0, 2]]))
    assert other == pytest.approx([0.948781, 0.877966, 0.953990, 0.873388, 0.583333], abs=1e-6)
    assert same.tolist() == [1] * 5
    assert np.isnan(short).all()


def test_multimatch_follows_great_circles_across_the_seam():
    paths = [
        fixations(SPHERE, *((lon, 0, 1) for lon in each))
        for each in ([70, 80, 100], [160, 170, -170])
    ]
    assert multimatch(paths, PAIR)[0] == pytest.approx([1, 1, 1, 0.5, 1])


def test_scanmatch_by_hand():
    """Of 4 and 6 letters: two match whole, and two are one cell apart."""
    a = fixations(PHOTO, (30, 30, 0.1), (700, 500, 0.1))
    b = fixations(PHOTO, (40, 40, 0.1), (400, 30, 0.1), (770, 500, 0.1))
    assert scanmatch([a, b], PAIR) == pytest.approx([(2 * 3.5 + 2 * 2.5) / (6 * 3.5)])


@pytest.mark.parametrize(("lon_deg", "score"), [(179, 1), (-179, 2.5 / 3.5), (0, 0)])
def test_scanmatch_across_the_seam(lon_deg, score):
    paths = [fixations(SPHERE, (each, 1, 1)) for each in (170, lon_deg)]
    assert scanmatch(paths, PAIR) == pytest.approx([score], abs=0.01)


def test_a_listed_fixation_holds_until_the_next():
    points, lasting_s = np.array([[100, 300], [700, 300]]), np.array([0.9, 0.1])
    listed = Trace("p", [0, 1], points, "fixation", lasting_s, PHOTO)
    sampled = Trace("q", np.arange(12) / 10, points[[0] * 10 + [1] * 2], "eye", None, PHOTO)
    assert likeness([listed], [sampled]).dtw_deg == pytest.approx(0, abs=1e-3)
    assert movement([listed]).fixation_share == pytest.approx(1 / 1.1)
