import numpy as np
import pytest

from salscope.capture.study.analysis import Analysis
from salscope.capture.trace import Trace
from salscope.model.attention.detection import Detector, fixated_samples, fixation_events
from salscope.model.attention.speeds import speeds_deg_per_s
from salscope.model.metrics.maps import cc


def stop_turn_stop(rate_hz):
    """Two seconds at 170°, a turn of 60°/s across the seam, and three seconds at −130°."""
    time_s = np.arange(6 * rate_hz + 1) / rate_hz
    lon_deg = (np.interp(time_s, [2, 3], [170, 230]) + 180) % 360 - 180
    return Trace("p", time_s, np.stack([lon_deg, 0 * time_s], -1))


@pytest.mark.parametrize("rate_hz", [10, 30, 90])
def test_fixations_do_not_depend_on_the_rate(rate_hz):
    events = fixation_events(stop_turn_stop(rate_hz))
    assert np.allclose(events.points, [(170, 0), (-130, 0)], atol=0.05)
    assert np.allclose(events.duration_s, [2, 3], atol=0.04)
    maps = [fixated_samples(stop_turn_stop(hz)).map(10.3, 64) for hz in (10, rate_hz)]
    assert cc(*maps) > 0.9999


def test_speed_is_along_great_circles():
    time_s = np.arange(50) / 10
    trace = Trace("p", time_s, np.stack([30 * time_s, np.full(50, 60)], -1))
    assert np.allclose(speeds_deg_per_s(trace), 15, atol=0.01)  # cos 60° of 30°/s


def test_jitter_between_frames_is_no_saccade():
    points = np.random.default_rng(0).normal(0, 0.15, (900, 2))  # 24°/s from frame to frame
    trace = Trace("p", np.arange(900) / 90, points)
    assert fixated_samples(trace).duration_s.sum() == pytest.approx(trace.duration_s)


@pytest.mark.parametrize("how", ["invalid", "missing"])
def test_a_gap_is_neither_fixation_nor_saccade(how):
    time_s = np.arange(361) / 90
    points = np.where(time_s[:, None] < 2, 0.0, 80.0) * (1, 0)
    is_lost = (time_s > 1) & (time_s < 3)
    points[is_lost] = np.nan
    kept = ~is_lost if how == "missing" else slice(None)
    trace = Trace("p", time_s[kept], points[kept])
    assert np.nanmax(speeds_deg_per_s(trace)) == 0
    assert np.allclose(fixation_events(trace).duration_s, [1, 1])


def test_an_eye_fixation_lasts_at_least_60_ms():
    time_s = np.arange(200) / 200
    lon_deg = np.interp(time_s, [0.4, 0.45, 0.49, 0.55], [0, 20, 20, 40])
    trace = Trace("p", time_s, np.stack([lon_deg, 0 * time_s], -1), "eye")
    events = fixation_events(trace, Detector.of(Analysis(eye_method="i-vt"), True, trace.surface))
    assert np.allclose(events.points[:, 0], [0, 40], atol=0.1)


@pytest.mark.parametrize("time_s", [[], [0], [1, 1, 1], [0, 10]])
def test_too_few_samples_give_no_fixations(time_s):
    trace = Trace("p", time_s, np.zeros((len(time_s), 2)))
    assert len(fixated_samples(trace)) == len(fixation_events(trace)) == 0
