import json
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch

from salscope.app.cli.train import stopping_gently
from salscope.capture.errors import SalScopeError
from salscope.capture.reporting import listening, request_stop
from salscope.capture.study.exclusions import exclude, trials_of
from salscope.capture.study.store import Study
from salscope.capture.study.withdrawal import is_flagged, withdraw
from salscope.model.training import loop
from salscope.model.training import train as training
from salscope.model.training.runs import Run
from salscope.model.training.settings import TRAINABLE
from salscope.model.training.splits import split_validation
from salscope.model.training.train import fit, resume, train, training_split

pytestmark = pytest.mark.usefixtures("toy")


def weights(run):
    return (run.folder / "weights.safetensors").read_bytes()


def stop_at(step):
    return listening(lambda _, fields: fields.get("step") == step - 1 and request_stop())


def test_every_setting_explains_itself():
    for kind in TRAINABLE.values():
        assert all(field.title and field.description for field in kind.model_fields.values())


def test_a_run_knows_its_scenes_and_leaves_out_the_test_split(discs, scenes, tmp_path):
    run = train(discs, "toy", tmp_path / "run", cycles=2)
    assert (run.state, run.model, run.simulated) == ("finished", "toy", True)
    assert (len(run.record.training), len(run.record.validation)) == (13, 2)
    for scene in scenes:
        assert scene.fingerprint.is_among(run.trained_on) == (scene.split == "train")
    assert len(train(discs, "toy", tmp_path / "all", all_scenes=True, cycles=1).trained_on) == 18


def test_a_copy_in_another_study_leaks_into_neither_test_nor_validation(scenes):
    both = [*scenes, *(replace(scene, split="train") for scene in scenes)]
    kept = training_split(both)
    assert len(kept) == 30
    fitted, validation = split_validation(kept, 0.2, seed=0)
    assert not {scene.name for scene in fitted} & {scene.name for scene in validation}


def test_the_seed_decides_the_weights(discs, tmp_path):
    a, b, c = (
        train(discs, "toy", tmp_path / str(n), minutes=1, seed=seed)
        for n, seed in enumerate([1, 1, 2])
    )
    assert weights(a) == weights(b) != weights(c)
    assert len(a.history) == 16 and not a.record.paced_by_clock


def test_stopping_and_resuming_changes_nothing(discs, tmp_path):
    whole = train(discs, "toy", tmp_path / "whole", cycles=16)
    with stop_at(6):
        part = train(discs, "toy", tmp_path / "part", cycles=16)
    assert part.state == "stopped" and len(part.history) == 6
    part.predictor()
    part = resume(discs, part.folder)
    assert part.state == "finished" and weights(part) == weights(whole)
    assert [row["loss"] for row in part.history] == [row["loss"] for row in whole.history]
    with pytest.raises(SalScopeError, match="nothing to resume"):
        resume(discs, part.folder)


def test_an_interrupted_run_goes_on_from_its_last_checkpoint(discs, tmp_path, toy):
    whole = train(discs, "toy", tmp_path / "whole", cycles=16)

    def interrupt(self):
        assert Run(tmp_path / "run").state == "running"
        if self.progress > 0.4:
            raise KeyboardInterrupt

    toy("on_cycle", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(discs, "toy", tmp_path / "run", cycles=16)
    assert Run(tmp_path / "run").state == "stopped"
    toy("on_cycle", lambda self: None)
    run = resume(discs, tmp_path / "run")
    assert weights(run) == weights(whole)
    assert [row["step"] for row in run.history] == list(range(1, 17))


def test_the_best_checkpoint_is_kept_and_shown(discs, tmp_path, toy):
    toy("truth_share", lambda self: 1 - abs(self.progress - 0.5))
    events = []
    with listening(lambda event, fields: events.append((event, fields))):
        run = train(discs, "toy", tmp_path / "run", cycles=16)
    assert run.best.step == 8 and run.best.validation_cc == pytest.approx(1, abs=1e-4)
    assert [fields for event, fields in events if event == "metrics"] == run.history
    preview = dict(events)["preview"]
    assert preview["stimulus"] == run.record.validation[0].name
    assert np.load(preview["path"]).shape == (64, 128)


@pytest.mark.parametrize("cycle_s", [3, 7, 15])
def test_a_slow_machine_ends_the_whole_schedule_in_time(discs, tmp_path, toy, monkeypatch, cycle_s):
    now_s = [0]
    for module in (loop, training):
        monkeypatch.setattr(module, "monotonic", lambda: now_s[0])
    toy("on_cycle", lambda self: now_s.insert(0, now_s[0] + cycle_s))
    run = train(discs, "toy", tmp_path / "run", minutes=2, cycles=1000)
    assert 120 - 3 * cycle_s <= now_s[0] <= 120
    assert run.history[-1]["progress"] == 1 and run.record.paced_by_clock


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda self: self.model.weight.data.fill_(np.nan), "NaN"),
        (lambda self: torch.empty(2**60, dtype=torch.uint8), "out of memory"),
    ],
)
def test_a_fault_keeps_the_last_good_checkpoint(discs, tmp_path, toy, fault, message):
    toy("on_cycle", lambda self: self.progress > 0.6 and fault(self))
    with pytest.raises(SalScopeError, match=f"{message}.*keeps the last good checkpoint"):
        train(discs, "toy", tmp_path / "run", cycles=16)
    run = Run(tmp_path / "run")
    assert (run.state, run.best.step) == ("failed", 8)
    run.predictor()
    toy("on_cycle", lambda self: None)
    assert resume(discs, run.folder).state == "finished"


