"""Other tools' files: made here with known answers, and the real ones."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from salscope.app.exchange.importing import import_dataset
from salscope.capture.errors import SalScopeError
from salscope.capture.geometry.sphere import distance_deg
from salscope.capture.reporting import listening
from salscope.capture.stimuli.panorama import Panorama
from salscope.capture.study.store import Study
from salscope.capture.study.summary import summarise
from salscope.capture.surfaces.sphere import SPHERE
from salscope.model.attention.maps import peak_of
from salscope.model.attention.scenes import scenes_of


def test_avtrack360(avtrack_folder):
    with Study(avtrack_folder) as study:
        summary, scenes = summarise(study), {each.name: each for each in scenes_of(study)}
        assert (summary["participants"], summary["stimuli"]) == (48, 16)
        assert summary["trials"] == {"complete": 768, "interrupted": 0}
        peaks = {"13": (117, 1), "14": (-150, -4), "16": (-91, -1), "17": (-1, 30)}
        for name, peak in peaks.items():
            assert distance_deg(peak_of(SPHERE, scenes[name].map(360)), peak) < 3


def test_avtrack360_as_published_has_its_bars_cut(tmp_path, shared_data):
    shutil.copy(shared_data / "native/avtrack360_letterboxed_1.jpg", tmp_path / "1.jpg")
    viewer = next((shared_data / "avtrack360/Head_rotation").iterdir())
    options = {"format": "avtrack360", "stimuli": tmp_path / "1.jpg", "skip_unknown": True}
    assert import_dataset(tmp_path / "study", viewer, **options) == 1
    with Study(tmp_path / "study") as study:
        ours = Panorama(study.stimuli()[0].path)
    cut = Panorama(shared_data / "avtrack360/images/1.jpg")
    assert np.abs(ours.pixels(512).astype(int) - cut.pixels(512)).mean() < 2
    assert ours.fingerprint.is_among([cut.fingerprint])


def viewer_file(**row):
    rows = [{"sec": 0.1, "yaw": 200, "pitch": -30, "roll": 0} | row]
    return json.dumps({"data": [{"filename": "a.mp4", "pitch_yaw_roll_data_hmd": rows}]})


def test_avtrack360_axes(imported):
    assert imported(viewer_file(), "7.json", format="avtrack360")["7", "a"].tolist() == [
        [0.1, -160, 30]
    ]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        '{"data": 3}',
        "{}",
        viewer_file()[:-9],
        viewer_file(pitch=120),
        viewer_file(sec=None),
    ],
)
def test_a_broken_avtrack360_file_is_named(imported, content):
    with pytest.raises(SalScopeError, match=r"7\.json is no AVTrack360 recording"):
        imported(content, "7.json", format="avtrack360")


@pytest.mark.parametrize("separator", ["\t", " ", "    ", ",", ", ", ";"])
@pytest.mark.parametrize("interval_ms", [11, 100, 700])
def test_every_aoi_row_is_a_fixation_of_equal_weight(tmp_path, images, separator, interval_ms):
    places = [(-120.5, 10), (-120.5, 10), (170, -40), (-120.5, 10), (30, 60)]
    rows = [(s, n, n * interval_ms, *at) for s in (1, 2) for n, at in enumerate(places, 1)]
    for folder in ("Fixation", "AOI_salmap", "IMG_600"):  # the maps have the images' names
        (tmp_path / "aoi" / folder).mkdir(parents=True)
    (tmp_path / "aoi/Fixation/a.txt").write_text(
        "\n".join(separator.join(map(str, r)) for r in rows)
    )
    (tmp_path / "aoi/readme.txt").write_text("Please cite us.")
    shutil.copy(images / "a.png", tmp_path / "aoi/IMG_600")
    Image.new("L", (64, 32)).save(tmp_path / "aoi/AOI_salmap/a.png")
    assert import_dataset(tmp_path / "study", tmp_path / "aoi", format="aoi") == 2
    with Study(tmp_path / "study") as study:
        fixations = scenes_of(study)[0].fixations()
    for place, share in {(-120.5, 10): 0.6, (170, -40): 0.2, (30, 60): 0.2}.items():
        there = (fixations.points == place).all(axis=1)
        assert fixations.duration_s[there].sum() / fixations.duration_s.sum() == pytest.approx(
            share
        )


def test_aoi_in_shares_of_the_image_is_refused(imported):
    rows = [f"1 {number} {100 * number} {number / 60} {number / 90}" for number in range(1, 60)]
    with pytest.raises(SalScopeError, match="look like shares of the image"):
        imported("\n".join(rows), "a.txt", format="aoi")


@pytest.mark.parametrize("mark", ["", "# "])
def test_salient360(tmp_path, images, traces_in, mark):
    (tmp_path / "set/H/Scanpaths").mkdir(parents=True)
    rows = [f"{n}, 0.75, {v}, {250 * n - 40}\n" for v in (0.25, 0.5) for n in range(100)]
    header = f"{mark}Idx, longitude, latitude, start timestamp\n"
    (tmp_path / "set/H/Scanpaths/Hscanpath_12.txt").write_text("".join([header, *rows]))
    shutil.copy(images / "a.png", tmp_path / "set/P12_64x32.png")
    shutil.copy(images / "b.png", tmp_path / "set/P1_64x32.png")
    import_dataset(tmp_path / "study", tmp_path / "set", format="salient360")
    traces = traces_in(tmp_path / "study")
    assert traces["viewer1", "P12_64x32"][:2].tolist() == [[-0.04, 90, 45], [0.21, 90, 45]]
    assert traces["viewer2", "P12_64x32"][-1].tolist() == [24.71, 90, 0]


def test_salient360_times_in_seconds_are_refused(tmp_path, images):
    rows = "".join(f"{n}, 0.75, 0.5, {0.6 * n:.1f}\n" for n in range(100))
    (tmp_path / "Hscanpath_1.txt").write_text("Idx, longitude, latitude, start timestamp\n" + rows)
    shutil.copy(images / "a.png", tmp_path / "P1_64x32.png")
    with pytest.raises(SalScopeError, match="times must be in milliseconds"):
        import_dataset(tmp_path / "study", tmp_path, format="salient360")


@pytest.mark.parametrize("name", ["b/P01.csv", "P01_b.csv", "b-P01.csv"])
def test_toolbox_axes_and_names(imported, name):
    # Unity: a yaw of −120° about y, after a pitch of −20° (upwards) about x. Gaze is 10° higher.
    yaw, pitch, up = np.radians([-120 / 2, -20 / 2, 10])
    x, y = np.cos(yaw) * np.sin(pitch), np.sin(yaw) * np.cos(pitch)
    z, w = -np.sin(yaw) * np.sin(pitch), np.cos(yaw) * np.cos(pitch)
    text = "timestamp,headx,heady,headz,headw,rightgazex,rightgazey,rightgazez\n"
    text += "".join(f"{t},{x},{y},{z},{w},0,{np.sin(up)},{np.cos(up)}\n" for t in (500, 510))
    for signal, lat_deg in (("head", 20), ("eye", 30)):
        samples = imported(text, name, signal, format="toolbox")["P01", "b"]
        np.testing.assert_allclose(samples, [[0, 30, lat_deg], [0.01, 30, lat_deg]], atol=1e-4)


def test_the_toolbox_own_file(tmp_path, shared_data, images, traces_in):
    source = shared_data / "native/salient360_toolbox_raw.csv"
    import_dataset(tmp_path / "s", source, format="toolbox", stimuli=images / "a.png")
    [head], [eye] = (traces_in(tmp_path / "s", signal).values() for signal in ("head", "eye"))
    assert len(head) == 1412
    assert np.median(np.diff(head[:, 0])) == pytest.approx(1 / 120, rel=0.02)  # read from µs
    assert head[0, 1:] == pytest.approx([100.2, -7.5], abs=0.1)  # a Unity yaw of 169.8°
    assert np.isnan(eye[:, 1]).sum() == 6
    assert 2 < np.nanmedian(distance_deg(head[:, 1:], eye[:, 1:])) < 25


def test_vrgaze(tmp_path, shared_data, write_panoramas, traces_in):
    source = shared_data / "native/vrgaze_raw.txt"
    names = {line.split(",")[0] for line in source.read_text().splitlines() if line[0] != "_"}
    images = write_panoramas(tmp_path / "images", names, 64)
    assert import_dataset(tmp_path / "s", source, format="vrgaze", stimuli=images) == 6
    samples = traces_in(tmp_path / "s")["vrgaze_raw", "36154312510_39f372cb1e_o"]
    assert len(samples) == 1495
    expected = [[0, 161.429, 0.475], [19.989, 277.837 - 360, -27.513]]
    np.testing.assert_allclose(samples[[0, -1]], expected, atol=1e-3)


@pytest.fixture
def foreign_bids(tmp_path, images):
    """Another lab's: x ahead, y left, z up; w first; a hand too; no latency; shared sidecars."""
    root = tmp_path / "bids"
    (folder := root / "sub-007" / "motion").mkdir(parents=True)
    shutil.copytree(images, root / "stimuli")
    channels = [
        f"{p}_{c}\tquat_{c}\tORNT\t{p}\tn/a\troom\n" for p in ("hand", "Head") for c in "wxyz"
    ]
    header = "name\tcomponent\ttype\ttracked_point\tunits\treference_frame\n"
    stem = "sub-007_task-look_tracksys-vr"
    (folder / f"{stem}_channels.tsv").write_text("".join([header, *channels]))
    left = f"{np.cos(np.pi / 8)}\t0\t0\t{np.sin(np.pi / 8)}"  # 45° about z
    rows = [f"1\t0\t0\t0\t{head}\n" for head in ["n/a\tn/a\tn/a\tn/a"] * 10 + [left] * 30]
    (folder / f"{stem}_motion.tsv").write_text("".join(rows))
    events = "onset\tduration\tstim_file\n0\tn/a\tn/a\n1.5\t2\tb.png\n"
    (folder / "sub-007_task-look_events.tsv").write_text(events)
    (root / "dataset_description.json").write_text("{}")
    (root / "task-look_motion.json").write_text('{"SamplingFrequency": 10}')
    frames = {"reference_frame": {"Levels": {"room": {"SpatialAxes": "ALS"}}}}
    (root / "task-look_channels.json").write_text(json.dumps(frames))
    return root


