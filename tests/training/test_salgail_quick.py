import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from salscope.app.exchange.importing import import_dataset
from salscope.capture.study.store import Study
from salscope.capture.surfaces.sphere import SPHERE
from salscope.capture.trace import Trace
from salscope.model.predictors.salgail.ablation_scores import spread_gaps_deg
from salscope.model.predictors.salgail.environment import STAY, mirrored, moved
from salscope.model.predictors.salgail.quick import sight
from salscope.model.predictors.salgail.quick.earnings import fixation_rewards
from salscope.model.predictors.salgail.quick.grid import CELLS, COLUMNS, ROWS, cell_of
from salscope.model.predictors.salgail.quick.looks import LOOKS
from salscope.model.predictors.salgail.quick.memory import replayed
from salscope.model.predictors.salgail.quick.networks import FOLDS, glimpsed, glimpses_of
from salscope.model.predictors.salgail.quick.scenery import Scenery
from salscope.model.predictors.salgail.quick.sight_training import make_start_weights
from salscope.model.predictors.salgail.quick.taste import fitted_taste, moments_of
from salscope.model.predictors.salgail.quick.team import Team
from salscope.model.predictors.salgail.quick.trials import TRIALS, Trials
from salscope.model.predictors.salgail.quick.validation import Verdict

OSIE = Path(__file__).parents[3] / "shared" / "data" / "osie"


def test_mirrored_paths_are_remembered_alike_even_across_the_seam():
    right = torch.tensor([3, 3, 2, 0, 0, 7, 7, 1])
    actions = torch.stack([mirrored(right), right])
    path = [torch.tensor([[0.0, 5], [170, 5]])]
    for step in actions.T[:-1]:
        path.append(moved(path[-1], step, torch.tensor(8.0)))
    posture, headings = replayed(torch.stack(path, 1), actions)
    assert torch.allclose(posture[0], posture[1], atol=2e-3)
    assert headings[1].tolist() == (-headings[0]).tolist() == [1, 1, 1, 1, 1, 1, -1, -1]


def test_a_glimpse_shows_what_lies_in_each_direction():
    appeal = torch.zeros(CELLS, 2)
    appeal[cell_of(torch.tensor([-164.4, 1.7])), 1] = 1  # 25° to the right, over the seam
    seen = glimpsed(glimpses_of(appeal), torch.zeros(1).long(), torch.tensor([[170.6, 1.9]]))
    assert seen[0].nonzero().tolist() == [[3, 3]]


def test_staying_earns_most_where_only_people_stay():
    def staying_at(*lons_deg):
        points_deg = torch.zeros(1, TRIALS, len(lons_deg), 2)
        points_deg[..., 0] = torch.tensor(lons_deg)
        actions = torch.full(points_deg.shape[:-1], STAY)
        return Trials(None, None, None, actions == STAY, points_deg, None, None, actions)

    rewards = fixation_rewards(staying_at(-90, -90, 90), staying_at(90, 90, 90))[0, 0]
    assert rewards[2] > 1 and rewards.sum() == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("liking", [0.0, 1.0])
def test_a_taste_is_learned_only_where_scenes_share_one(liking):
    torch.manual_seed(0)
    looks, own_tastes = torch.randn(8, 1 + LOOKS, ROWS, COLUMNS), torch.randn(8, LOOKS, 1, 1) / 20
    truths = (liking * looks[:, 6] + (own_tastes * looks[:, 1:]).sum(1)).exp()
    prior = torch.ones(ROWS, COLUMNS)
    pairs = zip(looks, truths, strict=True)
    taste = fitted_taste(torch.stack([moments_of(*pair, prior) for pair in pairs]))
    assert taste[5] > 5 * taste[6:].abs().max() if liking else not taste.any()


def test_no_agent_learns_from_the_scenes_that_check_it(scenes):
    scenery = Scenery([*scenes[:5], scenes[1]], Team(1, 5.0, 2.0), seed=0)
    assert scenery.folds == [0, 1, 2, 3, 0, 1]
    assert scenery.others[1] == [0, 2, 3, 4] and len(scenery.others) == FOLDS


def test_the_verdict_needs_a_gain_on_more_than_one_lucky_scene():
    def spot(lon_deg):
        return SPHERE.density(np.array([[lon_deg, 0.0]]), np.ones(1), 10, 64)

    truth = spot(0) + spot(90)
    right, wrong = (spot(90), spot(0), truth), (spot(-90), spot(0), truth)
    verdict = Verdict.of([right] * 4)
    assert verdict.prior_weight == 0.5 and verdict.gain == pytest.approx(0.3, abs=0.02)
    for maps in ([wrong] * 4, [right, wrong, wrong, wrong], [right] * 2):
        assert Verdict.of(maps).prior_weight == 1
        assert "predicts the prior" in str(Verdict.of(maps))


def test_spread_gaps_are_the_mean_distance_between_the_groups():
    def turning(deg_per_s, lat_deg):
        time_s = np.arange(41) / 10
        lon_deg = (deg_per_s * time_s + 350) % 360 - 180
        return [Trace("p", time_s, np.stack([lon_deg, 0 * time_s + lat_deg], -1))]

    assert spread_gaps_deg(turning(30, 0), turning(-20, 7)) == pytest.approx((20, 7), abs=0.1)


def test_start_weights_leave_out_each_sixth_photo(tmp_path):
    rows = ["participant,stimulus,time_s,duration_s,x_px,y_px"]
    (images := tmp_path / "images").mkdir()
    for number in range(7):
        pixels = np.random.default_rng(number).integers(256, size=(6, 8, 3), dtype=np.uint8)
        Image.fromarray(pixels).resize((200, 150)).save(images / f"{number}.png")
        rows += [f"p,{number},0,0.3,50,60", f"p,{number},0.3,0.3,120,90"]
    (table := tmp_path / "fixations.csv").write_text("\n".join(rows))
    import_dataset(tmp_path / "study", table, format="table", stimuli=images)
    with Study(tmp_path / "study") as study:
        make_start_weights(study, tmp_path / "out", epochs=1)
    assert json.loads((tmp_path / "out" / "training.json").read_text())["photos"] == [*"012346"]
    sight.Sight().load_state_dict(load_file(tmp_path / "out" / sight.WEIGHTS))


def test_the_shipped_start_weights_are_small_and_saw_no_test_photo():
    photos = json.loads((sight.FOLDER / "training.json").read_text())["photos"]
    assert len(photos) == 500 and (sight.FOLDER / sight.WEIGHTS).stat().st_size < 1.5e6
    if not OSIE.is_dir():
        pytest.skip("OSIE is not in ../shared/data")
    names = sorted(path.stem for path in (OSIE / "images").iterdir())
    assert set(names) - set(photos) == set(names[5::6])
