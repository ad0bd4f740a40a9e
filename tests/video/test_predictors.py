from types import SimpleNamespace

import numpy as np
import pytest
import torch

from salscope.app.exchange.importing import import_dataset
from salscope.app.exchange.map_folders import write_predictions
from salscope.capture.errors import SalScopeError
from salscope.capture.stimuli.clip import Clip
from salscope.capture.stimuli.medium import Frame
from salscope.capture.study.store import Study
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.predictors.catalog import load_model, models_on_offer
from salscope.model.predictors.classic.contrast import contrast_saliency
from salscope.model.predictors.protocol import Viewing
from salscope.model.predictors.video.baseline import reach_chances, saliency_of
from salscope.model.predictors.video.candidates import PeopleFinder
from salscope.model.predictors.video.foci import find_foci, mixture
from salscope.model.predictors.video.motion import flow_px
from salscope.model.predictors.video.network import FLOW, GenerativeNetwork, standardised
from salscope.model.predictors.video.network_layout import lay_out_as_map
from salscope.model.predictors.video.network_learner import paper_rate
from salscope.model.predictors.video.settings import TRAINABLE_ON_CLIPS, NetworkSettings
from salscope.model.predictors.video.spots import gaussians
from salscope.model.training.depth_study import write_rgbd
from salscope.model.training.train import train

GRAY = np.full((96, 128, 3), 128, np.uint8)
FRAME = SimpleNamespace(size_px=(160, 120))


@pytest.fixture(scope="module")
def runs(tmp_path_factory, twins):
    """Every model that learns, after one cycle."""
    folder = tmp_path_factory.mktemp("runs")
    return {name: train(twins, name, folder / name, cycles=1).folder for name in TRAINABLE_ON_CLIPS}


def blob(x, y):
    return gaussians(np.array([[x / 128, y / 96]]), (128, 96), 0.05)[0]


def test_flow_follows_colour():
    before, now = (
        Frame(0, GRAY + (100 * blob(*at)[..., None]).astype(np.uint8))
        for at in ((60, 50), (64, 48))
    )
    assert flow_px(before, now)[48, 64] == pytest.approx([4, -2], abs=0.4)


def test_flow_follows_depth_where_colour_shows_nothing():
    before, now = (Frame(0, GRAY, 3 - 2 * blob(*at)) for at in ((60, 50), (63, 50)))
    assert flow_px(before, now)[50, 63] == pytest.approx([3, 0], abs=0.4)


def test_a_new_hole_is_no_movement():
    before, now = (Frame(0, GRAY, 3 - 2 * blob(60, 50)) for _ in range(2))
    now.depth_m[40:50, 50:60] = np.nan
    assert np.abs(flow_px(before, now)).max() < 0.1


def test_mean_shift_recovers_a_mixture():
    density = 2 * blob(30, 40) + blob(95, 60)
    foci = find_foci(density, (128, 96), most=5, floor=0.01)
    assert np.array([each.centre for each in foci]) * (128, 96) == pytest.approx(
        np.array([[30, 40], [95, 60]]), abs=0.5
    )
    assert foci[0].weight / foci[1].weight == pytest.approx(2, rel=0.05)
    assert np.corrcoef(mixture(foci, (128, 96)).ravel(), density.ravel())[0, 1] > 0.99
    assert find_foci(np.ones((96, 128)), (128, 96), most=5, floor=0.01) == []


def test_contrast_sees_what_is_near_and_not_a_hole():
    depth_m = np.full((96, 128), 3, np.float32)
    depth_m[38:58, 85:105], depth_m[38:58, 23:43] = 1.5, np.nan
    saliency = contrast_saliency(Frame(0, GRAY, depth_m))
    assert saliency[48, 95] > 0.9 * saliency.max()
    assert saliency[48, 33] < 0.05 * saliency.max()


def test_equations_2_and_3():
    chances = reach_chances(np.array([1, 0.5]), np.array([[2, -1], [4, 2]]))
    assert chances.tolist() == [2, 0.5]
    saliency = saliency_of(chances, np.array([[10.5, 10.5], [70.5, 50.5]]) / (80, 60), (80, 60))
    assert saliency[[10, 10, 50], [10, 15, 70]] == pytest.approx([1, np.exp(-0.5), 0.25])


def test_the_papers_schedule(twins, tmp_path):
    rates = [paper_rate(epoch) * 1e4 for epoch in (1, 200, 201, 250, 251, 400)]
    assert rates == pytest.approx([1, 1, 0.5, 0.5, 0.25, 0.0625])
    settings = NetworkSettings(preset="paper")
    assert (settings.planned_cycles(), settings.minutes) == (400, 0)
    history = train(twins, "video-net", tmp_path, preset="paper", cycles=8).history
    assert history[-1]["loss"] < history[0]["loss"]


def test_the_network_sees_neither_exposure_nor_a_pan_nor_pace():
    def seen(light, pan_px, pace_px):
        spot = torch.tensor(blob(40, 30)).float()
        flow = (pan_px + pace_px * spot).asinh()
        return standardised(torch.stack([light + spot] * 3 + [flow, 0 * spot, spot])[None])

    assert seen(0, 0, 2)[0, FLOW].max() > 1
    assert (seen(0, 0, 2) - seen(-0.5, 3, 6)).abs().max() < 0.05