def test_bids_from_another_lab(tmp_path, foreign_bids, traces_in):
    import_dataset(tmp_path / "s", foreign_bids, format="bids")
    expected = [[step / 10, -45, 0] for step in range(21)]
    np.testing.assert_allclose(traces_in(tmp_path / "s")["007", "b"], expected, atol=1e-5)


def test_bids_axes_are_never_guessed(tmp_path, foreign_bids):
    (foreign_bids / "task-look_channels.json").write_text("{}")
    with pytest.raises(SalScopeError, match="does not say where the axes point"):
        import_dataset(tmp_path / "s", foreign_bids, format="bids")


def add_latency(root, kind, unit, step):
    (channels,), (motion,) = root.rglob("*_channels.tsv"), root.rglob("*_motion.tsv")
    channels.write_text(channels.read_text() + f"t\tn/a\t{kind}\tn/a\t{unit}\tn/a\n")
    rows = motion.read_text().splitlines()
    motion.write_text("".join(f"{row}\t{number * step}\n" for number, row in enumerate(rows)))


def test_bids_latency_in_any_letter_case(tmp_path, foreign_bids, traces_in):
    add_latency(foreign_bids, "Latency", "s", 0.125)
    import_dataset(tmp_path / "s", foreign_bids, format="bids")
    assert traces_in(tmp_path / "s")["007", "b"][:, 0].tolist() == [n / 8 for n in range(17)]


