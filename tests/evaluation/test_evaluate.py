import json
import shutil

import numpy as np
import pytest
from PIL import Image

from salscope.app.exchange.importing import import_dataset
from salscope.app.exchange.map_folders import write_maps
from salscope.capture.errors import SalScopeError
from salscope.capture.study.catalogue import add_images, new_study
from salscope.capture.study.store import Study
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.detection import pooled_looks
from salscope.model.attention.maps import peak_of
from salscope.model.attention.scenes import scenes_of
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.evaluation.folds import divide
from salscope.model.metrics.intervals import mean_interval
from salscope.model.metrics.maps import cc, kl
from salscope.model.predictors.catalog import load_model
from salscope.model.predictors.priors import FrontCentre
from salscope.model.predictors.protocol import Viewing
from salscope.model.training.train import train


def test_priors_and_people_match_the_reference_scores(avtrack_folder, shared_data, salscope):
    folds = shared_data / "avtrack360" / "folds.csv"
    printed = salscope("evaluate", avtrack_folder, "--model", "equator", "--folds", folds, "--json")
    models = json.loads(printed.stdout)["models"]
    for name, expected in {"equator": (0.485, 0.675), "front-centre": (0.669, 0.526)}.items():
        assert (models[name]["cc"], models[name]["kl"]) == pytest.approx(expected, abs=0.02)
    assert models["human split-half"]["cc"] == pytest.approx(0.925, abs=0.02)
    assert (models["uniform"]["cc"], models["uniform"]["auc_judd"]) == (None, 0.5)


def test_without_a_common_start_the_equator_is_the_prior(avtrack_folder, shared_data, tmp_path):
    source = shared_data / "abreu2017"
    import_dataset(tmp_path, source / "head.csv.gz", format="table", stimuli=source / "images")
    with Study(avtrack_folder) as training, Study(tmp_path) as study:
        prior = FrontCentre.fit(scenes_of(training)).map(
            SPHERE, Viewing(width_px=128, start_deg=None)
        )
        by_time = [pooled_looks(s.traces()).map(10.3, 128) for s in scenes_of(study)]
        scores = [(cc(prior, each), kl(prior, each)) for each in by_time]  # as the reference is
        models = evaluate(study).summary()["models"]
    assert np.mean(scores, axis=0) == pytest.approx((0.687, 0.324), abs=0.02)
    assert (models["front-centre"]["cc"], models["equator"]["cc_gain"]) == (None, 0)


def test_a_prior_never_sees_the_scene_that_it_is_scored_on(study, add_path):
    for stimulus, lat_deg in zip("abc", (60, -10, -60), strict=True):
        add_path(study, "p", stimulus, (0, 0, lat_deg), (2, 0, lat_deg))
    assert evaluate(study).mean("front-centre", "cc") < 0.05
    assert evaluate(study, folds=3).mean("front-centre", "cc") < 0.05


def test_a_prior_never_sees_a_copy_of_that_scene(study, add_path, tmp_path):
    add_images(study, shutil.copy(study.stimuli()[0].path, tmp_path / "copy.png"))
    for stimulus, lat_deg in {"a": 60, "copy": 60, "b": -10, "c": -60}.items():
        add_path(study, "p", stimulus, (0, 0, lat_deg), (2, 0, lat_deg))
    assert evaluate(study).scores["front-centre"]["a"]["cc"] < 0.05


def test_a_folder_named_as_a_prior_keeps_a_label_of_its_own(viewed_study, tmp_path):
    write_maps(viewed_study, tmp_path / "equator", width_px=128)
    models = evaluate(viewed_study, tmp_path / "equator").summary()["models"]
    assert len({each["label"] for each in models.values()}) == len(models)


def test_a_copy_of_a_training_image_is_not_scored(
    viewed_study, add_path, write_panoramas, tmp_path
):
    run = train([viewed_study.folder], "salgail", tmp_path / "run", all_scenes=True, cycles=2)
    with pytest.raises(SalScopeError, match="trained on every stimulus"):
        evaluate(viewed_study, run.folder)

    images = write_panoramas(tmp_path / "other images", ["fresh"])
    Image.open(viewed_study.stimuli()[0].path).resize((180, 90)).save(
        images / "copy.jpg", quality=60
    )
    shutil.copy(write_panoramas(tmp_path / "third", ["z"]) / "z.png", images / "a.png")
    with new_study(tmp_path / "other", images) as other:
        for stimulus in ("a", "copy", "fresh"):
            for name in "pq":
                add_path(other, name, stimulus, (0, 0, 0), (2, 0, 0))
        summary = evaluate(other, run.folder).summary()
    assert (summary["stimuli"], summary["left_out_as_trained_on"]) == (["a", "fresh"], ["copy"])
    assert summary["models"][str(run.folder)]["dtw_deg"] >= 0
    assert summary["models"]["human split-half"]["dtw_deg"] == 0


def test_a_folder_of_maps_is_a_model(viewed_study, tmp_path):
    write_maps(viewed_study, tmp_path / "maps", width_px=512)
    result = evaluate(viewed_study, tmp_path / "maps")
    assert result.mean(str(tmp_path / "maps"), "cc") > 0.999
    (tmp_path / "maps" / "b.npy").unlink()
    with pytest.raises(SalScopeError, match="no map for b"):
        evaluate(viewed_study, tmp_path / "maps")


def test_an_image_without_fixations_is_left_out_of_the_count(study, add_path):
    for stimulus in "ab":
        add_path(study, "p", stimulus, (0, 0, 0), (2, 0, 0))
    add_path(study, "p", "c", (0, 0, 0), (2, 100, 0))
    row = evaluate(study).summary()["models"]["equator"]
    assert (row["counts"]["cc"], row["per_stimulus"]["c"]["cc"]) == (2, None)
    assert row["cc"] > 0


def test_the_front_centre_prior_follows_the_start(salscope, write_panoramas, tmp_path):
    images = write_panoramas(tmp_path, "a")
    salscope("predict", "front-centre", images / "a.png", "--out", tmp_path, "--start", "-120,0")
    assert peak_of(SPHERE, np.load(tmp_path / "a.npy")) == pytest.approx((-120, 0), abs=1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1\nb,2", "no fold for the stimulus c"),
        ("a,1\nb,2\nc,1\na,2", "line 5"),
        ("a,1\nb,1\nc,1", "one fold"),
    ],
)
def test_faulty_folds_are_named(viewed_study, tmp_path, rows, message):
    (tmp_path / "folds.csv").write_text(f"stimulus,fold\n{rows}\n")
    with pytest.raises(SalScopeError, match=message):
        divide(scenes_of(viewed_study), tmp_path / "folds.csv", 0)


def test_an_interval_spans_about_two_standard_errors():
    values = np.random.default_rng(1).normal(5, 2, 400)
    expected = values.mean() + np.array([-1.96, 1.96]) * values.std() / 20
    assert mean_interval([*values, np.nan]) == pytest.approx(expected, abs=0.02)


def test_maps_of_simulated_viewers_are_labelled(study, add_path, tmp_path):
    add_path(study, "robot", "a", (0, 0, 0), (1, 0, 0), simulated=True)
    write_maps(study, tmp_path / "maps", width_px=64)
    assert "simulated viewers" in (tmp_path / "maps" / "SIMULATED.txt").read_text()
    assert load_model(tmp_path / "maps").simulated
