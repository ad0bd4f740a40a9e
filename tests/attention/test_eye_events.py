"""The eye-event detector, on simulated gaze whose events are known, and on real recordings."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salscope.capture.geometry.screen import Screen
from salscope.capture.geometry.sphere import to_points_deg, to_vectors
from salscope.capture.trace import Trace
from salscope.model.attention.detection import Detector, fixation_events, looks
from salscope.model.attention.eye_events import EyeEvent, classify, network, precision_deg
from salscope.model.attention.eye_events.events import runs
from salscope.model.attention.eye_events.features import FEATURE_COUNT
from salscope.model.attention.eye_events.learning.lund import folds_of, read_lund
from salscope.model.attention.eye_events.learning.scoring import agreement, at_quality, kappa
from salscope.model.attention.fixations import Fixations
from salscope.model.metrics.maps import cc

LOST, FIXATION, SACCADE, PURSUIT, BLINK = EyeEvent
RATES_HZ = (30, 60, 90, 120, 250, 500, 1000, 2000)
STOPS = 20


def fixation_count(events):
    return len(runs(events == FIXATION)[0])


def smooth_step(phase):
    phase = np.clip(phase, 0, 1)
    return phase**3 * (10 - 15 * phase + 6 * phase**2)


def scanning(rate_hz, saccade_s=0.045, rest_s=0.4):
    """Simulated: STOPS fixations, about 10° apart."""
    time_s = np.arange(round(STOPS * rest_s * rate_hz)) / rate_hz
    turns = np.arange(1, STOPS) * 2.4
    jumps_deg = 10 * np.column_stack([np.cos(turns), np.sin(turns)])
    onsets_s = np.arange(1, STOPS) * rest_s - 0.0213
    return time_s, smooth_step((time_s[:, None] - onsets_s) / saccade_s) @ jumps_deg


def still(rate_hz, duration_s=3.0):
    time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    return time_s, np.tile([20.0, -10.0], (len(time_s), 1))


def noise_deg(count, size_deg, colour="white", seed=0):
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=(2, count)))
    cycles = np.fft.rfftfreq(count)
    gains = {"white": 1, "pink": np.maximum(cycles, 0.01) ** -0.5, "filtered": np.sinc(3 * cycles)}
    noise = np.fft.irfft(spectrum * gains[colour], count).T
    return noise * size_deg / noise.std()


@pytest.mark.parametrize("rate_hz", [5, 10, 20, *RATES_HZ])
class TestPerfectGaze:
    def test_stillness_is_one_fixation(self, rate_hz):
        events = classify(*still(rate_hz))
        assert events.dtype == np.int8
        assert (events == FIXATION).all()

    def test_steps_part_fixations_that_cover_almost_all_the_time(self, rate_hz):
        events = classify(*scanning(rate_hz, saccade_s=1e-9, rest_s=1))
        assert fixation_count(events) == STOPS
        assert (events == FIXATION).mean() > 1 - max(0.04, 2.1 / rate_hz)

    def test_a_ramp_is_pursuit(self, rate_hz):
        time_s, points = still(rate_hz)
        events = classify(time_s, points + np.outer(time_s, [8, 6]))
        assert (events == PURSUIT).mean() > 0.9
        assert SACCADE not in events


@pytest.mark.parametrize("colour", ["white", "pink", "filtered"])
@pytest.mark.parametrize("size_deg", [0.05, 0.3, 0.8])
@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_fixations_survive_noise(rate_hz, size_deg, colour):
    time_s, points = scanning(rate_hz)
    events = classify(time_s, points + noise_deg(len(time_s), size_deg, colour))
    may_split = colour != "white" and size_deg > 0.5  # such noise holds what look like saccades
    assert fixation_count(events) == pytest.approx(STOPS, abs=6 if may_split else 2)
    assert 0.75 < (events == FIXATION).mean() < 0.95


@pytest.mark.parametrize("rate_hz", [60, 120, 1000])
@pytest.mark.parametrize("as_rows", [True, False])
def test_fixations_survive_scattered_losses(rate_hz, as_rows):
    time_s, points = scanning(rate_hz)
    points += noise_deg(len(time_s), 0.3)
    is_lost = np.random.default_rng(1).random(len(time_s)) < 0.2
    points[is_lost] = np.nan
    kept = ~is_lost | as_rows
    events = classify(time_s[kept], points[kept])
    assert fixation_count(events) == pytest.approx(STOPS, abs=2)
    assert (events == FIXATION).mean() > 0.78


@pytest.mark.parametrize("rate_hz", [60, 500])
@pytest.mark.parametrize(("lost_s", "event"), [(0.04, FIXATION), (0.2, BLINK), (1.0, LOST)])
def test_a_loss_is_bridged_or_a_blink_or_lost_by_its_length(rate_hz, lost_s, event):
    time_s, points = still(rate_hz)
    points += noise_deg(len(time_s), 0.1)
    is_lost = (time_s >= 1) & (time_s < 1 + lost_s)
    points[is_lost] = np.nan
    events = classify(time_s, points)
    assert (events[is_lost] == event).all()
    assert fixation_count(events) == (1 if event == FIXATION else 2)
    assert (events[~is_lost] == FIXATION).mean() > 0.95


def test_a_brief_loss_that_hides_a_saccade_is_not_bridged():
    time_s, points = still(120)
    points[time_s > 1] += 8
    points[np.abs(time_s - 1) < 0.025] = np.nan
    assert fixation_count(classify(time_s, points)) == 2


@pytest.mark.parametrize("rate_hz", [10, 60, 1000])
@pytest.mark.parametrize("pause_s", [0.3, 5, 1e9])
def test_no_fixation_spans_missing_rows(rate_hz, pause_s):
    time_s, points = still(rate_hz)
    time_s[len(time_s) // 2 :] += pause_s
    events = classify(time_s, points)
    assert fixation_count(events) == 2
    assert (events[len(time_s) // 2 - 1 :][:2] != FIXATION).any()


CLOCKS = {
    "since 1970": (120, lambda t: t + 1.8e9),
    "uneven": (120, lambda t: t + np.random.default_rng(0).uniform(0, 0.006, len(t))),
    "whole milliseconds": (2000, lambda t: np.floor(t * 1000) / 1000),
    "in bursts": (120, lambda t: np.ceil(t * 20 + 1e-6) / 20),
    "some missing": (120, lambda t: np.where(np.arange(len(t)) % 7 == 0, np.nan, t)),
}


@pytest.mark.parametrize(("rate_hz", "clock"), CLOCKS.values(), ids=CLOCKS)
def test_a_poor_clock_changes_little(rate_hz, clock):
    time_s, points = scanning(rate_hz)
    points += noise_deg(len(time_s), 0.2)
    events = classify(clock(time_s), points)
    assert fixation_count(events) == STOPS
    assert (events == classify(time_s, points)).mean() > 0.97


@pytest.mark.parametrize(("yaw_deg", "pitch_deg"), [(180, 0), (0, 90), (180, -88)])
def test_the_seam_and_the_poles_are_like_any_other_place(yaw_deg, pitch_deg):
    time_s, points = scanning(120)
    points += noise_deg(len(time_s), 0.4)
    x, y, z = to_vectors(points).T
    raised = (y + 1j * z) * np.exp(1j * np.radians(pitch_deg))
    moved = to_points_deg(np.column_stack([x, raised.real, raised.imag]))
    moved[:, 0] = (moved[:, 0] + yaw_deg + 180) % 360 - 180
    assert np.ptp(moved[:, 0]) > 300
    assert (classify(time_s, moved) == classify(time_s, points)).mean() > 0.998
    assert precision_deg(time_s, moved) == pytest.approx(precision_deg(time_s, points), rel=0.01)


@pytest.mark.parametrize("rate_hz", [72, 120, 200])
@pytest.mark.parametrize(("gain", "late_s"), [(1, 0), (0.96, 0), (1, 0.02), (0.97, 0.012)])
def test_eyes_that_hold_a_spot_while_the_head_turns_are_fixating(rate_hz, gain, late_s):
    """Simulated: turns of 30° in a second, which the eye's signal undoes weakly or late."""

    def head_deg(time_s):
        return 30 * (smooth_step(time_s - 0.5) - smooth_step(time_s - 2))

    time_s, points = still(rate_hz, 3.5)
    points[:, 0] += head_deg(time_s) - gain * head_deg(time_s - late_s)
    draws = [classify(time_s, points + noise_deg(len(time_s), 0.15, seed=n)) for n in range(10)]
    assert np.isin(draws, [FIXATION, PURSUIT]).mean() > 0.99
    assert np.equal(draws, FIXATION).mean() > 0.95
    assert np.mean([fixation_count(each) for each in draws]) <= 2


