import csv
import gzip
import hashlib
import json
import subprocess
import sysconfig
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from salscope.app.exchange.exporting import export_study
from salscope.app.exchange.formats import WRITERS
from salscope.app.exchange.importing import import_dataset
from salscope.capture.devices.poses import direction_deg
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg, solid_angle_shares
from salscope.capture.reporting import listening
from salscope.capture.study.annotations import Note, annotate, annotations
from salscope.capture.study.catalogue import add_images, new_study
from salscope.capture.study.exclusions import Exclusion
from salscope.capture.study.records import Event
from salscope.capture.study.regions import Region
from salscope.capture.study.store import Study
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of
from salscope.model.attention.scenes import scenes_of

NOTE = 'SECRET said "ouch",\tthen\nleft'


def maps_of(folder, signal="head"):
    with Study(folder) as study:
        return {scene.name: scene.map(128) for scene in scenes_of(study, signal)}


def there_and_back(study, folder, format):
    export_study(study, folder / "out", format=format)
    import_dataset(folder / "back", folder / "out", format=format.replace("parquet", "table"))
    return folder / "back"


@pytest.fixture
def lab(study, record, tmp_path):
    """Four trials to export, and much that must stay at home: all of it says SECRET or 2031."""
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "SECRET"
    Image.radial_gradient("L").resize((128, 64)).save(tmp_path / "=d-1.jpg", exif=exif)
    add_images(study, tmp_path / "=d-1.jpg")
    onset = "2031-05-0{}T10:{}:00.000+00:00".format
    first = record(study, "=1+1", "a", eye=True, lost=True, day=1, onset_utc=onset(1, "00"))
    record(study, "=1+1", "b", seed=1, eye=True, day=1, onset_utc=onset(1, "01"), serial="SECRET")
    record(study, "=1+1", "=d-1", seed=2, day=2, onset_utc=onset(2, "00"))
    record(study, "007", "a", seed=3, day=1, onset_utc=onset(3, "00"))
    record(
        study, "007", "b", status="interrupted", day=1, onset_utc=onset(3, "30"), reason="SECRET"
    )
    record(study, "SECRET-practice", "c", purpose="practice")
    record(study, "SECRET-pilot", "c", purpose="pilot")
    excluded = record(study, "SECRET-excluded", "c")
    study.set_fields("007", {"age": "-30", "born": "2031-01-01", "remark": "SECRET"})
    for kind, message in [("note", NOTE), ("session_started", "on SECRET"), ("comfort", "4")]:
        study.add_event(Event(kind, message, "=1+1", first, 0.5, onset(1, "00")))
    region = Region(stimulus="a", name="@door", shape="circle", points_deg=((10, 5), (20, 5)))
    note = Note(trial_id=first, time_s=1, text="SECRET")
    annotate(study, [region, note, Exclusion(trial_id=excluded, reason="SECRET")])
    return study


NAMES = st.sampled_from(
    ["007", "7", "P-1", "p_1", "P1", "p1", "=SUM(A1)", "'-x", 'a,"b"', "李", "n/a"]
)
TRIALS = st.fixed_dictionaries(
    {
        "participant": NAMES,
        "stimulus": st.sampled_from("abc"),
        "seed": st.integers(0, 1000),
        "rate_hz": st.sampled_from([10, 60, 75, 89.53, 90, 120]),
        "seconds": st.integers(1, 3),
        "eye": st.booleans(),
        "lost": st.booleans(),
        "turn_deg": st.floats(-180, 180),
        "day": st.integers(1, 2),
    }
)


@pytest.mark.parametrize("format", ["table", "parquet", "bids", "toolbox"])
@settings(max_examples=10, phases=[Phase.generate])  # shrinking would take minutes
@given(trials=st.lists(TRIALS, min_size=1, max_size=5), sigma_deg=st.sampled_from([3.34, 10.3]))
def test_export_then_import_gives_the_same_maps(
    tmp_path_factory, images, record, format, trials, sigma_deg
):
    folder = tmp_path_factory.mktemp("round")
    with new_study(folder / "study", images) as study:
        study.save_settings(
            study.analysis.changed(sigma_deg=sigma_deg, eye_sigma_deg=8, showings="all")
        )
        for trial in trials:
            record(study, **trial)
        back = there_and_back(study, folder, format)
        format = format.replace("parquet", "table")
        assert import_dataset(study.folder, folder / "out", format=format) == 0
    with Study(back) as study:
        pairs = sorted((each.participant, each.stimulus) for each in study.trials())
    assert pairs == sorted((each["participant"], each["stimulus"]) for each in trials)
    for signal in ["head", "eye"][: 1 + any(trial["eye"] for trial in trials)]:
        before, after = maps_of(folder / "study", signal), maps_of(back, signal)
        for name, density in before.items():
            np.testing.assert_allclose(after[name], density, atol=1e-4 * density.max())


