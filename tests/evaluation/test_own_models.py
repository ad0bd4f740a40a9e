import json
import pickle

import numpy as np
import pytest
import torch

from salscope.app.exchange.map_folders import write_maps
from salscope.app.reports.score_tables import why_no_scanpaths
from salscope.capture.errors import SalScopeError
from salscope.model.attention.scenes import scenes_of
from salscope.model.evaluation.dataset import StudyDataset
from salscope.model.evaluation.evaluate import evaluate
from salscope.model.predictors.catalog import models_on_offer
from salscope.model.predictors.own_model import OwnModel, installed_models

CODE = "def model(pixels):\n    return pixels.mean(axis=2)\n"


def gray(pixels):
    return pixels.mean(axis=2)


class Logarithmic:
    def log_density(self, pixels):
        return np.log(gray(pixels)) - 900


class Native:
    def predict(self, stimulus, viewing):
        return torch.tensor(gray(stimulus.pixels(160)), requires_grad=True)[None, None]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package whose entry point is `spotter`."""
    facts = tmp_path / "site" / "spotter-1.0.dist-info"
    facts.mkdir(parents=True)
    (facts / "METADATA").write_text("Name: spotter\nVersion: 1.0\n")
    (facts / "entry_points.txt").write_text("[salscope.models]\nspotter = spotter_code:model\n")
    (facts.parent / "spotter_code.py").write_text(CODE)
    monkeypatch.syspath_prepend(facts.parent)
    installed_models.cache_clear()
    yield "spotter"
    installed_models.cache_clear()


def test_one_model_scores_alike_in_every_form(photo_study, installed, tmp_path):
    (file := tmp_path / "mine.py").write_text(CODE + "other = model\n")
    logs = OwnModel(lambda pixels: np.log(gray(pixels)), "logs", scale="log-density")
    forms = [gray, Logarithmic(), Native, logs, file, f"{file}:other", installed]
    rows = [m for m in evaluate(photo_study, *forms).summary()["models"].values() if m["is_model"]]
    labels = ["gray", "Logarithmic", "Native", "logs", "mine", "other", "spotter"]
    assert [row["label"] for row in rows] == labels
    assert rows[0]["nss"] > 2
    assert [row["kl"] for row in rows] == pytest.approx([rows[0]["kl"]] * len(forms), abs=1e-4)
    assert installed in models_on_offer(photo_study.folder, ["photo"])


def test_code_never_takes_anothers_name_or_what_it_trained_on(photo_study):
    models = (
        (lambda p: gray(p)),
        (lambda p: 300 - gray(p)),
        OwnModel(gray, "centre", trained_on=["A"]),
    )
    result = evaluate(photo_study, *models)
    assert list(result.labels) == ["<lambda>", "<lambda> 2", "centre 2"]
    assert list(result.scores["centre 2"]) == ["b", "c", "d"]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda pixels: -gray(pixels), 'scale="log-density"'),
        (lambda pixels: gray(pixels).T, "transposed"),
        (lambda pixels: pixels, "one plane"),
        (lambda pixels: None, "one plane"),
        (lambda pixels: 1 / 0, "division by zero"),
        (42, "is no model"),
        ("missing.py", "Cannot load the model missing.py"),
    ],
)
def test_a_faulty_model_is_explained(photo_study, model, message):
    with pytest.raises(SalScopeError, match=message):
        evaluate(photo_study, model)


def test_scanpaths_in_a_folder_of_maps_are_scored(photo_study, salscope, tmp_path):
    write_maps(photo_study, maps := tmp_path / "maps")
    summary = evaluate(photo_study, maps).summary()
    assert "maps gave maps alone" in why_no_scanpaths(summary)
    for scene in scenes_of(photo_study):
        one = scene.traces()[0]
        rows = np.column_stack([np.zeros(5), one.time_s, one.points, one.lasting_s])
        header = "participant,time_s,x_px,y_px,duration_s"
        np.savetxt(
            maps / f"{scene.name}.scanpaths.csv", rows, "%g", ",", header=header, comments=""
        )
    printed = salscope("evaluate", photo_study.folder, "--model", maps, "--json")
    models = json.loads(printed.stdout)["models"]
    copy, people = models[str(maps)], models["human split-half"]
    assert copy["scanmatch"] > people["scanmatch"] > 0
    assert copy["multimatch_position"] > people["multimatch_position"] > 0.5
    assert copy["dtw_deg"] < people["dtw_deg"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("p,0,0.2,0.3,0.2\np,1,0.5,0.5,0.2", "must be in pixels"),
        ("p,0,20,30,200\np,1,50,50,250", "duration_s must be in seconds"),
        ("p,0,20,30,0.2\np,300,50,50,0.2", "time_s must be in seconds"),
        ("p,0,20,30,0.2\np,1,far,50,0.2", "line 3"),
    ],
)
def test_faulty_scanpaths_are_named(photo_study, tmp_path, rows, message):
    write_maps(photo_study, maps := tmp_path / "maps")
    (maps / "a.scanpaths.csv").write_text(f"participant,time_s,x_px,y_px,duration_s\n{rows}\n")
    with pytest.raises(SalScopeError, match=message):
        evaluate(photo_study, maps)


def test_a_dataset_holds_pictures_with_their_maps(photo_study):
    dataset = StudyDataset(photo_study, width_px=80)
    item = pickle.loads(pickle.dumps(dataset))[1]
    assert (len(dataset), item["stimulus"], item["image"].shape) == (4, "b", (3, 60, 80))
    assert (item["image"][0, 20, 60], item["image"][0, 50, 10]) == pytest.approx((1, 10 / 255))
    truth = scenes_of(photo_study)[1].map(80)
    assert item["map"].numpy() == pytest.approx(truth, abs=0.002 * float(truth.max()))
    assert item["fixations"][:40, 40:].sum() == pytest.approx(1)


def test_a_dataset_serves_a_spawned_worker(viewed_study):
    dataset = StudyDataset(viewed_study.folder, width_px=64)
    loader = torch.utils.data.DataLoader(dataset, 3, num_workers=1, multiprocessing_context="spawn")
    [batch] = loader
    assert batch["stimulus"] == ["a", "b", "c"]
    assert torch.equal(batch["map"][2], dataset[2]["map"])
    assert (batch["map"] * batch["areas"]).sum(dim=(1, 2)).tolist() == pytest.approx([1] * 3)
