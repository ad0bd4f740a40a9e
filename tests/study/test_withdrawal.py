import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from salscope.app import api
from salscope.capture.errors import SalScopeError
from salscope.capture.folders import staged
from salscope.capture.stimuli.kinds import KINDS
from salscope.capture.study.withdrawal import TrainedRun, is_flagged, register_run

from ..datasets.conftest import messages, stimuli, write_clips, write_trials

__all__ = ["messages", "stimuli", "write_clips", "write_trials"]

WHO = "Leaver77"
TIMES_S = np.arange(30) / 10
KILLED_EXPORT = """
import os, sys
from salscope.app import api
def die(event, fields):
    if fields.get("label") == "Writing checksums":
        os._exit(9)
with api.listening(die):
    api.export_study(api.Study(sys.argv[1]), sys.argv[2], format="table")
"""


def files_naming(who, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if who.lower().encode() in path.read_bytes().lower()]


def names_in(study):
    return [each.name for each in study.participants()]


@pytest.fixture
def table(tmp_path, write_trials):
    trials = [(who, kind, TIMES_S) for who in (WHO, "P2") for kind in KINDS]
    return write_trials(tmp_path / f"{WHO}.csv", *trials)


@pytest.fixture
def lab(tmp_path, table, stimuli):
    api.import_dataset(tmp_path / "labs/lab", table, stimuli=stimuli)
    with api.Study(tmp_path / "labs/lab") as study:
        yield study


def trained(study, folder, *names):
    folder.mkdir(parents=True)
    (folder / "run.json").touch()
    register_run(study, folder, set(names))
    return folder


def test_a_renamed_run_is_flagged_and_a_lost_one_is_named(lab, tmp_path, messages):
    runs = lab.folder / "runs"
    renamed = trained(lab, runs / "a", WHO, "P2").rename(runs / "b")
    innocent = trained(lab, runs / "a", "P2")
    outside = trained(lab, tmp_path / "one", WHO).rename(tmp_path / "two")
    (tmp_path / "far/away").mkdir(parents=True)
    lost = trained(lab, runs / "lost", WHO).rename(tmp_path / "far/away/lost")
    assert set(api.withdraw(lab, WHO)) == {renamed, outside}
    assert is_flagged(renamed)
    assert not is_flagged(innocent)
    assert f"The run {runs / 'lost'} learned from them, but cannot be found" in messages[-1]
    register_run(lab, lost, {"P2"}, resumed=True)
    assert is_flagged(lost)


def test_a_renamed_run_without_a_mark_is_flagged(lab):
    api.annotate(lab, [TrainedRun(folder="runs/a", participants=[WHO])])
    (renamed := lab.folder / "runs/b").mkdir(parents=True)
    (renamed / "run.json").touch()
    assert api.withdraw(lab, WHO) == [renamed]


@pytest.mark.parametrize("out", ["lab/x", "lab/stimuli/x", "beside"])
def test_what_a_killed_export_left_is_erased(lab, out):
    home = lab.folder.parent
    subprocess.run([sys.executable, "-c", KILLED_EXPORT, lab.folder, home / out])
    assert any(path.name == "samples.csv" for path in files_naming(WHO, home))
    api.withdraw(lab, WHO)
    assert files_naming(WHO, home) == []


def test_a_withdrawal_waits_for_an_export_and_names_a_finished_one(lab, messages):
    with staged(lab.folder / "x"), pytest.raises(SalScopeError, match="is in use"):
        api.withdraw(lab, WHO)
    api.export_study(lab, lab.folder / "y", format="table")
    api.withdraw(lab, WHO)
    assert f"have a participant {WHO}: {lab.folder / 'y'}." in messages[-1]


def test_the_backup_of_an_upgrade_is_erased_if_it_holds_them(tmp_path, add_path):
    old = Path(__file__).parents[1] / "formats/version-1/study"
    with api.Study(shutil.copytree(old, tmp_path / "study")) as study:
        add_path(study, WHO, study.stimuli()[0].name, (0, 0, 0), (1, 0, 0))
        api.withdraw(study, WHO)
        assert (backup := study.folder / "study.format-1.sqlite").exists()
        api.withdraw(study, names_in(study)[0])
    assert not backup.exists()


@pytest.mark.parametrize("prefix", ["", "b-"])
@pytest.mark.parametrize("format", ["source", "study", "table", "bids", "aoi", "toolbox"])
def test_they_do_not_come_back(lab, table, tmp_path, messages, format, prefix):
    source = table if format == "source" else tmp_path / "before"
    if format == "study":
        api.import_dataset(source, lab.folder, format="study")
    elif format != "source":
        api.export_study(lab, source, format=format, stimuli=["panorama"])
    api.withdraw(lab, WHO)
    api.withdraw(lab, "P2")
    format = format.replace("source", "table")
    assert api.import_dataset(lab.folder, source, format=format, prefix=prefix) == 0
    assert names_in(lab) == []
    assert "withdrawn from this study: 2 participants" in messages[-1]
    assert files_naming(WHO, lab.folder) == []


def test_they_do_not_come_back_without_their_prefix(study, table, stimuli):
    api.import_dataset(study.folder, table, stimuli=stimuli, prefix="b-")
    api.withdraw(study, f"b-{WHO}")
    api.import_dataset(study.folder, table)
    assert names_in(study) == ["b-P2", "P2"]


def test_another_labs_namesake_is_welcome_under_a_prefix(lab, tmp_path, write_trials):
    api.withdraw(lab, WHO)
    theirs = write_trials(tmp_path / "theirs.csv", (WHO, "photo", TIMES_S[:-1]))
    assert api.import_dataset(lab.folder, theirs) == 0
    assert api.import_dataset(lab.folder, theirs, prefix="b-") == 1


def test_a_merge_passes_a_withdrawal_on(lab, tmp_path, table, messages):
    api.import_dataset(tmp_path / "early", lab.folder, format="study")
    api.withdraw(lab, WHO)
    for name in ("late", "early"):
        api.import_dataset(tmp_path / name, lab.folder, format="study")
    assert "withdraw them here too" in messages[-1]
    assert api.import_dataset(tmp_path / "late", table) == 0


def test_nobody_is_recorded_under_their_id(study, add_path, salscope):
    add_path(study, WHO, "a", (0, 0, 0), (1, 0, 0))
    salscope("withdraw", study.folder, "--participant", WHO, "--yes")
    flags = ["--participant", WHO.upper(), "--device", "simulated", "--fast"]
    assert "has withdrawn" in salscope("record", study.folder, *flags, fails=True).stderr
    assert files_naming(WHO, study.folder) == []


def test_the_window_does_not_propose_their_id(study, add_path, window):
    for who in ("P01", "S01"):
        add_path(study, who, "a", (0, 0, 0), (1, 0, 0))
        api.withdraw(study, who)
    window.open_study(study.folder, "Record")
    assert window.pages["Record"].setup.name in ("P02", "S02")