def test_bids_latency_in_another_unit_is_refused(tmp_path, foreign_bids):
    add_latency(foreign_bids, "LATENCY", "ms", 100)
    with pytest.raises(SalScopeError, match="gives latency in ms"):
        import_dataset(tmp_path / "s", foreign_bids, format="bids")


def test_bids_events_beyond_their_recording_are_named(tmp_path, foreign_bids):
    (events,) = foreign_bids.rglob("*_events.tsv")
    events.write_text(events.read_text() + "1500\t2000\ta.png\n")
    messages = []
    with listening(lambda event, fields: event == "message" and messages.append(fields["text"])):
        import_dataset(tmp_path / "s", foreign_bids, format="bids")
    assert f"{events.name}, line 4: the recording has no samples" in messages[0]


@pytest.mark.parametrize("duration", ["0", "n/a"])
def test_a_bids_event_without_a_duration_lasts_until_the_next(
    tmp_path, foreign_bids, traces_in, duration
):
    (events,) = foreign_bids.rglob("*_events.tsv")
    rows = [
        (1, "view", "a.png"),
        (1.5, "response", "n/a"),
        (2, "blank", "n/a"),
        (3, "view", "b.png"),
    ]
    lines = [f"{onset}\t{duration}\t{kind}\t{file}" for onset, kind, file in rows]
    events.write_text("\n".join(["onset\tduration\ttrial_type\tstim_file", *lines]))
    import_dataset(tmp_path / "s", foreign_bids)
    assert [len(rows) for rows in traces_in(tmp_path / "s").values()] == [10, 10]