def test_samples_far_off_the_screen_are_no_fixation():
    time_s, points = scanning(120)
    points += noise_deg(len(time_s), 0.2)
    points[[215, 216, 500]] = (85, -60)
    events = classify(time_s, points)
    assert not np.isin(events[[215, 216, 500]], [FIXATION, PURSUIT]).any()
    assert (events == FIXATION).mean() > 0.78


@pytest.mark.parametrize(
    ("time_s", "points"),
    [
        ([], np.empty((0, 2))),
        ([1.0], [[3.0, 4.0]]),
        (np.zeros(9), np.ones((9, 2))),
        (np.full(9, np.nan), np.ones((9, 2))),
        (np.arange(9) / 60, np.full((9, 2), np.nan)),
    ],
)
def test_without_two_tracked_moments_all_is_lost(time_s, points):
    assert classify(time_s, points).tolist() == [LOST] * len(time_s)
    assert precision_deg(time_s, points) is None


def test_times_must_fit_points():
    with pytest.raises(ValueError, match="3 times do not fit"):
        classify(np.arange(3), np.zeros((4, 2)))


@pytest.mark.filterwarnings("error")
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1e-6, 0.001, 0.008, 0.016, 0.1, 3, -0.01]),
            st.one_of(st.just(0.0), st.floats()),
            st.integers(1, 30),
        ),
        max_size=12,
    )
)
def test_any_trace_gets_events_and_fixations_end_on_tracked_samples(stretches):
    table = np.array(stretches).reshape(-1, 3)
    steps_s, lon_deg, _ = table.repeat(table[:, 2].astype(int), axis=0).T
    events = classify(np.cumsum(steps_s), np.column_stack([lon_deg, np.zeros(len(lon_deg))]))
    assert len(events) == len(lon_deg)
    assert np.isin(events, list(EyeEvent)).all()
    starts, stops = runs(events == FIXATION)
    assert np.isfinite(lon_deg[[*starts, *(stops - 1)]]).all()
    is_fixation = events == FIXATION
    assert not (is_fixation[:-1] & is_fixation[1:] & (steps_s[1:] == 3)).any()