@pytest.mark.parametrize("format", ["aoi", "salient360"])
def test_the_formats_that_hold_less_keep_the_real_maps(avtrack_folder, tmp_path, format):
    with Study(avtrack_folder) as study:
        after = maps_of(there_and_back(study, tmp_path, format))
    weights = np.broadcast_to(solid_angle_shares(128), (64, 128)).ravel()
    for name, density in maps_of(avtrack_folder).items():
        spread = np.cov(density.ravel(), after[name].ravel(), aweights=weights)
        assert spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]) >= 0.99


@pytest.mark.parametrize("format", ["table", "bids", "aoi", "salient360", "toolbox"])
def test_simulated_viewers_stay_simulated(study, record, tmp_path, format):
    record(study, "bot", "b", simulated=True)
    with Study(there_and_back(study, tmp_path, format)) as back:
        assert [(each.name, each.simulated) for each in back.participants()] == [("bot", True)]
        assert [each.name for each in back.stimuli()] == ["b"]
    assert "Simulated viewers, who are not people: 1" in (tmp_path / "out/README.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_explains_itself_and_gives_nothing_away(lab, tmp_path, format):
    out = tmp_path / "out"
    assert export_study(lab, out, format=format) == 4
    files = {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*") if p.is_file()}
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert b"grows to the right" in files["README.md"]
    assert "| Head σ | 10.3 |" in files["README.md"].decode()
    for name, data in files.items():
        if name.endswith(".gz"):
            assert data[4:8] == bytes(4)  # the time of writing
            data = gzip.decompress(data)
        elif name.endswith(".parquet"):
            data = str(pyarrow.parquet.read_table(out / name).to_pydict()).encode()
        for secret in ("SECRET", "2031-0", date.today().isoformat(), str(tmp_path), tmp_path.name):
            assert secret.encode() not in name.encode() + data, name
        if name.endswith((".csv", ".tsv")):
            lines = data.decode().splitlines()
            cells = csv.reader(lines, delimiter="," if name.endswith(".csv") else "\t")
            assert not any(
                cell.startswith(("=", "@", "+", "-30")) and "." not in cell
                for row in cells
                for cell in row
            )


def test_the_plain_tables(lab, tmp_path, rows_of):
    export_study(lab, out := tmp_path / "out", format="table")
    header = (out / "samples.csv").read_text("utf-8").partition("\n")[0]
    assert header.startswith("participant,stimulus,time_s,lon_deg,lat_deg,")
    samples = rows_of(out / "samples.csv")
    assert len(samples) == 4 * 360
    assert samples[0]["participant"] == "'=1+1"
    assert samples[5]["lon_deg"] == samples[5]["quat_w"] == ""
    for row in samples[10::100]:  # recorded with the image turned by 40°
        faced = direction_deg([float(row[f"quat_{axis}"]) for axis in "xyzw"])
        assert distance_deg(faced, (float(row["lon_deg"]), float(row["lat_deg"]))) < 1e-3
        position = [float(row[f"pos_{axis}_m"]) for axis in "xyz"]
        assert position == pytest.approx([np.sin(np.radians(40)), 1.6, -np.cos(np.radians(40))])
    fixations = [r for r in rows_of(out / "fixations.csv") if r["participant"] == "007"]
    assert [float(each["onset_s"]) for each in fixations] == pytest.approx([0, 1, 2, 3], abs=0.06)
    events = [(each["kind"], each["message"]) for each in rows_of(out / "events.csv")]
    assert events == [("session_started", ""), ("comfort", "4")]
    assert [(r["region"], r["lon_deg"]) for r in rows_of(out / "regions.csv")] == [
        ("'@door", "10"),
        ("'@door", "20"),
    ]
    assert [each["day"] for each in rows_of(out / "trials.csv")] == ["1", "1", "2", "1"]


@pytest.mark.parametrize("format", ["table", "bids"])
def test_poses_regions_and_details_come_back(lab, tmp_path, format):
    export_study(lab, tmp_path / "out", format=format, include_interrupted=True)
    import_dataset(tmp_path / "back", tmp_path / "out", format=format)
    with Study(tmp_path / "back") as back:
        trials = {(each.participant, each.stimulus): each for each in back.trials()}
        poses = back.samples(trials["=1+1", "a"].id, "pose")
        head = back.trace(trials["=1+1", "a"])
        assert annotations(back, Region) == annotations(lab, Region)
    assert trials["007", "b"].status == "interrupted"
    assert trials["=1+1", "=d-1"].details["day"] == 2
    assert poses["valid"].tolist() == head.tracked.tolist()
    assert distance_deg(direction_deg(poses["quaternion_xyzw"][99]), head.points[99]) < 1e-3


def test_private_data_on_request(lab, tmp_path, rows_of):
    export_study(lab, tmp_path / "out", format="table", include_private=True)
    assert rows_of(tmp_path / "out/events.csv")[0]["message"] == NOTE
    assert rows_of(tmp_path / "out/trials.csv")[0]["onset_utc"].startswith("2031-05-01")


def test_choosing_from_the_command_line(lab, salscope, tmp_path, rows_of):
    def chosen(*flags):
        out = tmp_path / "".join(flags).replace("=", "")
        salscope("export", lab.folder, "--format", "table", "--out", out, "--no-images", *flags)
        assert not (out / "stimuli").exists()
        return sorted({int(row["trial"]) for row in rows_of(out / "samples.csv")})

    assert chosen("--participant", "007", "--include-interrupted") == [4, 5]
    assert chosen("--session", "1", "--stimulus", "b", "--stimulus", "=d-1") == [2]
    with pytest.raises(SalScopeError, match="no trials to export of participant nobody"):
        export_study(lab, tmp_path / "none", format="table", participants=["007", "nobody"])


@pytest.mark.parametrize("name", ["samples.csv", "README.md"])
def test_no_file_is_overwritten(lab, tmp_path, contents, name):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("mine")
    before = contents(out)
    with pytest.raises(SalScopeError, match=f"already holds {name}"):
        export_study(lab, out, format="table")
    assert contents(out) == before


def test_an_export_that_fails_leaves_nothing(lab, tmp_path):
    def fail(_, fields):
        if fields.get("label") == "Writing checksums":
            raise OSError("the disk is full")

    before = sorted(tmp_path.iterdir())
    with listening(fail), pytest.raises(SalScopeError, match="full"):
        export_study(lab, tmp_path / "new" / "out", format="bids")
    assert sorted(tmp_path.iterdir()) == before


def test_a_stranger_inside_an_export_is_not_taken_for_part_of_it(lab, tmp_path, traces_in):
    export_study(lab, tmp_path / "out", format="aoi")
    (tmp_path / "out/theirs").mkdir()
    (tmp_path / "out/theirs/a.txt").write_text("1 1 0 10 10\n")
    import_dataset(lab.folder, tmp_path / "out/theirs/a.txt", format="aoi")
    assert ("1", "a") in traces_in(lab.folder)


def test_every_format_puts_90_right_and_30_up_where_its_readers_expect(study, tmp_path):
    rows = "".join(f"p,b,{step / 10},90,30\n" for step in range(21))
    (tmp_path / "t.csv").write_text("participant,stimulus,time_s,lon_deg,lat_deg\n" + rows)
    import_dataset(study.folder, tmp_path / "t.csv")
    for format in ("aoi", "salient360", "toolbox", "maps"):
        export_study(study, tmp_path / format, format=format)

    aoi = np.loadtxt(tmp_path / "aoi/b.txt")
    assert aoi[:, [0, 1, 3, 4]].tolist() == [[1, number, 90, 30] for number in range(1, 21)]
    assert np.diff(aoi[:, 2]) == pytest.approx(100, abs=25)
    assert Image.open(tmp_path / "aoi/maps/b.png").size == (1333, 667)

    scanpath = np.loadtxt(
        tmp_path / "salient360/H/Scanpaths/Hscanpath_1.txt", skiprows=1, delimiter=","
    )
    assert scanpath[-1] == pytest.approx([99, 0.75, 1 / 3, 2000], abs=1e-5)
    assert (tmp_path / "salient360/Stimuli/P1_256x128.png").exists()
    binary = np.fromfile(tmp_path / "salient360/H/SalMaps/Hsalmap_1_2048x1024_32b.bin", "<f4")
    assert binary.sum(dtype=float) == pytest.approx(1)
    column = binary.reshape(1024, 2048)[:, 1536]
    assert (column > column.max() / 2).sum() * 180 / 1024 == pytest.approx(2.355 * 3.34, abs=0.2)

    # Unity's yaw is −90 − 90: the head faces −z, and 30° up.
    _, x, y, z, w, *gaze = np.loadtxt(
        tmp_path / "toolbox/raw/b/sub_p.csv", skiprows=1, delimiter=","
    )[0]
    ahead = [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
    assert ahead == pytest.approx([0, 0.5, -np.sqrt(0.75)], abs=1e-6)
    assert gaze == [0, 0, 1]

    picture = np.asarray(Image.open(tmp_path / "maps/head/b.png"))
    for density in (binary.reshape(1024, 2048), np.load(tmp_path / "maps/head/b.npy"), picture):
        assert distance_deg(peak_of(SPHERE, density), (90, 30)) < 1


@pytest.mark.parametrize("images", [True, False])
def test_bids_passes_its_validator(lab, tmp_path, images):
    export_study(
        lab, out := tmp_path / "out", format="bids", include_interrupted=True, images=images
    )
    validator = Path(sysconfig.get_path("scripts"), "bids-validator-deno")
    command = [validator, out, "--format", "json", "--max-rows", "-1"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    report = json.loads(result.stdout)
    assert [each for each in report["issues"]["issues"] if each["severity"] == "error"] == []
    assert result.returncode == 0
    assert sorted(report["summary"]["subjects"]) == ["007", "11"]


def test_bids_has_what_its_validator_does_not_check(lab, tmp_path, rows_of):
    export_study(lab, tmp_path / "out", format="bids", include_interrupted=True)
    runs = sorted(path.name for path in tmp_path.glob("out/sub-*/*/motion/*_motion.tsv"))
    assert [name.split("_")[::2][::2] + name.split("_")[1:2] for name in runs] == [
        ["sub-007", "run-01", "ses-day1"],
        ["sub-007", "run-02", "ses-day1"],  # after half an hour's pause
        ["sub-11", "run-01", "ses-day1"],
        ["sub-11", "run-01", "ses-day2"],
    ]
    stem = tmp_path / "out/sub-11/ses-day1/motion" / runs[2].removesuffix("_motion.tsv")
    channels = rows_of(Path(f"{stem}_channels.tsv"), delimiter="\t")
    assert list(channels[0])[:5] == ["name", "component", "type", "tracked_point", "units"]
    motion = np.genfromtxt(f"{stem}_motion.tsv", delimiter="\t")
    assert motion.shape == (2 * 360, len(channels))  # so there is no header
    assert channels[0]["type"] == "LATENCY"
    assert motion[[0, 360], 0].tolist() == [0, 60]
    events = rows_of(Path(f"{stem}_events.tsv"), delimiter="\t")
    viewings = [(float(e["onset"]), e["stim_file"]) for e in events if e["trial_type"] == "viewing"]
    assert viewings == [(0, "a.png"), (60, "b.png")]
    sidecar = json.loads(Path(f"{stem}_recording-eye1_physio.json").read_bytes())
    assert sidecar["x_coordinate"]["Units"] == sidecar["y_coordinate"]["Units"] == "deg"
    assert np.genfromtxt(f"{stem}_recording-eye1_physio.tsv.gz").shape == (2 * 360, 3)


@pytest.fixture
def gaze_only(study, tmp_path):
    rows = "".join(f"p,b,{step / 50},90,30,eye\n" for step in range(50))
    (tmp_path / "t.csv").write_text("participant,stimulus,time_s,lon_deg,lat_deg,signal\n" + rows)
    import_dataset(study.folder, tmp_path / "t.csv")
    return study


@pytest.mark.parametrize("format", ["table", "bids"])
def test_eye_gaze_without_a_head_comes_back(gaze_only, tmp_path, traces_in, format):
    back = there_and_back(gaze_only, tmp_path, format)
    for signal in ("head", "eye"):
        np.testing.assert_equal(traces_in(back, signal), traces_in(gaze_only.folder, signal))


@pytest.mark.parametrize("format", ["aoi", "salient360", "toolbox"])
def test_formats_of_the_head_count_only_trials_with_one(gaze_only, record, tmp_path, format):
    with pytest.raises(SalScopeError, match="nothing to export but trials without head"):
        export_study(gaze_only, tmp_path / "out", format=format)
    record(gaze_only, "q", "a")
    assert export_study(gaze_only, tmp_path / "out", format=format) == 1


def test_there_are_maps_only_of_what_was_recorded(gaze_only, record, tmp_path):
    record(gaze_only, "q", "a")
    export_study(gaze_only, tmp_path / "out", format="maps")
    assert {(p.parent.name, p.stem) for p in tmp_path.glob("out/*/*.npy")} == {
        ("head", "a"),
        ("eye", "b"),
    }


def test_one_name_is_not_taken_for_its_letters(study, record, tmp_path, rows_of):
    for name in ("1", "2", "12"):
        record(study, name, "a")
    export_study(study, tmp_path / "out", format="table", participants="12")
    assert [each["participant"] for each in rows_of(tmp_path / "out/trials.csv")] == ["12"]


@pytest.mark.parametrize(("format", "words"), [("bids", "--format bids"), ("maps", "only maps")])
def test_an_export_read_as_another_format_says_which_it_is(lab, tmp_path, format, words):
    export_study(lab, tmp_path / "out", format=format)
    with pytest.raises(SalScopeError, match=words):
        import_dataset(tmp_path / "back", tmp_path / "out", format="table")