def test_a_bids_system_that_tracks_a_hand_is_no_head(tmp_path, foreign_bids, traces_in):
    stem = foreign_bids / "sub-007/motion/sub-007_task-look_tracksys-grip"
    channels = "".join(f"{c}\tquat_{c}\tORNT\tLeftController\tn/a\n" for c in "xyzw")
    stem.with_name(f"{stem.name}_channels.tsv").write_text(
        f"name\tcomponent\ttype\ttracked_point\tunits\n{channels}"
    )
    stem.with_name(f"{stem.name}_motion.tsv").write_text("0\t0\t0\t1\n" * 40)
    assert import_dataset(tmp_path / "s", foreign_bids) == 1
    assert traces_in(tmp_path / "s")["007", "b"][0, 1] == pytest.approx(-45)
    next(foreign_bids.rglob("*-vr_motion.tsv")).unlink()
    with pytest.raises(SalScopeError, match="does not give one head's orientation"):
        import_dataset(tmp_path / "other", foreign_bids)


def test_bids_events_on_another_recordings_clock(tmp_path, foreign_bids, traces_in):
    (events,), (motion,) = foreign_bids.rglob("*_events.tsv"), foreign_bids.rglob("*_motion.tsv")
    (foreign_bids / "sub-007/nirs").mkdir()
    events.rename(foreign_bids / "sub-007/nirs" / events.name)
    with pytest.raises(SalScopeError, match=r"acq_time in scans\.tsv"):
        import_dataset(tmp_path / "s", foreign_bids)
    scans = "filename\tacq_time\nnirs/sub-007_task-look_nirs.snirf\t2001-01-01T09:59:59\n"
    (foreign_bids / "sub-007/sub-007_scans.tsv").write_text(
        f"{scans}motion/{motion.name}\t2001-01-01T10:00:00"
    )
    import_dataset(tmp_path / "s", foreign_bids)
    assert (
        np.isnan(traces_in(tmp_path / "s")["007", "b"][:, 1]).tolist() == [True] * 5 + [False] * 16
    )
