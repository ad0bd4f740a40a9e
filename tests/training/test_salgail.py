import csv
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from salscope.app.reports.ablation import ablate, category_table
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg
from salscope.capture.reporting import listening, request_stop
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of
from salscope.model.metrics.maps import cc
from salscope.model.predictors.catalog import load_model
from salscope.model.predictors.protocol import Viewing
from salscope.model.predictors.salgail import predictor
from salscope.model.predictors.salgail.networks import Agent
from salscope.model.predictors.salgail.quick import learner as quick
from salscope.model.predictors.salgail.settings import SalGailSettings
from salscope.model.training.discs import write_disc_study
from salscope.model.training.runs import CHECKPOINT, Run
from salscope.model.training.train import fit, resume, train

VIEWING = Viewing(width_px=128)
SETTINGS = {"cycles": 5, "minutes": 0, "validation_share": 0.05, "device": "cpu"}


@pytest.fixture(scope="module")
def run(discs, tmp_path_factory):
    out = tmp_path_factory.mktemp("salgail") / "run"
    return train(discs, "salgail", out, **SETTINGS | {"cycles": 7})


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny") / "study"
    write_disc_study(folder, scenes=4, viewers=3, seconds=2)
    return folder


@pytest.fixture
def short_cycles(monkeypatch):
    for name in ("CLONING_UPDATES", "GAME_UPDATES"):
        monkeypatch.setattr(quick, name, 1)
    monkeypatch.setattr(predictor, "LATTICE_POINTS", 64)


def test_it_learns_from_the_image(run, scenes):
    assert run.model == "salgail"
    assert {row["stage"] for row in run.history} == {"cloning", "adversarial"}
    model, unseen = run.predictor(), [scene for scene in scenes if scene.split == "test"]
    own = [cc(model.predict(each.panorama, VIEWING).map, each.map(128)) for each in unseen]
    prior = [cc(run.prior.map(each.surface, VIEWING), each.map(128)) for each in unseen]
    assert np.mean(own) > max(0.6, np.mean(prior) + 0.25)


@pytest.mark.usefixtures("short_cycles")
def test_a_run_that_does_not_beat_the_prior_predicts_it_and_says_so(scenes, tmp_path):
    first = scenes[0].traces()
    still = [replace(t, time_s=t.time_s[:20], points=t.points[:20]) for t in first]
    same_looks = [replace(scene, traces=lambda: still) for scene in scenes[:5]]
    told = []
    with listening(lambda event, fields: event == "message" and told.append(fields["text"])):
        run = fit(same_looks, "salgail", tmp_path / "run", SalGailSettings(**SETTINGS))
    assert run.history[-1]["verdict"] in told and "predicts the prior" in told[-1]
    assert load_model(run.folder).name == "run (prior)"
    predicted = run.predictor().predict(scenes[9].panorama, replace(VIEWING, duration_s=2)).map
    assert predicted == pytest.approx(run.prior.map(SPHERE, VIEWING))


def test_peaks_turn_with_the_panorama_and_hardly_with_the_seed(run, scenes, tmp_path):
    model, panorama = run.predictor(), next(s for s in scenes if s.split == "test").panorama
    first, again, other = (model.predict(panorama, replace(VIEWING, seed=s)).map for s in (0, 0, 1))
    assert np.array_equal(first, again) and 0.99 < cc(first, other) < 1

    Image.fromarray(np.roll(panorama.pixels(512), 128, axis=1)).save(tmp_path / "turned.png")
    anywhere = replace(VIEWING, start_deg=None)
    before = model.predict(panorama, anywhere).map
    after = model.predict(Panorama(tmp_path / "turned.png"), anywhere).map
    assert cc(np.roll(before, 32, axis=1), after) > 0.9
    assert distance_deg(peak_of(SPHERE, np.roll(before, 32, axis=1)), peak_of(SPHERE, after)) < 10


@pytest.mark.usefixtures("short_cycles")
@pytest.mark.parametrize(("preset", "label"), [("quick", "supervised"), ("paper", "salgail")])
def test_a_resumed_run_is_the_same_and_cloning_is_not_called_salgail(tiny, tmp_path, preset, label):
    settings = {**SETTINGS, "preset": preset, "front_centre": False}
    whole = train(tiny, "salgail", tmp_path / "whole", **settings)
    with listening(lambda event, _: event == "metrics" and request_stop()):
        part = train(tiny, "salgail", tmp_path / "part", **settings)
    assert (part.state, part.model) == ("stopped", label)
    assert ("supervised" in load_model(part.folder).name) == (label == "supervised")
    with listening(lambda event, _: event == "metrics" and request_stop()):
        resume(tiny, part.folder)
    assert resume(tiny, part.folder).model == "salgail"
    assert [row["loss"] for row in part.history] == [row["loss"] for row in whole.history]