@pytest.mark.parametrize(
    "name", ["run.json", "weights.safetensors", "prior.safetensors", "checkpoint.safetensors"]
)
def test_a_damaged_run_is_named(discs, tmp_path, name):
    with stop_at(2):
        folder = train(discs, "toy", tmp_path / "run", cycles=8).folder
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(SalScopeError, match=f"damaged: cannot use {name}"):
        Run(folder).predictor()
        resume(discs, folder)


def test_refusals_write_nothing(discs, scenes, tmp_path):
    out = tmp_path / "run"
    with pytest.raises(SalScopeError, match="Too little data"):
        fit(scenes[:1], "toy", out)
    busy = shutil.copytree(discs, tmp_path / "busy")
    with Study(busy) as study, study.recording(), pytest.raises(SalScopeError, match="recorded"):
        train(study, "toy", out)
    assert not out.exists()

    with stop_at(2):
        before = weights(run := train(discs, "toy", out, cycles=8))
    with pytest.raises(SalScopeError, match="already exists"):
        train(discs, "toy", out, seed=1)
    with pytest.raises(SalScopeError, match="other studies"):
        resume([], out)
    assert weights(run) == before

    (out / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(SalScopeError, match="Update SalScope"):
        Run(out)


@pytest.fixture
def own_discs(discs, tmp_path):
    with Study(shutil.copytree(discs, tmp_path / "study")) as study:
        study.query("DELETE FROM annotations")  # the runs of other tests
        yield study


def while_reading(action):
    """Do it once, as the prior's fit starts."""
    start = {"label": "Fitting the prior", "done": 0}
    return listening(lambda _, fields: start.items() <= fields.items() and action())


def test_a_withdrawal_flags_the_run_but_not_a_later_one_in_its_folder(own_discs, tmp_path):
    folder = train(own_discs, "toy", tmp_path / "run", cycles=1).folder
    assert folder in withdraw(own_discs, "simulated-1")
    shutil.rmtree(folder)
    exclude(own_discs, trials_of(own_discs, "simulated-2", None), "asleep")
    train(own_discs, "toy", folder, cycles=1)
    assert folder not in withdraw(own_discs, "simulated-2")


def test_a_run_remembers_those_excluded_since_it_began(own_discs, tmp_path):
    trials = trials_of(own_discs, "simulated-1", None)
    with while_reading(lambda: exclude(own_discs, trials, "asleep")), stop_at(2):
        folder = train(own_discs, "toy", tmp_path / "run", cycles=4).folder
    resume(own_discs, folder)
    assert folder in withdraw(own_discs, "simulated-1")


def test_a_withdrawal_while_the_scenes_are_read_flags_the_run(own_discs, tmp_path):
    with while_reading(lambda: withdraw(own_discs, "simulated-1")):
        assert is_flagged(train(own_discs, "toy", tmp_path / "run", cycles=1).folder)
    assert "simulated-1" not in str(own_discs.query("SELECT * FROM annotations"))


def test_ctrl_c_while_reading_stops_at_once_and_changes_nothing(discs, tmp_path):
    def interrupted(start, *arguments):
        with (
            while_reading(lambda: signal.raise_signal(signal.SIGINT)),
            stopping_gently(),
            pytest.raises(SalScopeError, match="before any training"),
        ):
            start(discs, *arguments)

    folder = tmp_path / "run"
    interrupted(train, "toy", folder)
    assert not folder.exists()
    with stop_at(2):
        run = train(discs, "toy", folder, cycles=4)
    interrupted(resume, folder)
    assert (run.state, len(run.history)) == ("stopped", 2)
    assert resume(discs, folder).state == "finished"


def test_a_run_that_resumes_on_simulated_viewers_says_so(scenes, discs, tmp_path):
    with stop_at(2):
        run = fit([replace(each, simulated=False) for each in scenes], "toy", tmp_path / "run")
    assert (run.simulated, resume(discs, run.folder).simulated) == (False, True)
