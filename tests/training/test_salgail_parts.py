import numpy as np
import pytest
import torch

from salscope.capture.geometry.sphere import bearing_deg, distance_deg
from salscope.capture.geometry.viewports import viewports
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.trace import Trace
from salscope.model.attention.detection import pooled_looks
from salscope.model.predictors.priors import FrontCentre
from salscope.model.predictors.protocol import Viewing
from salscope.model.predictors.salgail.demonstrations import UNKNOWN, steps_of
from salscope.model.predictors.salgail.environment import STAY, STEP_S, Environment, mirrored, moved
from salscope.model.predictors.salgail.networks import Agent
from salscope.model.predictors.salgail.paper import discounted_returns
from salscope.model.predictors.salgail.quick.team import Team
from salscope.model.predictors.salgail.rewards import (
    hand_designed_reward,
    learned_reward,
)
from salscope.model.predictors.salgail.settings import SalGailSettings
from salscope.model.training.learner import Job

CPU = torch.device("cpu")


@pytest.mark.parametrize("start", [(0, 0), (179, 40), (-120, -88)])
def test_steps_follow_great_circles(start):
    starts = torch.tensor(start).float().expand(9, 2)
    ends = moved(starts, torch.arange(9), torch.tensor(6.0)).numpy()
    assert distance_deg(start, ends) == pytest.approx([0] + [6] * 8, abs=1e-3)
    turns = bearing_deg(start, ends[1:]) - np.arange(8) * 45
    assert np.cos(np.radians(turns)) == pytest.approx(1, abs=1e-6)
    assert np.abs(ends[:, 0]).max() <= 180


def test_mirroring_swaps_left_and_right():
    assert mirrored(torch.arange(-1, 9)).tolist() == [-1, 0, 1, 8, 7, 6, 5, 4, 3, 2]


def test_views_match_the_headsets_at_the_seam_and_poles(tmp_path, write_panoramas):
    panoramas = [Panorama(write_panoramas(tmp_path, "ab") / f"{name}.png") for name in "ab"]
    points = torch.tensor([[0, 0], [179.9, 20], [-200, -35], [40, 70]])
    environment, scenes = Environment(panoramas, CPU), torch.ones(4)
    views = environment.views(scenes, points)
    expected = viewports(panoramas[1].pixels(512), points.numpy()) / 128 - 1
    assert np.abs(views[:, :3].permute(0, 2, 3, 1).numpy() - expected).mean() < 0.012
    assert (environment.views(scenes, points, -scenes) - views.flip(-1)).abs().mean() < 1e-3


@pytest.mark.parametrize("rate_hz", [10, 90])
def test_a_persons_steps_do_not_depend_on_the_rate(rate_hz):
    time_s = np.arange(4 * rate_hz + 1) / rate_hz
    lon_deg = np.interp(time_s, [0, 1, 2, 4], [150, 160, 210, 210])  # drift, turn, stay
    points = np.stack([(lon_deg + 180) % 360 - 180, 0 * time_s], -1)
    points[(time_s > 2.9) & (time_s < 3.3)] = np.nan
    _, actions, lengths_deg = steps_of(Trace("p", time_s, points), 18)
    assert set(actions[:9]) == set(actions[20:27]) == set(actions[33:]) == {STAY}
    assert set(actions[10:19]) == {3} and set(actions[28:31]) == {UNKNOWN}
    assert lengths_deg[10:19] == pytest.approx(50 * STEP_S, abs=0.01)


def test_rewards_and_returns_follow_the_equations():
    log_streams = torch.tensor([0.25, 0.75]).log().expand(1, 9, 2)
    rewards = learned_reward(torch.full((1, 9), 0.8).logit(), log_streams, 0.7)
    assert rewards[0, 1, 4].item() == pytest.approx(-np.log(0.2) + 0.7 * np.log(0.75), abs=1e-5)
    returns = discounted_returns(torch.tensor([[1.0, 0, 2]]))
    assert returns[0].tolist() == pytest.approx([1 + 2 * 0.99**2, 2 * 0.99, 2])

    going_up = torch.eye(9)[[1]]
    rewards = hand_designed_reward(torch.tensor([[0.0, 0], [30, 0]]), torch.zeros(1, 2), going_up)
    assert rewards[:, 1].tolist() == pytest.approx([1, np.exp(-0.5)], abs=1e-4)
    assert rewards[0, STAY] == 0 and rewards[0, 2] == rewards[0, 8] > rewards[0, 5]


@pytest.mark.parametrize("network", [Agent, Team])  # quick runs of 0.3.0 hold an `Agent`
def test_the_map_is_the_predicted_viewers_fixations(scenes, network):
    torch.manual_seed(0)
    weights = network(3, 6.0, 22.0).state_dict()
    predictor = SalGailSettings().predictor(weights, FrontCentre.generic())
    viewing = Viewing(width_px=128, start_deg=(270, 10), viewers=21, duration_s=5)
    prediction = predictor.predict(scenes[0].panorama, viewing)
    assert len(prediction.traces) == 21
    assert prediction.traces[0].points[0].tolist() == [-90, 10]
    assert prediction.traces[0].duration_s == pytest.approx(5, abs=STEP_S)
    expected = pooled_looks(prediction.traces).map(10.3, 128)
    assert prediction.map == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("preset", ["quick", "paper"])
@pytest.mark.parametrize("reward", ["learned", "hand-designed", "none"])
def test_a_cycle_stays_on_its_device(scenes, preset, reward, monkeypatch):
    """`meta` tensors hold no values: reading one back, or mixing in a CPU tensor, raises."""
    monkeypatch.setattr(torch.optim.Optimizer, "zero_grad", lambda self: None)
    monkeypatch.setattr(torch.Tensor, "backward", lambda self: None)
    monkeypatch.setattr("salscope.model.predictors.salgail.quick.trials.MOST_STEPS", 3)
    monkeypatch.setattr("salscope.model.predictors.salgail.paper.CLONING_UPDATES", 1)
    job = Job(scenes[:2], [], FrontCentre.generic(), torch.device("meta"))
    learner = SalGailSettings(preset=preset, reward=reward, streams=2).learner(job)
    object.__setattr__(learner.people, "duration_s", 1.0)
    for progress in (0, 0.9):
        assert learner.cycle(progress, np.random.default_rng(0))["loss"].is_meta