@pytest.mark.usefixtures("short_cycles")
def test_a_stopped_run_with_the_former_networks_is_refused_by_name(tiny, tmp_path):
    with listening(lambda event, _: event == "metrics" and request_stop()):
        run = train(tiny, "salgail", tmp_path / "run", **SETTINGS)
    count = len(list(Agent(3, 6.0, 2.0).parameters()))
    moments = {f"optimizer.0.{number}.step": torch.ones(()) for number in range(count)}
    save_file(moments, run.folder / CHECKPOINT)
    with pytest.raises(SalScopeError, match=r"^This run was started .* 0\.3\.0 or earlier"):
        resume(tiny, run.folder)


@pytest.mark.usefixtures("short_cycles")
def test_ablations_by_folds_make_tables_and_plots(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("salscope.model.predictors.salgail.quick.looks.WIDTHS_PX", [192])
    monkeypatch.setattr(predictor, "SCANPATHS", 3)
    settings = {"cycles": 1, "minutes": 0, "fixation_weight": 0}
    result = ablate(tiny, tmp_path, folds=2, stream_counts=[1], **settings)
    with (tmp_path / "ablation.csv").open() as file:
        rows = {row["Variant"]: row for row in csv.DictReader(file)}
    assert {"SalGAIL", "Random actions", "Without the front-centre map", "1 stream"} < set(rows)
    assert rows["SalGAIL"]["Viewers"] == "simulated"
    assert result.accuracy["Random actions"][0] == pytest.approx(1 / 9)
    assert len(set(result.stimuli)) == len(result.paths["SalGAIL"]["DTW °"]) == 4
    for folder in tmp_path.glob("runs/fold-1/*"):
        record = Run(folder).record
        assert {s.name for s in record.training + record.validation} == set(result.stimuli[2:])
    assert len(list(tmp_path.glob("runs/*/*"))) == 8
    assert len(list(tmp_path.glob("*.png"))) == 3 and (tmp_path / "paths.csv").exists()

    result.categories = ["in", "out", "out", "out"]
    rows = [row for row in category_table(result) if row["Variant"] == "SalGAIL"]
    scores = result.scores["SalGAIL"]["CC"]
    assert [row["CC"] for row in rows] == pytest.approx([scores[0], scores[1:].mean()])


def test_the_command_stops_on_request_and_resumes(tiny, tmp_path, salscope):
    out = tmp_path / "run"
    flags = ["--model", "salgail", "--preset", "paper", "--cycles", 3]
    command = [sys.executable, "-m", "salscope.app", "--events", "train", tiny, "--out", out]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    events = []
    with subprocess.Popen([*command, *map(str, flags)], text=True, **pipes) as child:
        for line in child.stdout:
            events.append(json.loads(line)["event"])
            if events[-1] == "preview" and "metrics" not in events:  # in the first cycle
                print("stop", file=child.stdin, flush=True)
    assert child.returncode == 0
    assert {"metrics", "preview", "progress"} <= set(events)
    assert Run(out).state == "stopped"
    assert "finished after 3 cycles" in salscope("train", tiny, "--out", out, "--resume").stderr


TWO_PROCESSES = """
import os, sys, torch
from salscope.model.predictors.salgail.quick import learner as quick
from salscope.app.cli.main import main

quick.CLONING_UPDATES = quick.GAME_UPDATES = 2
cycle = quick.QuickLearner.cycle

def watched(self, progress, rng):
    metrics = cycle(self, progress, rng)
    weights = torch.cat([w.flatten() for w in (*self.model.parameters(), *self.aids.parameters())])
    with open(f"rank-{os.environ['RANK']}.txt", "a") as file:
        print(float(metrics["loss"]), hash(tuple(weights.tolist())), file=file)
    return metrics

quick.QuickLearner.cycle = watched
main()
"""


def test_two_processes_see_other_data_and_keep_the_same_weights(tiny, tmp_path):
    (tmp_path / "watched.py").write_text(TWO_PROCESSES)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--nnodes=1"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    flags = ["--model", "salgail", "--out", "run", "--cycles", "3", "--device", "cpu"]
    flags.append("--no-front-centre")
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    command = [*torchrun, "watched.py", "train", tiny, *flags]
    subprocess.run(command, cwd=tmp_path, env=os.environ | loopback, check=True, timeout=600)
    one, other = (np.loadtxt(tmp_path / f"rank-{rank}.txt", str) for rank in (0, 1))
    assert (one[:, 0] != other[:, 0]).all() and (one[:, 1] == other[:, 1]).all()
    run = Run(tmp_path / "run")
    assert (run.state, run.model, len(run.history)) == ("finished", "salgail", 3)
