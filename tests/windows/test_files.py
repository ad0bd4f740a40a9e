"""Where Windows treats files and text in its own way."""

import csv
import json

import pytest
from PIL import Image

from salscope.capture import renaming
from salscope.capture.errors import SalScopeError
from salscope.capture.folders import is_vacant, staged, staged_file
from salscope.capture.study import locks

from ..recording.videos import write_video

NAMES = ["Straße & 100%", "海辺 σ"]


def test_a_lock_lets_one_in_and_is_freed(tmp_path):
    lock = tmp_path / "lock"
    with locks.acquire(lock, "taken"):
        assert locks.is_held(lock)
        with pytest.raises(SalScopeError, match="taken"):
            locks.acquire(lock, "taken")
    assert not locks.is_held(lock)


def test_a_file_that_a_scanner_holds_is_delivered(tmp_path, monkeypatch):
    monkeypatch.setattr(renaming, "PAUSES_S", [0])
    with staged_file(tmp_path / "table.csv") as scratch:
        scratch.write_text("new")
        scanner = scratch.open()
        with pytest.raises(PermissionError):
            scratch.rename(tmp_path / "elsewhere")
    scanner.close()
    assert (tmp_path / "table.csv").read_text() == "new"

    with staged(tmp_path / "next"):  # it clears away what could not be erased
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == ["next", "table.csv"]
    assert is_vacant(tmp_path / "next")


def test_a_table_that_is_open_elsewhere_is_kept_and_so_is_the_new_one(
    command, viewed_study, tmp_path
):
    (out := tmp_path / "measures.csv").write_text("old")
    with out.open():
        refusal = command("table", viewed_study.folder, "trials", "--out", out, fails=True).stderr
    assert "saved as measures (2).csv" in refusal
    assert out.read_text() == "old"
    assert "participant" in (tmp_path / "measures (2).csv").read_text("utf-8")


def test_names_of_any_script_come_through(command, write_panoramas, tmp_path):
    images, lab = write_panoramas(tmp_path / "bilder", NAMES), tmp_path / "研究 1"
    rows = [f"Zoë,{name},{n / 10},90,30" for name in NAMES for n in range(30)]
    table = tmp_path / "données.csv"
    table.write_text("\n".join(["participant,stimulus,time_s,lon_deg,lat_deg", *rows]), "utf-8")
    command("import", lab, table, "--format", "table", "--stimuli", images)
    command("export", lab, "--format", "table", "--out", tmp_path / "输出")
    with (tmp_path / "输出" / "samples.csv").open(encoding="utf-8-sig", newline="") as file:
        found = {(row["participant"], row["stimulus"]) for row in csv.DictReader(file)}
    assert found == {("Zoë", name) for name in NAMES}

    note = "~ %PATH% * “σ” ^&"
    command("annotate", "note", lab, NAMES[1], "Zoë", 1, note)
    assert note in command("annotate", "list", lab).stdout

    command("figures", lab, "--stimulus", NAMES[1], "--kind", "map", "--out", tmp_path / "图.png")
    assert Image.open(tmp_path / "图.png").width > 100


def test_a_video_of_such_a_name_is_recorded_and_replayed(command, tmp_path):
    write_video(tmp_path / "clips" / f"{NAMES[1]}.mp4", 1)
    lab, out = tmp_path / "lab", tmp_path / "回放.mp4"
    command("new", lab, "--stimuli", tmp_path / "clips", "--projection", "equirectangular")
    command("record", lab, "--participant", "P1", "--device", "simulated", "--fast")
    assert json.loads(command("info", lab, "--json").stdout)["trials"]["complete"] == 1
    command("replay", lab, "--stimulus", NAMES[1], "--out", out)
    assert out.read_bytes()[4:8] == b"ftyp"
