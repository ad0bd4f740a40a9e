import numpy as np
import pytest
import torch

from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening, request_stop
from salscope.capture.study.store import Study
from salscope.capture.trace import Trace
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.predictors.plus import cells, fitting
from salscope.model.predictors.plus.demonstrations import Demonstrations, Path
from salscope.model.predictors.plus.readout import GENERAL, LOOKS, PHASES, Readout, phase_shares
from salscope.model.predictors.plus.rewards import Prices, habits
from salscope.model.predictors.plus.walkers import (
    ACTIONS,
    TERRAIN_PX,
    Walkers,
    action_of,
    action_velocities,
)
from salscope.model.training.train import resume, train


def examples_drawn_to(attention, look):
    """Random cues, and noisy fixations that follow the attention and one look by these weights."""
    torch.manual_seed(0)
    cues = cells.centred(cells.blurred(torch.randn(8, GENERAL + LOOKS, len(cells.AREAS)))) * 4
    noise = cells.blurred(torch.randn(8, len(cells.AREAS))) * 2
    noise += 0.8 * cues[:, 1]
    shares = (
        attention * cues[:, 0] + look * cues[:, GENERAL + 4] + noise + cells.AREAS.log()
    ).softmax(1)
    fixated = shares[:, None].repeat(1, PHASES, 1) / PHASES
    return fitting.Examples.of(cues, [None] * 8, list(fixated))


def test_the_readout_recovers_known_weights():
    examples, readout = examples_drawn_to(attention=2, look=1), Readout()
    fitting.fit_weights(readout, examples, fitting.choose_penalty(examples, lambda: False))
    assert (readout.attention.item(), readout.looks[4].item()) == pytest.approx((2, 1), abs=0.2)


def test_looks_that_explain_nothing_are_held_down():
    penalty = fitting.choose_penalty(examples_drawn_to(attention=2, look=0), lambda: False)
    assert penalty in (None, max(fitting.PENALTIES))


def test_phases_share_out_a_trial():
    assert phase_shares(3.0).tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0, 0, 0])
    assert phase_shares(32.0)[-1] == 0.5


def test_each_action_is_the_one_nearest_to_its_own_velocity():
    assert action_of(action_velocities().mean(1)).tolist() == list(range(ACTIONS))


def test_replaying_a_persons_actions_retraces_their_path_and_its_mirror_image():
    time_s = np.arange(61) / 10
    points_deg = np.stack([(150 + 33.5 * time_s + 180) % 360 - 180, 0 * time_s], axis=1)
    points_deg[20:25] = np.nan
    path = Path.of(Trace("p", time_s, points_deg), scene=0, scattered=False)
    people = Demonstrations.of([path], torch.zeros(1, TERRAIN_PX**2 // 2))
    assert (~people.tracked).sum(0).tolist() == [2, 2]
    walkers = Walkers(people.terrains, people.starts)
    for actions in people.actions[:6]:
        walkers.act(actions, torch.full((2,), 0.5))
    assert walkers.points_deg[:, 0].tolist() == pytest.approx([200.25, -200.25], abs=0.1)


def test_traces_too_short_to_learn_from_are_refused():
    assert Path.of(Trace("p", [0, 0.1], [[0, 0], [0, 0]]), 0, False) is None
    with pytest.raises(SalScopeError, match="Too little data"):
        Demonstrations.of([], torch.zeros(1, TERRAIN_PX**2 // 2))


def test_agents_who_sit_still_pay_for_fixating_and_earn_by_turning():
    def habits_of(turning_steps):
        actions = (torch.arange(20) < turning_steps)[:, None] * (ACTIONS - 1)
        points_deg = (actions > 0).cumsum(0)[..., None] * torch.tensor([10.0, 0])
        return habits(points_deg, actions, torch.ones(20, 1, dtype=torch.bool))

    costs = Prices()(habits_of(2), habits_of(10), scenes=torch.zeros(1), scattered=torch.zeros(1))
    assert costs[1] < 0 < costs[-1]


def test_it_learns_from_the_image_what_simulated_viewers_stop_at(disc_run):
    run, folder = disc_run
    with Study(folder) as study:
        scores = evaluate(study, run.folder)
    assert scores.mean(str(run.folder), "cc") > 0.75
    assert scores.mean("front-centre", "cc") < 0.45
    assert [row["stage"] for row in run.history] == ["cloning"] + 4 * ["adversarial"]
    assert run.model == "salgail-plus"


def test_a_stop_while_encoding_leaves_no_half_fitted_run(disc_run, tmp_path):
    def stop_at_once(event, fields):
        if fields.get("label") == "Encoding scenes":
            request_stop()

    with listening(stop_at_once), pytest.raises(SalScopeError, match="before any training"):
        train(disc_run[1], "salgail-plus", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_without_time_to_encode_every_scene_it_says_so_and_still_predicts(disc_run, tmp_path):
    messages = []
    with listening(lambda _, fields: messages.append(fields.get("text", ""))):
        run = train(disc_run[1], "salgail-plus", tmp_path / "run", minutes=1e-6)
    assert any("time to encode only 2 of" in message for message in messages)
    assert np.isfinite(run.best.validation_cc)


def test_a_stopped_run_resumes_to_the_same_weights(disc_run, tmp_path):
    run, folder = disc_run
    with listening(lambda event, _: event == "metrics" and request_stop()):
        stopped = train(folder, "salgail-plus", tmp_path / "run", minutes=0, cycles=5)
    assert (stopped.state, stopped.model) == ("stopped", "supervised-plus")
    resumed = resume(folder, stopped.folder)
    weights, expected = (each.predictor().state_dict() for each in (resumed, run))
    assert all(torch.equal(weights[name], expected[name]) for name in expected)