@pytest.mark.parametrize("size_deg", [0, 0.05, 0.5])
def test_precision_is_the_rms_step_within_fixations(size_deg):
    time_s, points = scanning(250)
    points += noise_deg(len(time_s), size_deg)
    points[::50] = np.nan
    assert precision_deg(time_s, points) == pytest.approx(2 * size_deg, rel=0.06, abs=0.01)


def test_numpy_in_blocks_gives_what_torch_gives():
    import torch

    from salscope.model.attention.eye_events.learning.training import Network

    weights, twin = network.shipped_weights(), Network()
    twin.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    shape = FEATURE_COUNT, 2 * network.BLOCK_STEPS + 5
    features = np.random.default_rng(0).normal(0, 0.3, shape).astype(np.float32)
    logits = twin(torch.tensor(features.T[None]))[0].T.detach()
    expected = torch.cat([logits[:-1].softmax(0), logits[-1:].sigmoid()])
    np.testing.assert_allclose(network.chances(features, weights), expected, atol=1e-4)


def test_detection_needs_no_torch():
    code = (
        "import sys; from salscope.model.attention.eye_events import classify;"
        "print(classify([n / 60 for n in range(30)], [[0, 0]] * 30)[0], 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "1",
        "False",
    ]


def test_kappa_of_a_worked_example():
    a, b = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [20, 5, 10, 15], axis=1).astype(bool)
    assert kappa(a, b) == pytest.approx((0.7 - 0.5) / (1 - 0.5))


@pytest.fixture(scope="module")
def lund(shared_data):
    return read_lund(shared_data / "lund2013")