def test_the_laid_out_network_starts_at_the_mean_map_and_sharpens_it_whole():
    model, hill = GenerativeNetwork(False), gaussians(np.array([[0.5, 0.4]]), (128, 96), 0.12)[0]
    lay_out_as_map(model, hill)
    torch.nn.init.zeros_(model.encoder[0].weight)
    (sharpened,) = model.maps(FRAME, torch.zeros(1, 6, 96, 128))
    assert np.corrcoef(sharpened.ravel(), hill.ravel())[0, 1] > 0.97


def test_a_network_stored_by_0_2_or_0_3_predicts_as_it_did():
    """Those stored the parameters alone. The quarters' shares are what 0.3.0 gives."""
    rng, parameters = np.random.default_rng(0), GenerativeNetwork(False).named_parameters()
    weights = {name: torch.tensor(rng.normal(0, 0.07, each.shape)) for name, each in parameters}
    steps = torch.tensor(rng.normal(size=(2, 6, 96, 128)))
    *_, last = NetworkSettings().predictor(weights, None).maps(FRAME, steps)
    shares = last.reshape(2, 48, 2, 64).sum(axis=(1, 3)).ravel() / last.sum()
    assert shares == pytest.approx([0.0151, 0.3648, 0.2176, 0.4025], abs=1e-3)


def test_faces_are_found(shared_data):
    frame = next(Clip(shared_data / "video" / "clips" / "Couple.mp4").frames([1]))
    left, right = sorted(PeopleFinder().find(frame.pixels)["face"][:2, 0])
    assert left < 0.5 < right


@pytest.mark.parametrize(
    ("model", "cycles"), [("video-baseline-depth", 1), ("video-net-depth", 8), ("video-plus", 2)]
)
def test_depth_tells_the_target_from_its_twin(tmp_path, model, cycles):
    """Two clips have the same colours, and differ in which disc is far. Viewers follow that one."""
    (tmp_path / "clips").mkdir()
    discs = [blob(32, 48) > 0.3, blob(96, 48) > 0.3]
    colour = np.where((discs[0] | discs[1])[..., None], np.uint8(250), GRAY)
    rows = ["participant,stimulus,time_s,duration_s,x_px,y_px"]
    for name, distances_mm, x_px in (("left", (3000, 1000), 32), ("right", (1000, 3000), 96)):
        depth_mm = np.select(discs, distances_mm, 5000).astype(np.uint16)
        write_rgbd(tmp_path / "clips" / f"{name}.mkv", [colour] * 16, [depth_mm] * 16)
        rows.append(f"p,{name},0,2,{x_px},48")
    (tmp_path / "gaze.csv").write_text("\n".join(rows))
    study, out = tmp_path / "study", tmp_path / "run"
    import_dataset(study, tmp_path / "gaze.csv", format="table", stimuli=tmp_path / "clips")
    run = train(study, model, out, cycles=cycles, minutes=0, validation_share=0)
    for name, half in (("left", slice(0, 32)), ("right", slice(32, 64))):
        clip = Clip(tmp_path / "clips" / f"{name}.mkv")
        *_, last = run.predictor().predict(clip, Viewing(width_px=64)).maps
        assert last[:, half].sum() / last.sum() > 0.8


def test_the_real_sequence_runs_through_every_predictor(shared_data, runs, tmp_path):
    for model in (*runs.values(), *models_on_offer(tmp_path, ["clip"])):
        write_predictions(model, shared_data / "rgbd", out=tmp_path)
        with np.load(tmp_path / "tum_fr1_rpy.npz") as file:
            assert file["maps"].shape == (24, 96, 128)
            assert file["maps"].min() >= 0
            assert file["maps"].mean(axis=(1, 2)) == pytest.approx(1, abs=1e-3)
            assert file["maps"].std(axis=(1, 2)).min() > 0.01, model


@pytest.mark.parametrize("size_px", [(16, 64), (256, 16)])
def test_a_single_frame_of_any_shape_gets_a_map(runs, tmp_path, write_video, size_px):
    clip = Clip(write_video(tmp_path / "a.mp4", [0], size_px))
    for model in (runs["video-net"], runs["video-baseline"], "default", "gbvs", "contrast"):
        (density,) = load_model(model).predictor.predict(clip, Viewing(width_px=32)).maps
        assert density.shape[::-1] == clip.size_at(32)
        assert density.mean() == pytest.approx(1)


def test_a_depth_model_refuses_a_clip_without_depth(runs, tmp_path, write_video):
    clip = write_video(tmp_path / "flat.mp4", [0, 0.04])
    depth_runs = [runs[name] for name in ("video-net-depth", "video-baseline-depth", "video-plus")]
    for model in ("contrast-depth", *depth_runs):
        with pytest.raises(SalScopeError, match="flat has no depth"):
            write_predictions(model, clip, out=tmp_path / "maps")
    assert not (tmp_path / "maps").exists()


def test_a_model_of_the_sphere_takes_no_clips(twins, tmp_path):
    with pytest.raises(SalScopeError, match="salgail is a model of panoramas, and these are clips"):
        train(twins, "salgail", tmp_path)
    with pytest.raises(SalScopeError, match="gbvs360 is a model of the sphere"):
        write_predictions("gbvs360", twins / "stimuli", out=tmp_path)


def test_folds_train_anew_and_score_every_clip(twins):
    with Study(twins) as study:
        summary = evaluate(study, "video-baseline", folds=2, minutes=0.05).summary()
    scores = summary["models"]["video-baseline"]
    assert scores["counts"]["one_minus_chi2"] == len(scores["over_time"]) == 4
    assert scores["one_minus_chi2_gain"] > 0
    assert summary["learned_from_simulated"] == ["video-baseline"]
