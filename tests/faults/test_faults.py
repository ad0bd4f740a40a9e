"""Whatever happens to a command, it recovers or says why, and no recorded sample is lost."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.session.display import prepare_stimuli


def killed_after(event_count, *arguments, event="progress"):
    """Kill a command hard, once it has reported so often. Returns whether it was still running."""
    command = [sys.executable, "-m", "salscope.app", "--events", *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        events = (json.loads(line)["event"] for line in process.stdout)
        for _ in zip(range(event_count), filter(event.__eq__, events), strict=False):
            pass
        process.kill()
    return process.returncode != 0


def samples_of(folder):
    with api.Study(folder) as study:
        return {
            (t.participant, t.stimulus): study.samples(t.id, "head").tobytes()
            for t in study.trials()
        }


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("moment", np.random.default_rng(0).integers(1, 45, 2))
@pytest.mark.parametrize("into", ["an empty folder", "a study"])
def test_a_killed_import_adds_nothing_and_can_be_repeated(
    into, moment, viewed_study, shared_data, tmp_path
):
    folder = viewed_study.folder if into == "a study" else tmp_path / "empty"
    folder.mkdir(exist_ok=True)
    before = samples_of(folder) if into == "a study" else {}
    source = shared_data / "avtrack360"
    assert killed_after(moment, "import", folder, source, "--format", "avtrack360")
    if before:
        assert samples_of(folder) == before
    assert api.import_dataset(folder, source, format="avtrack360") == 768
    assert before.items() < samples_of(folder).items()
    assert not any(name.startswith(".") for name in names_in(folder))


@pytest.mark.parametrize("moment", np.random.default_rng(0).integers(1, 200, 2))
def test_a_killed_export_leaves_no_half_and_no_litter(moment, avtrack_folder, salscope, tmp_path):
    arguments = ("export", avtrack_folder, "--format", "table", "--out", tmp_path / "out")
    assert killed_after(moment, *arguments)
    assert not (tmp_path / "out").exists()
    salscope(*arguments)
    assert names_in(tmp_path) == ["out"]


def test_a_killed_training_resumes(viewed_study, tmp_path):
    before, run = samples_of(viewed_study.folder), tmp_path / "run"
    arguments = ("train", viewed_study.folder, "--model", "salgail", "--cycles", 4, "--out", run)
    assert killed_after(2, *arguments, event="metrics")
    assert api.Run(run).state == "stopped"
    assert [row["step"] for row in api.resume([viewed_study.folder], run).history] == [1, 2, 3, 4]
    assert samples_of(viewed_study.folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="it limits file sizes the POSIX way")
@pytest.mark.parametrize("command", ["import", "export", "maps"])
def test_a_disk_that_takes_no_more_gives_a_message(
    command, viewed_study, avtrack_folder, salscope, tmp_path
):
    import resource

    before, out = samples_of(viewed_study.folder), tmp_path / "out"
    arguments = {
        "import": (viewed_study.folder, avtrack_folder, "--format", "study"),
        "export": (avtrack_folder, "--format", "table", "--out", out),
        "maps": (avtrack_folder, "--out", out),
    }[command]
    most_bytes = (1_500_000, 1_500_000)
    result = salscope(
        command,
        *arguments,
        fails=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, most_bytes),
    )
    assert str(tmp_path) in result.stderr
    assert samples_of(viewed_study.folder) == before
    assert names_in(tmp_path) == ["images", "study"]


def test_without_a_stimulus_its_samples_still_map(viewed_study, salscope, tmp_path):
    lost = viewed_study.stimuli()[0].path
    shutil.move(lost, tmp_path / lost.name)
    assert api.write_maps(viewed_study, tmp_path / "maps") == 3
    assert (
        str(lost)
        in salscope("report", viewed_study.folder, "--out", tmp_path / "r.html", fails=True).stderr
    )
    api.add_images(viewed_study, tmp_path / lost.name)
    assert lost.exists()


def test_a_damaged_cache_is_made_again(write_panoramas, tmp_path):
    images = write_panoramas(tmp_path / "images", "a", width_px=1024)
    with api.new_study(tmp_path / "study", images, api.Protocol(display_width_px=512)) as study:
        prepare_stimuli(study)
        (copy,) = (study.folder / "cache").rglob("*.jpg")
        whole = copy.read_bytes()
        copy.write_bytes(whole[:2000])
        prepare_stimuli(study)
    assert copy.read_bytes() == whole


def test_no_output_overwrites_a_stimulus_of_a_study(viewed_study):
    stimulus = viewed_study.stimuli()[0]
    before = stimulus.path.read_bytes()
    with pytest.raises(api.SalScopeError, match="is a part of a study"):
        api.write_figures(viewed_study, stimulus.path, kinds=["map"], stimuli=[stimulus.name])
    assert stimulus.path.read_bytes() == before


def test_cancel_works_where_ctrl_c_is_ignored(avtrack_folder, tmp_path):
    deaf = "import runpy, signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    deaf += "runpy.run_module('salscope.app', run_name='__main__')"
    words = ["--events", "figures", avtrack_folder, "--out", tmp_path / "out"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", deaf, *words], **pipes) as process:
        process.stdout.readline()
        process.communicate(b"cancel\n")
    assert process.returncode == 1
    assert not (tmp_path / "out").exists()