@pytest.mark.parametrize(
    ("quality", "least"),
    [
        ("as recorded", 0.85),
        ("120 Hz, 0.5°", 0.81),
        ("60 Hz, 1°", 0.74),
        ("30 Hz, 0.5°", 0.70),
        ("120 Hz, 0.5° pink", 0.78),
        ("120 Hz, 0.5°, gaps", 0.75),
    ],
)
def test_the_shipped_weights_agree_with_the_coders(lund, quality, least):
    """They were trained on these people. The benchmark scores people who were held out."""
    images = at_quality([each for each in lund if each.condition == "image"], quality, draws=2)
    scores = agreement(images, [classify(each.time_s, each.points_deg) for each in images])
    assert scores["fixation"] > least
    assert scores["count"] == pytest.approx(1, abs=0.2)


def test_each_person_is_in_one_fold(lund):
    people = [person for fold in folds_of(lund, 4) for person in fold]
    assert sorted(people) == sorted({each.person for each in lund})


def test_one_command_makes_weights_that_the_detector_takes(shared_data, tmp_path):
    from safetensors.numpy import load_file

    script = Path(__file__).parents[2] / "scripts" / "make_eye_event_weights.py"
    options = ["--examples", "60", "--steps", "40", "--out", tmp_path]
    subprocess.run([sys.executable, script, shared_data / "lund2013", *options], check=True)
    events = classify(*scanning(120), load_file(tmp_path / "weights.safetensors"))
    assert fixation_count(events) > STOPS / 2
    assert "Larsson" in json.loads((tmp_path / "run.json").read_text("utf-8"))["data"]


def columns(file, delimiter, *names):
    with file.open(encoding="utf-8-sig", newline="") as text:
        header, *rows = csv.reader(text, delimiter=delimiter)
    places = [[heading.partition("(")[0] for heading in header].index(name) for name in names]
    return np.array([[float(row[place] or "nan") for place in places] for row in rows]).T


def seen_deg(x_px, y_px):
    """Neither file states its screen, so it is a 24-inch one at 65 cm."""
    return Screen(53.1, 29.9, 65).to_degrees(np.column_stack([x_px, y_px]), (1920, 1080))


def gazepoint(folder):
    """Times and points of the samples, then centres and durations of the tracker's fixations."""
    names = "TIME", "BPOGX", "BPOGY", "BPOGV"
    time_s, x, y, is_valid = columns(folder / "gazepoint_all_gaze.csv", ",", *names)
    points = seen_deg(np.where(is_valid, x * 1920, np.nan), y * 1080)
    x, y, lasting_s = columns(folder / "gazepoint_fixations.csv", ",", "FPOGX", "FPOGY", "FPOGD")
    return time_s, points, seen_deg(x * 1920, y * 1080), lasting_s


def tobii(folder):
    names = "Recording timestamp", "Gaze point X", "Gaze point Y", "Eye movement type index"
    time_ms, x, y, numbers, *centres = columns(
        folder / "tobii_prolab.tsv", "\t", *names, "Fixation point X", "Fixation point Y"
    )
    fixated = np.flatnonzero(np.isfinite(centres[0]))
    _, firsts, sizes = np.unique(numbers[fixated], return_index=True, return_counts=True)
    return time_ms / 1e3, seen_deg(x, y), seen_deg(*centres)[fixated[firsts]], sizes / 60


@pytest.mark.parametrize(("read", "count"), [(gazepoint, 48), (tobii, 45)])
def test_real_trackers_own_fixations_are_found_again(shared_data, read, count):
    time_s, points, their_centres, their_s = read(shared_data / "native")
    trace, detector = Trace("P1", time_s, points, "eye"), Detector(is_adaptive=True)
    ours = fixation_events(trace, detector)
    theirs = Fixations(their_centres, np.zeros(len(their_s)), their_s)
    looked = looks(trace, detector)
    fine, coarse = (cc(looked.map(sigma, 1024), theirs.map(sigma, 1024)) for sigma in (1, 2))
    shares = ours.duration_s.sum() / np.ptp(time_s), their_s.sum() / np.ptp(time_s)
    print(f"\n{len(ours)} fixations; shares of time {shares[0]:.3f} and {shares[1]:.3f}")
    print(
        f"CC {fine:.3f} at σ = 1°, {coarse:.3f} at 2°; noise {precision_deg(time_s, points):.2f}°"
    )
    assert len(theirs) == count
    assert len(ours) == pytest.approx(count, rel=0.2)
    assert shares[0] == pytest.approx(shares[1], abs=0.08)
    assert fine > 0.9
    assert coarse > 0.95
